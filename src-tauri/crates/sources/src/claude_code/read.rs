use std::path::Path;

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Message, MessageKind, TitleOrigin};

use super::discover::{is_agent_file, side_file};
use super::pieces::{Pieces, pieces};
use super::record::{BULK, Body, Record, SYNTHETIC};
use super::spill;
use super::tree::{Node, Parent, Tree};
use crate::reading::checkpoint::Checkpoint;
use crate::reading::files::file_name;
use crate::reading::ids::{ContentIds, hash};
use crate::reading::json::{Content, Maybe};
use crate::reading::lines::Fault;
use crate::reading::log::Log;
use crate::reading::tags;
use crate::reading::time::Span;
use crate::reading::transcript::Transcript;
use crate::{Facts, Found, ReadError, ReadResult, Reading, Scope, Sink, SourceParent, SourceTitle};

/// Old versions stored the failure of the request for a summary as the summary.
const ERRORS: &[&str] = &[
    "API Error",
    "Error:",
    "Invalid API key",
    "Credit balance is too low",
    "Prompt is too long",
    "Request timed out",
    "Claude AI usage limit reached",
    "OAuth token revoked",
];

#[derive(Default, Serialize, Deserialize)]
struct State {
    tree: Tree,
    ids: ContentIds,
    span: Span,
    project: Option<String>,
    model: Option<String>,
    custom_title: Option<String>,
    ai_title: Option<String>,
    /// In a subagent's file, the parent's.
    session_id: Option<String>,
    /// Known after the first record of a subagent.
    is_warm_up: Option<bool>,
    /// The hash of a prompt just seen as a queued command, which an ordinary record may repeat.
    queued: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SideFile {
    custom_title: Option<String>,
    tool_use_id: Option<String>,
}

struct Reader<'a> {
    scope: &'a Scope,
    path: &'a Path,
    is_subagent: bool,
    state: State,
    transcript: Transcript<'a>,
    summaries: Vec<(String, String)>,
}

pub fn read(scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
    let Checkpoint::<State> { position, progress, mut state } = Checkpoint::load(checkpoint)?;
    state.ids.resume();
    // Only versions that keep subagents beside sessions warm them up.
    state.is_warm_up = state.is_warm_up.or(found.facts.parent.as_ref().map(|_| false));
    let path = &found.path;
    let mut log = Log::resume(scope, path, position.as_ref())?;
    let (is_subagent, transcript) = (is_agent_file(file_name(path)), Transcript::new(sink, progress));
    let mut reader = Reader { scope, path, is_subagent, state, transcript, summaries: Vec::new() };
    log.records_and_problems(BULK, |line, _, problems| {
        reader.transcript.problems_here(problems);
        Record::parse(line)?.map_or(Ok(()), |record| reader.take(record))
    })?;

    let Reader { state, mut transcript, summaries, .. } = reader;
    state.tree.abandoned().for_each(|marks| transcript.retract_range(marks));
    let side = transcript.note(scope.read_json(&side_file(path))).unwrap_or_default();
    let facts = state.facts(found.facts.clone(), side);
    Ok(Reading { titles_by_message: summaries, ..Checkpoint::finish(log, transcript, state, facts)? })
}

impl State {
    fn facts(&self, mut facts: Facts, side: SideFile) -> Facts {
        let titled = |origin| move |text| SourceTitle { text, origin };
        let custom = self.custom_title.clone().or(side.custom_title).map(titled(TitleOrigin::Manual));
        facts.title = custom.or(self.ai_title.clone().map(titled(TitleOrigin::Automatic)));
        (facts.project, facts.model) = (self.project.clone(), self.model.clone());
        self.span.apply(&mut facts);
        if let Some(SourceParent::Subagent { call_id, .. }) = &mut facts.parent {
            *call_id = side.tool_use_id;
        } else if let (Some(false), Some(key)) = (self.is_warm_up, self.session_id.clone()) {
            facts.parent = Some(SourceParent::Subagent { key, call_id: side.tool_use_id });
            facts.unlisted = false;
        }
        if self.is_warm_up == Some(true) {
            (facts.parent, facts.unlisted) = (None, true);
        }
        facts
    }
}

