//! The bundle format: a ZIP with a manifest, one JSON-lines file of messages per session, and the vault's files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use threadkeep_model::api::Relation;
use threadkeep_model::{Agent, Error, Lifecycle, Message, TitleOrigin, TurnEnd, Usage};
use threadkeep_sources::imports::{Archive, ArchiveEntry, View};

use crate::failure::invalid;

pub const MANIFEST: &str = "threadkeep-bundle.json";
pub const VERSION: u32 = 1;
/// Of the manifest, and of one line. No reader or importer makes a message this large.
const MAX_RECORD_BYTES: u64 = 1 << 30;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub version: u32,
    /// In sidebar order.
    pub workspaces: Vec<Workspace>,
    pub sessions: Vec<Session>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub id: i64,
    pub name: String,
    pub root: Option<String>,
    pub folders: Vec<String>,
    pub position: Option<i64>,
    pub custom: bool,
}

/// Other sessions are named by their keys.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub key: String,
    pub agent: Agent,
    pub canonical_id: Option<String>,
    pub identity: Option<String>,
    pub listed: bool,
    pub title: String,
    pub title_origin: Option<TitleOrigin>,
    pub source_title_hash: Option<String>,
    pub project: Option<String>,
    pub model: Option<String>,
    pub chat_model: Option<String>,
    pub draft: String,
    pub topic_id: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub workspace: i64,
    pub position: Option<i64>,
    pub pinned: bool,
    pub lifecycle: Lifecycle,
    pub relation: Option<Relation>,
    pub parent: Option<String>,
    pub parent_call: Option<String>,
    pub successor: Option<String>,
    pub superseded: bool,
    pub source: Option<Source>,
    pub files: Vec<KeptFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    /// The agent's folder, which every other path here starts with unless it lay behind a link.
    pub root: String,
    pub address: String,
    pub transcript: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeptFile {
    pub path: String,
    pub anchor: String,
    pub is_support: bool,
    pub bytes: i64,
}

/// One line of a session's file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Record {
    Message(Message),
    Retracted(Message),
    TurnEnd(TurnEnd),
    Usage { response: String, model: Option<String>, usage: Usage },
}

pub fn messages_entry(session: usize) -> String {
    format!("sessions/{session}.jsonl")
}

pub fn vault_entry(session: usize, file: usize) -> String {
    format!("vault/{session}/{file}.zst")
}

pub fn damaged() -> Error {
    invalid("This bundle is damaged. What came before the damage was imported.")
}

pub struct Reader {
    pub manifest: Manifest,
    pub entries: Entries,
}

/// Several threads can read these at once.
pub struct Entries {
    archive: Archive<View>,
    by_name: HashMap<String, ArchiveEntry>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

impl Reader {
    /// `None` for anything that is not a bundle. The importer of exports then says what is wrong with it.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let view = path.is_file().then(|| File::open(path).and_then(View::of_file).ok()).flatten();
        let Some(Ok((archive, listed))) = view.map(Archive::open) else { return Ok(None) };
        let entries =
            Entries { archive, by_name: listed.into_iter().map(|entry| (entry.name.clone(), entry)).collect() };
        let Some(entry) = entries.by_name.get(MANIFEST) else { return Ok(None) };
        ensure!(entry.size < MAX_RECORD_BYTES, too_large());
        let mut json = Vec::new();
        entries.read(MANIFEST, |input| Ok(input.read_to_end(&mut json).map_err(|_| damaged())?))?;
        let Versioned { version } = serde_json::from_slice(&json).map_err(|_| damaged())?;
        let newer = "This bundle was made by a newer Threadkeep. Update to import it.";
        ensure!(version <= VERSION.into(), invalid(newer));
        Ok(Some(Self { manifest: serde_json::from_slice(&json).map_err(|_| damaged())?, entries }))
    }
}

impl Entries {
    pub fn read<T>(&self, name: &str, take: impl FnOnce(&mut dyn BufRead) -> Result<T>) -> Result<T> {
        let (mut archive, entry) = (self.archive.clone(), self.by_name.get(name).ok_or_else(damaged)?);
        let input = archive.read(entry).map_err(|error| invalid(error.message()))?;
        take(&mut BufReader::with_capacity(BUFFER_BYTES, input))
    }

    pub fn records(&self, session: usize, mut take: impl FnMut(Record) -> Result<()>) -> Result<()> {
        self.read(&messages_entry(session), |input| {
            let mut line = Vec::new();
            while input.take(MAX_RECORD_BYTES).read_until(b'\n', &mut line).map_err(|_| damaged())? > 0 {
                ensure!((line.len() as u64) < MAX_RECORD_BYTES, too_large());
                take(serde_json::from_slice(&line).map_err(|_| damaged())?)?;
                line.clear();
            }
            Ok(())
        })
    }
}

fn too_large() -> Error {
    invalid("This bundle has a message or a manifest of 1 GiB or more, and was refused.")
}
