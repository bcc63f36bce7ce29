//! A checksum of a file's start that can be carried on as the file grows.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

const BUFFER: u64 = 256 << 10;

/// CRC-32, because its whole state is the sum itself.
#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub length: u64,
    sum: u32,
}

impl Digest {
    /// Goes on to `length`, or to the file's end if that comes first.
    pub fn extended(self, mut file: &File, length: u64) -> io::Result<Self> {
        let missing = length.saturating_sub(self.length);
        if missing == 0 {
            return Ok(self);
        }
        file.seek(SeekFrom::Start(self.length))?;
        let mut input = Digesting { input: file.take(missing), digest: self };
        let mut buffered = BufReader::with_capacity(missing.min(BUFFER) as usize, &mut input);
        while let count @ 1.. = buffered.fill_buf()?.len() {
            buffered.consume(count);
        }
        Ok(input.digest)
    }
}

/// Adds what is read through it to a digest.
pub struct Digesting<R> {
    pub input: R,
    pub digest: Digest,
}

impl<R: Read> Read for Digesting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let mut hasher = crc32fast::Hasher::new_with_initial(self.digest.sum);
        hasher.update(&buffer[..count]);
        self.digest = Digest { length: self.digest.length + count as u64, sum: hasher.finalize() };
        Ok(count)
    }
}
