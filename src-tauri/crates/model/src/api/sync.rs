use crate::{Agent, Cause, Target};

wire! {
    pub struct SyncReport {
        /// Top-level sessions, in any lifecycle.
        pub sessions: u32,
        pub problems: u32,
    }

    #[derive(Default)]
    pub struct SyncStatus {
        /// False until the source folders have been looked through once.
        pub scanned: bool,
        /// Present while changed files are being read; counts files.
        pub reading: Option<Progress>,
        /// Present while search is too far behind to be complete.
        pub indexing: Option<Progress>,
        pub problems: u32,
    }

    #[derive(Copy)]
    pub struct Progress {
        pub done: u32,
        pub total: u32,
    }

    pub struct ProblemPage {
        pub problems: Vec<ProblemView>,
        pub total: u32,
    }

    /// One cause in one file.
    pub struct ProblemView {
        pub agent: Agent,
        pub path: String,
        pub cause: Cause,
        pub description: String,
        pub count: u32,
        /// The first few lines concerned.
        pub lines: Vec<u64>,
        /// The session that the file feeds, if any.
        pub target: Option<Target>,
    }
}

params! {
    pub struct ListProblems {} optional {
        pub target: Target,
        pub offset: u32,
        /// Up to 500.
        pub limit: u32,
    }

    pub struct AllowLinkedFolder {
        /// The problem's path.
        pub link: String,
    }
}
