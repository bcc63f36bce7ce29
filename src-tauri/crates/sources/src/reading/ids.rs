//! Ids for records that have none, the same on every read.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use threadkeep_model::Part;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::ReadError;

const MAX_TIES: usize = 32;

pub fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// An id for something that its time and name tell apart.
pub fn derived(at: Option<i64>, names: &[&str]) -> String {
    format!("{:016x}", digest(at, names.iter().copied()))
}

fn digest<'a>(at: Option<i64>, texts: impl Iterator<Item = &'a str>) -> u64 {
    texts.fold(at.unwrap_or_default() as u64, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed))
}

/// Ids from time and content, so that a lost or added record changes no other. Equal messages are numbered.
///
/// Only messages of one instant can be equal, so a checkpoint needs to remember just those of the newest.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct ContentIds {
    newest: Option<i64>,
    ties: Vec<u64>,
    has_more_ties: bool,
    /// Everything since the first record or the checkpoint.
    #[serde(skip)]
    counts: HashMap<u64, usize>,
    #[serde(skip)]
    earlier: Option<Box<Self>>,
}

impl ContentIds {
    /// Call on ids that came from a checkpoint, or are new.
    pub fn resume(&mut self) {
        self.earlier = (!self.ties.is_empty()).then(|| Box::new(self.clone()));
    }

    pub fn next(&mut self, at: Option<i64>, role: &str, parts: &[Part]) -> Result<String, ReadError> {
        let texts = parts.iter().flat_map(|part| [part.call_id.as_deref().unwrap_or_default(), &part.text]);
        let digest = digest(at, texts.chain([role]));
        let count_before = match &self.earlier {
            Some(earlier) if at < earlier.newest || at == earlier.newest && earlier.has_more_ties => {
                return Err(ReadError::NeedsFullRead);
            }
            Some(earlier) => earlier.ties.iter().filter(|&&tie| tie == digest).count(),
            None => 0,
        };
        if at > self.newest {
            (self.newest, self.has_more_ties) = (at, false);
            self.ties.clear();
        }
        if at == self.newest {
            self.has_more_ties |= self.ties.len() == MAX_TIES;
            self.ties.extend((!self.has_more_ties).then_some(digest));
        }
        let count = self.counts.entry(digest).or_insert(count_before);
        *count += 1;
        Ok(if *count == 1 { format!("{digest:016x}") } else { format!("{digest:016x}-{count}") })
    }
}
