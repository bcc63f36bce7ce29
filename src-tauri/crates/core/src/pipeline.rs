//! Spreads a long job over threads, in bounded memory, and keeps its results in order.

use std::collections::VecDeque;
use std::sync::mpsc::{SyncSender, channel, sync_channel};
use std::thread::ScopedJoinHandle;

use anyhow::{Context, Result};
use parking_lot::Mutex;

const MAX_CORES: usize = 4;
/// More threads than cores keep those busy while some wait for the disk.
const WAITING_THREADS: usize = 2;
/// How many items may be worked on, or done, before the oldest is taken.
const WINDOW: usize = 32;
const PIECES_AHEAD: usize = 2;

/// Does `work` on several items at once, and gives each result to `take` on this thread, in the items' order.
pub fn in_order<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_CORES) + WAITING_THREADS;
    let (jobs, queue) = channel::<(T, SyncSender<R>)>();
    let queue = Mutex::new(queue);
    let next_job = || queue.lock().recv().ok();
    std::thread::scope(|scope| {
        // Owned here, so that the workers end however this does.
        let (jobs, mut items, mut pending) = (jobs, items.into_iter().fuse(), VecDeque::new());
        let worker = || std::iter::from_fn(next_job).try_for_each(|(item, done)| done.send(work(item))).is_ok();
        let mut unstarted = 0..workers;
        loop {
            for item in items.by_ref().take(WINDOW - pending.len()) {
                if unstarted.next().is_some() {
                    scope.spawn(worker);
                }
                let (done, result) = sync_channel(1);
                jobs.send((item, done)).ok().context("the queue closed")?;
                pending.push_back(result);
            }
            let Some(result) = pending.pop_front() else { return Ok(()) };
            take(result.recv()?)?;
        }
    })
}

/// Runs `produce` on a thread of its own, a little ahead of `consume`. A failure of either stops both.
pub fn ahead<T: Send, R: Send>(
    produce: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<R> + Send,
    consume: impl FnMut(T) -> Result<()>,
) -> Result<R> {
    std::thread::scope(|scope| {
        let (sender, pieces) = sync_channel(PIECES_AHEAD);
        let producer =
            scope.spawn(move || produce(&mut |piece| sender.send(piece).ok().context("the consumer stopped")));
        pieces.into_iter().try_for_each(consume).and(join(producer))
    })
}

/// A panic goes on in this thread.
pub fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
