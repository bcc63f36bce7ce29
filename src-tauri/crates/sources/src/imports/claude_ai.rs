//! A conversation in a Claude.ai export.

use std::collections::HashSet;

use serde::Deserialize;
use threadkeep_model::{Agent, MessageKind, PartKind, TurnStatus};

use super::blocks::{self, Blocks};
use super::draft::{self, Step};
use super::record::Record;
use super::tree::{self, Node};
use super::{Imported, artifacts};
use crate::Facts;
use crate::reading::ids::derived;
use crate::reading::json::{Content, Maybe, Text};
use crate::reading::parts;
use crate::reading::time::Time;

const NO_PARENT: &str = "00000000-0000-4000-8000-000000000000";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Said<'a> {
    uuid: Text<'a>,
    parent_message_uuid: Text<'a>,
    sender: Text<'a>,
    created_at: Time,
    text: Text<'a>,
    content: Blocks<'a>,
    attachments: Content<'a, File<'a>>,
    files: Maybe<Vec<File<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct File<'a> {
    file_name: Text<'a>,
    extracted_content: Text<'a>,
}

pub fn conversation(record: Record) -> Option<Imported> {
    let mut all: Vec<_> = record.chat_messages?.into_iter().flat_map(Content::into_list).collect();
    let id_of = |(index, said): (usize, &Said)| {
        said.uuid
            .non_empty()
            .unwrap_or_else(|| derived(said.created_at.0, &[&said.sender, &said.text, &index.to_string()]))
    };
    let ids: Vec<_> = all.iter().enumerate().map(id_of).collect();
    let (mut nodes, mut known, mut previous) = (Vec::new(), HashSet::new(), None);
    for (said, id) in all.iter().zip(&ids) {
        // Older exports have no branches, and their array is in order.
        let parent = Some(&*said.parent_message_uuid).filter(|parent| !parent.is_empty()).or(previous);
        nodes.push(Node { id, parent: parent.filter(|&parent| parent != NO_PARENT), at: said.created_at.0 });
        previous = if known.insert(id) { Some(id) } else { previous };
    }
    let visits = tree::reading_order(&nodes, None);
    let mut steps: Vec<_> = visits
        .iter()
        .map(|visit| step(&ids[visit.node], std::mem::take(&mut all[visit.node]), visit.is_live))
        .collect();
    artifacts::show_final_texts(&mut steps);
    let facts = Facts {
        title: draft::title(&record.name),
        created_at: record.created_at.0,
        updated_at: record.updated_at.0,
        pinned: record.is_starred.is_true(),
        ..Facts::default()
    };
    draft::assemble(Agent::ClaudeAi, record.uuid.non_empty().or(ids.into_iter().next())?, facts, steps)
}

fn step(id: &str, said: Said, is_live: bool) -> Step {
    let mut step = Step::new(id, said.created_at.0, is_live);
    let kind = if said.sender.eq_ignore_ascii_case("assistant") { MessageKind::Reply } else { MessageKind::Prompt };
    blocks::push_all(&mut step, kind, said.content);
    if step.pieces.is_empty() {
        parts::text(said.text).into_iter().for_each(|part| step.push(kind, part));
    }
    if kind == MessageKind::Prompt {
        let files = said.attachments.into_list().into_iter().chain(said.files.0.into_iter().flatten());
        files.for_each(|file| step.attach(&file.file_name, &file.extracted_content));
    } else if step.pieces.last().is_some_and(|(_, parts)| parts.iter().all(|part| part.kind != PartKind::Text)) {
        step.ends_turn = Some(TurnStatus::Completed);
    }
    step
}
