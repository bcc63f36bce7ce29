//! One window per library. A second launch, or `threadkeep open`, asks the first to come forward.

use threadkeep_model::{Error, Target};
use threadkeep_sources::Environment;

use crate::Library;
use crate::failure::classify;
use crate::folder::{self, Folder};
use crate::locks::Lease;
use crate::ops::resolve;
use crate::store::changes::ChangeKind;

/// Held by the window's process for as long as it runs.
pub struct WindowClaim(#[expect(dead_code, reason = "held for its lock")] Option<Lease>);

impl WindowClaim {
    /// `None` if another process has this library's window. It needs no database, since that may be damaged.
    pub fn take(environment: &Environment) -> Result<Option<Self>, Error> {
        let take = || match Lease::attempt(&Folder::prepare(environment)?.lock("window")) {
            Err(error) if folder::is_read_only(&error) => Ok(Some(Self(None))),
            lease => Ok(lease?.map(|lease| Self(Some(lease)))),
        };
        take().map_err(classify)
    }
}

impl Library {
    /// `None` if another process has this library's window.
    pub fn claim_window(&self) -> Result<Option<WindowClaim>, Error> {
        WindowClaim::take(&self.0.environment)
    }

    /// Sends followers an `open_requested` hint.
    pub fn request_open(&self, target: Option<&Target>) -> Result<(), Error> {
        let request = || {
            let session = target.map(|target| resolve::resolve(&self.0, target)).transpose()?;
            self.0.store.write(|tx| match session {
                Some(session) => tx.hint(ChangeKind::Open, session.id, None),
                None => tx.hint_without_session(ChangeKind::Open),
            })
        };
        request().map_err(classify)
    }
}
