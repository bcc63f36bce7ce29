//! Gathers a conversation's messages, and works out its turns as the agents' readers do.

use std::collections::HashMap;
use std::ops::ControlFlow;

use threadkeep_model::{Agent, Message, MessageKind, Part, PartKind, Problem, TitleOrigin, TurnEnd, TurnStatus, Usage};

use super::Imported;
use crate::reading::time::Span;
use crate::reading::transcript::{Progress, Transcript};
use crate::{Facts, Sink, SourceTitle};

/// What one recorded message turns into.
pub struct Step {
    pub id: String,
    pub at: Option<i64>,
    pub model: Option<String>,
    /// The first that is not context gets the id.
    pub pieces: Vec<(MessageKind, Vec<Part>)>,
    pub is_live: bool,
    /// False if a file is missing from the export.
    pub is_whole: bool,
    pub ends_turn: Option<TurnStatus>,
}

impl Step {
    pub fn new(id: &str, at: Option<i64>, is_live: bool) -> Self {
        Self { id: id.to_owned(), at, model: None, pieces: Vec::new(), is_live, is_whole: true, ends_turn: None }
    }

    /// Adds a part to the last piece if that is of this kind.
    pub fn push(&mut self, kind: MessageKind, part: Part) {
        match self.pieces.last_mut() {
            Some((last, parts)) if *last == kind => parts.push(part),
            _ => self.pieces.push((kind, vec![part])),
        }
    }

    /// A file goes beside the prompt, so that it is searched but does not become the title.
    pub fn attach(&mut self, name: &str, text: &str) {
        let has_prompt = self.pieces.iter().any(|(kind, _)| *kind == MessageKind::Prompt);
        let kind = if has_prompt { MessageKind::Instruction } else { MessageKind::Prompt };
        self.push(
            kind,
            Part::text(format!("[{}]\n\n{text}", if name.is_empty() { "attachment" } else { name }).trim_end()),
        );
    }

    pub fn parts_mut(&mut self, kind: PartKind) -> impl Iterator<Item = &mut Part> {
        self.pieces.iter_mut().flat_map(|(_, parts)| parts).filter(move |part| part.kind == kind)
    }
}

/// Exports store typed and generated titles alike.
pub fn title(text: &str) -> Option<SourceTitle> {
    (!text.trim().is_empty()).then(|| SourceTitle { text: text.to_owned(), origin: TitleOrigin::Unknown })
}

/// `None` if there are no messages.
pub fn assemble(agent: Agent, key: String, mut facts: Facts, steps: Vec<Step>) -> Option<Imported> {
    let times = || steps.iter().filter_map(|step| step.at);
    let span = Span { first: facts.created_at.or(times().min()), last: facts.updated_at.max(times().max()) };
    span.apply(&mut facts);
    facts.model = steps.iter().rev().filter(|step| step.is_live).find_map(|step| step.model.clone()).or(facts.model);
    let (messages, retracted, partial, turn_ends) = Default::default();
    let mut imported = Imported { agent, key, facts, messages, retracted, partial, turn_ends };
    let mut transcript = Transcript::new(&mut imported, Progress::default());
    let mut counts = HashMap::<&str, usize>::new();
    for step in steps {
        let start = transcript.mark();
        counts.clear();
        let main = step.pieces.iter().position(|(kind, _)| *kind != MessageKind::Context).unwrap_or(0);
        for (index, (kind, parts)) in step.pieces.into_iter().enumerate() {
            let count = counts.entry(kind.name()).and_modify(|count| *count += 1).or_insert(1);
            let id = if index == main { step.id.clone() } else { format!("{}:{kind}{count}", step.id) };
            let model = step.model.clone().filter(|_| kind == MessageKind::Reply);
            transcript.send_as(Message { id, kind, at: step.at, model, parts }, step.is_whole).ok()?;
        }
        step.ends_turn.into_iter().for_each(|status| transcript.end_turn(status));
        if !step.is_live {
            transcript.retract_range(start..transcript.mark());
        }
    }
    transcript.finish().ok()?;
    (!imported.messages.is_empty()).then_some(imported)
}

impl Sink for Imported {
    fn message(&mut self, message: Message) -> ControlFlow<()> {
        self.messages.push(message);
        ControlFlow::Continue(())
    }

    fn partial_message(&mut self, message: Message) -> ControlFlow<()> {
        self.partial.push(message.id.clone());
        self.message(message)
    }

    fn retract(&mut self, message_id: &str) {
        self.retracted.push(message_id.to_owned());
    }

    fn turn_end(&mut self, end: TurnEnd) {
        self.turn_ends.push(end);
    }

    // Exports hold no token counts, and `assemble` reads no files.
    fn usage(&mut self, _: &str, _: Option<&str>, _: Usage) {}

    fn problem(&mut self, _: Problem) {}
}
