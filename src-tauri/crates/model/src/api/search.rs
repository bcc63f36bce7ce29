use crate::api::SessionFilter;
use crate::named::named_enum;
use crate::{Agent, Lifecycle, MessageKind, PartKind, Target};

named_enum! {
    pub enum SearchOrder {
        Relevance = "relevance",
        /// Latest activity first.
        Date = "date",
    }
}

named_enum! {
    pub enum SearchRole {
        /// Prompts.
        User = "user",
        /// Replies and reasoning.
        Assistant = "assistant",
        /// Tool input and output.
        Tool = "tool",
    }
}

params! {
    pub struct SearchOptions {} optional {
        /// Also match inside words. This happens by itself when nothing else matches, and always within `target`.
        pub inside_words: bool,
        /// The query is a regular expression. Pages then come as they are found, and may be empty before the last.
        pub regex: bool,
        pub role: SearchRole,
        /// False leaves tool output out.
        pub tool_output: bool,
        /// Only sessions with a tool call that names this file.
        pub file: String,
    }

    pub struct SearchParams {
        /// Words, all of which must be in one message or title. `"Quotes"` make a phrase, and `-word` leaves out the
        /// sessions that have it. Across sessions, `agent:`, `in:`, `is:`, `after:` and `before:` (YYYY-MM-DD),
        /// `role:`, `output:no` and `file:` set filters. Never a syntax error.
        pub query: String,
        /// Active and archived sessions, unless `lifecycle` says otherwise.
        #[serde(flatten)]
        pub filter: SessionFilter,
        #[serde(flatten)]
        pub options: SearchOptions,
    } optional {
        pub target: Target,
        /// `relevance` by default.
        pub order: SearchOrder,
        /// 50 by default, up to 200.
        pub limit: u32,
        pub cursor: String,
    }

    pub struct FindInSession {
        pub target: Target,
        /// Literal, whatever its case.
        pub text: String,
    } optional {
        pub tool_output: bool,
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
        /// The query was no valid regular expression, and was taken as text.
        pub invalid_regex: bool,
    }

    pub struct Finds {
        /// In reading order; the first 5,000.
        pub matches: Vec<Find>,
        pub total: u32,
        /// How many messages the conversation shows.
        pub messages: u32,
    }

    pub struct Find {
        pub message_id: String,
        /// Among the shown messages.
        pub index: u32,
        pub place: MatchPlace,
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
        /// The start of what matched.
        pub text: String,
    }

    #[derive(Copy)]
    pub struct Span {
        pub start: u32,
        pub end: u32,
    }
}
