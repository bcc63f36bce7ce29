use std::path::{Path, PathBuf};

/// One agent's root, and the only folders that may be read for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scope {
    /// With symlinks resolved, as are `folders`.
    pub root: PathBuf,
    folders: Vec<PathBuf>,
}

impl Scope {
    /// `folders` are readable besides the root; each may itself be a link. They need not exist.
    pub fn new(root: &Path, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let resolve = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        Self { root: resolve(root), folders: folders.into_iter().map(|folder| resolve(&folder)).collect() }
    }

    /// Whether a path that has no symlinks and no `..` is inside.
    pub fn contains(&self, resolved: &Path) -> bool {
        resolved.starts_with(&self.root) || self.folders.iter().any(|folder| resolved.starts_with(folder))
    }
}
