//! A progress bar on standard error, for work that turns out to be long. Hidden when that is no terminal.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use threadkeep_core::Client;
use threadkeep_model::api::{NoParams, Progress};

const TICK: Duration = Duration::from_millis(150);

/// Shows how far reading and indexing are while `work` runs, and otherwise a spinner with `label`.
pub fn during<T>(client: &Client, label: &'static str, work: impl FnOnce() -> T) -> T {
    if !console::Term::stderr().is_term() {
        return work();
    }
    let (working, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::no_length();
            while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let status = client.sync_status(NoParams {}).unwrap_or_default();
                let reading = status.reading.map(|progress| ("Reading", progress));
                show(&bar, label, reading.or(status.indexing.map(|progress| ("Indexing", progress))));
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work()
    })
}

fn show(bar: &ProgressBar, label: &'static str, stage: Option<(&'static str, Progress)>) {
    let template = if stage.is_some() { "{spinner} {msg:9} {wide_bar} {percent:>3}%" } else { "{spinner} {msg}" };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    let (label, Progress { done, total }) = stage.unwrap_or((label, Progress { done: 0, total: 0 }));
    bar.set_message(label);
    bar.update(|state| {
        state.set_len(total.max(1).into());
        state.set_pos(done.into());
    });
}
