//! The four things about a session that a user sets, and can undo: lifecycle, placement, pin and title.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use threadkeep_model::{Lifecycle, TitleOrigin};

use super::changes::ChangeKind;
use super::chats::{self, Ending};
use super::journal::{self, Entry, FileWork};
use super::sessions::Session;
use super::{Sql, Tx, titles};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Facet {
    Lifecycle(Lifecycle),
    Placement { workspace: i64, position: Option<i64> },
    Pinned(bool),
    Title { text: String, origin: Option<TitleOrigin> },
}

/// A facet's value, and the mark of the change that set it. Equal marks mean that nothing happened in between.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Marked {
    pub facet: Facet,
    pub mark: i64,
}

impl Marked {
    /// A value set anew, as opposed to one that undo or redo brings back.
    pub fn fresh(facet: Facet) -> Self {
        Self { facet, mark: rand::random::<i64>() | 1 }
    }
}

/// What `session` has now for the facet of the same sort as `like`.
pub fn current(session: &Session, like: &Facet) -> Marked {
    let (facet, mark) = match like {
        Facet::Lifecycle(_) => (Facet::Lifecycle(session.lifecycle), session.lifecycle_mark),
        Facet::Placement { .. } => {
            (Facet::Placement { workspace: session.workspace, position: session.position }, session.placement_mark)
        }
        Facet::Pinned(_) => (Facet::Pinned(session.pinned), session.pin_mark),
        Facet::Title { .. } => {
            (Facet::Title { text: session.title.clone(), origin: session.title_origin }, session.title_mark)
        }
    };
    Marked { facet, mark }
}

/// Stores the value and records its hint. A lifecycle change or a move raises the lifecycle generation.
pub fn set(tx: &Tx, session: i64, Marked { facet, mark }: &Marked, operation: Option<&str>) -> Result<()> {
    let hint = match facet {
        Facet::Lifecycle(lifecycle) => {
            if *lifecycle != Lifecycle::Active {
                // A reply that another process is streaming ends here, with the text that it has saved.
                chats::end_reply(tx, session, Ending::Interrupted(""))?;
            }
            tx.run(
                "UPDATE sessions SET lifecycle = ?, lifecycle_mark = ?,
                 lifecycle_generation = lifecycle_generation + 1 WHERE id = ?",
                params![lifecycle.name(), mark, session],
            )?;
            let sql = "SELECT removed_from_agent FROM sessions WHERE id = ?";
            if *lifecycle != Lifecycle::Trashed && tx.value(sql, [session])? {
                journal::put(tx, &format!("put-back:{session}"), &Entry::Files(FileWork::PutBack { session }))?;
            }
            match lifecycle {
                Lifecycle::Active => ChangeKind::Restored,
                Lifecycle::Archived => ChangeKind::Archived,
                Lifecycle::Trashed => ChangeKind::Deleted,
            }
        }
        Facet::Placement { workspace, position } => {
            tx.run(
                "UPDATE sessions SET workspace = ?, position = ?, placement_mark = ?,
                 lifecycle_generation = lifecycle_generation + 1 WHERE id = ?",
                params![workspace, position, mark, session],
            )?;
            ChangeKind::Moved
        }
        Facet::Pinned(pinned) => {
            tx.run("UPDATE sessions SET pinned = ?, pin_mark = ? WHERE id = ?", params![pinned, mark, session])?;
            ChangeKind::Metadata
        }
        Facet::Title { text, origin } => {
            titles::append(tx, session, text, *origin)?;
            tx.run("UPDATE sessions SET title_mark = ? WHERE id = ?", [*mark, session])?;
            tx.run(
                "INSERT OR REPLACE INTO deliveries SELECT id, title_sequence FROM sessions
                 WHERE id = ? AND address NOT NULL AND NOT source_owns_title",
                [session],
            )?;
            ChangeKind::Metadata
        }
    };
    tx.hint(hint, session, operation)
}

/// Sets those of the facets that nobody has set on the session yet.
pub fn inherit(tx: &Tx, session: &Session, inherited: impl IntoIterator<Item = Facet>) -> Result<()> {
    for facet in inherited {
        let current = current(session, &facet);
        if current.mark == 0 && current.facet != facet {
            set(tx, session.id, &Marked::fresh(facet), None)?;
        }
    }
    Ok(())
}
