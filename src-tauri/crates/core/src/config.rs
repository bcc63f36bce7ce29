//! `config.toml` in the library folder.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use threadkeep_model::Agent;
use threadkeep_providers::{ModelRef, ModelSettings};
use threadkeep_sources::Environment;
use toml_edit::DocumentMut;

use crate::failure::invalid;
use crate::folder::Folder;
use crate::library::Core;
use crate::locks::Lease;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    /// Roots besides each agent's usual one.
    pub sources: Vec<SourceFolder>,
    pub disabled_sources: Vec<SourceFolder>,
    /// Agents whose files the vault does not keep by itself.
    pub unkept_agents: Vec<Agent>,
    pub deliver_titles: Option<bool>,
    /// Folders that links inside a source folder may lead to.
    pub linked_folders: Vec<PathBuf>,
    #[serde(flatten)]
    pub models: ModelSettings,
    /// By workspace id.
    pub workspace_models: BTreeMap<String, ModelRef>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFolder {
    pub agent: Agent,
    pub path: PathBuf,
}

impl SourceFolder {
    /// A path that is not absolute is taken from the home folder.
    pub fn located(&self, environment: &Environment) -> PathBuf {
        environment.home().join(self.path.strip_prefix("~").unwrap_or(&self.path))
    }

    pub fn is(&self, agent: Agent, path: &Path, environment: &Environment) -> bool {
        self.agent == agent && self.located(environment) == path
    }
}

impl Config {
    pub fn delivers_titles(&self) -> bool {
        self.deliver_titles != Some(false)
    }

    pub fn load(folder: &Folder) -> Result<Self> {
        Self::parse(&read(folder)?)
    }

    /// Rewrites only the settings that changed, keeping the user's comments and anything that we do not know.
    pub fn edit(core: &Core, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let _lease = Lease::wait(&core.folder.lock("config"))?;
        let text = read(&core.folder)?;
        let mut config = Self::parse(&text)?;
        let before = toml::Table::try_from(&config)?;
        change(&mut config)?;
        let after = toml::Table::try_from(&config)?;
        let (mut document, fresh): (DocumentMut, DocumentMut) = (text.parse()?, after.to_string().parse()?);
        for key in before.keys().chain(after.keys()).filter(|&key| before.get(key) != after.get(key)) {
            match fresh.get(key) {
                Some(item) => document[key] = item.clone(),
                None => drop(document.remove(key)),
            }
        }
        // Settings kept elsewhere behind a link stay there.
        let path = dunce::canonicalize(core.folder.config()).unwrap_or_else(|_| core.folder.config());
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(core.folder.path()))?;
        file.write_all(document.to_string().as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        core.catalog.reconfigure(&core.environment, &config);
        // A folder that is switched off would not be read again after a recovery.
        core.folder.mark_backup_due();
        Ok(())
    }

    fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| {
            // The parser's own display quotes the line, which might hold a pasted key.
            let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count() + 1);
            tracing::error!(line, "config.toml is not valid");
            invalid("config.toml in the library folder is not valid. The log names the line.").into()
        })
    }
}

fn read(folder: &Folder) -> std::io::Result<String> {
    match std::fs::read_to_string(folder.config()) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        text => text,
    }
}
