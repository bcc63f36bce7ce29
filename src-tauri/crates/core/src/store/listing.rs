//! Which top-level sessions a filter means, and in what order.

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::api::{LifecycleFilter, SessionFilter, SessionOrder};
use threadkeep_model::{Agent, Lifecycle};

use super::sessions::{self, Session};
use super::{Sql, workspaces};

#[derive(Debug, Clone, serde::Serialize)]
pub struct Criteria {
    lifecycles: &'static [Lifecycle],
    workspace: Option<i64>,
    agent: Option<Agent>,
    model: Option<String>,
    period: Option<(i64, i64)>,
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
        let period =
            filter.after.or(filter.before).map(|_| (filter.after.unwrap_or(0), filter.before.unwrap_or(i64::MAX)));
        Ok(Self { lifecycles, workspace, agent: filter.agent, model: filter.model.clone(), period })
    }

    pub fn admits(&self, db: &Connection, session: &Session) -> Result<bool> {
        let fits = self.lifecycles.contains(&session.lifecycle)
            && self.workspace.is_none_or(|workspace| workspace == session.workspace)
            && self.agent.is_none_or(|agent| agent == session.agent);
        if !fits || (self.model.is_none() && self.period.is_none()) {
            return Ok(fits);
        }
        db.value(
            &format!("SELECT EXISTS (SELECT 1 FROM sessions WHERE id = ?{})", self.history_clause(true)),
            [session.id],
        )
    }

    /// Made only of our own names, numbers and hex digits, so it needs no parameters.
    pub fn clause(&self) -> String {
        let names: Vec<_> = self.lifecycles.iter().map(|lifecycle| format!("'{lifecycle}'")).collect();
        let workspace = self.workspace.map(|workspace| format!(" AND workspace = {workspace}"));
        let agent = self.agent.map(|agent| format!(" AND agent = '{agent}'"));
        let narrowing = workspace.unwrap_or_default() + &agent.unwrap_or_default() + &self.history_clause(false);
        format!("listed AND lifecycle IN ({}){narrowing}", names.join(", "))
    }

    fn history_clause(&self, is_for_one: bool) -> String {
        let model = self.model.as_ref().map(|model| {
            let model = format!("CAST(x'{}' AS TEXT)", hex::encode(model));
            format!(
                " AND (model = {model} OR EXISTS (SELECT 1 FROM sessions AS own JOIN usage_totals ON session = own.id
                  WHERE (own.id = sessions.id OR (own.parent = sessions.id AND own.relation = 'subagent'))
                  AND usage_totals.model = {model}))"
            )
        });
        let period = self.period.map(|(after, before)| {
            let own = if is_for_one { "session = sessions.id AND message_kind = 0 AND" } else { "" };
            format!(
                " AND ((updated_at >= {after} AND updated_at < {before})
                  OR id IN (SELECT session FROM events WHERE {own} at >= {after} AND at < {before}))"
            )
        });
        model.unwrap_or_default() + &period.unwrap_or_default()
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
            SessionOrder::Activity => "(updated_at, id) < (?2, ?3) ORDER BY updated_at DESC, id DESC".to_owned(),
            SessionOrder::Arranged => {
                "(pinned, rank, id) < (?1, ?2, ?3) ORDER BY pinned DESC, rank DESC, id DESC".to_owned()
            }
            SessionOrder::Size => "(bytes, id) < (?2, ?3) ORDER BY bytes DESC, id DESC".to_owned(),
            // A cursor holds no text, so the title to go on from is looked up.
            SessionOrder::Title => {
                let title = "lower(iif(title = '', preview, title))";
                let from = format!("(SELECT {title}, id FROM sessions WHERE id = ?3)");
                format!("coalesce(({title}, id) > {from}, 1) ORDER BY {title}, id")
            }
        };
        let clause = format!("{} AND {rest} LIMIT +?4 OFFSET +?5", self.clause());
        sessions::select(db, &clause, params![pinned, rank, id, limit, offset])
    }
}

pub fn sort_key(session: &Session, order: SessionOrder) -> SortKey {
    match order {
        SessionOrder::Activity | SessionOrder::Title => (false, session.updated_at, session.id),
        SessionOrder::Arranged => (session.pinned, session.rank, session.id),
        SessionOrder::Size => (false, session.bytes, session.id),
    }
}
