//! Workspaces, and the folders whose sessions start in them.

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::ErrorCode;
use threadkeep_model::api::Workspace;

use super::listing::Criteria;
use super::sessions::Session;
use super::{Sql, Tx};

/// Holds the sessions with no project.
pub const DEFAULT: i64 = 1;
pub const DEFAULT_NAME: &str = "No project";

pub fn public_id(workspace: i64) -> String {
    format!("w{workspace}")
}

pub fn resolve(db: &Connection, public_id: &str) -> Result<i64> {
    match public_id.strip_prefix('w').and_then(|number| number.parse().ok()) {
        Some(workspace) if exists(db, workspace)? => Ok(workspace),
        _ => Err(ErrorCode::TargetNotFound.because("That workspace was not found.").into()),
    }
}

pub fn exists(db: &Connection, workspace: i64) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM workspaces WHERE id = ?)", [workspace])
}

pub fn root(db: &Connection, workspace: i64) -> Result<Option<String>> {
    db.value("SELECT root FROM workspaces WHERE id = ?", [workspace])
}

/// Where a session belongs now: its workspace's folder, or else the one that its agent recorded.
pub fn folder_of(db: &Connection, session: &Session) -> Result<Option<String>> {
    Ok(root(db, session.workspace)?.or_else(|| session.project.clone()))
}

pub fn create(tx: &Tx, name: &str, root: Option<&str>, custom: bool) -> Result<i64> {
    let root = root.map(without_final_separator);
    tx.run("INSERT INTO workspaces (name, root, custom) VALUES (?, ?, ?)", params![name, root, custom])?;
    let workspace = tx.last_insert_rowid();
    if let Some(root) = root {
        tx.run("INSERT OR REPLACE INTO workspace_folders VALUES (?, ?)", params![root, workspace])?;
    }
    Ok(workspace)
}

/// The workspace in which sessions recorded in `folder` start, made if there is none.
pub fn for_folder(tx: &Tx, folder: &str) -> Result<i64> {
    let folder = without_final_separator(folder);
    match tx.maybe("SELECT workspace FROM workspace_folders WHERE folder = ?", [folder])? {
        Some(workspace) => Ok(workspace),
        None => create(tx, name_for(folder), Some(folder), false),
    }
}

/// Takes either separator, as the folder may have been recorded on another system.
pub fn name_for(folder: &str) -> &str {
    folder.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(folder)
}

/// In sidebar order: those not yet placed by hand first, by latest activity, and the default one after them.
pub fn list(db: &Connection, counted: &Criteria) -> Result<Vec<Workspace>> {
    let sql = format!(
        "SELECT id, name, root, custom, coalesce(shown, 0) FROM workspaces
         LEFT JOIN (SELECT workspace, count(*) FILTER (WHERE {}) AS shown, max(updated_at) AS active
                    FROM sessions WHERE listed GROUP BY workspace) ON workspace = id
         ORDER BY position NULLS FIRST, id = {DEFAULT}, active DESC NULLS FIRST, id",
        counted.clause()
    );
    db.all(&sql, [], |row| {
        let id = row.get(0)?;
        Ok(Workspace {
            workspace_id: public_id(id),
            name: row.get(1)?,
            root: row.get(2)?,
            is_default: id == DEFAULT,
            is_custom: row.get(3)?,
            sessions: row.get(4)?,
        })
    })
}

fn without_final_separator(folder: &str) -> &str {
    Some(folder.trim_end_matches(['/', '\\'])).filter(|trimmed| !trimmed.is_empty()).unwrap_or(folder)
}
