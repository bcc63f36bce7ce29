//! A scratch home, and a stand-in for the library that keeps what a reader sends.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde_json::Value;
use threadkeep_model::{Agent, Cause, Message, MessageKind, Problem, TurnEnd, TurnStatus, Usage};
use threadkeep_sources::{Discovery, Environment, Facts, Found, ReadError, SOURCES, Scope, Sink, Source};

pub fn source(agent: Agent) -> &'static dyn Source {
    *SOURCES.iter().find(|source| source.agent() == agent).unwrap()
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Every file below a folder, with its bytes.
pub fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|at| if at.is_dir() { snapshot(&at) } else { [(at.clone(), fs::read(at).unwrap())].into() })
        .collect()
}

pub struct Home {
    pub path: PathBuf,
    pub source: &'static dyn Source,
    pub environment: Environment,
    _scratch: Option<tempfile::TempDir>,
}

impl Home {
    pub fn new(agent: Agent) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = Self::at(scratch.path(), agent);
        Self { _scratch: Some(scratch), ..home }
    }

    pub fn at(path: &Path, agent: Agent) -> Self {
        let path = dunce::canonicalize(path).unwrap();
        let environment = Environment::isolated(&path).with("REASONIX_HOME", path.join(".reasonix"));
        Self { path, source: source(agent), environment, _scratch: None }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::File::options().append(true).open(self.path.join(name)).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn scope(&self) -> Scope {
        let root = self.source.roots(&self.environment).remove(0);
        Scope::new(&root, self.source.folders(&root))
    }

    pub fn discover(&self) -> Discovery {
        self.source.discover(&self.scope(), &self.environment)
    }

    pub fn keys(&self) -> Vec<String> {
        let mut keys: Vec<_> = self.discover().sessions.into_iter().map(|found| found.key).collect();
        keys.sort();
        keys
    }

    pub fn find(&self, key: &str) -> Found {
        let found = self.discover().sessions.into_iter().find(|found| found.key == key);
        found.unwrap_or_else(|| panic!("no {key} among {:?}", self.keys()))
    }

    pub fn only(&self) -> Found {
        let [found] = self.discover().sessions.try_into().unwrap();
        found
    }

    pub fn read(&self, found: &Found) -> Stored {
        let mut stored = Stored::default();
        self.read_into(found, &mut stored).unwrap();
        stored
    }

    pub fn read_only(&self) -> Stored {
        self.read(&self.only())
    }

    /// One read, from the checkpoint if there is one.
    pub fn read_into(&self, found: &Found, stored: &mut Stored) -> Result<(), ReadError> {
        let checkpoint = stored.checkpoint.take();
        stored.sent = 0;
        let reading = self.source.read(&self.scope(), found, checkpoint.as_deref(), stored)?;
        stored.summaries.extend(reading.titles_by_message);
        (stored.facts, stored.checkpoint) = (reading.facts, reading.checkpoint);
        Ok(())
    }

    /// Catches up as the library does, and says whether that took a full read.
    pub fn sync(&self, found: &Found, stored: &mut Stored) -> bool {
        match self.read_into(found, stored) {
            Ok(()) => return false,
            Err(ReadError::Rewritten | ReadError::NeedsFullRead) => *stored = self.read(found),
            Err(error) => panic!("{error:?}"),
        }
        true
    }
}

#[derive(Debug, Default)]
pub struct Stored {
    /// Each with whether it is live.
    pub messages: Vec<(Message, bool)>,
    pub partial: Vec<String>,
    pub turns: BTreeMap<String, TurnEnd>,
    pub usage: BTreeMap<String, Usage>,
    pub problems: Vec<Problem>,
    pub summaries: Vec<(String, String)>,
    pub facts: Facts,
    pub checkpoint: Option<Vec<u8>>,
    /// Messages in the latest read.
    pub sent: usize,
    pub is_survey: bool,
}

impl Stored {
    pub fn live(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(|(_, is_live)| *is_live).map(|(message, _)| message)
    }

    /// The live messages as `kind: part | part`.
    pub fn said(&self) -> Vec<String> {
        self.live().map(describe).collect()
    }

    pub fn retracted(&self) -> Vec<String> {
        self.messages.iter().filter(|(_, is_live)| !is_live).map(|(message, _)| describe(message)).collect()
    }

    pub fn prompts(&self) -> Vec<&Message> {
        self.live().filter(|message| message.kind == MessageKind::Prompt).collect()
    }

    pub fn ends(&self) -> Vec<&TurnEnd> {
        self.prompts().iter().map(|prompt| &self.turns[&prompt.id]).collect()
    }

    pub fn statuses(&self) -> Vec<TurnStatus> {
        self.ends().iter().map(|end| end.status).collect()
    }

    /// The last message of each turn.
    pub fn boundaries(&self) -> Vec<String> {
        let last = |end: &&TurnEnd| describe(self.live().find(|message| message.id == end.last_message_id).unwrap());
        self.ends().iter().map(last).collect()
    }

    pub fn causes(&self) -> Vec<Cause> {
        self.problems.iter().map(|problem| problem.cause).collect()
    }

    pub fn title(&self) -> Option<&str> {
        self.facts.title.as_ref().map(|title| title.text.as_str())
    }
}

fn describe(message: &Message) -> String {
    let texts: Vec<_> = message.parts.iter().map(|part| part.text.as_str()).collect();
    format!("{}: {}", message.kind, texts.join(" | "))
}

impl Sink for Stored {
    fn message(&mut self, message: Message) -> ControlFlow<()> {
        self.sent += 1;
        match self.messages.iter_mut().find(|(known, _)| known.id == message.id) {
            Some(known) => *known = (message, true),
            None => self.messages.push((message, true)),
        }
        ControlFlow::Continue(())
    }

    fn partial_message(&mut self, message: Message) -> ControlFlow<()> {
        self.partial.push(message.id.clone());
        self.message(message)
    }

    fn retract(&mut self, message_id: &str) {
        self.messages.iter_mut().find(|(known, _)| known.id == message_id).expect("a message that was sent").1 = false;
    }

    fn turn_end(&mut self, end: TurnEnd) {
        self.turns.insert(end.prompt_id.clone(), end);
    }

    fn usage(&mut self, response_id: &str, _: Option<&str>, usage: Usage) {
        self.usage.insert(response_id.to_owned(), usage);
    }

    fn problem(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    fn is_survey(&self) -> bool {
        self.is_survey
    }
}
