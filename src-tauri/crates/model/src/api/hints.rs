use serde::Serialize;
use specta::Type;

use crate::api::{ChatDelta, ChatState, Done, Progress, SyncStatus};

/// Says that something changed, after it was committed. Storage stays the authority: read the target again.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(tag = "method", content = "params", rename_all = "snake_case")]
pub enum Hint {
    SessionMetadataChanged(SessionHint),
    SessionArchived(SessionHint),
    SessionRestored(SessionHint),
    SessionMoved(SessionHint),
    /// Moved to the trash, or purged.
    SessionDeleted(SessionHint),
    /// Messages were added, changed or retracted.
    SessionHistoryChanged(SessionHint),
    /// Ends every run of committed changes.
    ProjectTreeChanged(TreeHint),
    /// A second launch, or `threadkeep open`, asks the window to come forward.
    OpenRequested(OpenRequest),
    /// This process found the database damaged, and refuses all calls until it is recovered.
    LibraryDamaged(Done),
    SyncProgress(SyncStatus),
    OperationProgress(OperationProgress),
    /// These two only reach the process that has the chat open.
    ChatChanged(Box<ChatState>),
    ChatDelta(ChatDelta),
}

wire! {
    pub struct SessionHint {
        pub sequence: String,
        pub target_key: String,
        pub operation_id: Option<String>,
        pub lifecycle_generation: String,
        /// As it is now. Null once purged.
        pub title: Option<String>,
        pub workspace_id: Option<String>,
    }

    /// Covers the changes after `previous` up to `sequence`. A client whose last `sequence` is not `previous`
    /// has missed some, and reads everything again.
    pub struct TreeHint {
        pub previous: String,
        pub sequence: String,
    }

    pub struct OpenRequest {
        pub target: Option<crate::Target>,
    }

    pub struct OperationProgress {
        pub operation_id: String,
        pub progress: Progress,
    }
}
