use serde::{Deserialize, Serialize};
use specta::Type;

use crate::named::named_enum;

/// The only host this library answers for.
pub const LOCAL_HOST: &str = "local";

named_enum! {
    /// The program that a conversation came from.
    #[derive(Default)]
    pub enum Agent {
        ClaudeCode = "claude-code",
        Codex = "codex",
        Reasonix = "reasonix",
        GeminiCli = "gemini-cli",
        OpenCode = "opencode",
        ChatGpt = "chatgpt",
        ClaudeAi = "claude-ai",
        #[default]
        Threadkeep = "threadkeep",
    }
}

/// The identity of a canonical session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SessionRef {
    pub host_id: String,
    pub session_id: String,
}

impl SessionRef {
    pub fn local(session_id: impl Into<String>) -> Self {
        Self { host_id: LOCAL_HOST.to_owned(), session_id: session_id.into() }
    }
}

/// Selects one session. Only the first field present counts: `ref`, then `sessionPath`, then `topicId`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    #[serde(default, rename = "ref", skip_serializing_if = "Option::is_none")]
    pub session_ref: Option<SessionRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic_id: Option<String>,
}

impl Target {
    pub fn by_ref(session_ref: SessionRef) -> Self {
        Self { session_ref: Some(session_ref), ..Self::default() }
    }

    pub fn by_path(path: impl Into<String>) -> Self {
        Self { session_path: Some(path.into()), ..Self::default() }
    }
}
