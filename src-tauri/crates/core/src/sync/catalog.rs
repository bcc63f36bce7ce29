//! The configured source folders, and what the last scan of each found.

use std::borrow::Cow;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::{Mutex, RwLock};
use threadkeep_model::{Agent, Cause, Problem};
use threadkeep_sources::{Discovery, Environment, Found, ReadResult, SOURCES, Scope, Sink, Source};

use super::stamp::{self, Observation};
use crate::config::Config;
use crate::ids;
use crate::library::Core;
use crate::store::changes::ChangeKind;
use crate::store::problems::Tally;
use crate::store::sources::{STALE, SourceRow};
use crate::store::{Sql, Tx, projection};

#[derive(Default)]
pub struct Catalog(RwLock<Vec<Arc<Root>>>);

/// One folder of one agent.
pub struct Root {
    pub source: &'static dyn Source,
    /// Names this root in the database.
    pub name: String,
    pub path: PathBuf,
    pub enabled: bool,
    /// By the user, as opposed to being where its agent usually is.
    pub added: bool,
    linked_folders: Vec<PathBuf>,
    listing: Mutex<Option<Arc<Listing>>>,
    scanning: Mutex<()>,
}

/// It holds titles, so it is kept in memory only: a purge then has nothing to find here.
pub struct Listing {
    catalog_stamp: i64,
    sessions: Vec<Arc<Located>>,
    /// By the hash of an address, since a long-running process keeps this for every session.
    by_address: HashMap<i64, usize>,
}

/// A discovered session, with all that is needed to read it.
pub struct Located {
    pub source: &'static dyn Source,
    pub root_name: Arc<str>,
    pub scope: Arc<Scope>,
    pub found: Found,
    pub identity: String,
    fingerprint: i64,
}

pub fn identity(agent: Agent, key: &str) -> String {
    format!("{agent}:{key}")
}

impl Located {
    pub fn address(&self) -> Cow<'_, str> {
        self.found.address()
    }

    pub fn observe(&self) -> Observation {
        stamp::observe(self.fingerprint, &self.found.files)
    }

    /// A reader that panics costs this one file.
    pub fn read(&self, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
        catch_unwind(AssertUnwindSafe(|| self.source.read(&self.scope, &self.found, checkpoint, sink)))
            .unwrap_or_else(|_| Err(Problem::new(self.transcript(), Cause::ReaderFault).into()))
    }

    /// Its row in the database, before anything is known of how far it was read.
    pub fn unread_source(&self) -> SourceRow {
        SourceRow {
            address: self.address().into_owned(),
            root: self.root_name.to_string(),
            identity: self.identity.clone(),
            transcript: self.transcript().to_string_lossy().into_owned(),
            file_identity: stamp::file_identity(self.transcript()),
            stamp: STALE,
            reader_version: self.source.version(),
            checkpoint: None,
        }
    }

    pub fn transcript(&self) -> &Path {
        self.found.files.first().unwrap_or(&self.found.path)
    }
}

impl Listing {
    pub fn sessions(&self) -> &[Arc<Located>] {
        &self.sessions
    }

    pub fn at(&self, address: &str) -> Option<Arc<Located>> {
        self.by_address.get(&ids::hash(address)).map(|&index| self.sessions[index].clone())
    }
}

impl Catalog {
    pub fn new(environment: &Environment, config: &Config) -> Self {
        Self(RwLock::new(roots(environment, config)))
    }

    /// A root whose settings are the same keeps its listing.
    pub fn reconfigure(&self, environment: &Environment, config: &Config) {
        let mut known = self.0.write();
        let kept = |root: Arc<Root>| {
            let is_same = |old: &&Arc<Root>| {
                (&old.name, old.enabled, &old.linked_folders) == (&root.name, root.enabled, &root.linked_folders)
            };
            known.iter().find(is_same).cloned().unwrap_or(root)
        };
        *known = roots(environment, config).into_iter().map(kept).collect();
    }

    /// Those that are switched on.
    pub fn roots(&self) -> Vec<Arc<Root>> {
        self.0.read().iter().filter(|root| root.enabled).cloned().collect()
    }

    pub fn all_roots(&self) -> Vec<Arc<Root>> {
        self.0.read().clone()
    }

    pub fn root_named(&self, name: &str) -> Option<Arc<Root>> {
        self.0.read().iter().find(|root| root.enabled && root.name == name).cloned()
    }

    pub fn is_scanned(&self) -> bool {
        self.roots().iter().all(|root| root.listing.lock().is_some())
    }
}

fn roots(environment: &Environment, config: &Config) -> Vec<Arc<Root>> {
    let mut roots: Vec<Arc<Root>> = Vec::new();
    for &source in SOURCES {
        let added = config.sources.iter().filter(|added| added.agent == source.agent());
        let added = added.map(|added| (added.located(environment), true));
        for (path, added) in source.roots(environment).into_iter().map(|path| (path, false)).chain(added) {
            let name = identity(source.agent(), &dunce::canonicalize(&path).unwrap_or(path.clone()).to_string_lossy());
            if roots.iter().all(|root| root.name != name) {
                let (listing, scanning) = Default::default();
                let linked_folders = config.linked_folders.clone();
                let enabled = !config.disabled_sources.iter().any(|off| off.is(source.agent(), &path, environment));
                roots.push(Arc::new(Root { source, name, path, enabled, added, linked_folders, listing, scanning }));
            }
        }
    }
    roots
}

