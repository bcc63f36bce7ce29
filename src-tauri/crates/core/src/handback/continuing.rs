//! Resuming a session in its own agent, and "Continue in…" any agent.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, params};
use threadkeep_model::{Agent, ErrorCode, TitleOrigin};
use threadkeep_sources::handback::{Continued, NewSession, Shell};

use crate::Client;
use crate::api::{Continuation, ContinueIn, LeftOutCounts, Resume, ResumeParams};
use crate::failure::{Blame, invalid};
use crate::library::Core;
use crate::ops::resolve::{self, Resolved};
use crate::ops::turns;
use crate::store::blocks::BlockReader;
use crate::store::facets::{self, Facet, Marked};
use crate::store::journal::FileWork;
use crate::store::messages::Messages;
use crate::store::{self, Named, Sql, Tx, events, sessions, steps, workspaces};
use crate::sync;

pub fn resume_command(Client { core, .. }: &Client, params: ResumeParams) -> Result<Resume> {
    resolve::on(core, &params.target, |resolved| {
        let (handback, located) = super::in_agent(resolved)?;
        let folder = core.store.read(|db| folder(core, db, resolved))?;
        let command = handback.resume_command(&located.scope, &located.found, Path::new(&folder), &core.environment)?;
        if params.open_terminal == Some(true) {
            command.open_in_terminal(&core.environment)?;
        }
        Ok(Resume {
            command: command.render(Shell::of(&core.environment))?,
            folder: command.folder.to_string_lossy().into_owned(),
        })
    })
}

pub fn continue_in(Client { core, .. }: &Client, params: ContinueIn) -> Result<Continuation> {
    let operation_id = steps::validate_id(&params.operation_id)?;
    resolve::on(core, &params.target, |resolved| {
        super::of_agent(params.agent)?;
        core.store.write(|tx| record(core, tx, resolved, &params))?;
        let work = FileWork::Continue { operation: operation_id.to_owned() };
        let Continued { found, command, left_out, .. } =
            super::journalled(core, &format!("continue:{operation_id}"), work, || write(core, operation_id))?;
        let [earlier_turns, reasoning, images, shortened] =
            [left_out.earlier_turns, left_out.reasoning, left_out.images, left_out.shortened].map(|count| count as u32);
        Ok(Continuation {
            command: command.render(Shell::of(&core.environment))?,
            source_path: Some(found.address().into_owned()),
            folder: command.folder.to_string_lossy().into_owned(),
            left_out: LeftOutCounts { earlier_turns, reasoning, images, shortened },
        })
    })
    .during(operation_id)
}

fn folder(core: &Core, db: &Connection, session: &Resolved) -> Result<String> {
    Ok(workspaces::folder_of(db, session)?.unwrap_or_else(|| core.environment.home().to_string_lossy().into_owned()))
}

/// Fixes what is handed over, so that a retry writes the same session even if the source has grown.
fn record(core: &Core, tx: &Tx, resolved: &Resolved, params: &ContinueIn) -> Result<()> {
    let ContinueIn { operation_id, agent, turn_id, .. } = params;
    let sql = "SELECT (session, agent, turn_id) IS (?, ?, ?) FROM continuations WHERE operation = ?";
    if let Some(is_retry) = tx.maybe::<bool>(sql, params![resolved.id, agent.name(), turn_id, operation_id])? {
        ensure!(is_retry, invalid("That operation id was already used for something else."));
        return Ok(());
    }
    let (session, messages) = (resolved.current(tx)?, Messages::now(tx, resolved.id));
    ensure!(session.prompts > 0 || session.subagent_parent().is_some(), ErrorCode::NoMessages);
    let boundary = |turn_id: &String| -> Result<i64> {
        let turn = store::turns::verify(&messages, &turns::find(&messages, turn_id)?)?;
        Ok(turn.boundary.map_err(|reason| ErrorCode::InvalidBoundary.because(reason))?)
    };
    let last_ord = turn_id.as_ref().map_or(Ok(i64::MAX), boundary)?;
    let folder = params.folder.clone().map_or_else(|| folder(core, tx, resolved), Ok)?;
    let missing = "The project folder does not exist. Relink the workspace, or name another folder.";
    ensure!(Path::new(&folder).is_absolute() && Path::new(&folder).is_dir(), invalid(missing));
    let row = params![
        operation_id,
        session.id,
        agent.name(),
        turn_id,
        events::latest(tx)?,
        last_ord,
        folder,
        session.shown_title()
    ];
    tx.run("INSERT INTO continuations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
}

pub fn write(core: &Core, operation_id: &str) -> Result<Continued> {
    let (agent, messages, folder, title, seed) = core.store.read(|db| {
        let sql = "SELECT session, agent, snapshot, last_ord, folder, title FROM continuations WHERE operation = ?";
        let row =
            db.first::<(i64, Named<Agent>, i64, i64, String, String)>(sql, [operation_id], |row| row.try_into())?;
        let (session, Named(agent), snapshot, last_ord, folder, title) = row.ok_or(ErrorCode::TargetNotFound)?;
        let (rows, mut blocks) = (Messages::at(db, session, snapshot).all()?, BlockReader::new(db));
        let standing = rows.iter().filter(|row| !row.retracted && row.ord <= last_ord);
        let messages = standing.map(|row| blocks.whole(row.place)).collect::<Result<Vec<_>>>()?;
        Ok((agent, messages, folder, title, format!("{}:{operation_id}", sessions::get(db, session)?.key)))
    })?;
    let root =
        core.catalog.all_roots().into_iter().find(|root| root.source.agent() == agent).ok_or(ErrorCode::Unsupported)?;
    let session = NewSession { messages: &messages, title: &title, folder: Path::new(&folder), seed: &seed };
    let continued = super::of_agent(agent)?.continue_in(&root.scope(), &session, &core.environment)?;
    if root.enabled
        && let Some(located) = root.scan(core)?.at(&continued.found.address())
    {
        sync::catch_up(core, &located)?;
        // The agent was busy or absent. Saving the title here queues it for delivery.
        core.store.write(|tx| {
            let untitled = sessions::by_identity(tx, &located.identity)?
                .filter(|new| !continued.is_titled && new.title.is_empty());
            let title = Marked::fresh(Facet::Title { text: title.clone(), origin: Some(TitleOrigin::Unknown) });
            untitled.map(|new| facets::set(tx, new.id, &title, None)).transpose()
        })?;
    }
    Ok(continued)
}
