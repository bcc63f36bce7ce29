//! The index's files, whatever their layout: telling when they are damaged, and reading them where nothing can be written.

use std::cell::LazyCell;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{DirectoryLock, FileHandle, Lock, MmapDirectory, WatchCallback, WatchHandle, WritePtr};
use tantivy::{Directory, Index};

use crate::folder::{self, Folder};
use crate::locks::Lease;

const COMMIT: &str = "meta.json";
/// Without its list of files, tantivy would never delete one, not even for a purge.
const FILE_LIST: &str = ".managed.json";

/// Checksums take too long for every start, so only files that were written to after their commit are verified.
pub fn open(path: &Path) -> Result<Index> {
    // Looked up after the commit is loaded, since a later one may replace it at any time.
    let committed = LazyCell::new(|| modified(&path.join(COMMIT)));
    open_verifying(path, |written| committed.is_none_or(|committed| written > committed))
}

/// Verifies every file. If one is damaged, the index counts as absent from then on, and so is rebuilt.
pub fn discard_if_damaged(folder: &Folder) -> Result<()> {
    let (_lease, path) = (Lease::wait(&folder.lock("indexer"))?, folder.index());
    if path.join(COMMIT).exists() && open_verifying(&path, |_| true).is_err() {
        tracing::warn!("the index is damaged, and will be rebuilt");
        folder::remove_file(&path.join(COMMIT))?;
    }
    Ok(())
}

fn open_verifying(path: &Path, is_suspect: impl Fn(SystemTime) -> bool) -> Result<Index> {
    let index = Index::open(Readable(MmapDirectory::open(path)?))?;
    ensure!(path.join(FILE_LIST).exists(), "the index lacks its list of files");
    let segments: Vec<_> = index.searchable_segment_ids()?.iter().map(|id| id.uuid_string()).collect();
    for entry in std::fs::read_dir(path)? {
        let name = entry?.file_name();
        let is_live = segments.iter().any(|segment| name.as_encoded_bytes().starts_with(segment.as_bytes()));
        if is_live && modified(&path.join(&name)).is_some_and(&is_suspect) {
            ensure!(index.directory().validate_checksum(name.as_ref())?, "a file of the index fails its checksum");
        }
    }
    Ok(index)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

/// Even a reader takes a lock, by writing a file. Where that is not allowed, there is no writer to keep out.
#[derive(Debug, Clone)]
struct Readable(MmapDirectory);

impl Directory for Readable {
    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        match self.0.acquire_lock(lock) {
            Err(LockError::IoError(error)) if folder::is_read_only(&error) => Ok(Box::new(()).into()),
            outcome => outcome,
        }
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.0.get_file_handle(path)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.0.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.0.exists(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.0.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.0.atomic_read(path)
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        self.0.atomic_write(path, data)
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.0.sync_directory()
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.0.watch(callback)
    }
}
