//! Tool results, with long output read back from the file that it was moved to.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use threadkeep_model::{Part, PartKind, Problem};

use super::record::{Block, Call, InlineData, Response, blocks};
use crate::Scope;
use crate::reading::files::recorded_components;
use crate::reading::json::Text;
use crate::reading::parts;

pub const TOOL_OUTPUTS: &str = "tool-outputs";

/// A call's result and its images. Nothing while the call is still running.
pub fn of_call(id: &str, call: Call) -> Vec<Part> {
    let mut result = Part::tool_result(id, "", matches!(&*call.status, "error" | "cancelled"));
    let (mut images, all) = (Vec::new(), blocks(call.result));
    if all.is_empty() && !result.is_error && &*call.status != "success" {
        return Vec::new();
    }
    // After a resume, each call of a batch lists the responses to all of them.
    let is_own = |block: &Block| block.function_response.as_ref().is_some_and(|response| &*response.id == id);
    let has_own = all.iter().any(is_own);
    for block in all.into_iter().filter(|block| !has_own || block.function_response.is_none() || is_own(block)) {
        parts::push_line(&mut result.text, block.text.0);
        images.extend(block.inline_data.and_then(image));
        if let Some(response) = block.function_response {
            add(&mut result, &mut images, response);
        }
    }
    [result].into_iter().chain(images).collect()
}

pub fn of_response(response: Response) -> Vec<Part> {
    let (mut result, mut images) = (Part::tool_result(&*response.id, "", false), Vec::new());
    add(&mut result, &mut images, response);
    [result].into_iter().chain(images).collect()
}

pub fn image(inline: InlineData) -> Option<Part> {
    inline.mime_type.starts_with("image/").then(|| Part::image(inline.mime_type, inline.data))
}

fn add(result: &mut Part, images: &mut Vec<Part>, response: Response) {
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Outcome<'a> {
        output: Option<Text<'a>>,
        error: Text<'a>,
    }
    let json = response.response.map_or("", RawValue::get);
    let Outcome { output, error } = serde_json::from_str(json).unwrap_or_default();
    result.is_error |= !error.is_empty();
    if output.is_none() && error.is_empty() {
        parts::push_line(&mut result.text, json);
    }
    output.into_iter().chain([error]).for_each(|text| parts::push_line(&mut result.text, text.0));
    images.extend(blocks(response.parts).into_iter().filter_map(|block| image(block.inline_data?)));
}

/// Puts the whole output in place of its head and tail. Any other part is left as it is.
pub fn restore(scope: &Scope, transcript: &Path, part: &mut Part) -> Result<(), Problem> {
    let notice = part.text.strip_prefix("Output too large.").filter(|_| part.kind == PartKind::ToolResult);
    let Some((_, recorded)) = notice.and_then(|notice| notice.lines().next()?.split_once("see: ")) else {
        return Ok(());
    };
    let Some(chats) = transcript.ancestors().find(|folder| folder.ends_with("chats")) else { return Ok(()) };
    // The recorded path may be another machine's.
    let names: Vec<_> = recorded_components(recorded.trim_end()).take_while(|&name| name != TOOL_OUTPUTS).collect();
    if names.len() > 2 || names.iter().any(|name| Path::new(name).file_name().is_none_or(|last| last != *name)) {
        return Ok(());
    }
    let path = names.iter().rev().fold(chats.with_file_name(TOOL_OUTPUTS), |folder, name| folder.join(name));
    part.text = scope.read_text(&path)?;
    Ok(())
}
