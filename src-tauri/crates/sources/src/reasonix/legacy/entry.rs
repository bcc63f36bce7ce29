//! A line of `<name>.events.jsonl`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use threadkeep_model::{Cause, Problem};

use crate::ReadError;
use crate::reading::json::{Fields, Text};
use crate::reading::lines::Fault;
use crate::reading::log::Log;
use crate::reading::time::Time;
use crate::reasonix::places::MAIN_HEAD;

const LIST_TYPES: &[&str] = &["append", "replace"];
const GRAPH_TYPES: &[&str] = &[
    "checkpoint",
    "compaction",
    "fork",
    "log",
    "message",
    "patch",
    "redact",
    "rename",
    "retire",
    "rewind",
    "select",
    "system",
    "turn_begin",
    "turn_end",
    "writer",
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Schema {
    /// Schema 1: a list that is appended to or replaced.
    List,
    /// Schema 2: a graph with named heads.
    Graph,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    schema_version: Option<u64>,
    pub r#type: Text<'a>,
    #[serde(alias = "created_at")]
    pub at: Time,
    #[serde(alias = "msgs")]
    messages: Option<Vec<&'a RawValue>>,
    pub message_index: usize,
    head: Text<'a>,
    pub id: Text<'a>,
    pub parent: Text<'a>,
    pub new_head: Text<'a>,
    pub from: Text<'a>,
    pub to: Text<'a>,
    pub name: Text<'a>,
    pub target: Text<'a>,
    pub targets: Option<Fields<Vec<&'a RawValue>>>,
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a str, schema: Schema) -> Result<Self, Fault> {
        let entry: Self = serde_json::from_str(line)?;
        match entry.schema() {
            Ok(Some(own)) if own != schema => Err(Fault::Problem(Cause::UnsupportedVersion)),
            Ok(Some(_)) if &*entry.r#type == "message" && entry.id.is_empty() => {
                Err(Fault::Problem(Cause::BrokenRecord))
            }
            Ok(Some(_)) => Ok(entry),
            Ok(None) => Ok(Self::default()),
            Err(cause) => Err(Fault::Problem(cause)),
        }
    }

    pub fn head(&self) -> &str {
        if self.head.is_empty() { MAIN_HEAD } else { &self.head }
    }

    pub fn messages(&self) -> &[&'a RawValue] {
        self.messages.as_deref().unwrap_or_default()
    }

    fn schema(&self) -> Result<Option<Schema>, Cause> {
        match self.schema_version {
            None | Some(0) => Ok(None),
            Some(1) if LIST_TYPES.contains(&&*self.r#type) => Ok(Some(Schema::List)),
            Some(2) if GRAPH_TYPES.contains(&&*self.r#type) => Ok(Some(Schema::Graph)),
            Some(_) => Err(Cause::UnsupportedVersion),
        }
    }
}

pub fn log_path(transcript: &Path) -> PathBuf {
    transcript.with_extension("events.jsonl")
}

/// What the log's first record says. `None` for an empty log and for a 0.x one, which holds no transcript.
/// The log's problems are left in it when no record could be read.
pub fn schema_of(log: &mut Log) -> Result<Option<Schema>, ReadError> {
    let mut first = None;
    log.records(|line, _| {
        let entry: Entry = serde_json::from_str(line)?;
        // What is salvaged from a torn first line has neither.
        first = (entry.schema_version.is_some() || !entry.r#type.is_empty()).then(|| entry.schema());
        if first.is_some() { Err(Fault::Enough) } else { Ok(()) }
    })?;
    let Some(schema) = first else { return Ok(None) };
    log.rewind();
    Ok(schema.map_err(|cause| Problem::new(log.path, cause))?)
}
