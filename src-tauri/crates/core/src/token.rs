//! Cursors and content capabilities: signed, so that one that was altered or made for something else is refused.

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;
use threadkeep_model::ErrorCode;

const SIGNATURE_BYTES: usize = 16;

/// Seals and opens the tokens of one purpose, such as the history of one storage generation of one session.
#[derive(Clone)]
pub struct Seal(Hmac<Sha256>);

impl Seal {
    pub fn new(secret: &[u8], purpose: &impl Serialize) -> Result<Self> {
        let mut mac = Hmac::new_from_slice(secret)?;
        mac.update(&serde_json::to_vec(purpose)?);
        Ok(Self(mac))
    }

    pub fn close(&self, value: &impl Serialize) -> Result<String> {
        let mut bytes = serde_json::to_vec(value)?;
        let signature = self.0.clone().chain_update(&bytes).finalize().into_bytes();
        bytes.extend_from_slice(&signature[..SIGNATURE_BYTES]);
        Ok(URL_SAFE_NO_PAD.encode(bytes))
    }

    pub fn open<T: DeserializeOwned>(&self, token: &str) -> Result<T> {
        self.verified(token).ok_or_else(|| ErrorCode::StaleCursor.into())
    }

    pub fn open_optional<T: DeserializeOwned>(&self, token: Option<&str>) -> Result<Option<T>> {
        token.map(|token| self.open(token)).transpose()
    }

    fn verified<T: DeserializeOwned>(&self, token: &str) -> Option<T> {
        let bytes = URL_SAFE_NO_PAD.decode(token).ok()?;
        let (value, signature) = bytes.split_at(bytes.len().checked_sub(SIGNATURE_BYTES)?);
        self.0.clone().chain_update(value).verify_truncated_left(signature).ok()?;
        serde_json::from_slice(value).ok()
    }
}
