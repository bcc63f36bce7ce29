//! Message parts from the shapes that several agents share.

use serde_json::value::RawValue;
use threadkeep_model::Part;

use super::json::{self, Fields, Text};

/// A call whose input is a JSON object becomes named arguments; any other input stays free text.
pub fn tool_call(call_id: &str, tool: &str, input: &str) -> Part {
    let mended = json::decode(input.as_bytes());
    let Ok(Fields::<&RawValue>(arguments)) = serde_json::from_str(&mended) else {
        return Part::tool_call(call_id, tool, input);
    };
    let mut call = Part::tool_call(call_id, tool, String::with_capacity(input.len()));
    for (name, value) in arguments {
        let value = value.get();
        let decoded = match value.as_bytes().first() {
            Some(b'"') => serde_json::from_str::<Text>(value).ok().map(|text| text.0),
            Some(b'[') if name == "command" => serde_json::from_str(value).ok().map(|words| command_line(words).into()),
            _ => None,
        };
        call.push_argument(&name, decoded.as_deref().unwrap_or(value), decoded.is_none());
    }
    call
}

/// Like [`tool_call`], for input that may be JSON inside a JSON string.
pub fn tool_call_from_raw(call_id: &str, tool: &str, input: Option<&RawValue>) -> Part {
    let input = input.map_or("", RawValue::get);
    let unquoted = input.starts_with('"').then(|| serde_json::from_str::<Text>(input).ok()).flatten();
    tool_call(call_id, tool, unquoted.as_deref().unwrap_or(input))
}

/// A program and its arguments as a person would type them.
pub fn command_line(mut words: Vec<String>) -> String {
    if let [_shell, flag, script] = words.as_mut_slice()
        && matches!(flag.as_str(), "-c" | "-lc" | "-Command")
    {
        return std::mem::take(script);
    }
    for word in words.iter_mut().filter(|word| word.is_empty() || word.contains(char::is_whitespace)) {
        *word = format!("'{}'", word.replace('\'', r"'\''"));
    }
    words.join(" ")
}

/// An inline image, or the address of a remote one as text.
pub fn image_from_url(url: impl Into<String>) -> Option<Part> {
    let mut url = url.into();
    let Some((media_type, data)) = url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) else {
        return text(url);
    };
    let (media_type, start) = (media_type.to_owned(), url.len() - data.len());
    url.drain(..start);
    Some(Part::image(media_type, url))
}

/// `None` for blank text.
pub fn text(text: impl Into<String>) -> Option<Part> {
    Some(Part::text(text)).filter(|part| !part.text.trim_start().is_empty())
}

/// `None` for blank text.
pub fn reasoning(thought: impl Into<String>) -> Option<Part> {
    text(thought).map(|part| Part::reasoning(part.text))
}

/// Adds `more` on a line of its own, without copying it when it is the first.
pub fn push_line(text: &mut String, more: impl Into<String> + AsRef<str>) {
    if text.is_empty() {
        *text = more.into();
    } else if !more.as_ref().is_empty() {
        text.extend((!text.ends_with('\n')).then_some('\n'));
        text.push_str(more.as_ref());
    }
}
