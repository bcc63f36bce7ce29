//! Which models there are, and which one a session uses. Keys go to the keychain, never into `config.toml`.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use threadkeep_model::ErrorCode;
use threadkeep_providers::{Cancel, ModelRef, Secret};

use crate::Client;
use crate::api::*;
use crate::config::Config;
use crate::failure::invalid;
use crate::library::Core;
use crate::store::sessions::Session;
use crate::store::{chats, workspaces};

pub fn model_settings(Client { core, .. }: &Client, _: NoParams) -> Result<ModelSettingsView> {
    let (Config { models, workspace_models, .. }, providers) = (Config::load(&core.folder)?, &core.runtime.providers);
    let chosen = |(workspace_id, model): (String, ModelRef)| WorkspaceModel { workspace_id, model: model.to_string() };
    Ok(ModelSettingsView {
        default_model: models.default_model.as_ref().map(ModelRef::to_string),
        workspace_models: workspace_models.into_iter().map(chosen).collect(),
        models: providers.models(&models),
        plugins: providers.plugins(&models),
        presets: threadkeep_providers::presets(),
        providers: models.providers,
    })
}

pub fn save_provider(Client { core, .. }: &Client, form: ProviderForm) -> Result<Done> {
    let (key, ProviderForm { provider, .. }) = (key(&form)?, form);
    provider.validate()?;
    ensure!(key.is_none() || provider.api_key_env.is_none(), invalid("Give a key or a variable's name, not both."));
    key.map(|key| core.runtime.providers.save_key(&provider, &key)).transpose()?;
    edit(core, |config| {
        let first = provider.models.first().map(|model| ModelRef::new(&provider.name, model)).transpose()?;
        config.models.default_model = config.models.default_model.take().or(first);
        match config.models.providers.iter_mut().find(|known| known.name == provider.name) {
            Some(known) => *known = provider,
            None => config.models.providers.push(provider),
        }
        Ok(())
    })
}

pub fn remove_provider(Client { core, .. }: &Client, ProviderName { name }: ProviderName) -> Result<Done> {
    let provider = named(core, &name)?;
    if provider.api_key_env.is_none() {
        // With no keychain there is no key to delete, and the provider must still be removable.
        let _ = core.runtime.providers.delete_key(&provider);
    }
    edit(core, |config| {
        config.models.providers.retain(|provider| provider.name != name);
        config.models.default_model.take_if(|model| model.provider() == name);
        config.workspace_models.retain(|_, model| model.provider() != name);
        Ok(())
    })
}

pub fn provider_key_status(Client { core, .. }: &Client, params: ProviderName) -> Result<KeyStatus> {
    Ok(KeyStatus { has_key: core.runtime.providers.has_key(&named(core, &params.name)?)? })
}

pub fn fetch_models(Client { core, .. }: &Client, form: ProviderForm) -> Result<ModelList> {
    Ok(ModelList {
        models: core.runtime.providers.list_models(&form.provider, key(&form)?.as_ref(), &Cancel::default())?,
    })
}

pub fn test_connection(Client { core, .. }: &Client, form: ProviderForm) -> Result<Done> {
    let model = form.model.as_ref().or(form.provider.models.first()).ok_or(invalid("Name a model to test."))?;
    core.runtime.providers.test_connection(&form.provider, model, key(&form)?.as_ref(), &Cancel::default())?;
    Ok(Done {})
}

pub fn choose_model(Client { core, .. }: &Client, params: ChooseModel) -> Result<Done> {
    let model = params.model.as_deref().map(|model| known_model(core, model)).transpose()?;
    let workspace = params.workspace_id.map(|id| core.store.read(|db| workspaces::resolve(db, &id))).transpose()?;
    edit(core, |config| {
        match (workspace.map(workspaces::public_id), model) {
            (None, model) => config.models.default_model = model,
            (Some(workspace), Some(model)) => drop(config.workspace_models.insert(workspace, model)),
            (Some(workspace), None) => drop(config.workspace_models.remove(&workspace)),
        }
        Ok(())
    })
}

pub fn approve_plugin(
    Client { core, .. }: &Client,
    ApprovePlugin { fingerprint, approved }: ApprovePlugin,
) -> Result<Done> {
    edit(core, |config| {
        let plugins = core.runtime.providers.plugins(&config.models);
        let is_current = plugins.iter().any(|plugin| plugin.fingerprint.as_ref() == Some(&fingerprint));
        ensure!(is_current || !approved, ErrorCode::TargetChanged.because("The plugin has changed. Review it again."));
        config.models.approved_plugins.retain(|known| *known != fingerprint);
        config.models.approved_plugins.extend(approved.then_some(fingerprint));
        Ok(())
    })
}

/// The session's own choice, else its workspace's, else the default. What is on screen plays no part.
pub fn model_of(db: &Connection, config: &Config, session: &Session) -> Result<Option<ModelRef>> {
    let own = chats::model(db, session.id)?.map(|model| model.parse()).transpose()?;
    let of_workspace = config.workspace_models.get(&workspaces::public_id(session.workspace));
    Ok(own.or_else(|| of_workspace.or(config.models.default_model.as_ref()).cloned()))
}

pub fn required_model_of(db: &Connection, config: &Config, session: &Session) -> Result<ModelRef> {
    let none = ErrorCode::ProviderUnavailable.because("No model is set up yet. Add one in Settings.");
    Ok(model_of(db, config, session)?.ok_or(none)?)
}

pub fn known_model(core: &Core, model: &str) -> Result<ModelRef> {
    let model = model.parse()?;
    core.runtime.providers.describe(&Config::load(&core.folder)?.models, &model)?;
    Ok(model)
}

fn key(form: &ProviderForm) -> Result<Option<Secret>> {
    Ok(form.key.as_deref().filter(|key| !key.trim().is_empty()).map(Secret::new).transpose()?)
}

fn named(core: &Core, name: &str) -> Result<ProviderConfig> {
    let found = Config::load(&core.folder)?.models.providers.into_iter().find(|provider| provider.name == name);
    Ok(found.ok_or(ErrorCode::TargetNotFound.because("There is no provider of that name."))?)
}

fn edit(core: &Core, change: impl FnOnce(&mut Config) -> Result<()>) -> Result<Done> {
    Config::edit(core, change).map(|()| Done {})
}
