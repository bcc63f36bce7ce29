//! Everything that talks to a model: settings, titles on cold sessions, and the live chat runtime.

pub mod bulk_titles;
pub mod chat;
mod context;
mod reply;
pub mod settings;
pub mod title;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
pub use reply::{close_abandoned, stop_where_inactive};
use threadkeep_model::ErrorCode;
use threadkeep_providers::{Cancel, Host, Keychain, Providers};
use threadkeep_sources::Environment;

use crate::folder::Folder;
use crate::library::Core;

/// This process's side of it. No persistent operation needs any of this.
pub struct Runtime {
    providers: Providers,
    /// Open chats, by session.
    bindings: Mutex<HashMap<i64, chat::Binding>>,
    /// Title runs, by operation id.
    runs: Mutex<HashMap<String, Cancel>>,
}

/// Can be cancelled by its operation id until it is dropped.
struct Run<'a> {
    runtime: &'a Runtime,
    operation_id: &'a str,
    cancel: Cancel,
}

impl Runtime {
    pub fn new(environment: &Environment, folder: &Folder, keychain: Arc<dyn Keychain>) -> Self {
        let host = Host {
            variables: environment.variables().clone(),
            reasonix_home: Some(threadkeep_sources::reasonix_home(environment)),
            plugins_folder: Some(folder.path().join("plugins")),
        };
        Self { providers: Providers::new(host, keychain), bindings: Mutex::default(), runs: Mutex::default() }
    }

    fn begin<'a>(&'a self, operation_id: &'a str) -> Result<Run<'a>> {
        let (mut runs, cancel) = (self.runs.lock(), Cancel::default());
        ensure!(!runs.contains_key(operation_id), ErrorCode::OperationBusy);
        runs.insert(operation_id.to_owned(), cancel.clone());
        Ok(Run { runtime: self, operation_id, cancel })
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.runtime.runs.lock().remove(self.operation_id);
    }
}

/// Stops every reply, keeping its text, and returns once no sidecar is left.
pub fn shut_down(core: &Core) {
    let sessions: Vec<_> = core.runtime.bindings.lock().keys().copied().collect();
    sessions.into_iter().for_each(|session| reply::stop(core, session));
    core.runtime.providers.shutdown();
}

pub use reply::stop as stop_reply;
