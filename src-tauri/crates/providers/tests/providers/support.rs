use std::sync::Arc;

use threadkeep_mock_model::MockModel;
use threadkeep_providers::*;

pub const KEY: &str = "sk-test-4f9a";
pub const KINDS: [ProviderKind; 3] = [ProviderKind::OpenAi, ProviderKind::Anthropic, ProviderKind::Gemini];
pub const SESSION: Session = Session { id: "s1", workspace_root: None };

pub fn host(variables: &[(&str, &str)]) -> Host {
    Host { variables: variables.iter().map(|(name, value)| (name.into(), value.into())).collect(), ..Host::default() }
}

pub fn providers(host: Host) -> Providers {
    Providers::new(host, Arc::new(MemoryKeychain::default()))
}

pub fn hello() -> Request {
    Request::chat(vec![ChatMessage::user("Hello")])
}

/// A provider named `mock`, whose key is in a variable.
pub struct Fixture {
    pub server: MockModel,
    pub providers: Providers,
    pub provider: ProviderConfig,
    pub model: &'static str,
    pub cancel: Cancel,
}

impl Fixture {
    pub fn new(kind: ProviderKind) -> Self {
        let server = MockModel::start();
        let provider = ProviderConfig {
            name: "mock".into(),
            kind,
            base_url: server.base_url(),
            models: vec!["tiny".into()],
            api_key_env: Some("MOCK_KEY".into()),
            context_window: None,
        };
        let providers = providers(host(&[("MOCK_KEY", KEY)]));
        Self { server, providers, provider, model: "tiny", cancel: Cancel::default() }
    }

    pub fn openai() -> Self {
        Self::new(ProviderKind::OpenAi)
    }

    pub fn open(&self) -> Result<Handle> {
        let settings = ModelSettings { providers: vec![self.provider.clone()], ..ModelSettings::default() };
        self.providers.open(&settings, &ModelRef::new("mock", self.model)?, SESSION, &self.cancel)
    }

    /// Says hello, and has the server answer with `reply`.
    pub fn ask(&self, reply: threadkeep_mock_model::Reply) -> Result<Reply> {
        self.server.push(reply);
        self.open()?.stream(&hello(), |_| {})
    }

    pub fn last_request(&self) -> threadkeep_mock_model::Request {
        self.server.requests().pop().expect("a request")
    }
}
