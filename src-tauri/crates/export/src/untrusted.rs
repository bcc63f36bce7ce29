//! What the readable formats refuse to pass on from a conversation.

use std::borrow::Cow;

use threadkeep_model::text;

/// Without terminal escapes and controls, but with line breaks and tabs.
pub fn readable(untrusted: &str) -> Cow<'_, str> {
    let is_dropped = |character| text::is_disruptive(character) && !matches!(character, '\n' | '\t');
    if untrusted.contains(is_dropped) {
        console::strip_ansi_codes(untrusted).replace(is_dropped, "").into()
    } else {
        untrusted.into()
    }
}

pub fn one_line(untrusted: &str) -> String {
    text::one_line(&readable(untrusted), usize::MAX)
}

/// Whether a link opens a web page or a mail, rather than a script, a file or another program.
pub fn is_web_link(url: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| text::head(url, scheme.len()).eq_ignore_ascii_case(scheme))
}
