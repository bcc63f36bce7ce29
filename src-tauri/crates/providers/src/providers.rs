use std::sync::Arc;
use std::time::Duration;

use tokio_util::task::TaskTracker;

use crate::catalog::{self, Endpoint};
use crate::handle::Backend;
use crate::http::{self, Credential};
use crate::runtime::{Interrupts, RUNTIME};
use crate::{
    Cancel, ChatMessage, Handle, Host, Keychain, ModelOrigin, ModelRef, ModelSettings, OfferedModel, PluginInfo,
    ProviderConfig, ProviderError, Request, Result, Secret, Session, keys, plugin, reasonix,
};

/// Long enough for the user to unlock the keychain.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(120);
const PROBE_TIMEOUT: Duration = Duration::from_secs(30);

/// The way to every model. See the crate's documentation.
pub struct Providers {
    host: Host,
    keychain: Arc<dyn Keychain>,
    shutdown: Cancel,
    sidecars: TaskTracker,
}

impl Providers {
    pub fn new(host: Host, keychain: Arc<dyn Keychain>) -> Self {
        Self { host, keychain, shutdown: Cancel::default(), sidecars: TaskTracker::new() }
    }

    /// The models in the settings, in the user's Reasonix config and in installed plugins, in that order.
    pub fn models(&self, settings: &ModelSettings) -> Vec<OfferedModel> {
        catalog::models(&self.host, settings)
    }

    /// Where a model's requests would go. The model need not be in its provider's list.
    pub fn describe(&self, settings: &ModelSettings, model: &ModelRef) -> Result<OfferedModel> {
        catalog::describe(&self.host, settings, model)
    }

    /// The installed plugins, broken ones included. None is started.
    pub fn plugins(&self, settings: &ModelSettings) -> Vec<PluginInfo> {
        plugin::list(&self.host, &settings.approved_plugins)
    }

    /// Keeps a key for this provider's name and base URL together.
    pub fn save_key(&self, provider: &ProviderConfig, key: &Secret) -> Result<()> {
        self.keychain.set(&keys::account(provider)?, key)
    }

    pub fn delete_key(&self, provider: &ProviderConfig) -> Result<()> {
        self.keychain.delete(&keys::account(provider)?)
    }

    /// Whether its variable is set or, if it names none, the keychain has its key.
    pub fn has_key(&self, provider: &ProviderConfig) -> Result<bool> {
        match provider.key_variable() {
            Some(name) => Ok(self.host.variable(name).is_some()),
            None => Ok(self.keychain.get(&keys::account(provider)?)?.is_some()),
        }
    }

    /// Gets a model ready. A plugin's model starts its sidecars; any other sends nothing yet.
    pub fn open(
        &self,
        settings: &ModelSettings,
        model: &ModelRef,
        session: Session,
        cancel: &Cancel,
    ) -> Result<Handle> {
        let interrupts = self.interrupts(cancel)?;
        if model.plugin().is_some() {
            let launch = plugin::Launch { host: &self.host, session, interrupts: &interrupts, tracker: &self.sidecars };
            let (chat, sidecars) = launch.open(model, &settings.approved_plugins)?;
            return Ok(Handle { backend: Backend::Plugin(chat), interrupts, sidecars });
        }
        let Endpoint { provider, origin } = Endpoint::of(&self.host, settings, model)?;
        let server = self.server(&provider, origin, None, &interrupts)?;
        http_handle(server, model.model(), interrupts)
    }

    /// Asks the server which models it has. `unsaved_key` is for a form that is still being filled in.
    pub fn list_models(
        &self,
        provider: &ProviderConfig,
        unsaved_key: Option<&Secret>,
        cancel: &Cancel,
    ) -> Result<Vec<String>> {
        let interrupts = self.interrupts(cancel)?;
        let server = self.server(provider, ModelOrigin::Settings, unsaved_key, &interrupts)?;
        interrupts.wait(PROBE_TIMEOUT, server.list_models())
    }

    /// Asks `model` for a few tokens. Listing models would prove less: some servers let anyone do that.
    pub fn test_connection(
        &self,
        provider: &ProviderConfig,
        model: &str,
        unsaved_key: Option<&Secret>,
        cancel: &Cancel,
    ) -> Result<()> {
        let interrupts = self.interrupts(cancel)?;
        let server = self.server(provider, ModelOrigin::Settings, unsaved_key, &interrupts)?;
        let greeting = Request::chat(vec![ChatMessage::user("Reply with the word OK.")]);
        let request = Request { max_tokens: Some(16), least_reasoning: true, timeout: PROBE_TIMEOUT, ..greeting };
        http_handle(server, model, interrupts)?.stream(&request, |_| {}).map(drop)
    }

    /// Cancels every request, refuses new ones, and returns once no sidecar is left.
    pub fn shutdown(&self) {
        self.shutdown.cancel();
        self.sidecars.close();
        if !self.sidecars.is_empty() {
            RUNTIME.block_on(self.sidecars.wait());
        }
    }

    fn interrupts(&self, cancel: &Cancel) -> Result<Interrupts> {
        let interrupts = Interrupts { cancel: cancel.clone(), shutdown: self.shutdown.clone() };
        interrupts.check().map(|()| interrupts)
    }

    fn server(
        &self,
        provider: &ProviderConfig,
        origin: ModelOrigin,
        unsaved_key: Option<&Secret>,
        interrupts: &Interrupts,
    ) -> Result<http::Server> {
        provider.validate()?;
        let credential = match (unsaved_key, provider.key_variable(), origin) {
            (Some(key), _, _) => Ok(key.clone()),
            (None, Some(name), _) => Ok(self.key_in_variable(name, origin)?),
            (None, None, ModelOrigin::Settings) => self.key_in_keychain(provider, interrupts)?,
            (None, None, _) => Err(ProviderError::MissingKey),
        };
        http::Server::new(provider, credential, &self.host)
    }

    fn key_in_variable(&self, name: &str, origin: ModelOrigin) -> Result<Secret> {
        let in_file = (origin == ModelOrigin::Reasonix).then(|| reasonix::dotenv_value(&self.host, name)).flatten();
        Secret::new(in_file.as_deref().or(self.host.variable(name)).ok_or(ProviderError::MissingKeyVariable)?)
    }

    fn key_in_keychain(&self, provider: &ProviderConfig, interrupts: &Interrupts) -> Result<Credential> {
        let (keychain, account) = (self.keychain.clone(), keys::account(provider)?);
        let lookup = RUNTIME.spawn_blocking(move || keychain.get(&account)?.ok_or(ProviderError::MissingKey));
        let found = async { lookup.await.map_err(|_| ProviderError::KeychainUnavailable) };
        match interrupts.wait(KEYCHAIN_TIMEOUT, found) {
            Err(ProviderError::Stalled) => Err(ProviderError::KeychainUnavailable),
            other => other,
        }
    }
}

fn http_handle(server: http::Server, model: &str, interrupts: Interrupts) -> Result<Handle> {
    let backend = Backend::Http(http::Chat::new(server, model)?);
    Ok(Handle { backend, interrupts, sidecars: plugin::Running::default() })
}
