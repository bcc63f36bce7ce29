//! "Continue in": what every agent's new session goes through.

mod draft;
mod history;
mod trim;
mod turn;
mod verify;

use std::path::Path;

pub(super) use draft::{Draft, Ids, json_lines};
use fail::fail_point;
use threadkeep_model::Message;
pub(super) use turn::{Call, Step, Turn};

use super::command::{project_folder, text_of};
use super::{Error, Handback, Result, ResumeCommand, files};
use crate::{Environment, Found, Scope, Source};

#[derive(Debug, Clone, Copy)]
pub struct NewSession<'a> {
    /// The standing messages, in order.
    pub messages: &'a [Message],
    pub title: &'a str,
    /// The project folder, which must exist.
    pub folder: &'a Path,
    /// Ids and file names derive from it, so the same seed finds or finishes the same session.
    pub seed: &'a str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Continued {
    /// The new session as discovery sees it, with its `key` and `address()`.
    pub found: Found,
    pub command: ResumeCommand,
    pub left_out: LeftOut,
    /// False if the agent was busy or absent; [`super::Handback::deliver_title`] can make up for it later.
    pub is_titled: bool,
}

/// What the new session lacks of the conversation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LeftOut {
    pub reasoning: usize,
    /// Injected context, commands, and marks of interrupts, failures and compactions.
    pub context: usize,
    pub images: usize,
    /// Calls with no result were given one that says so; results with no call were dropped.
    pub unpaired_tools: usize,
    /// Texts and turns that were cut, with a note in the place of the cut.
    pub shortened: usize,
    /// Whole turns before the part that was kept. The first prompt says so.
    pub earlier_turns: usize,
    /// The summary of the last compaction stands in for the turns before it.
    pub starts_from_compaction: bool,
}

/// What differs between agents.
pub(super) trait Writer: Source + Handback + Sized {
    /// The new session's id, which is also its key.
    fn session_id(&self, ids: Ids) -> String {
        ids.uuid("session")
    }

    /// Whether the agent would take a prompt with this text for a note of its own.
    fn mistakes_prompt(&self, _text: &str) -> bool {
        false
    }

    /// Whether a tool's output looks like one of the agent's own wrappings.
    fn mistakes_output(&self, _text: &str) -> bool {
        false
    }

    /// Whether a session that can be found still needs `write`.
    fn is_unfinished(&self, _scope: &Scope, _draft: &Draft) -> bool {
        false
    }

    fn write(&self, scope: &Scope, draft: &Draft, environment: &Environment) -> Result<()>;

    /// Whether `write` leaves the title to `deliver_title`.
    fn titles_apart(&self) -> bool {
        false
    }

    fn find(&self, scope: &Scope, id: &str, environment: &Environment) -> Option<Found> {
        self.discover(&rescoped(self, scope), environment).sessions.into_iter().find(|found| found.key == id)
    }
}

pub(super) fn run(
    agent: &impl Writer,
    scope: &Scope,
    session: &NewSession,
    environment: &Environment,
) -> Result<Continued> {
    let folder = project_folder(session.folder)?;
    let (mut turns, left_out) = trim::fit(history::of(session.messages));
    if turns.is_empty() {
        return Err(Error::Refused("The conversation has nothing to continue from."));
    }
    turns.iter_mut().for_each(|turn| disambiguate(agent, turn));
    let ids = Ids(session.seed);
    let draft = Draft::new(agent.session_id(ids), ids, session, text_of(&folder)?, turns);

    let earlier = agent.find(scope, &draft.id, environment);
    let is_new = earlier.is_none();
    if is_new || agent.is_unfinished(scope, &draft) {
        agent.write(scope, &draft, environment)?;
    }
    fail_point!("handback.continue.written");
    let scope = &rescoped(agent, scope);
    let find = || agent.find(scope, &draft.id, environment).ok_or(verify::DIFFERS);
    let mut found = earlier.map_or_else(find, Ok)?;
    if let Err(error) = verify::read_back(agent, scope, &found, &draft.turns, is_new) {
        if is_new {
            agent.own_files(scope, &found).iter().try_for_each(|path| files::remove(scope, path))?;
        }
        return Err(error);
    }
    let mut is_titled = !agent.titles_apart() || found.facts.title.is_some();
    if !is_titled && agent.deliver_title(scope, &found, &draft.title, environment).is_ok() {
        (found, is_titled) = (find()?, true);
    }
    let command = agent.resume_command(scope, &found, &folder, environment)?;
    Ok(Continued { found, command, left_out, is_titled })
}

fn disambiguate(agent: &impl Writer, turn: &mut Turn) {
    if agent.mistakes_prompt(&turn.prompt) {
        turn.prompt.insert_str(0, "User: ");
    }
    for call in turn.calls_mut().filter(|call| agent.mistakes_output(&call.output)) {
        call.output.insert_str(0, "Output: ");
    }
}

/// A root that writing has only just created can now be resolved.
fn rescoped(source: &dyn Source, scope: &Scope) -> Scope {
    let fresh = Scope::new(&scope.root, source.folders(&scope.root));
    if fresh.root == scope.root { scope.clone() } else { fresh }
}
