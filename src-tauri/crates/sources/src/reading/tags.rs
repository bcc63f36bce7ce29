//! The `<tag>…</tag>` blocks in which agents wrap text of their own.

/// A block at the start of some text.
pub struct Block<'a> {
    pub name: &'a str,
    pub inner: &'a str,
    pub after: &'a str,
}

pub fn leading(text: &str) -> Option<Block<'_>> {
    let (tag, rest) = text.trim_start().strip_prefix('<')?.split_once('>')?;
    let name = tag.split_whitespace().next()?;
    let (inner, after) = rest.split_once(&format!("</{name}>"))?;
    Some(Block { name, inner, after })
}

pub fn strip_leading<'a>(mut text: &'a str, names: &[&str]) -> &'a str {
    while let Some(block) = leading(text).filter(|block| names.contains(&block.name)) {
        text = block.after;
    }
    text.trim_start()
}

pub fn strip_trailing<'a>(mut text: &'a str, names: &[&str]) -> &'a str {
    let before_block = |text: &'a str, name: &&str| {
        let rest = text.trim_end().strip_suffix(&format!("</{name}>"))?;
        Some(&rest[..rest.rfind(&format!("<{name}"))?])
    };
    while let Some(shorter) = names.iter().find_map(|name| before_block(text, name)) {
        text = shorter;
    }
    text.trim_end()
}

/// What the first block of this name holds, wherever it stands.
pub fn inner<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    leading(&text[text.find(&format!("<{name}>"))?..]).map(|block| block.inner)
}

pub fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    let text = text.trim_start();
    openings.iter().any(|opening| text.starts_with(opening))
}
