//! Keeping things for good: the vault, the source folders, and what takes the space.

pub mod sources;
pub mod storage;
pub mod vault;
mod vault_copy;
mod vault_file;
