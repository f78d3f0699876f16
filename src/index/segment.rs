//! An immutable piece of the index: the postings of some files, and their facts. Nothing is deleted
//! from a segment. The manifest says which documents still count, so statistics equal a fresh
//! build's.

use bytes::Bytes;
use compact_str::CompactString;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::document::{Document, Field};
use super::stored_facts::{self, PARTS, Part};
use crate::store::postings;
use crate::store::table::{Slices, SlicesWriter, Table};
use crate::text::{self, Tokeniser};

/// About what a term or a word takes in a writer's maps.
const BYTES_OF_AN_ENTRY: usize = 110;

#[derive(Default)]
pub struct SegmentWriter {
    /// Each term, after its field's mark, with its place among the lists.
    terms: HashMap<CompactString, u32>,
    lists: Vec<PostingList>,
    /// Text repeats its words, so each is stemmed and looked up once.
    words: HashMap<CompactString, ListsOfWord>,
    /// The lists that the current document is in.
    touched: Vec<u32>,
    posting_bytes: usize,
    facts: SlicesWriter,
    docs: u32,
}

#[derive(Default)]
struct PostingList {
    /// For each document, its distance from the one before and its count.
    bytes: SmallVec<[u8; 16]>,
    last_doc: u32,
    count: u32,
}

struct ListsOfWord {
    terms: SmallVec<[u32; 4]>,
    plain: Option<u32>,
}

fn key(field: Field, term: &str) -> CompactString {
    let mut key = CompactString::default();
    key.push(char::from(b'0' + field as u8));
    key + term
}

impl SegmentWriter {
    /// Returns the document's number within the segment, and how many terms its text has.
    pub fn add(&mut self, document: &Document, tokeniser: &mut Tokeniser) -> (u32, u32) {
        let mut length = 0;
        for word in document.texts.iter().flat_map(|text| text::words(text)) {
            let lists = match self.words.get(word) {
                Some(lists) => lists,
                None => {
                    let terms = text::joined_terms_of(word);
                    let terms = terms.split_terminator(' ');
                    let lists = ListsOfWord {
                        terms: terms.map(|it| self.list_of(Field::Text, it)).collect(),
                        plain: text::is_plain_word(word)
                            .then(|| self.list_of(Field::PlainWords, word)),
                    };
                    self.words.entry(word.into()).or_insert(lists)
                }
            };
            for &list in lists.terms.iter().chain(&lists.plain) {
                count(list, &mut self.lists, &mut self.touched);
            }
            length += lists.terms.len() as u32;
        }
        document.for_each_term(tokeniser, |field, term| {
            count(
                self.list_of(field, term),
                &mut self.lists,
                &mut self.touched,
            )
        });
        for list in self.touched.drain(..) {
            let PostingList {
                bytes,
                last_doc,
                count,
            } = &mut self.lists[list as usize];
            postings::append(self.docs, std::mem::take(count), last_doc, bytes);
            self.posting_bytes += 2;
        }
        for part in stored_facts::parts(&document.facts) {
            self.facts.push(&part);
        }
        self.docs += 1;
        (self.docs - 1, length)
    }

    fn list_of(&mut self, field: Field, term: &str) -> u32 {
        *self.terms.entry(key(field, term)).or_insert_with(|| {
            self.lists.push(PostingList::default());
            self.lists.len() as u32 - 1
        })
    }

    pub fn memory(&self) -> usize {
        (self.terms.len() + self.words.len()) * BYTES_OF_AN_ENTRY
            + self.posting_bytes
            + self.facts.size()
    }

    pub fn finish(self) -> Vec<u8> {
        drop(self.words);
        let mut terms: Vec<(CompactString, u32)> = self.terms.into_iter().collect();
        terms.sort_unstable();
        let mut bytes = Vec::new();
        Table::write(
            terms
                .iter()
                .map(|(term, list)| (term.as_bytes(), &self.lists[*list as usize].bytes[..])),
            &mut bytes,
        );
        drop((terms, self.lists));
        self.facts.write(&mut bytes);
        bytes
    }
}

fn count(list: u32, lists: &mut [PostingList], touched: &mut Vec<u32>) {
    let count = &mut lists[list as usize].count;
    if *count == 0 {
        touched.push(list);
    }
    *count += 1;
}

pub struct Segment {
    postings: Table,
    facts: Slices,
}

impl Segment {
    pub fn open(mut bytes: Bytes) -> Option<Segment> {
        Some(Segment {
            postings: Table::read(&mut bytes)?,
            facts: Slices::read(&mut bytes)?,
        })
    }

    /// Each document that holds `term`, and how often it does.
    pub fn count_about(&self, field: Field, term: &str) -> usize {
        // Most postings take two bytes.
        self.postings.get(key(field, term).as_bytes()).len() / 2
    }

    pub fn postings(&self, field: Field, term: &str) -> impl Iterator<Item = (u32, u32)> {
        postings::read(self.postings.get(key(field, term).as_bytes()))
    }

    /// Calls `visit` with each term that starts with `first`, whether or not a live document holds
    /// it.
    pub fn for_each_term(&self, field: Field, first: char, mut visit: impl FnMut(&str)) {
        let prefix = key(field, &first.to_string());
        self.postings
            .for_each_starting_with(prefix.as_bytes(), |key, _| {
                if let Ok(term) = str::from_utf8(&key[1..]) {
                    visit(term);
                }
            });
    }

    pub fn stored(&self, doc: u32, part: Part) -> Bytes {
        self.facts.share(doc as usize * PARTS + part as usize)
    }
}
