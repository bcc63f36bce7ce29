//! Merges a bundle into the library. What is here already wins; repeating an import changes nothing.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use rusqlite::params;
use threadkeep_model::ErrorCode;

use super::bundle::{self, Reader};
use super::bundle_merge::{Merge, Prepared};
use super::bundle_paths::{Relocation, mapped};
use crate::api::{FolderMapping, ImportReport};
use crate::keeping::vault;
use crate::library::Core;
use crate::ops::bulk;
use crate::pipeline;
use crate::store::{Sql, Tx, titles, workspaces};

pub fn run(
    core: &Core,
    Reader { manifest, entries }: &Reader,
    folders: &[FolderMapping],
    operation_id: &str,
) -> Result<ImportReport> {
    let workspaces = core.store.write(|tx| {
        let merged = |workspace: &bundle::Workspace| Ok((workspace.id, merge_workspace(tx, workspace, folders)?));
        manifest.workspaces.iter().map(merged).collect::<Result<HashMap<_, _>>>()
    })?;
    let prepare = |(index, from): (usize, _)| {
        let (relocation, workspace) = (Relocation::of(core, from), workspaces.get(&from.workspace));
        let workspace = workspace.copied().unwrap_or(workspaces::DEFAULT);
        (index, Merge { core, entries, index, from, workspace, folders, relocation }.prepare())
    };
    let mut importer = Importer { core, waiting: Vec::new(), report: super::empty_report(), local: HashMap::new() };
    let read = pipeline::in_order(manifest.sessions.iter().enumerate(), prepare, |(index, prepared)| {
        prepared?.map(|prepared| importer.take(prepared)).transpose()?;
        bulk::report_step(core, operation_id, index + 1, manifest.sessions.len());
        Ok(())
    });
    // What came before a damaged part is kept.
    importer.commit().and(read)?;
    let Importer { report, local, .. } = importer;
    core.store.write(|tx| {
        let id = |key: Option<&String>| key.and_then(|key| local.get(key.as_str()));
        for from in manifest.sessions.iter().filter(|from| from.parent.is_some() || from.successor.is_some()) {
            tx.run(
                "UPDATE sessions SET parent = coalesce(parent, ?), successor = coalesce(successor, ?) WHERE id = ?",
                [id(from.parent.as_ref()), id(from.successor.as_ref()), id(Some(&from.key))],
            )?;
        }
        tx.hint_tree()
    })?;
    Ok(report)
}

struct Importer<'a> {
    core: &'a Core,
    /// Small sessions share a transaction.
    waiting: Vec<Prepared<'a>>,
    report: ImportReport,
    /// The sessions here, by their keys in the bundle.
    local: HashMap<&'a str, i64>,
}

impl<'a> Importer<'a> {
    fn take(&mut self, prepared: Prepared<'a>) -> Result<()> {
        if prepared.here.is_some() && prepared.lacks_files()? {
            return self.commit().and_then(|()| self.store_alone(prepared));
        }
        self.waiting.push(prepared);
        if super::fills_transaction(self.waiting.iter().map(|waiting| &waiting.content)) {
            self.commit()
        } else {
            Ok(())
        }
    }

    fn commit(&mut self) -> Result<()> {
        let waiting = std::mem::take(&mut self.waiting);
        // An agent wrote to these meanwhile, or an earlier session of the bundle is the same one here.
        for Prepared { merge, .. } in self.store(waiting)? {
            merge.prepare()?.map(|prepared| self.store_alone(prepared)).transpose()?;
        }
        Ok(())
    }

    /// Only ever one lease is held, so that this cannot deadlock with the vault's own work.
    fn store_alone(&mut self, mut prepared: Prepared<'a>) -> Result<()> {
        let _lease = prepared.here.as_ref().map(|here| vault::lease(self.core, &here.key)).transpose()?;
        prepared.unpack_files()?;
        ensure!(self.store(vec![prepared])?.is_empty(), ErrorCode::TargetChanged);
        Ok(())
    }

    /// Returns those that changed since they were compared.
    fn store(&mut self, batch: Vec<Prepared<'a>>) -> Result<Vec<Prepared<'a>>> {
        if batch.iter().any(|prepared| !prepared.files.is_empty()) {
            vault::sync_folder(&self.core.folder.vault())?;
        }
        let stored: Vec<_> =
            self.core.store.write_in_background(|tx| batch.iter().map(|prepared| prepared.store(tx)).collect())?;
        let mut changed = Vec::new();
        for (prepared, session) in batch.into_iter().zip(stored) {
            let Some(session) = session else {
                changed.push(prepared);
                continue;
            };
            let (report, from) = (&mut self.report, prepared.merge.from);
            report.sessions += u32::from(from.listed);
            report.added += u32::from(from.listed && prepared.here.is_none());
            report.first = report.first.take().or(from.listed.then(|| session.target()));
            self.local.insert(&from.key, session.id);
        }
        Ok(changed)
    }
}

fn merge_workspace(tx: &Tx, from: &bundle::Workspace, folders: &[FolderMapping]) -> Result<i64> {
    let (root, name) = (from.root.as_deref().map(|root| mapped(root, folders)), titles::from_source(&from.name));
    let sql = "SELECT id FROM workspaces WHERE root IS ?1 AND (name = ?2 OR (root NOT NULL AND NOT custom AND NOT ?3))
               ORDER BY name != ?2";
    let workspace = match tx.maybe(sql, params![root, name, from.custom])? {
        _ if from.id == workspaces::DEFAULT => workspaces::DEFAULT,
        Some(workspace) => workspace,
        None => workspaces::create(tx, &name, root.as_deref(), from.custom)?,
    };
    let default_name = root.as_deref().map_or(workspaces::DEFAULT_NAME, workspaces::name_for);
    let sql = "UPDATE workspaces SET position = coalesce(position, ?), name = iif(name = ?, ?, name) WHERE id = ?";
    tx.run(sql, params![from.position, default_name, name, workspace])?;
    for folder in &from.folders {
        tx.run("INSERT OR IGNORE INTO workspace_folders VALUES (?, ?)", params![mapped(folder, folders), workspace])?;
    }
    Ok(workspace)
}
