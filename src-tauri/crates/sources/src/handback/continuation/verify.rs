//! Reading a new session with the agent's reader, and comparing it with what was meant.

use std::collections::HashMap;
use std::ops::ControlFlow;

use threadkeep_model::{Message, Part, Problem, TurnEnd, Usage};

use super::{Turn, history};
use crate::handback::{Error, Result};
use crate::reading::parts;
use crate::{Found, Scope, Sink, Source};

pub const DIFFERS: Error = Error::Failed("The new session did not read back as it was written.");

/// A session from an earlier attempt may have gone on since, and so may its original: only their starts must agree.
pub fn read_back(source: &dyn Source, scope: &Scope, found: &Found, meant: &[Turn], is_new: bool) -> Result<()> {
    let mut messages = Messages::default();
    source.read(scope, found, None, &mut messages).map_err(|_| DIFFERS)?;
    let (read, meant) = (outline(&history::of(&messages.all).turns), outline(meant));
    let starts_agree = !read.is_empty() && read.iter().zip(&meant).all(|(read, meant)| read == meant);
    let is_whole = read.len() == meant.len() && !messages.has_problems;
    if starts_agree && (is_whole || !is_new) { Ok(()) } else { Err(DIFFERS) }
}

#[derive(PartialEq)]
enum Item {
    Prompt(String),
    Image(String),
    /// Agents differ in where one response ends and the next begins, so replies are compared by paragraph.
    Paragraph(String),
    Call(Part, String),
}

fn outline(turns: &[Turn]) -> Vec<Item> {
    let mut items = Vec::new();
    for turn in turns {
        items.push(Item::Prompt(turn.prompt.trim().to_owned()));
        items.extend(turn.images.iter().map(|image| Item::Image(image.url())));
        for step in &turn.steps {
            let paragraphs = step.text.split("\n\n").map(str::trim).filter(|text| !text.is_empty());
            items.extend(paragraphs.map(|text| Item::Paragraph(text.to_owned())));
            items.extend(step.calls.iter().map(|call| {
                Item::Call(parts::tool_call(&call.id, &call.name, &call.input.to_string()), call.output.trim().into())
            }));
        }
    }
    items
}

/// Everything that the session ever held, since a later rewind does not make the write wrong.
#[derive(Default)]
struct Messages {
    all: Vec<Message>,
    places: HashMap<String, usize>,
    has_problems: bool,
}

impl Sink for Messages {
    fn message(&mut self, message: Message) -> ControlFlow<()> {
        let place = *self.places.entry(message.id.clone()).or_insert(self.all.len());
        match self.all.get_mut(place) {
            Some(known) => *known = message,
            None => self.all.push(message),
        }
        ControlFlow::Continue(())
    }

    fn partial_message(&mut self, message: Message) -> ControlFlow<()> {
        self.message(message)
    }

    fn retract(&mut self, _: &str) {
        self.has_problems = true;
    }

    fn turn_end(&mut self, _: TurnEnd) {}

    fn usage(&mut self, _: &str, _: Option<&str>, _: Usage) {}

    fn problem(&mut self, _: Problem) {
        self.has_problems = true;
    }
}
