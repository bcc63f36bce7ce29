//! What an export says about the conversation as a whole.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use threadkeep_model::api::SessionSummary;
use threadkeep_model::{Agent, text};

use crate::secrets;

const UNTITLED: &str = "Untitled conversation";

pub struct Heading {
    pub title: String,
    pub agent: Agent,
    pub project: Option<String>,
    pub model: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Heading {
    /// Also returns how many secrets were masked in it.
    pub fn of(session: &SessionSummary, masks: bool) -> (Self, usize) {
        let (mut title, mut masked) = if masks { masked_title(session) } else { (session.title.clone(), 0) };
        if title.is_empty() {
            title = UNTITLED.to_owned();
        }
        let [project, model] = [&session.project, &session.model].map(|fact| {
            let mut fact = fact.clone()?;
            masked += if masks { secrets::mask(&mut fact) } else { 0 };
            Some(fact)
        });
        let SessionSummary { agent, created_at, updated_at, .. } = *session;
        (Self { title, agent, project, model, created_at, updated_at }, masked)
    }

    /// The line under the title.
    pub fn facts(&self, zone: &TimeZone) -> String {
        let started = local_time(self.created_at, zone, "%Y-%m-%d %H:%M %Z");
        let facts =
            [Some(product_name(self.agent)), self.model.as_deref(), self.project.as_deref(), started.as_deref()];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

/// A session's title without its secrets, and how many there were.
pub fn masked_title(session: &SessionSummary) -> (String, usize) {
    // A title cut from the first prompt may end inside a secret, which only the longer preview gives away.
    let preview = text::one_line(&session.preview, usize::MAX);
    if let Some(start) = session.title.strip_suffix('…').filter(|start| preview.starts_with(start)) {
        let (shown, masked) = secrets::masked_excerpt(&preview, 0..start.len());
        return (shown + "…", masked);
    }
    secrets::masked_excerpt(&session.title, 0..session.title.len())
}

/// `None` for a time that was not recorded or is out of range.
pub fn timestamp(unix_milliseconds: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond(unix_milliseconds).ok().filter(|_| unix_milliseconds > 0)
}

pub fn local_time(unix_milliseconds: i64, zone: &TimeZone, format: &str) -> Option<String> {
    Some(timestamp(unix_milliseconds)?.to_zoned_datetime(zone.clone()).strftime(format).to_string())
}

fn product_name(agent: Agent) -> &'static str {
    match agent {
        Agent::ClaudeCode => "Claude Code",
        Agent::Codex => "Codex",
        Agent::Reasonix => "Reasonix",
        Agent::GeminiCli => "Gemini CLI",
        Agent::OpenCode => "OpenCode",
        Agent::ChatGpt => "ChatGPT",
        Agent::ClaudeAi => "Claude.ai",
        Agent::Threadkeep => "Threadkeep",
    }
}
