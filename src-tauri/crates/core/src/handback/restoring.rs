//! "Put back": an agent's deleted files, from the vault. No file that exists is ever overwritten.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use threadkeep_model::ErrorCode;

use crate::api::{FilePlan, Mutation, TargetParams};
use crate::failure::Blame;
use crate::keeping::vault;
use crate::library::Core;
use crate::ops::{resolve, summary};
use crate::store::journal::FileWork;
use crate::store::kept::{self, KeptFile};
use crate::store::sessions::{self, Session};
use crate::store::{Sql, sources};
use crate::sync::Root;
use crate::{Client, ids};

pub fn preview_put_back(Client { core, .. }: &Client, params: TargetParams) -> Result<FilePlan> {
    resolve::on(core, &params.target, |resolved| {
        let plan = Plan::of(core, resolved.id)?;
        Ok(FilePlan { files: plan.files.into_iter().map(|file| file.path).collect(), failures: Vec::new() })
    })
}

pub fn put_back(Client { core, .. }: &Client, params: TargetParams) -> Result<Mutation> {
    let operation_id = ids::operation_id("put-back");
    resolve::on(core, &params.target, |resolved| {
        super::journalled(core, &operation_id, FileWork::PutBack { session: resolved.id }, || {
            restore(core, resolved.id)
        })?;
        core.store.read(|db| summary::mutation(db, resolved.id, &operation_id))
    })
    .during(&operation_id)
}

pub fn restore(core: &Core, session: i64) -> Result<()> {
    let Plan { owner, root, files } = Plan::of(core, session)?;
    let (handback, scope) = (super::of_agent(owner.agent)?, root.scope());
    for file in &files {
        handback.put_back(&scope, Path::new(&file.path), &mut vault::open(core, &owner.key, file)?)?;
    }
    core.store.write(|tx| tx.run("UPDATE sessions SET removed_from_agent = 0 WHERE id = ?", [owner.id]))?;
    root.scan(core)?;
    let unseen = ErrorCode::OperationFailed.because("The files are back, but the agent's folder does not list them.");
    ensure!(!resolve::resolve_known(core, session)?.missing, unseen);
    Ok(())
}

struct Plan {
    owner: Session,
    root: Arc<Root>,
    /// Those that are gone, in the order in which to create them.
    files: Vec<KeptFile>,
}

impl Plan {
    fn of(core: &Core, session: i64) -> Result<Self> {
        let (owner, source, mut files) = core.store.read(|db| {
            let owner = vault::owner(db, &sessions::get(db, session)?)?;
            let source = sources::find(db, owner.address.as_deref().unwrap_or_default())?;
            let files = kept::current(db, owner.id)?;
            Ok((owner, source, files))
        })?;
        let unkept = "The vault has no copy of this conversation's files. Use “Continue in…” instead.";
        let source =
            source.filter(|_| !files.is_empty() || !owner.missing).ok_or(ErrorCode::Unsupported.because(unkept))?;
        let switched_off = ErrorCode::Unsupported.because("This conversation's folder is no longer a source.");
        let root = core.catalog.root_named(&source.root).ok_or(switched_off)?;
        files.retain(|file| Path::new(&file.path).symlink_metadata().is_err());
        // The agent sees the session once its transcript is there, so that comes last.
        files.sort_by_key(|file| (!file.is_support, file.path == source.transcript));
        Ok(Self { owner, root, files })
    }
}
