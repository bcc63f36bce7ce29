//! Runs a query's clauses against the index's segments. It may find too much, and never too little.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use memchr::memmem::Finder;
use tantivy::columnar::Column;
use tantivy::postings::{Postings, TermInfo};
use tantivy::query::Bm25Weight;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, InvertedIndexReader, Searcher, SegmentReader, Term};

use super::candidates::Grouping;
use super::clause::{Clause, Forms, OpenWord};
use super::index::TEXT;
use super::pairs::Pair;
use super::tokenizer;

/// Adds the events for which every clause may hold, scored by BM25.
pub fn add_matches(searcher: &Searcher, clauses: &[Clause], grouping: &mut Grouping) -> Result<()> {
    let mut weights = Vec::new();
    for reader in searcher.segment_readers() {
        let segment = Segment { reader, index: &*reader.inverted_index(TEXT)? };
        let mut documents = segment.none();
        documents.insert_range(..);
        for clause in clauses {
            segment.narrow(&mut documents, clause)?;
        }
        let documents: Vec<_> =
            documents.ones().map(|document| document as DocId).filter(|&id| !reader.is_deleted(id)).collect();
        if documents.is_empty() {
            continue;
        }
        if weights.is_empty() {
            for term in clauses.iter().flat_map(Clause::scored).map(|word| Term::from_field_text(TEXT, word)) {
                weights.push((Bm25Weight::for_terms(searcher, std::slice::from_ref(&term))?, term));
            }
        }
        let (sessions, events) = (segment.numbers("session", &documents)?, segment.numbers("event", &documents)?);
        for ((session, event), score) in sessions.into_iter().zip(events).zip(segment.scores(&documents, &weights)?) {
            grouping.add(session, event, score);
        }
    }
    Ok(())
}

struct Segment<'a> {
    reader: &'a SegmentReader,
    index: &'a InvertedIndexReader,
}

impl Segment<'_> {
    fn narrow(&self, documents: &mut FixedBitSet, clause: &Clause) -> Result<()> {
        let mut marked = self.holding_any(clause.marks.iter().copied())?;
        marked.intersect_with(documents);
        for term in &clause.terms {
            if !documents.is_clear() {
                documents.intersect_with(&self.holding_any([term.as_str()])?);
            }
        }
        if !clause.pairs.is_empty() && !documents.is_clear() {
            let filters = self.pair_filters()?;
            let fits = |&document: &usize| clause.pairs.iter().all(|pair| pair.may_be_in(&filters, document as DocId));
            let mut fitting = self.none();
            fitting.extend(documents.ones().filter(fits));
            *documents = fitting;
        }
        for word in &clause.open_words {
            if !documents.is_clear() {
                *documents = self.holding_a_form(documents, word)?;
            }
        }
        documents.union_with(&marked);
        Ok(())
    }

    fn holding_any<'a>(&self, terms: impl IntoIterator<Item = &'a str>) -> Result<FixedBitSet> {
        let mut documents = self.none();
        for term in terms {
            if let Some(info) = self.index.terms().get(term)? {
                self.each_document(&info, |document| documents.insert(document))?;
            }
        }
        Ok(documents)
    }

    fn holding_a_form(&self, among: &FixedBitSet, word: &OpenWord) -> Result<FixedBitSet> {
        let mut documents = self.none();
        let filters = word.after.or(word.before).map(|_| self.pair_filters()).transpose()?;
        self.each_form(&word.forms, |form, info| {
            let form = tokenizer::hash(form);
            let pair = word.after.map(|last| Pair::of(last, form)).or(word.before.map(|next| Pair::of(form, next)));
            let fits = |id| pair.zip(filters.as_ref()).is_none_or(|(pair, filters)| pair.may_be_in(filters, id));
            self.each_document(info, |document| {
                if among.contains(document) && fits(document as DocId) {
                    documents.insert(document);
                }
            })
        })?;
        Ok(documents)
    }

    fn each_form(&self, forms: &Forms, mut take: impl FnMut(&[u8], &TermInfo) -> Result<()>) -> Result<()> {
        let dictionary = self.index.terms();
        match forms {
            Forms::Starting(start) => {
                let mut words = dictionary.range().ge(start).le(format!("{start}{}", char::MAX)).into_stream()?;
                while words.advance() {
                    take(words.key(), words.value())?;
                }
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

    fn each_document(&self, info: &TermInfo, mut take: impl FnMut(usize)) -> Result<()> {
        let mut postings = self.index.read_block_postings_from_terminfo(info, IndexRecordOption::Basic)?;
        while !postings.docs().is_empty() {
            postings.docs().iter().for_each(|&document| take(document as usize));
            postings.advance();
        }
        Ok(())
    }

    fn scores(&self, documents: &[DocId], weights: &[(Bm25Weight, Term)]) -> Result<Vec<f32>> {
        let (mut scores, lengths) = (vec![0.0; documents.len()], self.reader.get_fieldnorms_reader(TEXT)?);
        for (weight, term) in weights {
            let Some(mut postings) = self.index.read_postings(term, IndexRecordOption::WithFreqs)? else { continue };
            for (score, &document) in scores.iter_mut().zip(documents) {
                // One step is enough where a single word is searched, and much cheaper than a seek.
                if postings.doc() < document && postings.advance() < document {
                    postings.seek(document);
                }
                if postings.doc() == document {
                    *score += weight.score(lengths.fieldnorm_id(document), super::postings::uses(postings.term_freq()));
                }
            }
        }
        Ok(scores)
    }

    fn numbers(&self, field: &str, documents: &[DocId]) -> Result<Vec<i64>> {
        let mut numbers = vec![0; documents.len()];
        self.reader.fast_fields().i64(field)?.first_or_default_col(0).get_vals(documents, &mut numbers);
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
