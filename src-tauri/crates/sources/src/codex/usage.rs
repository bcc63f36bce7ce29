//! Token counts, which new files record per response and old ones as a running total.

use serde::{Deserialize, Serialize};
use threadkeep_model::Usage;

use crate::reading::ids::derived;

#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    input_tokens: u64,
    cached_input_tokens: u64,
    output_tokens: u64,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let cached = tokens.cached_input_tokens;
        Self { input: tokens.input_tokens.saturating_sub(cached), cached, output: tokens.output_tokens }
    }
}

#[derive(Deserialize)]
pub struct TokenCount {
    total_token_usage: Tokens,
    last_token_usage: Tokens,
}

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Meter {
    /// Once responses have records of their own, the running total only repeats them.
    pub has_records: bool,
    total: Tokens,
}

impl Meter {
    /// An id and the usage of the response that changed the total, if one did.
    pub fn response(&mut self, at: Option<i64>, count: &TokenCount) -> Option<(String, Usage)> {
        let total = count.total_token_usage;
        let is_new = std::mem::replace(&mut self.total, total) != total && !self.has_records;
        let id = || derived(at, &[&total.input_tokens.to_string(), &total.output_tokens.to_string()]);
        is_new.then(|| (format!("tokens-{}", id()), count.last_token_usage.into()))
    }
}
