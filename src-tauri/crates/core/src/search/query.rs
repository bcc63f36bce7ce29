//! What a user typed, as literal terms, and as index queries of three widths. There is no syntax to get wrong.

use std::collections::BTreeSet;
use std::ops::Bound;

use anyhow::{Result, ensure};
use tantivy::Term;
use tantivy::query::{
    BooleanQuery, InvertedIndexRangeQuery, Occur, PhraseQuery, Query as IndexQuery, RegexPhraseQuery, RegexQuery,
    TermQuery, TermSetQuery,
};
use tantivy::schema::{Field, IndexRecordOption};

use super::tokenizer::{self, LONG_HASH, LONG_WORD, Words};
use crate::failure::invalid;

const MAX_QUERY_BYTES: usize = 4096;
/// Past this many words that hold a fragment, a pattern is cheaper than a list of them.
const MOST_LISTED_WORDS: usize = 20_000;
const MOST_PHRASE_STARTS: usize = 40;
pub const QUOTES: [char; 3] = ['"', '“', '”'];

/// Lists the indexed words that hold, or end in, a fragment, unless there are more than a limit.
pub type Holding<'a> = dyn Fn(&str, bool, usize) -> Result<Option<BTreeSet<String>>> + 'a;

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

    pub fn for_index(&self, field: Field, reach: Reach, holding: &Holding) -> Result<Box<dyn IndexQuery>> {
        let terms = self.terms.iter().filter(|term| !term.tokens.is_empty());
        let parts = match reach {
            Reach::Exact => return Ok(phrase(field, terms.flat_map(|term| &term.tokens))),
            Reach::WordStarts => terms.map(|term| term.word_starts(field)).collect(),
            Reach::Anywhere => terms.map(|term| term.anywhere(field, holding)).collect::<Result<_>>()?,
        };
        Ok(Box::new(BooleanQuery::intersection(parts)))
    }
}

impl QueryTerm {
    fn new(text: String, quoted: bool) -> Self {
        let fold = |word| {
            let mut token = String::new();
            tokenizer::fold(word, &mut token);
            token
        };
        let tokens = Words(&text).map(fold).collect();
        Self { open_ended: !quoted && text.ends_with(tokenizer::joins), tokens, text }
    }

    fn word_starts(&self, field: Field) -> Box<dyn IndexQuery> {
        match &self.tokens[..] {
            _ if !self.open_ended => phrase(field, &self.tokens),
            [start] => {
                let bound = |text: &str| Bound::Included(Term::from_field_text(field, text));
                let longer = InvertedIndexRangeQuery::new(bound(start), bound(&format!("{start}{}", char::MAX)));
                Box::new(BooleanQuery::new(vec![
                    (Occur::Must, Box::new(longer)),
                    (Occur::Should, phrase(field, [start])),
                ]))
            }
            _ => pattern_phrase(field, self.patterns(true)),
        }
    }

    fn anywhere(&self, field: Field, holding: &Holding) -> Result<Box<dyn IndexQuery>> {
        let (open_start, open_end) = (self.text.starts_with(tokenizer::joins), self.text.ends_with(tokenizer::joins));
        let (first, mut patterns) = (&self.tokens[0], self.patterns(open_end));
        // A pattern that can start anywhere grows fast with its length, and the text is verified anyway.
        let anywhere = format!(".*{}.*", first.chars().take(16).collect::<String>());
        let inside: Box<dyn IndexQuery> = match patterns.len() {
            _ if !open_start && !open_end => return Ok(phrase(field, &self.tokens)),
            1 => match holding(first, !open_end, MOST_LISTED_WORDS)? {
                Some(words) => Box::new(TermSetQuery::new(words.iter().map(|word| Term::from_field_text(field, word)))),
                None => Box::new(RegexQuery::from_pattern(&anywhere, field)?),
            },
            2 if open_start => {
                let words = holding(first, true, MOST_PHRASE_STARTS)?
                    .filter(|words| words.iter().map(String::len).sum::<usize>() < 600);
                patterns[0] = words.map_or(anywhere, |words| {
                    words.iter().chain([first]).map(|word| regex::escape(word)).collect::<Vec<_>>().join("|")
                });
                pattern_phrase(field, patterns)
            }
            // The words after the first narrow it down enough.
            _ => pattern_phrase(field, patterns.split_off(usize::from(open_start))),
        };
        // The index lacks the ends of these, so every text that has one is a candidate.
        let is_hex =
            [self.tokens.first(), self.tokens.last()].into_iter().flatten().any(|token| tokenizer::is_hex(token));
        let marks = [Some(LONG_WORD), is_hex.then_some(LONG_HASH)].into_iter().flatten();
        Ok(Box::new(BooleanQuery::union(marks.map(|mark| phrase(field, [&mark.to_owned()])).chain([inside]).collect())))
    }

    /// Tokens hold only letters and digits, so they need no escaping.
    fn patterns(&self, open_end: bool) -> Vec<String> {
        let mut patterns = self.tokens.clone();
        if let Some(last) = patterns.last_mut().filter(|_| open_end) {
            last.push_str(".*");
        }
        patterns
    }
}

fn phrase<'a>(field: Field, tokens: impl IntoIterator<Item = &'a String>) -> Box<dyn IndexQuery> {
    let mut terms: Vec<_> = tokens.into_iter().map(|token| Term::from_field_text(field, token)).collect();
    match terms.len() {
        1 => Box::new(TermQuery::new(terms.remove(0), IndexRecordOption::WithFreqs)),
        _ => Box::new(PhraseQuery::new(terms)),
    }
}

fn pattern_phrase(field: Field, patterns: Vec<String>) -> Box<dyn IndexQuery> {
    let mut query = RegexPhraseQuery::new(field, patterns);
    query.set_max_expansions(u32::MAX);
    Box::new(query)
}
