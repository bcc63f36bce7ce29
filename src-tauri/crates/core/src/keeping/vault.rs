//! Exact copies of files at risk: those of agents that expire them, and any before we change, move or remove it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use threadkeep_model::Agent;
use threadkeep_sources::handback;

pub use super::vault_copy::Care;
use super::vault_copy::{copy, record};
use super::vault_file;
use crate::config::Config;
use crate::library::Core;
use crate::locks::Lease;
use crate::ops::resolve::{self, Resolved};
use crate::store::Sql;
use crate::store::kept::{self, KeptFile};
use crate::store::sessions::{self, Session};
use crate::sync::stamp;

/// Sessions share their flushes and their transaction, up to this many and for this long.
const GROUP_SESSIONS: usize = 96;
const GROUP_PATIENCE: Duration = Duration::from_millis(150);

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
