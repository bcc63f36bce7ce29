//! Random identifiers, short hashes and the clock.

pub fn random_hex() -> String {
    hex::encode(rand::random::<[u8; 12]>())
}

pub fn operation_id(prefix: &str) -> String {
    format!("{prefix}-{}", random_hex())
}

/// Stored in the library, so the algorithm is part of its format.
pub fn hash(bytes: impl AsRef<[u8]>) -> i64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref()).cast_signed()
}

/// Unix milliseconds.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
