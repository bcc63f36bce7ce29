//! An AI title for one session, which need not be open. Whatever happens meanwhile, the compare-and-swap decides.

use std::path::Path;

use anyhow::{Result, ensure};
use threadkeep_model::{ErrorCode, TitleOrigin};
use threadkeep_providers::{self as providers, Cancel, ModelRef, TITLE_PROMPTS, TitleInput};

use super::settings;
use crate::Client;
use crate::api::{Action, CancelOperation, Done, GenerateTitle, Mutation};
use crate::config::Config;
use crate::failure::Blame;
use crate::library::Core;
use crate::locks::Lease;
use crate::ops::resolve::{self, Resolved};
use crate::ops::{summary, titles};
use crate::store::blocks::BlockReader;
use crate::store::facets::Facet;
use crate::store::messages::Messages;
use crate::store::sessions::Session;
use crate::store::steps::Operation;
use crate::store::workspaces;

pub fn generate_title(Client { core, interface }: &Client, params: GenerateTitle) -> Result<Mutation> {
    let operation = core.store.read(|db| Operation::named(db, *interface, Action::Rename, params.operation_id))?;
    resolve::on(core, &params.target, |resolved| {
        let run = core.runtime.begin(&operation.id)?;
        let request = TitleRequest::begin(core, resolved)?;
        let title = request.ask(core, &run.cancel)?;
        request.commit(core, &operation, &title, &run.cancel)
    })
    .during(&operation.id)
}

pub fn cancel_operation(Client { core, .. }: &Client, params: CancelOperation) -> Result<Done> {
    core.runtime.runs.lock().get(&params.operation_id).inspect(|cancel| cancel.cancel());
    Ok(Done {})
}

/// What was true when the model was asked.
pub struct TitleRequest<'a> {
    resolved: &'a Resolved,
    pub seen: Session,
    pub model: ModelRef,
    config: Config,
    root: Option<String>,
    input: TitleInput,
    _only_run: Lease,
}

impl<'a> TitleRequest<'a> {
    pub fn begin(core: &Core, resolved: &'a Resolved) -> Result<Self> {
        let lease = Lease::attempt_passing(&core.folder.lock(&format!("title-{}", resolved.key)))?;
        let lease = lease.ok_or(ErrorCode::OperationBusy.because("A title is already being made for it."))?;
        let config = Config::load(&core.folder)?;
        let (input, model, root) = core.store.read(|db| {
            let mut blocks = BlockReader::new(db);
            let prompts = Messages::now(db, resolved.id).prompts_after(i64::MIN, TITLE_PROMPTS as u32)?;
            let prompts = prompts.iter().map(|row| Ok(blocks.body(row.place)?.message.text()));
            let input = TitleInput::new(prompts.collect::<Result<Vec<_>>>()?)?;
            Ok((input, settings::required_model_of(db, &config, resolved)?, workspaces::folder_of(db, resolved)?))
        })?;
        Ok(Self { resolved, seen: titles::snapshot(core, resolved)?, model, config, root, input, _only_run: lease })
    }

    pub fn ask(&self, core: &Core, cancel: &Cancel) -> providers::Result<String> {
        let session = providers::Session { id: &self.seen.key, workspace_root: self.root.as_deref().map(Path::new) };
        core.runtime.providers.open(&self.config.models, &self.model, session, cancel)?.title(&self.input)
    }

    pub fn commit(&self, core: &Core, operation: &Operation, title: &str, cancel: &Cancel) -> Result<Mutation> {
        // Resolved again, to take in a rename that was made in the agent meanwhile.
        let latest = resolve::resolve_known(core, self.seen.id)?;
        let config = Config::load(&core.folder)?;
        titles::with_authority(core, &latest, |tx, authority| {
            self.resolved.current(tx)?;
            let (now, seen) = (&authority.session, &self.seen);
            let is_same =
                (&now.canonical_id, now.lifecycle_generation) == (&seen.canonical_id, seen.lifecycle_generation);
            ensure!(is_same, ErrorCode::TargetChanged);
            ensure!(now.title_version() == seen.title_version(), ErrorCode::TitleConflict);
            let provider = |config: &Config| {
                config.models.providers.iter().find(|known| known.name == self.model.provider()).cloned()
            };
            let changed = ErrorCode::ProviderUnavailable.because("The model's settings changed in the meantime.");
            ensure!(provider(&config) == provider(&self.config), changed);
            ensure!(!cancel.is_cancelled(), ErrorCode::Cancelled);

            let text = authority.save_in_source(tx, title)?;
            operation.set(tx, &authority.session, Facet::Title { text, origin: Some(TitleOrigin::Requested) })?;
            summary::mutation(tx, latest.id, &operation.id)
        })
    }
}
