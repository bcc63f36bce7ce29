use std::time::Duration;

use threadkeep_model::ErrorCode;

pub type Result<T, E = ProviderError> = std::result::Result<T, E>;

/// Why a model gave no answer. Nothing here can hold a key, a path or a provider's words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
pub enum ProviderError {
    Cancelled,
    InvalidSettings(&'static str),
    UnknownProvider,
    MissingKey,
    MissingKeyVariable,
    KeychainUnavailable,
    Unreachable,
    Redirected,
    Unauthorized,
    OutOfCredit,
    RateLimited { retry_after: Option<Duration> },
    ServerError { retry_after: Option<Duration> },
    ModelNotFound,
    ContextTooLong,
    Rejected,
    Stalled,
    CutShort,
    Junk,
    NoPrompts,
    EmptyTitle,
    PluginNotInstalled,
    PluginInvalid(&'static str),
    PluginNotApproved,
    PluginCycle,
    PluginRequirementUnmet,
    PluginProtocol,
    PluginCrashed,
    PluginFailed,
}

impl ProviderError {
    /// Safe to show as it is.
    pub fn message(self) -> &'static str {
        match self {
            Self::Cancelled => "The request was cancelled.",
            Self::InvalidSettings(message) | Self::PluginInvalid(message) => message,
            Self::UnknownProvider => "This model's provider is not set up. Choose a model in Settings.",
            Self::MissingKey => "This provider needs an API key. Add one in Settings.",
            Self::MissingKeyVariable => "The environment variable named for this provider's API key is not set.",
            Self::KeychainUnavailable => {
                "The system keychain is locked or missing. Unlock it, or name an environment variable for the key."
            }
            Self::Unreachable => "Could not reach the model's server. Check its address and your connection.",
            Self::Redirected => "The server redirected the request to another address. Check the base URL.",
            Self::Unauthorized => "The provider refused the API key. Check it in Settings.",
            Self::OutOfCredit => "The provider says that your account is out of credit.",
            Self::RateLimited { .. } => "The provider is limiting requests. Try again shortly.",
            Self::ServerError { .. } => "The model's server had an error. Try again shortly.",
            Self::ModelNotFound => "The provider does not know this model. Check the model's name and the base URL.",
            Self::ContextTooLong => "The conversation is too long for this model.",
            Self::Rejected => "The provider rejected the request. Check that this is a chat model.",
            Self::Stalled => "The model took too long to answer.",
            Self::CutShort => "The model's answer broke off before its end.",
            Self::Junk => "The server's answer could not be understood. Check the base URL and the provider's kind.",
            Self::NoPrompts => "This conversation has no prompt to make a title from.",
            Self::EmptyTitle => "The model answered without a title.",
            Self::PluginNotInstalled => "This model's plugin is not installed, or is switched off.",
            Self::PluginNotApproved => "This plugin, or one that it needs, is new or changed. Approve it in Settings.",
            Self::PluginCycle => "This plugin cannot start, because its requirements form a cycle.",
            Self::PluginRequirementUnmet => "This plugin needs another that is missing or has the wrong version.",
            Self::PluginProtocol => "The plugin broke the plugin protocol and was stopped.",
            Self::PluginCrashed => "The plugin could not start, or stopped unexpectedly.",
            Self::PluginFailed => "The plugin reported an error.",
        }
    }

    /// Whether the same request may well succeed a little later.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::RateLimited { .. } | Self::ServerError { .. } | Self::CutShort)
    }

    /// How long the server asked us to stay away.
    pub fn retry_after(self) -> Option<Duration> {
        match self {
            Self::RateLimited { retry_after } | Self::ServerError { retry_after } => retry_after,
            _ => None,
        }
    }
}

impl From<ProviderError> for threadkeep_model::Error {
    fn from(error: ProviderError) -> Self {
        let code = match error {
            ProviderError::InvalidSettings(_) => ErrorCode::InvalidInput,
            ProviderError::NoPrompts => ErrorCode::NoMessages,
            _ => ErrorCode::ProviderUnavailable,
        };
        code.because(error.message())
    }
}

/// Fails with `error` unless `condition` holds.
pub(crate) fn ensure(condition: bool, error: ProviderError) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}
