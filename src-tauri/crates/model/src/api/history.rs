use crate::api::SessionLink;
use crate::named::named_enum;
use crate::{MessageKind, PartKind, Role, Target, TurnStatus};

named_enum! {
    pub enum Direction {
        Older = "older",
        Newer = "newer",
        /// Half of the window on each side of the anchor.
        Around = "around",
    }
}

params! {
    pub struct HistoryPageParams {
        pub target: Target,
    } optional {
        /// 100 by default, up to 500.
        pub limit: u32,
        pub cursor: String,
        /// Also return what the agent injected.
        pub include_context: bool,
    }

    /// The anchor is at most one of `messageId`, `turnId` and `cursor`; with none it is the end that `direction`
    /// starts from. A message or turn anchor is in the window.
    pub struct HistoryWindowParams {
        pub target: Target,
    } optional {
        pub message_id: String,
        pub turn_id: String,
        /// Carries its own direction.
        pub cursor: String,
        /// `around` for a message or turn, otherwise `older`.
        pub direction: Direction,
        /// 32 by default, up to 100.
        pub limit: u32,
        pub include_context: bool,
    }

    pub struct LocateMessage {
        pub target: Target,
        pub message_id: String,
    }

    pub struct ReadContent {
        pub target: Target,
        /// A part's `content`.
        pub capability: String,
    } optional {
        /// In bytes of UTF-8.
        pub offset: u64,
        /// In bytes, up to 1 MiB.
        pub limit: u32,
    }

    pub struct ReadField {
        pub target: Target,
        pub message_id: String,
        /// An index into the message's `parts`.
        pub part: u32,
    } optional {
        /// A page's or window's `snapshot`. The latest by default.
        pub snapshot: String,
        pub offset: u64,
        /// In bytes, up to 256 KiB.
        pub limit: u32,
    }

    pub struct ListTurns {
        pub target: Target,
    } optional {
        /// Up to 500, the default.
        pub limit: u32,
        pub cursor: String,
    }
}

wire! {
    pub struct HistoryPage {
        pub target_key: String,
        pub snapshot: String,
        pub messages: Vec<MessageView>,
        pub next: Option<String>,
    }

    pub struct HistoryWindow {
        pub target_key: String,
        pub snapshot: String,
        pub messages: Vec<MessageView>,
        pub older: Option<String>,
        pub newer: Option<String>,
    }

    pub struct MessageView {
        pub id: String,
        pub role: Role,
        pub kind: MessageKind,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub at: Option<i64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub model: Option<String>,
        /// The source has since rewound or dropped this message.
        pub retracted: bool,
        pub parts: Vec<PartView>,
        /// A record that followed it in the source could not be read.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub unreadable_after: bool,
        /// On a prompt: the turn that it starts.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub turn: Option<TurnState>,
    }

    pub struct PartView {
        pub kind: PartKind,
        /// Only the start, if `content` is present. An image's base64 is always behind `content`.
        pub text: String,
        /// The size of the whole text.
        pub bytes: u64,
        /// The capability for `read_content`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub content: Option<String>,
        /// A call's tool, or an image's media type.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub name: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub call_id: Option<String>,
        /// A call in one line: its command, path or query.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub summary: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub is_error: bool,
        /// The session that this call started.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub subagent: Option<SessionLink>,
    }

    pub struct TurnState {
        pub turn_id: String,
        pub status: TurnStatus,
        pub can_fork: bool,
        /// Why it cannot be forked.
        pub reason: Option<String>,
    }

    pub struct TurnView {
        #[serde(flatten)]
        pub state: TurnState,
        pub preview: String,
        pub at: Option<i64>,
    }

    pub struct TurnPage {
        pub turns: Vec<TurnView>,
        pub next: Option<String>,
    }

    pub struct MessageLocation {
        pub message_id: String,
        pub snapshot: String,
        /// How many shown messages come before it.
        pub index: u32,
        pub total: u32,
        pub turn_id: Option<String>,
        pub retracted: bool,
    }

    pub struct Content {
        pub text: String,
        /// Where `text` starts: the offset asked for, moved back to the start of its character.
        pub offset: u64,
        pub next_offset: Option<u64>,
        pub bytes: u64,
    }
}
