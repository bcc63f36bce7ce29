//! What a user typed, as literal terms, and as index queries of three widths. There is no syntax to get wrong.

use anyhow::{Result, ensure};

use super::clause::{Clause, Forms};
use super::tokenizer::{self, LONG_HASH, LONG_WORD};
use super::vocabulary::Listed;
use crate::failure::invalid;

const MAX_QUERY_BYTES: usize = 4096;
pub const QUOTES: [char; 3] = ['"', '“', '”'];

/// Lists the indexed words that hold, or end in, a fragment, where that is the quicker way to them.
pub type Listing<'a> = dyn Fn(&str, bool) -> Option<Listed> + 'a;

pub struct Query {
    pub terms: Vec<QueryTerm>,
}

pub struct QueryTerm {
    pub text: String,
    /// Unquoted, and ending in a word that the user may not have finished.
    open_ended: bool,
    tokens: Vec<String>,
}

/// Each reach finds all that the ones before it do. A wider one is only asked when they leave room on the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The words exactly, in the order typed.
    Exact,
    /// Every term, from the start of a word.
    WordStarts,
    /// Every term, anywhere.
    Anywhere,
}

impl Query {
    pub fn within_limit(typed: &str) -> Result<&str> {
        ensure!(typed.len() <= MAX_QUERY_BYTES, invalid("The search is too long. The limit is 4,096 bytes."));
        Ok(typed)
    }

    /// All of the text as one term, quotes included.
    pub fn phrase(text: &str) -> Result<Self> {
        let text = Self::within_limit(text)?.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self { terms: (!text.is_empty()).then(|| QueryTerm::new(text, false)).into_iter().collect() })
    }

    pub fn parse(typed: &str) -> Result<Self> {
        let mut terms = Vec::new();
        for (index, stretch) in Self::within_limit(typed)?.split(QUOTES).enumerate() {
            let words = stretch.split_whitespace();
            if index % 2 == 0 {
                terms.extend(words.map(|word| QueryTerm::new(word.to_owned(), false)));
            } else if !stretch.trim().is_empty() {
                terms.push(QueryTerm::new(words.collect::<Vec<_>>().join(" "), true));
            }
        }
        if terms.is_empty() {
            terms.extend(typed.split_whitespace().map(|quotes| QueryTerm::new(quotes.to_owned(), true)));
        }
        Ok(Self { terms })
    }

    /// False for pure punctuation, which only a scan can find.
    pub fn has_words(&self) -> bool {
        self.terms.iter().any(|term| !term.tokens.is_empty())
    }

    /// False where that reach would find nothing that the exact one does not.
    pub fn widens_to_word_starts(&self) -> bool {
        self.terms.len() > 1 || self.terms.iter().any(|term| term.open_ended)
    }

    /// The words of all terms, as they are indexed.
    pub fn tokens(&self) -> Vec<String> {
        self.terms.iter().flat_map(|term| term.tokens.clone()).collect()
    }

    pub fn clauses(&self, reach: Reach, listing: &Listing) -> Vec<Clause> {
        let terms = self.terms.iter().filter(|term| !term.tokens.is_empty());
        match reach {
            Reach::Exact => vec![Clause::new(None, &self.tokens(), None)],
            Reach::WordStarts => terms.map(|term| QueryTerm::clause(None, &term.tokens, term.open_ended)).collect(),
            Reach::Anywhere => terms.map(|term| term.anywhere(listing)).collect(),
        }
    }
}

impl QueryTerm {
    fn new(text: String, quoted: bool) -> Self {
        let tokens = tokenizer::folded_words(&text).collect();
        Self { open_ended: !quoted && text.ends_with(tokenizer::joins), tokens, text }
    }

    fn clause(first: Option<Forms>, words: &[String], open_end: bool) -> Clause {
        match words.split_last().filter(|_| open_end) {
            Some((last, whole)) => Clause::new(first, whole, Some(Forms::Starting(last.clone()))),
            None => Clause::new(first, words, None),
        }
    }

    fn anywhere(&self, listing: &Listing) -> Clause {
        let (open_start, open_end) = (self.text.starts_with(tokenizer::joins), self.text.ends_with(tokenizer::joins));
        let fragment = self.tokens[0].clone();
        // A long fragment may have lost its own end when it was folded.
        let at_end = (self.tokens.len() > 1 || !open_end) && fragment.len() < tokenizer::MAX_HASH_BYTES;
        let first = open_start.then(|| Forms::Holding { listed: listing(&fragment, at_end), fragment, at_end });
        let mut clause = Self::clause(first, &self.tokens[usize::from(open_start)..], open_end);
        // The index lacks the ends of long words and hashes, so every text that has one is a candidate.
        let ends = [self.tokens.first().filter(|_| open_start), self.tokens.last().filter(|_| open_end)];
        clause.marks.extend((open_start || open_end).then_some(LONG_WORD));
        clause.marks.extend(ends.into_iter().flatten().any(|token| tokenizer::is_hex(token)).then_some(LONG_HASH));
        clause
    }
}
