//! The log: causes of failures, in the library folder. Never conversation text or keys.

use threadkeep_model::text;
use threadkeep_sources::Environment;
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::debug_fn;
use tracing_subscriber::prelude::*;

use crate::folder::Folder;

const MAX_CAUSE_CHARS: usize = 1000;

/// Does nothing if the folder cannot be written; opening the library then reports why.
pub fn init(environment: &Environment) {
    let Ok(folder) = Folder::prepare(environment) else { return };
    if !folder.is_writable() {
        return;
    }
    let builder = RollingFileAppender::builder().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(7);
    let Ok(file) = builder.build(folder.logs()) else { return };
    // Other crates may log request bodies or indexed words, so only ours are heard.
    let ours = Targets::new().with_target("threadkeep", Level::INFO);
    let fields = debug_fn(|writer, field, value| match (field.name(), unquoted(&format!("{value:?}"))) {
        ("message", text) => write!(writer, "{text}"),
        (name, text) => write!(writer, "{name}={text}"),
    });
    let layer = tracing_subscriber::fmt::layer().fmt_fields(fields.delimited(" "));
    let layer = layer.with_ansi(false).log_internal_errors(false).with_writer(file).with_filter(ours);
    let _ = tracing_subscriber::registry().with(layer).try_init();
}

/// Parsers quote what they could not read, and a file's name may be a title, so all that is quoted is left out.
fn unquoted(cause: &str) -> String {
    let quotes = ['"', '`'];
    let kept = match cause.find(quotes).zip(cause.rfind(quotes)) {
        Some((first, last)) if first < last => format!("{}…{}", &cause[..=first], &cause[last..]),
        _ => cause.to_owned(),
    };
    text::one_line(&kept, MAX_CAUSE_CHARS)
}
