use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Problem, TitleOrigin};

use super::entry::{self, Entry, Schema};
use super::graph::Graph;
use crate::reading::checkpoint::Checkpoint;
use crate::reading::files::{folder_of, optional};
use crate::reading::lines::Fault;
use crate::reading::log::Log;
use crate::reading::time::Time;
use crate::reading::transcript::Transcript;
use crate::reasonix::branch_meta::BranchMeta;
use crate::reasonix::history::{History, HistoryState};
use crate::reasonix::message::{BULK, Label};
use crate::reasonix::places::MAIN_HEAD;
use crate::{Facts, Found, ReadError, ReadResult, Scope, Sink, SourceParent, SourceTitle};

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// `None` while `<name>.jsonl` is the transcript.
    schema: Option<Schema>,
    history: HistoryState,
    /// Schema 1: how many messages the list has.
    length: usize,
    /// Schema 2: the head's last message, or nothing.
    leaf: String,
    owned_title: bool,
    had_title: bool,
}

pub fn read(scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
    let Checkpoint::<State> { position, progress, mut state } = Checkpoint::load(checkpoint)?;
    let log_path = entry::log_path(&found.path);
    let schema = match optional(Log::open(scope, &log_path))? {
        Some(log) if state.schema.is_some() && log.stamp.size > 0 => state.schema,
        Some(mut log) => {
            let schema = entry::schema_of(&mut log)?;
            // The cache that stands in for a broken log may be stale.
            log.problems.into_iter().take(usize::from(position.is_none())).for_each(|problem| sink.problem(problem));
            schema
        }
        None => None,
    };
    if position.is_some() && (schema != state.schema || found.owns_title != state.owned_title) {
        return Err(ReadError::NeedsFullRead);
    }
    let mut log = Log::resume(scope, if schema.is_some() { &log_path } else { &found.path }, position.as_ref())?;
    let is_subagent = folder_of(&found.path).ends_with("subagents");
    let mut history = History::new(state.history, Transcript::new(sink, progress), is_subagent);
    let head = found.fragment.as_deref().unwrap_or(MAIN_HEAD);
    if schema == Some(Schema::Graph) && position.is_none() {
        state.leaf = read_graph(&mut log, found, head, &mut history)?;
    } else {
        let path = log.path;
        log.records_and_problems(BULK, |line, at, problems| {
            history.transcript.problems_here(problems);
            let gap = || problems.is_empty().then(|| Problem::at_line(path, at.line + 1, Cause::BrokenRecord));
            match schema {
                None => history.append(line, None, None),
                Some(Schema::List) => take_list_entry(line, &mut history, &mut state.length, gap),
                Some(Schema::Graph) => extend_head(line, head, &mut history, &mut state.leaf),
            }
        })?;
    }

    let History { state: history, mut transcript, .. } = history;
    let meta = scope.read_json::<BranchMeta>(&BranchMeta::path_for(&found.path));
    let is_meta_damaged = meta.is_err();
    let meta = transcript.note(meta).unwrap_or_default();
    let mut facts = facts(found, &history, &meta);
    if is_meta_damaged && found.owns_title {
        // The title that outranks all others is unknown.
        facts.title = None;
    } else if facts.title.is_none() && state.had_title && facts.title_token.is_some() {
        // Reasonix clears a title by leaving the field out.
        facts.title = Some(SourceTitle { text: String::new(), origin: TitleOrigin::Manual });
    }
    let had_title = state.had_title || meta.title().is_some();
    let state = State { schema, history, owned_title: found.owns_title, had_title, ..state };
    Checkpoint::finish(log, transcript, state, facts)
}

/// `gap` is the problem to report if messages are missing before this entry, unless one already explains that.
fn take_list_entry(
    line: &str,
    history: &mut History,
    length: &mut usize,
    gap: impl Fn() -> Option<Problem>,
) -> Result<(), Fault> {
    let entry = Entry::parse(line, Schema::List)?;
    let (messages, start) = (entry.messages(), entry.message_index);
    match &*entry.r#type {
        "replace" => {
            *length = messages.len();
            let outcome = history.replace(messages, None);
            history.state.span.include(entry.at.0);
            outcome
        }
        "append" => {
            let known = std::mem::replace(length, start.saturating_add(messages.len()).max(*length));
            if start > known {
                history.transcript.problems_here(gap().as_slice());
            }
            history.append_all(messages.get(known.saturating_sub(start)..).unwrap_or_default(), entry.at.0)?;
            if start >= known { Ok(()) } else { Err(Fault::Problem(Cause::BrokenRecord)) }
        }
        _ => Ok(()),
    }
}

