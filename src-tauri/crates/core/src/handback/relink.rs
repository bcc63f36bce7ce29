//! Pointing a workspace at its folder's new place, and filing Claude Code's sessions there.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use threadkeep_model::ErrorCode;
use threadkeep_sources::handback::{self, files};

use crate::Client;
use crate::api::*;
use crate::failure::{Blame, classify, invalid};
use crate::keeping::vault;
use crate::library::Core;
use crate::ops::resolve::{self, Resolved};
use crate::ops::summary;
use crate::store::journal::{self, Entry, FileWork, Renames};
use crate::store::steps::{self, Operation, Step};
use crate::store::{Json, Sql, Tx, workspaces};

/// What undo needs to know of a relink.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Relink {
    workspace: i64,
    before: Place,
    after: Place,
    renames: Vec<Renames>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Place {
    root: Option<String>,
    name: String,
}

pub fn missing_folders(client: &Client, _: NoParams) -> Result<MissingFolders> {
    let sql =
        "SELECT id, root FROM workspaces WHERE root NOT NULL AND id IN (SELECT workspace FROM sessions WHERE listed)";
    let rooted: Vec<(i64, String)> = client.core.store.read(|db| db.all(sql, [], |row| row.try_into()))?;
    let missing = rooted.into_iter().filter(|(_, root)| !Path::new(root).is_dir());
    Ok(MissingFolders {
        workspaces: missing.map(|(id, root)| MissingFolder { workspace_id: workspaces::public_id(id), root }).collect(),
    })
}

pub fn preview_relink(client: &Client, params: RelinkParams) -> Result<RelinkPlan> {
    Ok(plan(&client.core, &params, |_| Ok(()))?.1)
}

pub fn relink_workspace(Client { core, interface }: &Client, params: RelinkParams) -> Result<BulkReport> {
    let operation = Operation::new(*interface, Action::Relink);
    let run = || {
        let (relink, plan) = plan(core, &params, |session| vault::keep_before_change(core, session))?;
        core.store.write(|tx| {
            apply(tx, &relink, &operation.id)?;
            tx.run("UPDATE steps SET relink = ? WHERE id = ?", params![Json(&relink), operation.step(tx)?])
        })?;
        fail::fail_point!("relink.committed");
        super::finish_pending(core)?;
        let mut failures = plan.failures;
        failures.extend(unmoved(core, &relink.renames)?);
        Ok(BulkReport { operation_id: operation.id.clone(), changed: plan.sessions, failures })
    };
    run().during(&operation.id)
}

/// Undoes or redoes a relink, unless the workspace has been pointed elsewhere since.
pub fn reverse(core: &Core, step: &Step, mut relink: Relink, is_redo: bool) -> Result<UndoReport> {
    if !is_redo {
        std::mem::swap(&mut relink.before, &mut relink.after);
        relink
            .renames
            .iter_mut()
            .flat_map(|renames| &mut renames.pairs)
            .for_each(|(from, to)| std::mem::swap(from, to));
    }
    let is_current = core.store.write(|tx| {
        let is_current =
            workspaces::exists(tx, relink.workspace)? && workspaces::root(tx, relink.workspace)? == relink.before.root;
        if is_current {
            apply(tx, &relink, &step.operation)?;
        }
        if is_current { steps::mark_undone(tx, step.id, !is_redo) } else { steps::withdraw(tx, step.id) }
            .map(|()| is_current)
    })?;
    ensure!(is_current, ErrorCode::TargetChanged.because("The workspace was changed again since."));
    super::finish_pending(core)?;
    let members = "SELECT count(*) FROM sessions WHERE workspace = ? AND listed";
    Ok(UndoReport {
        operation_id: step.operation.clone(),
        action: step.action,
        changed: core.store.read(|db| db.value(members, [relink.workspace]))?,
        failures: unmoved(core, &relink.renames)?,
    })
}

