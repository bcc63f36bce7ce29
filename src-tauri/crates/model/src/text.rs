//! Shaping untrusted text for titles, previews and one-line summaries.

/// Controls that act on a terminal or reorder the text around them.
pub fn is_disruptive(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The start of `text` on one line: whitespace collapsed, controls dropped, and `…` added if it was cut.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut characters = words.filter(|&character| !is_disruptive(character));
    let mut line: String = characters.by_ref().take(max_chars).collect();
    if characters.next().is_some() {
        line.truncate(line.trim_end().len());
        line.push('…');
    }
    line
}

/// The longest start of `text` within `max_bytes` that splits no character.
pub fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}
