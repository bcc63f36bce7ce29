use serde::Serialize;
use specta::Type;

use crate::{ProviderConfig, ProviderKind};

/// A starting point for a well-known provider. It names no models: those change too often, so they are fetched.
#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Preset {
    pub label: &'static str,
    pub provider: ProviderConfig,
    /// The variable that usually holds the key. `None` when no key is needed.
    pub usual_key_variable: Option<&'static str>,
}

pub fn presets() -> Vec<Preset> {
    use ProviderKind::{Anthropic, Gemini, OpenAi};
    let presets = [
        ("OpenAI", OpenAi, "https://api.openai.com/v1", Some("OPENAI_API_KEY")),
        ("Anthropic", Anthropic, "https://api.anthropic.com/v1", Some("ANTHROPIC_API_KEY")),
        ("Gemini", Gemini, "https://generativelanguage.googleapis.com/v1beta", Some("GEMINI_API_KEY")),
        ("DeepSeek", OpenAi, "https://api.deepseek.com/v1", Some("DEEPSEEK_API_KEY")),
        ("OpenRouter", OpenAi, "https://openrouter.ai/api/v1", Some("OPENROUTER_API_KEY")),
        ("Ollama", OpenAi, "http://localhost:11434/v1", None),
        ("llama.cpp", OpenAi, "http://localhost:8080/v1", None),
    ];
    Vec::from(presets.map(|(label, kind, base_url, usual_key_variable)| {
        let (name, base_url) = (label.to_lowercase(), base_url.to_owned());
        let provider = ProviderConfig { name, kind, base_url, models: vec![], api_key_env: None, context_window: None };
        Preset { label, provider, usual_key_variable }
    }))
}
