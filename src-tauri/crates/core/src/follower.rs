//! The threads that keep a long-running process in step: reading, indexing, the vault, titles and hints.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use threadkeep_model::api::{Hint, SyncStatus};

use crate::bus::Notice;
use crate::handback::delivery::Deliveries;
use crate::keeping::vault;
use crate::library::Core;
use crate::search::indexer;
use crate::store::changes;
use crate::sync::watch::{self, Stir};
use crate::{ai, backup, ops, resources, sync};

/// Search scans the newest events itself, so indexing can wait for a pause and write fewer, larger segments.
const INDEXING_DELAY: Duration = Duration::from_millis(750);
/// Each round of keeping adds a frame to a growing file's copy, and tiny frames compress badly.
const KEEPING_DELAY: Duration = Duration::from_secs(2);
const RESTING_DELAY: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

type Work = Box<dyn FnOnce(&Core, &AtomicBool) + Send>;
type OnHints = Box<dyn Fn(Vec<Hint>) + Send>;

/// Drop it as the process ends: that stops its threads, every reply and every sidecar.
pub struct Follower {
    core: Arc<Core>,
    stop: Arc<AtomicBool>,
    notices: Vec<Sender<Notice>>,
    stirs: Sender<Stir>,
    threads: Vec<JoinHandle<()>>,
}

impl Follower {
    pub(crate) fn start(core: Arc<Core>, on_hints: OnHints, writes_back: bool) -> Self {
        resources::prepare_allocator();
        let stop = Arc::new(AtomicBool::new(false));
        let (stirs, stirred) = channel();
        let mut notices = Vec::new();
        let [hint_notices, index_notices, vault_notices, title_notices, backup_notices, rest_notices] =
            std::array::from_fn(|_| {
                let (sender, receiver) = channel();
                core.bus.listen(sender.clone());
                notices.push(sender);
                receiver
            });
        // Taken before any thread starts, so that no later change is missed.
        let delivered = core.store.read(changes::latest).unwrap_or_default();

        let spawn = |work: Work| {
            let (core, stop) = (core.clone(), stop.clone());
            std::thread::spawn(move || work(&core, &stop))
        };
        let to_watcher = stirs.clone();
        let threads = vec![
            spawn(Box::new(move |core, stop| watch::follow(core, to_watcher, &stirred, stop))),
            spawn(Box::new(move |core, stop| keep_indexed(core, &index_notices, stop))),
            spawn(Box::new(move |core, stop| keep_vault(core, &vault_notices, stop))),
            spawn(Box::new(move |core, _| keep_backed_up(core, &backup_notices))),
            spawn(Box::new(move |core, _| {
                if writes_back {
                    deliver_titles(core, &title_notices)
                }
            })),
            spawn(Box::new(move |core, _| rest_when_idle(core, &rest_notices))),
            spawn(Box::new(move |core, _| deliver_hints(core, delivered, &hint_notices, &on_hints))),
        ];
        Self { core, stop, notices, stirs, threads }
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        ai::shut_down(&self.core);
        self.stop.store(true, Ordering::Relaxed);
        let _ = self.stirs.send(Stir::Stop);
        for notices in &self.notices {
            let _ = notices.send(Notice::Stop);
        }
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
        if let Err(failure) = backup::if_due(&self.core) {
            tracing::error!("the backup failed: {failure:#}");
        }
    }
}

