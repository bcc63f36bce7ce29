//! Bounds the memory that parsing takes, which follows the number of values: `{},` is 3 bytes as text and 400 parsed.

use memchr::memchr2;

/// A ChatGPT message has about 30.
pub const MAX_VALUES: usize = 2_000_000;

pub fn are_too_many(json: &str) -> bool {
    json.len() > MAX_VALUES && count(json) > MAX_VALUES
}

/// Of valid JSON. An empty object or list counts twice.
pub fn count(json: &str) -> usize {
    let (mut rest, mut values) = (json.as_bytes(), 1);
    while let Some(byte) = rest.split_off_first() {
        match byte {
            b',' | b'[' | b'{' => values += 1,
            b'"' => rest = after_string(rest).unwrap_or_default(),
            _ => {}
        }
    }
    values
}

fn after_string(mut inside: &[u8]) -> Option<&[u8]> {
    loop {
        let at = memchr2(b'"', b'\\', inside)?;
        if inside[at] == b'"' {
            return Some(&inside[at + 1..]);
        }
        inside = inside.get(at + 2..)?;
    }
}
