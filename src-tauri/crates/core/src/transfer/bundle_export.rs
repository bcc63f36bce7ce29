//! Writes a bundle from one snapshot of the library. It holds no settings, and so no keys.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Take, Write};

use anyhow::Result;
use rusqlite::Connection;
use threadkeep_model::Usage;
use threadkeep_sources::imports::Archive;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::bundle::{self, Manifest, Record};
use crate::api::{BundleReport, ExportBundle, Selection};
use crate::failure::Blame;
use crate::keeping::vault;
use crate::library::Core;
use crate::ops::bulk;
use crate::ops::export_destination::{Durable, ExportDestination};
use crate::pipeline;
use crate::store::blocks::BlockReader;
use crate::store::messages::Messages;
use crate::store::sessions::{self, Session};
use crate::store::{Sql, chats, kept, sources, turns};
use crate::{Client, ids, sync};

const PIECE_BYTES: usize = 256 << 10;

pub fn export_bundle(Client { core, .. }: &Client, params: ExportBundle) -> Result<BundleReport> {
    let operation_id = params.operation_id.clone().unwrap_or_else(|| ids::operation_id("bundle"));
    let run = || {
        let destination = ExportDestination::file(core, &params.path, params.overwrite == Some(true))?;
        sync::read_all(core)?;
        vault::keep_at_risk(core, &Default::default())?;
        let chosen = params.selection.as_ref().map(|selection| chosen(core, selection)).transpose()?;
        let mut file = destination.draft()?;
        let mut sessions = 0;
        // Text so repetitive that the bundle would pass for a ZIP bomb is stored as it is instead.
        for method in [CompressionMethod::Deflated, CompressionMethod::Stored] {
            file.as_file().set_len(0)?;
            file.rewind()?;
            sessions = pack(BufWriter::new(file.as_file_mut()), method, |send| {
                core.store.read(|db| write(core, db, chosen.as_ref(), send, &operation_id))
            })?;
            if Archive::open(file.as_file()).is_ok() {
                break;
            }
        }
        let bytes = file.as_file().metadata()?.len();
        destination.publish(Durable::new(file)?, "bundle", "zip")?;
        destination.finish()?;
        Ok(BundleReport { sessions, bytes })
    };
    run().during(&operation_id)
}

/// The selection with its subagents and hidden twins. A backup that lacks part of what was asked for is refused.
fn chosen(core: &Core, selection: &Selection) -> Result<BTreeSet<i64>> {
    let (selected, failures) = bulk::resolve_all(core, selection, |_, _| {})?;
    failures.into_iter().try_for_each(|failure| Err(failure.error))?;
    let (mut pending, mut chosen): (Vec<_>, _) = (selected.iter().map(|session| session.id).collect(), BTreeSet::new());
    while let Some(session) = pending.pop() {
        if chosen.insert(session) {
            pending
                .extend(core.store.read(|db| sessions::dependants(db, session))?.iter().map(|dependant| dependant.id));
        }
    }
    Ok(chosen)
}

/// What the thread that reads the library hands to the one that compresses.
enum Piece {
    /// Starts an entry.
    Name(String),
    Text(Vec<u8>),
    /// A whole entry that is compressed already.
    Blob(String, Take<File>),
}

type Deliver<'a> = &'a mut dyn FnMut(Piece) -> Result<()>;

fn pack<T: Send>(
    out: impl Write + Seek,
    method: CompressionMethod,
    produce: impl FnOnce(Deliver) -> Result<T> + Send,
) -> Result<T> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let deflated =
        stored.compression_method(method).compression_level((method == CompressionMethod::Deflated).then_some(1));
    let mut zip = ZipWriter::new(out);
    let produced = pipeline::ahead(produce, |piece| {
        match piece {
            Piece::Name(name) => zip.start_file(name, deflated)?,
            Piece::Text(text) => zip.write_all(&text)?,
            Piece::Blob(name, blob) => {
                zip.start_file(name, stored)?;
                std::io::copy(&mut BufReader::with_capacity(PIECE_BYTES, blob), &mut zip)?;
            }
        }
        Ok(())
    })?;
    zip.finish()?.flush()?;
    Ok(produced)
}

