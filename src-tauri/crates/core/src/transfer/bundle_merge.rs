//! Merges one session of a bundle. It is stored whole or not at all.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rusqlite::{Connection, params};

use super::bundle::{self, Entries, Record};
use super::bundle_files::Unpacked;
use super::bundle_paths::{Relocation, mapped};
use crate::api::FolderMapping;
use crate::ids;
use crate::keeping::vault;
use crate::library::Core;
use crate::store::facets::{self, Facet};
use crate::store::sessions::{self, Session};
use crate::store::sources::{self, STALE, SourceRow};
use crate::store::{Sql, Tx, chats, events, kept, titles, turns, usage};
use crate::sync::{Comparison, Mode, Sealed};

pub struct Merge<'a> {
    pub core: &'a Core,
    pub entries: &'a Entries,
    /// In the manifest.
    pub index: usize,
    pub from: &'a bundle::Session,
    pub workspace: i64,
    pub folders: &'a [FolderMapping],
    pub relocation: Option<Relocation<'a>>,
}

/// All that can be done outside a transaction.
pub struct Prepared<'a> {
    pub merge: Merge<'a>,
    pub here: Option<Session>,
    pub content: Sealed,
    pub files: Unpacked,
    tombstones: HashSet<i64>,
    /// Those that are not messages.
    records: Vec<Record>,
}

impl Prepared<'_> {
    /// Whether the bundle has files to give to a session that has none here. Purged text must not return in them.
    pub fn lacks_files(&self) -> Result<bool> {
        let has_none = |here: &Session| self.merge.core.store.read(|db| Ok(kept::all(db, here.id)?.is_empty()));
        let may_have = self.tombstones.is_empty() && self.files.is_empty() && !self.merge.from.files.is_empty();
        Ok(may_have && self.here.as_ref().map_or(Ok(true), has_none)?)
    }

    /// For a session that is here already, hold its vault lease from before this until it is stored.
    pub fn unpack_files(&mut self) -> Result<()> {
        let Merge { core, entries, index, from, relocation, .. } = &self.merge;
        if let (Some(relocation), true) = (relocation, self.lacks_files()?) {
            let folder = vault::folder(core, self.here.as_ref().map_or(&from.key, |here| &here.key));
            self.files = Unpacked::of(entries, *index, &from.files, relocation, folder)?;
        }
        Ok(())
    }

    /// `None`, having written nothing, if the session changed since it was compared.
    pub fn store(&self, tx: &Tx) -> Result<Option<Session>> {
        let Self { merge, here, content, files, tombstones, records } = self;
        let revision = |session: &Session| (session.id, session.revision);
        if merge.find(tx)?.as_ref().map(revision) != here.as_ref().map(revision) {
            return Ok(None);
        }
        let session = here.as_ref().map_or_else(|| merge.create(tx), |here| Ok(here.id))?;
        content.write(tx, session)?;
        let ends = records.iter().filter_map(|record| if let Record::TurnEnd(end) = record { Some(end) } else { None });
        turns::record_changed(tx, session, ends, false)?;
        let usage = records.iter().filter_map(|record| match record {
            Record::Usage { response, model, usage } => Some((response.parse().ok()?, model.as_deref(), *usage)),
            _ => None,
        });
        usage::record(tx, session, usage)?;
        files.record(tx, session)?;
        merge.arrange(tx, session, tombstones)?;
        tx.run("UPDATE sessions SET revision = revision + 1 WHERE id = ?", [session])?;
        sessions::get(tx, session).map(Some)
    }
}

impl<'a> Merge<'a> {
    /// `None` if the session was purged here.
    pub fn prepare(self) -> Result<Option<Prepared<'a>>> {
        let bundle::Session { key, identity, .. } = self.from;
        // The key names a folder in the vault.
        ensure!((1..=64).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_hexdigit()), bundle::damaged());
        let identity = identity.as_deref().unwrap_or_default();
        let (here, tombstones) = self.core.store.read(|db| Ok((self.find(db)?, sources::tombstones(db, identity)?)))?;
        let (content, records) = self.compare(here.as_ref(), &tombstones)?;
        if here.is_none() && !tombstones.is_empty() && content.writes.is_empty() {
            return Ok(None);
        }
        let mut prepared = Prepared { merge: self, here, content, files: Unpacked::default(), tombstones, records };
        // Nobody else knows a new session's folder yet.
        if prepared.here.is_none() {
            prepared.unpack_files()?;
        }
        Ok(Some(prepared))
    }

    fn find(&self, db: &Connection) -> Result<Option<Session>> {
        let bundle::Session { key, identity, canonical_id, .. } = self.from;
        Ok(sessions::select(db, "key = ? OR identity = ? OR canonical_id = ?", params![key, identity, canonical_id])?
            .pop())
    }

    /// The messages that are not here yet, and the records that are not messages.
    fn compare(&self, here: Option<&Session>, tombstones: &HashSet<i64>) -> Result<(Sealed, Vec<Record>)> {
        let mut comparison = Comparison::new(&self.core.store, here.map(|here| here.id), Mode::Copy)?;
        let mut others = Vec::new();
        self.entries.records(self.index, |record| {
            let (message, is_retracted) = match record {
                Record::Message(message) => (message, false),
                Record::Retracted(message) => (message, true),
                other => {
                    others.extend(tombstones.is_empty().then_some(other));
                    return Ok(());
                }
            };
            let subject = events::subject(&message.id);
            if !tombstones.contains(&subject) {
                comparison.message(message, false)?;
                is_retracted.then(|| comparison.retract(subject)).transpose()?;
            }
            Ok(())
        })?;
        Ok((comparison.finish(false)?.seal()?, others))
    }

    fn create(&self, tx: &Tx) -> Result<i64> {
        let from = self.from;
        let place =
            self.relocation.as_ref().and_then(|to| to.local(&to.source.address).zip(to.local(&to.source.transcript)));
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
        if let (Some(address), Some(transcript), Some(Relocation { root, .. }), Some(identity)) =
            (address, transcript, &self.relocation, from.identity.clone())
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
