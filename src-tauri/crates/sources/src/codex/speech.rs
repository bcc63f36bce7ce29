//! Prompts and replies. Codex writes each twice, in either order: as an item for the model and as an event.

use serde::{Deserialize, Serialize};
use threadkeep_model::{Message, MessageKind, Part, PartKind};

use super::lineage::Header;
use super::record::{Payload, Piece, pieces};
use super::thread::Thread;
use crate::ReadError;
use crate::reading::checkpoint::remember;
use crate::reading::ids::hash;
use crate::reading::json::Text;
use crate::reading::{parts, tags};

const MAX_UNPAIRED: usize = 16;

/// How injected text opens when it is not one whole `<tag>` block.
const INJECTED: &[&str] = &[
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<turn_aborted>",
];

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Speech {
    last: Option<Last>,
    has_prompt_events: bool,
    /// Hashes of the model's text that only one side has shown so far.
    unpaired: Vec<Unpaired>,
}

/// The latest message, while the next record may still say more about it.
#[derive(Clone, Serialize, Deserialize)]
enum Last {
    /// `is_guess`: only its event can confirm that a person wrote it.
    PromptItem {
        is_guess: bool,
    },
    PromptEvent {
        id: String,
        at: Option<i64>,
    },
    Reply {
        id: String,
        at: Option<i64>,
        length: usize,
        text: u64,
    },
    ShellCommand,
}

#[derive(Clone, Serialize, Deserialize)]
struct Unpaired {
    is_event: bool,
    name: Option<u64>,
    text: u64,
}

impl Speech {
    pub fn note_shell_command(&mut self) {
        self.last = Some(Last::ShellCommand);
    }

    /// Whether the other side has shown this already. If not, it is remembered.
    fn is_echo(&mut self, is_event: bool, name: &str, text: &str) -> bool {
        let (name, text) = ((!name.is_empty()).then(|| hash(name)), hash(text.trim()));
        let is_twin = |it: &Unpaired| it.is_event != is_event && (it.text == text || name.is_some() && it.name == name);
        let twin = self.unpaired.iter().position(is_twin);
        match twin {
            Some(at) => drop(self.unpaired.remove(at)),
            None => remember(&mut self.unpaired, Unpaired { is_event, name, text }, MAX_UNPAIRED),
        }
        twin.is_some()
    }
}

