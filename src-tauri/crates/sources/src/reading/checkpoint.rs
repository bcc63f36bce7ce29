use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::log::{Log, Position};
use super::transcript::{Progress, Transcript};
use crate::{Facts, ReadError, ReadResult, Reading};

/// All that a read needs in order to go on where the last one stopped. `S` is the reader's own state.
#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint<S> {
    pub position: Option<Position>,
    pub progress: Progress,
    pub state: S,
}

impl<S: Default + Serialize + DeserializeOwned> Checkpoint<S> {
    pub fn load(bytes: Option<&[u8]>) -> Result<Self, ReadError> {
        let Some(bytes) = bytes else { return Ok(Self::default()) };
        let loaded = serde_json::from_slice::<Self>(bytes).ok();
        loaded.filter(|checkpoint| !checkpoint.progress.has_regained_a_piece()).ok_or(ReadError::NeedsFullRead)
    }

    /// Ends a read: delivers what is outstanding and packs the next checkpoint.
    pub fn finish(log: Log, mut transcript: Transcript, state: S, facts: Facts) -> ReadResult {
        let position = Some(log.position()?);
        transcript.problems_here(&log.problems);
        let checkpoint = Self { position, progress: transcript.finish()?, state };
        Ok(Reading { facts, checkpoint: serde_json::to_vec(&checkpoint).ok(), titles_by_message: Vec::new() })
    }
}

/// Adds to a list in a checkpoint, dropping the oldest entry to keep it small.
pub fn remember<T>(list: &mut Vec<T>, entry: T, limit: usize) {
    if list.len() >= limit {
        list.remove(0);
    }
    list.push(entry);
}
