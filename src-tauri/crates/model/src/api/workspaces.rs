use crate::api::SessionFilter;

params! {
    pub struct ListWorkspaces {
        /// Which sessions to count.
        #[serde(flatten)]
        pub filter: SessionFilter,
    }

    pub struct CreateWorkspace {
        pub name: String,
    } optional {
        /// An absolute project folder. New sessions recorded there start in this workspace.
        pub root: String,
    }

    pub struct RenameWorkspace {
        pub workspace_id: String,
        pub name: String,
    }

    pub struct ReorderWorkspace {
        pub workspace_id: String,
    } optional {
        /// The workspace to go in front of. Last by default.
        pub before: String,
    }

    pub struct MergeWorkspace {
        pub workspace_id: String,
        /// Takes the sessions, and the later ones of the same folder.
        pub into: String,
    }

    pub struct RemoveWorkspace {
        pub workspace_id: String,
    }

    pub struct WorkspaceParams {
        pub workspace_id: String,
    }
}

wire! {
    pub struct WorkspaceId {
        pub workspace_id: String,
    }

    pub struct WorkspaceList {
        pub workspaces: Vec<Workspace>,
    }

    pub struct Workspace {
        pub workspace_id: String,
        pub name: String,
        pub root: Option<String>,
        /// Holds the sessions with no project. It cannot be merged away or removed.
        pub is_default: bool,
        /// Made by the user rather than for a session's folder.
        pub is_custom: bool,
        pub sessions: u32,
    }
}
