//! Committed changes, as the hints that clients get.

use anyhow::Result;
use rusqlite::Connection;
use threadkeep_model::api::{Hint, OpenRequest, SessionHint, TreeHint};

use crate::store::changes::{self, Change, ChangeKind};
use crate::store::{sessions, workspaces};

/// The hints for all changes after `delivered`, which is then moved past them.
pub fn after(db: &Connection, delivered: &mut i64) -> Result<Vec<Hint>> {
    let changes = changes::after(db, *delivered)?;
    let (Some(first), Some(last)) = (changes.first(), changes.last()) else { return Ok(Vec::new()) };
    // Where old changes were pruned unseen, `previous` differs from what the client last saw.
    let (previous, sequence) = (first.sequence - 1, last.sequence);
    let mut hints =
        changes.into_iter().filter_map(|change| hint(db, change).transpose()).collect::<Result<Vec<_>>>()?;
    hints.push(Hint::ProjectTreeChanged(TreeHint { previous: previous.to_string(), sequence: sequence.to_string() }));
    *delivered = sequence;
    Ok(hints)
}

fn hint(db: &Connection, change: Change) -> Result<Option<Hint>> {
    let wrap = match change.kind {
        ChangeKind::Metadata => Hint::SessionMetadataChanged,
        ChangeKind::Archived => Hint::SessionArchived,
        ChangeKind::Restored => Hint::SessionRestored,
        ChangeKind::Moved => Hint::SessionMoved,
        ChangeKind::Deleted => Hint::SessionDeleted,
        ChangeKind::History => Hint::SessionHistoryChanged,
        ChangeKind::Tree => return Ok(None),
        ChangeKind::Open => {
            let session = sessions::by_key(db, &change.session_key.unwrap_or_default())?;
            return Ok(Some(Hint::OpenRequested(OpenRequest { target: session.map(|session| session.target()) })));
        }
    };
    let target_key = change.session_key.unwrap_or_default();
    let session = sessions::by_key(db, &target_key)?;
    Ok(Some(wrap(SessionHint {
        sequence: change.sequence.to_string(),
        target_key,
        operation_id: change.operation,
        lifecycle_generation: change.generation.to_string(),
        title: session.as_ref().map(|session| session.shown_title()),
        workspace_id: session.map(|session| workspaces::public_id(session.workspace)),
    })))
}
