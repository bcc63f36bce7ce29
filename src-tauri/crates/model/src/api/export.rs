use crate::api::{Failure, Selection};
use crate::named::named_enum;

named_enum! {
    #[derive(Default)]
    pub enum ExportFormat {
        #[default]
        Markdown = "markdown",
        Html = "html",
        Json = "json",
    }
}

impl ExportFormat {
    pub fn extension(self) -> &'static str {
        if self == Self::Markdown { "md" } else { self.name() }
    }
}

named_enum! {
    /// How much of the agent's tool use an export holds.
    #[derive(Default)]
    pub enum ToolDetail {
        /// Calls and their output.
        #[default]
        Full = "full",
        Calls = "calls",
        None = "none",
    }
}

params! {
    #[derive(Copy)]
    pub struct ExportOptions {} optional {
        /// `full` by default.
        pub tools: ToolDetail,
        /// True by default.
        pub reasoning: bool,
        /// Include rewound messages, marked as such. False by default.
        pub rewound: bool,
        /// True by default.
        pub mask_secrets: bool,
    }

    /// The destination is exactly one of `folder` and `file`, as an absolute path.
    pub struct ExportSessions {
        pub selection: Selection,
        pub format: ExportFormat,
    } optional {
        pub options: ExportOptions,
        /// Gets one new file per session, named after its title. Created if need be.
        pub folder: String,
        /// For a selection of one session.
        pub file: String,
        /// Replace `file` if it exists.
        pub overwrite: bool,
        /// Names the `operation_progress` hints.
        pub operation_id: String,
    }
}

wire! {
    pub struct ExportReport {
        pub operation_id: String,
        pub files: Vec<ExportedFile>,
        /// In all the files, each occurrence counted.
        pub masked_secrets: u32,
        pub failures: Vec<Failure>,
    }

    pub struct ExportedFile {
        pub target_key: String,
        pub path: String,
        pub masked_secrets: u32,
    }
}
