//! Ends a stream whose event never does.
//!
//! genai buffers an unfinished event without limit, and shows nobody its bytes. But it copies the whole buffer at each
//! read, so the work that it does between two events tells how large that has grown.

use std::future::poll_fn;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;
use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt};

use crate::{ProviderError, Result};

/// Both must be passed, so that neither a trickle of bytes nor a pause of this process counts.
const MOST_READS: u32 = 32;
const MOST_WORK: Duration = Duration::from_secs(1);

/// The stream's next item. `events` counts those that were complete, some of which give no item.
pub(super) async fn next<S: Stream + Unpin>(stream: &mut S, events: &AtomicU64) -> Result<Option<S::Item>> {
    let (mut seen, mut reads, mut work) = (0, 0, Duration::ZERO);
    poll_fn(|context| {
        let began = Instant::now();
        let polled = stream.poll_next_unpin(context);
        match events.load(Ordering::Relaxed) {
            count if count == seen => (reads, work) = (reads + 1, work + began.elapsed()),
            count => (seen, reads, work) = (count, 0, Duration::ZERO),
        }
        let is_overrun = polled.is_pending() && reads > MOST_READS && work > MOST_WORK;
        if is_overrun { Poll::Ready(Err(ProviderError::Junk)) } else { polled.map(Ok) }
    })
    .await
}
