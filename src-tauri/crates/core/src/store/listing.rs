//! Which top-level sessions a filter means, and in what order.

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::api::{LifecycleFilter, SessionFilter, SessionOrder};
use threadkeep_model::{Agent, Lifecycle};

use super::sessions::{self, Session};
use super::workspaces;

#[derive(Debug, Clone, serde::Serialize)]
pub struct Criteria {
    lifecycles: &'static [Lifecycle],
    workspace: Option<i64>,
    agent: Option<Agent>,
}

/// Where a session stands in an order; a page goes on below it.
pub type SortKey = (bool, i64, i64);

impl Criteria {
    /// `usual` are the lifecycles meant when the filter names none.
    pub fn new(db: &Connection, filter: &SessionFilter, usual: &'static [Lifecycle]) -> Result<Self> {
        let lifecycles: &[Lifecycle] = match filter.lifecycle {
            None => usual,
            Some(LifecycleFilter::Active) => &[Lifecycle::Active],
            Some(LifecycleFilter::Archived) => &[Lifecycle::Archived],
            Some(LifecycleFilter::Trashed) => &[Lifecycle::Trashed],
            Some(LifecycleFilter::All) => Lifecycle::ALL,
        };
        let workspace = filter.workspace_id.as_deref().map(|id| workspaces::resolve(db, id)).transpose()?;
        Ok(Self { lifecycles, workspace, agent: filter.agent })
    }

    pub fn admits(&self, session: &Session) -> bool {
        self.lifecycles.contains(&session.lifecycle)
            && self.workspace.is_none_or(|workspace| workspace == session.workspace)
            && self.agent.is_none_or(|agent| agent == session.agent)
    }

    /// Made only of our own names and numbers, so it needs no parameters.
    pub fn clause(&self) -> String {
        let names: Vec<_> = self.lifecycles.iter().map(|lifecycle| format!("'{lifecycle}'")).collect();
        let workspace = self.workspace.map(|workspace| format!(" AND workspace = {workspace}"));
        let agent = self.agent.map(|agent| format!(" AND agent = '{agent}'"));
        let narrowing = workspace.unwrap_or_default() + &agent.unwrap_or_default();
        format!("listed AND lifecycle IN ({}){narrowing}", names.join(", "))
    }

    pub fn page(
        &self,
        db: &Connection,
        order: SessionOrder,
        below: Option<SortKey>,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<Session>> {
        let (pinned, rank, id) = below.unwrap_or((true, i64::MAX, i64::MAX));
        let rest = match order {
            SessionOrder::Activity => "(updated_at, id) < (?2, ?3) ORDER BY updated_at DESC, id DESC",
            SessionOrder::Arranged => "(pinned, rank, id) < (?1, ?2, ?3) ORDER BY pinned DESC, rank DESC, id DESC",
        };
        let clause = format!("{} AND {rest} LIMIT +?4 OFFSET +?5", self.clause());
        sessions::select(db, &clause, params![pinned, rank, id, limit, offset])
    }
}

pub fn sort_key(session: &Session, order: SessionOrder) -> SortKey {
    match order {
        SessionOrder::Activity => (false, session.updated_at, session.id),
        SessionOrder::Arranged => (session.pinned, session.rank, session.id),
    }
}
