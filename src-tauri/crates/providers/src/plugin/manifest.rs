//! `reasonix-plugin.json`.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ProviderError::PluginInvalid;
use crate::error::ensure;
use crate::model_ref::PLUGIN;
use crate::{ModelRef, Result};

pub(super) const FILE_NAME: &str = "reasonix-plugin.json";
const API_VERSION: &str = "reasonix.io/plugin/v2";

/// Valid fields for things that a provider-only handle never uses.
const UNUSED_FIELDS: &[&str] = &["homepage", "repository", "contributes", "skills", "commands", "hooks", "mcpServers"];
const UNUSED_RUNTIME_FIELDS: &[&str] = &["required", "priority", "intercepts", "replaces", "timeoutMillis"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Manifest {
    api_version: String,
    pub name: String,
    pub version: String,
    pub description: String,
    pub provides: Vec<Capability>,
    pub requires: Vec<Requirement>,
    pub runtime: Option<Runtime>,
    #[serde(flatten)]
    other: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Runtime {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub capabilities: Vec<String>,
    #[serde(flatten)]
    other: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Capability {
    namespace: String,
    kind: String,
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    schema_hash: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Requirement {
    #[serde(flatten)]
    wanted: Capability,
    #[serde(skip_serializing_if = "Option::is_none")]
    version_range: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        let manifest: Self = serde_json::from_str(text)
            .map_err(|_| PluginInvalid("The plugin's manifest is not JSON of the expected shape."))?;
        ensure(
            manifest.api_version == API_VERSION,
            PluginInvalid("The plugin's apiVersion is not reasonix.io/plugin/v2."),
        )?;
        let is_name_char = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        ensure(
            !manifest.name.is_empty() && manifest.name.chars().all(is_name_char),
            PluginInvalid("The plugin needs a name made of letters, digits, dots, dashes and underscores."),
        )?;
        let only = |fields: &BTreeMap<String, Value>, known: &[&str]| fields.keys().all(|key| known.contains(&&**key));
        ensure(
            only(&manifest.other, UNUSED_FIELDS)
                && manifest.runtime.iter().all(|runtime| only(&runtime.other, UNUSED_RUNTIME_FIELDS)),
            PluginInvalid("The plugin's manifest has an unknown field."),
        )?;
        ensure(
            manifest.provides.iter().all(|entry| entry.kind != "provider" || entry.schema_hash.is_some()),
            PluginInvalid("A model in the plugin's manifest has no schemaHash."),
        )?;
        Ok(manifest)
    }

    /// A package can only offer models under its own name.
    pub fn models(&self) -> Vec<ModelRef> {
        let serves_models = self.runtime.iter().flat_map(|runtime| &runtime.capabilities).any(|c| c == "providers");
        let namespace = format!("{PLUGIN}/{}", self.name);
        self.provides
            .iter()
            .filter(|entry| serves_models && entry.kind == "provider" && entry.namespace == namespace)
            .flat_map(|entry| format!("{namespace}/{}", entry.id).parse())
            .collect()
    }
}

impl Capability {
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.namespace, &self.kind, &self.id) == (&other.namespace, &other.kind, &other.id)
    }
}

impl Requirement {
    pub fn is_met_by(&self, offered: &Capability) -> bool {
        let version_fits = match (&self.wanted.version, &self.version_range) {
            (Some(_), _) => self.wanted.version == offered.version,
            (None, Some(range)) => offered.version.as_deref().is_some_and(|version| is_in_range(version, range)),
            (None, None) => true,
        };
        let schema_fits = self.wanted.schema_hash.is_none() || self.wanted.schema_hash == offered.schema_hash;
        self.wanted.is_same_as(offered) && schema_fits && version_fits
    }
}

fn is_in_range(version: &str, range: &str) -> bool {
    let Ok(version) = Version::parse(version) else { return false };
    range.split(',').map(str::trim).filter(|bound| !bound.is_empty()).all(|bound| {
        // A bare version is exact here, where semver would read it as "compatible with".
        let operator = if bound.starts_with(|c: char| c.is_ascii_digit()) { "=" } else { "" };
        VersionReq::parse(&format!("{operator}{bound}")).is_ok_and(|bound| bound.matches(&version))
    })
}
