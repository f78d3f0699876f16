//! A file as it is now. It is parsed only when its hash does not settle the question.

use std::cell::OnceCell;

use super::State;
use super::compare::compare;
use super::likeness::Lines;
use crate::index::ContentHash;
use crate::lang::{Fingerprints, Language};
use crate::notebook::stamp::{file_hash, hashes_by_line_ending};
use crate::notebook::{Claim, Stamp};
use crate::repo::{FileText, Repo, RepoPath};
use crate::text;

pub struct Source {
    repo: Repo,
    pub path: RepoPath,
    bytes: Vec<u8>,
    hash: OnceCell<String>,
    other_hashes: OnceCell<[String; 2]>,
    lines: OnceCell<Lines>,
    text: OnceCell<Option<FileText>>,
    fingerprints: OnceCell<Option<Fingerprints>>,
}

impl Source {
    pub fn new(repo: &Repo, path: RepoPath, bytes: Vec<u8>) -> Source {
        let (hash, other_hashes, lines, text, fingerprints) = Default::default();
        Source {
            repo: repo.clone(),
            path,
            bytes,
            hash,
            other_hashes,
            lines,
            text,
            fingerprints,
        }
    }

    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| file_hash(&self.bytes))
    }

    /// Whether this is the file that was stamped, line endings aside.
    pub fn is_as_stamped(&self, stamp: &Stamp) -> bool {
        self.has_hash(&stamp.hash)
    }

    pub fn has_hash(&self, hash: &str) -> bool {
        self.hash() == hash
            || self
                .other_hashes
                .get_or_init(|| hashes_by_line_ending(&self.bytes))
                .iter()
                .any(|it| it == hash)
    }

    /// Whether it is an edited form of the file that these lines were sampled from.
    pub fn has_most_of(&self, sample: &str) -> bool {
        self.lines
            .get_or_init(|| Lines::of(self.text().map_or("", |text| text)))
            .have_most_of(sample)
    }

    /// The state that a claim would have if this were its file.
    pub fn state_of(&self, claim: &Claim) -> State {
        compare(&claim.symbols, claim.stamp, self).state
    }

    /// `None` for a file that is binary or fenced off, which can only be compared whole.
    pub fn text(&self) -> Option<&FileText> {
        self.text
            .get_or_init(|| self.repo.text_from(&self.path, &self.bytes))
            .as_ref()
    }

    /// The hash by which the index knows this text.
    pub fn content_hash(&self) -> Option<String> {
        Some(ContentHash::of(self.text()?).to_string())
    }

    pub fn fingerprints(&self) -> Option<&Fingerprints> {
        let read = || {
            // Bytes that are not valid text all decode alike, so a change among them would not
            // show.
            let text = self.text().filter(|text| !text.had_errors)?;
            Language::of(&self.path, text)?.fingerprints(&self.path, &self.marked_text()?)
        };
        self.fingerprints.get_or_init(read).as_ref()
    }

    /// The text with the file's hash after each line that was masked. A hidden value may have
    /// changed whenever the file has, and a fingerprint of the value itself could give it away.
    fn marked_text(&self) -> Option<String> {
        let (shown, whole) = (self.text()?, text::decode_source(&self.bytes)?.text);
        let mut written = whole.lines();
        let marked = |line: &str| match line.trim_end_matches('\n') {
            content if written.next() == Some(content) || content.is_empty() => line.to_owned(),
            content => format!("{content} #{}\n", self.hash()),
        };
        Some(shown.split_inclusive('\n').map(marked).collect())
    }

    /// Whether each word of `symbol` stands in the file or its path. It needs no grammar.
    pub fn mentions(&self, symbol: &str) -> bool {
        let Some(content) = self.text() else {
            return true;
        };
        let is_word_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let stands_in = |text: &str, word: &str| {
            let is_alone = |(at, _)| {
                !text[..at].ends_with(is_word_char)
                    && !text[at + word.len()..].starts_with(is_word_char)
            };
            text.match_indices(word).any(is_alone)
        };
        let words: Vec<&str> = text::words(symbol).collect();
        let Some((last, qualifiers)) = words.split_last() else {
            return content.contains(symbol);
        };
        stands_in(content, last)
            && qualifiers
                .iter()
                .all(|word| stands_in(content, word) || stands_in(self.path.as_str(), word))
    }
}
