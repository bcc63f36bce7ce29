use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::ensure;
use crate::{ProviderConfig, ProviderError, Result};

/// An API key. It cannot be printed or serialised.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    /// Drops the whitespace that comes with pasting, and refuses what no HTTP header could carry.
    pub fn new(key: &str) -> Result<Self> {
        let key = key.trim();
        ensure(
            !key.is_empty() && key.chars().all(|c| c.is_ascii_graphic()),
            ProviderError::InvalidSettings(
                "The API key is empty, or holds a space or another character that no key has.",
            ),
        )?;
        Ok(Self(key.to_owned()))
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

/// Where keys are kept, by account name. Calls may block while the user unlocks it.
pub trait Keychain: Send + Sync {
    fn get(&self, account: &str) -> Result<Option<Secret>>;
    fn set(&self, account: &str, key: &Secret) -> Result<()>;
    /// Deleting a key that is not there succeeds.
    fn delete(&self, account: &str) -> Result<()>;
}

/// The address is part of the account, so a provider that is pointed elsewhere finds no key to send there.
pub(crate) fn account(provider: &ProviderConfig) -> Result<String> {
    Ok(format!("{} {}", provider.name, provider.api_root()?))
}

/// The macOS Keychain, Windows Credential Manager or the Secret Service.
pub struct SystemKeychain;

impl SystemKeychain {
    fn with_entry<T>(account: &str, act: impl FnOnce(keyring::Entry) -> keyring::Result<T>) -> Result<Option<T>> {
        match keyring::Entry::new("Threadkeep", account).and_then(act) {
            Ok(value) => Ok(Some(value)),
            Err(keyring::Error::NoEntry) => Ok(None),
            Err(error) => {
                // Display, because some errors' Debug output holds the stored bytes.
                tracing::warn!(%error, "the keychain is unavailable");
                Err(ProviderError::KeychainUnavailable)
            }
        }
    }
}

impl Keychain for SystemKeychain {
    fn get(&self, account: &str) -> Result<Option<Secret>> {
        Self::with_entry(account, |entry| entry.get_password())?.as_deref().map(Secret::new).transpose()
    }

    fn set(&self, account: &str, key: &Secret) -> Result<()> {
        Self::with_entry(account, |entry| entry.set_password(key.expose()))?.ok_or(ProviderError::KeychainUnavailable)
    }

    fn delete(&self, account: &str) -> Result<()> {
        Self::with_entry(account, |entry| entry.delete_credential()).map(drop)
    }
}

/// A keychain that forgets everything when dropped, for tests.
#[derive(Default)]
pub struct MemoryKeychain(Mutex<HashMap<String, Secret>>);

impl MemoryKeychain {
    fn keys(&self) -> MutexGuard<'_, HashMap<String, Secret>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Keychain for MemoryKeychain {
    fn get(&self, account: &str) -> Result<Option<Secret>> {
        Ok(self.keys().get(account).cloned())
    }

    fn set(&self, account: &str, key: &Secret) -> Result<()> {
        self.keys().insert(account.to_owned(), key.clone());
        Ok(())
    }

    fn delete(&self, account: &str) -> Result<()> {
        self.keys().remove(account);
        Ok(())
    }
}
