//! An immutable piece of the index, held by tantivy. Nothing is deleted from a segment: the manifest
//! says which documents still count, so statistics always equal those of a fresh build.

use std::path::PathBuf;

use anyhow::Result;
use tantivy::directory::{OwnedBytes, RamDirectory};
use tantivy::indexer::SingleSegmentIndexWriter;
use tantivy::postings::Postings;
use tantivy::schema::{self, IndexRecordOption, Schema, TextFieldIndexing, TextOptions, Value};
use tantivy::store::StoreReader;
use tantivy::{DocSet, IndexSettings, SegmentReader, TERMINATED, TantivyDocument, Term};

use super::bundle::{self, Bundle};
use super::document::{Document, Field};

const INITIAL_WRITER_BYTES: usize = 4 << 20;
/// A writer is finished at this size, which bounds the memory of a build.
const FULL_WRITER_BYTES: usize = 64 << 20;
const CACHED_STORE_BLOCKS: usize = 16;
const FACTS_FIELD: schema::Field = schema::Field::from_field_id(Field::ALL.len() as u32);

fn schema_field(field: Field) -> schema::Field {
    schema::Field::from_field_id(field as u32)
}

fn schema() -> Schema {
    let mut builder = Schema::builder();
    // Documents arrive as terms set off by blanks, already made by our own tokeniser.
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("whitespace")
        .set_index_option(IndexRecordOption::WithFreqs)
        .set_fieldnorms(false);
    for field in Field::ALL {
        builder.add_text_field(&format!("{field:?}"), TextOptions::default().set_indexing_options(indexing.clone()));
    }
    builder.add_bytes_field("Facts", schema::STORED);
    builder.build()
}

pub struct SegmentWriter {
    directory: RamDirectory,
    writer: SingleSegmentIndexWriter,
    docs: u32,
}

impl SegmentWriter {
    pub fn new() -> Result<SegmentWriter> {
        let directory = RamDirectory::create();
        let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let builder = tantivy::Index::builder().schema(schema()).settings(settings);
        let writer = builder.single_segment_index_writer(directory.clone(), INITIAL_WRITER_BYTES)?;
        Ok(SegmentWriter { directory, writer, docs: 0 })
    }

    /// Returns the document's number within the segment.
    pub fn add(&mut self, document: &Document) -> Result<u32> {
        let mut stored = TantivyDocument::new();
        for (field, terms) in &document.fields {
            stored.add_text(schema_field(*field), terms);
        }
        stored.add_bytes(FACTS_FIELD, &postcard::to_stdvec(&document.facts)?);
        self.writer.add_document(stored)?;
        self.docs += 1;
        Ok(self.docs - 1)
    }

    pub fn is_full(&self) -> bool {
        self.writer.mem_usage() >= FULL_WRITER_BYTES
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        let written = self.writer.finalize()?.directory().list_managed_files();
        bundle::pack(
            &self.directory,
            written.into_iter().chain([PathBuf::from("meta.json")]).collect::<std::collections::BTreeSet<_>>(),
        )
    }
}

pub struct Segment {
    reader: SegmentReader,
    store: StoreReader,
}

impl Segment {
    pub fn open(packed: &OwnedBytes) -> Option<Segment> {
        let index = tantivy::Index::open(Bundle::unpack(packed)?).ok()?;
        let reader = SegmentReader::open(index.searchable_segments().ok()?.first()?).ok()?;
        Some(Segment { store: reader.get_store_reader(CACHED_STORE_BLOCKS).ok()?, reader })
    }

    pub fn docs(&self) -> usize {
        self.reader.max_doc() as usize
    }

    /// Calls `visit` with each document that holds `term`, and how often it does.
    pub fn for_each_posting(&self, field: Field, term: &str, mut visit: impl FnMut(u32, u32)) {
        let term = Term::from_field_text(schema_field(field), term);
        let Ok(inverted) = self.reader.inverted_index(term.field()) else { return };
        let Ok(Some(mut postings)) = inverted.read_postings(&term, IndexRecordOption::WithFreqs) else { return };
        while postings.doc() != TERMINATED {
            visit(postings.doc(), postings.term_freq());
            postings.advance();
        }
    }

    /// Calls `visit` with each term that starts with `first`, whether or not a live document holds it.
    pub fn for_each_term(&self, field: Field, first: char, mut visit: impl FnMut(&str)) {
        let Ok(inverted) = self.reader.inverted_index(schema_field(field)) else { return };
        let range = inverted.terms().range().ge(first.to_string()).le(format!("{first}{}", char::MAX));
        let Ok(mut terms) = range.into_stream() else { return };
        while terms.advance() {
            str::from_utf8(terms.key()).into_iter().for_each(&mut visit);
        }
    }

    /// A document's facts, or as much of their start as `T` takes.
    pub fn stored<T: serde::de::DeserializeOwned>(&self, doc: u32) -> Option<T> {
        let stored: TantivyDocument = self.store.get(doc).ok()?;
        postcard::from_bytes(stored.get_first(FACTS_FIELD)?.as_bytes()?).ok()
    }
}
