//! Merges a bundle into the library. What is here already wins; repeating an import changes nothing.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader};
use std::path::{Component, Path};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rusqlite::{Connection, params};
use threadkeep_model::ErrorCode;

use super::bundle::{self, Entries, Reader, Record};
use crate::api::{FolderMapping, ImportReport};
use crate::ids;
use crate::keeping::vault;
use crate::library::Core;
use crate::ops::bulk;
use crate::store::facets::{self, Facet};
use crate::store::kept::{self, KeptFile};
use crate::store::sessions::{self, Session};
use crate::store::sources::{self, STALE, SourceRow};
use crate::store::{Sql, Tx, chats, events, titles, turns, usage, workspaces};
use crate::sync::{Comparison, Mode, Root, Sealed};

pub fn run(
    core: &Core,
    Reader { manifest, mut entries }: Reader,
    folders: &[FolderMapping],
    operation_id: &str,
) -> Result<ImportReport> {
    let workspaces = core.store.write(|tx| {
        let merged = |workspace: &bundle::Workspace| Ok((workspace.id, merge_workspace(tx, workspace, folders)?));
        manifest.workspaces.iter().map(merged).collect::<Result<HashMap<_, _>>>()
    })?;
    let (mut report, mut local) = (super::empty_report(), HashMap::new());
    for (index, from) in manifest.sessions.iter().enumerate() {
        let workspace = workspaces.get(&from.workspace).copied().unwrap_or(workspaces::DEFAULT);
        let root = from.source.as_ref().and_then(|source| local_root(core, from, source));
        let merge = Merge { core, index, from, workspace, folders, root };
        if let Some((session, is_new)) = merge.run(&mut entries)? {
            report.sessions += u32::from(from.listed);
            report.added += u32::from(from.listed && is_new);
            report.first = report.first.or(from.listed.then(|| session.target()));
            local.insert(&from.key, session.id);
        }
        bulk::report_step(core, operation_id, index + 1, manifest.sessions.len());
    }
    core.store.write(|tx| {
        let id = |key: Option<&String>| key.and_then(|key| local.get(key));
        for from in manifest.sessions.iter().filter(|from| from.parent.is_some() || from.successor.is_some()) {
            tx.run(
                "UPDATE sessions SET parent = coalesce(parent, ?), successor = coalesce(successor, ?) WHERE id = ?",
                [id(from.parent.as_ref()), id(from.successor.as_ref()), id(Some(&from.key))],
            )?;
        }
        tx.hint_tree()
    })?;
    Ok(report)
}

/// `path` with its start replaced, if it starts with the folder `from`. Either system's separators are understood.
fn rebased(path: &str, from: &str, to: &str) -> Option<String> {
    let rest = path
        .strip_prefix(from.trim_end_matches(['/', '\\']))
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))?;
    let rest = if from.contains('\\') { rest.replace('\\', "/") } else { rest.to_owned() };
    Some(format!("{}{}", to.trim_end_matches(['/', '\\']), rest.replace('/', std::path::MAIN_SEPARATOR_STR)))
}

/// The longest mapping that fits wins.
fn mapped(path: &str, folders: &[FolderMapping]) -> String {
    let fits = folders.iter().filter_map(|folder| Some((folder.from.len(), rebased(path, &folder.from, &folder.to)?)));
    fits.max().map_or_else(|| path.to_owned(), |(_, path)| path)
}

fn merge_workspace(tx: &Tx, from: &bundle::Workspace, folders: &[FolderMapping]) -> Result<i64> {
    let (root, name) = (from.root.as_deref().map(|root| mapped(root, folders)), titles::from_source(&from.name));
    let sql = "SELECT id FROM workspaces WHERE root IS ?1 AND (name = ?2 OR (root NOT NULL AND NOT custom AND NOT ?3))
               ORDER BY name != ?2";
    let workspace = match tx.maybe(sql, params![root, name, from.custom])? {
        _ if from.id == workspaces::DEFAULT => workspaces::DEFAULT,
        Some(workspace) => workspace,
        None => workspaces::create(tx, &name, root.as_deref(), from.custom)?,
    };
    let default_name = root.as_deref().map_or(workspaces::DEFAULT_NAME, workspaces::name_for);
    let sql = "UPDATE workspaces SET position = coalesce(position, ?), name = iif(name = ?, ?, name) WHERE id = ?";
    tx.run(sql, params![from.position, default_name, name, workspace])?;
    for folder in &from.folders {
        tx.run("INSERT OR IGNORE INTO workspace_folders VALUES (?, ?)", params![mapped(folder, folders), workspace])?;
    }
    Ok(workspace)
}

