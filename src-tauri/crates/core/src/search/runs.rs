//! The first cut through a text: its stretches of ASCII letters, digits and characters beyond ASCII.
//!
//! Looking at 64 bytes at a time spares the processor two wrong guesses at every word.

use std::ops::Range;

const STRIDE: usize = 64;

pub struct Runs<'a> {
    text: &'a [u8],
    /// Of the stride after the one that `edges` covers.
    next: usize,
    /// A bit for each byte that starts a run or follows one.
    edges: u64,
    ends_inside: bool,
}

impl<'a> Runs<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), next: 0, edges: 0, ends_inside: false }
    }

    #[inline(always)]
    fn edge(&mut self) -> Option<usize> {
        if self.edges == 0 {
            self.find_edges()?;
        }
        let at = self.next - STRIDE + self.edges.trailing_zeros() as usize;
        self.edges &= self.edges - 1;
        Some(at)
    }

    fn find_edges(&mut self) -> Option<()> {
        while self.edges == 0 {
            let rest = self.text.get(self.next..)?;
            let inside = rest.first_chunk().map_or_else(|| inside_runs(&padded(rest)), inside_runs);
            self.edges = inside ^ (inside << 1 | u64::from(self.ends_inside));
            (self.ends_inside, self.next) = (inside >> 63 == 1, self.next + STRIDE);
        }
        Some(())
    }
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        Some(self.edge()?..self.edge()?)
    }
}

pub fn padded<const LENGTH: usize>(bytes: &[u8]) -> [u8; LENGTH] {
    let mut whole = [0; LENGTH];
    whole[..bytes.len()].copy_from_slice(bytes);
    whole
}

/// Written so that the compiler uses vector instructions.
#[inline]
fn inside_runs(stride: &[u8; STRIDE]) -> u64 {
    let mut flags = [0; STRIDE];
    for (flag, &byte) in flags.iter_mut().zip(stride) {
        *flag = u8::from(((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte > 0x7F));
    }
    // The product gathers the lowest bit of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}
