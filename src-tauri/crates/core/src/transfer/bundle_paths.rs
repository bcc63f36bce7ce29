//! Where the paths in a bundle lead on this computer.

use std::path::{Component, Path};
use std::sync::Arc;

use super::bundle;
use crate::api::FolderMapping;
use crate::library::Core;
use crate::sync::Root;

/// This computer's folder for a session's agent, and the one that the bundle names.
pub struct Relocation<'a> {
    pub root: Arc<Root>,
    pub source: &'a bundle::Source,
}

impl<'a> Relocation<'a> {
    /// To the same folder if it is a source here too, and otherwise to the agent's usual one.
    pub fn of(core: &Core, session: &'a bundle::Session) -> Option<Self> {
        let source = session.source.as_ref()?;
        let roots = core.catalog.all_roots().into_iter().filter(|root| root.source.agent() == session.agent);
        Some(Self { root: roots.min_by_key(|root| root.scope().root != Path::new(&source.root))?, source })
    }

    /// `None` if the path would lead anywhere but among that agent's conversations: a bundle must not be able to plant
    /// a settings file.
    pub fn local(&self, path: &str) -> Option<String> {
        let base = self.root.scope().root;
        let path = rebased(path, &self.source.root, base.to_str()?)?;
        let is_plain = Path::new(&path).components().all(|component| component != Component::ParentDir);
        (is_plain && self.root.source.folders(&base).iter().any(|folder| Path::new(&path).starts_with(folder)))
            .then_some(path)
    }
}

/// The longest mapping that fits wins.
pub fn mapped(path: &str, folders: &[FolderMapping]) -> String {
    let fits = folders.iter().filter_map(|folder| Some((folder.from.len(), rebased(path, &folder.from, &folder.to)?)));
    fits.max().map_or_else(|| path.to_owned(), |(_, path)| path)
}

/// `path` with its start replaced, if it starts with the folder `from`. Either system's separators are understood.
fn rebased(path: &str, from: &str, to: &str) -> Option<String> {
    let rest = path
        .strip_prefix(from.trim_end_matches(['/', '\\']))
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))?;
    let rest = if from.contains('\\') { rest.replace('\\', "/") } else { rest.to_owned() };
    Some(format!("{}{}", to.trim_end_matches(['/', '\\']), rest.replace('/', std::path::MAIN_SEPARATOR_STR)))
}
