//! The log: causes of failures, in the library folder. Never conversation text or keys.

use threadkeep_sources::Environment;
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::folder::Folder;

/// Does nothing if the folder cannot be written; opening the library then reports why.
pub fn init(environment: &Environment) {
    let Ok(folder) = Folder::prepare(environment) else { return };
    if std::fs::create_dir_all(folder.logs()).is_err() {
        return;
    }
    let builder = RollingFileAppender::builder().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(7);
    let Ok(file) = builder.build(folder.logs()) else { return };
    // Other crates may log request bodies or indexed words, so only ours are heard.
    let ours = Targets::new().with_target("threadkeep", Level::INFO);
    let layer = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(file).with_filter(ours);
    let _ = tracing_subscriber::registry().with(layer).try_init();
}
