//! Unpacks a bundled session's files into the vault.

use std::cell::Cell;
use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;

use super::bundle::{self, Entries};
use super::bundle_paths::Relocation;
use crate::ids;
use crate::keeping::vault;
use crate::store::Tx;
use crate::store::kept::{self, KeptFile};
use crate::store::sources::STALE;

/// Files that are removed again unless the library is told of them. Their folder's own name is not durable yet.
#[derive(Default)]
pub struct Unpacked {
    folder: PathBuf,
    files: Vec<KeptFile>,
    is_recorded: Cell<bool>,
}

impl Unpacked {
    pub fn of(
        entries: &Entries,
        session: usize,
        files: &[bundle::KeptFile],
        relocation: &Relocation,
        folder: PathBuf,
    ) -> Result<Self> {
        let mut unpacked = Self { folder, files: Vec::new(), is_recorded: Cell::new(false) };
        for (number, file) in files.iter().enumerate() {
            let Some((path, anchor)) = relocation.local(&file.path).zip(relocation.local(&file.anchor)) else {
                continue;
            };
            std::fs::create_dir_all(&unpacked.folder)?;
            let blob = format!("{}.zst", ids::random_hex());
            let mut copy = File::create_new(unpacked.folder.join(&blob))?;
            let kept = KeptFile {
                path,
                anchor,
                is_support: file.is_support,
                blob,
                bytes: file.bytes.max(0),
                stored_bytes: 0,
                stamp: STALE,
                file_identity: 0,
                edges: 0,
            };
            let index = unpacked.files.len();
            unpacked.files.push(kept);
            let name = bundle::vault_entry(session, number);
            unpacked.files[index].stored_bytes =
                entries.read(&name, |input| Ok(std::io::copy(input, &mut copy)?.cast_signed()))?;
            copy.sync_all()?;
        }
        if !unpacked.is_empty() {
            vault::sync_folder(&unpacked.folder)?;
        }
        Ok(unpacked)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn record(&self, tx: &Tx, session: i64) -> Result<()> {
        // From here on they stay: a commit that reports a failure may still have happened.
        self.is_recorded.set(true);
        self.files.iter().try_for_each(|file| kept::put(tx, session, file))
    }
}

impl Drop for Unpacked {
    fn drop(&mut self) {
        if !self.is_recorded.get() {
            self.files.iter().for_each(|file| drop(std::fs::remove_file(self.folder.join(&file.blob))));
        }
    }
}
