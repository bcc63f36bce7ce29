//! Conversations that come in as a whole: other products' exports, and our own bundles.

mod bundle;
pub mod bundle_export;
mod bundle_files;
mod bundle_import;
mod bundle_merge;
mod bundle_paths;
mod export_import;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::api::{BundleFolder, ImportParams, ImportPreview, ImportReport};
use crate::failure::{Blame, invalid};
use crate::locks::Lease;
use crate::store::steps;
use crate::sync::{self, Sealed};
use crate::{Client, ids};

pub fn preview_import(_: &Client, params: ImportParams) -> Result<ImportPreview> {
    let Some(bundle) = bundle::Reader::open(source(&params)?)? else {
        return Ok(ImportPreview { is_bundle: false, sessions: None, folders: Vec::new() });
    };
    let roots = bundle.manifest.workspaces.iter().filter_map(|workspace| workspace.root.clone());
    Ok(ImportPreview {
        is_bundle: true,
        sessions: Some(bundle.manifest.sessions.iter().filter(|session| session.listed).count() as u32),
        folders: roots.map(|path| BundleFolder { exists: Path::new(&path).is_dir(), path }).collect(),
    })
}

pub fn import(Client { core, .. }: &Client, params: ImportParams) -> Result<ImportReport> {
    let operation_id = params.operation_id.clone().unwrap_or_else(|| ids::operation_id("import"));
    let run = || {
        let (path, operation_id) = (source(&params)?, steps::validate_id(&operation_id)?);
        let _lease = Lease::wait(&core.folder.lock("import"))?;
        // Indexing would take most of the processor, so it waits until all is stored.
        let _indexing = Lease::attempt(&core.folder.lock("indexer"))?;
        match bundle::Reader::open(path)? {
            Some(bundle) => {
                bundle_import::run(core, &bundle, params.folders.as_deref().unwrap_or_default(), operation_id)
            }
            None => export_import::run(core, path, operation_id),
        }
    };
    run().during(&operation_id)
}

fn source(params: &ImportParams) -> Result<&Path> {
    ensure!(!params.path.is_empty(), invalid("Name the file or folder to import."));
    Ok(Path::new(&params.path))
}

fn fills_transaction<'a>(contents: impl Iterator<Item = &'a Sealed>) -> bool {
    let (bytes, writes) =
        contents.fold((0, 0), |(bytes, writes), content| (bytes + content.compressed_bytes, writes + content.weight()));
    sync::is_heavy(bytes, writes)
}

fn empty_report() -> ImportReport {
    ImportReport { sessions: 0, added: 0, problems: 0, details: Vec::new(), first: None }
}
