//! The bytes of a file, now or earlier. They are parsed only when their hash does not settle the
//! question.

use std::cell::OnceCell;

use super::compare::{compare, keys_of};
use super::context::changed_pieces;
use super::likeness::LineHashes;
use crate::index::ContentHash;
use crate::lang::{Fingerprints, Language, NameUse, Piece};
use crate::notebook::stamp::{file_hash, hashes_by_line_ending};
use crate::notebook::{Claim, Stamp};
use crate::repo::{FileText, Repo, RepoPath};
use crate::text;

pub struct FileVersion {
    repo: Repo,
    pub path: RepoPath,
    bytes: Vec<u8>,
    hash: OnceCell<String>,
    other_hashes: OnceCell<[String; 2]>,
    lines: OnceCell<LineHashes>,
    text: OnceCell<Option<FileText>>,
    fingerprints: OnceCell<Option<Fingerprints>>,
    name_uses: OnceCell<Option<Vec<NameUse>>>,
}

impl FileVersion {
    pub fn new(repo: &Repo, path: RepoPath, bytes: Vec<u8>) -> FileVersion {
        FileVersion {
            repo: repo.clone(),
            path,
            bytes,
            hash: OnceCell::new(),
            other_hashes: OnceCell::new(),
            lines: OnceCell::new(),
            text: OnceCell::new(),
            fingerprints: OnceCell::new(),
            name_uses: OnceCell::new(),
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
            .get_or_init(|| LineHashes::of(self.text().map_or("", |text| text)))
            .have_most_of(sample)
    }

    /// Whether it has all that the stamp recorded of it for this claim, be it the claim's own file
    /// or one that the claim uses.
    pub fn has_code_of(&self, claim: &Claim, stamp: &Stamp) -> bool {
        if self.path.as_str() == claim.path {
            let found = compare(&claim.symbols, Some(stamp), self);
            return found.state.is_trusted() && found.findings.is_empty();
        }
        let Some((evidence, prints)) = stamp.evidence.as_ref().zip(self.fingerprints()) else {
            return false;
        };
        let contexts = keys_of(claim, evidence)
            .into_iter()
            .filter_map(|it| evidence.context.get(it));
        let mut used = contexts.filter_map(|context| context.get(self.path.as_str()));
        used.all(|pieces| changed_pieces(pieces, prints).is_empty())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Whether its bytes are not all text in an encoding that is read.
    pub(super) fn is_undecodable(&self) -> bool {
        match self.text() {
            Some(text) => text.had_errors,
            None => {
                Language::of(&self.path, "").is_some() && text::decode_source(&self.bytes).is_none()
            }
        }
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
        self.fingerprints.get_or_init(|| self.parse()).as_ref()
    }

    /// `None` if it has no such piece.
    pub fn print_of(&self, piece: &Piece) -> Option<String> {
        Some(self.fingerprints()?.piece(piece)?.print)
    }

    /// That of its tokens, or else of its text or its bytes.
    pub fn print_of_whole(&self) -> String {
        let tokens = self.fingerprints().and_then(|it| it.file.clone());
        let text = tokens.or_else(|| self.content_hash());
        text.unwrap_or_else(|| self.hash().to_owned())
    }

    pub(super) fn is_parsed(&self) -> bool {
        self.fingerprints.get().is_some()
    }

    fn parse(&self) -> Option<Fingerprints> {
        self.language()?
            .fingerprints(&self.path, &self.marked_text()?)
    }

    pub(super) fn name_uses(&self) -> Option<&[NameUse]> {
        let read = || self.language()?.name_uses(&self.marked_text()?);
        self.name_uses.get_or_init(read).as_deref()
    }

    pub(super) fn language(&self) -> Option<Language> {
        // Bytes that are not valid text all decode alike, so a change among them would not show.
        let text = self.text().filter(|text| !text.had_errors)?;
        Language::of(&self.path, text)
    }

    /// The text with the file's hash after each line that was masked. A hidden value may have
    /// changed whenever the file has, and a fingerprint of the value itself could give it away.
    pub(super) fn marked_text(&self) -> Option<String> {
        let shown = self.text()?;
        // Its lines differ from the file's, and none is masked.
        if self.path.is_jupyter_notebook() {
            return Some(shown.to_string());
        }
        let whole = text::decode_source(&self.bytes)?.text;
        let mut written = whole.lines();
        let mut marked = String::with_capacity(shown.len());
        for line in shown.split_inclusive('\n') {
            let content = line.trim_end_matches('\n');
            let is_as_written = written.next() == Some(content);
            if is_as_written || content.is_empty() {
                marked.push_str(line);
            } else {
                marked.push_str(&format!("{content} #{}\n", self.hash()));
            }
        }
        Some(marked)
    }

    /// Whether each word of `symbol` stands in the file or its path. It needs no grammar.
    pub fn mentions(&self, symbol: &str) -> bool {
        let Some(content) = self.text() else {
            return true;
        };
        // It may be among the bytes that did not decode.
        if content.had_errors && !symbol.is_ascii() {
            return true;
        }
        let words: Vec<&str> = text::words(symbol).collect();
        let Some((last, qualifiers)) = words.split_last() else {
            return content.contains(symbol);
        };
        has_word(content, last)
            && qualifiers
                .iter()
                .all(|word| has_word(content, word) || has_word(self.path.as_str(), word))
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_word_char) && !text[at + word.len()..].starts_with(is_word_char)
    })
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
