//! Checks stored text against a query, and cuts the snippet.

use std::ops::Range;

use anyhow::Result;
use regex::{Regex, RegexBuilder};
use threadkeep_model::api::{MatchPlace, SearchRole, Span};
use threadkeep_model::{Message, MessageKind, Role, text};

use super::places::{Places, Stretch};
use super::{Query, Reach, tokenizer};

const BYTES_BEFORE: usize = 50;
const BYTES_AFTER: usize = 160;

pub struct Matcher {
    terms: Vec<Regex>,
    /// All terms in the order typed, which is the best thing to show.
    whole: Option<Regex>,
    /// The words of all terms, where there are several.
    tokens: Vec<String>,
    places: Places,
}

pub struct Match {
    /// `None` for a title.
    pub message: Option<(String, MatchPlace)>,
    pub snippet: String,
    pub highlights: Vec<Span>,
}

impl Match {
    /// For a session that is a hit as a whole.
    pub fn of_session(preview: &str) -> Self {
        Self { message: None, snippet: text::one_line(preview, BYTES_AFTER), highlights: Vec::new() }
    }
}

impl Matcher {
    pub fn new(query: &Query, places: Places) -> Result<Self> {
        let compile = |literal: &str| {
            let pattern = literal.split(' ').map(regex::escape).collect::<Vec<_>>().join(r"\s+");
            RegexBuilder::new(&pattern).case_insensitive(true).build()
        };
        let texts: Vec<_> = query.terms.iter().map(|term| term.text.as_str()).collect();
        let whole = (texts.len() > 1).then(|| compile(&texts.join(" "))).transpose()?;
        let tokens = if whole.is_some() { query.tokens() } else { Vec::new() };
        Ok(Self { tokens, terms: texts.into_iter().map(compile).collect::<Result<_, _>>()?, whole, places })
    }

    /// `None` if that is no regular expression. Matching takes time in proportion to the text, whatever the pattern.
    pub fn pattern(pattern: &str, places: Places) -> Option<Self> {
        let regex = RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).crlf(true).build().ok()?;
        Some(Self { terms: vec![regex], whole: None, tokens: Vec::new(), places })
    }

    /// Lets a message be passed over without loading it.
    pub fn looks_at(&self, kind: MessageKind) -> bool {
        match (self.places.role, kind) {
            (_, MessageKind::Context) => false,
            (_, MessageKind::ToolOutput) if !self.places.tool_output || self.places.touched_files => false,
            (Some(SearchRole::User), _) => kind.role() == Role::User,
            (Some(SearchRole::Assistant), _) => kind == MessageKind::Reply,
            _ => true,
        }
    }

    pub fn in_title(&self, title: &str, reach: Reach) -> Option<Match> {
        let stretches = [Stretch { part: 0, start: 0, text: title }];
        let (_, range) =
            self.locate(&stretches, reach).filter(|_| self.places.role.is_none() && !self.places.touched_files)?;
        Some(self.cut(title, range, None))
    }

    pub fn in_message(&self, message: &Message, retracted: bool, reach: Reach) -> Option<Match> {
        let (part, range) =
            self.locate(&self.places.stretches(message), reach).filter(|_| self.looks_at(message.kind))?;
        let place = place(message, retracted, part, &range);
        Some(self.cut(&message.parts[part].text, range, Some((message.id.clone(), place))))
    }

    /// Every occurrence of the first term.
    pub fn every_place<'a>(&'a self, message: &'a Message, retracted: bool) -> impl Iterator<Item = MatchPlace> + 'a {
        self.places.stretches(message).into_iter().flat_map(move |Stretch { part, start, text }| {
            let found = self.terms.iter().take(1).flat_map(move |term| term.find_iter(text));
            found.map(move |found| place(message, retracted, part, &(start + found.start()..start + found.end())))
        })
    }

    /// The best part and range to show, if every term is in one of the stretches.
    fn locate(&self, stretches: &[Stretch], reach: Reach) -> Option<(usize, Range<usize>)> {
        if reach == Reach::Exact && !stretches.iter().any(|stretch| self.is_in_order(stretch.text)) {
            return None;
        }
        let search = |regex| {
            stretches.iter().find_map(|&Stretch { part, start, text }| {
                find(regex, text, reach == Reach::Anywhere).map(|range| (part, start + range.start..start + range.end))
            })
        };
        if let Some(place) = self.whole.as_ref().and_then(search) {
            return Some(place);
        }
        let places: Vec<_> = self.terms.iter().map(search).collect::<Option<_>>()?;
        places.into_iter().max_by_key(|(_, range)| range.len())
    }

    /// Whether the terms' words follow one another, whatever stands between them.
    fn is_in_order(&self, text: &str) -> bool {
        let follow_from = |start: usize| {
            let mut words = tokenizer::folded_words(&text[start..]);
            self.tokens.iter().all(|token| words.next().as_ref() == Some(token))
        };
        self.tokens.is_empty() || self.terms[0].find_iter(text).any(|first| follow_from(first.start()))
    }

    fn cut(&self, text: &str, range: Range<usize>, message: Option<(String, MatchPlace)>) -> Match {
        let start = text.floor_char_boundary(range.start.saturating_sub(BYTES_BEFORE));
        let end = text.ceil_char_boundary(range.end.min(range.start + 2 * BYTES_AFTER) + BYTES_AFTER);
        let line = text::one_line(&text[start..end], usize::MAX);
        let snippet = format!("{}{line}{}", if start > 0 { "…" } else { "" }, if end < text.len() { "…" } else { "" });

        let mut ranges: Vec<_> =
            self.terms.iter().flat_map(|term| term.find_iter(&snippet).map(|found| found.range())).collect();
        ranges.retain(|range| !range.is_empty());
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

fn place(message: &Message, retracted: bool, index: usize, range: &Range<usize>) -> MatchPlace {
    let part = &message.parts[index];
    MatchPlace {
        message_kind: message.kind,
        retracted,
        part: index as u32,
        part_kind: part.kind,
        offset: range.start as u64,
        text: text::head(&part.text[range.clone()], BYTES_AFTER).to_owned(),
    }
}

/// A match at the start of a word if there is one; otherwise, if allowed, any match.
fn find(regex: &Regex, text: &str, inside_words: bool) -> Option<Range<usize>> {
    let mut inside = None;
    for found in regex.find_iter(text).filter(|found| !found.is_empty()) {
        let continues = text[..found.start()].ends_with(tokenizer::joins);
        if !continues || !found.as_str().starts_with(|first: char| tokenizer::joins(first) && !first.is_uppercase()) {
            return Some(found.range());
        }
        inside.get_or_insert(found.range());
    }
    inside.filter(|_| inside_words)
}
