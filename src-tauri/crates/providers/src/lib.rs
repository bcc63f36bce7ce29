//! Talks to models: configured HTTP endpoints and plugin sidecars. Knows no session store.
//!
//! [`Providers`] is the entry point; make one per process. Making it starts nothing and reads nothing.
//! Every call blocks its thread, so none may be made from async code. Settings are passed to each call.
//!
//! ```no_run
//! # use threadkeep_providers::*;
//! # fn example(providers: &Providers, settings: &ModelSettings) -> Result<()> {
//! let model: ModelRef = "openrouter/qwen/qwen3-32b".parse()?;
//! let (session, cancel) = (Session { id: "s1", workspace_root: None }, Cancel::default());
//! let open = || providers.open(settings, &model, session, &cancel);
//!
//! let request = Request::chat(vec![ChatMessage::user("Hello")]);
//! let reply = open()?.stream(&request, |delta| println!("{delta:?}"))?;
//!
//! let input = TitleInput::new(["Why does the build fail?"])?;
//! let title = Retry::default().run(&cancel, || open()?.title(&input))?;
//! # Ok(()) }
//! ```
//!
//! - **Choosing:** [`Providers::models`], [`Providers::describe`], [`Providers::plugins`] and [`presets`] only read
//!   local files.
//! - **Setting up:** [`ModelSettings::validate`], [`Providers::save_key`], [`Providers::list_models`] and
//!   [`Providers::test_connection`].
//! - **Asking:** a [`Handle`] serves one request. Its sidecars are gone when that returns or the handle is dropped.
//! - **Failing:** a [`ProviderError`] holds no outside text, and converts into the product's error.
//! - **Quitting:** [`Providers::shutdown`].

mod catalog;
mod config;
mod error;
mod handle;
mod host;
mod http;
mod keys;
mod model_ref;
mod plugin;
mod presets;
mod providers;
mod reasonix;
mod request;
mod retry;
mod runtime;
mod title;

pub use catalog::{ModelOrigin, OfferedModel};
pub use config::{ModelSettings, ProviderConfig, ProviderKind};
pub use error::{ProviderError, Result};
pub use handle::Handle;
pub use host::Host;
pub use keys::{Keychain, MemoryKeychain, Secret, SystemKeychain};
pub use model_ref::ModelRef;
pub use plugin::{PluginInfo, replay_sidecar};
pub use presets::{Preset, presets};
pub use providers::Providers;
pub use request::{ChatMessage, Delta, Finish, Reply, Request, Session, Speaker};
pub use retry::Retry;
pub use runtime::Cancel;
pub use title::{TITLE_PROMPTS, TitleInput};
