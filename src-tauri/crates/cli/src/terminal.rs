//! Making untrusted text safe and tidy for a terminal.

use std::io::{self, Write};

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

pub fn json(value: &impl serde::Serialize) -> io::Result<String> {
    Ok(spell_out_controls(&serde_json::to_string(value)?))
}

/// Like [`json`], for JSON that is streamed.
pub struct JsonWriter<W> {
    pub out: W,
    /// The start of a character whose end has not come yet.
    pub held: Vec<u8>,
}

impl<W: Write> Write for JsonWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        let whole = self.held.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.out.write_all(spell_out_controls(whole).as_bytes())?;
        self.held.drain(..whole.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// JSON lets a string hold the controls from U+007F on as they are. Escaped, they give the same value.
fn spell_out_controls(json: &str) -> String {
    let (mut inert, mut from) = (String::with_capacity(json.len()), 0);
    for (at, control) in json.char_indices().filter(|&(_, character)| character > '~' && text::is_disruptive(character))
    {
        inert += &format!("{}\\u{:04x}", &json[from..at], u32::from(control));
        from = at + control.len_utf8();
    }
    inert + &json[from..]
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
