use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use threadkeep_providers::*;

use crate::support::{SESSION, host, providers};

/// A home with real plugins that all run `sidecar.mjs`.
pub struct Plugins {
    pub home: TempDir,
    pub providers: Providers,
    pub settings: ModelSettings,
    pub cancel: Cancel,
}

pub fn providers_in(home: &Path) -> Providers {
    let path = std::env::var("PATH").unwrap();
    providers(Host {
        reasonix_home: Some(home.join("reasonix")),
        plugins_folder: Some(home.join("plugins")),
        ..host(&[("PATH", &path), ("OPENAI_API_KEY", "private"), ("SHARED", "asked for")])
    })
}

pub fn approving_all(providers: &Providers) -> ModelSettings {
    let plugins = providers.plugins(&ModelSettings::default());
    let approved_plugins = plugins.into_iter().filter_map(|plugin| plugin.fingerprint).collect();
    ModelSettings { approved_plugins, ..ModelSettings::default() }
}

pub fn model_of(name: &str) -> ModelRef {
    format!("plugin/{name}/p/m").parse().unwrap()
}

pub fn needs(name: &str) -> Value {
    json!({"namespace": format!("plugin/{name}"), "kind": "provider", "id": "p/m"})
}

pub fn with(mut value: Value, field: &str, content: impl Into<Value>) -> Value {
    value[field] = content.into();
    value
}

pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(120), "never happened: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

impl Plugins {
    pub fn new() -> Self {
        let home = tempfile::Builder::new().prefix("a $b 'c' ").tempdir().unwrap();
        Self {
            providers: providers_in(home.path()),
            home,
            settings: ModelSettings::default(),
            cancel: Cancel::default(),
        }
    }

    /// `main` behaves as `mode` says and needs `base`. Both are approved.
    pub fn pair(mode: &str) -> Self {
        let mut plugins = Self::new();
        plugins.install("base", "", &[]);
        plugins.install("main", mode, &[needs("base")]);
        plugins
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.home.path().join("plugins").join(name)
    }

    /// Approves everything that is installed by now.
    pub fn install(&mut self, name: &str, mode: &str, requires: &[Value]) {
        let manifest = json!({
            "apiVersion": "reasonix.io/plugin/v2", "name": name, "version": "1.0.0",
            "provides": [with(with(needs(name), "version", "1.4.0"), "schemaHash", "sha256:00")],
            "requires": requires,
            "runtime": {
                "command": "/usr/bin/env", "args": ["node", "${REASONIX_PLUGIN_ROOT}/sidecar.mjs"],
                "env": {"JOURNAL": self.home.path().join("journal"), "MODE": mode, "TOKEN": "${SHARED}"},
                "capabilities": ["providers"],
            },
        });
        fs::create_dir_all(self.folder(name)).unwrap();
        fs::write(self.folder(name).join("reasonix-plugin.json"), manifest.to_string()).unwrap();
        fs::write(self.folder(name).join("sidecar.mjs"), include_str!("sidecar.mjs")).unwrap();
        self.settings = approving_all(&self.providers);
    }

    pub fn edit(&self, name: &str, file: &str, from: &str, to: &str) {
        let path = self.folder(name).join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
    }

    pub fn open(&self, name: &str) -> Result<Handle> {
        self.providers.open(&self.settings, &model_of(name), SESSION, &self.cancel)
    }

    pub fn info(&self, name: &str) -> PluginInfo {
        self.providers.plugins(&self.settings).into_iter().find(|plugin| plugin.name == name).unwrap()
    }

    /// The journal's entries that have `field`.
    pub fn journal(&self, field: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.home.path().join("journal")).unwrap_or_default();
        text.lines().flat_map(serde_json::from_str::<Value>).filter(|entry| entry.get(field).is_some()).collect()
    }

    pub fn received(&self, method: &str) -> Vec<Value> {
        self.journal("method").into_iter().filter(|entry| entry["method"] == method).collect()
    }

    pub fn started(&self) -> Vec<String> {
        self.journal("pids").iter().map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
    }

    /// How many of the sidecars and their helpers exist.
    pub fn processes(&self) -> usize {
        let pids: Vec<Value> =
            self.journal("pids").iter().flat_map(|e| e["pids"].as_array().unwrap().clone()).collect();
        assert!(!pids.is_empty(), "nothing ever started");
        pids.iter().filter(|pid| Path::new(&format!("/proc/{pid}")).exists()).count()
    }
}
