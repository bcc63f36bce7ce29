//! Syncing on request, and what could not be read.

use anyhow::{Result, ensure};
use rusqlite::params;
use threadkeep_model::Cause;
use threadkeep_model::api::*;

use super::{page_size, resolve};
use crate::config::Config;
use crate::failure::invalid;
use crate::handback::delivery::Deliveries;
use crate::keeping::vault;
use crate::search::indexer;
use crate::store::{Json, Named, Sql, problems, sessions};
use crate::{Client, sync};

pub fn sync(Client { core, .. }: &Client, _: NoParams) -> Result<SyncReport> {
    sync::read_all(core)?;
    Deliveries::default().run(core)?;
    std::thread::scope(|scope| {
        let keeping = scope.spawn(|| vault::keep_at_risk(core, &Default::default()));
        indexer::catch_up(core).and(keeping.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    core.store.read(|db| {
        Ok(SyncReport {
            sessions: db.value("SELECT count(*) FROM sessions WHERE listed", [])?,
            problems: problems::total(db)?,
        })
    })
}

pub fn sync_status(client: &Client, _: NoParams) -> Result<SyncStatus> {
    sync::status(&client.core)
}

pub fn list_problems(Client { core, .. }: &Client, params: ListProblems) -> Result<ProblemPage> {
    let session = params.target.as_ref().map(|target| resolve::resolve(core, target)).transpose()?;
    // A session that no file feeds has no problems, and no origin is empty.
    let origin = session.map(|session| session.address.clone().unwrap_or_default());
    core.store.read(|db| {
        let rows = db.all(
            "SELECT origin, agent, path, cause, count, lines FROM problems WHERE origin = coalesce(?, origin)
             ORDER BY path, cause LIMIT ? OFFSET ?",
            params![origin, page_size(params.limit, 100, 500), params.offset.unwrap_or(0)],
            |row| <(String, Named<_>, String, Named<Cause>, u32, Json<_>)>::try_from(row),
        )?;
        let view = |(origin, Named(agent), path, Named::<Cause>(cause), count, Json(lines))| {
            let target = sessions::select(db, "address = ?", [origin])?.pop().map(|session| session.target());
            Ok(ProblemView { agent, path, cause, description: cause.describe().to_owned(), count, lines, target })
        };
        let total = db.value("SELECT count(*) FROM problems WHERE origin = coalesce(?, origin)", [&origin])?;
        Ok(ProblemPage { problems: rows.into_iter().map(view).collect::<Result<_>>()?, total })
    })
}

pub fn allow_linked_folder(Client { core, .. }: &Client, params: AllowLinkedFolder) -> Result<Done> {
    let sql = "SELECT EXISTS (SELECT 1 FROM problems WHERE path = ? AND cause = ?)";
    let is_reported: bool =
        core.store.read(|db| db.value(sql, params![params.link, Cause::LinkLeadsOutside.name()]))?;
    ensure!(is_reported, invalid("That is not a link that was reported as leading outside."));
    let destination = dunce::canonicalize(&params.link).map_err(|_| invalid("That link leads nowhere."))?;
    Config::edit(core, |config| {
        config.linked_folders.retain(|folder| *folder != destination);
        config.linked_folders.push(destination);
        Ok(())
    })?;
    sync::read_all(core).map(|()| Done {})
}
