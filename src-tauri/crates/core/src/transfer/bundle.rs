//! The bundle format: a ZIP with a manifest, one JSON-lines file of messages per session, and the vault's files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use threadkeep_model::api::Relation;
use threadkeep_model::{Agent, Error, Lifecycle, Message, TitleOrigin, TurnEnd, Usage};
use threadkeep_sources::imports::{Archive, ArchiveEntry, ImportError};

use crate::failure::invalid;

pub const MANIFEST: &str = "threadkeep-bundle.json";
pub const VERSION: u32 = 1;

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

pub struct Entries {
    archive: Archive<BufReader<File>>,
    by_name: HashMap<String, ArchiveEntry>,
}

impl Reader {
    /// `None` for anything that is not a bundle. The importer of exports then says what is wrong with it.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let opened =
            path.is_file().then(|| File::open(path).ok()).flatten().map(|file| Archive::open(BufReader::new(file)));
        let Some(Ok((archive, listed))) = opened else { return Ok(None) };
        let mut entries =
            Entries { archive, by_name: listed.into_iter().map(|entry| (entry.name.clone(), entry)).collect() };
        if !entries.by_name.contains_key(MANIFEST) {
            return Ok(None);
        }
        let manifest: serde_json::Value =
            serde_json::from_reader(BufReader::new(entries.read(MANIFEST)?)).map_err(|_| damaged())?;
        let is_known = manifest["version"].as_u64().is_some_and(|version| version <= VERSION.into());
        ensure!(is_known, invalid("This bundle was made by a newer Threadkeep. Update to import it."));
        Ok(Some(Self { manifest: serde_json::from_value(manifest).map_err(|_| damaged())?, entries }))
    }
}

impl Entries {
    pub fn read(&mut self, name: &str) -> Result<impl Read + use<'_>> {
        let entry = self.by_name.get(name).ok_or_else(damaged)?;
        Ok(self.archive.read(entry).map_err(|error: ImportError| invalid(error.message()))?)
    }
}
