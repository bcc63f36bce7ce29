use crate::named::named_enum;
use crate::{Agent, Lifecycle, Target, TitleOrigin, Usage};

named_enum! {
    pub enum LifecycleFilter {
        Active = "active",
        Archived = "archived",
        Trashed = "trashed",
        All = "all",
    }
}

named_enum! {
    pub enum SessionOrder {
        /// Latest activity first.
        Activity = "activity",
        /// Pinned first, then by activity, except where a session was placed by hand.
        Arranged = "arranged",
        /// Most text first.
        Size = "size",
        Title = "title",
    }
}

named_enum! {
    /// How a session came from its parent.
    pub enum Relation {
        Fork = "fork",
        Copy = "copy",
        Subagent = "subagent",
    }
}

params! {
    pub struct SessionFilter {} optional {
        /// `active` by default.
        pub lifecycle: LifecycleFilter,
        pub workspace_id: String,
        pub agent: Agent,
        /// Used by the session or one of its subagents.
        pub model: String,
        /// With a prompt, or its last message, from this time on...
        pub after: i64,
        /// ...and before this one.
        pub before: i64,
    }

    pub struct SearchTitles {
        pub query: String,
    } optional {
        /// 20 by default, up to 100.
        pub limit: u32,
    }

    pub struct ListSessions {
        #[serde(flatten)]
        pub filter: SessionFilter,
    } optional {
        /// `activity` by default.
        pub order: SessionOrder,
        /// 100 by default, up to 500.
        pub limit: u32,
        pub cursor: String,
        /// Rows to skip, for a list that jumps. Prefer `cursor` for walking it.
        pub offset: u32,
    }
}

wire! {
    pub struct SessionPage {
        pub sessions: Vec<SessionSummary>,
        pub next: Option<String>,
    }

    pub struct SessionSummary {
        /// Opaque, and the same for the session's whole life.
        pub target_key: String,
        pub target: Target,
        pub agent: Agent,
        pub source_path: Option<String>,
        pub title: String,
        /// Null for a Reasonix legacy session until its first title snapshot.
        pub title_version: Option<String>,
        /// Null while the title is the first prompt.
        pub title_origin: Option<TitleOrigin>,
        /// The start of the first prompt.
        pub preview: String,
        /// The folder that the agent recorded.
        pub project: Option<String>,
        pub workspace_id: String,
        pub topic_id: Option<String>,
        pub model: Option<String>,
        /// Authored prompts.
        pub user_messages: u32,
        pub usage: Usage,
        /// Of its text and images, uncompressed.
        pub bytes: u64,
        pub created_at: i64,
        pub updated_at: i64,
        pub lifecycle: Lifecycle,
        pub lifecycle_generation: String,
        pub pinned: bool,
        /// The agent no longer has this conversation; the library still does.
        pub source_missing: bool,
        /// Lines and files of this session that could not be read.
        pub problems: u32,
        pub parent: Option<Parent>,
        /// No source or import feeds it, so a chat can go on in it without a copy.
        pub can_chat: bool,
        /// Its source is missing, and the vault has its files.
        pub can_put_back: bool,
    }

    pub struct Parent {
        pub relation: Relation,
        pub target_key: String,
        pub target: Target,
        pub title: String,
    }

    pub struct SessionLink {
        pub target_key: String,
        pub target: Target,
        pub title: String,
    }
}
