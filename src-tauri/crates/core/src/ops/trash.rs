//! For readers that must not see the trash.

use threadkeep_model::{Error, Lifecycle, Target};

use super::resolve;
use crate::Library;
use crate::failure::classify;
use crate::store::sessions;

impl Library {
    /// Whether a session is trashed, or is a subagent or a twin of one that is.
    pub fn is_in_trash(&self, target: &Target) -> Result<bool, Error> {
        let representative = resolve::reading(&self.0, target, sessions::representative).map_err(classify)?;
        Ok(representative.lifecycle == Lifecycle::Trashed)
    }
}
