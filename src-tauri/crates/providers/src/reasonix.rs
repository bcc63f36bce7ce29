//! The models in the user's own Reasonix settings. A project's `reasonix.toml` is never read.

use crate::{Host, ProviderConfig};

/// The providers that we can use. One that we cannot does not hide the rest.
pub(crate) fn providers(host: &Host) -> Vec<ProviderConfig> {
    let Some(text) = host.reasonix_file("config.toml") else { return vec![] };
    // A TOML error quotes the line it is on, which could hold a key.
    let Ok(config) = text.parse::<toml::Table>() else {
        tracing::warn!("Reasonix's config.toml is not valid TOML");
        return vec![];
    };
    let tables = config.get("providers").and_then(toml::Value::as_array).into_iter().flatten();
    tables
        .filter_map(|table| table.clone().try_into::<ProviderConfig>().ok())
        .map(|provider| ProviderConfig { context_window: provider.context_window.filter(|&size| size > 0), ..provider })
        .filter(|provider| provider.validate().is_ok())
        .collect()
}

/// A variable in Reasonix's `.env`. The dotenv crates would expand `$NAME` from our own process's environment.
pub(crate) fn dotenv_value(host: &Host, name: &str) -> Option<String> {
    let text = host.reasonix_file(".env")?;
    let value = text.lines().rev().find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim().trim_start_matches("export ").trim() == name).then_some(value.trim())
    })?;
    let value = match value.chars().next()? {
        quote @ ('"' | '\'') => value.split(quote).nth(1)?,
        _ => value.split_whitespace().next()?,
    };
    (!value.is_empty()).then(|| value.to_owned())
}
