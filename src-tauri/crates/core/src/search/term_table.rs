//! Finds a term by its hash in one access to memory, where a general hash map needs two that cannot be fetched ahead.

#[derive(Clone, Copy)]
pub struct Slot {
    pub hash: u64,
    pub term: u32,
    /// One past the place of the term's latest posting.
    pub after_latest: u32,
}

const EMPTY: Slot = Slot { hash: 0, term: u32::MAX, after_latest: 0 };

impl Slot {
    pub fn is_empty(&self) -> bool {
        self.term == EMPTY.term
    }
}

#[derive(Default)]
pub struct TermTable(Vec<Slot>);

impl TermTable {
    /// Keeps the table at most half full with this many terms.
    pub fn reserve(&mut self, terms: usize) {
        if self.0.len() <= 2 * terms {
            let old = std::mem::replace(&mut self.0, vec![EMPTY; (2 * terms + 1).next_power_of_two()]);
            old.into_iter().filter(|slot| !slot.is_empty()).for_each(|slot| *self.slot(slot.hash) = slot);
        }
    }

    #[inline]
    pub fn peek(&self, hash: u64) -> u64 {
        self.0[hash as usize & (self.0.len() - 1)].hash
    }

    /// The term's slot, or the empty one where it belongs.
    #[inline]
    pub fn slot(&mut self, hash: u64) -> &mut Slot {
        let mask = self.0.len() - 1;
        let mut at = hash as usize & mask;
        while self.0[at].hash != hash && !self.0[at].is_empty() {
            at = (at + 1) & mask;
        }
        &mut self.0[at]
    }
}
