//! Chooses what goes into an export, masks it, and hands it to the format.

use std::borrow::Cow;
use std::io::{BufWriter, Result, Write};

use jiff::tz::TimeZone;
use threadkeep_model::api::{ExportFormat, ExportOptions, SessionSummary, ToolDetail};
use threadkeep_model::{Message, MessageKind, Part, PartKind};

use crate::heading::Heading;
use crate::html::Html;
use crate::json::Json;
use crate::markdown::Markdown;
use crate::outline::Outline;
use crate::{readable, secrets};

const BUFFER_BYTES: usize = 256 * 1024;

/// One conversation on its way out. It holds little more than the message that it was last given.
pub struct Exporter<'a> {
    document: Box<dyn Document + 'a>,
    format: ExportFormat,
    options: ExportOptions,
    masked: usize,
}

pub trait Document {
    fn message(&mut self, message: Message, rewound: bool) -> Result<()>;
    fn finish(&mut self) -> Result<()>;
}

impl<'a> Exporter<'a> {
    /// Writes the heading. The readable formats show times in `zone`.
    pub fn begin(
        out: &'a mut dyn Write,
        session: &SessionSummary,
        format: ExportFormat,
        options: ExportOptions,
        zone: &TimeZone,
    ) -> Result<Self> {
        let out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let (heading, masked) = Heading::of(session, options.mask_secrets != Some(false));
        let document: Box<dyn Document> = match format {
            ExportFormat::Markdown => Box::new(Outline::begin(Markdown(out), &heading, zone)?),
            ExportFormat::Html => Box::new(Outline::begin(Html::new(out), &heading, zone)?),
            ExportFormat::Json => Box::new(Json::begin(out, &heading)?),
        };
        Ok(Self { document, format, options, masked })
    }

    /// Takes messages in reading order.
    pub fn message(&mut self, mut message: Message, rewound: bool) -> Result<()> {
        let tools = self.options.tools.unwrap_or_default();
        let is_left_out = message.kind == MessageKind::Context
            || (message.kind == MessageKind::ToolOutput && tools != ToolDetail::Full)
            || (rewound && self.options.rewound != Some(true));
        message.parts.retain(|part| match part.kind {
            PartKind::Text => !part.text.trim().is_empty(),
            PartKind::Reasoning => self.options.reasoning != Some(false) && !part.text.trim().is_empty(),
            PartKind::ToolCall => tools != ToolDetail::None,
            PartKind::ToolResult => tools == ToolDetail::Full,
            PartKind::Image => true,
        });
        if is_left_out || (message.parts.is_empty() && message.kind == MessageKind::Reply) {
            return Ok(());
        }
        message.parts.iter_mut().filter(|part| part.kind != PartKind::Image).for_each(|part| self.prepare(part));
        self.document.message(message, rewound)
    }

    /// Ends and flushes the document. Returns how many secrets were masked.
    pub fn finish(mut self) -> Result<u32> {
        self.document.finish()?;
        Ok(self.masked.try_into().unwrap_or(u32::MAX))
    }

    fn prepare(&mut self, part: &mut Part) {
        let masks = self.options.mask_secrets != Some(false);
        // JSON keeps text exact, unless colours, such as those of `grep`, could be splitting a secret.
        let may_hide_secret = || masks && part.text.contains('\x1b') && secrets::are_in(&readable(&part.text));
        if self.format != ExportFormat::Json || may_hide_secret() {
            make_readable(part);
        }
        if masks {
            self.masked += secrets::mask_part(part);
        }
    }
}

fn make_readable(part: &mut Part) {
    let Cow::Owned(cleaned) = readable(&part.text) else { return };
    if part.arguments.is_empty() {
        part.text = cleaned;
        return;
    }
    let text = std::mem::take(&mut part.text);
    for argument in std::mem::take(&mut part.arguments) {
        let value = text.get(argument.start..argument.end).unwrap_or_default();
        part.push_argument(&readable(&argument.name), &readable(value), argument.is_json);
    }
}
