//! Every type of the API table: those of the model crate, and those that describe providers.

use serde::{Deserialize, Serialize};
use specta::Type;
pub use threadkeep_model::api::*;
pub use threadkeep_providers::{OfferedModel, PluginInfo, Preset, ProviderConfig};

#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ModelSettingsView {
    pub default_model: Option<String>,
    pub workspace_models: Vec<WorkspaceModel>,
    /// As in `config.toml`.
    pub providers: Vec<ProviderConfig>,
    /// All that can be chosen: from the providers above, the user's Reasonix settings and plugins.
    pub models: Vec<OfferedModel>,
    pub plugins: Vec<PluginInfo>,
    pub presets: Vec<Preset>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceModel {
    pub workspace_id: String,
    pub model: String,
}

/// Neither `Debug` nor `Serialize`, so that the key cannot be logged or sent back.
#[derive(Clone, Deserialize, Type)]
pub struct ProviderForm {
    pub provider: ProviderConfig,
    /// Without it, the key that is already in the keychain or the variable is used.
    #[serde(default)]
    pub key: Option<String>,
    /// For `test_connection`. The provider's first by default.
    #[serde(default)]
    pub model: Option<String>,
}

#[derive(Debug, Clone, Deserialize, Type)]
pub struct ProviderName {
    pub name: String,
}

#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct KeyStatus {
    pub has_key: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct ModelList {
    pub models: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize, Type)]
#[serde(default, rename_all = "camelCase")]
pub struct ChooseModel {
    /// Without it, this sets the default model.
    pub workspace_id: Option<String>,
    /// Without it, the choice is removed.
    pub model: Option<String>,
}

#[derive(Debug, Clone, Deserialize, Type)]
pub struct ApprovePlugin {
    pub fingerprint: String,
    pub approved: bool,
}

/// Where a selection's prompts would go.
#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TitlePlan {
    /// How many would be sent, and to which models.
    pub sessions: u32,
    pub models: Vec<OfferedModel>,
    pub without_model: u32,
    pub skipped: u32,
}
