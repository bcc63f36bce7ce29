//! What counts as a word, and the form in which it is indexed.

use super::runs::Runs;

/// A longer word is indexed by its start, plus [`LONG_WORD`].
const MAX_WORD_BYTES: usize = 96;
/// Marks text whose long words a search inside words has to check. No real token has this character.
pub const LONG_WORD: &str = "…";
/// Hashes are most of an index's distinct words. This much tells them apart; [`LONG_HASH`] marks the cut.
pub const MAX_HASH_BYTES: usize = 12;
pub const LONG_HASH: &str = "#";
/// Longer words are encoded data rather than identifiers, and their tails would only bloat the index.
const MAX_IDENTIFIER_BYTES: usize = 48;

/// Scripts written without spaces between words. Their characters are indexed singly and in twos.
fn stands_alone(character: char) -> bool {
    matches!(
        character,
        '\u{0E00}'..='\u{0EFF}'
            | '\u{3005}'..='\u{3007}'
            | '\u{3040}'..='\u{30FF}'
            | '\u{3400}'..='\u{9FFF}'
            | '\u{AC00}'..='\u{D7AF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FF66}'..='\u{FF9F}'
            | '\u{20000}'..='\u{3FFFF}'
    )
}

/// Whether a character continues a word.
#[inline]
pub fn joins(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_alphanumeric()
    } else {
        !stands_alone(character) && is_letter_or_digit(character)
    }
}

/// The ranges spare the slow table look-up for Chinese, and for the arrows and box lines that tool output is full of.
fn is_letter_or_digit(character: char) -> bool {
    match character {
        '\u{4E00}'..='\u{9FFF}' => true,
        '\u{2190}'..='\u{245F}' | '\u{2500}'..='\u{2775}' => false,
        _ => character.is_alphanumeric(),
    }
}

pub fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_long_hash(word: &str) -> bool {
    word.len() > MAX_HASH_BYTES && is_hex(word)
}

/// The word's character, if it is one that stands alone.
pub fn lone_character(word: &str) -> Option<char> {
    word.chars().next().filter(|&character| stands_alone(character))
}

/// The words of a text, as they are indexed.
pub fn folded_words(text: &str) -> impl Iterator<Item = String> {
    Runs::new(text).flat_map(|run| Split(&text[run])).map(|word| {
        let mut token = String::new();
        fold(word, &mut token);
        token
    })
}

/// The words of one of a text's [`Runs`].
pub struct Split<'a>(pub &'a str);

impl<'a> Iterator for Split<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        self.0 = self.0.trim_start_matches(|character| !is_letter_or_digit(character));
        let first = self.0.chars().next()?;
        let end = self.0.find(|character| !joins(character)).unwrap_or(self.0.len()).max(first.len_utf8());
        let word;
        (word, self.0) = self.0.split_at(end);
        Some(word)
    }
}

/// Writes the form in which a word is indexed.
#[inline]
pub fn fold(word: &str, token: &mut String) {
    let word = threadkeep_model::text::head(word, if is_long_hash(word) { MAX_HASH_BYTES } else { MAX_WORD_BYTES });
    token.clear();
    if word.is_ascii() || lone_character(word).is_some() {
        token.push_str(word);
        token.make_ascii_lowercase();
    } else {
        // One character for one, and no final sigma, as in the case-blind match that verifies a hit.
        let lower = word.chars().filter_map(|character| character.to_lowercase().next());
        token.extend(lower.map(|character| if character == 'ς' { 'σ' } else { character }));
    }
}

/// The term that says that a word is indexed without its end.
pub fn cut_mark(word: &str) -> Option<&'static str> {
    if is_long_hash(word) { Some(LONG_HASH) } else { (word.len() > MAX_WORD_BYTES).then_some(LONG_WORD) }
}

/// A camelCase word from each of its later parts on: `parseHTTPConfig` has `HTTPConfig` and `Config`.
pub fn tails(word: &str) -> impl Iterator<Item = &str> {
    let bytes = if word.len() <= MAX_IDENTIFIER_BYTES { word.as_bytes() } else { &[] };
    let is_hump = |&at: &usize| {
        bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || bytes[at + 1].is_ascii_lowercase())
    };
    (1..bytes.len().saturating_sub(1)).filter(is_hump).map(|at| &word[at..])
}

/// Part of the index's format, as are the two functions below.
#[inline]
pub fn hash(term: &[u8]) -> u64 {
    match term.len() {
        ..=MAX_HASH_BYTES => hash_short(term.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte))),
        _ => xxhash_rust::xxh3::xxh3_64(term),
    }
}

/// [`hash`] of a term that is already in a register, padded with zeros.
#[inline]
pub fn hash_short(term: u128) -> u64 {
    mix(mix(term as u64, (term >> 64) as u64), 0)
}

#[inline]
pub fn mix(first: u64, second: u64) -> u64 {
    let product = u128::from(first ^ 0x9E37_79B9_7F4A_7C15) * u128::from(second ^ 0xD6E8_FEB8_6659_FD93);
    product as u64 ^ (product >> 64) as u64
}
