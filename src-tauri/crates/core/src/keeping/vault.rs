//! Exact copies of files at risk: those of agents that expire them, and any before we change, move or remove it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use threadkeep_model::Agent;
use threadkeep_sources::handback;

use super::vault_file;
use crate::config::Config;
use crate::ids;
use crate::library::Core;
use crate::locks::Lease;
use crate::ops::resolve::{self, Resolved};
use crate::store::kept::{self, KeptFile};
use crate::store::sessions::{self, Session};
use crate::store::{Sql, sources};
use crate::sync::stamp;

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
    for agent in expiring_agents().into_iter().filter(|agent| !unkept.contains(agent)) {
        let sql = "SELECT id FROM sources JOIN sessions USING (address)
                   WHERE stamp != kept_stamp AND agent = ? AND NOT missing ORDER BY updated_at";
        for session in core.store.read(|db| db.column(sql, [agent.name()]))? {
            if stop.load(Ordering::Relaxed) {
                return outcome;
            }
            // One file that cannot be kept must not leave all the younger ones at risk.
            if let Some(session) = resolve::resolve_if_there(core, session)? {
                outcome = outcome.and(keep(core, &session, Care::Routine).map(drop));
            }
        }
    }
    outcome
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
    let Some((located, handback)) = session.source().zip(handback::of(session.agent)) else { return Ok(false) };
    let owner = core.store.read(|db| owner(db, session))?;
    let _lease = lease(core, &owner.key)?;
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
    if !changed.is_empty() {
        sync_folder(&folder(core, &owner.key))?;
        sync_folder(&core.folder.vault())?;
        fail::fail_point!("vault.written");
    }
    core.store.write_in_background(|tx| {
        if sessions::find(tx, owner.id)?.is_some() {
            changed.iter().try_for_each(|file| kept::put(tx, owner.id, file))?;
        }
        tx.run("UPDATE sources SET kept_stamp = coalesce(?, 0) WHERE address = ?", (stamp, &located.address))
    })?;
    Ok(!is_barred)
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
    Ok(Lease::wait_passing(&core.folder.lock(&format!("vault-{session_key}")))?)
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