impl Reader<'_> {
    fn take(&mut self, record: Record) -> Result<(), Fault> {
        match &*record.r#type {
            "custom-title" => self.state.custom_title = record.custom_title.0.or(self.state.custom_title.take()),
            "ai-title" => self.state.ai_title = record.ai_title.non_empty().or(self.state.ai_title.take()),
            "summary" if is_title(&record.summary) => {
                self.summaries.push((record.leaf_uuid.into(), record.summary.into()));
            }
            "user" | "assistant" => return self.take_node(record),
            _ if !record.uuid.is_empty() => return self.take_node(record),
            _ => {}
        }
        Ok(())
    }

    fn take_node(&mut self, mut record: Record) -> Result<(), Fault> {
        let mut body = record.message.take().unwrap_or_default();
        let is_speech = matches!(&*record.r#type, "user" | "assistant");
        if is_speech && matches!(body.content, Content::Absent | Content::Other) {
            return Err(Fault::Problem(Cause::BrokenRecord));
        }
        // The first versions wrote subagents into the session's own file, as chains of their own.
        let is_aside = record.is_sidechain.is_true() && !self.is_subagent;
        if self.is_repeat(&record.uuid, is_speech) {
            return Ok(());
        }
        record.is_sidechain = Maybe(Some(is_aside || self.is_subagent));
        let mut pieces = pieces(&mut record, &mut body);
        self.note_facts(&record, &mut body, &pieces, is_aside);
        if self.state.is_warm_up == Some(true) || self.repeats_queued(&record, &pieces) {
            pieces.clear();
        }
        let at = record.timestamp.0;
        let id = match record.uuid.non_empty() {
            Some(uuid) => uuid,
            None => self.state.ids.next(at, &record.r#type, pieces.first().map_or(&[], |(_, parts)| parts))?,
        };
        let mut node = node(&id, &record, &body, &pieces);
        let start = self.transcript.mark();
        let main = pieces.iter().position(|(kind, _)| *kind != MessageKind::Context).unwrap_or(0);
        for (index, (kind, parts)) in pieces.into_iter().enumerate() {
            let id = if index == main { id.clone() } else { format!("{id}:{kind}") };
            let model = body.model.non_empty().filter(|_| kind == MessageKind::Reply);
            self.send(Message { id, kind, at, model, parts }, is_aside)?;
        }
        node.marks = start..self.transcript.mark();
        let is_unfinished = record.is_aborted_mid_stream.is_true() || &*body.stop_reason == "tool_use";
        if is_unfinished && !node.marks.is_empty() {
            self.transcript.expect_more();
        }
        if !is_aside {
            self.state.tree.add(node)?;
        }
        Ok(())
    }

    /// Speech is only dropped for a message that already has its id.
    fn is_repeat(&self, uuid: &str, is_speech: bool) -> bool {
        let is_in_tree = || self.state.tree.contains(hash(uuid)) && (!is_speech || self.transcript.holds(uuid));
        !uuid.is_empty() && (self.transcript.held_before(uuid) || is_in_tree())
    }

    fn repeats_queued(&mut self, record: &Record, pieces: &Pieces) -> bool {
        let Some((kind, parts)) = pieces.iter().find(|(kind, _)| *kind != MessageKind::Context) else { return false };
        let prompt = (*kind == MessageKind::Prompt).then(|| hash(&parts[0].text));
        let is_queued = &*record.r#type == "attachment";
        let earlier = std::mem::replace(&mut self.state.queued, prompt.filter(|_| is_queued));
        !is_queued && prompt.is_some() && prompt == earlier
    }

    fn note_facts(&mut self, record: &Record, body: &mut Body, pieces: &Pieces, is_aside: bool) {
        let state = &mut self.state;
        state.span.include(record.timestamp.0);
        state.project = state.project.take().or_else(|| record.cwd.non_empty());
        if self.is_subagent && state.is_warm_up.is_none() {
            state.session_id = record.session_id.non_empty();
            state.is_warm_up = pieces.first().map(|(kind, parts)| match kind {
                MessageKind::Instruction => parts[0].text == "Warmup",
                kind => *kind == MessageKind::Reply && matches!(record.parent_uuid, Content::Other),
            });
        }
        if &*body.model != SYNTHETIC {
            let model = Some(&*body.model).filter(|model| !model.is_empty());
            if let Some(tokens) = body.usage.0.take().filter(|_| !body.id.is_empty()) {
                self.transcript.usage(&body.id, model, tokens.into());
            }
            if model.is_some() && !is_aside {
                state.model = model.map(str::to_owned);
            }
        }
    }

    fn send(&mut self, mut message: Message, is_aside: bool) -> Result<(), ReadError> {
        let mut is_whole = true;
        for part in &mut message.parts {
            if let Err(problem) = spill::restore(self.scope, self.path, part) {
                self.transcript.problem(problem);
                is_whole = false;
            }
        }
        if is_aside { self.transcript.pass(message, is_whole) } else { self.transcript.send_as(message, is_whole) }
    }
}

fn node(id: &str, record: &Record, body: &Body, pieces: &Pieces) -> Node {
    use MessageKind::{Command, Failure, Instruction, Prompt, Reply};
    let has = |kinds: &[MessageKind]| pieces.iter().any(|(kind, _)| kinds.contains(kind));
    let parent = match &record.parent_uuid {
        Content::Text(parent) => Parent::Known(hash(parent)),
        _ if !record.logical_parent_uuid.is_empty() => Parent::Known(hash(&record.logical_parent_uuid)),
        Content::Other if has(&[Prompt]) => Parent::None,
        _ => Parent::Previous,
    };
    let response = (!body.id.is_empty()).then(|| hash(&body.id));
    Node {
        id: hash(id),
        parent,
        is_anchor: has(&[Prompt, Instruction, Reply, Command, Failure]),
        response,
        marks: 0..0,
    }
}

fn is_title(summary: &str) -> bool {
    !summary.trim().is_empty() && !tags::starts_with_any(summary, ERRORS) && !summary.contains("Please run /login")
}