fn write(
    core: &Core,
    db: &Connection,
    chosen: Option<&BTreeSet<i64>>,
    send: Deliver,
    operation_id: &str,
) -> Result<u32> {
    let mut all = sessions::select(db, "settled ORDER BY id", [])?;
    all.retain(|session| chosen.is_none_or(|chosen| chosen.contains(&session.id)));
    let mut workspaces = workspaces(db)?;
    workspaces.retain(|workspace| chosen.is_none() || all.iter().any(|session| session.workspace == workspace.id));
    let mut manifest = Manifest { version: bundle::VERSION, workspaces, sessions: Vec::new() };

    for (index, session) in all.iter().enumerate() {
        send(Piece::Name(bundle::messages_entry(index)))?;
        write_records(db, session.id, send)?;
        let files = kept::all(db, session.id)?;
        for (number, file) in files.iter().enumerate() {
            let blob = File::open(vault::folder(core, &session.key).join(&file.blob))?;
            send(Piece::Blob(bundle::vault_entry(index, number), blob.take(file.stored_bytes.cast_unsigned())))?;
        }
        manifest.sessions.push(describe(db, session, files)?);
        bulk::report_step(core, operation_id, index + 1, all.len());
    }
    send(Piece::Name(bundle::MANIFEST.to_owned()))?;
    send(Piece::Text(serde_json::to_vec(&manifest)?))?;
    Ok(all.iter().filter(|session| session.listed).count() as u32)
}

fn write_records(db: &Connection, session: i64, send: Deliver) -> Result<()> {
    let mut text = Vec::new();
    let mut put = |record: Record| {
        serde_json::to_writer(&mut text, &record)?;
        text.push(b'\n');
        if text.len() >= PIECE_BYTES { send(Piece::Text(std::mem::take(&mut text))) } else { Ok(()) }
    };
    let (messages, mut blocks) = (Messages::now(db, session), BlockReader::new(db));
    for row in messages.all()? {
        put(if row.retracted { Record::Retracted } else { Record::Message }(blocks.whole(row.place)?))?;
        if let Some(end) = row.is_prompt.then(|| turns::end(&messages, row.subject)).transpose()?.flatten() {
            put(Record::TurnEnd(end))?;
        }
    }
    let sql = "SELECT response, model, input, cached, output FROM usage WHERE session = ?";
    for (response, model, input, cached, output) in
        db.all::<(i64, _, i64, i64, i64)>(sql, [session], |row| row.try_into())?
    {
        let [input, cached, output] = [input, cached, output].map(i64::unsigned_abs);
        put(Record::Usage { response: response.to_string(), model, usage: Usage { input, cached, output } })?;
    }
    send(Piece::Text(text))
}

fn workspaces(db: &Connection) -> Result<Vec<bundle::Workspace>> {
    let rows: Vec<(i64, _, _, _, _)> =
        db.all("SELECT id, name, root, position, custom FROM workspaces ORDER BY id", [], |row| row.try_into())?;
    let describe = |(id, name, root, position, custom)| {
        let folders = db.column("SELECT folder FROM workspace_folders WHERE workspace = ?", [id])?;
        Ok(bundle::Workspace { id, name, root, folders, position, custom })
    };
    rows.into_iter().map(describe).collect()
}

fn describe(db: &Connection, session: &Session, files: Vec<kept::KeptFile>) -> Result<bundle::Session> {
    let key_of = |other: Option<i64>| other.map(|other| sessions::get(db, other).map(|other| other.key)).transpose();
    let source = sources::find(db, session.address.as_deref().unwrap_or_default())?.map(|source| bundle::Source {
        root: source.root.split_once(':').map_or("", |(_, path)| path).to_owned(),
        address: source.address,
        transcript: source.transcript,
    });
    let file =
        |kept::KeptFile { path, anchor, is_support, bytes, .. }| bundle::KeptFile { path, anchor, is_support, bytes };
    let session = session.clone();
    Ok(bundle::Session {
        chat_model: chats::model(db, session.id)?,
        draft: chats::draft_and_omitted_turns(db, session.id)?.0,
        parent: key_of(session.parent)?,
        successor: key_of(session.successor)?,
        source_title_hash: session.source_title_hash.map(|hash| hash.to_string()),
        files: files.into_iter().map(file).collect(),
        source,
        key: session.key,
        agent: session.agent,
        canonical_id: session.canonical_id,
        identity: session.identity,
        listed: session.listed,
        title: session.title,
        title_origin: session.title_origin,
        project: session.project,
        model: session.model,
        topic_id: session.topic_id,
        created_at: session.created_at,
        updated_at: session.updated_at,
        workspace: session.workspace,
        position: session.position,
        pinned: session.pinned,
        lifecycle: session.lifecycle,
        relation: session.relation,
        parent_call: session.parent_call,
        superseded: session.superseded,
    })
}
