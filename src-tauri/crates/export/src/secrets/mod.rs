//! Masks the secrets that can be recognised by their shape or by the name that they are given.

mod assignments;
mod shapes;

use std::ops::Range;

use threadkeep_model::Part;

pub const MASK: &str = "[masked]";

pub(crate) fn are_in(text: &str) -> bool {
    !find(text).is_empty()
}

/// Returns how many secrets were masked.
pub fn mask(text: &mut String) -> usize {
    let secrets = find(text);
    if !secrets.is_empty() {
        *text = without(text, &secrets, 0..text.len());
    }
    secrets.len()
}

/// A stretch of `text` with its secrets masked, also those that it holds only a piece of, and their number.
pub fn masked_excerpt(text: &str, excerpt: Range<usize>) -> (String, usize) {
    let mut secrets = find(text);
    secrets.retain(|secret| secret.start < excerpt.end && excerpt.start < secret.end);
    (without(text, &secrets, excerpt), secrets.len())
}

/// Like [`mask`], and keeps a call's arguments pointing at their values.
pub(crate) fn mask_part(part: &mut Part) -> usize {
    let secrets = find(&part.text);
    if secrets.is_empty() {
        return 0;
    }
    let (mut ahead, mut removed, mut added) = (secrets.iter().peekable(), 0, 0);
    for offset in part.arguments.iter_mut().flat_map(|argument| [&mut argument.start, &mut argument.end]) {
        while let Some(secret) = ahead.next_if(|secret| secret.end <= *offset) {
            (removed, added) = (removed + secret.len(), added + MASK.len());
        }
        let kept = ahead.peek().map_or(*offset, |secret| secret.start.min(*offset));
        *offset = (kept + added).saturating_sub(removed);
    }
    part.text = without(&part.text, &secrets, 0..part.text.len());
    secrets.len()
}

/// In order, and apart from each other.
fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<_> = shapes::find(text).chain(assignments::find(text)).collect();
    secrets.sort_by_key(|secret| secret.start);
    secrets.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    secrets
}

fn without(text: &str, secrets: &[Range<usize>], excerpt: Range<usize>) -> String {
    let (mut masked, mut copied) = (String::with_capacity(excerpt.len()), excerpt.start);
    for secret in secrets {
        masked.extend([&text[copied..secret.start.max(copied)], MASK]);
        copied = secret.end.min(excerpt.end);
    }
    masked + &text[copied..excerpt.end]
}

/// Whether a value only stands for a secret: a variable, a template's blank, or an example from a manual.
fn is_placeholder(value: &str) -> bool {
    const SIGNS: [&str; 10] =
        ["xxxxx", "***", "...", "your_", "your-", "example", "changeme", "placeholder", "redacted", MASK];
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    let lower = value.to_ascii_lowercase();
    is_variable || value.starts_with(['<', '{', '%']) || SIGNS.iter().any(|sign| lower.contains(sign))
}

fn has_digit(value: &str) -> bool {
    value.contains(|character: char| character.is_ascii_digit())
}
