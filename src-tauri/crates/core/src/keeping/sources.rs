//! Which folders are read, and the preferences that concern agents' files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use threadkeep_sources::{Environment, SOURCES};

use super::vault;
use crate::api::*;
use crate::config::{Config, SourceFolder};
use crate::failure::invalid;
use crate::store::Sql;
use crate::{Client, sync};

pub fn list_sources(Client { core, .. }: &Client, _: NoParams) -> Result<SourceList> {
    let view = |root: std::sync::Arc<sync::Root>| {
        let listing = root.enabled.then(|| root.listing(core)).transpose()?;
        let mut transcripts: Vec<_> =
            listing.iter().flat_map(|listing| listing.sessions()).map(|located| located.transcript()).collect();
        transcripts.sort_unstable();
        transcripts.dedup();
        let bytes = transcripts.iter().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len()).sum();
        core.store.read(|db| {
            Ok(SourceView {
                agent: root.source.agent(),
                path: root.path.to_string_lossy().into_owned(),
                exists: root.path.is_dir(),
                enabled: root.enabled,
                added: root.added,
                bytes,
                sessions: db.value(
                    "SELECT count(*) FROM sources JOIN sessions USING (address) WHERE root = ? AND listed",
                    [&root.name],
                )?,
                problems: db.value(
                    "SELECT coalesce(sum(count), 0) FROM problems
                     WHERE origin = ?1 OR origin IN (SELECT address FROM sources WHERE root = ?1)",
                    [&root.name],
                )?,
            })
        })
    };
    Ok(SourceList { sources: core.catalog.all_roots().into_iter().map(view).collect::<Result<_>>()? })
}

pub fn add_source(
    Client { core, .. }: &Client,
    SourceFolderParams { agent, path, .. }: SourceFolderParams,
) -> Result<Done> {
    let source = SOURCES.iter().find(|source| source.agent() == agent);
    let (source, path) =
        (source.ok_or(invalid("That agent's conversations are imported, not read from a folder."))?, Path::new(&path));
    ensure!(path.is_absolute() && path.is_dir(), invalid("Name an existing folder by its absolute path."));
    let holds_sessions = |root: &PathBuf| source.folders(root).iter().any(|folder| folder.exists());
    let root = source.roots(&Environment::isolated(path)).into_iter().chain([path.to_owned()]).find(holds_sessions);
    let folder =
        SourceFolder { agent, path: root.ok_or(invalid("That folder holds no conversations of this agent."))? };
    Config::edit(core, |config| {
        config.disabled_sources.retain(|known| *known != folder);
        config.sources.retain(|known| *known != folder);
        config.sources.push(folder);
        Ok(())
    })
    .map(|()| Done {})
}

pub fn remove_source(
    Client { core, .. }: &Client,
    SourceFolderParams { agent, path, .. }: SourceFolderParams,
) -> Result<Done> {
    Config::edit(core, |config| {
        let count = config.sources.len();
        config.sources.retain(|known| !known.is(agent, Path::new(&path), &core.environment));
        ensure!(config.sources.len() < count, invalid("Only a folder that was added can be removed."));
        Ok(())
    })
    .map(|()| Done {})
}

pub fn set_source_enabled(Client { core, .. }: &Client, params: SourceFolderParams) -> Result<Done> {
    let (agent, path) = (params.agent, PathBuf::from(params.path));
    let is_known = core.catalog.all_roots().iter().any(|root| root.source.agent() == agent && root.path == path);
    ensure!(is_known, invalid("That is not one of the source folders."));
    Config::edit(core, |config| {
        config.disabled_sources.retain(|known| !known.is(agent, &path, &core.environment));
        config.disabled_sources.extend((params.enabled == Some(false)).then_some(SourceFolder { agent, path }));
        Ok(())
    })
    .map(|()| Done {})
}

pub fn get_preferences(Client { core, .. }: &Client, _: NoParams) -> Result<Preferences> {
    let config = Config::load(&core.folder)?;
    Ok(Preferences {
        deliver_titles: config.delivers_titles(),
        expiring_agents: vault::expiring_agents(),
        unkept_agents: config.unkept_agents,
    })
}

pub fn set_preferences(client: &Client, params: SetPreferences) -> Result<Preferences> {
    Config::edit(&client.core, |config| {
        config.deliver_titles = params.deliver_titles.or(config.deliver_titles);
        config.unkept_agents = params.unkept_agents.unwrap_or(std::mem::take(&mut config.unkept_agents));
        Ok(())
    })?;
    get_preferences(client, NoParams {})
}
