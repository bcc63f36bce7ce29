use std::time::Duration;

use crate::{Cancel, ProviderError, Result};

/// Repeats a request after a transient failure.
#[derive(Debug, Clone, Copy)]
pub struct Retry {
    /// Including the first.
    pub attempts: u32,
    /// Doubles with each failure.
    pub first_delay: Duration,
    /// A server that asks for a longer wait than this is given up on.
    pub max_delay: Duration,
}

impl Default for Retry {
    fn default() -> Self {
        Self { attempts: 5, first_delay: Duration::from_secs(1), max_delay: Duration::from_secs(120) }
    }
}

impl Retry {
    pub fn run<T>(&self, cancel: &Cancel, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let mut failures = 0;
        loop {
            let error = match attempt() {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            failures += 1;
            cancel.sleep(self.delay(failures, error).ok_or(error)?)?;
        }
    }

    /// How long to wait once `failures` attempts have failed, the last with `error`. `None` means give up.
    pub fn delay(&self, failures: u32, error: ProviderError) -> Option<Duration> {
        let asked = error.retry_after().unwrap_or_default();
        if !error.is_transient() || failures >= self.attempts || asked > self.max_delay {
            return None;
        }
        let backoff = self.first_delay.saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)));
        // Jitter keeps parallel requests from all coming back at the same moment.
        Some(asked.max(backoff.min(self.max_delay)).mul_f64(rand::random_range(1.0..1.25)))
    }
}
