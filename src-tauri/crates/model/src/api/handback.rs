use crate::api::{Failure, Selection};
use crate::{Agent, Target};

params! {
    pub struct ResumeParams {
        pub target: Target,
    } optional {
        /// Also run the command, in a new window of the user's terminal.
        pub open_terminal: bool,
    }

    pub struct ContinueIn {
        pub target: Target,
        pub agent: Agent,
        /// Chosen by the caller. Repeating it returns the same session.
        pub operation_id: String,
    } optional {
        /// Hand over only what a fork at this turn would hold.
        pub turn_id: String,
        /// The project folder. By default the workspace's, the recorded one, or else the home folder.
        pub folder: String,
    }

    pub struct SelectionParams {
        pub selection: Selection,
    }

    pub struct RelinkParams {
        pub workspace_id: String,
        /// Where the project folder is now.
        pub root: String,
    } optional {
        /// Also move Claude Code's files, so that its own list shows them in the new folder.
        pub move_files: bool,
    }
}

wire! {
    pub struct Resume {
        /// Quoted for the user's shell.
        pub command: String,
        pub folder: String,
    }

    pub struct Continuation {
        pub command: String,
        pub source_path: Option<String>,
        pub folder: String,
        pub left_out: LeftOutCounts,
    }

    /// What the new session lacks.
    pub struct LeftOutCounts {
        pub earlier_turns: u32,
        pub reasoning: u32,
        pub images: u32,
        pub shortened: u32,
    }

    /// The agents' files that an action would create or remove, and the sessions that it would leave alone.
    pub struct FilePlan {
        pub files: Vec<String>,
        pub failures: Vec<Failure>,
    }

    pub struct MissingFolders {
        pub workspaces: Vec<MissingFolder>,
    }

    pub struct MissingFolder {
        pub workspace_id: String,
        pub root: String,
    }

    pub struct FolderSuggestions {
        /// Likeliest first.
        pub folders: Vec<String>,
    }

    pub struct RelinkPlan {
        /// All of them follow the workspace.
        pub sessions: u32,
        pub moves: Vec<FileMove>,
        /// Sessions whose files would stay where they are.
        pub failures: Vec<Failure>,
    }

    pub struct FileMove {
        pub from: String,
        pub to: String,
    }
}
