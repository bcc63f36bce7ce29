//! A conversation in a ChatGPT export.

use serde::Deserialize;
use threadkeep_model::{Agent, MessageKind, Part, PartKind, TurnStatus};

use super::assets::Assets;
use super::citations::{self, Reference};
use super::draft::{self, Step};
use super::record::Record;
use super::{Imported, blocks, tree};
use crate::Facts;
use crate::reading::json::{Content, Maybe, Text};
use crate::reading::parts;
use crate::reading::time::Time;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Node<'a> {
    parent: Text<'a>,
    message: Content<'a, Said<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Said<'a> {
    author: Maybe<Label<'a>>,
    create_time: Time,
    recipient: Text<'a>,
    content: Content<'a, Body<'a>>,
    metadata: Content<'a, Metadata<'a>>,
}

/// An author, an ending or an upload.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Label<'a> {
    role: Text<'a>,
    r#type: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
}

/// A message's content, one of its parts, or a thought.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Body<'a> {
    content_type: Text<'a>,
    parts: Content<'a, Content<'a, Self>>,
    thoughts: Content<'a, Self>,
    asset_pointer: Text<'a>,
    title: Text<'a>,
    url: Text<'a>,
    summary: Text<'a>,
    content: Text<'a>,
    text: Text<'a>,
    result: Text<'a>,
    user_profile: Text<'a>,
    user_instructions: Text<'a>,
    model_set_context: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Metadata<'a> {
    model_slug: Text<'a>,
    is_visually_hidden_from_conversation: Maybe<bool>,
    finish_details: Maybe<Label<'a>>,
    attachments: Maybe<Vec<Label<'a>>>,
    content_references: Maybe<Vec<Reference<'a>>>,
}

pub fn conversation(record: Record, assets: &mut Assets) -> Option<Imported> {
    let (mut links, mut messages) = (Vec::new(), Vec::new());
    for (id, node) in record.mapping?.0 {
        let Some(Node { parent, message }) = node.into_list().pop() else { continue };
        links.push((id, parent));
        messages.push(message.into_list().pop());
    }
    let nodes = links.iter().zip(&messages).map(|((id, parent), said)| {
        let at = said.as_ref().and_then(|said| said.create_time.0);
        tree::Node { id, parent: Some(&**parent).filter(|parent| !parent.is_empty()), at }
    });
    let visits = tree::reading_order(&nodes.collect::<Vec<_>>(), Some(&record.current_node));
    let (mut steps, mut is_call) = (Vec::new(), vec![false; links.len()]);
    for visit in visits {
        let Some(said) = messages[visit.node].take() else { continue };
        let mut step = Step::new(&links[visit.node].0, said.create_time.0, visit.is_live);
        // Calls have no ids; a result is the message under its call.
        let call = visit.parent.filter(|&parent| is_call[parent]).map(|parent| &*links[parent].0);
        let role = said.author.0.as_ref().map_or("", |author| &author.role).trim().to_ascii_lowercase();
        if let Some(call) = call.filter(|_| role != "tool" && role != "user") {
            // Newer exports leave results out, though the model went on.
            let mut answer = Step::new(&format!("{}:result", step.id), step.at, visit.is_live);
            answer.push(MessageKind::ToolOutput, Part::tool_result(call, "", false));
            steps.push(answer);
        }
        fill(&mut step, said, &role, call, assets);
        is_call[visit.node] = step.parts_mut(PartKind::ToolCall).next().is_some();
        steps.push(step);
    }
    let facts = Facts {
        title: draft::title(&record.title).filter(|title| title.text != "New chat"),
        model: record.default_model_slug.non_empty(),
        created_at: record.create_time.0,
        updated_at: record.update_time.0,
        archived: record.is_archived.is_true(),
        pinned: record.is_starred.is_true(),
        ..Facts::default()
    };
    let key = record.conversation_id.or(record.id).non_empty().or_else(|| Some(steps.first()?.id.clone()))?;
    draft::assemble(Agent::ChatGpt, key, facts, steps)
}

