//! Requests to show the window: from a second launch, or from `threadkeep open`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use tauri::AppHandle;
use threadkeep_model::Target;

use crate::background;

/// The conversation that `--open SELECTOR` names. `threadkeep open` passes it, as JSON.
pub fn target_of_arguments() -> Option<Target> {
    let selector = std::env::args_os().skip_while(|argument| argument != "--open").nth(1)?;
    serde_json::from_str(selector.to_str()?).ok()
}

/// Holds the latest request until the page takes it, since the page may not have loaded yet.
#[derive(Clone, Default)]
pub struct Opening {
    pub app: Arc<OnceLock<AppHandle>>,
    target: Arc<Mutex<Option<Target>>>,
    is_wanted: Arc<AtomicBool>,
}

impl Opening {
    pub fn request(&self, target: Option<Target>) {
        if let (Some(target), Ok(mut waiting)) = (target, self.target.lock()) {
            *waiting = Some(target);
        }
        self.is_wanted.store(true, Ordering::SeqCst);
        if let Some(app) = self.app.get() {
            bring_forward(app);
        }
    }

    /// A start in the background makes no window, unless one was asked for meanwhile.
    pub fn attach(&self, app: &AppHandle) {
        self.app.get_or_init(|| app.clone());
        if background::is_requested() && self.is_wanted.load(Ordering::SeqCst) {
            bring_forward(app);
        }
    }

    pub fn take(&self) -> Option<Target> {
        self.target.lock().ok()?.take()
    }
}

fn bring_forward(app: &AppHandle) {
    let warn = |error| tracing::warn!(%error, "the window did not come forward");
    let handle = app.clone();
    let show = move || background::window(&handle).and_then(|it| it.show().and(it.unminimize()).and(it.set_focus()));
    app.run_on_main_thread(move || show().unwrap_or_else(warn)).unwrap_or_else(warn);
}
