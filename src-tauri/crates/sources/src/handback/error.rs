use std::io::{self, ErrorKind};

use threadkeep_model::{Cause, ErrorCode, Problem};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Every message is a literal that may be shown to the user.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum Error {
    /// The agent is using the session, or did not answer in time. Try later.
    Busy(&'static str),
    /// The agent's program, or the session's file, is not there. Try later.
    Absent(&'static str),
    /// Going on would lose or break something. Trying again changes nothing.
    Refused(&'static str),
    /// The agent has no such thing.
    Unsupported(&'static str),
    /// It was tried and went wrong.
    Failed(&'static str),
    Io(#[from] io::Error),
}

impl Error {
    pub(super) const IN_USE: Self = Self::Busy("The agent has this conversation open. Close it there first.");
    pub(super) const FILE_GONE: Self = Self::Absent("The agent no longer has this conversation. Put it back first.");
    pub(super) const NO_TITLE: Self = Self::Unsupported("This agent cannot be given a title for this conversation.");
    pub(super) const SUBAGENT: Self = Self::Refused("This is a subagent. Use the conversation that started it.");
    pub(super) const NAME_TAKEN: Self = Self::Refused("The agent already has a file of that name in the new place.");
    pub(super) const TIED_TO_FOLDER: Self =
        Self::Refused("The agent cannot resume this conversation in that folder. Use \"Continue in\" instead.");
    pub(super) const OUTSIDE: Self = Self::Refused("That path leads outside the agent's folder.");

    /// Whether the same call may succeed later with nothing changed on our side.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Busy(_) | Self::Absent(_))
    }

    pub fn message(&self) -> &'static str {
        match self {
            Self::Busy(message)
            | Self::Absent(message)
            | Self::Refused(message)
            | Self::Unsupported(message)
            | Self::Failed(message) => message,
            Self::Io(error) => match error.kind() {
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => "The agent's folder is not writable.",
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "The disk is full.",
                _ => "The system could not change the agent's files.",
            },
        }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        match problem.cause {
            Cause::MissingPiece => Self::FILE_GONE,
            Cause::LinkLeadsOutside => Self::OUTSIDE,
            cause => Self::Refused(cause.describe()),
        }
    }
}

impl From<Error> for threadkeep_model::Error {
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::Busy(_) => ErrorCode::OperationBusy,
            Error::Refused(_) | Error::Unsupported(_) => ErrorCode::Unsupported,
            Error::Absent(_) | Error::Failed(_) => ErrorCode::OperationFailed,
            Error::Io(cause) => {
                tracing::warn!(%cause, "could not change an agent's files");
                ErrorCode::OperationFailed
            }
        };
        code.because(error.message())
    }
}
