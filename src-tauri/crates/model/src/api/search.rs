use crate::api::SessionFilter;
use crate::{Agent, Lifecycle, MessageKind, PartKind, Target};

params! {
    pub struct SearchParams {
        /// Words, all of which must be in one message or title; `"quotes"` make a phrase. Never a syntax error.
        pub query: String,
        /// Active and archived sessions, unless `lifecycle` says otherwise.
        #[serde(flatten)]
        pub filter: SessionFilter,
    } optional {
        pub target: Target,
        /// Also match inside words. This happens by itself when nothing else matches, and always within `target`.
        pub inside_words: bool,
        /// 50 by default, up to 200.
        pub limit: u32,
        pub cursor: String,
    }
}

wire! {
    pub struct SearchPage {
        pub hits: Vec<SearchHit>,
        pub next: Option<String>,
        /// False while the first sync has not reached everything.
        pub complete: bool,
        /// The literal texts searched for, for highlighting.
        pub terms: Vec<String>,
    }

    pub struct SearchHit {
        pub target_key: String,
        pub target: Target,
        pub title: String,
        pub agent: Agent,
        pub workspace_id: String,
        pub lifecycle: Lifecycle,
        pub updated_at: i64,
        /// Null when the title matched.
        pub message_id: Option<String>,
        pub place: Option<MatchPlace>,
        pub snippet: String,
        /// Matches in `snippet`, in UTF-16 units.
        pub highlights: Vec<Span>,
        /// A subagent's parent `targetKey`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub parent: Option<String>,
    }

    /// Where in its message a hit lies.
    pub struct MatchPlace {
        pub message_kind: MessageKind,
        pub retracted: bool,
        pub part: u32,
        pub part_kind: PartKind,
        /// In bytes of the part's whole text, as `read_content` counts.
        pub offset: u64,
    }

    #[derive(Copy)]
    pub struct Span {
        pub start: u32,
        pub end: u32,
    }
}
