//! genai's own listing stops at the first short page, and includes models that cannot chat.

use serde::Deserialize;

use super::{Server, failure};
use crate::error::ensure;
use crate::{ProviderError, ProviderKind, Result};

const MAX_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
struct Listing {
    /// OpenAI and Anthropic.
    data: Option<Vec<Entry>>,
    /// Gemini.
    models: Option<Vec<Entry>>,
    object: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: Option<String>,
    name: Option<String>,
    supported_generation_methods: Option<Vec<String>>,
}

impl Entry {
    fn chat_model(self) -> Option<String> {
        let can_chat = self.supported_generation_methods.is_none_or(|all| all.iter().any(|m| m == "generateContent"));
        let name = self.id.or_else(|| Some(self.name?.trim_start_matches("models/").to_owned()));
        name.filter(|_| can_chat)
    }
}

impl Server {
    pub async fn list_models(&self) -> Result<Vec<String>> {
        let get = |query: &str| self.client.get(format!("{}models{query}", self.root));
        let (mut request, key_header, key_prefix) = match self.kind {
            ProviderKind::OpenAi => (get(""), "authorization", "Bearer "),
            ProviderKind::Anthropic => (get("?limit=1000").header("anthropic-version", "2023-06-01"), "x-api-key", ""),
            ProviderKind::Gemini => (get("?pageSize=1000"), "x-goog-api-key", ""),
        };
        if let Ok(key) = &self.credential {
            request = request.header(key_header, format!("{key_prefix}{}", key.expose()));
        }

        let mut response = request.send().await.map_err(|error| failure::of_transport(&error))?;
        let mut body = vec![];
        while let Some(chunk) = response.chunk().await.map_err(|error| failure::of_transport(&error))? {
            ensure(body.len() + chunk.len() <= MAX_BYTES, ProviderError::Junk)?;
            body.extend_from_slice(&chunk);
        }
        if !response.status().is_success() {
            let error =
                failure::of_response(response.status().as_u16(), response.headers(), &String::from_utf8_lossy(&body));
            // No model was named, so "not found" is about the address.
            return Err(if error == ProviderError::ModelNotFound { ProviderError::Junk } else { self.explain(error) });
        }

        let listing: Listing = serde_json::from_slice(&body).map_err(|_| ProviderError::Junk)?;
        // Ollama sends a list whose `data` is null until a model is pulled.
        let entries = listing.data.or(listing.models).or(listing.object.map(|_| vec![])).ok_or(ProviderError::Junk)?;
        let mut models: Vec<_> = entries.into_iter().filter_map(Entry::chat_model).collect();
        models.sort();
        models.dedup();
        Ok(models)
    }
}