/// Moves one session's files, unless its agent has it open. If one cannot move, those that did move back.
pub fn rename(core: &Core, Renames { session, root, pairs }: &Renames) -> Result<()> {
    let root = core.catalog.root_named(root).ok_or(ErrorCode::TargetChanged)?;
    let (session, scope) = (resolve::resolve_known(core, *session)?, root.scope());
    if let Ok((handback, located)) = super::in_agent(&session)
        && let Err(busy @ handback::Error::Busy(_)) =
            handback.removable_files(&located.scope, &located.found, &core.environment)
    {
        return Err(busy.into());
    }
    for (done, (from, to)) in pairs.iter().enumerate() {
        if let Err(error) = files::rename(&scope, from, to) {
            pairs[..done].iter().try_for_each(|(from, to)| files::rename(&scope, to, from))?;
            return Err(error.into());
        }
    }
    resolve::resolve_known(core, session.id).map(drop)
}

fn plan(
    core: &Core,
    params: &RelinkParams,
    before_move: impl Fn(&Resolved) -> Result<()>,
) -> Result<(Relink, RelinkPlan)> {
    let root = Path::new(&params.root);
    ensure!(root.is_absolute() && root.is_dir(), invalid("Name the project's new folder by its absolute path."));
    // Agents record the folder that they run in with its links resolved.
    let root = dunce::canonicalize(root)?;
    let (workspace, before, members) = core.store.read(|db| {
        let workspace = workspaces::resolve(db, &params.workspace_id)?;
        let before = Place {
            root: workspaces::root(db, workspace)?,
            name: db.value("SELECT name FROM workspaces WHERE id = ?", [workspace])?,
        };
        Ok((
            workspace,
            before,
            db.column::<i64>("SELECT id FROM sessions WHERE workspace = ? AND listed", [workspace])?,
        ))
    })?;
    ensure!(workspace != workspaces::DEFAULT, invalid("The workspace for sessions with no project has no folder."));

    let mut shown = RelinkPlan { sessions: members.len() as u32, moves: Vec::new(), failures: Vec::new() };
    let mut renames = Vec::new();
    for session in members.into_iter().filter(|_| params.move_files == Some(true)) {
        let session = resolve::resolve_known(core, session)?;
        let Ok((handback, located)) = super::in_agent(&session) else { continue };
        match handback.relink_plan(&located.scope, &located.found, &root) {
            Ok(pairs) if pairs.is_empty() => {}
            Ok(pairs) => {
                before_move(&session)?;
                let text = |path: &PathBuf| path.to_string_lossy().into_owned();
                shown.moves.extend(pairs.iter().map(|(from, to)| FileMove { from: text(from), to: text(to) }));
                renames.push(Renames { session: session.id, root: located.root_name.to_string(), pairs });
            }
            Err(error) => shown.failures.push(summary::failure(&session, classify(error.into()))),
        }
    }
    let root = root.to_string_lossy().into_owned();
    let was_named_after_folder = before.root.as_deref().is_some_and(|old| workspaces::name_for(old) == before.name);
    let name = if was_named_after_folder { workspaces::name_for(&root) } else { &before.name }.to_owned();
    Ok((Relink { workspace, before, after: Place { root: Some(root), name }, renames }, shown))
}

/// The workspace changes in the transaction that journals the moves, so a crash cannot part the two.
fn apply(tx: &Tx, Relink { workspace, before, after, renames }: &Relink, operation_id: &str) -> Result<()> {
    let sql = "UPDATE workspaces SET root = ?, name = iif(name = ?, ?, name) WHERE id = ?";
    tx.run(sql, params![after.root, before.name, after.name, workspace])?;
    if let Some(root) = &after.root {
        tx.run("INSERT OR IGNORE INTO workspace_folders VALUES (?, ?)", params![root, workspace])?;
    }
    for renames in renames {
        journal::put(
            tx,
            &format!("{operation_id}:{}", renames.session),
            &Entry::Files(FileWork::Rename(renames.clone())),
        )?;
    }
    tx.hint_tree()
}

fn unmoved(core: &Core, renames: &[Renames]) -> Result<Vec<Failure>> {
    let stayed =
        ErrorCode::OperationBusy.because("Its files stay where they were: they are in use, or could not be moved.");
    let unmoved = renames.iter().filter(|renames| renames.pairs.iter().any(|(from, _)| from.exists()));
    let sessions =
        unmoved.map(|renames| resolve::resolve_if_there(core, renames.session)).collect::<Result<Vec<_>>>()?;
    Ok(sessions.iter().flatten().map(|session| summary::failure(session, stayed.clone())).collect())
}
