//! A message's Markdown as a tree: GitHub's dialect, with TeX. HTML stays text.

mod builder;
mod verbatim;

use pulldown_cmark::Options;
use serde::Serialize;
use specta::Type;

const DIALECT: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES);

#[derive(Debug, PartialEq, Serialize, Type)]
#[serde(untagged)]
pub enum Markup {
    Text(String),
    Element(MarkupElement),
}

#[derive(Debug, PartialEq, Serialize, Type)]
pub struct MarkupElement {
    #[serde(flatten)]
    pub kind: MarkupKind,
    pub children: Vec<Markup>,
}

/// Named as in HTML, where that has the element.
#[derive(Debug, PartialEq, Serialize, Type)]
#[serde(tag = "tag", rename_all = "camelCase")]
pub enum MarkupKind {
    P,
    Heading { level: u8 },
    Blockquote,
    Ul,
    Ol { start: u32 },
    Li,
    Task { done: bool },
    Footnote { label: String },
    Table,
    Tr,
    Th { align: Option<CellAlignment> },
    Td { align: Option<CellAlignment> },
    Pre { language: Option<String> },
    Hr,
    Br,
    Em,
    Strong,
    Del,
    Sup,
    Code,
    Formula { block: bool },
    A { href: String },
    Img { href: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum CellAlignment {
    Left,
    Center,
    Right,
}

/// `None` if the tree would be too large or too deep to show.
pub fn parse(markdown: &str) -> Option<Vec<Markup>> {
    builder::build(markdown, &verbatim::find(markdown))
}
