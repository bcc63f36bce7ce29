//! Runs a query's clauses against the index's segments. It may find too much, and never too little.

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use memchr::memmem::Finder;
use tantivy::columnar::Column;
use tantivy::postings::TermInfo;
use tantivy::query::Bm25Weight;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, InvertedIndexReader, Searcher, SegmentReader};

use super::candidates::Grouping;
use super::clause::{Clause, Forms, OpenWord};
use super::index::TEXT;
use super::pairs::Pair;
use super::{postings, tokenizer};

/// Adds the events for which every clause may hold, scored by BM25.
pub fn add_matches(searcher: &Searcher, clauses: &[Clause], grouping: &mut Grouping) -> Result<()> {
    let segments = searcher.segment_readers().iter().map(Segment::open).collect::<Result<Vec<_>>>()?;
    let mut weights = None;
    for segment in &segments {
        let mut documents = segment.none();
        documents.insert_range(..);
        clauses.iter().try_for_each(|clause| segment.narrow(&mut documents, clause))?;
        let mut documents = listed(&documents);
        documents.retain(|&document| !segment.reader.is_deleted(document));
        if documents.is_empty() {
            continue;
        }
        let weights = match &mut weights {
            Some(weights) => weights,
            None => weights.insert(weigh(&segments, clauses)?),
        };
        let (sessions, events) = (segment.numbers("session", &documents)?, segment.numbers("event", &documents)?);
        for ((session, event), score) in sessions.into_iter().zip(events).zip(segment.scores(&documents, weights)?) {
            grouping.add(session, event, score);
        }
    }
    Ok(())
}

fn weigh<'a>(segments: &[Segment<'a>], clauses: &'a [Clause]) -> Result<Vec<(&'a str, Bm25Weight)>> {
    let documents: u64 = segments.iter().map(|segment| u64::from(segment.reader.max_doc())).sum();
    let words: u64 = segments.iter().map(|segment| segment.index.total_num_tokens()).sum();
    let weight = |term: &'a String| {
        let holders = |segment: &Segment<'a>| Ok(segment.find(term)?.map_or(0, |info| u64::from(info.doc_freq)));
        let holders = segments.iter().map(holders).sum::<Result<u64>>()?;
        Ok((&**term, Bm25Weight::for_one_term_without_explain(holders, documents, words as f32 / documents as f32)))
    };
    clauses.iter().flat_map(Clause::scored).map(weight).collect()
}

fn listed(documents: &FixedBitSet) -> Vec<DocId> {
    let mut list = Vec::with_capacity(documents.count_ones(..));
    list.extend(documents.ones().map(|document| document as DocId));
    list
}

struct Segment<'a> {
    reader: &'a SegmentReader,
    index: Arc<InvertedIndexReader>,
    /// A look-up decodes a whole block of the dictionary, so each is made once.
    found: RefCell<HashMap<&'a str, Option<TermInfo>>>,
}

impl<'a> Segment<'a> {
    fn open(reader: &'a SegmentReader) -> Result<Self> {
        Ok(Self { reader, index: reader.inverted_index(TEXT)?, found: RefCell::default() })
    }

