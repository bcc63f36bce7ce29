//! Models behind an HTTP endpoint.

mod chat;
mod failure;
mod model_list;
mod options;
mod overrun;

use reqwest::redirect::Policy;
use reqwest::{Client, NoProxy, Proxy};
use url::Url;

pub(crate) use chat::Chat;

use crate::config::is_loopback;
use crate::{Host, ProviderConfig, ProviderError, ProviderKind, Result, Secret};

/// The key, or why there is none. Many servers need no key, so the reason matters only once one asks for it.
pub(crate) type Credential = Result<Secret>;

const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(15);
const MAX_REDIRECTS: usize = 5;

pub(crate) struct Server {
    client: Client,
    kind: ProviderKind,
    root: Url,
    credential: Credential,
}

impl Server {
    pub fn new(provider: &ProviderConfig, credential: Credential, host: &Host) -> Result<Self> {
        let root = provider.api_root()?;
        let mut builder = Client::builder()
            .user_agent(concat!("Threadkeep/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(within_origin(&root))
            .no_gzip()
            .no_proxy();
        if let Some(proxy) = proxy(&root, host)? {
            builder = builder.proxy(proxy);
        } else if root.scheme() == "http" {
            // Spares loading the system's certificates.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| failure::of_transport(&error))?;
        Ok(Self { client, kind: provider.kind, root, credential })
    }

    /// Says why a refusal happened, when that is because no key was sent.
    fn explain(&self, error: ProviderError) -> ProviderError {
        match (error, &self.credential) {
            (ProviderError::Unauthorized, Err(reason)) => *reason,
            _ => error,
        }
    }
}

/// Neither the key nor the conversation may go to a server that the user did not name.
fn within_origin(root: &Url) -> Policy {
    let origin = root.origin();
    Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    })
}

fn proxy(root: &Url, host: &Host) -> Result<Option<Proxy>> {
    let variable = |prefix: &str| {
        let name = format!("{prefix}_proxy");
        host.variable(&name).or_else(|| host.variable(&name.to_uppercase()))
    };
    let Some(address) = variable(root.scheme()).or_else(|| variable("all")).filter(|_| !is_loopback(root)) else {
        return Ok(None);
    };
    let proxy = Proxy::all(address)
        .map_err(|_| ProviderError::InvalidSettings("The proxy named in the environment is not a valid address."))?;
    Ok(Some(proxy.no_proxy(variable("no").and_then(NoProxy::from_string))))
}
