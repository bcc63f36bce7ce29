use crate::api::SessionFilter;
use crate::{Agent, Usage};

params! {
    pub struct CountByActivity {
        #[serde(flatten)]
        pub filter: SessionFilter,
        /// Times, latest first, that part the list into groups.
        pub boundaries: Vec<i64>,
    }
}

wire! {
    pub struct Counts {
        /// One more than there are boundaries: those from the first boundary on, and so on, and last the rest.
        pub counts: Vec<u32>,
    }

    /// Of active and archived sessions. A response that several of them hold is counted once.
    pub struct Overview {
        pub total: Share,
        /// The days with any activity, oldest first, in this computer's time zone.
        pub days: Vec<Day>,
        pub agents: Vec<AgentShare>,
        pub models: Vec<ModelShare>,
        pub workspaces: Vec<WorkspaceShare>,
    }

    #[derive(Copy, Default)]
    pub struct Share {
        pub sessions: u32,
        pub prompts: u32,
        /// With their subagents'.
        pub usage: Usage,
    }

    /// `start` and `end`, as a filter's `after` and `before`, give exactly its sessions.
    pub struct Day {
        /// YYYY-MM-DD.
        pub date: String,
        pub start: i64,
        pub end: i64,
        pub sessions: u32,
    }

    pub struct AgentShare {
        pub agent: Agent,
        pub share: Share,
    }

    pub struct ModelShare {
        pub model: String,
        pub share: Share,
    }

    pub struct WorkspaceShare {
        pub workspace_id: String,
        pub name: String,
        pub share: Share,
    }
}
