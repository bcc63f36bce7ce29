//! Pieces of text for an agent. Secrets are looked for before cutting, since half of one is not recognisable.

use std::ops::Range;

use threadkeep_export::{readable, secrets};
use threadkeep_model::api::ReadField;
use threadkeep_model::{Target, text};

use super::history::History;
use super::tools::Answer;

/// Longer than a private key block.
const MARGIN_BYTES: usize = 16 * 1024;
const LINE_BYTES: usize = 200;

pub struct Excerpt {
    pub text: String,
    /// Where the rest starts, in bytes of the stored text.
    pub next_offset: Option<usize>,
    pub bytes: usize,
}

/// A title, a name or a path.
pub fn line(untrusted: &str) -> String {
    let whole = text::one_line(text::head(untrusted, MARGIN_BYTES), usize::MAX);
    let Excerpt { text, next_offset, .. } = cut(&whole, 0..LINE_BYTES);
    if next_offset.is_some() { text + "…" } else { text }
}

/// A stretch of a text that is at hand whole.
pub fn cut(whole: &str, wanted: Range<usize>) -> Excerpt {
    let (start, end) = (whole.floor_char_boundary(wanted.start), whole.floor_char_boundary(wanted.end));
    // Colours, such as those of `grep`, could be splitting a secret.
    let [before, inside, after] = [&whole[..start], &whole[start..end], &whole[end..]].map(readable);
    let (text, _) =
        secrets::masked_excerpt(&format!("{before}{inside}{after}"), before.len()..before.len() + inside.len());
    Excerpt { text, next_offset: (end < whole.len()).then_some(end), bytes: whole.len() }
}

/// A stretch of one part of a message, from the library.
pub fn read(history: &History, target: &Target, message: &str, part: u32, wanted: Range<usize>) -> Answer<Excerpt> {
    let content = history.client.read_field(ReadField {
        target: target.clone(),
        message_id: message.to_owned(),
        part,
        offset: Some(wanted.start.saturating_sub(MARGIN_BYTES) as u64),
        limit: Some((wanted.len() + 2 * MARGIN_BYTES) as u32),
        snapshot: None,
    })?;
    let base = content.offset as usize;
    let excerpt = cut(&content.text, wanted.start - base..wanted.end - base);
    Ok(Excerpt { next_offset: excerpt.next_offset.map(|next| base + next), bytes: content.bytes as usize, ..excerpt })
}
