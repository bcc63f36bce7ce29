//! Compares what a reader sends with what the library holds, by message identity, and decides order keys.

use std::collections::HashMap;

use anyhow::Result;
use threadkeep_model::{Message, MessageKind};

use super::batch::{Content, Write};
use crate::store::Store;
use crate::store::events::{ORDER_STEP, Outline};
use crate::store::messages::{MessageRow, Messages};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Only what follows the checkpoint is sent.
    Append,
    /// All of the session's own source is sent, and it has the last word.
    Full,
    /// All of another copy is sent, perhaps an old one. It may add messages, and changes none.
    Copy,
}

struct Known {
    /// `None` until a new message has been placed.
    ord: Option<i64>,
    digest: i64,
    stored_retracted: bool,
    retracted: bool,
    sent: bool,
    moved: bool,
    /// Different content, held back in case the source goes on to restore what is stored.
    revised: Option<Box<Message>>,
}

impl From<MessageRow> for Known {
    fn from(MessageRow { ord, digest, retracted, .. }: MessageRow) -> Self {
        Self {
            ord: Some(ord),
            digest,
            stored_retracted: retracted,
            retracted,
            sent: false,
            moved: false,
            revised: None,
        }
    }
}

pub struct Comparison<'a> {
    store: &'a Store,
    session: Option<i64>,
    mode: Mode,
    known: HashMap<i64, Known>,
    stored_ords: Vec<i64>,
    last_ord: i64,
    /// Of the message that the source sent last.
    previous_ord: i64,
    last_subject: Option<i64>,
    /// New messages. Their place depends on whether a known one follows.
    unplaced: Vec<(Outline, crate::store::blocks::Slot)>,
    content: Content,
}

impl<'a> Comparison<'a> {
    pub fn new(store: &'a Store, session: Option<i64>, mode: Mode) -> Result<Self> {
        let (rows, last_ord, last_subject) = match session {
            None => (Vec::new(), 0, None),
            Some(session) => store.read(|db| {
                let messages = Messages::now(db, session);
                Ok(match mode {
                    Mode::Append => (
                        Vec::new(),
                        messages.last_ord()?,
                        messages.without_context().before(i64::MAX, 1)?.pop().map(|row| row.subject),
                    ),
                    Mode::Full | Mode::Copy => (messages.all()?, messages.last_ord()?, None),
                })
            })?,
        };
        Ok(Self {
            store,
            session,
            mode,
            stored_ords: rows.iter().map(|row| row.ord).collect(),
            known: rows.into_iter().map(|row| (row.subject, row.into())).collect(),
            last_ord,
            previous_ord: i64::MIN,
            last_subject,
            unplaced: Vec::new(),
            content: Content::default(),
        })
    }

    pub fn message(&mut self, message: Message, may_replace: bool) -> Result<()> {
        let outline = Outline::of(&message);
        self.last_subject = (message.kind != MessageKind::Context).then_some(outline.subject).or(self.last_subject);
        let mode = self.mode;
        let Some(known) = self.look_up(outline.subject)? else {
            self.unplaced.push((outline, self.content.blocks.push(&message)?));
            let row = Known {
                ord: None,
                digest: outline.digest,
                stored_retracted: false,
                retracted: false,
                sent: true,
                moved: false,
                revised: None,
            };
            self.known.insert(outline.subject, row);
            return Ok(());
        };
        let is_first_sight = !std::mem::replace(&mut known.sent, true);
        if mode != Mode::Copy {
            known.retracted = false;
            if may_replace {
                known.revised = (known.digest != outline.digest).then(|| Box::new(message));
            }
        }
        if let Some(ord) = known.ord.filter(|_| is_first_sight && mode != Mode::Append) {
            self.pass(outline.subject, ord);
        }
        Ok(())
    }

    pub fn retract(&mut self, subject: i64) -> Result<()> {
        let mode = self.mode;
        if let Some(known) = self.look_up(subject)? {
            // A copy may still say that a message which only it holds was rewound.
            known.retracted |= mode != Mode::Copy || known.ord.is_none();
        }
        Ok(())
    }

    /// Of the last message that is shown.
    pub fn last_subject(&self) -> Option<i64> {
        self.last_subject
    }

    pub fn is_heavy(&self) -> bool {
        super::batch::is_heavy(self.content.blocks.compressed_bytes(), self.content.writes.len() + self.unplaced.len())
    }

    /// The new messages so far.
    pub fn take(&mut self) -> Content {
        self.place_at_end();
        std::mem::take(&mut self.content)
    }

    /// The remaining new messages, and all upserts and retractions.
    pub fn finish(mut self, was_read_whole: bool) -> Result<Content> {
        self.place_at_end();
        // A file that is empty or partly unreadable proves nothing about what it lacks.
        let retracts_unsent = was_read_whole && self.mode == Mode::Full && self.known.values().any(|known| known.sent);
        let mut known: Vec<_> =
            self.known.into_iter().filter_map(|(key, known)| Some((known.ord?, key, known))).collect();
        known.sort_unstable_by_key(|&(ord, ..)| ord);
        for (ord, subject, mut known) in known {
            if let Some(message) = known.revised {
                let (outline, slot) = (Outline::of(&message), self.content.blocks.push(&message)?);
                self.content.writes.push(Write::Put { outline, slot, ord, replaces: true });
                (known.stored_retracted, known.moved) = (false, false);
            }
            let retracted = known.retracted || (retracts_unsent && !known.sent);
            if retracted != known.stored_retracted || known.moved {
                self.content.writes.push(Write::Restate { subject, ord, retracted });
            }
        }
        Ok(self.content)
    }

    fn look_up(&mut self, subject: i64) -> Result<Option<&mut Known>> {
        if let Some(session) = self.session.filter(|_| self.mode == Mode::Append && !self.known.contains_key(&subject))
            && let Some(row) = self.store.read(|db| Messages::now(db, session).find(subject))?
        {
            self.known.insert(subject, row.into());
        }
        Ok(self.known.get_mut(&subject))
    }

    /// The source reached a stored message: new ones sent before it go in front of it.
    fn pass(&mut self, subject: i64, ord: i64) {
        let count = self.unplaced.len() as i64;
        let below = self.stored_ords[..self.stored_ords.partition_point(|&stored| stored < ord)].last().copied();
        let floor = below.unwrap_or(ord - (count + 1) * ORDER_STEP).max(self.previous_ord);
        if ord - floor > count {
            self.place(floor, (ord - floor) / (count + 1));
            self.previous_ord = ord;
            return;
        }
        self.place_at_end();
        if let Some(known) = self.known.get_mut(&subject).filter(|_| self.mode == Mode::Full) {
            self.last_ord += ORDER_STEP;
            (known.ord, known.moved, self.previous_ord) = (Some(self.last_ord), true, self.last_ord);
        }
    }

    fn place_at_end(&mut self) {
        self.place(self.last_ord, ORDER_STEP);
        self.last_ord = self.last_ord.max(self.previous_ord);
    }

    fn place(&mut self, mut ord: i64, step: i64) {
        for (outline, slot) in self.unplaced.drain(..) {
            ord += step;
            self.previous_ord = ord;
            self.known.entry(outline.subject).and_modify(|known| known.ord = Some(ord));
            self.content.writes.push(Write::Put { outline, slot, ord, replaces: false });
        }
    }
}