    fn find(&self, term: &'a str) -> Result<Option<TermInfo>> {
        Ok(match self.found.borrow_mut().entry(term) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => unknown.insert(self.index.terms().get(term)?).clone(),
        })
    }

    fn narrow(&self, documents: &mut FixedBitSet, clause: &'a Clause) -> Result<()> {
        let mut marked = self.holding_any(clause.marks.iter().copied())?;
        marked.intersect_with(documents);
        for term in &clause.terms {
            if !documents.is_clear() {
                documents.intersect_with(&self.holding_any([term.as_str()])?);
            }
        }
        if !clause.pairs.is_empty() && !documents.is_clear() {
            let (filters, mut fitting) = (self.pair_filters()?, listed(documents));
            clause.pairs.iter().for_each(|pair| pair.keep_holders(&filters, &mut fitting));
            documents.clear();
            documents.extend(fitting.into_iter().map(|document| document as usize));
        }
        for word in &clause.open_words {
            if !documents.is_clear() {
                *documents = self.holding_a_form(documents, word)?;
            }
        }
        documents.union_with(&marked);
        Ok(())
    }

    fn holding_any(&self, terms: impl IntoIterator<Item = &'a str>) -> Result<FixedBitSet> {
        let mut documents = self.none();
        for term in terms {
            if let Some(info) = self.find(term)? {
                self.each_document(&info, |document| documents.insert(document as usize))?;
            }
        }
        Ok(documents)
    }

    fn holding_a_form(&self, among: &FixedBitSet, word: &'a OpenWord) -> Result<FixedBitSet> {
        let (mut documents, mut holders) = (self.none(), Vec::new());
        let filters = word.after.or(word.before).map(|_| self.pair_filters()).transpose()?;
        self.each_form(&word.forms, |form, info| {
            self.each_document(info, |document| holders.extend(among.contains(document as usize).then_some(document)))?;
            let form = tokenizer::hash(form);
            let pair = word.after.map(|last| Pair::of(last, form)).or(word.before.map(|next| Pair::of(form, next)));
            if let Some((pair, filters)) = pair.zip(filters.as_ref()) {
                pair.keep_holders(filters, &mut holders);
            }
            documents.extend(holders.drain(..).map(|document| document as usize));
            Ok(())
        })?;
        Ok(documents)
    }

    fn each_form(&self, forms: &'a Forms, mut take: impl FnMut(&[u8], &TermInfo) -> Result<()>) -> Result<()> {
        let dictionary = self.index.terms();
        match forms {
            Forms::Starting(start) => {
                let mut words = dictionary.range().ge(start).le(format!("{start}{}", char::MAX)).into_stream()?;
                let mut itself = None;
                while words.advance() {
                    itself = itself.or_else(|| (words.key() == start.as_bytes()).then(|| words.value().clone()));
                    take(words.key(), words.value())?;
                }
                self.found.borrow_mut().insert(start, itself);
            }
            Forms::Holding { listed: Some(listed), .. } if listed.covers(self.reader) => {
                for word in &listed.words {
                    dictionary.get(word)?.map(|info| take(word, &info)).transpose()?;
                }
            }
            Forms::Holding { fragment, at_end, .. } => {
                let (mut words, finder) = (dictionary.stream()?, Finder::new(fragment));
                while words.advance() {
                    let word = words.key();
                    if if *at_end { word.ends_with(finder.needle()) } else { finder.find(word).is_some() } {
                        take(word, words.value())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn each_document(&self, info: &TermInfo, mut take: impl FnMut(DocId)) -> Result<()> {
        let mut postings = self.index.read_block_postings_from_terminfo(info, IndexRecordOption::Basic)?;
        while !postings.docs().is_empty() {
            postings.docs().iter().for_each(|&document| take(document));
            postings.advance();
        }
        Ok(())
    }

    fn scores(&self, documents: &[DocId], weights: &[(&'a str, Bm25Weight)]) -> Result<Vec<f32>> {
        let (mut scores, lengths) = (vec![0.0; documents.len()], self.reader.get_fieldnorms_reader(TEXT)?);
        for (term, weight) in weights {
            let Some(info) = self.find(term)? else { continue };
            let mut holders = self.index.read_block_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;
            let mut at = 0;
            while !holders.docs().is_empty() && at < documents.len() {
                for (&holder, &frequency) in holders.docs().iter().zip(holders.freqs()) {
                    while documents.get(at).is_some_and(|&document| document < holder) {
                        at += 1;
                    }
                    if documents.get(at) == Some(&holder) {
                        scores[at] += weight.score(lengths.fieldnorm_id(holder), postings::uses(frequency));
                    }
                }
                holders.advance();
            }
        }
        Ok(scores)
    }

    /// Every document has one value, so its row is its number.
    fn numbers(&self, field: &str, documents: &[DocId]) -> Result<Vec<i64>> {
        let mut numbers = vec![0; documents.len()];
        self.reader.fast_fields().i64(field)?.values.get_vals(documents, &mut numbers);
        Ok(numbers)
    }

    fn pair_filters(&self) -> Result<Column<u64>> {
        let filters = self.reader.fast_fields().column_opt("pairs")?;
        Ok(filters.unwrap_or_else(|| Column::build_empty_column(self.reader.max_doc())))
    }

    fn none(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.reader.max_doc() as usize)
    }
}
