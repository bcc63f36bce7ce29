//! Secrets that only their name gives away: `DB_PASSWORD=...`, `"apiKey": "..."`, `Authorization: Bearer ...`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{has_digit, is_placeholder};

const SHORTEST_PASSWORD: usize = 6;
const SHORTEST_TOKEN: usize = 16;
/// What schemas, forms and settings give as the value of `password`.
const ORDINARY_WORDS: [&str; 9] =
    ["string", "required", "optional", "hidden", "secret", "boolean", "undefined", "disabled", "enabled"];

/// The end of a telling name, and what leads from it to its value.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = "pass(?:word|wd|phrase)|_pass|_pwd|secret|token|key";
    let pattern = format!(r#"(?i-u)(?:{name})(?:\\?["'])?[ \t]*(?::=|=>|[:=])[ \t]*|--password +|bearer +|: basic +"#);
    Regex::new(&pattern).expect("a valid pattern")
});

/// The words that make a key a secret one, unlike a cache key or a public key.
const SECRET_KEYS: [&str; 9] =
    ["api", "access", "secret", "private", "account", "auth", "encryption", "signing", "master"];

pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut looked_at = 0;
    NAME.find_iter(text).filter_map(move |lead| {
        let name = lead.as_str().trim_start_matches(['-', '_']).to_ascii_lowercase();
        if lead.start() < looked_at || (name.starts_with("key") && !is_secret_key(&text[..lead.start()])) {
            return None;
        }
        // As in a shell or an `.env` file, where a bare word is a value and not a variable.
        let is_shell = lead
            .as_str()
            .strip_suffix('=')
            .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'));
        let (range, is_quoted) = value_at(text, lead.end(), is_shell);
        looked_at = range.end;
        let (value, is_literal) = (&text[range.clone()], is_quoted || is_shell);
        let is_secret = if name.starts_with('p') { is_password(value, is_literal) } else { is_token(value) };
        (is_secret && (is_literal || !is_code(value)) && !is_placeholder(value)).then_some(range)
    })
}

fn is_secret_key(before: &str) -> bool {
    let before = before.strip_suffix(['_', '-', ' ']).unwrap_or(before).as_bytes();
    let ends_with =
        |word: &str| before[before.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes());
    SECRET_KEYS.into_iter().any(ends_with)
}

/// Where the value lies, and whether it is in quotes.
fn value_at(text: &str, at: usize, is_shell: bool) -> (Range<usize>, bool) {
    let rest = &text[at..];
    if let Some(quote) = ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
        let inside = &rest[quote.len()..];
        let mut ends = inside.char_indices().filter(|&(index, character)| {
            character == '\n' || (inside[index..].starts_with(quote) && !inside[..index].ends_with('\\'))
        });
        let start = at + quote.len();
        return (start..start + ends.next().map_or(inside.len(), |(index, _)| index), true);
    }
    let ends = |character: char| {
        !character.is_ascii_graphic() || "\"'`\\".contains(character) || (!is_shell && ",;&)]}<>".contains(character))
    };
    (at..at + rest.find(ends).unwrap_or(rest.len()), false)
}

fn is_password(value: &str, is_literal: bool) -> bool {
    if value.len() < SHORTEST_PASSWORD || is_location(value) {
        return false;
    }
    if value.contains(char::is_whitespace) {
        // A sentence is a label or a message. Passphrases are written in lower case.
        let is_words = value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ');
        return is_words && value.split(' ').count() >= 4 && !value.contains("pass");
    }
    let lower = value.to_ascii_lowercase();
    let is_ordinary = lower.contains("pass") || ORDINARY_WORDS.contains(&lower.as_str()) || !value.is_ascii();
    has_digit(value) || (is_literal && !is_ordinary)
}

fn is_token(value: &str) -> bool {
    let has_letter = value.contains(|character: char| character.is_ascii_alphabetic());
    let is_one_word = !value.contains(char::is_whitespace);
    value.len() >= SHORTEST_TOKEN && has_digit(value) && has_letter && is_one_word && !is_location(value)
}

fn is_location(value: &str) -> bool {
    let is_path = value.starts_with('/') && !value.contains(|character: char| character.is_ascii_uppercase());
    is_path || value.starts_with("./") || value.starts_with("~/") || value.contains("://")
}

/// A call, a lookup, or a name such as `self.oauth2_token`.
fn is_code(value: &str) -> bool {
    let is_word = |word: &str| {
        let letters = word.trim_end_matches(|character: char| character.is_ascii_digit());
        word.len() - letters.len() <= 3 && !has_digit(letters) && (word.is_empty() || !letters.is_empty())
    };
    let is_name = value.contains(['.', '_']) && value.split(['.', '_']).all(is_word);
    is_name || value.contains(['(', '[']) || value.contains("::") || value.starts_with('=')
}