fn deliver_hints(core: &Core, mut delivered: i64, notices: &Receiver<Notice>, on_hints: &OnHints) {
    let mut shown = SyncStatus::default();
    let mut status_due: Option<Instant> = None;
    loop {
        let first = receive(notices, status_due);
        let (mut hints, mut committed) = (Vec::new(), false);
        for notice in first.into_iter().chain(notices.try_iter()) {
            match notice {
                Notice::Passing(hint) => {
                    hints.push(hint);
                    continue;
                }
                Notice::Committed => committed = true,
                Notice::Progressed => {}
                Notice::Used => continue,
                Notice::Stop => {
                    hints.extend(committed_hints(core, &mut delivered));
                    return on_hints(hints);
                }
            }
            status_due.get_or_insert_with(|| Instant::now() + PROGRESS_INTERVAL);
        }
        if committed {
            if let Err(failure) = ai::stop_where_inactive(core) {
                tracing::error!("a chat could not be closed: {failure:#}");
            }
            hints.extend(committed_hints(core, &mut delivered));
        }
        if status_due.take_if(|due| *due <= Instant::now()).is_some()
            && let Ok(status) = sync::status(core)
            && status != shown
        {
            shown = status.clone();
            hints.push(Hint::SyncProgress(status));
        }
        if !hints.is_empty() {
            on_hints(hints);
        }
    }
}

fn committed_hints(core: &Core, delivered: &mut i64) -> Vec<Hint> {
    let hints = core.store.read(|db| ops::hints::after(db, delivered));
    hints.inspect_err(|failure| tracing::error!("hints could not be read: {failure:#}")).unwrap_or_default()
}

fn keep_indexed(core: &Core, notices: &Receiver<Notice>, stop: &AtomicBool) {
    // While another process has the lease we keep asking: it may die before it is done, and nothing would say so.
    after_changes("indexing", notices, INDEXING_DELAY, || {
        Ok((!indexer::catch_up_unless_busy(core, stop)?).then(|| Instant::now() + INDEXING_DELAY))
    });
}

fn keep_vault(core: &Core, notices: &Receiver<Notice>, stop: &AtomicBool) {
    // The end of reading sends a notice, so there is no need to come back for it.
    after_changes("the vault", notices, KEEPING_DELAY, || match core.reads.progress() {
        Some(_) => Ok(None),
        None => vault::keep_at_risk(core, stop).map(|()| None),
    });
}

fn keep_backed_up(core: &Core, notices: &Receiver<Notice>) {
    let mut schedule = backup::Schedule::default();
    after_changes("the backup", notices, backup::DELAY, || schedule.run(core));
}

fn deliver_titles(core: &Core, notices: &Receiver<Notice>) {
    let mut deliveries = Deliveries::default();
    after_changes("title delivery", notices, Duration::from_millis(50), || deliveries.run(core));
    // A title given just before the end should not have to wait for the next start.
    let _ = deliveries.run(core);
}

fn rest_when_idle(core: &Core, notices: &Receiver<Notice>) {
    let mut due = None;
    loop {
        match receive(notices, due) {
            Some(Notice::Stop) => return,
            None if !core.used.take() => {
                resources::release_memory(core);
                due = None;
            }
            _ => due = Some(Instant::now() + RESTING_DELAY),
        }
    }
}

/// Runs `work` at the start, `delay` after each change, and whenever it asks to be run again, until told to stop.
fn after_changes(
    name: &str,
    notices: &Receiver<Notice>,
    delay: Duration,
    mut work: impl FnMut() -> anyhow::Result<Option<Instant>>,
) {
    let mut due = Some(Instant::now() + delay);
    loop {
        match receive(notices, due) {
            Some(Notice::Stop) => return,
            Some(Notice::Committed | Notice::Progressed) => due = due.into_iter().chain([Instant::now() + delay]).min(),
            Some(Notice::Passing(_) | Notice::Used) | None => {}
        }
        if due.take_if(|due| *due <= Instant::now()).is_some() {
            due = work().inspect_err(|failure| tracing::error!("{name} failed: {failure:#}")).unwrap_or_default();
        }
    }
}

/// The next notice, or `None` at the deadline.
fn receive(notices: &Receiver<Notice>, deadline: Option<Instant>) -> Option<Notice> {
    let patience = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    match notices.recv_timeout(patience) {
        Ok(notice) => Some(notice),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(Notice::Stop),
    }
}
