//! Content blocks as message parts.

use threadkeep_model::{Part, PartKind};

use super::record::{Block, Blocks, Media};
use crate::reading::json::Content;
use crate::reading::parts;

pub fn into_parts(content: Blocks) -> Vec<Part> {
    let mut all = Vec::new();
    match content {
        Content::Text(text) => all.extend(parts::text(text)),
        content => content.into_list().into_iter().for_each(|block| push_block(&mut all, block)),
    }
    all
}

fn push_block(all: &mut Vec<Part>, block: Block) {
    match &*block.r#type {
        "thinking" => all.extend(parts::reasoning(block.thinking)),
        "image" | "document" => all.extend(block.source.into_list().into_iter().filter_map(media)),
        kind if kind.ends_with("tool_use") => all.push(parts::tool_call_from_raw(&block.id, &block.name, block.input)),
        kind if kind.ends_with("tool_result") => {
            let (images, texts): (Vec<_>, Vec<_>) =
                into_parts(block.content).into_iter().partition(|part| part.kind == PartKind::Image);
            let mut output = String::new();
            texts.into_iter().for_each(|part| parts::push_line(&mut output, part.text));
            all.push(Part::tool_result(block.tool_use_id, output, block.is_error.is_true()));
            all.extend(images);
        }
        _ => {
            all.extend(parts::text(block.text.or(block.url)));
            all.extend(into_parts(block.content));
        }
    }
}

fn media(source: Media) -> Option<Part> {
    match &*source.r#type {
        "text" => parts::text(source.data),
        _ if source.media_type.starts_with("image/") => Some(Part::image(source.media_type, source.data)),
        _ => parts::text(source.url),
    }
}
