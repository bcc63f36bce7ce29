use crate::api::{Failure, Selection};
use crate::named::named_enum;
use crate::{Error, Target};

named_enum! {
    pub enum ChatStatus {
        /// No runtime binding: `open_chat` makes one.
        Closed = "closed",
        Ready = "ready",
        Replying = "replying",
    }
}

params! {
    pub struct GenerateTitle {
        pub target: Target,
    } optional {
        /// Lets `cancel_operation` name this run.
        pub operation_id: String,
    }

    pub struct GenerateTitles {
        pub selection: Selection,
    } optional {
        /// Leave out sessions that have any title. Titles that a person gave are always left alone.
        pub only_untitled: bool,
        /// Names the progress hints, the undo step and the run for `cancel_operation`.
        pub operation_id: String,
    }

    pub struct CancelOperation {
        pub operation_id: String,
    }

    pub struct NewChat {} optional {
        pub workspace_id: String,
        pub model: String,
    }

    pub struct ContinueHere {
        pub target: Target,
        /// For the copy, if one is needed. Repeating it returns the same chat.
        pub operation_id: String,
    }

    pub struct ChatText {
        pub target: Target,
        pub text: String,
    }

    pub struct SetChatModel {
        pub target: Target,
        pub model: String,
    }
}

wire! {
    pub struct TitlesReport {
        pub operation_id: String,
        pub changed: u32,
        /// Had a title to keep, had no prompt, or were not reached before a cancel.
        pub skipped: u32,
        pub cancelled: bool,
        pub failures: Vec<Failure>,
    }

    pub struct ChatState {
        pub target_key: String,
        pub target: Target,
        pub status: ChatStatus,
        /// The model that the next reply would come from.
        pub model: Option<String>,
        pub draft: String,
        /// The earliest turns that the last request left out, because they did not fit the model.
        pub omitted_turns: u32,
        /// The reply so far. It enters the history, under the same id, when it ends.
        pub reply: Option<PartialReply>,
        /// Why the last reply failed.
        pub error: Option<Error>,
    }

    #[derive(Default)]
    pub struct PartialReply {
        pub message_id: String,
        pub text: String,
        pub reasoning: String,
        /// How many deltas it is made of.
        pub deltas: u32,
    }

    /// If `index` is not the number of deltas that a client has, it missed one, and asks `chat_state` again.
    pub struct ChatDelta {
        pub target_key: String,
        pub message_id: String,
        pub index: u32,
        pub text: String,
        pub is_reasoning: bool,
    }
}
