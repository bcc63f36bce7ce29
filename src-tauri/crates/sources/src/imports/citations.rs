//! The markers that ChatGPT leaves in a reply where its page shows a link or a widget.

use std::collections::HashMap;

use serde::Deserialize;

use crate::reading::json::{Content, Text};

const OPEN: char = '\u{E200}';
const CLOSE: char = '\u{E201}';
const SEPARATOR: char = '\u{E202}';
/// These wrap real text.
const WRAPPERS: [char; 2] = ['\u{E203}', '\u{E204}'];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Reference<'a> {
    matched_text: Text<'a>,
    /// The marker as Markdown.
    alt: Text<'a>,
    title: Text<'a>,
    url: Text<'a>,
    items: Content<'a, Self>,
}

/// Markers are found by their text, since offsets count code points in some exports and UTF-16 units in others.
pub fn resolve(text: String, references: &[Reference]) -> String {
    // The first bytes of the private-use characters and of the older brackets.
    if memchr::memchr2(0xEE, 0xE3, text.as_bytes()).is_none() {
        return text;
    }
    let known: HashMap<_, _> = references.iter().map(|reference| (&*reference.matched_text, reference)).collect();
    let mut resolved = String::with_capacity(text.len());
    let mut start = None;
    for character in text.chars().filter(|character| !WRAPPERS.contains(character)) {
        if matches!(character, OPEN | '【') {
            start = Some(resolved.len());
        }
        resolved.push(character);
        let Some(at) = start.take_if(|_| matches!(character, CLOSE | '】')) else { continue };
        let marker = &resolved[at..];
        // The brackets are also ordinary Chinese and Japanese punctuation.
        if character == CLOSE || marker.contains('†') {
            let shown = known.get(marker).and_then(|reference| reference.markdown()).or_else(|| entity_name(marker));
            resolved.replace_range(at.., &shown.unwrap_or_default());
        }
    }
    resolved
}

impl Reference<'_> {
    fn markdown(&self) -> Option<String> {
        let items = if let Content::List(items) = &self.items { &items[..] } else { std::slice::from_ref(self) };
        let linked = items.iter().filter(|item| !item.url.is_empty());
        let links: Vec<_> =
            linked.map(|item| format!("[{}]({})", &*item.title.clone().or(item.url.clone()), &*item.url)).collect();
        self.alt.non_empty().or_else(|| (!links.is_empty()).then(|| format!("({})", links.join(", "))))
    }
}

/// An entity marker holds a JSON array of a kind and a name.
fn entity_name(marker: &str) -> Option<String> {
    let (kind, fields) = marker.trim_matches([OPEN, CLOSE]).split_once(SEPARATOR)?;
    let fields: Vec<Text> = serde_json::from_str(fields).ok().filter(|_| kind.ends_with("entity"))?;
    fields.get(1)?.non_empty()
}
