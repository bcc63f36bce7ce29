//! Where exported files go. Each appears whole or not at all, private, and in place of nothing unless asked.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use threadkeep_model::api::ExportSessions;

use crate::failure::invalid;
use crate::keeping::vault;
use crate::library::Core;

const EXISTS: &str = "A file of that name exists already.";
const MAX_NAME_CHARS: usize = 255;

pub struct ExportDestination {
    folder: PathBuf,
    naming: Naming,
}

enum Naming {
    Given {
        path: PathBuf,
        overwrite: bool,
    },
    /// The last number tried for each stem, in lower case, so that names also differ where case is ignored.
    ByTitle(Mutex<HashMap<String, u32>>),
}

/// A draft whose bytes are on the disk.
pub struct Durable(NamedTempFile);

impl Durable {
    pub fn new(draft: NamedTempFile) -> Result<Self> {
        draft.as_file().sync_all()?;
        Ok(Self(draft))
    }
}

impl ExportDestination {
    /// Checks the destination, and creates nothing yet.
    pub fn of(core: &Core, params: &ExportSessions) -> Result<Self> {
        let overwrite = params.overwrite == Some(true);
        match (&params.folder, &params.file) {
            (Some(_), None) if overwrite => bail!(invalid("Only a file that is named exactly can be overwritten.")),
            (Some(folder), None) => {
                Self::checked(core, real_folder(Path::new(folder))?, Naming::ByTitle(Mutex::default()))
            }
            (None, Some(file)) => Self::file(core, file, overwrite),
            _ => bail!(invalid("Give either a folder or a file to export to.")),
        }
    }

    pub fn file(core: &Core, file: &str, overwrite: bool) -> Result<Self> {
        let path = real_file(Path::new(file), overwrite)?;
        Self::checked(core, path.parent().unwrap_or(&path).to_owned(), Naming::Given { path, overwrite })
    }

    fn checked(core: &Core, folder: PathBuf, naming: Naming) -> Result<Self> {
        // An agent's folder that does not exist yet may be spelt through a link, such as a linked home.
        let is_agents = core.catalog.all_roots().iter().map(|root| root.scope()).any(|scope| {
            scope.contains(&folder) || real_folder(&scope.root).is_ok_and(|root| folder.starts_with(root))
        });
        let is_taken = is_agents || folder.starts_with(core.folder.path());
        ensure!(!is_taken, invalid("An export cannot go into the library or an agent's folder."));
        Ok(Self { folder, naming })
    }

    /// A private file beside its final place, removed unless it is published.
    pub fn draft(&self) -> Result<NamedTempFile> {
        let mut folders = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)?;
        Ok(tempfile::Builder::new().prefix(".threadkeep-export-").tempfile_in(&self.folder)?)
    }

    pub fn publish(&self, Durable(mut draft): Durable, stem: &str, extension: &str) -> Result<PathBuf> {
        loop {
            let (path, overwrite) = match &self.naming {
                Naming::Given { path, overwrite } => (path.clone(), *overwrite),
                Naming::ByTitle(numbers) => {
                    let number =
                        *numbers.lock().entry(stem.to_lowercase()).and_modify(|number| *number += 1).or_insert(1);
                    // No stem has a dot, so a numbered name is never another title's.
                    let suffix = if number == 1 { String::new() } else { format!(".{number}") };
                    (self.folder.join(format!("{stem}{suffix}.{extension}")), false)
                }
            };
            let Err(refusal) = (if overwrite { draft.persist(&path) } else { draft.persist_noclobber(&path) }) else {
                return Ok(path);
            };
            match (refusal.error.kind(), &self.naming) {
                (ErrorKind::AlreadyExists, Naming::ByTitle(_)) => draft = refusal.file,
                (ErrorKind::AlreadyExists, Naming::Given { .. }) => bail!(invalid(EXISTS)),
                _ => return Err(refusal.error.into()),
            }
        }
    }

    /// Makes the published names durable.
    pub fn finish(&self) -> Result<()> {
        Ok(vault::sync_folder(&self.folder)?)
    }
}

/// With links and `..` resolved. Its last steps need not exist.
fn real_folder(given: &Path) -> Result<PathBuf> {
    ensure!(given.is_absolute(), invalid("The destination must be an absolute path."));
    let unreachable = || invalid("The destination is not a folder that can be reached or created.");
    let existing = given.ancestors().find_map(|base| Some((base, dunce::canonicalize(base).ok()?)));
    let (base, real) = existing.filter(|(_, real)| real.is_dir()).ok_or_else(unreachable)?;
    let missing = given.strip_prefix(base)?.components();
    ensure!(missing.clone().all(|step| matches!(step, Component::Normal(name) if is_name(name))), unreachable());
    Ok(real.components().chain(missing).collect())
}

fn real_file(given: &Path, overwrite: bool) -> Result<PathBuf> {
    let name = given.file_name().filter(|name| is_name(name));
    let (folder, name) = given.parent().zip(name).ok_or(invalid("That is not a valid file name."))?;
    let path = real_folder(folder)?.join(name);
    if let Ok(existing) = path.symlink_metadata() {
        ensure!(existing.is_file(), invalid("The destination is a folder, a link or a device, not a file."));
        ensure!(overwrite, invalid(EXISTS));
    }
    Ok(path)
}

fn is_name(name: &std::ffi::OsStr) -> bool {
    name.to_string_lossy().chars().count() <= MAX_NAME_CHARS && !name.as_encoded_bytes().contains(&0)
}
