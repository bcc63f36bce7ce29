//! Gathers which documents hold which terms, and turns that around with one counting sort.
//!
//! tantivy's own gathering chases three pointers for every word, and took half of a first sync.

use std::hint::{black_box, select_unpredictable};
use std::io;

use tantivy::DocId;
use tantivy::postings::FieldSerializer;

use super::runs::padded;
use super::term_table::{Slot, TermTable};

/// A posting is a term's or a document's number above this many bits of count.
const COUNT_BITS: u32 = 4;
const MOST_COUNTED: u32 = 8;
const WAITING_WORDS: usize = 256;

#[derive(Default)]
pub struct Postings {
    /// Words that are not looked up yet: each one's hash, and where it ends in `waiting_spellings`.
    waiting: Vec<(u64, usize)>,
    waiting_spellings: Vec<u8>,
    known: TermTable,
    /// All terms back to back, and where each ends.
    spellings: Vec<u8>,
    spelling_ends: Vec<u32>,
    /// Each document's terms, and where each document ends.
    by_document: Vec<u32>,
    document_ends: Vec<u32>,
    document_start: u32,
}

/// The uses that a stored frequency stands for. Frequencies are logarithms, so that they pack into two bits.
pub fn uses(frequency: u32) -> u32 {
    1 << frequency.saturating_sub(1).min(MOST_COUNTED.ilog2())
}

impl Postings {
    #[inline]
    pub fn add(&mut self, hash: u64, spell: impl FnOnce(&mut Vec<u8>)) {
        spell(&mut self.waiting_spellings);
        self.waiting.push((hash, self.waiting_spellings.len()));
        if self.waiting.len() == WAITING_WORDS {
            self.take_waiting();
        }
    }

    fn take_waiting(&mut self) {
        self.known.reserve(self.spelling_ends.len() + self.waiting.len());
        // Fetched in a loop that does nothing else, the slots arrive from memory side by side.
        black_box(self.waiting.iter().fold(0, |all, &(hash, _)| all | self.known.peek(hash)));
        let (mut start, mut length) = (0, self.by_document.len());
        self.by_document.resize(length + self.waiting.len(), 0);
        for (hash, end) in self.waiting.drain(..) {
            let slot = self.known.slot(hash);
            if slot.is_empty() {
                *slot = Slot { hash, term: self.spelling_ends.len() as u32, after_latest: 0 };
                self.spellings.extend_from_slice(&self.waiting_spellings[start..end]);
                self.spelling_ends.push(self.spellings.len() as u32);
            }
            let is_new_here = slot.after_latest <= self.document_start;
            length += usize::from(is_new_here);
            slot.after_latest = select_unpredictable(is_new_here, length as u32, slot.after_latest);
            let posting = &mut self.by_document[slot.after_latest as usize - 1];
            *posting = (*posting | (slot.term << COUNT_BITS)) + u32::from(*posting & MOST_COUNTED == 0);
            start = end;
        }
        self.by_document.truncate(length);
        self.waiting_spellings.clear();
    }

    pub fn end_document(&mut self) {
        self.take_waiting();
        self.document_start = self.by_document.len() as u32;
        self.document_ends.push(self.document_start);
    }

    /// About how much memory [`Self::write`] will need.
    pub fn bytes(&self) -> usize {
        8 * self.by_document.len() + self.spellings.len() + 32 * self.spelling_ends.len()
    }

    pub fn write(self, mut field: FieldSerializer) -> io::Result<()> {
        let Self { known, spellings, spelling_ends, by_document, document_ends, .. } = self;
        drop(known);
        let (by_term, ends) = transpose(by_document, &document_ends, spelling_ends.len());
        let spelling = |term: u32| part(&spellings, &spelling_ends, term);
        let head = |term: u32| u64::from_be_bytes(padded(&spelling(term)[..spelling(term).len().min(8)]));
        let mut order: Vec<_> = (0..spelling_ends.len() as u32).map(|term| (head(term), term)).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| spelling(a.1).cmp(spelling(b.1))));
        for (_, term) in order {
            let postings = part(&by_term, &ends, term);
            field.new_term(spelling(term), postings.len() as u32, true)?;
            for posting in postings {
                field.write_doc(posting >> COUNT_BITS, (posting % (1 << COUNT_BITS)).ilog2() + 1, &[]);
            }
            field.close_term()?;
        }
        field.close()
    }
}

/// Each term's documents, and where each term's end.
fn transpose(by_document: Vec<u32>, document_ends: &[u32], terms: usize) -> (Vec<u32>, Vec<u32>) {
    let mut cursors = vec![0; terms];
    by_document.iter().for_each(|posting| cursors[(posting >> COUNT_BITS) as usize] += 1);
    cursors.iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
    let mut by_term = vec![0; by_document.len()];
    for document in 0..document_ends.len() as DocId {
        for posting in part(&by_document, document_ends, document) {
            let cursor = &mut cursors[(posting >> COUNT_BITS) as usize];
            by_term[*cursor as usize] = (document << COUNT_BITS) | (posting % (1 << COUNT_BITS));
            *cursor += 1;
        }
    }
    (by_term, cursors)
}

fn part<'a, T>(all: &'a [T], ends: &[u32], number: u32) -> &'a [T] {
    let start = number.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
    &all[start as usize..ends[number as usize] as usize]
}
