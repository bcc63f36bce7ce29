//! Exact copies of files at risk: those of agents that expire them, and any before we change, move or remove it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use threadkeep_model::Agent;
use threadkeep_sources::handback;

use super::vault_file;
use crate::bus::Notice;
use crate::config::Config;
use crate::ids;
use crate::library::Core;
use crate::locks::Lease;
use crate::ops::resolve::{self, Resolved};
use crate::store::kept::{self, KeptFile};
use crate::store::sessions::{self, Session};
use crate::store::{Sql, sources};
use crate::sync::stamp;

/// Sessions share their flushes and their transaction, up to this many and for this long.
const GROUP_SESSIONS: usize = 96;
const GROUP_PATIENCE: Duration = Duration::from_millis(150);
const FLUSHING_THREADS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// A file that only grew is trusted to have kept its middle.
    Routine,
    /// The file is about to go, so the copy is compared with it byte for byte.
    Verified,
}

pub fn expiring_agents() -> Vec<Agent> {
    let expires = |agent: &Agent| handback::of(*agent).is_some_and(|handback| handback.expires_sessions());
    Agent::ALL.iter().copied().filter(expires).collect()
}

/// Keeps what was read since the last time, oldest first, because that is what an agent deletes next.
pub fn keep_at_risk(core: &Core, stop: &AtomicBool) -> Result<()> {
    let (unkept, mut outcome) = (Config::load(&core.folder)?.unkept_agents, Ok(()));
    let (mut group, mut since) = (Vec::new(), Instant::now());
    for agent in expiring_agents().into_iter().filter(|agent| !unkept.contains(agent)) {
        let sql = "SELECT id FROM sources JOIN sessions USING (address)
                   WHERE stamp != kept_stamp AND agent = ? AND NOT missing ORDER BY updated_at";
        let due = core.store.read(|db| db.column(sql, [agent.name()]))?;
        for session in due.into_iter().take_while(|_| !stop.load(Ordering::Relaxed)) {
            let Some(session) = resolve::resolve_if_there(core, session)? else { continue };
            let owner = core.store.read(|db| owner(db, &session))?;
            let free = Lease::attempt_passing(&lease_path(core, &owner.key))?;
            // Waiting for a lease while holding others could be waiting for ourselves.
            if free.is_none() || group.len() == GROUP_SESSIONS || since.elapsed() > GROUP_PATIENCE {
                outcome = outcome.and(record(core, &std::mem::take(&mut group)));
                since = Instant::now();
            }
            let lease = free.map_or_else(|| lease(core, &owner.key), Ok)?;
            // One file that cannot be kept must not leave all the younger ones at risk.
            outcome = outcome.and(copy(core, &session, owner, lease, Care::Routine).map(|copied| group.extend(copied)));
        }
    }
    outcome.and(record(core, &group))
}

/// For a change to an agent's file, unless the user switched the vault off for that agent.
pub fn keep_before_change(core: &Core, session: &Resolved) -> Result<()> {
    if !Config::load(&core.folder)?.unkept_agents.contains(&session.agent) {
        keep(core, session, Care::Routine)?;
    }
    Ok(())
}

/// Keeps the session's files under its [`owner`]. False if they hold purged text, which must not return this way.
pub fn keep(core: &Core, session: &Resolved, care: Care) -> Result<bool> {
    let owner = core.store.read(|db| owner(db, session))?;
    let lease = lease(core, &owner.key)?;
    let Some(copied) = copy(core, session, owner, lease, care)? else { return Ok(false) };
    record(core, std::slice::from_ref(&copied))?;
    Ok(!copied.is_barred)
}

/// One session's files, written but neither durable nor recorded yet.
struct Copied {
    owner: Session,
    address: String,
    stamp: Option<i64>,
    is_barred: bool,
    changed: Vec<KeptFile>,
    _lease: Lease,
}

/// `None` if no file feeds the session.
fn copy(core: &Core, session: &Resolved, owner: Session, lease: Lease, care: Care) -> Result<Option<Copied>> {
    let Some((located, handback)) = session.source().zip(handback::of(session.agent)) else { return Ok(None) };
    let (stamp, is_barred) = core.store.read(|db| {
        let is_purged = |session: &Session| sources::was_purged(db, session.identity.as_deref().unwrap_or_default());
        let is_barred = is_purged(session)? || is_purged(&owner)?;
        Ok((sources::stamp(db, &located.address)?, is_barred || sessions::find(db, owner.id)?.is_none()))
    })?;

    let mut changed = Vec::new();
    if !is_barred {
        let own = handback.own_files(&located.scope, &located.found).into_iter().map(|path| (path, false));
        // Other agents' support files hold other conversations, and are not at risk.
        let support = handback.expires_sessions().then(|| handback.support_files(&located.scope, &located.found));
        for (path, is_support) in own.chain(support.into_iter().flatten().map(|path| (path, true))) {
            changed.extend(keep_file(core, &owner, &path, is_support, care)?);
        }
    }
    Ok(Some(Copied { owner, address: located.address.clone(), stamp, is_barred, changed, _lease: lease }))
}

