//! Formulas and bare web addresses. The parser must not take their punctuation for Markdown, so it is given letters
//! in their place.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use crate::{DIALECT, MarkupKind};

const MAX_FORMULA_BYTES: usize = 8000;
const MAX_ADDRESS_BYTES: usize = 4000;

static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$|\\[(\[]|(?-u:\b)(?:https?://|www\.)"));
static ADDRESS_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\s<\u{3000}-\u{303F}\u{FF00}-\u{FF65}]"));
static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n[ \t\r>]*\n"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub struct Span {
    pub range: Range<usize>,
    kind: Kind,
}

enum Kind {
    Address,
    Formula { delimiter: usize, block: bool, is_quoted: bool },
}

impl Span {
    /// The element, and its text.
    pub fn content(&self, markdown: &str) -> (MarkupKind, String) {
        let source = &markdown[self.range.clone()];
        match self.kind {
            Kind::Address => {
                let scheme = if source.starts_with("www.") { "http://" } else { "" };
                (MarkupKind::A { href: format!("{scheme}{source}") }, source.to_owned())
            }
            Kind::Formula { delimiter, block, is_quoted } => {
                let margin: &[char] = if is_quoted { &[' ', '\t', '>'] } else { &[] };
                let lines = source[delimiter..source.len() - delimiter].lines().enumerate();
                let lines = lines.map(|(at, line)| if at == 0 { line } else { line.trim_start_matches(margin) });
                (MarkupKind::Formula { block }, lines.collect::<Vec<_>>().join("\n").trim().to_owned())
            }
        }
    }
}

/// In order. Each starts in prose, as opposed to code, HTML or a link.
pub fn find(markdown: &str) -> Vec<Span> {
    if !OPENING.is_match(markdown) {
        return Vec::new();
    }
    let mut finder = Finder { markdown, spans: Vec::new(), at: 0, limit: markdown.len(), quotes: 0 };
    let (mut opaque, mut text_end) = (0, 0);
    for (event, range) in Parser::new_ext(markdown, DIALECT).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Link { .. } | Tag::Image { .. }) => opaque += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::Link | TagEnd::Image) => opaque -= 1,
            Event::Start(Tag::BlockQuote(_)) => finder.quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => finder.quotes -= 1,
            Event::Start(Tag::TableCell | Tag::Heading { .. }) if !is_underlined(&markdown[range.clone()]) => {
                finder.limit = range.end;
            }
            Event::End(TagEnd::TableCell | TagEnd::Heading(_)) => finder.limit = markdown.len(),
            Event::Text(_) if opaque == 0 => {
                // The parser leaves the backslash of an escape out of the text.
                let is_escape = range.start > text_end && markdown[..range.start].ends_with('\\');
                text_end = range.end;
                finder.search(range, is_escape);
            }
            _ => {}
        }
    }
    finder.spans
}

struct Finder<'a> {
    markdown: &'a str,
    spans: Vec<Span>,
    /// All before this has been looked at.
    at: usize,
    /// No span reaches past this.
    limit: usize,
    quotes: usize,
}

impl Finder<'_> {
    fn search(&mut self, text: Range<usize>, is_escape: bool) {
        self.at = self.at.max(text.start - usize::from(is_escape));
        while self.at < text.end
            && let Some(opening) = OPENING.find_at(&self.markdown[..text.end], self.at)
        {
            let (start, rest) = (opening.start(), self.markdown.get(opening.start()..self.limit).unwrap_or_default());
            self.at = opening.end();
            let found = match opening.as_str() {
                "$" if is_escape && start == text.start => None,
                // The backslash is itself escaped.
                "\\(" | "\\[" if start >= text.start => None,
                "$" | "\\(" | "\\[" => formula(rest, self.quotes > 0),
                _ => {
                    // One try for each word keeps the time linear.
                    let word = ADDRESS_END.find(rest).map_or(rest, |end| &rest[..end.start()]);
                    self.at = self.at.max(start + word.len());
                    address(word).map(|length| (length, Kind::Address))
                }
            };
            if let Some((length, kind)) = found {
                self.spans.push(Span { range: start..start + length, kind });
                self.at = self.at.max(start + length);
            }
        }
    }
}

/// An `=` on a line of its own makes the start of a formula look like a heading.
fn is_underlined(block: &str) -> bool {
    block.trim_end().contains('\n')
}

pub fn mask<'a>(markdown: &'a str, spans: &[Span]) -> Cow<'a, str> {
    if spans.is_empty() {
        return markdown.into();
    }
    let mut masked = String::with_capacity(markdown.len());
    for Span { range, .. } in spans {
        masked.push_str(&markdown[masked.len()..range.start]);
        masked.extend(std::iter::repeat_n('x', range.len()));
    }
    masked.push_str(&markdown[masked.len()..]);
    masked.into()
}

/// The length of what `rest` starts with.
fn formula(rest: &str, is_quoted: bool) -> Option<(usize, Kind)> {
    let delimiters = [("$$", "$$"), ("$", "$"), ("\\(", "\\)"), ("\\[", "\\]")];
    let (open, close) = delimiters.into_iter().find(|(open, _)| rest.starts_with(open))?;
    let inside = &rest[open.len()..rest.floor_char_boundary(MAX_FORMULA_BYTES)];
    let tex = &inside[..memchr::memmem::find(inside.as_bytes(), close.as_bytes())?];
    let after = &rest[open.len() + tex.len() + close.len()..];
    let is_fenced = open == "$$" && tex.starts_with(['\r', '\n']);
    let is_formula = match open {
        _ if tex.trim().is_empty() || tex.contains('`') || (!is_fenced && BLANK_LINE.is_match(tex)) => false,
        // Prices and shell variables are not maths: `$5 and $6`, `$HOME/$USER`.
        "$" => {
            let continues_a_word =
                after.starts_with(|next: char| next.is_ascii_alphanumeric() || "_{($".contains(next));
            tex.trim() == tex && !tex.contains('\n') && !continues_a_word
        }
        // Without these, it is more often a pair of escaped brackets.
        "\\[" => tex.starts_with(char::is_whitespace) || tex.contains(['\\', '^', '=']),
        _ => true,
    };
    let kind = Kind::Formula { delimiter: open.len(), block: matches!(open, "$$" | "\\["), is_quoted };
    is_formula.then_some((open.len() + tex.len() + close.len(), kind))
}

fn address(word: &str) -> Option<usize> {
    if word.len() > MAX_ADDRESS_BYTES {
        return None;
    }
    let link = LinkFinder::new().kinds(&[LinkKind::Url]).url_must_have_scheme(false).links(word).next()?;
    (link.start() == 0).then(|| link.as_str().trim_end_matches(['*', '_', '~']).len())
}
