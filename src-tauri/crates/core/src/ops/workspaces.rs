//! Creating, renaming, ordering, merging and removing workspaces.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::params;
use threadkeep_model::Lifecycle;
use threadkeep_model::api::*;

use crate::Client;
use crate::failure::invalid;
use crate::store::facets::{self, Facet, Marked};
use crate::store::listing::Criteria;
use crate::store::workspaces::{self, DEFAULT};
use crate::store::{Sql, Tx, titles};

const MAX_NAME_CHARS: usize = 200;
const MAX_ROOT_BYTES: usize = 8192;

pub fn list_workspaces(client: &Client, params: ListWorkspaces) -> Result<WorkspaceList> {
    client.core.store.read(|db| {
        let counted = Criteria::new(db, &params.filter, &[Lifecycle::Active])?;
        Ok(WorkspaceList { workspaces: workspaces::list(db, &counted)? })
    })
}

pub fn create_workspace(client: &Client, params: CreateWorkspace) -> Result<WorkspaceId> {
    let (name, root) = (valid_name(&params.name)?, params.root.as_deref().filter(|root| !root.is_empty()));
    let is_folder = |root: &str| root.len() <= MAX_ROOT_BYTES && Path::new(root).has_root();
    ensure!(root.is_none_or(is_folder), invalid("A workspace's folder must be an absolute path."));
    client.core.store.write(|tx| {
        let workspace = workspaces::create(tx, &name, root, true)?;
        tx.hint_tree()?;
        Ok(WorkspaceId { workspace_id: workspaces::public_id(workspace) })
    })
}

pub fn rename_workspace(client: &Client, params: RenameWorkspace) -> Result<Done> {
    let name = valid_name(&params.name)?;
    change(client, &params.workspace_id, |tx, workspace| {
        tx.run("UPDATE workspaces SET name = ? WHERE id = ?", params![name, workspace]).map(drop)
    })
}

pub fn reorder_workspace(client: &Client, params: ReorderWorkspace) -> Result<Done> {
    change(client, &params.workspace_id, |tx, _| {
        params.before.as_deref().map(|before| workspaces::resolve(tx, before)).transpose()?;
        let listed = workspaces::list(tx, &Criteria::new(tx, &SessionFilter::default(), Lifecycle::ALL)?)?;
        let mut order: Vec<_> = listed.into_iter().map(|workspace| workspace.workspace_id).collect();
        if params.before.as_ref() != Some(&params.workspace_id) {
            order.retain(|id| *id != params.workspace_id);
            let index = order.iter().position(|id| Some(id) == params.before.as_ref()).unwrap_or(order.len());
            order.insert(index, params.workspace_id.clone());
        }
        (0_i64..).zip(order).try_for_each(|(position, id)| {
            tx.run("UPDATE workspaces SET position = ? WHERE id = ?", [position, workspaces::resolve(tx, &id)?])
                .map(drop)
        })
    })
}

pub fn merge_workspace(client: &Client, params: MergeWorkspace) -> Result<Done> {
    change(client, &params.workspace_id, |tx, workspace| {
        let into = workspaces::resolve(tx, &params.into)?;
        ensure!(into != workspace, invalid("A workspace cannot be merged into itself."));
        tx.run("UPDATE workspace_folders SET workspace = ? WHERE workspace = ?", [into, workspace])?;
        dissolve(tx, workspace, into)
    })
}

pub fn remove_workspace(client: &Client, params: RemoveWorkspace) -> Result<Done> {
    change(client, &params.workspace_id, |tx, workspace| {
        tx.run("DELETE FROM workspace_folders WHERE workspace = ?", [workspace])?;
        dissolve(tx, workspace, DEFAULT)
    })
}

fn dissolve(tx: &Tx, workspace: i64, heir: i64) -> Result<()> {
    ensure!(workspace != DEFAULT, invalid("The workspace for sessions with no project has to stay."));
    for session in tx.column("SELECT id FROM sessions WHERE workspace = ?", [workspace])? {
        facets::set(tx, session, &Marked::fresh(Facet::Placement { workspace: heir, position: None }), None)?;
    }
    tx.run("DELETE FROM workspaces WHERE id = ?", [workspace]).map(drop)
}

fn change(client: &Client, workspace_id: &str, change: impl FnOnce(&Tx, i64) -> Result<()>) -> Result<Done> {
    client.core.store.write(|tx| {
        change(tx, workspaces::resolve(tx, workspace_id)?)?;
        tx.hint_tree().map(|()| Done {})
    })
}

fn valid_name(name: &str) -> Result<String> {
    let name = titles::clean(name);
    ensure!(
        (1..=MAX_NAME_CHARS).contains(&name.chars().count()),
        invalid("A workspace's name has 1 to 200 characters.")
    );
    Ok(name)
}
