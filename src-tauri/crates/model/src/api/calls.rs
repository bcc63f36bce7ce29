use crate::Target;
use crate::named::named_enum;

named_enum! {
    pub enum FileChangeKind {
        Edit = "edit",
        /// The whole file was written. What it held before is not recorded.
        Write = "write",
        Delete = "delete",
    }
}

named_enum! {
    pub enum DiffLineKind {
        Context = "context",
        Added = "added",
        Removed = "removed",
        /// Lines were passed over here. The text, if any, says where the next ones are.
        Gap = "gap",
    }
}

params! {
    pub struct ReadCall {
        pub target: Target,
        pub message_id: String,
        /// An index into the message's `parts`.
        pub part: u32,
    }
}

wire! {
    /// Empty for a call that is of no known shape, or larger than 1 MiB.
    #[derive(Default)]
    pub struct CallView {
        /// What a shell was asked to run, unless that is over 64 KiB.
        pub command: Option<String>,
        /// The file that the call names.
        pub path: Option<String>,
        /// At most 200 files and 2,000 lines, each of up to 2,000 bytes.
        pub changes: Vec<FileChange>,
        /// Some of the changes are past those limits.
        pub is_cut: bool,
    }

    pub struct FileChange {
        pub path: String,
        pub kind: FileChangeKind,
        pub moved_to: Option<String>,
        /// These two also count lines that were cut.
        pub added: u32,
        pub removed: u32,
        pub lines: Vec<DiffLine>,
    }

    pub struct DiffLine {
        pub kind: DiffLineKind,
        pub text: String,
    }
}
