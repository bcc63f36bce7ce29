use std::sync::Mutex;

use serde::Serialize;
use tauri::AppHandle;
use tauri_specta::Event;
use threadkeep_core::{Client, Environment, Follower, Interface, Library, logging};
use threadkeep_model::api::Hint;
use threadkeep_model::{Error, ErrorCode, Result};

/// A batch of hints, in the order of their commits.
#[derive(Clone, Serialize, specta::Type, Event)]
pub struct Hints(Vec<Hint>);

/// The open library. If it could not be opened, every call gives the reason, and the window shows it.
pub struct Backend {
    client: Result<Client>,
    follower: Mutex<Option<Follower>>,
}

impl Backend {
    pub fn start(app: AppHandle) -> Self {
        let library = open_library();
        let follower = library.as_ref().ok().map(|library| {
            library.follow(move |hints: Vec<Hint>| {
                if let Err(error) = Hints(hints).emit(&app) {
                    tracing::warn!(%error, "hints did not reach the window");
                }
            })
        });
        Self { client: library.map(|library| library.client(Interface::Window)), follower: Mutex::new(follower) }
    }

    /// Runs a blocking method off the threads that serve the window.
    pub async fn call<T: Send + 'static>(
        &self,
        method: impl FnOnce(Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let client = self.client.clone()?;
        tauri::async_runtime::spawn_blocking(move || method(client)).await.map_err(|_| {
            tracing::error!("a command panicked");
            Error::from(ErrorCode::OperationFailed)
        })?
    }

    /// Ends the background sync. Tauri exits without dropping its state.
    pub fn stop(&self) {
        if let Ok(mut follower) = self.follower.lock() {
            follower.take();
        }
    }
}

fn open_library() -> Result<Library> {
    let environment =
        Environment::of_process().ok_or(ErrorCode::LibraryUnavailable.because("This user has no home folder."))?;
    logging::init(&environment);
    // The window knows by this code that nothing else will work.
    Library::open(environment).map_err(|error| ErrorCode::LibraryUnavailable.because(error.message))
}
