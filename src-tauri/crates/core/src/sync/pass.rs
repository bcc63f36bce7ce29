//! Reading everything that changed: newest first, on all cores, with small sessions sharing a transaction.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use threadkeep_model::api::Progress;

use super::batch::{self, Batch};
use super::claims::Claim;
use super::stamp::FileState;
use super::{Located, Root, read};
use crate::bus::Notice;
use crate::library::Core;
use crate::locks::Lease;
use crate::store::Sql;

/// More threads only queue up at the one write lock.
const MAX_WORKERS: usize = 4;
/// Sessions wait for their shared transaction no longer than this, and never behind a large file.
const GROUP_PATIENCE: Duration = Duration::from_millis(25);
const LARGE_FILE_BYTES: u64 = 8 << 20;

/// Waits for its turn if another process is reading, and then reads what that one left.
pub fn read_all(core: &Core) -> Result<()> {
    let _lease = Lease::wait(&core.folder.lock("reader"))?;
    read_roots(core, &core.catalog.roots(), &AtomicBool::new(false))
}

pub fn read_unless_busy(core: &Core) -> Result<()> {
    attempt(core, &core.catalog.roots(), &AtomicBool::new(false)).map(drop)
}

/// False, having done nothing, if another process is reading.
pub fn attempt(core: &Core, roots: &[Arc<Root>], stop: &AtomicBool) -> Result<bool> {
    let Some(_lease) = Lease::attempt(&core.folder.lock("reader"))? else { return Ok(false) };
    read_roots(core, roots, stop).map(|()| true)
}

fn read_roots(core: &Core, roots: &[Arc<Root>], stop: &AtomicBool) -> Result<()> {
    // Set before scanning, so that "scanned and not reading" always means "up to date".
    set_progress(core, Some(Progress { done: 0, total: 0 }));
    let outcome = stale_sessions(core, roots).and_then(|queue| {
        set_progress(core, Some(Progress { done: 0, total: queue.len() as u32 }));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let taken = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            let spawn = |_| scope.spawn(|| work(core, &queue, &taken, stop));
            let workers: Vec<_> = (0..cores.min(MAX_WORKERS).min(queue.len())).map(spawn).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().map_err(|_| anyhow::anyhow!("a reader panicked"))?)
        })
    });
    set_progress(core, None);
    outcome
}

fn stale_sessions(core: &Core, roots: &[Arc<Root>]) -> Result<Vec<(Arc<Located>, FileState)>> {
    let mut queue = Vec::new();
    for root in roots {
        let listing = root.scan(core)?;
        let sql = "SELECT address, stamp FROM sources WHERE root = ?";
        let stamps: Vec<(String, i64)> = core.store.read(|db| db.all(sql, [&root.name], |row| row.try_into()))?;
        let stamps: HashMap<_, _> = stamps.into_iter().collect();
        for located in listing.sessions() {
            let observed = located.observe();
            if stamps.get(&located.address) != Some(&observed.stamp) {
                queue.extend(observed.transcript.map(|file| (located.clone(), file)));
            }
        }
    }
    queue.sort_by_key(|(_, file)| std::cmp::Reverse(file.modified));
    Ok(queue)
}

fn work(core: &Core, queue: &[(Arc<Located>, FileState)], taken: &AtomicUsize, stop: &AtomicBool) -> Result<()> {
    let mut group = Group { core, batches: Vec::new(), claims: Vec::new(), since: Instant::now() };
    while let Some((located, file)) = queue.get(taken.fetch_add(1, Ordering::Relaxed)) {
        if stop.load(Ordering::Relaxed) {
            break;
        }
        if group.is_due() || file.bytes > LARGE_FILE_BYTES {
            group.commit()?;
        }
        let claim = match core.reads.claims.attempt(&located.identity) {
            Some(claim) => claim,
            None => group.commit().map(|()| core.reads.claims.wait(&located.identity))?,
        };
        group.batches.extend(read::prepare(core, located, stop)?);
        group.claims.push(claim);
    }
    group.commit()
}

struct Group<'a> {
    core: &'a Core,
    batches: Vec<Batch>,
    claims: Vec<Claim<'a>>,
    since: Instant,
}

impl Group<'_> {
    fn is_due(&self) -> bool {
        let bytes = self.batches.iter().map(|batch| batch.content.compressed_bytes).sum();
        let writes = self.batches.iter().map(|batch| batch.content.weight()).sum();
        batch::is_heavy(bytes, writes) || self.since.elapsed() > GROUP_PATIENCE
    }

    fn commit(&mut self) -> Result<()> {
        let (batches, mut overtaken) = (std::mem::take(&mut self.batches), Vec::new());
        if !batches.is_empty() {
            self.core.store.write_in_background(|tx| {
                for batch in &batches {
                    if batch.apply(tx)?.is_none() {
                        overtaken.push(&batch.located);
                    }
                }
                Ok(())
            })?;
        }
        let finished = self.claims.drain(..).count() as u32;
        overtaken.into_iter().try_for_each(|located| read::catch_up(self.core, located))?;
        if let Some(progress) = self.core.reads.progress.lock().as_mut() {
            progress.done += finished;
        }
        self.core.bus.send(Notice::Progressed);
        self.since = Instant::now();
        Ok(())
    }
}

fn set_progress(core: &Core, progress: Option<Progress>) {
    *core.reads.progress.lock() = progress;
    core.bus.send(Notice::Progressed);
}
