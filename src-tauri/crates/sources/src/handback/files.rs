//! The only code that changes files in an agent's folder. Each change is synced, and stays inside the scope.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use fail::fail_point;
use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use super::{Error, Result};
use crate::Scope;
use crate::reading::files::{folder_of, plain_file_options, private_file_options};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Creation {
    Created,
    /// Something has that name already, and was left as it is.
    Exists,
}

/// Creates a private file, wholly or not at all, and the folders above it. Never overwrites.
pub fn create(scope: &Scope, path: &Path, content: &mut dyn Read) -> Result<Creation> {
    let path = with_folders(scope, path)?;
    let draft = Draft::beside(&path)?;
    if exists(&path) {
        return Ok(Creation::Exists);
    }
    let mut file = draft.open()?;
    fail_point!("handback.create.opened");
    io::copy(content, &mut file)?;
    file.sync_all()?;
    drop(file);
    fail_point!("handback.create.written");
    match rename_new(&draft.path, &path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(Creation::Exists),
        outcome => outcome?,
    }
    fail_point!("handback.create.published");
    sync_folder(folder_of(&path))?;
    Ok(Creation::Created)
}

/// Moves a file or folder, keeping its dates. Never overwrites; a move that was made already succeeds.
pub fn rename(scope: &Scope, from: &Path, to: &Path) -> Result<()> {
    let from = resolve(scope, from)?;
    match (exists(&from), exists(&resolve(scope, to)?)) {
        (true, false) => {}
        (false, true) => return Ok(()),
        (true, true) => return Err(Error::NAME_TAKEN),
        (false, false) => return Err(Error::FILE_GONE),
    }
    let to = with_folders(scope, to)?;
    fail_point!("handback.rename.ready");
    // A folder can only ever replace an empty one.
    if from.is_dir() { fs::rename(&from, &to) } else { rename_new(&from, &to) }?;
    fail_point!("handback.rename.done");
    sync_folder(folder_of(&to))?;
    Ok(sync_folder(folder_of(&from))?)
}

/// Removes one file, and the folders that this leaves empty, up to the agent's fixed ones. A missing file is no error.
pub fn remove(scope: &Scope, path: &Path) -> Result<()> {
    let path = resolve(scope, path)?;
    fail_point!("handback.remove.ready");
    if exists(&path) {
        fs::remove_file(&path)?;
        sync_folder(folder_of(&path))?;
    }
    fail_point!("handback.remove.done");
    let is_inner = |folder: &Path| folder.ancestors().nth(3).is_some_and(|above| scope.contains(above));
    for folder in path.ancestors().skip(1).take_while(|folder| is_inner(folder)) {
        if fs::remove_dir(folder).is_err() && exists(folder) {
            break;
        }
    }
    Ok(())
}

/// Adds to an existing log in one write. The file keeps its date, by which agents sort and sweep.
pub(super) fn append(scope: &Scope, path: &Path, bytes: &[u8]) -> Result<()> {
    let before = scope.open(path)?.metadata()?;
    let mut file = plain_file_options().append(true).open(resolve(scope, path)?)?;
    fail_point!("handback.append.opened");
    file.write_all(bytes)?;
    fail_point!("handback.append.written");
    // What the agent has added meanwhile does count as activity.
    if file.metadata()?.len() == before.len() + bytes.len() as u64 {
        drop(file.set_modified(before.modified()?));
    }
    Ok(file.sync_all()?)
}

/// Makes `record` the last line of a log, unless it is already.
pub(super) fn append_line(scope: &Scope, path: &Path, record: &serde_json::Value) -> Result<()> {
    let line = format!("\n{record}\n");
    let end = tail(scope, path, line.len())?;
    if end == line.as_bytes() {
        return Ok(());
    }
    let is_at_line_start = end.last().is_none_or(|byte| *byte == b'\n');
    append(scope, path, &line.as_bytes()[usize::from(is_at_line_start)..])
}

/// Swaps a small file for a new version. The caller holds the agent's own lock on it.
pub(super) fn replace(scope: &Scope, path: &Path, bytes: &[u8]) -> Result<()> {
    let path = resolve(scope, path)?;
    let draft = Draft::beside(&path)?;
    let mut file = draft.open()?;
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);
    fail_point!("handback.replace.written");
    fs::rename(&draft.path, &path)?;
    fail_point!("handback.replace.published");
    Ok(sync_folder(folder_of(&path))?)
}

/// The last `length` bytes of a file.
pub(super) fn tail(scope: &Scope, path: &Path, length: usize) -> Result<Vec<u8>> {
    let (mut file, mut bytes) = (scope.open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length as u64)))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The temporary file from which `path` is made. Its name is fixed, so the next attempt removes what a crash left.
struct Draft {
    path: PathBuf,
    /// Keeps another process of ours off that name, where folders can be locked.
    _lock: Option<File>,
}

impl Draft {
    fn beside(path: &Path) -> io::Result<Self> {
        let lock = File::open(folder_of(path)).ok().filter(|folder| fs2::FileExt::lock_exclusive(folder).is_ok());
        let name = xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes());
        let path = path.with_file_name(format!(".threadkeep-{name:016x}.tmp"));
        if exists(&path) {
            fs::remove_file(&path)?;
        }
        Ok(Self { path, _lock: lock })
    }

    fn open(&self) -> io::Result<File> {
        private_file_options().create_new(true).open(&self.path)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.path));
    }
}

/// Also true of a link that leads nowhere.
pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = TempPath::try_from_path(from)?;
    from.disable_cleanup(true);
    Ok(from.persist_noclobber(to)?)
}

/// `path` with the links in its existing folders resolved, if it then lies inside the scope.
fn resolve(scope: &Scope, path: &Path) -> Result<PathBuf> {
    if !path.is_absolute() || path.components().any(|component| component == Component::ParentDir) {
        return Err(Error::OUTSIDE);
    }
    let resolved = resolve_folders(path)?;
    // A root that did not exist when the scope was made is not resolved in it.
    let is_inside = scope.contains(&resolved) || resolved.starts_with(resolve_folders(&scope.root)?);
    if is_inside { Ok(resolved) } else { Err(Error::OUTSIDE) }
}

fn resolve_folders(path: &Path) -> Result<PathBuf> {
    let existing = path.ancestors().skip(1).find(|folder| exists(folder)).ok_or(Error::OUTSIDE)?;
    Ok(dunce::canonicalize(existing)?.join(path.strip_prefix(existing).map_err(|_| Error::OUTSIDE)?))
}

fn with_folders(scope: &Scope, path: &Path) -> Result<PathBuf> {
    let path = resolve(scope, path)?;
    let missing: Vec<&Path> = path.ancestors().skip(1).take_while(|folder| !exists(folder)).collect();
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder_of(&path))?;
    missing.into_iter().try_for_each(|folder| sync_folder(folder_of(folder)))?;
    Ok(path)
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
