//! Which models there are, and where each one's requests go.

use serde::Serialize;
use specta::Type;

use crate::config::is_loopback;
use crate::plugin::{self, Package};
use crate::{Host, ModelRef, ModelSettings, ProviderConfig, ProviderError, Result, reasonix};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ModelOrigin {
    Settings,
    Reasonix,
    Plugin,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct OfferedModel {
    #[specta(type = String)]
    pub model: ModelRef,
    pub origin: ModelOrigin,
    /// Who is sent the text: a host name, or a plugin's name.
    pub destination: String,
    /// The server is on this computer. Never true of a plugin, which may send text anywhere.
    pub is_local: bool,
    pub context_window: Option<u32>,
}

pub(crate) struct Endpoint {
    pub provider: ProviderConfig,
    pub origin: ModelOrigin,
}

impl Endpoint {
    /// The user's own providers, then those of Reasonix whose names are still free.
    fn all<'a>(host: &'a Host, settings: &'a ModelSettings) -> impl Iterator<Item = Self> + 'a {
        let own = settings.providers.iter().cloned().map(|provider| Self { provider, origin: ModelOrigin::Settings });
        let borrowed = std::iter::once_with(|| reasonix::providers(host))
            .flatten()
            .filter(|theirs| settings.providers.iter().all(|ours| ours.name != theirs.name))
            .map(|provider| Self { provider, origin: ModelOrigin::Reasonix });
        own.chain(borrowed)
    }

    pub fn of(host: &Host, settings: &ModelSettings, model: &ModelRef) -> Result<Self> {
        let found = Self::all(host, settings).find(|endpoint| endpoint.provider.name == model.provider());
        found.ok_or(ProviderError::UnknownProvider)
    }

    fn offer(&self, model: &str) -> Result<OfferedModel> {
        let url = self.provider.api_root()?;
        Ok(OfferedModel {
            model: ModelRef::new(&self.provider.name, model)?,
            origin: self.origin,
            destination: url.host_str().unwrap_or_default().to_owned(),
            is_local: is_loopback(&url),
            context_window: self.provider.context_window,
        })
    }
}

fn offer_from_plugin(package: &Package, model: ModelRef) -> OfferedModel {
    let destination = package.manifest.name.clone();
    OfferedModel { model, origin: ModelOrigin::Plugin, destination, is_local: false, context_window: None }
}

pub(crate) fn models(host: &Host, settings: &ModelSettings) -> Vec<OfferedModel> {
    let mut models = vec![];
    for endpoint in Endpoint::all(host, settings) {
        models.extend(endpoint.provider.models.iter().flat_map(|model| endpoint.offer(model)));
    }
    for package in plugin::installed(host).usable {
        models.extend(package.manifest.models().into_iter().map(|model| offer_from_plugin(&package, model)));
    }
    models
}

pub(crate) fn describe(host: &Host, settings: &ModelSettings, model: &ModelRef) -> Result<OfferedModel> {
    match model.plugin() {
        Some(_) => Ok(offer_from_plugin(plugin::installed(host).owner_of(model)?, model.clone())),
        None => Endpoint::of(host, settings, model)?.offer(model.model()),
    }
}
