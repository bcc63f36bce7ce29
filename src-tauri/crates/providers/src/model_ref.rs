use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{ProviderError, Result};

/// The provider name that stands for all plugins.
pub(crate) const PLUGIN: &str = "plugin";

/// `<provider>/<model>`, where the model may hold more slashes. A plugin's is `plugin/<package>/<model>`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ModelRef {
    provider: String,
    model: String,
}

impl ModelRef {
    pub fn new(provider: &str, model: &str) -> Result<Self> {
        let is_name = |name: &str| !name.is_empty() && name.trim() == name && !name.contains(char::is_control);
        if is_name(provider) && is_name(model) && !provider.contains('/') {
            Ok(Self { provider: provider.to_owned(), model: model.to_owned() })
        } else {
            Err(ProviderError::InvalidSettings("Write a model as provider/model."))
        }
    }

    pub fn provider(&self) -> &str {
        &self.provider
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    /// The package that owns this model, if a plugin does.
    pub fn plugin(&self) -> Option<&str> {
        self.model.split('/').next().filter(|_| self.provider == PLUGIN)
    }
}

impl FromStr for ModelRef {
    type Err = ProviderError;

    fn from_str(text: &str) -> Result<Self> {
        let (provider, model) = text.split_once('/').unwrap_or_default();
        Self::new(provider, model)
    }
}

impl fmt::Display for ModelRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.provider, self.model)
    }
}

impl TryFrom<String> for ModelRef {
    type Error = ProviderError;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<ModelRef> for String {
    fn from(model: ModelRef) -> Self {
        model.to_string()
    }
}
