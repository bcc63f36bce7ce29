//! `config.toml` in the library folder.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use threadkeep_model::Agent;
use toml_edit::DocumentMut;

use crate::failure::invalid;
use crate::folder::Folder;
use crate::locks::Lease;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    /// Roots besides each agent's usual one.
    pub sources: Vec<SourceFolder>,
    /// Folders that links inside a source folder may lead to.
    pub linked_folders: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub struct SourceFolder {
    pub agent: Agent,
    pub path: PathBuf,
}

impl Config {
    pub fn load(folder: &Folder) -> Result<Self> {
        Self::parse(&read(folder)?)
    }

    /// Changes the file in place, keeping the user's comments and anything that we do not know.
    pub fn edit(folder: &Folder, change: impl FnOnce(&mut DocumentMut, Self) -> Result<()>) -> Result<()> {
        let _lease = Lease::wait(&folder.lock("config"))?;
        let text = read(folder)?;
        let current = Self::parse(&text)?;
        let mut document: DocumentMut = text.parse()?;
        change(&mut document, current)?;
        let mut file = tempfile::NamedTempFile::new_in(folder.path())?;
        file.write_all(document.to_string().as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(folder.config())?;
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
