//! What `stat` says about a file.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Checking this much at every append takes about as long as opening the file.
const CHECKED_AT_ONCE: u64 = 1 << 20;
const QUIET: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: Option<u64>,
    pub inode: u64,
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let inode = 0;
        let age = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self { size: metadata.len(), modified: age.map(|age| age.as_nanos() as u64), inode }
    }
}

/// Changes with permissions too, and cannot be set back the way a modification time can.
pub fn change_mark(metadata: &Metadata) -> i64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec())
    }
    #[cfg(not(unix))]
    i64::from(metadata.permissions().readonly())
}

/// `Some` for a large file that was written just now. Until this time has passed, a read takes what was appended and
/// trusts the middle of the file. The first read after it checks all of it.
pub fn time_until_quiet(metadata: &Metadata) -> Option<Duration> {
    let modified = metadata.modified().ok().filter(|_| metadata.len() > CHECKED_AT_ONCE)?;
    // Another computer's clock may be a little ahead. A time far in the future says nothing.
    let left = modified.checked_add(QUIET)?.duration_since(SystemTime::now()).ok()?;
    (left < 2 * QUIET).then_some(left)
}
