//! From a selector to a session that is caught up with its source. Nothing else can make a [`Resolved`].

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use threadkeep_model::{ErrorCode, LOCAL_HOST, SessionRef, Target};

use crate::failure::Blame;
use crate::library::Core;
use crate::store::sessions::{self, Session};
use crate::store::sources;
use crate::sync::{self, Located, stamp};

const MAX_SELECTOR_BYTES: usize = 8192;

pub struct Resolved {
    session: Session,
    source: Option<Arc<Located>>,
    file_identity: Option<i64>,
}

impl std::ops::Deref for Resolved {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl Resolved {
    pub fn source(&self) -> Option<&Located> {
        self.source.as_deref()
    }

    /// The session as it is in `db`, provided that it is still the one that was resolved.
    pub fn current(&self, db: &Connection) -> Result<Session> {
        let session = sessions::get(db, self.id)?;
        if self.canonical_id.is_none() {
            let file_now = self.source().and_then(|located| stamp::file_identity(located.transcript()));
            let was_replaced = file_now.is_some() && file_now != self.file_identity;
            ensure!(!was_replaced && session.file_generation == self.file_generation, ErrorCode::TargetChanged);
        }
        Ok(session)
    }
}

/// Runs an operation on the target, and names the target in its failure.
pub fn on<T>(core: &Core, target: &Target, operation: impl FnOnce(&Resolved) -> Result<T>) -> Result<T> {
    let resolved = resolve(core, target)?;
    operation(&resolved).about(&resolved.key)
}

/// Like [`on`], for a query. A purge that came in between makes it fail rather than find nothing.
pub fn reading<T>(core: &Core, target: &Target, query: impl FnOnce(&Connection, &Session) -> Result<T>) -> Result<T> {
    on(core, target, |resolved| core.store.read(|db| query(db, &sessions::get(db, resolved.id)?)))
}

/// Only the first selector present is looked at, so an invalid one never falls through to another.
pub fn resolve(core: &Core, target: &Target) -> Result<Resolved> {
    let session = match target {
        Target { session_ref: Some(session_ref), .. } => by_ref(core, session_ref)?,
        Target { session_path: Some(path), .. } => by_path(core, well_formed(path)?)?,
        Target { topic_id: Some(topic), .. } => by_topic(core, well_formed(topic)?)?,
        _ => return Err(ErrorCode::InvalidSelector.into()),
    };
    caught_up(core, session)
}

/// For a session that a filter, the journal or the undo history names.
pub fn resolve_known(core: &Core, session: i64) -> Result<Resolved> {
    caught_up(core, core.store.read(|db| sessions::get(db, session))?)
}

/// Like [`resolve_known`], for background work, to which a purge in the meantime is no failure.
pub fn resolve_if_there(core: &Core, session: i64) -> Result<Option<Resolved>> {
    match resolve_known(core, session) {
        Err(failure) if failure.downcast_ref() == Some(&ErrorCode::TargetNotFound) => Ok(None),
        resolved => resolved.map(Some),
    }
}

fn well_formed(selector: &str) -> Result<&str> {
    let is_valid = !selector.trim().is_empty() && selector.len() <= MAX_SELECTOR_BYTES && !selector.contains('\0');
    ensure!(is_valid, ErrorCode::InvalidSelector.because("A selector is empty or malformed."));
    Ok(selector)
}

fn by_ref(core: &Core, SessionRef { host_id, session_id }: &SessionRef) -> Result<Session> {
    let (host, id) = (well_formed(host_id)?, well_formed(session_id)?);
    ensure!(host == LOCAL_HOST, ErrorCode::Unsupported.because("Only the host `local` is supported."));
    Ok(core.store.read(|db| sessions::select(db, "canonical_id = ?", [id]))?.pop().ok_or(ErrorCode::TargetNotFound)?)
}

fn by_topic(core: &Core, topic: &str) -> Result<Session> {
    // A file that is not read yet could make the topic ambiguous.
    sync::read_all(core)?;
    let clause = "topic_id = ?1 OR (topic_id IS NULL AND canonical_id = ?2)";
    let mut matches = core.store.read(|db| sessions::select(db, clause, (topic, topic.strip_prefix("canonical-"))))?;
    if matches.iter().any(|session| !session.superseded) {
        matches.retain(|session| !session.superseded);
    }
    ensure!(matches.len() < 2, ErrorCode::AmbiguousTarget);
    Ok(matches.pop().ok_or(ErrorCode::TargetNotFound)?)
}

fn by_path(core: &Core, given: &str) -> Result<Session> {
    // An address that we read ourselves was valid then, and stays valid after its file is gone.
    if let Some(session) = known_at(core, given)? {
        return Ok(session);
    }
    let outside = || ErrorCode::InvalidSelector.because("That path is not inside a source folder.");
    let (path, address) = real_address(given).ok_or_else(outside)?;
    let mut roots = core.catalog.roots();
    roots.retain(|root| root.scope().contains(&path));
    ensure!(!roots.is_empty(), outside());
    for root in roots {
        let located = match root.listing(core)?.at(&address) {
            None => root.scan(core)?.at(&address),
            located => located,
        };
        located.map(|located| sync::catch_up(core, &located)).transpose()?;
    }
    Ok(known_at(core, &address)?.ok_or(ErrorCode::TargetNotFound)?)
}

fn known_at(core: &Core, address: &str) -> Result<Option<Session>> {
    core.store
        .read(|db| sources::identity_at(db, address)?.map_or(Ok(None), |identity| sessions::by_identity(db, &identity)))
}

/// The path with links and `..` resolved, and its address, which may end in `#id`.
fn real_address(given: &str) -> Option<(PathBuf, String)> {
    let split =
        given.rsplit_once('#').filter(|(_, id)| !Path::new(given).exists() && !id.contains(std::path::is_separator));
    let path = Path::new(split.map_or(given, |(path, _)| path));
    let (base, resolved) = path.ancestors().find_map(|base| Some((base, dunce::canonicalize(base).ok()?)))?;
    let missing = path.strip_prefix(base).ok()?.components();
    let is_plain = path.is_absolute() && missing.clone().all(|component| matches!(component, Component::Normal(_)));
    let real: PathBuf = resolved.components().chain(missing).collect();
    let address = format!("{}{}", real.display(), split.map(|(_, id)| format!("#{id}")).unwrap_or_default());
    is_plain.then_some((real, address))
}

fn caught_up(core: &Core, session: Session) -> Result<Resolved> {
    let source = locate(core, &session)?;
    let file_identity = source.as_ref().and_then(|located| stamp::file_identity(located.transcript()));
    source.as_ref().map(|located| sync::catch_up(core, located)).transpose()?;
    let session =
        if session.address.is_some() { core.store.read(|db| sessions::get(db, session.id))? } else { session };
    Ok(Resolved { session, source, file_identity })
}

/// The file that feeds a session now. It may have moved, gone or come back since the last scan.
fn locate(core: &Core, session: &Session) -> Result<Option<Arc<Located>>> {
    let Some(address) = &session.address else { return Ok(None) };
    let Some(source) = core.store.read(|db| sources::find(db, address))? else { return Ok(None) };
    let Some(root) = core.catalog.root_named(&source.root) else { return Ok(None) };
    let is_ours = |located: &Arc<Located>| Some(&located.identity) == session.identity.as_ref();
    let listed = root.listing(core)?.at(address).filter(is_ours);
    match listed {
        Some(located) if located.transcript().exists() => Ok(Some(located)),
        None if session.missing && !Path::new(&source.transcript).exists() => Ok(None),
        _ => {
            let listing = root.scan(core)?;
            Ok(listing
                .at(address)
                .filter(is_ours)
                .or_else(|| listing.sessions().iter().find(|located| is_ours(located)).cloned()))
        }
    }
}