impl Root {
    /// The folders that hold conversations. They need not exist.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.source.folders(&self.path).into_iter().chain(self.linked_folders.iter().cloned()).collect()
    }

    pub fn catalog_files(&self, environment: &Environment) -> Vec<PathBuf> {
        self.source.catalog_files(&self.path, environment)
    }

    pub fn scope(&self) -> Scope {
        Scope::new(&self.path, self.folders())
    }

    /// The last scan's result, unless a shared file has changed since.
    pub fn listing(&self, core: &Core) -> Result<Arc<Listing>> {
        let known = self.listing.lock().clone();
        match known.filter(|listing| listing.catalog_stamp == self.catalog_stamp(core)) {
            Some(listing) => Ok(listing),
            None => self.scan(core),
        }
    }

    /// Discovers the sessions, and records which ones went missing or came back.
    pub fn scan(&self, core: &Core) -> Result<Arc<Listing>> {
        let _alone = self.scanning.lock();
        let (catalog_stamp, scope) = (self.catalog_stamp(core), Arc::new(self.scope()));
        let discover = AssertUnwindSafe(|| self.source.discover(&scope, &core.environment));
        let discovery = catch_unwind(discover).unwrap_or_else(|_| Discovery {
            sessions: Vec::new(),
            problems: vec![Problem::new(&self.path, Cause::ReaderFault)],
        });

        let mut listing = Listing { catalog_stamp, sessions: Vec::new(), by_address: HashMap::new() };
        let root_name: Arc<str> = self.name.as_str().into();
        for found in &discovery.sessions {
            // A copy has no spare capacity, which in paths is a third of their size.
            let (found, identity) = (found.clone(), identity(self.source.agent(), &found.key));
            for alias in &found.aliases {
                listing.by_address.entry(ids::hash(alias)).or_insert(listing.sessions.len());
            }
            listing.by_address.insert(ids::hash(&*found.address()), listing.sessions.len());
            // A path that is not Unicode cannot be serialised; its files' stamps then decide alone.
            let fingerprint =
                ids::hash(serde_json::to_vec(&found).unwrap_or_default()) ^ i64::from(self.source.version());
            let (source, root_name, scope) = (self.source, root_name.clone(), scope.clone());
            listing.sessions.push(Arc::new(Located { source, root_name, scope, found, identity, fingerprint }));
        }

        let mut problems = Tally::default();
        discovery.problems.iter().for_each(|problem| problems.add(problem, None));
        self.record(core, &listing, &problems)?;
        let listing = Arc::new(listing);
        *self.listing.lock() = Some(listing.clone());
        Ok(listing)
    }

    fn catalog_stamp(&self, core: &Core) -> i64 {
        stamp::observe(0, &self.catalog_files(&core.environment)).stamp
    }

    fn record(&self, core: &Core, listing: &Listing, problems: &Tally) -> Result<()> {
        let (fed, problems_changed) = core.store.read(|db| {
            // `CROSS` fixes the order of the tables, in which both are read from an index alone.
            let fed: Vec<(i64, String, bool)> = db.all(
                "SELECT id, address, missing FROM sources CROSS JOIN sessions USING (address) WHERE root = ?",
                [&self.name],
                |row| row.try_into(),
            )?;
            Ok((fed, Tally::load(db, &self.name)? != *problems))
        })?;
        let flipped: Vec<_> = fed
            .iter()
            .filter(|(_, address, missing)| listing.by_address.contains_key(&ids::hash(address)) == *missing)
            .collect();
        for sessions in flipped.chunks(500) {
            core.store.write_in_background(|tx| {
                sessions.iter().try_for_each(|(session, address, missing)| set_missing(tx, *session, address, !missing))
            })?;
        }
        if problems_changed {
            core.store.write_in_background(|tx| {
                problems.store(tx, &self.name, self.source.agent())?;
                tx.hint_tree()
            })?;
        }
        Ok(())
    }
}

fn set_missing(tx: &Tx, session: i64, address: &str, missing: bool) -> Result<()> {
    tx.run(
        "UPDATE sessions SET missing = ?, settled = settled OR ?1 WHERE id = ? AND address = ?",
        (missing, session, address),
    )?;
    if missing {
        projection::end_survey(tx, session)?;
        // Another copy of the file may be able to take over.
        tx.run(
            "UPDATE sources SET stamp = ? WHERE address != ? AND identity = (SELECT identity FROM sessions WHERE id = ?)",
            (STALE, address, session),
        )?;
    }
    tx.hint(ChangeKind::Metadata, session, None)
}
