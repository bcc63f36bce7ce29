//! One of OpenCode's messages as what a reader sees: speech, injected context, tool results and how it ended.

use std::path::Path;

use threadkeep_model::{Message, MessageKind, Part, PartKind, Problem};

use super::record::{Info, Piece, ToolState};
use crate::Scope;
use crate::reading::files::{optional, recorded_components};
use crate::reading::json::Text;
use crate::reading::parts;

const SHELL_NOTICE: &str = "The following tool was executed by the user";

/// Gathers a message's parts.
pub struct Draft<'a> {
    scope: &'a Scope,
    id: &'a str,
    info: &'a Info,
    kind: MessageKind,
    speech: Vec<Part>,
    context: Vec<Part>,
    results: Vec<Part>,
    is_whole: bool,
    /// Each with whether its spilled output could be read.
    pub messages: Vec<(Message, bool)>,
    pub problems: Vec<Problem>,
}

impl<'a> Draft<'a> {
    pub fn new(scope: &'a Scope, id: &'a str, info: &'a Info, is_subagent: bool) -> Self {
        let kind = match &*info.role {
            "user" if is_subagent => MessageKind::Instruction,
            "user" => MessageKind::Prompt,
            "assistant" if info.summary.is_true() => MessageKind::Compaction,
            "assistant" => MessageKind::Reply,
            _ => MessageKind::Instruction,
        };
        let (speech, context, results, messages, problems) = Default::default();
        Self { scope, id, info, kind, speech, context, results, is_whole: true, messages, problems }
    }

    pub fn take(&mut self, piece: Piece) {
        match &*piece.r#type {
            "text" if piece.synthetic.is_true() && &*piece.text == SHELL_NOTICE => self.command(&piece.text),
            "text" if piece.synthetic.is_true() || piece.ignored.is_true() => {
                self.context.extend(parts::text(piece.text))
            }
            "text" => self.speech.extend(parts::text(piece.text)),
            "subtask" => self.command(&piece.prompt),
            "reasoning" => self.speech.extend(parts::reasoning(piece.text)),
            "file" => match image(&piece.mime, piece.url) {
                Some(image) => self.speech.push(image),
                None => self.context.extend(parts::text(piece.filename)),
            },
            "tool" => {
                let state = piece.state.unwrap_or_default();
                self.speech.push(parts::tool_call_from_raw(&piece.call_id, &piece.tool, state.input));
                self.result(&piece.call_id, state);
            }
            // The first versions kept all the model calls of a turn in one message.
            "step-start" if !self.results.is_empty() => self.flush(),
            _ => {}
        }
    }

    pub fn finish(&mut self) {
        self.flush();
        let Some(failure) = &self.info.error.0 else { return };
        let (kind, text) = match (&*failure.name, &failure.data.0) {
            ("MessageAbortedError", _) => (MessageKind::Interrupt, ""),
            // A summary that failed does not fail the turn before it.
            (name, detail) => {
                let kind =
                    if self.kind == MessageKind::Compaction { MessageKind::Command } else { MessageKind::Failure };
                (kind, detail.as_ref().map_or(name, |detail| &detail.message))
            }
        };
        self.push(format!("{}:error", self.id), kind, parts::text(text).into_iter().collect());
    }

    fn command(&mut self, text: &str) {
        self.kind = MessageKind::Command;
        self.speech.extend(parts::text(text));
    }

    fn result(&mut self, call_id: &str, state: ToolState) {
        let is_error = &*state.status == "error";
        if !is_error && &*state.status != "completed" {
            return;
        }
        let mut output = String::from(if is_error { state.error } else { state.output });
        let recorded = state.metadata.unwrap_or_default().output_path;
        // The recorded path may be another machine's. OpenCode clears these files away, so a missing one is no problem.
        if let Some(name) = recorded_components(&recorded).next().and_then(|name| Path::new(name).file_name()) {
            match optional(self.scope.read_text(&self.scope.root.join("tool-output").join(name))) {
                Ok(Some(whole)) => output = whole,
                unread => {
                    self.is_whole = false;
                    self.problems.extend(unread.err());
                }
            }
        }
        self.results.push(Part::tool_result(call_id, output, is_error));
        self.results.extend(state.attachments.into_list().into_iter().filter_map(|file| image(&file.mime, file.url)));
    }

    fn flush(&mut self) {
        let id = match self.messages.len() {
            0 => self.id.to_owned(),
            earlier => format!("{}:{earlier}", self.id),
        };
        let [speech, context, results] = [&mut self.speech, &mut self.context, &mut self.results].map(std::mem::take);
        let pieces = [
            ("", self.kind, speech),
            (":context", MessageKind::Context, context),
            (":results", MessageKind::ToolOutput, results),
        ];
        for (suffix, kind, parts) in pieces.into_iter().filter(|(_, _, parts)| !parts.is_empty()) {
            self.push(format!("{id}{suffix}"), kind, parts);
        }
        self.is_whole = true;
    }

    fn push(&mut self, id: String, kind: MessageKind, parts: Vec<Part>) {
        let at = self.info.time.0.and_then(|time| time.created.0);
        let model = self.info.model_id.0.clone().filter(|_| kind == MessageKind::Reply);
        self.messages.push((Message { id, kind, at, model, parts }, self.is_whole || kind != MessageKind::ToolOutput));
    }
}

fn image(media_type: &str, url: Text) -> Option<Part> {
    parts::image_from_url(url).filter(|part| part.kind == PartKind::Image && media_type.starts_with("image/"))
}
