use std::io::{self, ErrorKind};

use zip::result::ZipError;

/// Why an import was refused or ended early. A closed list, so that no path or conversation text leaks through it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
pub enum ImportError {
    NotFound,
    PermissionDenied,
    NotAFile,
    ReadFailed,
    Unrecognised,
    InvalidJson,
    NotUtf8,
    DownloadManifest,
    DamagedArchive,
    UnsupportedArchive,
    EscapesFolder,
    ExpandsTooFar,
    TooManyEntries,
    TooManyArchives,
    TooLarge,
    /// The sink asked to stop.
    Stopped,
}

impl ImportError {
    pub fn message(&self) -> &'static str {
        match self {
            Self::NotFound => "There is no such file or folder.",
            Self::PermissionDenied => "You do not have permission to read this.",
            Self::NotAFile => "This is neither a regular file nor a folder.",
            Self::ReadFailed => "The system could not read this.",
            Self::Unrecognised => {
                "No conversations were found. Choose a ChatGPT or Claude.ai export, or a JSON list of messages with a role and content."
            }
            Self::InvalidJson => {
                "The JSON is invalid or cut short, and holds no whole conversation. Export or download it again."
            }
            Self::NotUtf8 => "This file is UTF-16 text. Save it as UTF-8 and import it again.",
            Self::DownloadManifest => {
                "This file only lists downloads. Download conversations-000.zip from it, and any further conversations ZIP, and import those."
            }
            Self::DamagedArchive => "The ZIP archive is damaged or incomplete. Download it again.",
            Self::UnsupportedArchive => {
                "The ZIP archive is encrypted or compressed in an unusual way. Unpack it and import the folder."
            }
            Self::EscapesFolder => "The archive was refused: an entry points outside its folder.",
            Self::ExpandsTooFar => "The archive was refused: it expands to far more than its size.",
            Self::TooManyEntries => "This holds more than a million files, and was refused.",
            Self::TooManyArchives => {
                "This holds more than 200 ZIP archives, or archives more than three deep, and was refused."
            }
            Self::TooLarge => "The conversation is larger than 256 MiB or two million JSON values, and was refused.",
            Self::Stopped => "The import was stopped.",
        }
    }
}

impl From<io::Error> for ImportError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::NotFound,
            ErrorKind::PermissionDenied => Self::PermissionDenied,
            // Errors that are not the system's come from unpacking.
            _ if error.raw_os_error().is_none() => Self::DamagedArchive,
            _ => Self::ReadFailed,
        })
    }
}

impl From<ZipError> for ImportError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => Self::UnsupportedArchive,
            _ => Self::DamagedArchive,
        }
    }
}
