//! Keeping the library in step with the agents' files: scan, read, compare, commit.

mod batch;
mod catalog;
mod claims;
mod comparison;
mod ingest;
mod kin;
mod pass;
mod read;
mod settle;
pub mod stamp;
mod survey;
pub mod watch;
mod watches;

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
pub use batch::{Basis, Sealed, is_heavy};
pub use catalog::{Catalog, Located, Root, identity};
pub use comparison::{Comparison, Mode};
use parking_lot::Mutex;
pub use pass::{read_all, read_unless_busy};
pub use read::catch_up;
pub use settle::{drop_purged_title, take_title};
use threadkeep_model::api::{Progress, SyncStatus};

use crate::library::Core;
use crate::store::problems;

/// What this process is reading right now.
#[derive(Default)]
pub struct ReadState {
    claims: claims::Claims,
    progress: Mutex<Option<Progress>>,
    listing: AtomicBool,
}

impl ReadState {
    pub fn progress(&self) -> Option<Progress> {
        *self.progress.lock()
    }

    /// New files are being listed, which other background work should not slow.
    pub fn is_listing(&self) -> bool {
        self.listing.load(Ordering::Relaxed)
    }
}

pub fn status(core: &Core) -> Result<SyncStatus> {
    Ok(SyncStatus {
        scanned: core.catalog.is_scanned(),
        reading: core.reads.progress(),
        indexing: crate::search::indexer::backlog(core)?,
        problems: core.store.read(problems::total)?,
    })
}
