//! The one place where an internal failure becomes something that a user may see.

use rusqlite::ErrorCode as Sqlite;
use threadkeep_model::{Error, ErrorCode};
use threadkeep_providers::ProviderError;
use threadkeep_sources::handback;

const DISK_FULL: &str = "The disk is full. Free some space and try again.";
const READ_ONLY: &str = "A file could not be written: it is read-only, or you lack permission.";

/// Keeps a business error as it is. Anything else is logged, and told only by its kind.
pub fn classify(failure: anyhow::Error) -> Error {
    if let Some(error) = failure.downcast_ref::<Error>() {
        return error.clone();
    }
    if let Some(&code) = failure.downcast_ref::<ErrorCode>() {
        return code.into();
    }
    if let Some(error) = failure.downcast_ref::<handback::Error>() {
        return explain_handback(error);
    }
    match failure.downcast_ref() {
        Some(ProviderError::Cancelled) => return ErrorCode::Cancelled.into(),
        Some(&error) => return error.into(),
        None => tracing::error!("{failure:#}"),
    }
    failure.chain().find_map(recognise).unwrap_or_else(|| ErrorCode::OperationFailed.into())
}

fn explain_handback(error: &handback::Error) -> Error {
    let code = match error {
        handback::Error::Busy(_) => ErrorCode::OperationBusy,
        handback::Error::Absent(_) | handback::Error::Refused(_) | handback::Error::Unsupported(_) => {
            ErrorCode::Unsupported
        }
        handback::Error::Failed(_) | handback::Error::Io(_) => {
            tracing::error!("{error:?}");
            ErrorCode::OperationFailed
        }
    };
    code.because(error.message())
}

fn recognise(cause: &(dyn std::error::Error + 'static)) -> Option<Error> {
    if let Some(error) = cause.downcast_ref::<rusqlite::Error>() {
        return match error.sqlite_error_code()? {
            Sqlite::DatabaseBusy | Sqlite::DatabaseLocked => Some(ErrorCode::OperationBusy.into()),
            Sqlite::DiskFull => Some(ErrorCode::OperationFailed.because(DISK_FULL)),
            Sqlite::ReadOnly => Some(ErrorCode::OperationFailed.because(READ_ONLY)),
            Sqlite::CannotOpen => Some(ErrorCode::LibraryUnavailable.into()),
            Sqlite::DatabaseCorrupt | Sqlite::NotADatabase => {
                Some(ErrorCode::LibraryUnavailable.because("The library's database is damaged. It was left as it is."))
            }
            _ => None,
        };
    }
    match cause.downcast_ref::<std::io::Error>()?.kind() {
        std::io::ErrorKind::StorageFull => Some(ErrorCode::OperationFailed.because(DISK_FULL)),
        std::io::ErrorKind::PermissionDenied | std::io::ErrorKind::ReadOnlyFilesystem => {
            Some(ErrorCode::OperationFailed.because(READ_ONLY))
        }
        _ => None,
    }
}

pub fn invalid(message: &'static str) -> Error {
    ErrorCode::InvalidInput.because(message)
}

/// Names the session and the operation in a failure.
pub trait Blame<T> {
    fn about(self, target_key: &str) -> anyhow::Result<T>;
    fn during(self, operation_id: &str) -> anyhow::Result<T>;
}

impl<T> Blame<T> for anyhow::Result<T> {
    fn about(self, target_key: &str) -> anyhow::Result<T> {
        self.map_err(|failure| classify(failure).about(target_key).into())
    }

    fn during(self, operation_id: &str) -> anyhow::Result<T> {
        self.map_err(|failure| classify(failure).during(operation_id).into())
    }
}
