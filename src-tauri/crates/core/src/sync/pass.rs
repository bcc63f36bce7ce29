//! Reading everything that changed: newest first, on all cores, with small sessions sharing a transaction.
//! A large backlog is listed before it is stored.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use threadkeep_model::api::Progress;

use super::batch::{self, Batch};
use super::claims::Claim;
use super::stamp::FileState;
use super::{Located, Root, read, survey};
use crate::bus::Notice;
use crate::library::Core;
use crate::locks::Lease;
use crate::store::Sql;
use crate::{ids, pipeline};

/// More threads only queue up at the one write lock.
const MAX_WORKERS: usize = 4;
/// Sessions wait for their shared transaction no longer than this, and never behind a large file.
const GROUP_PATIENCE: Duration = Duration::from_millis(25);
const OBSERVED_TOGETHER: usize = 256;
const LARGE_FILE_BYTES: u64 = 8 << 20;
/// A smaller file is stored about as quickly as it is listed, and so is a smaller backlog.
const SURVEYED_FILE_BYTES: u64 = 64 << 10;
const SURVEYED_TOTAL_BYTES: u64 = 16 << 20;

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
    let outcome = stale_sessions(core, roots).and_then(|mut queue| {
        set_progress(core, Some(Progress { done: 0, total: queue.len() as u32 }));
        let is_worth_a_survey = |stale: &Stale| stale.is_new && stale.file.bytes > SURVEYED_FILE_BYTES;
        let bytes: u64 = queue.iter().filter(|stale| is_worth_a_survey(stale)).map(|stale| stale.file.bytes).sum();
        if bytes > SURVEYED_TOTAL_BYTES {
            core.reads.listing.store(true, Ordering::Relaxed);
            let listed = work_off(core, &queue, &is_worth_a_survey, stop);
            core.reads.listing.store(false, Ordering::Relaxed);
            listed?;
            fail::fail_point!("sync.listed");
            queue.retain(is_worth_a_survey);
        }
        work_off(core, &queue, &|_| false, stop)
    });
    set_progress(core, None);
    outcome
}

struct Stale {
    located: Arc<Located>,
    file: FileState,
    is_new: bool,
}

/// Every command waits for this, so it uses all cores.
fn stale_sessions(core: &Core, roots: &[Arc<Root>]) -> Result<Vec<Stale>> {
    let scan = |root: &Arc<Root>| -> Result<_> {
        let (listing, sql) = (root.scan(core)?, "SELECT address, stamp FROM sources WHERE root = ?");
        let stamp = |row: &rusqlite::Row| Ok((ids::hash(row.get_ref(0)?.as_bytes()?), row.get(1)?));
        let stamps = core.store.read(|db| db.all(sql, [&root.name], stamp))?;
        Ok((listing, stamps.into_iter().collect::<HashMap<i64, i64>>()))
    };
    let (mut scans, mut queue) = (Vec::new(), Vec::new());
    pipeline::in_order(roots, scan, |scan| scan.map(|scan| scans.push(scan)))?;
    let shares = scans.iter().flat_map(|(listing, stamps)| {
        listing.sessions().chunks(OBSERVED_TOGETHER).map(move |share| (share, stamps, listing.sessions().len()))
    });
    let observe = |(share, stamps, sessions): (&[Arc<Located>], &HashMap<i64, i64>, usize)| -> Vec<Stale> {
        let stale = |located: &Arc<Located>| {
            let (observed, stored) = (located.observe(), stamps.get(&ids::hash(&*located.address())));
            let mut file = observed.transcript.filter(|_| stored != Some(&observed.stamp))?;
            // The sessions in a database each have a share of it.
            file.bytes /= if located.found.fragment.is_some() { sessions as u64 } else { 1 };
            Some(Stale { located: located.clone(), file, is_new: stored.is_none() })
        };
        share.iter().filter_map(stale).collect()
    };
    pipeline::in_order(shares, observe, |stale| {
        queue.extend(stale);
        Ok(())
    })?;
    // Sessions in one database have the same file time.
    queue.sort_by_key(|stale| std::cmp::Reverse((stale.file.modified, stale.located.found.facts.updated_at)));
    Ok(queue)
}

/// Picks the sessions that are only listed for now.
type Surveyed = dyn Fn(&Stale) -> bool + Sync;

fn work_off(core: &Core, queue: &[Stale], is_surveyed: &Surveyed, stop: &AtomicBool) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let taken = AtomicUsize::new(0);
    let next = || queue.get(taken.fetch_add(1, Ordering::Relaxed)).filter(|_| !stop.load(Ordering::Relaxed));
    std::thread::scope(|scope| {
        let spawn = |_| scope.spawn(|| work(core, std::iter::from_fn(next), is_surveyed, stop));
        let workers: Vec<_> = (0..cores.min(MAX_WORKERS).min(queue.len())).map(spawn).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| anyhow::anyhow!("a reader panicked"))?)
    })
}

fn work<'a>(
    core: &Core,
    queue: impl Iterator<Item = &'a Stale>,
    is_surveyed: &Surveyed,
    stop: &AtomicBool,
) -> Result<()> {
    let mut group = Group { core, batches: Vec::new(), claims: Vec::new(), finished: 0, since: Instant::now() };
    for stale @ Stale { located, file, .. } in queue {
        if group.is_due() || file.bytes > LARGE_FILE_BYTES {
            group.commit()?;
        }
        let claim = match core.reads.claims.attempt(&located.identity) {
            Some(claim) => claim,
            None => group.commit().map(|()| core.reads.claims.wait(&located.identity))?,
        };
        if is_surveyed(stale) {
            group.batches.extend(survey::prepare(core, located, *file, stop)?);
        } else {
            group.batches.extend(read::prepare(core, located, stop)?);
            group.finished += 1;
        }
        group.claims.push(claim);
    }
    group.commit()
}

struct Group<'a> {
    core: &'a Core,
    batches: Vec<Batch>,
    claims: Vec<Claim<'a>>,
    finished: u32,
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
        self.claims.clear();
        overtaken.into_iter().try_for_each(|located| read::catch_up(self.core, located))?;
        if let Some(progress) = self.core.reads.progress.lock().as_mut() {
            progress.done += std::mem::take(&mut self.finished);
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