impl Thread<'_> {
    /// Called before each new message.
    pub fn settle_speech(&mut self) -> Result<(), ReadError> {
        let speech = &mut self.state.speech;
        match speech.last.take() {
            Some(Last::PromptItem { is_guess: true }) if speech.has_prompt_events => {
                self.transcript.reclassify(MessageKind::Instruction)
            }
            _ => Ok(()),
        }
    }

    pub fn user_item(&mut self, header: &Header, at: Option<i64>, item: Payload) -> Result<(), ReadError> {
        let kinds = item.provenance.0.map(|provenance| provenance.content_item_kinds).unwrap_or_default();
        let (mut typed, mut injected) = (Vec::new(), Vec::new());
        for (index, piece) in pieces(item.content).into_iter().enumerate() {
            let kind = kinds.get(index).filter(|kind| &***kind != "unknown");
            let is_typed = kind.map_or_else(|| !is_injected(&piece.text), |kind| kind.starts_with("user."));
            if !is_image_wrapper(&piece.text) {
                if is_typed { &mut typed } else { &mut injected }.extend(part(piece));
            }
        }
        let last = self.state.speech.last.clone();
        match injected.first().and_then(|part| tags::leading(&part.text)) {
            Some(block) if block.name == "user_shell_command" && injected.len() == 1 => {
                let typed = tags::inner(block.inner, "command").map(|command| format!("!{}", command.trim()));
                let printed = tags::inner(block.inner, "result").unwrap_or(block.inner).trim().to_owned();
                if !matches!(last, Some(Last::ShellCommand)) {
                    let texts = typed.into_iter().chain([printed]).filter_map(parts::text);
                    self.say(at, &item.id, MessageKind::Command, texts.collect())?;
                }
            }
            _ => drop(self.say(at, &item.id, MessageKind::Context, injected)?),
        }
        if typed.is_empty() {
            // Context may come between a prompt's event and its item.
            if matches!(last, Some(Last::PromptEvent { .. })) {
                self.state.speech.last = last;
            }
        } else if let Some(Last::PromptEvent { id, at }) = last {
            self.state.speech.last = None;
            if typed.iter().any(|part| part.kind == PartKind::Image) {
                self.transcript.pass(Message::new(id, prompt_kind(header), at, typed), true)?;
            }
        } else {
            self.prompt(header, at, &item.id, typed)?;
            self.state.speech.last = Some(Last::PromptItem { is_guess: kinds.is_empty() });
        }
        Ok(())
    }

    pub fn user_event(&mut self, header: &Header, at: Option<i64>, event: Payload) -> Result<(), ReadError> {
        // Early versions announce their own context as if the user had sent it.
        if tags::starts_with_any(&event.message, INJECTED) {
            return Ok(());
        }
        let speech = &mut self.state.speech;
        speech.has_prompt_events = true;
        if speech.last.take_if(|last| matches!(last, Last::PromptItem { .. })).is_some() {
            return Ok(());
        }
        let images = event.images.into_list().into_iter().filter_map(parts::image_from_url);
        let content = pieces(event.content).into_iter().filter_map(part);
        let typed = parts::text(event.message).into_iter().chain(content).chain(images).collect();
        self.state.speech.last = self.prompt(header, at, &event.id, typed)?.map(|id| Last::PromptEvent { id, at });
        Ok(())
    }

    fn prompt(
        &mut self,
        header: &Header,
        at: Option<i64>,
        name: &str,
        typed: Vec<Part>,
    ) -> Result<Option<String>, ReadError> {
        self.state.speech.unpaired.clear();
        self.say(at, name, prompt_kind(header), typed)
    }

    pub fn model_text(&mut self, at: Option<i64>, said: Payload, is_event: bool) -> Result<(), ReadError> {
        let is_reasoning = said.r#type.ends_with("easoning");
        let listed = pieces(said.summary).into_iter().chain(pieces(said.content)).map(|piece| piece.text);
        let texts = [said.message, said.text].into_iter().chain(said.summary_text.into_list()).chain(listed);
        let mut new = Vec::new();
        for text in texts.filter(|text| !text.trim_start().is_empty()) {
            if !self.state.speech.is_echo(is_event, &said.id, &text) {
                new.push(if is_reasoning { Part::reasoning(text) } else { Part::text(text) });
            }
        }
        let summary = new.last().map(|part| (part.text.len(), hash(&part.text))).filter(|_| !is_reasoning);
        let mark = self.transcript.mark();
        let id = self.say(at, &said.id, MessageKind::Reply, new)?;
        if let Some((id, (length, text))) = id.zip(summary) {
            self.state.speech.last = Some(Last::Reply { id, at, length, text });
        }
        if &*said.phase == "commentary" && self.transcript.mark() > mark {
            self.transcript.expect_more();
        }
        Ok(())
    }

    /// The model's summary is recorded as a reply, and then again behind a preamble.
    pub fn compaction(&mut self, at: Option<i64>, summary: Text) -> Result<(), ReadError> {
        if let Some(Last::Reply { id, at, length, text }) = self.state.speech.last.clone()
            && let Some(end) = summary.len().checked_sub(length).and_then(|start| summary.get(start..))
            && hash(end) == text
        {
            self.state.speech.last = None;
            return self.transcript.pass(Message::new(id, MessageKind::Compaction, at, vec![Part::text(end)]), true);
        }
        let message = self.compose(at, "", MessageKind::Compaction, Vec::from_iter(parts::text(summary)))?;
        self.send(message)
    }
}

fn prompt_kind(header: &Header) -> MessageKind {
    if header.is_subagent { MessageKind::Instruction } else { MessageKind::Prompt }
}

pub fn part(piece: Piece) -> Option<Part> {
    parts::text(piece.text).or_else(|| parts::image_from_url(piece.image_url))
}

/// A prompt that a person wrapped in a tag is taken for context too, and then arrives through its event.
pub fn is_injected(text: &str) -> bool {
    let is_own_tag = |block: tags::Block| block.name.contains('_') && block.after.trim().is_empty();
    tags::starts_with_any(text, INJECTED) || tags::leading(text).is_some_and(is_own_tag)
}

pub fn is_image_wrapper(text: &str) -> bool {
    let is_opening = text.starts_with("<image ") && text.find('>') == Some(text.len() - 1);
    is_opening || matches!(text, "<image>" | "</image>")
}
