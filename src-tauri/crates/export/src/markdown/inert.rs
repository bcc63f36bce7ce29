//! Untrusted text as Markdown that runs nothing, loads nothing and cannot reach into what follows it.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

use crate::untrusted::is_web_link;

/// Viewers differ in what they take for code, so text has to be inert both as CommonMark and as GitHub reads it.
const DIALECTS: [Options; 2] = [Options::empty(), Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES)];
/// An escape can change how the rest is parsed, so the text is looked at again until nothing is left to do.
const ROUNDS: usize = 6;
/// Stands for the rest of the document, which a fence that is still open would swallow.
const SEQUEL: &str = "\n\n.";

type Edit = (Range<usize>, Cow<'static, str>);

/// Plain text within a line.
pub fn label(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '~' | '&' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A fence longer than any run of backticks in `text`.
pub fn fence_for(text: &str) -> String {
    let (mut longest, mut rest) = (2, text);
    while let Some(start) = rest.find('`') {
        let after = rest[start..].trim_start_matches('`');
        longest = longest.max(rest.len() - start - after.len());
        rest = after;
    }
    "`".repeat(longest + 1)
}

/// Keeps the formatting, but makes HTML, images and script links plain text. `None` if the text does not settle.
pub fn prose(markdown: &str) -> Option<String> {
    if !markdown.contains(['<', '[']) && !markdown.contains("```") && !markdown.contains("~~~") {
        return Some(markdown.to_owned());
    }
    let mut text = format!("{markdown}{SEQUEL}");
    for _ in 0..ROUNDS {
        let Some(edits) = DIALECTS.iter().map(|&dialect| edits(&text, dialect)).find(|edits| !edits.is_empty()) else {
            text.truncate(text.len() - SEQUEL.len());
            return Some(text);
        };
        text = apply(&text, edits);
    }
    None
}

fn edits(text: &str, dialect: Options) -> Vec<Edit> {
    let parser = Parser::new_ext(text, dialect);
    let insert = |at: usize, addition: &'static str| (at..at, addition.into());
    // A definition also serves the other messages of the document.
    let definitions = parser.reference_definitions().iter().filter(|(_, link)| !is_harmless(&link.dest));
    let mut edits: Vec<Edit> = definitions.map(|(_, link)| insert(link.span.start, "\\")).collect();
    let (mut checked, mut open_fence) = (0, None);
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. }) if link_type != LinkType::Autolink => {
                edits.extend(
                    (link_type == LinkType::Inline && !is_harmless(&dest_url)).then(|| insert(range.start, "\\")),
                );
                continue;
            }
            Event::Start(Tag::Link { dest_url, .. }) if is_web_link(&dest_url) => {}
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if range.end == text.len() => {
                open_fence = Some(text[range.start..].trim_start());
            }
            Event::Start(Tag::CodeBlock(_)) => {}
            // GitHub would take the opening backtick for part of the address, and the code for HTML.
            Event::Code(_) if ends_in_address(&text[checked..range.start]) => edits.push(insert(range.start, " ")),
            Event::Code(_) => {}
            _ => continue,
        }
        escape_markup(text, checked..range.start, &mut edits);
        checked = range.end;
    }
    escape_markup(text, checked..text.len(), &mut edits);
    if let Some(block) = open_fence.filter(|_| edits.is_empty()) {
        let fence = &block[..block.len() - block.trim_start_matches(&block[..1]).len()];
        let end = text.len() - SEQUEL.len();
        edits.push((end..end, format!("\n{fence}").into()));
    }
    edits
}

/// Defuses whatever could start a tag or an image, in a stretch that is not code.
fn escape_markup(text: &str, stretch: Range<usize>, edits: &mut Vec<Edit>) {
    for (offset, mark) in text[stretch.clone()].match_indices(['<', '!']) {
        let at = stretch.start + offset;
        match (mark, text.as_bytes().get(at + 1)) {
            ("!", Some(b'[')) => edits.push((at + 1..at + 1, "\\".into())),
            // An entity, since a backslash in front could be taken for the end of a bare address.
            ("<", Some(b'a'..=b'z' | b'A'..=b'Z' | b'/' | b'!' | b'?')) => {
                let backslashes = text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count();
                edits.push((at - backslashes % 2..at + 1, "&lt;".into()));
            }
            _ => {}
        }
    }
}

fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.dedup();
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        edited.extend([&text[copied..range.start], &replacement]);
        copied = range.end;
    }
    edited + &text[copied..]
}

fn ends_in_address(text: &str) -> bool {
    let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    word.contains("://") || word.contains("www.")
}

/// A web link, or a path such as `src/main.rs:12`.
fn is_harmless(url: &str) -> bool {
    let has_scheme = url.split(['/', '#', '?']).next().is_some_and(|start| start.contains(':'));
    is_web_link(url) || !(has_scheme || url.starts_with("//") || url.contains('\\'))
}
