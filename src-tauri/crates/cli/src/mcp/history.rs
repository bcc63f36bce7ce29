//! The library as an agent may see it: without the trash.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use threadkeep_core::{Client, Interface, Library};
use threadkeep_export::masked_title;
use threadkeep_model::api::*;
use threadkeep_model::{ErrorCode, Lifecycle};

use super::excerpt::line;
use super::tools::Answer;

/// How long after the start an answer is held back for the first read of the sources.
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(10);

pub struct History {
    library: Library,
    pub client: Client,
    started: Instant,
}

impl History {
    pub fn new(library: Library) -> Self {
        Self { client: library.client(Interface::Rpc), library, started: Instant::now() }
    }

    /// False if the sources are still being read.
    pub fn wait_until_read(&self) -> Answer<bool> {
        loop {
            let status = self.client.sync_status(NoParams {})?;
            let is_read = status.scanned && status.reading.is_none() && status.indexing.is_none();
            if is_read || self.started.elapsed() > PATIENCE {
                return Ok(is_read);
            }
            std::thread::sleep(PAUSE);
        }
    }

    /// A trashed conversation gets the same answer as one that never was.
    pub fn session(&self, id: &str) -> Answer<SessionSummary> {
        let called = self.library.sessions_called(id)?.into_iter();
        let mut visible = called.filter(|session| self.library.is_in_trash(&session.target) == Ok(false));
        match (visible.next(), visible.next()) {
            (Some(session), None) => Ok(self.client.get_session(TargetParams { target: session.target })?),
            (Some(_), Some(_)) => Err("That fits several conversations. Give the whole id.".into()),
            (None, _) => Err(threadkeep_model::Error::from(ErrorCode::TargetNotFound).into()),
        }
    }

    /// The workspaces that have a conversation outside the trash, each with its active and archived counts.
    pub fn projects(&self) -> Answer<Vec<(Workspace, u32)>> {
        let counted = |lifecycle| {
            let filter = SessionFilter { lifecycle: Some(lifecycle), ..Default::default() };
            self.client.list_workspaces(ListWorkspaces { filter }).map(|list| list.workspaces)
        };
        let mut archived = std::collections::HashMap::new();
        archived.extend(counted(LifecycleFilter::Archived)?.into_iter().map(|it| (it.workspace_id, it.sessions)));
        let both = counted(LifecycleFilter::Active)?.into_iter().map(|workspace| {
            let archived = archived.get(&workspace.workspace_id).copied().unwrap_or(0);
            (workspace, archived)
        });
        Ok(both.filter(|(workspace, archived)| workspace.sessions + archived > 0).collect())
    }
}

pub fn describe(session: &SessionSummary) -> Value {
    json!({
        "conversation": session.target_key,
        "title": line(&masked_title(session).0),
        "agent": session.agent,
        "folder": session.project.as_deref().map(line),
        "updated": time(session.updated_at),
        "prompts": session.user_messages,
        "archived": session.lifecycle == Lifecycle::Archived,
    })
}

pub fn time(unix_milliseconds: i64) -> Option<String> {
    jiff::Timestamp::from_second(unix_milliseconds / 1000).ok().map(|time| time.to_string())
}
