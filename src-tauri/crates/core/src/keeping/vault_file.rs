//! One version of one file: zstd frames back to back, one per append, so that `zstd -d` alone can recover it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::ids;
use crate::store::kept::KeptFile;

const EDGE_BYTES: u64 = 16 * 1024;
const LEVEL: i32 = 1;
/// Agents write much of their text twice, further apart than this level's usual window.
const WINDOW_LOG: u32 = 20;

pub fn open(folder: &Path, kept: &KeptFile) -> io::Result<impl Read + use<>> {
    let frames = File::open(folder.join(&kept.blob))?.take(kept.stored_bytes.cast_unsigned());
    Ok(zstd::Decoder::new(frames)?.take(kept.bytes.cast_unsigned()))
}

/// Adds what `source` holds beyond `kept.bytes`, and updates the sizes. It is durable after [`flush`].
pub fn extend(folder: &Path, kept: &mut KeptFile, source: &mut File) -> io::Result<()> {
    let mut blob = File::options().create(true).truncate(false).write(true).open(folder.join(&kept.blob))?;
    blob.set_len(kept.stored_bytes.cast_unsigned())?;
    blob.seek(SeekFrom::End(0))?;
    source.seek(SeekFrom::Start(kept.bytes.cast_unsigned()))?;
    let mut encoder = zstd::Encoder::new(&mut blob, LEVEL)?;
    encoder.include_checksum(true)?;
    encoder.window_log(WINDOW_LOG)?;
    kept.bytes += io::copy(&mut BufReader::with_capacity(128 << 10, &mut *source), &mut encoder)?.cast_signed();
    encoder.finish()?;
    kept.stored_bytes = blob.stream_position()?.cast_signed();
    kept.edges = edges(source, kept.bytes)?;
    Ok(())
}

pub fn flush(folder: &Path, kept: &KeptFile) -> io::Result<()> {
    File::options().write(true).open(folder.join(&kept.blob))?.sync_all()
}

/// The hash of both ends of the first `length` bytes.
pub fn edges(source: &mut File, length: i64) -> io::Result<i64> {
    let (length, mut ends) = (length.cast_unsigned(), Vec::new());
    for start in [0, length.saturating_sub(EDGE_BYTES)] {
        source.seek(SeekFrom::Start(start))?;
        source.take(length.min(EDGE_BYTES)).read_to_end(&mut ends)?;
    }
    Ok(ids::hash(ends))
}

/// Compares every byte. A copy that cannot be read matches nothing, so that a new version is made.
pub fn is_start_of(folder: &Path, kept: &KeptFile, source: &mut File) -> bool {
    let mut compare = || -> io::Result<bool> {
        source.rewind()?;
        let (mut copy, mut original, mut compared) =
            (BufReader::with_capacity(128 << 10, open(folder, kept)?), Vec::new(), 0);
        while let piece @ [_, ..] = copy.fill_buf()? {
            original.resize(piece.len(), 0);
            source.read_exact(&mut original)?;
            if original != piece {
                return Ok(false);
            }
            compared += original.len() as i64;
            copy.consume(original.len());
        }
        Ok(compared == kept.bytes)
    };
    compare().unwrap_or(false)
}
