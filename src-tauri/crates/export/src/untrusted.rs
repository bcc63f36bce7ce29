//! What the readable formats refuse to pass on from a conversation.

use std::borrow::Cow;

use threadkeep_model::text;

/// Without terminal escapes and controls, but with line breaks and tabs.
pub fn readable(untrusted: &str) -> Cow<'_, str> {
    let is_dropped = |character| text::is_disruptive(character) && !matches!(character, '\n' | '\t');
    if may_hold_control(untrusted.as_bytes()) && untrusted.contains(is_dropped) {
        console::strip_ansi_codes(untrusted).replace(is_dropped, "").into()
    } else {
        untrusted.into()
    }
}

/// Goes by the first two bytes of their UTF-8, with no branch, so that the compiler tests many bytes at once.
fn may_hold_control(bytes: &[u8]) -> bool {
    let starts_one = |first: u8, second: u8| {
        let is_ascii_control = (first < 0x20) & (first != b'\n') & (first != b'\t') | (first == 0x7F);
        is_ascii_control | (first == 0xC2) & (second < 0xA0) | (first == 0xE2) & (second <= 0x81)
    };
    let Some((&last, _)) = bytes.split_last() else { return false };
    bytes
        .iter()
        .zip(&bytes[1..])
        .fold(starts_one(last, 0), |found, (&first, &second)| found | starts_one(first, second))
}

pub fn one_line(untrusted: &str) -> String {
    text::one_line(&readable(untrusted), usize::MAX)
}

/// Whether a link opens a web page or a mail, rather than a script, a file or another program.
pub fn is_web_link(url: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| text::head(url, scheme.len()).eq_ignore_ascii_case(scheme))
}
