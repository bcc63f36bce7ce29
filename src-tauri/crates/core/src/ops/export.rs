//! Conversations out of the library, as Markdown, HTML or JSON.

use std::io::Write;

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;
use threadkeep_export::{Exporter, file_stem};
use threadkeep_model::api::*;
use threadkeep_model::{Error, ErrorCode, Message};

use super::export_destination::{Durable, ExportDestination};
use super::resolve::{self, Resolved};
use super::{bulk, summary};
use crate::failure::{Blame, classify, invalid};
use crate::library::Core;
use crate::pipeline;
use crate::store::blocks::BlockReader;
use crate::store::messages::Messages;
use crate::store::{events, sessions, steps};
use crate::{Client, Library, ids};

const BATCH_ROWS: u32 = 256;
const BATCH_BYTES: usize = 2 << 20;

/// Whole messages, each with whether it was rewound.
type Batch = Vec<(Message, bool)>;

pub fn export_sessions(Client { core, .. }: &Client, params: ExportSessions) -> Result<ExportReport> {
    let operation_id = params.operation_id.clone().unwrap_or_else(|| ids::operation_id("export"));
    steps::validate_id(&operation_id)?;
    let run = || {
        let destination = ExportDestination::of(core, &params)?;
        let (sessions, mut failures) = bulk::resolve_all(core, &params.selection, |_, _| {})?;
        let is_one = sessions.len() + failures.len() == 1;
        ensure!(is_one || params.file.is_none(), invalid("A file holds one conversation. Name a folder instead."));
        let (style, mut files) = (Style::new(params.format, params.options.unwrap_or_default()), Vec::new());
        let write_draft = |(done, session)| (done, session, draft(core, session, &style, &destination));
        pipeline::in_order((1..).zip(&sessions), write_draft, |(done, session, draft)| {
            match draft.and_then(|draft| publish(draft, &style, &destination)) {
                Ok(file) => files.push(file),
                Err(failure) => failures.push(summary::failure(session, classify(failure))),
            }
            bulk::report_step(core, &operation_id, done, sessions.len());
            Ok(())
        })?;
        if !files.is_empty() {
            destination.finish()?;
        }
        let masked_secrets = files.iter().map(|file| file.masked_secrets).fold(0, u32::saturating_add);
        Ok(ExportReport { operation_id: operation_id.clone(), files, masked_secrets, failures })
    };
    run().during(&operation_id)
}

impl Library {
    /// Streams one conversation into `out`. The inner result is that of writing: the number of secrets masked.
    pub fn export_to(
        &self,
        out: &mut dyn Write,
        target: &Target,
        format: ExportFormat,
        options: ExportOptions,
    ) -> Result<std::io::Result<u32>, Error> {
        let export = |session: &Resolved| match write(&self.0, session, &Style::new(format, options), out) {
            Ok((_, masked)) => Ok(Ok(masked)),
            Err(failure) => failure.downcast().map(Err),
        };
        resolve::on(&self.0, target, export).map_err(classify)
    }
}

struct Style {
    format: ExportFormat,
    options: ExportOptions,
    zone: TimeZone,
}

impl Style {
    fn new(format: ExportFormat, options: ExportOptions) -> Self {
        Self { format, options, zone: TimeZone::system() }
    }
}

struct Draft {
    file: Durable,
    summary: SessionSummary,
    masked_secrets: u32,
}

fn draft(core: &Core, session: &Resolved, style: &Style, destination: &ExportDestination) -> Result<Draft> {
    let mut file = destination.draft()?;
    let (summary, masked_secrets) = write(core, session, style, file.as_file_mut())?;
    Ok(Draft { file: Durable::new(file)?, summary, masked_secrets })
}

fn publish(
    Draft { file, summary, masked_secrets }: Draft,
    style: &Style,
    to: &ExportDestination,
) -> Result<ExportedFile> {
    let path = to.publish(file, &file_stem(&summary, style.options, &style.zone), style.format.extension())?;
    Ok(ExportedFile { target_key: summary.target_key, path: path.to_string_lossy().into_owned(), masked_secrets })
}

/// Writes one snapshot. No transaction is open while `out` is written to, as a pager may hold that up for hours.
fn write(core: &Core, resolved: &Resolved, style: &Style, out: &mut dyn Write) -> Result<(SessionSummary, u32)> {
    let (generation, summary, snapshot) = core.store.read(|db| {
        let session = sessions::get(db, resolved.id)?;
        Ok((session.storage_generation, summary::summary(db, session)?, events::latest(db)?))
    })?;
    let mut exporter = Exporter::begin(out, &summary, style.format, style.options, &style.zone)?;
    let read = |send: &mut dyn FnMut(Batch) -> Result<()>| {
        let mut after = i64::MIN;
        loop {
            let batch = core.store.read(|db| {
                ensure!(sessions::get(db, resolved.id)?.storage_generation == generation, ErrorCode::TargetChanged);
                next_batch(Messages::at(db, resolved.id, snapshot).without_context(), &mut after)
            })?;
            if batch.is_empty() {
                return Ok(());
            }
            send(batch)?;
        }
    };
    let mut render =
        |batch: Batch| Ok(batch.into_iter().try_for_each(|(message, rewound)| exporter.message(message, rewound))?);
    if summary.bytes > BATCH_BYTES as u64 { pipeline::ahead(read, render) } else { read(&mut render) }?;
    Ok((summary, exporter.finish()?))
}

/// Moves `after` past the batch.
fn next_batch(messages: Messages, after: &mut i64) -> Result<Batch> {
    let (mut blocks, mut batch, mut bytes) = (BlockReader::new(messages.db), Vec::new(), 0);
    for row in messages.after(*after, BATCH_ROWS)? {
        let message = blocks.whole(row.place)?;
        bytes += message.parts.iter().map(|part| part.text.len()).sum::<usize>();
        batch.push((message, row.retracted));
        *after = row.ord;
        if bytes >= BATCH_BYTES {
            break;
        }
    }
    Ok(batch)
}
