use std::sync::Arc;

use threadkeep_model::Error;
use threadkeep_model::api::{Damage, Hint, RecoveryReport, SessionSummary};
use threadkeep_providers::{Keychain, SystemKeychain};
use threadkeep_sources::Environment;

use crate::ai::Runtime;
use crate::backup::{self, recovery};
use crate::bus::Bus;
use crate::config::Config;
use crate::failure::{classify, damaged};
use crate::folder::Folder;
use crate::handback::delivery::Deliveries;
use crate::search::SearchIndex;
use crate::store::Store;
use crate::sync::{Catalog, ReadState};
use crate::token::Seal;
use crate::{Client, Follower, Interface, Violation, ops, sync};

/// One open library. Any number of processes may have the same one open.
#[derive(Clone)]
pub struct Library(pub(crate) Arc<Core>);

/// What every operation works on.
pub(crate) struct Core {
    pub environment: Environment,
    pub folder: Folder,
    pub bus: Arc<Bus>,
    pub store: Store,
    pub index: SearchIndex,
    pub catalog: Catalog,
    pub reads: ReadState,
    pub runtime: Runtime,
    pub used: crate::resources::Use,
}

impl Library {
    /// Opens or creates the library, and finishes whatever a crash left half done.
    pub fn open(environment: Environment) -> Result<Self, Error> {
        Self::open_with(environment, Arc::new(SystemKeychain))
    }

    /// Like [`Library::open`], with another place for keys than the system's keychain.
    pub fn open_with(environment: Environment, keychain: Arc<dyn Keychain>) -> Result<Self, Error> {
        let core = Core::open(environment, keychain).map_err(classify)?;
        // The rest of the library is usable even if this cannot be finished yet, on a full disk for example.
        if let Err(failure) = ops::recover(&core) {
            tracing::error!("recovery is incomplete: {failure:#}");
        }
        Ok(Self(Arc::new(core)))
    }

    pub fn client(&self, interface: Interface) -> Client {
        Client { core: self.0.clone(), interface }
    }

    /// Keeps the library in step with its sources, and hands `on_hints` all changes, until the result is dropped.
    pub fn follow(&self, on_hints: impl Fn(Vec<Hint>) + Send + 'static) -> Follower {
        Follower::start(self.0.clone(), Box::new(on_hints), true)
    }

    /// Like [`Library::follow`], for a process that only reads: waiting titles are left for another to deliver.
    pub fn follow_without_writing_back(&self) -> Follower {
        Follower::start(self.0.clone(), Box::new(drop), false)
    }

    /// Reads what changed on disk without indexing it. Returns at once if another process is already at it.
    pub fn refresh(&self) -> Result<(), Error> {
        if self.0.store.is_writable() { sync::read_unless_busy(&self.0).map_err(classify) } else { Ok(()) }
    }

    /// Writes waiting titles to their agents, for a process that ends too soon to have a follower do it.
    pub fn deliver_titles(&self) -> Result<(), Error> {
        Deliveries::default().run(&self.0).map(drop).map_err(classify)
    }

    /// The sessions that a person may mean by `text`: the start of a key or an agent's id, or else a title.
    pub fn sessions_called(&self, text: &str) -> Result<Vec<SessionSummary>, Error> {
        ops::sessions_called(&self.0, text).map_err(classify)
    }

    /// Whether the database has changes that the automatic backup lacks.
    pub fn is_backup_due(&self) -> bool {
        backup::is_due(&self.0)
    }

    pub fn back_up(&self) -> Result<(), Error> {
        backup::if_due(&self.0).map_err(classify)
    }

    pub fn means_damage(error: &Error) -> bool {
        error.message == damaged().message
    }

    /// What there is to offer for a library that is known to be damaged.
    pub fn damage(environment: &Environment) -> Damage {
        recovery::describe(environment)
    }

    /// Sets a damaged database aside, and restores the backup. No process may have the library open.
    pub fn recover(environment: &Environment) -> Result<RecoveryReport, Error> {
        recovery::recover(environment).map_err(classify)
    }

    /// Verifies the library's invariants.
    pub fn check(&self) -> Result<Vec<Violation>, Error> {
        ops::check::run(&self.0).map_err(classify)
    }
}

impl Core {
    fn open(environment: Environment, keychain: Arc<dyn Keychain>) -> anyhow::Result<Self> {
        let folder = Folder::prepare(&environment)?;
        let bus = Arc::new(Bus::new(folder.signals()));
        let store = Store::open(&folder, bus.clone())?;
        let index = SearchIndex::new(&folder, store.secret());
        // What a library that cannot be written holds is shown as it is, without catching up.
        let config = Config::load(&folder)?;
        let catalog = if store.is_writable() { Catalog::new(&environment, &config) } else { Catalog::default() };
        let runtime = Runtime::new(&environment, &folder, keychain);
        Ok(Self {
            environment,
            folder,
            bus,
            store,
            index,
            catalog,
            runtime,
            reads: ReadState::default(),
            used: Default::default(),
        })
    }

    pub fn seal(&self, purpose: &impl serde::Serialize) -> anyhow::Result<Seal> {
        Seal::new(self.store.secret(), purpose)
    }
}
