//! The library as a long-running process holds it: followed while it is open, and opened again after a recovery.

use std::sync::Arc;

use parking_lot::RwLock;
use serde_json::{Value, json};
use threadkeep_model::api::{Condition, Hint, RecoveryReport};
use threadkeep_model::{Error, ErrorCode};
use threadkeep_sources::Environment;

use crate::failure::damaged;
use crate::{CallError, Client, Follower, Interface, Library};

type OnHints = Arc<dyn Fn(Vec<Hint>) + Send + Sync>;

pub struct Service {
    environment: Environment,
    interface: Interface,
    on_hints: OnHints,
    open: RwLock<Result<(Library, Follower), Error>>,
}

impl Service {
    /// `opened` is what [`Library::open`] gave. If that is an error, every call gives it too.
    pub fn start(
        environment: Environment,
        opened: Result<Library, Error>,
        interface: Interface,
        on_hints: impl Fn(Vec<Hint>) + Send + Sync + 'static,
    ) -> Self {
        let on_hints: OnHints = Arc::new(on_hints);
        Self { open: RwLock::new(follow(opened, &on_hints)), environment, interface, on_hints }
    }

    pub fn client(&self) -> Result<Client, Error> {
        self.open.read().as_ref().map(|(library, _)| library.client(self.interface)).map_err(Error::clone)
    }

    /// Like [`Client::call`], with the two methods that need no open library.
    pub fn call(&self, method: &str, params: Value) -> Result<String, CallError> {
        match method {
            "library_condition" => Ok(json!(self.condition()).to_string()),
            "recover_library" => Ok(json!(self.recover().map_err(CallError::Failed)?).to_string()),
            _ => self.client().map_err(CallError::Failed)?.call(method, params),
        }
    }

    pub fn condition(&self) -> Condition {
        let is_damaged = match &*self.open.read() {
            Ok((library, _)) => library.0.store.is_damaged(),
            Err(error) => Library::means_damage(error),
        };
        Condition { damage: is_damaged.then(|| Library::damage(&self.environment)) }
    }

    /// Closes the library, recovers it, and opens it again. Other calls wait meanwhile.
    pub fn recover(&self) -> Result<RecoveryReport, Error> {
        let was_damaged = self.condition().damage.is_some();
        let mut open = self.open.write();
        *open = Err(damaged());
        let outcome = Library::recover(&self.environment);
        // Damage deep in the file would not keep it from opening, so it stays closed until it is found sound.
        let is_sound = outcome.as_ref().err().is_none_or(|error| error.session_code == ErrorCode::InvalidInput);
        if is_sound || !was_damaged {
            *open = follow(Library::open(self.environment.clone()), &self.on_hints);
        }
        outcome
    }

    /// For a process that ends without dropping this.
    pub fn stop(&self) {
        *self.open.write() = Err(ErrorCode::Cancelled.into());
    }
}

fn follow(opened: Result<Library, Error>, on_hints: &OnHints) -> Result<(Library, Follower), Error> {
    // Callers know by this code that nothing else will work.
    let library = opened.map_err(|error| ErrorCode::LibraryUnavailable.because(error.message))?;
    let on_hints = on_hints.clone();
    let follower = library.follow(move |hints| on_hints(hints));
    Ok((library, follower))
}
