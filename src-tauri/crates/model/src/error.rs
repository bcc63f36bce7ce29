use serde::Serialize;
use specta::Type;

use crate::named::named_enum;

pub type Result<T, E = Error> = std::result::Result<T, E>;

named_enum! {
    pub enum ErrorCode {
        InvalidSelector = "invalid_selector",
        InvalidInput = "invalid_input",
        InvalidBoundary = "invalid_boundary",
        TargetNotFound = "target_not_found",
        AmbiguousTarget = "ambiguous_target",
        TargetChanged = "target_changed",
        TitleConflict = "title_conflict",
        StaleCursor = "stale_cursor",
        OperationBusy = "operation_busy",
        NoMessages = "no_messages",
        RuntimeNotOpen = "runtime_not_open",
        RuntimeNotReady = "runtime_not_ready",
        Archived = "archived",
        Unsupported = "unsupported",
        ProviderUnavailable = "provider_unavailable",
        Cancelled = "cancelled",
        SessionDamaged = "session_damaged",
        NothingToUndo = "nothing_to_undo",
        LibraryUnavailable = "library_unavailable",
        OperationFailed = "operation_failed",
    }
}

impl ErrorCode {
    pub fn is_retryable(self) -> bool {
        matches!(
            self,
            Self::RuntimeNotReady | Self::TitleConflict | Self::OperationBusy | Self::TargetChanged | Self::StaleCursor
        )
    }

    fn default_message(self) -> &'static str {
        match self {
            Self::InvalidSelector => "Name the conversation by ref, sessionPath or topicId.",
            Self::InvalidInput => "That input is not valid.",
            Self::InvalidBoundary => "Only a completed turn can be forked.",
            Self::TargetNotFound => "That conversation was not found.",
            Self::AmbiguousTarget => "That topic has several conversations. Name one by ref or sessionPath.",
            Self::TargetChanged => "The conversation changed in the meantime. Try again.",
            Self::TitleConflict => "The title was changed somewhere else in the meantime.",
            Self::StaleCursor => "That position is no longer valid. Load the conversation again.",
            Self::OperationBusy => "Something else is working on this right now. Try again in a moment.",
            Self::NoMessages => "The conversation has no prompts.",
            Self::RuntimeNotOpen => "No chat is open on this conversation.",
            Self::RuntimeNotReady => "The chat is not ready for that.",
            Self::Archived => "Restore the conversation first.",
            Self::Unsupported => "That is not supported.",
            Self::ProviderUnavailable => "The model could not be reached.",
            Self::Cancelled => "Cancelled.",
            Self::SessionDamaged => "The stored conversation is damaged.",
            Self::NothingToUndo => "There is nothing to undo.",
            Self::LibraryUnavailable => "The library could not be opened.",
            Self::OperationFailed => "Something went wrong. The log has the details.",
        }
    }

    /// An error that says more than the code's own sentence.
    pub fn because(self, message: &'static str) -> Error {
        Error { session_code: self, retryable: self.is_retryable(), message, target_key: None, operation_id: None }
    }
}

/// A failure as users and scripts see it. The message is a literal, so no path, key or provider body can be in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Type, thiserror::Error)]
#[error("{message}")]
#[serde(rename_all = "camelCase")]
pub struct Error {
    pub session_code: ErrorCode,
    pub retryable: bool,
    pub message: &'static str,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_key: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<String>,
}

impl Error {
    pub fn about(mut self, target_key: &str) -> Self {
        self.target_key.get_or_insert_with(|| target_key.to_owned());
        self
    }

    pub fn during(mut self, operation_id: &str) -> Self {
        self.operation_id.get_or_insert_with(|| operation_id.to_owned());
        self
    }
}

impl From<ErrorCode> for Error {
    fn from(code: ErrorCode) -> Self {
        code.because(code.default_message())
    }
}

impl std::error::Error for ErrorCode {}
