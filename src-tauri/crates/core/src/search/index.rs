//! The tantivy index: a disposable projection of the event log, with one document per event that has text.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tantivy::schema::{FAST, Field, IndexRecordOption, NumericOptions, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, ReloadPolicy, Searcher};

use crate::folder::Folder;
use crate::ids;
use crate::sync::stamp;

/// Raise it when the schema or the tokenizer changes; the index is then rebuilt.
const FORMAT: u32 = 2;

pub const TEXT: Field = Field::from_field_id(0);
pub const SESSION: Field = Field::from_field_id(1);
pub const EVENT: Field = Field::from_field_id(2);

/// The last event that each stage has taken. It is committed with the documents, so the two always agree.
pub type Watermarks = [i64; 2];

#[derive(Serialize, Deserialize)]
struct Payload {
    owner: i64,
    watermarks: Watermarks,
}

pub struct SearchIndex {
    path: PathBuf,
    /// Ties the index to one database and one format.
    owner: i64,
    view: Mutex<Option<(i64, View)>>,
    damaged: AtomicBool,
    /// How far this process has come since its last commit. Only for showing progress.
    pub reached: Mutex<Watermarks>,
}

/// The index as of one commit. With no usable index, nothing counts as indexed.
#[derive(Clone, Default)]
pub struct View {
    pub searcher: Option<Searcher>,
    pub watermarks: Watermarks,
}

impl SearchIndex {
    pub fn new(folder: &Folder, secret: &[u8]) -> Self {
        let owner = ids::hash([secret, &FORMAT.to_le_bytes()].concat());
        Self {
            path: folder.index(),
            owner,
            view: Mutex::default(),
            damaged: AtomicBool::new(false),
            reached: Mutex::default(),
        }
    }

    /// The latest commit, by whichever process.
    pub fn view(&self) -> View {
        let stamp = stamp::observe(0, &[self.path.join("meta.json")]).stamp;
        let mut known = self.view.lock();
        if let Some((_, view)) = known.as_ref().filter(|(known, _)| *known == stamp) {
            return view.clone();
        }
        let opened = self.open().and_then(|(index, watermarks)| {
            let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            Ok(View { searcher: Some(tantivy::IndexReader::searcher(&reader)), watermarks })
        });
        known.insert((stamp, opened.unwrap_or_default())).1.clone()
    }

    /// Lets go of the mapped files, so that deleted ones really go.
    pub fn close_view(&self) {
        *self.view.lock() = None;
    }

    /// Has the next writer start from nothing.
    pub fn report_damage(&self) {
        self.damaged.store(true, Ordering::Relaxed);
        if let Some((_, view)) = self.view.lock().as_mut() {
            *view = View::default();
        }
    }

    /// Only for the holder of the indexer lease. Opened anew each time, as another process may have added files.
    /// An index that is damaged, foreign or ahead of `latest_event` is replaced by an empty one.
    pub fn open_for_writing(&self, latest_event: i64) -> Result<(Index, Watermarks)> {
        let is_sound = !self.damaged.swap(false, Ordering::Relaxed) && self.view().searcher.is_some();
        if let Ok((index, watermarks)) = self.open()
            && is_sound
            && watermarks.iter().all(|&watermark| watermark <= latest_event)
        {
            return Ok((index, watermarks));
        }
        self.close_view();
        if self.path.exists() {
            std::fs::remove_dir_all(&self.path)?;
        }
        std::fs::create_dir_all(&self.path)?;
        Ok((Index::create_in_dir(&self.path, schema())?, Watermarks::default()))
    }

    pub fn payload(&self, watermarks: Watermarks) -> Result<String> {
        Ok(serde_json::to_string(&Payload { owner: self.owner, watermarks })?)
    }

    fn open(&self) -> Result<(Index, Watermarks)> {
        let index = super::directory::open(&self.path)?;
        let payload: Payload = serde_json::from_str(&index.load_metas()?.payload.unwrap_or_default())?;
        ensure!(payload.owner == self.owner, "the index belongs to another library or format");
        Ok((index, payload.watermarks))
    }
}

fn schema() -> Schema {
    let mut schema = Schema::builder();
    let indexing = TextFieldIndexing::default().set_index_option(IndexRecordOption::WithFreqs);
    schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
    for name in ["session", "event"] {
        schema.add_i64_field(name, NumericOptions::default().set_indexed().set_fast());
    }
    schema.add_u64_field("pairs", FAST);
    schema.build()
}
