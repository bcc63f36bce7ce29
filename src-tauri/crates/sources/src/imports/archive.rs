//! A ZIP archive that has passed the checks for escaping names and unbounded expansion.

use std::io::{Read, Seek, SeekFrom};

use zip::{CompressionMethod, ZipArchive};

use super::ImportError;
use super::view::View;

pub const MAX_ENTRIES: usize = 1_000_000;
/// An archive may expand to this many times its size, or to the allowance if that is more. Exports reach about 20.
const MAX_EXPANSION: u64 = 200;
const ALLOWANCE_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct Archive<R> {
    zip: ZipArchive<R>,
}

/// A file in an archive. Folders are left out.
#[derive(Debug, Clone)]
pub struct ArchiveEntry {
    /// Relative, with `/` between its components, none of which is `..`.
    pub name: String,
    /// Unpacked.
    pub size: u64,
    index: usize,
}

impl<R: Read + Seek> Archive<R> {
    /// Checks the archive's directory, unpacking nothing, and lists its files.
    pub fn open(mut input: R) -> Result<(Self, Vec<ArchiveEntry>), ImportError> {
        let mut budget = expansion_limit(input.seek(SeekFrom::End(0))?);
        Self::open_within(input, &mut budget)
    }

    /// Takes the unpacked size from `budget`, which archives inside one another share.
    pub(super) fn open_within(input: R, budget: &mut u64) -> Result<(Self, Vec<ArchiveEntry>), ImportError> {
        let zip = ZipArchive::new(input)?;
        if zip.len() > MAX_ENTRIES {
            return Err(ImportError::TooManyEntries);
        }
        let mut entries = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            if entry.is_symlink() || escapes(&name) {
                return Err(ImportError::EscapesFolder);
            }
            if entry.encrypted()
                || !matches!(entry.compression(), CompressionMethod::Stored | CompressionMethod::Deflated)
            {
                return Err(ImportError::UnsupportedArchive);
            }
            // Entries that share their packed bytes each count in full.
            let cost = entry.size().max(entry.compressed_size());
            *budget = budget.checked_sub(cost).ok_or(ImportError::ExpandsTooFar)?;
            if !entry.is_dir() {
                entries.push(ArchiveEntry { name, size: entry.size(), index });
            }
        }
        Ok((Self { zip }, entries))
    }

    /// An entry's bytes. Reading fails past the declared size or on a wrong checksum.
    pub fn read(&mut self, entry: &ArchiveEntry) -> Result<impl Read + use<'_, R>, ImportError> {
        Ok(self.zip.by_index(entry.index)?)
    }
}

impl Archive<View> {
    /// An entry that is itself an archive, whose own checksums cover it.
    pub(super) fn view(&self, entry: &ArchiveEntry) -> Result<View, ImportError> {
        let mut zip = self.zip.clone();
        let raw = zip.by_index_raw(entry.index)?;
        let (start, length) = (raw.data_start().ok_or(ImportError::DamagedArchive)?, raw.compressed_size());
        let is_stored = raw.compression() == CompressionMethod::Stored;
        drop(raw);
        let packed = zip.into_inner().slice(start, length);
        Ok(if is_stored { packed } else { packed.inflated(entry.size) })
    }
}

pub(super) fn expansion_limit(packed_bytes: u64) -> u64 {
    packed_bytes.saturating_mul(MAX_EXPANSION).max(ALLOWANCE_BYTES)
}

/// On any system, not only this one.
fn escapes(name: &str) -> bool {
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    has_drive || name.starts_with('/') || name.contains('\0') || name.split('/').any(|component| component == "..")
}
