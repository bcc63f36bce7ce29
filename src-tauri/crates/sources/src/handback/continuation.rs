//! "Continue in": what every agent's new session goes through.

use std::path::Path;

use threadkeep_model::Message;

use super::ResumeCommand;
use crate::Found;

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
    /// Texts whose middle was cut, with a note in its place.
    pub shortened: usize,
    /// Whole turns before the part that was kept. The first prompt says so.
    pub earlier_turns: usize,
    /// The summary of the last compaction stands in for the turns before it.
    pub starts_from_compaction: bool,
}