/// Sends a head's history and, retracted, what it abandoned. Returns the id of its last message.
fn read_graph(log: &mut Log, found: &Found, head_id: &str, history: &mut History) -> Result<String, ReadError> {
    let mut graph = Graph::scan(log)?;
    let own = graph.find_head(head_id).ok_or_else(|| Problem::new(log.path, Cause::MissingPiece))?;
    let head = &graph.heads[own];
    let in_history = graph.reached_from([head]);
    let in_any_history = graph.reached_from(graph.heads.iter().filter(|head| !head.is_retired));
    // A retired head is no session, so the primary one keeps its messages findable.
    let keeps_retired = found.owns_title || found.fragment.is_none();
    let mut system_message = head.system_message.as_deref();
    log.records_and_problems(BULK, |line, _, problems| {
        history.transcript.problems_here(problems);
        let entry = Entry::parse(line, Schema::Graph)?;
        let Some(index) = (&*entry.r#type == "message").then(|| graph.index.remove(&*entry.id)).flatten() else {
            return Ok(());
        };
        let node = &graph.nodes[index];
        let is_orphan = graph.heads[node.head].is_retired && !in_any_history[index];
        if !(in_history[index] || node.head == own || is_orphan && keeps_retired) {
            return Ok(());
        }
        let revised = graph.redactions.get(&node.id).or(graph.patches.get(&node.id)).map(String::as_str);
        let record = revised.or(entry.messages().first().map(|record| record.get())).ok_or(Fault::Unparsed)?;
        if let Some(system) = system_message.take_if(|_| in_history[index]) {
            let replaces = serde_json::from_str::<Label>(record).is_ok_and(|first| &*first.role == "system");
            history.append(system, Some(if replaces { &node.id } else { "system" }), entry.at.0)?;
            if replaces {
                return Ok(());
            }
        }
        history.append(record, Some(&node.id), entry.at.0)?;
        if !in_history[index] {
            history.retract(&node.id);
        }
        Ok(())
    })?;
    Ok(head.leaf.map(|leaf| graph.nodes[leaf].id.clone()).unwrap_or_default())
}

/// Goes on from a checkpoint, for as long as the head only grows.
fn extend_head(line: &str, head: &str, history: &mut History, leaf: &mut String) -> Result<(), Fault> {
    let entry = Entry::parse(line, Schema::Graph)?;
    match &*entry.r#type {
        "message" | "rewind" | "system" if entry.head() != head => Ok(()),
        "message" if *entry.parent == **leaf && !history.transcript.holds(&entry.id) => {
            if leaf.is_empty() {
                // A system message may be waiting for the head's first.
                return Err(ReadError::NeedsFullRead.into());
            }
            *leaf = entry.id.to_string();
            history.append(entry.messages().first().ok_or(Fault::Unparsed)?.get(), Some(&entry.id), entry.at.0)
        }
        "message" | "rewind" | "system" | "patch" | "redact" | "retire" => Err(ReadError::NeedsFullRead.into()),
        _ => Ok(()),
    }
}

fn facts(found: &Found, history: &HistoryState, meta: &BranchMeta) -> Facts {
    let mut facts = found.facts.clone();
    let time = |field| meta.get::<Time>(field)?.0;
    facts.updated_at = time("updated_at");
    history.span.apply(&mut facts);
    facts.created_at = facts.created_at.into_iter().chain(time("created_at")).min();
    facts.project = meta.text("workspace_root").or(history.workspace.clone()).or(facts.project);
    facts.model = meta.text("model").or(facts.model);
    facts.topic_id = meta.text("topic_id");
    facts.unlisted |= meta.is_conflict_copy();
    if found.owns_title {
        facts.title = meta.shown_title(facts.title);
        facts.title_token = meta.token();
        let folder = found.key.rsplit_once('/').map_or("", |(folder, _)| folder);
        facts.parent = meta.text("parent_id").map(|name| SourceParent::Fork { key: format!("{folder}/{name}") });
    }
    facts
}
