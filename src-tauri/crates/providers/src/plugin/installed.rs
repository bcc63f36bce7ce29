//! Finds packages in the library and in the user's Reasonix home. A project is never searched.

use std::path::PathBuf;

use serde::Deserialize;

use super::Package;
use crate::error::ensure;
use crate::{Host, ModelRef, ProviderError, Result};

#[derive(Default)]
pub(crate) struct Installed {
    pub usable: Vec<Package>,
    pub broken: Vec<Broken>,
}

pub(crate) struct Broken {
    pub name: String,
    pub root: PathBuf,
    pub error: ProviderError,
}

/// `plugin-packages.json`.
#[derive(Default, Deserialize)]
struct Registry {
    plugins: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    root: PathBuf,
    #[serde(default)]
    enabled: bool,
}

/// Of two packages with one name, the library's is used.
pub(crate) fn installed(host: &Host) -> Installed {
    let mut installed = Installed::default();
    for Entry { name, root, .. } in in_library(host).into_iter().chain(in_reasonix(host)) {
        match Package::read(&root) {
            Ok(package) if installed.named(&package.manifest.name).is_some() => {}
            Ok(package) => installed.usable.push(package),
            Err(error) => installed.broken.push(Broken { name, root, error }),
        }
    }
    installed
}

impl Installed {
    pub fn owner_of(&self, model: &ModelRef) -> Result<&Package> {
        let name = model.plugin().unwrap_or_default();
        let Some(package) = self.named(name) else {
            let broken = self.broken.iter().find(|broken| broken.name == name);
            return Err(broken.map_or(ProviderError::PluginNotInstalled, |broken| broken.error));
        };
        ensure(package.manifest.models().contains(model), ProviderError::ModelNotFound)?;
        Ok(package)
    }

    fn named(&self, name: &str) -> Option<&Package> {
        self.usable.iter().find(|package| package.manifest.name == name)
    }
}

fn in_library(host: &Host) -> Vec<Entry> {
    let children = host.plugins_folder.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let mut entries: Vec<_> = children
        .map(|child| Entry {
            name: child.file_name().to_string_lossy().into_owned(),
            root: child.path(),
            enabled: true,
        })
        .filter(|entry| entry.root.is_dir() && !entry.name.starts_with('.'))
        .collect();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries
}

fn in_reasonix(host: &Host) -> Vec<Entry> {
    let Some((home, text)) = host.reasonix_home.as_ref().zip(host.reasonix_file("plugin-packages.json")) else {
        return vec![];
    };
    let registry: Registry = serde_json::from_str(&text).unwrap_or_else(|error| {
        tracing::warn!(line = error.line(), "Reasonix's plugin-packages.json is not valid");
        Registry::default()
    });
    let enabled = registry.plugins.into_iter().flatten().filter(|entry| entry.enabled);
    enabled.map(|entry| Entry { root: home.join(&entry.root), ..entry }).collect()
}
