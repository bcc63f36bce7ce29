use serde::{Deserialize, Serialize};
use specta::Type;

use crate::api::{SearchOptions, SessionFilter};
use crate::named::named_enum;
use crate::{Error, SessionRef, Target};

named_enum! {
    #[derive(Default)]
    pub enum Action {
        #[default]
        Archive = "archive",
        Restore = "restore",
        Delete = "delete",
        Move = "move",
        Pin = "pin",
        Unpin = "unpin",
        Rename = "rename",
        Relink = "relink",
        /// Final: it has no undo step.
        Purge = "purge",
    }
}

/// The row to go in front of, by target or by `targetKey`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(untagged)]
pub enum Neighbour {
    Target(Target),
    TargetKey(String),
}

params! {
    pub struct SetTitle {
        pub target: Target,
        pub title: String,
    } optional {
        /// Save only if this is still the title's version.
        pub expected_version: String,
    }

    pub struct PinSession {
        pub target: Target,
        pub pinned: bool,
    }

    /// With neither `before` nor `last`, sessions take their place by activity.
    pub struct Destination {
        pub workspace_id: String,
    } optional {
        pub before: Neighbour,
        pub last: bool,
    }

    pub struct MoveSession {
        pub target: Target,
        #[serde(flatten)]
        pub destination: Destination,
    }

    pub struct ForkSession {
        pub target: Target,
        pub turn_id: String,
        /// Chosen by the caller. Repeating it returns the same child.
        pub operation_id: String,
    }

    pub struct CopySession {
        pub target: Target,
        /// Chosen by the caller. Repeating it returns the same child.
        pub operation_id: String,
    }

    /// Exactly one of `targets`, `filter` and `changedBy`.
    pub struct Selection {
        /// For `query`.
        #[serde(flatten)]
        pub options: SearchOptions,
    } optional {
        pub targets: Vec<Target>,
        pub filter: SessionFilter,
        /// Narrows `filter` to the sessions that this search finds.
        pub query: String,
        /// The sessions that the action with this operation id changed.
        pub changed_by: String,
        /// `targetKey`s to leave out.
        pub except: Vec<String>,
    }

    pub struct BulkParams {
        /// Any but `rename` and `relink`.
        pub action: Action,
        pub selection: Selection,
    } optional {
        /// For `move`.
        pub destination: Destination,
        /// Names the `operation_progress` hints and the undo step.
        pub operation_id: String,
    }

    pub struct UndoParams {} optional {
        /// By default the latest action made through this interface.
        pub operation_id: String,
    }
}

wire! {
    pub struct TitleSnapshot {
        pub title: String,
        pub title_version: String,
    }

    /// For a fork or copy, all of it describes the child.
    pub struct Mutation {
        pub target_key: String,
        pub operation_id: String,
        pub lifecycle_generation: String,
        pub title: Option<String>,
        pub title_version: Option<String>,
        #[serde(default, rename = "ref", skip_serializing_if = "Option::is_none")]
        pub session_ref: Option<SessionRef>,
    }

    pub struct BulkReport {
        pub operation_id: String,
        pub changed: u32,
        pub failures: Vec<Failure>,
    }

    pub struct Failure {
        /// Null if the session could not be found.
        pub title: Option<String>,
        pub target: Option<Target>,
        pub error: Error,
    }

    pub struct UndoReport {
        pub operation_id: String,
        pub action: Action,
        pub changed: u32,
        /// Sessions left alone because they changed again since.
        pub failures: Vec<Failure>,
    }

    pub struct UndoState {
        pub undo: Option<UndoStep>,
        pub redo: Option<UndoStep>,
    }

    pub struct UndoStep {
        pub operation_id: String,
        pub action: Action,
        pub sessions: u32,
    }
}
