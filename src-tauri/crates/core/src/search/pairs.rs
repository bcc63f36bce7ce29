//! Which words stand next to each other in a text, as a Bloom filter of 6.4 bits per pair. It does the work of word
//! positions at a fraction of their cost, and wrongly says yes about six times in a hundred.

use tantivy::DocId;
use tantivy::columnar::Column;

use super::tokenizer::mix;

const PAIRS_PER_WORD: usize = 10;
/// A text with more is megabytes long, and gets a filter that always says yes.
const MOST_PAIRS: usize = 1 << 20;
const RECENT_PAIRS: usize = 4096;

/// Two neighbouring words, by their hashes.
#[derive(Clone, Copy)]
pub struct Pair(u64);

impl Pair {
    #[inline]
    pub fn of(first: u64, second: u64) -> Self {
        Self(mix(first, second))
    }

    /// Which of a filter's words holds this pair.
    #[inline]
    fn word(self, words: usize) -> usize {
        (((self.0 >> 32) * words as u64) >> 32) as usize
    }

    #[inline]
    fn bits(self) -> u64 {
        [0, 6, 12, 18].into_iter().fold(0, |bits, shift| bits | 1 << ((self.0 >> shift) & 63))
    }

    /// Drops the documents whose filters rule this pair out.
    pub fn keep_holders(self, filters: &Column<u64>, documents: &mut Vec<DocId>) {
        let mut rows = Vec::with_capacity(documents.len());
        documents.retain(|&document| {
            let own = filters.index.value_row_ids(document);
            rows.extend((!own.is_empty()).then(|| own.start + self.word(own.len()) as u32));
            !own.is_empty()
        });
        // Fetched in one go, the words arrive from memory side by side.
        let mut words = vec![0; rows.len()];
        filters.values.get_vals(&rows, &mut words);
        let mut words = words.into_iter();
        documents.retain(|_| words.next().is_some_and(|word| word & self.bits() == self.bits()));
    }
}

pub struct FilterBuilder {
    pairs: Vec<Pair>,
    /// Spots most repeats, so that the filter's size goes by distinct pairs.
    recent: Box<[u64; RECENT_PAIRS]>,
    /// Keeps earlier texts' entries in `recent` from matching.
    serial: u64,
}

impl Default for FilterBuilder {
    fn default() -> Self {
        Self { pairs: Vec::new(), recent: Box::new([0; RECENT_PAIRS]), serial: 1 }
    }
}

impl FilterBuilder {
    #[inline]
    pub fn add(&mut self, pair: Pair) {
        let entry = pair.0 ^ self.serial;
        let is_repeat = std::mem::replace(&mut self.recent[(pair.0 >> 20) as usize % RECENT_PAIRS], entry) == entry;
        // Pushed and cut rather than tested, because a processor cannot guess which pairs are repeats.
        self.pairs.push(pair);
        self.pairs.truncate((self.pairs.len() - usize::from(is_repeat)).min(MOST_PAIRS));
    }

    /// The filter of all that was added since the last one.
    pub fn finish(&mut self) -> Vec<u64> {
        let mut filter = vec![u64::MAX];
        if self.pairs.len() < MOST_PAIRS {
            filter = vec![0; self.pairs.len().div_ceil(PAIRS_PER_WORD)];
            for pair in &self.pairs {
                let word = pair.word(filter.len());
                filter[word] |= pair.bits();
            }
        }
        self.pairs.clear();
        self.serial += 1;
        filter
    }
}
