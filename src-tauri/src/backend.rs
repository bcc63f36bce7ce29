use std::sync::Arc;

use serde::Serialize;
use tauri_specta::Event;
use threadkeep_core::{Environment, Interface, Library, Service, WindowClaim, logging};
use threadkeep_model::api::Hint;
use threadkeep_model::{Error, ErrorCode, Result, Target};

use crate::background;
use crate::opening::Opening;

/// A batch of hints, in the order of their commits.
#[derive(Clone, Serialize, specta::Type, Event)]
pub struct Hints(Vec<Hint>);

/// The library. If it could not be opened, every call gives the reason, and the window shows it.
pub struct Backend {
    service: Result<Arc<Service>>,
    pub opening: Opening,
    _claim: Option<WindowClaim>,
}

impl Backend {
    /// `None` if the library already has a window, which is asked to come forward instead.
    pub fn start(target: Option<Target>) -> Result<Option<Self>> {
        let opening = Opening::default();
        if !background::is_requested() {
            opening.request(target.clone());
        }
        let Some(environment) = Environment::of_process() else {
            let service = Err(ErrorCode::LibraryUnavailable.because("This user has no home folder."));
            return Ok(Some(Self { service, opening, _claim: None }));
        };
        logging::init(&environment);
        let (opened, claim) = (Library::open(environment.clone()), WindowClaim::take(&environment));
        match (&opened, &claim) {
            (_, Ok(None)) if background::is_requested() => return Ok(None),
            (Ok(library), Ok(None)) => return library.request_open(target.as_ref()).map(|()| None),
            // Nothing is being kept any more, and the user would not know.
            (Err(error), _) if Library::means_damage(error) => opening.request(None),
            _ => {}
        }
        let to_window = opening.clone();
        let service = Service::start(environment, opened, Interface::Window, move |hints| deliver(&to_window, hints));
        Ok(Some(Self { service: Ok(Arc::new(service)), opening, _claim: claim.ok().flatten() }))
    }

    /// Runs blocking work off the threads that serve the window.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let service = self.service.clone()?;
        tauri::async_runtime::spawn_blocking(move || work(&service)).await.map_err(|_| {
            tracing::error!("a command panicked");
            Error::from(ErrorCode::OperationFailed)
        })?
    }

    /// Ends the background sync. Tauri exits without dropping its state.
    pub fn stop(&self) {
        if let Ok(service) = &self.service {
            service.stop();
        }
    }
}

fn deliver(opening: &Opening, hints: Vec<Hint>) {
    for hint in &hints {
        match hint {
            Hint::OpenRequested(request) => opening.request(request.target.clone()),
            Hint::LibraryDamaged(_) => opening.request(None),
            _ => {}
        }
    }
    if let Some(Err(error)) = opening.app.get().map(|app| Hints(hints).emit(app)) {
        tracing::warn!(%error, "hints did not reach the window");
    }
}