/// The same folder if it is a source here too, and otherwise the agent's usual one.
fn local_root(core: &Core, from: &bundle::Session, source: &bundle::Source) -> Option<Arc<Root>> {
    let roots = core.catalog.all_roots().into_iter().filter(|root| root.source.agent() == from.agent);
    roots.min_by_key(|root| root.scope().root != Path::new(&source.root))
}

struct Merge<'a> {
    core: &'a Core,
    index: usize,
    from: &'a bundle::Session,
    workspace: i64,
    folders: &'a [FolderMapping],
    root: Option<Arc<Root>>,
}

impl Merge<'_> {
    /// `None` if the session was purged here. A session is stored whole or not at all.
    fn run(&self, entries: &mut Entries) -> Result<Option<(Session, bool)>> {
        let (Self { core, from, .. }, is_key) =
            (self, |key: &str| (1..=64).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_hexdigit()));
        // The key names a folder in the vault.
        ensure!(is_key(&from.key), bundle::damaged());
        let identity = from.identity.as_deref().unwrap_or_default();
        let (here, tombstones) = core.store.read(|db| Ok((self.find(db)?, sources::tombstones(db, identity)?)))?;
        let key = here.as_ref().map_or(&from.key, |here| &here.key);
        let (content, records) = self.compare(entries, here.as_ref(), &tombstones)?;
        if here.is_none() && !tombstones.is_empty() && content.writes.is_empty() {
            return Ok(None);
        }
        let _lease = vault::lease(core, key)?;
        let has_files = here
            .as_ref()
            .map(|here| core.store.read(|db| kept::all(db, here.id)))
            .transpose()?
            .is_some_and(|files| !files.is_empty());
        let files = if has_files || !tombstones.is_empty() { Vec::new() } else { self.unpack_files(entries, key)? };

        core.store.write_in_background(|tx| {
            let revision = |session: &Session| (session.id, session.revision);
            ensure!(self.find(tx)?.as_ref().map(revision) == here.as_ref().map(revision), ErrorCode::TargetChanged);
            let session = here.as_ref().map_or_else(|| self.create(tx), |here| Ok(here.id))?;
            content.write(tx, session)?;
            turns::record_changed(
                tx,
                session,
                records.iter().filter_map(|record| if let Record::TurnEnd(end) = record { Some(end) } else { None }),
                false,
            )?;
            let usage = records.iter().filter_map(|record| match record {
                Record::Usage { response, model, usage } => Some((response.parse().ok()?, model.as_deref(), *usage)),
                _ => None,
            });
            usage::record(tx, session, usage)?;
            files.iter().try_for_each(|file| kept::put(tx, session, file))?;
            self.arrange(tx, session, &tombstones)?;
            tx.run("UPDATE sessions SET revision = revision + 1 WHERE id = ?", [session])?;
            Ok(Some((sessions::get(tx, session)?, here.is_none())))
        })
    }

    fn find(&self, db: &Connection) -> Result<Option<Session>> {
        let bundle::Session { key, identity, canonical_id, .. } = self.from;
        Ok(sessions::select(db, "key = ? OR identity = ? OR canonical_id = ?", params![key, identity, canonical_id])?
            .pop())
    }

    /// The messages that are not here yet, and the records that are not messages.
    fn compare(
        &self,
        entries: &mut Entries,
        here: Option<&Session>,
        tombstones: &HashSet<i64>,
    ) -> Result<(Sealed, Vec<Record>)> {
        let mut comparison = Comparison::new(&self.core.store, here.map(|here| here.id), Mode::Copy)?;
        let mut others = Vec::new();
        for line in BufReader::new(entries.read(&bundle::messages_entry(self.index))?).split(b'\n') {
            let record = line.ok().and_then(|line| serde_json::from_slice(&line).ok()).ok_or_else(bundle::damaged)?;
            let (message, is_retracted) = match record {
                Record::Message(message) => (message, false),
                Record::Retracted(message) => (message, true),
                other => {
                    others.extend(tombstones.is_empty().then_some(other));
                    continue;
                }
            };
            let subject = events::subject(&message.id);
            if !tombstones.contains(&subject) {
                comparison.message(message, false)?;
                is_retracted.then(|| comparison.retract(subject)).transpose()?;
            }
        }
        Ok((comparison.finish(false)?.seal()?, others))
    }

    /// A path of the bundle's, in this computer's folder for the agent. `None` if it would lead anywhere but among
    /// that agent's conversations: a bundle must not be able to plant a settings file.
    fn local_path(&self, path: &str) -> Option<String> {
        let (root, source) = self.root.as_ref().zip(self.from.source.as_ref())?;
        let base = root.scope().root;
        let path = rebased(path, &source.root, base.to_str()?)?;
        let is_plain = Path::new(&path).components().all(|component| component != Component::ParentDir);
        (is_plain && root.source.folders(&base).iter().any(|folder| Path::new(&path).starts_with(folder)))
            .then_some(path)
    }

    fn unpack_files(&self, entries: &mut Entries, key: &str) -> Result<Vec<KeptFile>> {
        let (folder, mut files) = (vault::folder(self.core, key), Vec::new());
        for (number, file) in self.from.files.iter().enumerate() {
            let Some((path, anchor)) = self.local_path(&file.path).zip(self.local_path(&file.anchor)) else { continue };
            std::fs::create_dir_all(&folder)?;
            let blob = format!("{}.zst", ids::random_hex());
            let mut copy = std::fs::File::create_new(folder.join(&blob))?;
            let stored_bytes =
                std::io::copy(&mut entries.read(&bundle::vault_entry(self.index, number))?, &mut copy)?.cast_signed();
            copy.sync_all()?;
            let (is_support, bytes) = (file.is_support, file.bytes.max(0));
            files.push(KeptFile {
                path,
                anchor,
                is_support,
                blob,
                bytes,
                stored_bytes,
                stamp: STALE,
                file_identity: 0,
                edges: 0,
            });
        }
        if !files.is_empty() {
            vault::sync_folder(&folder)?;
            vault::sync_folder(&self.core.folder.vault())?;
        }
        Ok(files)
    }

    fn create(&self, tx: &Tx) -> Result<i64> {
        let from = self.from;
        let place = from
            .source
            .as_ref()
            .and_then(|source| self.local_path(&source.address).zip(self.local_path(&source.transcript)));
        let is_free = |(address, _): &(String, String)| {
            sources::identity_at(tx, address).is_ok_and(|known| known.is_none() || known == from.identity)
        };
        let (address, transcript) = place.filter(is_free).unzip();
        let canonical_id = from.canonical_id.clone().or_else(|| address.is_none().then(ids::random_hex));
        tx.run(
            "INSERT INTO sessions (key, agent, canonical_id, identity, address, missing, settled, source_title_hash,
                project, model, topic_id, created_at, updated_at, relation, parent_call, superseded)
             VALUES (?, ?, ?, ?, ?5, ?5 NOT NULL, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                from.key,
                from.agent.name(),
                canonical_id,
                from.identity,
                address,
                from.source_title_hash.as_ref().and_then(|hash| hash.parse::<i64>().ok()),
                from.project.as_deref().map(|project| mapped(project, self.folders)),
                from.model,
                from.topic_id,
                sessions::plausible_time(from.created_at),
                sessions::plausible_time(from.updated_at),
                from.relation.map(|relation| relation.name()),
                from.parent_call,
                from.superseded
            ],
        )?;
        let session = tx.last_insert_rowid();
        if let (Some(address), Some(transcript), Some(root), Some(identity)) =
            (address, transcript, &self.root, from.identity.clone())
        {
            let (root, reader_version) = (root.name.clone(), root.source.version());
            let source = SourceRow {
                address,
                root,
                identity,
                transcript,
                file_identity: None,
                stamp: STALE,
                reader_version,
                checkpoint: None,
            };
            sources::put(tx, &source, &[])?;
        }
        from.chat_model.as_ref().map(|model| chats::set_model(tx, session, model)).transpose()?;
        (!from.draft.is_empty()).then(|| chats::set_draft(tx, session, &from.draft)).transpose()?;
        Ok(session)
    }

    fn arrange(&self, tx: &Tx, session: i64, tombstones: &HashSet<i64>) -> Result<()> {
        let (from, here, title) = (self.from, sessions::get(tx, session)?, titles::from_source(&self.from.title));
        let is_better =
            here.title.is_empty() || (!here.has_chosen_title() && from.title_origin.is_some_and(sessions::is_chosen));
        if is_better && !title.is_empty() && !tombstones.contains(&titles::subject(&title)) {
            titles::append(tx, session, &title, from.title_origin)?;
        }
        let position = from.position.map(|position| position.clamp(-(1 << 60), 1 << 60));
        let placement = Facet::Placement { workspace: self.workspace, position };
        facets::inherit(tx, &here, [Facet::Lifecycle(from.lifecycle), placement, Facet::Pinned(from.pinned)])
    }
}
