//! Gathers documents, and writes them as one tantivy segment through tantivy's own serializers.

use anyhow::Result;
use tantivy::columnar::{ColumnType, ColumnarWriter};
use tantivy::directory::TerminatingWrite;
use tantivy::fieldnorm::{FieldNormReader, FieldNormsSerializer};
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Field;
use tantivy::store::{Compressor, StoreWriter};
use tantivy::{DocId, Segment, SegmentMeta, TantivyDocument, Term};

use super::analysis::Analyser;
use super::index::{EVENT, SESSION, TEXT};

#[derive(Default)]
pub struct SegmentDraft {
    analyser: Analyser,
    documents: Vec<Document>,
    pair_filters: Vec<u64>,
}

struct Document {
    session: i64,
    event: i64,
    words: u32,
    filter_words: usize,
}

impl SegmentDraft {
    pub fn add(&mut self, session: i64, event: i64, texts: impl Iterator<Item = String>) {
        texts.for_each(|text| self.analyser.add(&text));
        let (words, filter) = self.analyser.end_document();
        self.documents.push(Document { session, event, words, filter_words: filter.len() });
        self.pair_filters.extend(filter);
    }

    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    /// About how much memory it takes at its peak.
    pub fn bytes(&self) -> usize {
        self.analyser.postings.bytes() + 8 * self.pair_filters.len() + 64 * self.documents.len()
    }

    pub fn write(self, segment: Segment) -> Result<SegmentMeta> {
        let Self { analyser, documents, pair_filters } = self;
        let mut terms = InvertedIndexSerializer::open(&segment)?;
        let words = documents.iter().map(|document| u64::from(document.words)).sum();
        analyser.postings.write(terms.new_field(TEXT, words, None)?)?;
        write_numbers(&mut terms, SESSION, documents.iter().map(|document| document.session))?;
        write_numbers(&mut terms, EVENT, documents.iter().map(|document| document.event))?;
        terms.close()?;
        write_lengths(&segment, &documents)?;
        write_columns(&segment, &documents, pair_filters)?;
        write_empty_store(&segment, documents.len())?;
        Ok(segment.with_max_doc(documents.len() as DocId).meta().clone())
    }
}

/// As terms, which is what documents are deleted by.
fn write_numbers(terms: &mut InvertedIndexSerializer, field: Field, numbers: impl Iterator<Item = i64>) -> Result<()> {
    let mut numbers: Vec<(i64, DocId)> = numbers.zip(0..).collect();
    numbers.sort_unstable();
    let mut out = terms.new_field(field, numbers.len() as u64, None)?;
    for same in numbers.chunk_by(|a, b| a.0 == b.0) {
        out.new_term_without_freq(Term::from_field_i64(field, same[0].0).serialized_value_bytes())?;
        same.iter().for_each(|&(_, document)| out.write_doc(document, 0, &[]));
        out.close_term()?;
    }
    Ok(out.close()?)
}

fn write_lengths(segment: &Segment, documents: &[Document]) -> Result<()> {
    let lengths: Vec<_> = documents.iter().map(|document| FieldNormReader::fieldnorm_to_id(document.words)).collect();
    let mut out = FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?;
    out.serialize_field(TEXT, &lengths)?;
    Ok(out.close()?)
}

fn write_columns(segment: &Segment, documents: &[Document], pair_filters: Vec<u64>) -> Result<()> {
    let (mut columns, mut filters) = (ColumnarWriter::default(), pair_filters.into_iter());
    for (name, kind) in [("session", ColumnType::I64), ("event", ColumnType::I64), ("pairs", ColumnType::U64)] {
        columns.record_column_type(name, kind, false);
    }
    for (row, document) in (0..).zip(documents) {
        columns.record_numerical(row, "session", document.session);
        columns.record_numerical(row, "event", document.event);
        filters.by_ref().take(document.filter_words).for_each(|word| columns.record_numerical(row, "pairs", word));
    }
    drop(filters);
    let mut out = segment.open_write(SegmentComponent::FastFields)?;
    columns.serialize(documents.len() as DocId, None, &mut out)?;
    Ok(out.terminate()?)
}

/// Text is read from the database, but a merge expects every document here.
fn write_empty_store(segment: &Segment, documents: usize) -> Result<()> {
    let mut store = StoreWriter::new(segment.open_write(SegmentComponent::Store)?, Compressor::None, 1 << 14, false)?;
    let (nothing, schema) = (TantivyDocument::default(), segment.schema());
    (0..documents).try_for_each(|_| store.store(&nothing, &schema))?;
    Ok(store.close()?)
}