/// Makes the copies durable, and only then tells the database of them.
fn record(core: &Core, group: &[Copied]) -> Result<()> {
    let flush = |copied: &Copied| {
        let folder = folder(core, &copied.owner.key);
        copied.changed.iter().try_for_each(|file| vault_file::flush(&folder, file))?;
        sync_folder(&folder)
    };
    let written: Vec<_> = group.iter().filter(|copied| !copied.changed.is_empty()).collect();
    if !written.is_empty() {
        // A file system serves flushes that wait together with one write to its journal.
        std::thread::scope(|scope| {
            let shares = written.chunks(written.len().div_ceil(FLUSHING_THREADS));
            let threads: Vec<_> =
                shares.map(|share| scope.spawn(|| share.iter().try_for_each(|copied| flush(copied)))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("flushing does not panic"))
        })?;
        sync_folder(&core.folder.vault())?;
        fail::fail_point!("vault.written");
    }
    if group.is_empty() {
        return Ok(());
    }
    core.bus.send(Notice::Used);
    core.store.write_in_background(|tx| {
        for Copied { owner, address, stamp, changed, .. } in group {
            if sessions::find(tx, owner.id)?.is_some() {
                changed.iter().try_for_each(|file| kept::put(tx, owner.id, file))?;
            }
            tx.run("UPDATE sources SET kept_stamp = coalesce(?, 0) WHERE address = ?", (stamp, address))?;
        }
        Ok(())
    })
}

/// A subagent's files are kept, put back and removed with its parent's.
pub fn owner(db: &rusqlite::Connection, session: &Session) -> Result<Session> {
    sessions::climb(db, session, Session::subagent_parent)
}

pub fn folder(core: &Core, session_key: &str) -> PathBuf {
    core.folder.vault().join(session_key)
}

pub fn open(core: &Core, session_key: &str, file: &KeptFile) -> Result<impl Read + use<>> {
    Ok(vault_file::open(&folder(core, session_key), file)?)
}

/// Whether the vault holds a file exactly as it is now.
pub fn holds(core: &Core, owner: i64, path: &Path) -> Result<bool> {
    let kept = core.store.read(|db| kept::latest(db, owner, &path.to_string_lossy()))?;
    Ok(kept.is_some_and(|kept| kept.stamp == stamp::observe(0, &[path.to_owned()]).stamp))
}

pub fn destroy(core: &Core, session_key: &str) -> Result<()> {
    let (_lease, folder) = (lease(core, session_key)?, folder(core, session_key));
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
        sync_folder(&core.folder.vault())?;
    }
    Ok(())
}

pub fn lease(core: &Core, session_key: &str) -> Result<Lease> {
    Ok(Lease::wait_passing(&lease_path(core, session_key))?)
}

fn lease_path(core: &Core, session_key: &str) -> PathBuf {
    core.folder.lock(&format!("vault-{session_key}"))
}

pub fn sync_folder(folder: &Path) -> std::io::Result<()> {
    // Windows cannot open a folder for this, and journals its names anyway.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// `None` if there is nothing new to record.
fn keep_file(core: &Core, owner: &Session, path: &Path, is_support: bool, care: Care) -> Result<Option<KeptFile>> {
    let (folder, name) = (folder(core, &owner.key), path.to_string_lossy().into_owned());
    let (observed, anchor) = (stamp::observe(0, &[path.to_owned()]), owner.address.clone().unwrap_or_default());
    let earlier = core.store.read(|db| kept::latest(db, owner.id, &name))?;
    if care == Care::Routine
        && earlier.as_ref().is_some_and(|kept| kept.stamp == observed.stamp && kept.anchor == anchor)
    {
        return Ok(None);
    }
    // What cannot be read is the reader's to report, and is never removed, since the vault does not hold it.
    let (Some(state), Ok(mut source)) = (observed.transcript, File::open(path)) else { return Ok(None) };
    let is_same_start = |kept: &KeptFile| {
        let has_grown =
            care == Care::Routine && kept.file_identity == state.identity && state.bytes.cast_signed() > kept.bytes;
        vault_file::edges(&mut source, kept.bytes).is_ok_and(|edges| edges == kept.edges)
            && ((has_grown && folder.join(&kept.blob).exists()) || vault_file::is_start_of(&folder, kept, &mut source))
    };
    let grown = earlier.into_iter().find(is_same_start);
    let (blob, bytes, stored_bytes, edges) = grown.map_or_else(
        || (format!("{}.zst", ids::random_hex()), 0, 0, 0),
        |kept| (kept.blob, kept.bytes, kept.stored_bytes, kept.edges),
    );
    let (stamp, file_identity) = (observed.stamp, state.identity);
    let mut kept = KeptFile { path: name, anchor, is_support, blob, bytes, stored_bytes, stamp, file_identity, edges };
    if stored_bytes == 0 || state.bytes.cast_signed() > bytes {
        std::fs::create_dir_all(&folder)?;
        vault_file::extend(&folder, &mut kept, &mut source)?;
    }
    Ok(Some(kept))
}
