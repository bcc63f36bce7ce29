//! Conversations from a file that the user picks: a ChatGPT or Claude.ai export, or a plain list of messages.

mod archive;
mod artifacts;
mod assets;
mod blocks;
mod chatgpt;
mod citations;
mod claude_ai;
mod draft;
mod error;
mod package;
mod plain;
mod record;
mod stream;
mod tree;
mod values;
mod view;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc;

use threadkeep_model::{Agent, Message, Problem, TurnEnd};

pub use self::archive::{Archive, ArchiveEntry};
pub use self::error::ImportError;
use self::package::Package;
use self::stream::Event;
pub use self::view::View;
use crate::Facts;

/// How far the reading thread runs ahead of the sink. Each step of progress takes a place, so this bounds bytes too.
const QUEUE_LENGTH: usize = 128;

/// Streams the conversations of a ZIP, a folder or a JSON file into `sink`, one at a time.
pub fn read(path: &Path, sink: &mut dyn ImportSink) -> Result<(), ImportError> {
    std::thread::scope(|scope| {
        let (sender, events) = mpsc::sync_channel(QUEUE_LENGTH);
        let reader = scope.spawn(move || stream::run(&Package::open(path)?, &sender));
        let flow = events.into_iter().try_for_each(|event| {
            match event {
                Event::Conversation(conversation) => sink.conversation(*conversation)?,
                Event::Problem(problem) => sink.problem(problem),
                Event::Progress { done_bytes, total_bytes } => sink.progress(done_bytes, total_bytes),
            }
            ControlFlow::Continue(())
        });
        let outcome = reader.join().unwrap_or(Err(ImportError::ReadFailed));
        if flow.is_break() { Err(ImportError::Stopped) } else { outcome }
    })
}

pub trait ImportSink {
    /// On `Break`, the import ends with [`ImportError::Stopped`].
    fn conversation(&mut self, conversation: Imported) -> ControlFlow<()>;

    /// Something was skipped; the rest is still read.
    fn problem(&mut self, problem: Problem);

    /// Counts the unpacked bytes of the files that hold conversations.
    fn progress(&mut self, done_bytes: u64, total_bytes: u64);
}

/// A whole conversation as one export holds it. It has at least one message.
#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    pub agent: Agent,
    /// The same in every export of this conversation, as are the ids of its messages.
    pub key: String,
    /// Of two exports, the one with the later `updated_at` is the newer.
    pub facts: Facts,
    /// In reading order. An abandoned branch stands before what replaced it.
    pub messages: Vec<Message>,
    /// The ids of the messages that are off the live branch.
    pub retracted: Vec<String>,
    /// The ids of the messages whose image this export lacks. They never replace a stored version.
    pub partial: Vec<String>,
    pub turn_ends: Vec<TurnEnd>,
}
