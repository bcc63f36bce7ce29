//! A stored message as a page shows it: bounded, with a capability for whatever was left out.

use anyhow::Result;
use threadkeep_model::api::{MessageView, PartView};
use threadkeep_model::{MessageKind, PartKind};

use super::content::{self, Capability};
use super::{summary, turns};
use crate::library::Core;
use crate::store::blocks::BlockReader;
use crate::store::body::Body;
use crate::store::messages::{MessageRow, Messages};
use crate::store::problems::Tally;
use crate::store::sessions::{self, Session};
use crate::token::Seal;

/// Tool text is folded, so a page carries only enough of it for a glance.
const TOOL_BYTES: usize = 4096;
const MESSAGE_BYTES: usize = 256 * 1024;

pub struct Viewer<'a> {
    messages: Messages<'a>,
    blocks: BlockReader<'a>,
    seal: Seal,
    subagents: Vec<Session>,
    unreadable_spots: Vec<i64>,
}

impl<'a> Viewer<'a> {
    pub fn new(core: &Core, session: &Session, messages: Messages<'a>) -> Result<Self> {
        let (seal, subagents) = (content::seal(core, session)?, sessions::subagents(messages.db, session.id)?);
        let troubled = session.address.as_ref().filter(|_| session.problems > 0);
        let unreadable_spots =
            troubled.map(|address| Tally::load(messages.db, address)).transpose()?.unwrap_or_default().spots();
        Ok(Self { messages, blocks: BlockReader::new(messages.db), seal, subagents, unreadable_spots })
    }

    pub fn view(&mut self, row: &MessageRow) -> Result<MessageView> {
        let Body { message, sizes, place } = self.blocks.body(row.place)?;
        let turn = (message.kind == MessageKind::Prompt).then(|| turns::state(&self.messages, row, &message.id));
        let (mut parts, mut room) = (Vec::new(), MESSAGE_BYTES);
        for ((index, mut part), size) in (0..).zip(message.parts).zip(sizes) {
            let is_call = part.kind == PartKind::ToolCall;
            let summary = is_call.then(|| part.call_summary());
            let limit = if is_call || part.kind == PartKind::ToolResult { room.min(TOOL_BYTES) } else { room };
            part.text.truncate(part.text.floor_char_boundary(limit));
            room -= part.text.len();
            let capability = Capability(place.block, place.offset, index);
            let started =
                |child: &&Session| is_call && child.parent_call.is_some() && child.parent_call == part.call_id;
            parts.push(PartView {
                kind: part.kind,
                bytes: size as u64,
                content: (part.text.len() < size).then(|| self.seal.close(&capability)).transpose()?,
                subagent: self.subagents.iter().find(started).map(summary::link),
                summary,
                text: part.text,
                name: part.name,
                call_id: part.call_id,
                is_error: part.is_error,
            });
        }
        Ok(MessageView {
            role: message.kind.role(),
            kind: message.kind,
            at: message.at,
            retracted: row.retracted,
            unreadable_after: self.unreadable_spots.contains(&row.subject),
            turn: turn.transpose()?,
            parts,
            id: message.id,
            model: message.model,
        })
    }
}
