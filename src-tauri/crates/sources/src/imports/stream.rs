//! Reads an export's lists object by object.

use std::io::Read;
use std::sync::mpsc::SyncSender;

use serde_json::value::RawValue;
use threadkeep_model::{Cause, Problem};

use super::assets::Assets;
use super::package::{Item, Package};
use super::plain::{Keys, List};
use super::record::{Record, Wrapper};
use super::values::{self, MAX_VALUES};
use super::{ImportError, Imported, chatgpt, claude_ai};
use crate::reading::files::MAX_RECORD_BYTES;
use crate::reading::json::{self, Content};
use crate::reading::lines::MAX_PROBLEMS;
use crate::reading::objects::Objects;

const PROGRESS_STEP: u64 = 256 << 10;

pub enum Event {
    Conversation(Box<Imported>),
    Problem(Problem),
    Progress { done_bytes: u64, total_bytes: u64 },
}

pub fn run(package: &Package, events: &SyncSender<Event>) -> Result<(), ImportError> {
    let total_bytes = package.lists.iter().map(|item| item.size).sum();
    let (mut done_bytes, mut best) = (0, Finding::Nothing);
    let send = |event| events.send(event).map_err(|_| ImportError::Stopped);
    send(Event::Progress { done_bytes, total_bytes })?;
    package.problems.iter().take(MAX_PROBLEMS).try_for_each(|problem| send(Event::Problem(problem.clone())))?;
    for item in &package.lists {
        let (keys, list) = (Keys::new(&item.path), List::default());
        let mut stream =
            Stream { package, item, send: &send, keys, list, list_bytes: 0, list_values: 0, line: 1, problems: 0 };
        let progress =
            |offset: u64| send(Event::Progress { done_bytes: done_bytes + offset.min(item.size), total_bytes });
        best = best.max(package.with(item, |input| stream.read(input, progress))?);
        done_bytes += item.size;
        send(Event::Progress { done_bytes, total_bytes })?;
    }
    match best {
        Finding::KnownShape => Ok(()),
        Finding::InvalidJson => Err(ImportError::InvalidJson),
        Finding::Nothing if package.has_manifest => Err(ImportError::DownloadManifest),
        Finding::Nothing => Err(ImportError::Unrecognised),
    }
}

/// The most that a file was found to hold.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Nothing,
    InvalidJson,
    KnownShape,
}

struct Stream<'a> {
    package: &'a Package,
    item: &'a Item,
    send: &'a dyn Fn(Event) -> Result<(), ImportError>,
    keys: Keys,
    /// The messages that stand in the file by themselves, which make one conversation.
    list: List,
    list_bytes: usize,
    list_values: usize,
    line: u64,
    problems: usize,
}

enum Verdict {
    Taken,
    /// Not meant as a conversation or a message, such as `{}`.
    Junk,
    Broken,
}

impl Stream<'_> {
    fn read(
        &mut self,
        input: &mut dyn Read,
        progress: impl Fn(u64) -> Result<(), ImportError>,
    ) -> Result<Finding, ImportError> {
        let (mut objects, mut best, mut reported) = (Objects::new(input), Finding::Nothing, 0);
        while let Some(outcome) = objects.next()? {
            self.line = objects.line;
            let verdict = match outcome {
                Ok(()) => Ok(self.take(&json::decode(objects.latest()), true)?),
                Err(cause) => Err(cause),
            };
            match verdict {
                Ok(Verdict::Taken) => {
                    objects.accept();
                    best = Finding::KnownShape;
                }
                Ok(Verdict::Broken) if !objects.is_lost() => self.report(Cause::BrokenRecord)?,
                Ok(_) => {}
                Err(cause) => {
                    if cause == Cause::BrokenRecord && objects.has_met_a_key() {
                        best = best.max(Finding::InvalidJson);
                    }
                    self.report(cause)?;
                }
            }
            while objects.offset >= reported + PROGRESS_STEP {
                reported += PROGRESS_STEP;
                progress(reported)?;
            }
        }
        let list = std::mem::take(&mut self.list).finish(Record::default(), &mut self.keys);
        self.deliver(list)?;
        Ok(best)
    }

    fn take(&mut self, json: &str, is_outermost: bool) -> Result<Verdict, ImportError> {
        if values::are_too_many(json) {
            return match serde_json::from_str(json) {
                Ok(Wrapper { conversations }) if is_outermost => self.take_wrapped(conversations),
                _ => self.report(Cause::RecordTooLarge).map(|()| Verdict::Taken),
            };
        }
        let Ok(mut record) = serde_json::from_str::<Record>(json) else { return Ok(Verdict::Broken) };
        let mut is_damaged = false;
        let conversation = if record.mapping.is_some() {
            let mut assets = Assets::new(self.package);
            let conversation = chatgpt::conversation(record, &mut assets);
            assets
                .problems
                .into_iter()
                .take(MAX_PROBLEMS)
                .try_for_each(|problem| (self.send)(Event::Problem(problem)))?;
            conversation
        } else if record.chat_messages.is_some() {
            claude_ai::conversation(record)
        } else if let Content::List(messages) = std::mem::take(&mut record.messages) {
            let mut list = List::default();
            let taken = messages
                .iter()
                .filter(|json| serde_json::from_str(json.get()).is_ok_and(|said| list.push(said)))
                .count();
            if taken == 0 {
                return Ok(if messages.is_empty() { Verdict::Junk } else { Verdict::Broken });
            }
            is_damaged = taken < messages.len();
            list.finish(record, &mut self.keys)
        } else if let Some(all) = record.conversations.filter(|all| is_outermost && all.get().starts_with(['[', '{'])) {
            return self.take_wrapped(all);
        } else {
            return self.take_message(record, json);
        };
        if is_damaged {
            self.report(Cause::BrokenRecord)?;
        }
        self.deliver(conversation).map(|()| Verdict::Taken)
    }

    fn take_wrapped(&mut self, conversations: &RawValue) -> Result<Verdict, ImportError> {
        let (mut objects, mut verdict) = (Objects::new(conversations.get().as_bytes()), Verdict::Junk);
        while let Some(outcome) = objects.next()? {
            match outcome.map_or(Ok(Verdict::Broken), |()| self.take(&json::decode(objects.latest()), false))? {
                Verdict::Taken => {
                    objects.accept();
                    verdict = Verdict::Taken;
                }
                Verdict::Broken => self.report(Cause::BrokenRecord)?,
                Verdict::Junk => {}
            }
        }
        Ok(verdict)
    }

    fn take_message(&mut self, record: Record, json: &str) -> Result<Verdict, ImportError> {
        let is_junk = [&record.role, &record.title, &record.uuid].iter().all(|text| text.is_empty())
            && matches!(record.content, Content::Absent);
        if !self.list.push(record) {
            return Ok(if is_junk { Verdict::Junk } else { Verdict::Broken });
        }
        self.list_bytes += json.len();
        self.list_values += values::count(json);
        if self.list_bytes > MAX_RECORD_BYTES || self.list_values > MAX_VALUES {
            Err(ImportError::TooLarge)
        } else {
            Ok(Verdict::Taken)
        }
    }

    fn deliver(&self, conversation: Option<Imported>) -> Result<(), ImportError> {
        conversation.map_or(Ok(()), |conversation| (self.send)(Event::Conversation(Box::new(conversation))))
    }

    fn report(&mut self, cause: Cause) -> Result<(), ImportError> {
        self.problems += 1;
        if self.problems > MAX_PROBLEMS {
            Ok(())
        } else {
            (self.send)(Event::Problem(Problem::at_line(&self.item.path, self.line, cause)))
        }
    }
}
