use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use specta::Type;
use url::Url;

use crate::ProviderError::InvalidSettings;
use crate::error::ensure;
use crate::model_ref::PLUGIN;
use crate::{ModelRef, Result};

/// The part of `config.toml` that concerns models.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSettings {
    pub default_model: Option<ModelRef>,
    /// The fingerprints of the plugins that the user allowed to run.
    pub approved_plugins: Vec<String>,
    pub providers: Vec<ProviderConfig>,
}

/// The protocol that an endpoint speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "lowercase")]
pub enum ProviderKind {
    OpenAi,
    Anthropic,
    Gemini,
}

/// One `[[providers]]` table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ProviderConfig {
    pub name: String,
    pub kind: ProviderKind,
    pub base_url: String,
    #[serde(default)]
    pub models: Vec<String>,
    /// The variable that holds the key. Without one, the key is in the keychain or none is needed.
    pub api_key_env: Option<String>,
    /// How many tokens the models take in.
    pub context_window: Option<u32>,
}

impl ModelSettings {
    pub fn validate(&self) -> Result<()> {
        let mut names = HashSet::new();
        self.providers.iter().try_for_each(|provider| {
            provider.validate()?;
            ensure(names.insert(&provider.name), InvalidSettings("Two providers have the same name."))
        })
    }
}

impl ProviderConfig {
    pub fn validate(&self) -> Result<()> {
        ensure(
            ModelRef::new(&self.name, "model").is_ok(),
            InvalidSettings("A provider needs a name, with no slash in it and no space around it."),
        )?;
        ensure(self.name != PLUGIN, InvalidSettings("The provider name \"plugin\" is reserved for plugins."))?;
        ensure(
            self.models.iter().all(|model| ModelRef::new(&self.name, model).is_ok()),
            InvalidSettings("A model's name cannot be empty or have space around it."),
        )?;
        // Also stops most keys that are pasted here by mistake from reaching the settings file.
        ensure(
            self.key_variable().is_none_or(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')),
            InvalidSettings("Give the name of the key's environment variable, such as OPENAI_API_KEY, not the key."),
        )?;
        ensure(self.context_window != Some(0), InvalidSettings("The context size must be above zero."))?;
        self.api_root().map(drop)
    }

    pub(crate) fn key_variable(&self) -> Option<&str> {
        self.api_key_env.as_deref().filter(|name| !name.is_empty())
    }

    /// The URL that the protocol's paths are appended to, ending in a slash.
    pub(crate) fn api_root(&self) -> Result<Url> {
        let mut url = Url::parse(&self.base_url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(InvalidSettings("The base URL must be a full address that starts with https:// or http://."))?;
        ensure(
            url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none(),
            InvalidSettings("The base URL cannot hold a password, a query or a fragment."),
        )?;
        let path = url.path().trim_end_matches('/');
        // These vendors' own clients take a base URL without the version, so people write it both ways.
        let version = match self.kind {
            ProviderKind::Anthropic if !path.ends_with("/v1") => "/v1",
            ProviderKind::Gemini if path.is_empty() => "/v1beta",
            _ => "",
        };
        url.set_path(&format!("{path}{version}/"));
        Ok(url)
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        // Local servers often announce 0.0.0.0 as their address.
        Some(url::Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(url::Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}
