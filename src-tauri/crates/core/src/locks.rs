//! Leases between processes. The system releases one when its holder dies.

use std::fs::File;
use std::path::Path;

/// Held until dropped.
pub struct Lease(File);

impl Lease {
    pub fn wait(path: &Path) -> std::io::Result<Self> {
        let file = open(path)?;
        fs2::FileExt::lock_exclusive(&file)?;
        Ok(Self(file))
    }

    /// `None` while someone else holds it.
    pub fn attempt(path: &Path) -> std::io::Result<Option<Self>> {
        let file = open(path)?;
        match fs2::FileExt::try_lock_exclusive(&file) {
            Ok(()) => Ok(Some(Self(file))),
            Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Closing alone would leave the lock with a child process that is between fork and exec.
        let _ = fs2::FileExt::unlock(&self.0);
    }
}

fn open(path: &Path) -> std::io::Result<File> {
    File::options().create(true).truncate(false).write(true).open(path)
}
