//! Tool calls. The model's items pair a call with its cut output; events have the command, whole output and diff.

use std::mem::take;

use serde::{Deserialize, Serialize};
use threadkeep_model::{Message, MessageKind, Part, PartKind};

use super::record::{Payload, pieces};
use super::script::{self, Wrapped};
use super::thread::Thread;
use super::{output, speech};
use crate::ReadError;
use crate::reading::checkpoint::remember;
use crate::reading::ids::{derived, hash};
use crate::reading::parts;

const MAX_CALLS: usize = 32;
/// A long command ends after its call was answered, so the last few answered calls are kept too.
const MAX_ANSWERED: usize = 4;
const COMMAND_TOOL: &str = "exec_command";
const PATCH_TOOL: &str = "apply_patch";

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Tools {
    calls: Vec<Call>,
    /// Hashes of the output that events showed and no item has repeated yet.
    shown: Vec<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Call {
    id: String,
    at: Option<i64>,
    /// The hash of the command, or of the patch tool's name, if the call is a script that only runs that.
    wraps: Option<u64>,
    /// The id and time of the message with its result.
    result: Option<(String, Option<i64>)>,
    has_whole_result: bool,
}

impl Tools {
    fn add(&mut self, call: Call) {
        let answered = || self.calls.iter().enumerate().filter(|(_, call)| call.result.is_some());
        if let Some((oldest, _)) = answered().next().filter(|_| answered().count() > MAX_ANSWERED) {
            self.calls.remove(oldest);
        }
        self.calls.retain(|known| known.id != call.id);
        remember(&mut self.calls, call, MAX_CALLS);
    }

    /// The call that an event reports on: by id, or else by what its script runs.
    fn reported_by(&mut self, event_id: &str, runs: &str) -> Option<&mut Call> {
        let runs = Some(hash(runs));
        let fitting = self.calls.iter_mut().filter(|it| it.id == event_id || it.wraps == runs && !it.has_whole_result);
        fitting.min_by_key(|call| (call.id != event_id, call.result.is_some()))
    }
}

impl Thread<'_> {
    pub fn call(&mut self, at: Option<i64>, item: Payload) -> Result<(), ReadError> {
        let tool = if item.name.is_empty() { item.r#type.trim_end_matches("_call") } else { &item.name };
        let id = item.call_id.non_empty().or(item.id.non_empty());
        let input = item.arguments.or(item.action);
        let id = id.unwrap_or_else(|| derived(at, &[input.map_or("", |input| input.get())]));
        let (call, wraps) = match (tool == "exec").then_some(&item.input).and_then(|text| script::unwrap(text)) {
            Some(Wrapped::Command(command)) => (command_call(&id, &command), Some(hash(&command))),
            Some(Wrapped::Patch(patch)) => (Part::tool_call(&id, PATCH_TOOL, patch), Some(hash(PATCH_TOOL))),
            None if input.is_some() => (parts::tool_call_from_raw(&id, tool, input), None),
            None => (Part::tool_call(&id, tool, item.input), None),
        };
        let mut all = vec![call];
        // The provider runs these itself, and no output follows.
        if matches!(&*item.r#type, "web_search_call" | "image_generation_call") {
            all.push(Part::tool_result(&id, "", &*item.status == "failed"));
            all.extend((!item.result.is_empty()).then(|| Part::image("image/png", item.result)));
        }
        self.say(at, &id, MessageKind::Reply, all)?;
        self.state.tools.add(Call { id, at, wraps, result: None, has_whole_result: false });
        Ok(())
    }

    pub fn output(&mut self, at: Option<i64>, item: Payload) -> Result<(), ReadError> {
        let Tools { calls, shown } = &mut self.state.tools;
        let call = calls.iter_mut().find(|call| call.id == *item.call_id);
        let has_whole_result = call.as_ref().is_some_and(|call| call.has_whole_result);
        let (mut text, mut images, mut is_error, mut has_news) = (String::new(), Vec::new(), false, false);
        for mut part in pieces(item.output).into_iter().filter_map(speech::part) {
            if part.kind == PartKind::Image {
                images.push(part);
                continue;
            }
            is_error |= output::unwrap(&mut part.text);
            let start = output::body_start(&part.text);
            let body = part.text[start..].trim();
            let repeated = shown.iter().position(|&known| known == hash(body)).map(|at| shown.remove(at));
            if repeated.is_some() || has_whole_result && output::adds_nothing(body) {
                part.text.truncate(start);
            } else {
                has_news = true;
            }
            parts::push_line(&mut text, part.text);
        }
        if has_whole_result && !has_news && images.is_empty() {
            return Ok(());
        }
        let id = derived(at, &[&item.call_id, &text]);
        if let Some(call) = call {
            call.result.get_or_insert_with(|| (id.clone(), at));
        }
        images.insert(0, Part::tool_result(item.call_id, text, is_error));
        self.send(Message::new(id, MessageKind::ToolOutput, at, images))
    }

    pub fn execution(&mut self, at: Option<i64>, mut event: Payload) -> Result<(), ReadError> {
        let command = parts::command_line(event.command.0.take().unwrap_or_default());
        let id = event.call_id.clone().or(event.id.clone());
        if &*event.source == "user_shell" {
            let texts = [format!("!{command}"), printed(&mut event)].into_iter().filter_map(parts::text);
            self.say(at, &id, MessageKind::Command, texts.collect())?;
            self.state.speech.note_shell_command();
            return Ok(());
        }
        if self.state.tools.reported_by(&id, &command).is_none() {
            self.nested_call(at, command_call(&id, &command))?;
        }
        self.whole_result(at, &id, &command, &mut event)
    }

    pub fn file_change(&mut self, at: Option<i64>, mut event: Payload) -> Result<(), ReadError> {
        let (id, diff) = (event.id.clone(), output::diff(event.changes));
        match self.state.tools.reported_by(&id, PATCH_TOOL).map(|call| (call.id.clone(), call.at)) {
            None => self.nested_call(at, Part::tool_call(&*id, PATCH_TOOL, diff))?,
            Some(_) if diff.is_empty() => {}
            Some((call_id, at)) => {
                let call = vec![Part::tool_call(&call_id, PATCH_TOOL, diff)];
                let message = self.compose(at, &call_id, MessageKind::Reply, call)?;
                self.transcript.pass(message, true)?;
            }
        }
        self.whole_result(at, &id, PATCH_TOOL, &mut event)
    }

    /// A call that a script made, which has no item of its own.
    fn nested_call(&mut self, at: Option<i64>, call: Part) -> Result<(), ReadError> {
        let id = call.call_id.clone().unwrap_or_default();
        self.say(at, &id, MessageKind::Reply, vec![call])?;
        self.state.tools.add(Call { id, at, wraps: None, result: None, has_whole_result: false });
        Ok(())
    }

    fn whole_result(&mut self, at: Option<i64>, id: &str, runs: &str, event: &mut Payload) -> Result<(), ReadError> {
        let text = printed(event);
        let is_error =
            event.exit_code.0.is_some_and(|code| code != 0) || matches!(&*event.status, "failed" | "declined");
        remember(&mut self.state.tools.shown, hash(text.trim()), MAX_ANSWERED * 2);
        let Some(call) = self.state.tools.reported_by(id, runs) else { return Ok(()) };
        call.has_whole_result = true;
        let was_answered = call.result.is_some();
        let (id, at) = call.result.get_or_insert_with(|| (derived(at, &[&call.id]), at)).clone();
        let message = Message::new(id, MessageKind::ToolOutput, at, vec![Part::tool_result(&call.id, text, is_error)]);
        if was_answered { self.transcript.pass(message, true) } else { self.send(message) }
    }
}

fn command_call(id: &str, command: &str) -> Part {
    let mut call = Part::tool_call(id, COMMAND_TOOL, "");
    call.push_argument("command", command, false);
    call
}

fn printed(event: &mut Payload) -> String {
    let mut text = String::from(take(&mut event.aggregated_output));
    if text.is_empty() {
        parts::push_line(&mut text, take(&mut event.stdout).0);
        parts::push_line(&mut text, take(&mut event.stderr).0);
    }
    text
}
