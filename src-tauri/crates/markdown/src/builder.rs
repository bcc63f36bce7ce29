//! The parser's events as a tree of bounded size.

use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Parser, Tag};

use crate::verbatim::{self, Span};
use crate::{CellAlignment, DIALECT, Markup, MarkupElement, MarkupKind};

const MAX_ELEMENTS: usize = 20_000;
const MAX_DEPTH: usize = 48;
const MAX_LANGUAGE_BYTES: usize = 30;

/// `None` if the tree is too large or too deep.
pub fn build(markdown: &str, spans: &[Span]) -> Option<Vec<Markup>> {
    let mut builder = Builder { markdown, spans, ..Builder::default() };
    for (event, range) in Parser::new_ext(&verbatim::mask(markdown, spans), DIALECT).into_offset_iter() {
        builder.take(event, range);
        if builder.elements > MAX_ELEMENTS || builder.open.len() > MAX_DEPTH {
            return None;
        }
    }
    // A mask can complete other syntax, as in `[a]($b c$)`, where its letters would then show.
    if builder.unmasked == spans.len() { Some(builder.root) } else { build(markdown, &[]) }
}

#[derive(Default)]
struct Builder<'a> {
    markdown: &'a str,
    spans: &'a [Span],
    unmasked: usize,
    root: Vec<Markup>,
    open: Vec<MarkupElement>,
    elements: usize,
    columns: Vec<Alignment>,
    is_in_table_head: bool,
}

impl Builder<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => {
                let kind = self.kind_of(tag);
                self.open.push(MarkupElement { kind, children: Vec::new() });
            }
            Event::End(_) => self.close(),
            Event::Text(text) => self.unmask(&text, range),
            Event::Html(text) | Event::InlineHtml(text) | Event::InlineMath(text) | Event::DisplayMath(text) => {
                self.text(&text);
            }
            Event::Code(code) => self.leaf(MarkupKind::Code, code.into_string()),
            Event::FootnoteReference(label) => self.leaf(MarkupKind::Sup, label.into_string()),
            Event::SoftBreak => self.text("\n"),
            Event::HardBreak => self.leaf(MarkupKind::Br, String::new()),
            Event::Rule => self.leaf(MarkupKind::Hr, String::new()),
            Event::TaskListMarker(done) => self.leaf(MarkupKind::Task { done }, String::new()),
        }
    }

    fn kind_of(&mut self, tag: Tag) -> MarkupKind {
        match tag {
            Tag::Heading { level, .. } => MarkupKind::Heading { level: level as u8 },
            Tag::BlockQuote(_) => MarkupKind::Blockquote,
            Tag::CodeBlock(CodeBlockKind::Indented) => MarkupKind::Pre { language: None },
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let name = &info[..info.floor_char_boundary(MAX_LANGUAGE_BYTES)];
                match name.split([' ', '\t', ',']).next().filter(|name| !name.is_empty()) {
                    Some("math") => MarkupKind::Formula { block: true },
                    language => MarkupKind::Pre { language: language.map(str::to_owned) },
                }
            }
            Tag::List(None) => MarkupKind::Ul,
            Tag::List(Some(start)) => MarkupKind::Ol { start: u32::try_from(start).unwrap_or(u32::MAX) },
            Tag::Item => MarkupKind::Li,
            Tag::FootnoteDefinition(label) => MarkupKind::Footnote { label: label.into_string() },
            Tag::Table(columns) => {
                self.columns = columns;
                MarkupKind::Table
            }
            Tag::TableHead | Tag::TableRow => {
                self.is_in_table_head = tag == Tag::TableHead;
                MarkupKind::Tr
            }
            Tag::TableCell => {
                let align = match self.open.last().and_then(|row| self.columns.get(row.children.len())) {
                    Some(Alignment::Left) => Some(CellAlignment::Left),
                    Some(Alignment::Center) => Some(CellAlignment::Center),
                    Some(Alignment::Right) => Some(CellAlignment::Right),
                    Some(Alignment::None) | None => None,
                };
                if self.is_in_table_head { MarkupKind::Th { align } } else { MarkupKind::Td { align } }
            }
            Tag::Emphasis => MarkupKind::Em,
            Tag::Strong => MarkupKind::Strong,
            Tag::Strikethrough => MarkupKind::Del,
            Tag::Link { dest_url, .. } => MarkupKind::A { href: dest_url.into_string() },
            Tag::Image { dest_url, .. } => MarkupKind::Img { href: dest_url.into_string() },
            // A block of HTML too. The dialect has none of the others.
            _ => MarkupKind::P,
        }
    }

    fn close(&mut self) {
        let Some(mut element) = self.open.pop() else { return };
        if let (MarkupKind::Pre { .. } | MarkupKind::P, Some(Markup::Text(last))) =
            (&element.kind, element.children.last_mut())
            && last.ends_with('\n')
        {
            last.pop();
        }
        self.push(element);
    }

    fn unmask(&mut self, text: &str, range: Range<usize>) {
        let Self { markdown, spans, .. } = *self;
        let is_prose = self.open.iter().all(|parent| {
            use MarkupKind::*;
            !matches!(parent.kind, Pre { .. } | Formula { .. } | A { .. } | Img { .. })
        });
        let is_inside = |span: &&Span| is_prose && range.start <= span.range.start && span.range.end <= range.end;
        let mut at = range.start;
        for span in spans[self.unmasked..].iter().take_while(is_inside) {
            let (kind, content) = span.content(markdown);
            self.text(&markdown[at..span.range.start]);
            self.leaf(kind, content);
            (at, self.unmasked) = (span.range.end, self.unmasked + 1);
        }
        self.text(if at == range.start { text } else { &markdown[at..range.end] });
    }

    fn text(&mut self, text: &str) {
        let siblings = self.siblings();
        match siblings.last_mut() {
            Some(Markup::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => siblings.push(Markup::Text(text.to_owned())),
        }
    }

    fn leaf(&mut self, kind: MarkupKind, text: String) {
        let children = if text.is_empty() { Vec::new() } else { vec![Markup::Text(text)] };
        self.push(MarkupElement { kind, children });
    }

    fn push(&mut self, element: MarkupElement) {
        self.elements += 1;
        self.siblings().push(Markup::Element(element));
    }

    fn siblings(&mut self) -> &mut Vec<Markup> {
        self.open.last_mut().map_or(&mut self.root, |parent| &mut parent.children)
    }
}
