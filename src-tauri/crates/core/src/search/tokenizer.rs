//! Words, the tails of camelCase words, and single CJK characters, all in lower case.

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

/// A longer word is indexed by its start, plus [`LONG_WORD`].
pub const MAX_WORD_BYTES: usize = 96;
/// Marks text whose long words a search inside words has to check. No real token has this character.
pub const LONG_WORD: &str = "…";
/// Hashes are most of an index's distinct words. This much tells them apart; [`LONG_HASH`] marks the cut.
const MAX_HASH_BYTES: usize = 12;
pub const LONG_HASH: &str = "#";
/// Longer words are encoded data rather than identifiers, and their tails would only bloat the index.
const MAX_IDENTIFIER_BYTES: usize = 48;

/// Scripts written without spaces between words. A word in them is searched as a phrase of characters.
pub fn stands_alone(character: char) -> bool {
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
pub fn joins(character: char) -> bool {
    !stands_alone(character) && is_letter_or_digit(character)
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

/// The words of a text, as they are written.
pub struct Words<'a>(pub &'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        loop {
            let bytes = self.0.as_bytes();
            let start = bytes.iter().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
            let ascii = bytes[start..].iter().position(|byte| !byte.is_ascii_alphanumeric());
            let mut end = ascii.map_or(bytes.len(), |length| start + length);
            if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
                end = self.0[end..].find(|character| !joins(character)).map_or(bytes.len(), |length| end + length);
            }
            let mut is_word = end > start;
            if !is_word {
                let character = self.0[start..].chars().next()?;
                (end, is_word) = (start + character.len_utf8(), is_letter_or_digit(character));
            }
            let word = &self.0[start..end];
            self.0 = &self.0[end..];
            if is_word {
                return Some(word);
            }
        }
    }
}

/// Writes the form in which a word is indexed.
#[inline]
pub fn fold(word: &str, token: &mut String) {
    let word = threadkeep_model::text::head(word, if is_long_hash(word) { MAX_HASH_BYTES } else { MAX_WORD_BYTES });
    token.clear();
    if word.is_ascii() {
        token.push_str(word);
        token.make_ascii_lowercase();
    } else {
        // One character for one, and no final sigma, as in the case-blind match that verifies a hit.
        let lower = word.chars().filter_map(|character| character.to_lowercase().next());
        token.extend(lower.map(|character| if character == 'ς' { 'σ' } else { character }));
    }
}

/// Where the next part of a camelCase word starts: `parseHTTPConfig` has `HTTPConfig`, then `Config`.
fn next_hump(word: &str) -> Option<usize> {
    let bytes = word.as_bytes();
    (1..bytes.len().saturating_sub(1)).find(|&at| {
        bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || bytes[at + 1].is_ascii_lowercase())
    })
}

#[derive(Clone, Default)]
pub struct WordTokenizer(Token);

pub struct WordStream<'a> {
    words: Words<'a>,
    token: &'a mut Token,
    /// Another token for the position of the last one.
    extra: Option<&'a str>,
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = WordStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WordStream<'a> {
        self.0.reset();
        WordStream { words: Words(text), token: &mut self.0, extra: None }
    }
}

impl TokenStream for WordStream<'_> {
    #[inline]
    fn advance(&mut self) -> bool {
        let word = match self.extra {
            Some(extra) => extra,
            None => {
                let Some(word) = self.words.next() else { return false };
                self.token.position = self.token.position.wrapping_add(1);
                word
            }
        };
        fold(word, &mut self.token.text);
        self.extra = match word.len() {
            _ if is_long_hash(word) => Some(LONG_HASH),
            0..=MAX_IDENTIFIER_BYTES => next_hump(word).map(|hump| &word[hump..]),
            length => (length > MAX_WORD_BYTES).then_some(LONG_WORD),
        };
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
