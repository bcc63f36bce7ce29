use std::sync::Mutex;

use serde::Serialize;
use tauri_specta::Event;
use threadkeep_core::{Client, Environment, Follower, Interface, Library, WindowClaim, logging};
use threadkeep_model::api::Hint;
use threadkeep_model::{Error, ErrorCode, Result, Target};

use crate::background;
use crate::opening::Opening;

/// A batch of hints, in the order of their commits.
#[derive(Clone, Serialize, specta::Type, Event)]
pub struct Hints(Vec<Hint>);

/// The open library. If it could not be opened, every call gives the reason, and the window shows it.
pub struct Backend {
    client: Result<Client>,
    follower: Mutex<Option<Follower>>,
    pub opening: Opening,
    _claim: Option<WindowClaim>,
}

impl Backend {
    /// `None` if the library already has a window, which is asked to come forward instead.
    pub fn start(target: Option<Target>) -> Result<Option<Self>> {
        let (library, mut claim) = (open_library(), None);
        if let Ok(library) = &library {
            claim = library.claim_window()?;
            if claim.is_none() && background::is_requested() {
                return Ok(None);
            }
            if claim.is_none() {
                return library.request_open(target.as_ref()).map(|()| None);
            }
        }
        let opening = Opening::default();
        if !background::is_requested() {
            opening.request(target);
        }
        let follower = library.as_ref().ok().map(|library| {
            let opening = opening.clone();
            library.follow(move |hints: Vec<Hint>| {
                for hint in &hints {
                    if let Hint::OpenRequested(request) = hint {
                        opening.request(request.target.clone());
                    }
                }
                if let Some(Err(error)) = opening.app.get().map(|app| Hints(hints).emit(app)) {
                    tracing::warn!(%error, "hints did not reach the window");
                }
            })
        });
        let client = library.map(|library| library.client(Interface::Window));
        Ok(Some(Self { client, follower: Mutex::new(follower), opening, _claim: claim }))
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
