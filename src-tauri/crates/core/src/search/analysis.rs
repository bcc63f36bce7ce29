//! What the index is told about a text: its terms, and which words are neighbours.

use super::pairs::{FilterBuilder, Pair};
use super::postings::Postings;
use super::runs::Runs;
use super::tokenizer::{self, Split};

const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);
/// Set in every digit and small letter.
const CASE_BITS: u128 = u128::from_le_bytes([0x20; 16]);

#[derive(Default)]
pub struct Analyser {
    pub postings: Postings,
    pairs: FilterBuilder,
    words: u32,
    last_word: Option<u64>,
    last_tails: Vec<u64>,
    /// The last word, if it was a character that stands alone.
    last_character: Option<char>,
    token: String,
}

impl Analyser {
    pub fn add(&mut self, text: &str) {
        (self.last_word, self.last_character) = (None, None);
        self.last_tails.clear();
        for run in Runs::new(text) {
            match plain_word(&text.as_bytes()[run.start..], run.len()) {
                Some(word) => {
                    let hash = tokenizer::hash_short(word);
                    self.postings.add(hash, |spellings| {
                        // Copying all sixteen bytes is quicker than copying a varying number.
                        let end = spellings.len() + run.len();
                        spellings.extend_from_slice(&word.to_le_bytes());
                        spellings.truncate(end);
                    });
                    self.follow(hash, None);
                }
                None => Split(&text[run]).for_each(|word| self.add_word(word)),
            }
        }
    }

    /// How many words were added since the last call, and the filter of their pairs.
    pub fn end_document(&mut self) -> (u32, Vec<u64>) {
        self.postings.end_document();
        (std::mem::take(&mut self.words), self.pairs.finish())
    }

    fn add_word(&mut self, word: &str) {
        let (hash, character) = (self.add_term(word), tokenizer::lone_character(word));
        if let Some(last) = self.last_character.filter(|_| character.is_some()) {
            self.token.insert(0, last);
            self.add_token();
            self.last_word = None;
        }
        self.follow(hash, character);
        for tail in tokenizer::tails(word) {
            let hash = self.add_term(tail);
            self.last_tails.push(hash);
        }
    }

    fn add_term(&mut self, word: &str) -> u64 {
        if let Some(mark) = tokenizer::cut_mark(word) {
            mark.clone_into(&mut self.token);
            self.add_token();
        }
        tokenizer::fold(word, &mut self.token);
        self.add_token()
    }

    #[inline]
    fn add_token(&mut self) -> u64 {
        let hash = tokenizer::hash(self.token.as_bytes());
        self.postings.add(hash, |spellings| spellings.extend_from_slice(self.token.as_bytes()));
        hash
    }

    #[inline]
    fn follow(&mut self, word: u64, character: Option<char>) {
        if let Some(last) = self.last_word.replace(word) {
            self.pairs.add(Pair::of(last, word));
        }
        while let Some(tail) = self.last_tails.pop() {
            self.pairs.add(Pair::of(tail, word));
        }
        (self.last_character, self.words) = (character, self.words + 1);
    }
}

/// The first `length` bytes in lower case, if they are a short ASCII word with no capital inside, as most are.
#[inline]
fn plain_word(text: &[u8], length: usize) -> Option<u128> {
    let bytes = u128::from_le_bytes(*text.first_chunk().filter(|_| length <= tokenizer::MAX_HASH_BYTES)?);
    let inside = (1 << (8 * length)) - 1;
    let unusual = (bytes & HIGH_BITS) | (!bytes & (CASE_BITS << 8));
    (unusual & inside == 0).then_some((bytes | CASE_BITS) & inside)
}
