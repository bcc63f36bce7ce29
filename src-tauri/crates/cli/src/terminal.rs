//! Making untrusted text safe and tidy for a terminal.

use console::{Alignment, pad_str, style};
use threadkeep_model::api::{SessionSummary, Workspace};
use threadkeep_model::text;

const SHORT_KEY_CHARS: usize = 8;

pub fn line(untrusted: &str) -> String {
    text::one_line(&console::strip_ansi_codes(untrusted), usize::MAX)
}

/// Keeps line breaks and tabs, and drops everything else that a terminal would act on.
pub fn block(untrusted: &str) -> String {
    threadkeep_export::readable(untrusted).into_owned()
}

pub fn column(untrusted: &str, width: usize) -> String {
    pad_str(&line(untrusted), width, Alignment::Left, Some("…")).into_owned()
}

pub fn short_key(target_key: &str) -> &str {
    text::head(target_key, SHORT_KEY_CHARS)
}

pub fn time(unix_milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(unix_milliseconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn session_row(session: &SessionSummary, workspace: &str) -> String {
    format!(
        "{}  {}  {:11}  {}  {}",
        style(short_key(&session.target_key)).yellow(),
        style(time(session.updated_at)).dim(),
        session.agent,
        style(column(workspace, 16)).cyan(),
        line(&session.title)
    )
}

pub fn workspace_row(workspace: &Workspace) -> String {
    let (id, root) = (format!("{:5}", workspace.workspace_id), line(workspace.root.as_deref().unwrap_or_default()));
    format!("{}  {}  {:>5}  {}", style(id).yellow(), column(&workspace.name, 28), workspace.sessions, style(root).dim())
}
