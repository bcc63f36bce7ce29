//! Leases between processes. The system releases one when its holder dies.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::sync::stamp;

/// Held until dropped.
pub struct Lease {
    file: File,
    /// Removed on release.
    passing: Option<PathBuf>,
}

impl Lease {
    pub fn wait(path: &Path) -> std::io::Result<Self> {
        let file = open(path)?;
        fs2::FileExt::lock_exclusive(&file)?;
        Ok(Self { file, passing: None })
    }

    /// Any number of these may be held together, and keep out only the other kinds.
    pub fn wait_shared(path: &Path) -> std::io::Result<Self> {
        let file = open(path)?;
        fs2::FileExt::lock_shared(&file)?;
        Ok(Self { file, passing: None })
    }

    /// `None` while someone else holds it.
    pub fn attempt(path: &Path) -> std::io::Result<Option<Self>> {
        let file = open(path)?;
        match fs2::FileExt::try_lock_exclusive(&file) {
            Ok(()) => Ok(Some(Self { file, passing: None })),
            Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Like `attempt`, for one of the many leases on single sessions, whose files should not pile up.
    pub fn attempt_passing(path: &Path) -> std::io::Result<Option<Self>> {
        while let Some(lease) = Self::attempt(path)? {
            if let Some(lease) = lease.made_passing(path)? {
                return Ok(Some(lease));
            }
        }
        Ok(None)
    }

    pub fn wait_passing(path: &Path) -> std::io::Result<Self> {
        loop {
            if let Some(lease) = Self::wait(path)?.made_passing(path)? {
                return Ok(lease);
            }
        }
    }

    /// `None` if the last holder removed the file between our opening and locking it.
    fn made_passing(mut self, path: &Path) -> std::io::Result<Option<Self>> {
        let is_current = stamp::file_identity(path) == Some(stamp::identity(&self.file.metadata()?));
        self.passing = is_current.then(|| path.to_owned());
        Ok(is_current.then_some(self))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(path) = &self.passing {
            let _ = std::fs::remove_file(path);
        }
        // Closing alone would leave the lock with a child process that is between fork and exec.
        let _ = fs2::FileExt::unlock(&self.file);
    }
}

fn open(path: &Path) -> std::io::Result<File> {
    // In a read-only library, a file that is open for reading can be locked just as well.
    File::options().create(true).truncate(false).write(true).open(path).or_else(|error| File::open(path).or(Err(error)))
}