fn fill(step: &mut Step, said: Said, role: &str, call: Option<&str>, assets: &mut Assets) {
    let metadata = said.metadata.into_list().pop().unwrap_or_default();
    let body = match said.content {
        Content::Text(text) => Body { text: Text(text), ..Body::default() },
        content => content.into_list().pop().unwrap_or_default(),
    };
    let content_type = body.content_type.clone();
    let is_hidden =
        metadata.is_visually_hidden_from_conversation.is_true() || content_type.ends_with("editable_context");
    let (mut all, mut file_ids) = (Vec::new(), Vec::new());
    gather(body, &mut all, &mut file_ids);
    let uploads = metadata.attachments.0.unwrap_or_default();
    let mut files: Vec<_> = uploads.iter().map(|upload| (upload.id.to_string(), &*upload.name)).collect();
    files.extend(
        file_ids.into_iter().filter(|id| uploads.iter().all(|upload| *upload.id != **id)).map(|id| (id, "image")),
    );
    let mut beside = Vec::new();
    for (id, name) in files {
        match assets.load(&id) {
            Some(image) if image.kind == PartKind::Image => all.push(image),
            loaded => {
                step.is_whole &= loaded.is_some();
                beside.push((name, loaded.unwrap_or_default().text));
            }
        }
    }
    let is_prompt = role == "user" && !is_hidden;
    if !is_prompt {
        all.extend(beside.drain(..).map(|(name, _)| Part::text(format!("[{name}]"))));
    }

    step.model = metadata.model_slug.non_empty().filter(|_| role == "assistant");
    let kind = match (role, &*content_type, call) {
        ("tool", _, Some(call)) => {
            return blocks::push_output(step, Part::tool_result(call, "", &*content_type == "system_error"), all);
        }
        ("tool", ..) if !is_hidden => MessageKind::ToolOutput,
        ("assistant", ..) if !matches!(&*said.recipient, "" | "all") => {
            let input: Vec<_> = all.into_iter().map(|part| part.text).collect();
            return step.push(MessageKind::Reply, parts::tool_call(&step.id, &said.recipient, &input.join("\n")));
        }
        ("assistant", "system_error", _) => MessageKind::Failure,
        ("assistant", ..) if !is_hidden => MessageKind::Reply,
        _ if is_prompt => MessageKind::Prompt,
        _ if is_hidden || role == "system" => MessageKind::Context,
        _ => MessageKind::Instruction,
    };
    let references = metadata.content_references.0.unwrap_or_default();
    for mut part in all {
        if kind == MessageKind::Reply && part.kind == PartKind::Text {
            part.text = citations::resolve(part.text, &references);
        }
        step.push(kind, part);
    }
    beside.into_iter().for_each(|(name, text)| step.attach(name, &text));
    if kind == MessageKind::Reply && metadata.finish_details.0.is_some_and(|ending| &*ending.r#type == "interrupted") {
        step.ends_turn = Some(TurnStatus::Interrupted);
    }
}

fn gather(body: Body, all: &mut Vec<Part>, file_ids: &mut Vec<String>) {
    for thought in body.thoughts.into_list() {
        let heading = thought.summary.non_empty().map(|summary| format!("**{summary}** ")).unwrap_or_default();
        all.extend(parts::reasoning(heading + &thought.content));
    }
    match &*body.content_type {
        "reasoning_recap" => return all.extend(parts::reasoning(body.content)),
        "image_asset_pointer" => {
            return file_ids.extend(body.asset_pointer.split_once("://").map(|(_, id)| id.to_owned()));
        }
        _ => {}
    }
    let Body { title, url, summary, content, text, result, user_profile, user_instructions, model_set_context, .. } =
        body;
    let texts = [title, url, summary, content, text, result, user_profile, user_instructions, model_set_context];
    all.extend(texts.into_iter().filter_map(parts::text));
    let items = if let Content::Text(text) = body.parts { vec![Content::Text(text)] } else { body.parts.into_list() };
    for item in items {
        match item {
            Content::Text(text) => all.extend(parts::text(text)),
            nested => nested.into_list().into_iter().for_each(|part| gather(part, all, file_ids)),
        }
    }
}
