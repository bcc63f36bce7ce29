//! Content blocks as Claude.ai and the model APIs write them.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::value::RawValue;
use threadkeep_model::{MessageKind, Part, PartKind};

use super::draft::Step;
use crate::reading::json::{Content, Maybe, Text};
use crate::reading::parts;

/// Text, or a list of blocks and bare strings.
pub type Blocks<'a> = Content<'a, Content<'a, Block<'a>>>;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    r#type: Text<'a>,
    text: Text<'a>,
    thinking: Text<'a>,
    prompt: Text<'a>,
    title: Text<'a>,
    url: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
    input: Option<&'a RawValue>,
    tool_use_id: Text<'a>,
    content: Blocks<'a>,
    is_error: Maybe<bool>,
    image_url: Content<'a, Self>,
    source: Content<'a, Self>,
    media_type: Text<'a>,
    data: Text<'a>,
}

/// Adds speech as `kind`, and splits it wherever tool results come between. Calls without ids are paired by order.
pub fn push_all(step: &mut Step, kind: MessageKind, content: Blocks) {
    let (mut unanswered, mut context) = (VecDeque::new(), Vec::new());
    for (index, block) in list(content).into_iter().enumerate() {
        match &*block.r#type {
            "injected_prompt_block" => context.extend(parts::text(block.prompt.or(block.text))),
            "thinking" => parts::reasoning(block.thinking).into_iter().for_each(|part| step.push(kind, part)),
            "tool_use" => {
                let id = block.id.non_empty().unwrap_or_else(|| format!("{}:{index}", step.id));
                step.push(kind, parts::tool_call_from_raw(&id, &block.name, block.input));
                unanswered.push_back(id);
            }
            "tool_result" => {
                let named = unanswered.iter().take(64).position(|id| *id == *block.tool_use_id);
                let paired = named.or(block.tool_use_id.is_empty().then_some(0)).and_then(|at| unanswered.remove(at));
                push_result(step, &paired.unwrap_or(block.tool_use_id.into()), block.content, block.is_error.is_true());
            }
            _ => visible(block).into_iter().for_each(|part| step.push(kind, part)),
        }
    }
    context.into_iter().for_each(|part| step.push(MessageKind::Context, part));
}

pub fn push_result(step: &mut Step, call_id: &str, content: Blocks, is_error: bool) {
    push_output(step, Part::tool_result(call_id, "", is_error), list(content).into_iter().flat_map(visible));
}

/// Texts go into the result, and images follow it.
pub fn push_output(step: &mut Step, mut result: Part, output: impl IntoIterator<Item = Part>) {
    let (images, texts): (Vec<_>, Vec<_>) = output.into_iter().partition(|part| part.kind == PartKind::Image);
    texts.into_iter().for_each(|part| parts::push_line(&mut result.text, part.text));
    [result].into_iter().chain(images).for_each(|part| step.push(MessageKind::ToolOutput, part));
}

fn list(content: Blocks) -> Vec<Block> {
    let bare = |text| Block { text: Text(text), ..Block::default() };
    let items = if let Content::Text(text) = content { vec![Content::Text(text)] } else { content.into_list() };
    items
        .into_iter()
        .filter_map(|item| if let Content::Text(text) = item { Some(bare(text)) } else { item.into_list().pop() })
        .collect()
}

fn visible(block: Block) -> Vec<Part> {
    let mut all: Vec<_> = [block.title, block.url, block.text].into_iter().filter_map(parts::text).collect();
    match block.image_url {
        Content::Text(url) => all.extend(parts::image_from_url(url)),
        nested => all.extend(nested.into_list().iter().filter_map(|image| parts::image_from_url(&*image.url))),
    }
    for source in block.source.into_list() {
        if source.media_type.starts_with("image/") {
            all.push(Part::image(source.media_type, source.data));
        } else {
            all.extend(parts::text(if &*source.r#type == "text" { source.data } else { source.url }));
        }
    }
    all
}
