//! Checks stored text against a query, and cuts the snippet.

use std::ops::Range;

use anyhow::Result;
use regex::{Regex, RegexBuilder};
use threadkeep_model::api::{MatchPlace, Span};
use threadkeep_model::{Message, MessageKind, PartKind, text};

use super::{Query, tokenizer};

const BYTES_BEFORE: usize = 50;
const BYTES_AFTER: usize = 160;

pub struct Matcher {
    terms: Vec<Regex>,
    /// All terms in the order typed, which is the best thing to show.
    whole: Option<Regex>,
}

pub struct Match {
    /// `None` for a title.
    pub message: Option<(String, MatchPlace)>,
    pub snippet: String,
    pub highlights: Vec<Span>,
}

impl Matcher {
    pub fn new(query: &Query) -> Result<Self> {
        let compile = |literal: &str| {
            let pattern = literal.split(' ').map(regex::escape).collect::<Vec<_>>().join(r"\s+");
            RegexBuilder::new(&pattern).case_insensitive(true).build()
        };
        let texts: Vec<_> = query.terms.iter().map(|term| term.text.as_str()).collect();
        let whole = (texts.len() > 1).then(|| compile(&texts.join(" "))).transpose()?;
        Ok(Self { terms: texts.into_iter().map(compile).collect::<Result<_, _>>()?, whole })
    }

    pub fn in_title(&self, title: &str, inside_words: bool) -> Option<Match> {
        let (_, range) = self.locate(&[(0, title)], inside_words)?;
        Some(self.cut(title, range, None))
    }

    pub fn in_message(&self, message: &Message, retracted: bool, inside_words: bool) -> Option<Match> {
        let parts = message.parts.iter().enumerate().filter(|(_, part)| part.kind != PartKind::Image);
        let texts: Vec<_> = parts.map(|(index, part)| (index, part.text.as_str())).collect();
        let (index, range) = self.locate(&texts, inside_words).filter(|_| message.kind != MessageKind::Context)?;
        let part = &message.parts[index];
        let place = MatchPlace {
            message_kind: message.kind,
            retracted,
            part: index as u32,
            part_kind: part.kind,
            offset: range.start as u64,
        };
        Some(self.cut(&part.text, range, Some((message.id.clone(), place))))
    }

    /// The best place to show, if every term is in one of the texts.
    fn locate(&self, texts: &[(usize, &str)], inside_words: bool) -> Option<(usize, Range<usize>)> {
        let search = |regex| texts.iter().find_map(|&(index, text)| Some((index, find(regex, text, inside_words)?)));
        if let Some(place) = self.whole.as_ref().and_then(search) {
            return Some(place);
        }
        let places: Vec<_> = self.terms.iter().map(search).collect::<Option<_>>()?;
        places.into_iter().max_by_key(|(_, range)| range.len())
    }

    fn cut(&self, text: &str, range: Range<usize>, message: Option<(String, MatchPlace)>) -> Match {
        let start = text.floor_char_boundary(range.start.saturating_sub(BYTES_BEFORE));
        let end = text.ceil_char_boundary(range.end.min(range.start + 2 * BYTES_AFTER) + BYTES_AFTER);
        let line = text::one_line(&text[start..end], usize::MAX);
        let snippet = format!("{}{line}{}", if start > 0 { "…" } else { "" }, if end < text.len() { "…" } else { "" });

        let mut ranges: Vec<_> =
            self.terms.iter().flat_map(|term| term.find_iter(&snippet).map(|found| found.range())).collect();
        ranges.sort_by_key(|range| range.start);
        let utf16 = |byte: usize| snippet[..byte].encode_utf16().count() as u32;
        let mut highlights: Vec<Span> = Vec::new();
        for span in ranges.into_iter().map(|range| Span { start: utf16(range.start), end: utf16(range.end) }) {
            match highlights.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => highlights.push(span),
            }
        }
        Match { message, snippet, highlights }
    }
}

/// A match at the start of a word if there is one; otherwise, if allowed, any match.
fn find(regex: &Regex, text: &str, inside_words: bool) -> Option<Range<usize>> {
    let mut inside = None;
    for found in regex.find_iter(text) {
        let continues = text[..found.start()].ends_with(tokenizer::joins);
        if !continues || !found.as_str().starts_with(|first: char| tokenizer::joins(first) && !first.is_uppercase()) {
            return Some(found.range());
        }
        inside.get_or_insert(found.range());
    }
    inside.filter(|_| inside_words)
}
