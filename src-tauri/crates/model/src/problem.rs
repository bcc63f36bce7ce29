use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::named::named_enum;

named_enum! {
    /// Why something in a source could not be read. A closed list, so that no conversation text leaks through it.
    pub enum Cause {
        BrokenRecord = "broken_record",
        RecordTooLarge = "record_too_large",
        PermissionDenied = "permission_denied",
        NotAFile = "not_a_file",
        ReadFailed = "read_failed",
        Damaged = "damaged",
        UnsupportedVersion = "unsupported_version",
        MissingPiece = "missing_piece",
        LinkLeadsOutside = "link_leads_outside",
        ReaderFault = "reader_fault",
    }
}

impl Cause {
    pub fn describe(self) -> &'static str {
        match self {
            Self::BrokenRecord => "This record is not valid JSON of the expected shape, and was skipped.",
            Self::RecordTooLarge => "This record is larger than the limit, and was skipped.",
            Self::PermissionDenied => "You do not have permission to read this.",
            Self::NotAFile => "This is not a regular file.",
            Self::ReadFailed => "The system could not read this.",
            Self::Damaged => "The file is damaged from here on. What comes before was read.",
            Self::UnsupportedVersion => "This was written in a newer or unknown format.",
            Self::MissingPiece => "The conversation refers to a file that is missing or outside the agent's folder.",
            Self::LinkLeadsOutside => "This link leads outside the source folders, and was not followed.",
            Self::ReaderFault => "Threadkeep failed while reading this file.",
        }
    }
}

impl From<&std::io::Error> for Cause {
    fn from(error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::PermissionDenied => Self::PermissionDenied,
            std::io::ErrorKind::IsADirectory => Self::NotAFile,
            _ => Self::ReadFailed,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub path: PathBuf,
    /// The line, or the record in a binary file, counted from 1.
    pub line: Option<u64>,
    pub cause: Cause,
}

impl Problem {
    pub fn new(path: impl Into<PathBuf>, cause: Cause) -> Self {
        Self { path: path.into(), line: None, cause }
    }

    pub fn at_line(path: impl Into<PathBuf>, line: u64, cause: Cause) -> Self {
        Self { line: Some(line), ..Self::new(path, cause) }
    }
}
