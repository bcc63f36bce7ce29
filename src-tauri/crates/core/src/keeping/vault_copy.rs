//! Copying a session's files into the vault, and making copies durable.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use threadkeep_sources::handback;

use super::vault::{folder, sync_folder};
use super::vault_file;
use crate::bus::Notice;
use crate::ids;
use crate::library::Core;
use crate::locks::Lease;
use crate::ops::resolve::Resolved;
use crate::store::kept::{self, KeptFile};
use crate::store::sessions::{self, Session};
use crate::store::{Sql, sources};
use crate::sync::stamp;

const FLUSHING_THREADS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// A file that only grew is trusted to have kept its middle.
    Routine,
    /// The file is about to go, so the copy is compared with it byte for byte.
    Verified,
}

/// One session's files, written but neither durable nor recorded yet.
pub struct Copied {
    owner: Session,
    address: String,
    stamp: Option<i64>,
    pub is_barred: bool,
    changed: Vec<KeptFile>,
    _lease: Lease,
}

/// `None` if no file feeds the session.
pub fn copy(core: &Core, session: &Resolved, owner: Session, lease: Lease, care: Care) -> Result<Option<Copied>> {
    let Some((located, handback)) = session.source().zip(handback::of(session.agent)) else { return Ok(None) };
    let (stamp, is_barred) = core.store.read(|db| {
        let is_purged = |session: &Session| sources::was_purged(db, session.identity.as_deref().unwrap_or_default());
        let is_barred = is_purged(session)? || is_purged(&owner)?;
        Ok((sources::stamp(db, &located.address())?, is_barred || sessions::find(db, owner.id)?.is_none()))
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
    Ok(Some(Copied { owner, address: located.address().into_owned(), stamp, is_barred, changed, _lease: lease }))
}

/// Makes the copies durable, and only then tells the database of them.
pub fn record(core: &Core, group: &[Copied]) -> Result<()> {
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
