//! Where blocking callers meet the async libraries underneath.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::{ProviderError, Result};

/// One worker is plenty for I/O. It also makes a response's reader take turns with its connection,
/// so that a server which never pauses can still be cancelled.
pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("providers").enable_all().build();
    runtime.expect("the system can start a thread")
});

/// Runs `task` in the background until the returned handle is dropped.
pub(crate) fn spawn<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> AbortOnDropHandle<T> {
    AbortOnDropHandle::new(RUNTIME.spawn(task))
}

/// Stops the calls that were given this token or a clone of it, from any thread.
#[derive(Debug, Clone, Default)]
pub struct Cancel(pub(crate) CancellationToken);

impl Cancel {
    pub fn cancel(&self) {
        self.0.cancel();
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    /// A token that is cancelled with this one, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self(self.0.child_token())
    }

    /// Blocks for `duration`, unless cancelled first.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let slept = RUNTIME.block_on(self.0.run_until_cancelled(async { tokio::time::sleep(duration).await }));
        slept.ok_or(ProviderError::Cancelled)
    }
}

/// Everything that can end an operation early.
pub(crate) struct Interrupts {
    pub cancel: Cancel,
    pub shutdown: Cancel,
}

impl Interrupts {
    /// Blocks until `work` ends, the time is up or the operation is cancelled.
    pub fn wait<T>(&self, limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        RUNTIME.block_on(async {
            tokio::select! {
                biased;
                () = self.cancel.0.cancelled() => Err(ProviderError::Cancelled),
                () = self.shutdown.0.cancelled() => Err(ProviderError::Cancelled),
                result = tokio::time::timeout(limit, work) => result.unwrap_or(Err(ProviderError::Stalled)),
            }
        })
    }

    pub fn check(&self) -> Result<()> {
        crate::error::ensure(!self.cancel.is_cancelled() && !self.shutdown.is_cancelled(), ProviderError::Cancelled)
    }
}
