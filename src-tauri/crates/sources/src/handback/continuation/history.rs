//! Sorting any conversation's messages into turns.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};
use threadkeep_model::{Message, MessageKind, Part, PartKind};

use super::LeftOut;
use super::turn::{Call, Image, Step, Turn};
use crate::reading::parts::push_line;

const IMAGE_TYPES: &[&str] = &["image/png", "image/jpeg", "image/gif", "image/webp"];
/// The strictest limits among the model APIs.
const MAX_IMAGE_BYTES: usize = 5_000_000;
const MAX_CALL_ID: usize = 40;
const MAX_TOOL_NAME: usize = 64;

const NO_IMAGE: &str = "[An image was left out.]";
const NO_RESULT: &str = "[This call has no recorded result.]";
const NO_PROMPT: &str = "[The conversation starts with the assistant's words.]";

/// A summary of all before a step of a turn.
pub struct Compaction {
    pub summary: String,
    pub turn: usize,
    pub step: usize,
}

#[derive(Default)]
pub struct History {
    pub turns: Vec<Turn>,
    pub last_compaction: Option<Compaction>,
    pub left_out: LeftOut,
}

#[derive(Default)]
struct Builder<'a> {
    history: History,
    /// The turn, step and place of the latest call with each recorded id.
    places: HashMap<&'a str, (usize, usize, usize)>,
    given_ids: HashSet<String>,
    /// Whether more of the model's words belong to the last step.
    is_step_open: bool,
    /// A slash command is the prompt of the replies that follow it.
    command: Option<&'a Message>,
}

pub fn of(messages: &[Message]) -> History {
    let mut builder = Builder::default();
    messages.iter().for_each(|message| builder.take(message));
    let mut history = builder.history;
    for call in history.turns.iter_mut().flat_map(Turn::calls_mut).filter(|call| !call.is_answered) {
        (call.output, call.is_error) = (NO_RESULT.to_owned(), true);
        history.left_out.unpaired_tools += 1;
    }
    history
}

impl<'a> Builder<'a> {
    fn take(&mut self, message: &'a Message) {
        match message.kind {
            MessageKind::Prompt | MessageKind::Instruction => return self.prompt(&message.parts),
            MessageKind::Reply | MessageKind::ToolOutput => {
                return message.parts.iter().for_each(|part| self.part(message.kind, part));
            }
            MessageKind::Command if message.text().starts_with('/') => self.command = Some(message),
            MessageKind::Compaction => self.compaction(message.text()),
            _ => {}
        }
        self.history.left_out.context += 1;
    }

    fn compaction(&mut self, summary: String) {
        (self.is_step_open, self.command) = (false, None);
        let turns = &self.history.turns;
        let (turn, step) = (turns.len().saturating_sub(1), turns.last().map_or(0, |turn| turn.steps.len()));
        if turns.is_empty() {
            // A fork may start here, and the summary is then all that it has of its past.
            self.prompt(&[Part::text(summary)]);
        } else if !summary.trim().is_empty() {
            self.history.last_compaction = Some(Compaction { summary, turn, step });
        }
    }

    fn prompt(&mut self, parts: &[Part]) {
        let mut turn = Turn::default();
        for part in parts {
            let media_type = part.name.clone().unwrap_or_default();
            match part.kind {
                PartKind::Image if IMAGE_TYPES.contains(&&*media_type) && part.text.len() <= MAX_IMAGE_BYTES => {
                    turn.images.push(Image { media_type, base64: part.text.clone() });
                }
                PartKind::Image => {
                    self.history.left_out.images += 1;
                    add_paragraph(&mut turn.prompt, NO_IMAGE);
                }
                PartKind::Text => add_paragraph(&mut turn.prompt, &part.text),
                _ => {}
            }
        }
        if !turn.prompt.is_empty() || !turn.images.is_empty() {
            self.history.turns.push(turn);
            (self.is_step_open, self.command) = (false, None);
        }
    }

    fn part(&mut self, kind: MessageKind, part: &'a Part) {
        match part.kind {
            PartKind::Reasoning => self.history.left_out.reasoning += 1,
            PartKind::Image => self.history.left_out.images += 1,
            PartKind::ToolCall => self.call(part),
            PartKind::ToolResult => self.result(part),
            PartKind::Text if part.text.trim().is_empty() => {}
            PartKind::Text if kind == MessageKind::ToolOutput => self.history.left_out.context += 1,
            PartKind::Text => {
                let last = self.history.turns.last().and_then(|turn| turn.steps.last());
                self.is_step_open &= last.is_some_and(|step| step.calls.is_empty());
                let (turn, step) = self.open_step();
                add_paragraph(&mut self.history.turns[turn].steps[step].text, &part.text);
            }
        }
    }

    fn open_step(&mut self) -> (usize, usize) {
        if let Some(command) = self.command.take() {
            self.history.left_out.context -= 1;
            self.prompt(&command.parts);
        } else if self.history.turns.is_empty() {
            self.prompt(&[Part::text(NO_PROMPT)]);
        }
        let turn = self.history.turns.len() - 1;
        let steps = &mut self.history.turns[turn].steps;
        if !std::mem::replace(&mut self.is_step_open, true) {
            steps.push(Step::default());
        }
        (turn, steps.len() - 1)
    }

    fn call(&mut self, part: &'a Part) {
        let recorded = part.call_id.as_deref().unwrap_or_default();
        let mut id = identifier(recorded, MAX_CALL_ID);
        let mut number = self.given_ids.len();
        while id.is_empty() || !self.given_ids.insert(id.clone()) {
            number += 1;
            id = format!("call_{number}");
        }
        let name = identifier(part.name.as_deref().filter(|name| !name.is_empty()).unwrap_or("tool"), MAX_TOOL_NAME);
        let (turn, step) = self.open_step();
        let calls = &mut self.history.turns[turn].steps[step].calls;
        self.places.insert(recorded, (turn, step, calls.len()));
        calls.push(Call { id, name, input: input(part), output: String::new(), is_error: false, is_answered: false });
    }

    fn result(&mut self, part: &Part) {
        let Some(&(turn, step, at)) = self.places.get(part.call_id.as_deref().unwrap_or_default()) else {
            self.history.left_out.unpaired_tools += 1;
            return;
        };
        let call = &mut self.history.turns[turn].steps[step].calls[at];
        push_line(&mut call.output, &part.text);
        (call.is_answered, call.is_error) = (true, call.is_error || part.is_error);
        self.is_step_open = false;
    }
}

fn add_paragraph(text: &mut String, more: &str) {
    if !more.trim().is_empty() {
        text.push_str(if text.is_empty() { "" } else { "\n\n" });
        text.push_str(more);
    }
}

fn identifier(text: &str, max_chars: usize) -> String {
    let plain = |character: char| if character.is_ascii_alphanumeric() || character == '-' { character } else { '_' };
    text.chars().take(max_chars).map(plain).collect()
}

/// Named arguments as they were. Free text becomes the one argument `input`.
fn input(call: &Part) -> Value {
    let named = call.arguments.iter().map(|argument| {
        let text = call.text.get(argument.start..argument.end).unwrap_or_default();
        let parsed = argument.is_json.then(|| serde_json::from_str(text).ok()).flatten();
        (argument.name.clone(), parsed.unwrap_or_else(|| text.into()))
    });
    let is_free_text = call.arguments.is_empty() && !call.text.is_empty();
    let free = is_free_text.then(|| ("input".to_owned(), call.text.as_str().into()));
    Value::Object(named.chain(free).collect::<Map<_, _>>())
}
