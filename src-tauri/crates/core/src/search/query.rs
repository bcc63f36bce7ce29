//! What a user typed, as literal terms, and as index queries of three widths. There is no syntax to get wrong.

use std::ops::Bound;

use anyhow::{Result, ensure};
use tantivy::Term;
use tantivy::query::{
    BooleanQuery, InvertedIndexRangeQuery, Occur, PhraseQuery, Query as IndexQuery, RegexPhraseQuery, RegexQuery,
    TermQuery,
};
use tantivy::schema::{Field, IndexRecordOption};

use super::tokenizer::{self, LONG_WORD, Words};
use crate::failure::invalid;

const MAX_QUERY_BYTES: usize = 4096;
const QUOTES: [char; 3] = ['"', '“', '”'];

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
    pub fn parse(typed: &str) -> Result<Self> {
        ensure!(typed.len() <= MAX_QUERY_BYTES, invalid("The search is too long. The limit is 4,096 bytes."));
        let mut terms = Vec::new();
        for (index, stretch) in typed.split(QUOTES).enumerate() {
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

    /// `None` where this reach would find nothing that the one before did not.
    pub fn for_index(&self, field: Field, reach: Reach) -> Result<Option<Box<dyn IndexQuery>>> {
        let terms: Vec<_> = self.terms.iter().filter(|term| !term.tokens.is_empty()).collect();
        let parts: Vec<Box<dyn IndexQuery>> = match reach {
            Reach::Exact => return Ok(Some(phrase(field, terms.iter().flat_map(|term| &term.tokens)))),
            Reach::WordStarts if matches!(terms[..], [only] if !only.open_ended) => return Ok(None),
            Reach::WordStarts => terms.iter().map(|term| term.word_starts(field)).collect(),
            Reach::Anywhere => terms.iter().map(|term| term.anywhere(field)).collect::<Result<_>>()?,
        };
        Ok(Some(Box::new(BooleanQuery::intersection(parts))))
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
            _ => pattern_phrase(field, self.patterns(false, true)),
        }
    }

    fn anywhere(&self, field: Field) -> Result<Box<dyn IndexQuery>> {
        let (open_start, open_end) = (self.text.starts_with(tokenizer::joins), self.text.ends_with(tokenizer::joins));
        let patterns = self.patterns(open_start, open_end);
        let inside = match &patterns[..] {
            _ if !open_start && !open_end => return Ok(phrase(field, &self.tokens)),
            [pattern] => Box::new(RegexQuery::from_pattern(pattern, field)?),
            _ => pattern_phrase(field, patterns),
        };
        Ok(Box::new(BooleanQuery::union(vec![inside, phrase(field, [&LONG_WORD.to_owned()])])))
    }

    /// Tokens hold only letters and digits, so they need no escaping.
    fn patterns(&self, open_start: bool, open_end: bool) -> Vec<String> {
        let mut patterns = self.tokens.clone();
        if let Some(first) = patterns.first_mut().filter(|_| open_start) {
            // A pattern that can start anywhere grows fast with its length, and the text is verified anyway.
            *first = match first.char_indices().nth(16) {
                Some((cut, _)) => format!(".*{}.*", &first[..cut]),
                None => format!(".*{first}"),
            };
        }
        if let Some(last) = patterns.last_mut().filter(|last| open_end && !last.ends_with('*')) {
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
