//! The shape that the readable formats share: sections by speaker, and each tool call together with its result.

use std::io::Result;

use jiff::tz::TimeZone;
use threadkeep_model::{Message, MessageKind, Part, PartKind};

use crate::exporter::Document;
use crate::heading::{Heading, local_time};
use crate::untrusted::one_line;

/// Calls wait for their results only up to these, so that memory stays bounded.
const WAITING_CALLS: usize = 64;
const WAITING_BYTES: usize = 4 << 20;

/// How one format writes each piece. Labels are single lines, and still untrusted.
pub trait Page {
    fn begin(&mut self, title: &str, facts: &str) -> Result<()>;
    fn section(&mut self, section: Section, time: Option<&str>) -> Result<()>;
    fn prose(&mut self, markdown: &str) -> Result<()>;
    fn verbatim(&mut self, text: &str) -> Result<()>;
    fn reasoning(&mut self, markdown: &str) -> Result<()>;
    /// At least one of `call` and `result` is present.
    fn tool(&mut self, name: &str, call: Option<&Part>, result: Option<&Part>) -> Result<()>;
    fn image(&mut self, media_type: &str, base64: &str) -> Result<()>;
    fn finish(&mut self) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Section {
    pub kind: MessageKind,
    pub rewound: bool,
}

impl Section {
    pub fn label(self) -> String {
        let speaker = match self.kind {
            MessageKind::Prompt | MessageKind::Instruction => "User",
            MessageKind::Reply | MessageKind::ToolOutput => "Assistant",
            MessageKind::Command => "Command",
            MessageKind::Context => "Context",
            MessageKind::Compaction => "Earlier history summarised",
            MessageKind::Interrupt => "Interrupted",
            MessageKind::Failure => "Request failed",
        };
        if self.rewound { format!("{speaker} (rewound)") } else { speaker.to_owned() }
    }
}

pub struct Outline<P> {
    page: P,
    zone: TimeZone,
    section: Option<Section>,
    waiting: Vec<Part>,
}

impl<P: Page> Outline<P> {
    pub fn begin(mut page: P, heading: &Heading, zone: &TimeZone) -> Result<Self> {
        page.begin(&one_line(&heading.title), &one_line(&heading.facts(zone)))?;
        Ok(Self { page, zone: zone.clone(), section: None, waiting: Vec::new() })
    }

    fn part(&mut self, part: Part, kind: MessageKind) -> Result<()> {
        match part.kind {
            PartKind::ToolCall => {
                let held: usize = self.waiting.iter().map(|call| call.text.len()).sum();
                if self.waiting.len() >= WAITING_CALLS || held >= WAITING_BYTES {
                    self.stop_waiting()?;
                }
                self.waiting.push(part);
                Ok(())
            }
            PartKind::ToolResult => {
                let answered = self.waiting.iter().position(|call| call.call_id == part.call_id);
                let call = answered.map(|index| self.waiting.remove(index));
                self.tool(call.as_ref(), Some(&part))
            }
            // Part of a result, so the other calls of its round go on waiting.
            PartKind::Image if kind == MessageKind::ToolOutput => self.content(&part, kind),
            _ => self.stop_waiting().and_then(|()| self.content(&part, kind)),
        }
    }

    fn content(&mut self, part: &Part, kind: MessageKind) -> Result<()> {
        match (part.kind, kind) {
            (PartKind::Image, _) => self.page.image(&one_line(part.name.as_deref().unwrap_or_default()), &part.text),
            (PartKind::Reasoning, _) => self.page.reasoning(&part.text),
            (_, MessageKind::Command | MessageKind::Failure | MessageKind::ToolOutput) => {
                self.page.verbatim(&part.text)
            }
            _ => self.page.prose(&part.text),
        }
    }

    fn tool(&mut self, call: Option<&Part>, result: Option<&Part>) -> Result<()> {
        let name = call.and_then(|call| call.name.as_deref()).map(one_line).filter(|name| !name.is_empty());
        self.page.tool(name.as_deref().unwrap_or("Tool"), call, result)
    }

    fn stop_waiting(&mut self) -> Result<()> {
        std::mem::take(&mut self.waiting).iter().try_for_each(|call| self.tool(Some(call), None))
    }
}

impl<P: Page> Document for Outline<P> {
    fn message(&mut self, message: Message, rewound: bool) -> Result<()> {
        let kind = if message.kind == MessageKind::ToolOutput { MessageKind::Reply } else { message.kind };
        let section = Section { kind, rewound };
        let goes_on = matches!(kind, MessageKind::Reply | MessageKind::Command) && self.section == Some(section);
        if !goes_on {
            self.stop_waiting()?;
            let time = message.at.and_then(|at| local_time(at, &self.zone, "%Y-%m-%d %H:%M"));
            self.page.section(section, time.as_deref())?;
            self.section = Some(section);
        }
        message.parts.into_iter().try_for_each(|part| self.part(part, message.kind))
    }

    fn finish(&mut self) -> Result<()> {
        self.stop_waiting()?;
        self.page.finish()
    }
}
