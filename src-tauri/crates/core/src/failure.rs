//! The one place where an internal failure becomes something that a user may see.

use std::io::ErrorKind;

use rusqlite::ErrorCode as Sqlite;
use tantivy::TantivyError;
use tantivy::directory::error::{LockError, OpenWriteError};
use threadkeep_model::{Error, ErrorCode};
use threadkeep_providers::ProviderError;
use threadkeep_sources::handback;

use crate::folder::{self, Folder};

const NEARLY_FULL_BYTES: u64 = 4 << 20;

const DISK_FULL: &str = "The disk is full. Free some space and try again.";
const READ_ONLY: &str = "A file could not be written: it is read-only, or you lack permission.";
const DISK_FAILED: &str = "The disk could not be read or written. It may be full, failing or disconnected.";
const DAMAGED: &str = "The library's database is damaged. It was left as it is.";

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
        let error = error.sqlite_error()?;
        return match error.code {
            Sqlite::DatabaseBusy | Sqlite::DatabaseLocked => Some(ErrorCode::OperationBusy.into()),
            Sqlite::DiskFull => Some(disk_full()),
            Sqlite::SystemIoFailure if error.extended_code == rusqlite::ffi::SQLITE_IOERR_SHMSIZE => Some(disk_full()),
            Sqlite::SystemIoFailure => Some(ErrorCode::OperationFailed.because(DISK_FAILED)),
            Sqlite::ReadOnly => Some(ErrorCode::OperationFailed.because(READ_ONLY)),
            Sqlite::CannotOpen => Some(ErrorCode::LibraryUnavailable.into()),
            Sqlite::DatabaseCorrupt | Sqlite::NotADatabase => Some(damaged()),
            _ => None,
        };
    }
    if let Some(rusqlite_migration::Error::RusqliteError { err, .. }) = cause.downcast_ref() {
        return recognise(err);
    }
    // tantivy does not name the system's error as the source of its own.
    let error = match cause.downcast_ref() {
        Some(
            TantivyError::IoError(io_error)
            | TantivyError::OpenWriteError(OpenWriteError::IoError { io_error, .. })
            | TantivyError::LockFailure(LockError::IoError(io_error), _),
        ) => io_error,
        _ => cause.downcast_ref::<std::io::Error>()?,
    };
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => Some(disk_full()),
        _ if folder::is_read_only(error) => Some(ErrorCode::OperationFailed.because(READ_ONLY)),
        _ => None,
    }
}

/// Libraries wrap the system's error in many ways, so a failure with no known cause is put down to a disk that is full.
pub fn blame_disk(folder: &Folder, error: Error) -> Error {
    let is_unexplained = error.message == Error::from(ErrorCode::OperationFailed).message;
    if is_unexplained && fs2::available_space(folder.path()).is_ok_and(|bytes| bytes < NEARLY_FULL_BYTES) {
        return Error { message: DISK_FULL, ..error };
    }
    error
}

pub fn disk_full() -> Error {
    ErrorCode::OperationFailed.because(DISK_FULL)
}

pub fn damaged() -> Error {
    ErrorCode::LibraryUnavailable.because(DAMAGED)
}

/// What [`classify`] would make of it, without logging.
pub fn kind_of(failure: &anyhow::Error) -> Option<Error> {
    failure.downcast_ref().cloned().or_else(|| failure.chain().find_map(recognise))
}

pub fn is_damage(failure: &anyhow::Error) -> bool {
    kind_of(failure).is_some_and(|error| error.message == DAMAGED)
}

/// Whether the cause lies outside the database's content: a lock, the disk, or a newer format.
pub fn is_circumstance(failure: &anyhow::Error) -> bool {
    // A disk that cannot read a page has damaged the file as surely as one that returns garbage.
    kind_of(failure).is_some_and(|error| ![DAMAGED, DISK_FAILED].contains(&error.message))
}

/// For work that cannot fail on a sound database: garbage makes queries fail in many ways.
pub fn as_damage(failure: anyhow::Error) -> anyhow::Error {
    if is_circumstance(&failure) {
        return failure;
    }
    tracing::error!("the database is damaged: {failure:#}");
    damaged().into()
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
