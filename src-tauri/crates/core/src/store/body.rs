//! How one message lies in a block: the length of a JSON header, the header, then the parts' text as it is.

use serde::{Deserialize, Serialize};
use threadkeep_model::{Argument, Message, MessageKind, Part, PartKind, text};

/// Of a longer part only this much is in the block, so that a page never loads a huge output.
pub const INLINE_BYTES: usize = 16 * 1024;

/// A message whose long parts are cut short. The block reader has the rest.
pub struct Body {
    pub message: Message,
    /// Each part's whole size.
    pub sizes: Vec<usize>,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub block: i64,
    pub offset: u32,
}

#[derive(Serialize, Deserialize)]
struct Header<Text, Arguments> {
    id: Text,
    kind: MessageKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Text>,
    parts: Vec<PartHeader<Text, Arguments>>,
}

#[derive(Serialize, Deserialize)]
struct PartHeader<Text, Arguments> {
    kind: PartKind,
    inline: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<Text>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Arguments>,
}

/// The start of a part's text that goes into the block.
pub fn inline_text(part: &Part) -> &str {
    text::head(&part.text, if part.kind == PartKind::Image { 0 } else { INLINE_BYTES })
}

pub fn encode(message: &Message, block: &mut Vec<u8>) -> anyhow::Result<()> {
    let parts = message.parts.iter().map(|part| {
        let inline = inline_text(part).len();
        PartHeader {
            kind: part.kind,
            inline,
            size: (inline < part.text.len()).then_some(part.text.len()),
            name: part.name.as_deref(),
            call: part.call_id.as_deref(),
            error: part.is_error,
            arguments: (!part.arguments.is_empty()).then_some(&part.arguments),
        }
    });
    let Message { id, kind, at, model, .. } = message;
    let header = Header { id: id.as_str(), kind: *kind, at: *at, model: model.as_deref(), parts: parts.collect() };
    let header = serde_json::to_vec(&header)?;
    block.extend_from_slice(&u32::try_from(header.len())?.to_le_bytes());
    block.extend_from_slice(&header);
    for part in &message.parts {
        block.extend_from_slice(inline_text(part).as_bytes());
    }
    Ok(())
}

/// `None` if the block is damaged.
pub fn decode(block: &[u8], place: Place) -> Option<Body> {
    let (length, rest) = block.get(place.offset as usize..)?.split_first_chunk()?;
    let (header, mut rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let header: Header<String, Vec<Argument>> = serde_json::from_slice(header).ok()?;
    let (mut parts, mut sizes) = (Vec::new(), Vec::new());
    for part in header.parts {
        let text = simdutf8::basic::from_utf8(rest.split_off(..part.inline)?).ok()?;
        sizes.push(part.size.unwrap_or(part.inline));
        parts.push(Part {
            kind: part.kind,
            text: text.to_owned(),
            name: part.name,
            call_id: part.call,
            is_error: part.error,
            arguments: part.arguments.unwrap_or_default(),
        });
    }
    let message = Message { id: header.id, kind: header.kind, at: header.at, model: header.model, parts };
    Some(Body { message, sizes, place })
}
