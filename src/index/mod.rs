//! The static index: one entry for each file, kept equal to the working tree by whoever opens it.

mod borrowing;
mod build;
mod cache;
mod compaction;
mod document;
mod entry;
mod glance;
pub mod keeper_protocol;
pub mod keys;
mod lazy;
mod lookup;
mod manifest;
mod per_file;
mod query;
mod refresh;
mod role;
mod segment;
mod skipped;
mod spelling;
pub mod stored_facts;
mod stored_index;

use std::sync::OnceLock;

use anyhow::Result;
use bytes::Bytes;

use crate::lang::{Files, Language, Symbol, bare_name};
use crate::repo::{ConfinedPath, FileText, Repo, RepoPath};
use crate::store;
pub use document::{ContentHash, Field};
use entry::{Content, ManifestEntry};
pub use glance::{Glance, Holders};
pub use lazy::{LazyIndex, Patience};
use manifest::Manifest;
pub use per_file::PerFile;
pub use query::{Query, Term, Word};
pub use refresh::Progress;
#[cfg(any(target_os = "linux", test))]
pub use refresh::Quiet;
pub use role::Role;
use segment::Segment;
pub use skipped::Skipped;
use stored_facts::Part;
pub use stored_index::StoredIndex;

/// Paths are made for so many neighbouring files at once, when one is first asked for.
const PATHS_AT_ONCE: usize = 16;

/// A file's position in one opened index. It means nothing to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

pub struct Index {
    repo: Repo,
    manifest: Manifest,
    segments: Vec<Segment>,
    paths: Vec<OnceLock<Box<[RepoPath]>>>,
    pub refresh: RefreshReport,
}

/// What it took to bring the index up to date.
#[derive(Debug, Default)]
pub struct RefreshReport {
    pub files_indexed: usize,
    /// Why the changes are held in memory only.
    pub save_error: Option<String>,
}

impl Index {
    /// The index of the tree as it is at this moment. `cache` is where it is kept between calls.
    #[cfg(any(target_os = "linux", test))]
    pub fn open(repo: &Repo, cache: &ConfinedPath, progress: &dyn Progress) -> Result<Index> {
        Index::open_beside(repo, cache, &Vec::new, progress)
    }

    /// The same. A first build starts from one of the caches that `siblings` gives.
    fn open_beside(
        repo: &Repo,
        cache: &ConfinedPath,
        siblings: &dyn Fn() -> Vec<ConfinedPath>,
        progress: &dyn Progress,
    ) -> Result<Index> {
        refresh::open_if_vouched_for(repo, cache)
            .map_or_else(|| refresh::open(repo, cache, siblings, progress), Ok)
    }

    /// The same, for callers that cannot wait: `None` if more than a few files would have to be
    /// indexed.
    pub fn open_if_quick(repo: &Repo, cache: &ConfinedPath) -> Option<Index> {
        refresh::open_if_vouched_for(repo, cache).or_else(|| refresh::open_if_quick(repo, cache))
    }

    fn new(
        repo: &Repo,
        manifest: Manifest,
        segments: Vec<Segment>,
        refresh: RefreshReport,
    ) -> Index {
        let paths = (0..manifest.len().div_ceil(PATHS_AT_ONCE))
            .map(|_| OnceLock::new())
            .collect();
        Index {
            repo: repo.clone(),
            manifest,
            segments,
            paths,
            refresh,
        }
    }

    pub fn path(&self, file: FileId) -> &RepoPath {
        let group = file.0 as usize / PATHS_AT_ONCE;
        let paths = self.paths[group].get_or_init(|| self.paths_of_group(group));
        &paths[file.0 as usize % PATHS_AT_ONCE]
    }

    fn paths_of_group(&self, group: usize) -> Box<[RepoPath]> {
        let start = group * PATHS_AT_ONCE;
        let end = self.manifest.len().min(start + PATHS_AT_ONCE);
        (start..end)
            .map(|file| String::from_utf8_lossy(self.manifest.path(FileId(file as u32))))
            .map(|path| RepoPath::listed(path.into()))
            .collect()
    }

    /// Sorts as the path does, at no cost.
    pub fn path_order(&self, file: FileId) -> &[u8] {
        self.manifest.path(file)
    }

    pub fn find(&self, path: &RepoPath) -> Option<FileId> {
        self.manifest
            .find(path.as_str())
            .filter(|&file| self.entry(file).location.is_some())
    }

    /// Every file that a search can find.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.manifest
            .files()
            .filter(|&file| self.entry(file).location.is_some())
    }

    /// The files that may be text and could not be read as such: those that could not be opened,
    /// and source files that are not text in any encoding that is read.
    pub fn unread_files(&self) -> impl Iterator<Item = FileId> {
        self.manifest
            .files()
            .filter(|&file| match self.entry(file).content {
                Content::Unreadable => true,
                Content::Binary => Language::of(self.path(file), "").is_some(),
                _ => false,
            })
    }

    /// How many of them pass a test.
    pub fn count_files(&self, test: impl Fn(Role, Option<Language>) -> bool) -> usize {
        self.manifest
            .head
            .census
            .iter()
            .filter(|row| test(row.role, row.language))
            .map(|row| row.files)
            .sum()
    }

    /// Tells its manifest from any other.
    pub fn seal(&self) -> String {
        self.manifest.seal_text()
    }

    #[inline]
    pub fn role(&self, file: FileId) -> Role {
        self.entry(file).role
    }

    #[inline]
    pub fn language(&self, file: FileId) -> Option<Language> {
        self.entry(file).language
    }

    pub fn size(&self, file: FileId) -> u32 {
        self.entry(file).bytes
    }

    pub fn content_hash(&self, file: FileId) -> Option<ContentHash> {
        match self.entry(file).content {
            Content::Text(hash) | Content::NotUtf8(hash) => Some(hash),
            _ => None,
        }
    }

    pub fn is_fenced(&self, file: FileId) -> bool {
        self.entry(file).content == Content::Fenced
    }

    pub fn is_utf8(&self, file: FileId) -> bool {
        !matches!(self.entry(file).content, Content::NotUtf8(_))
    }

    /// What the offsets of its facts count in. Empty if it cannot be read.
    pub fn text(&self, file: FileId) -> FileText {
        self.repo
            .text_of_listed(self.path(file))
            .unwrap_or_default()
    }

    pub fn symbols(&self, file: FileId) -> Vec<Symbol> {
        store::decode(&self.stored(file, Part::Symbols))
    }

    /// One part of its facts, still encoded. Empty for a file that is not searched.
    pub fn stored(&self, file: FileId, part: Part) -> Bytes {
        let Some(at) = self.entry(file).location else {
            return Bytes::new();
        };
        self.segments[at.segment as usize].stored(at.doc, part)
    }

    /// The files whose `field` holds `term`, in order, each with how often it does.
    pub fn postings(&self, field: Field, term: &str) -> Vec<(FileId, u32)> {
        let mut found = Vec::new();
        for number in 0..self.segments.len() {
            found.extend(self.postings_in(number, field, term));
        }
        // Each segment's are in order already, which the stable sort makes use of.
        found.sort_by_key(|&(file, _)| file);
        found
    }

    /// The same at less cost, for counting. Their order depends on how the index came to be.
    pub fn unordered_postings(
        &self,
        field: Field,
        term: &str,
    ) -> impl Iterator<Item = (FileId, u32)> {
        (0..self.segments.len()).flat_map(move |number| self.postings_in(number, field, term))
    }

    /// Without those of documents whose file has since changed or gone.
    #[inline]
    fn postings_in(
        &self,
        segment: usize,
        field: Field,
        term: &str,
    ) -> impl Iterator<Item = (FileId, u32)> {
        self.segments[segment]
            .postings(field, term)
            .filter_map(move |(doc, count)| Some((self.manifest.owner(segment, doc)?, count)))
    }

    pub fn files_with(&self, field: Field, term: &str) -> impl Iterator<Item = FileId> + use<> {
        self.postings(field, term).into_iter().map(|(file, _)| file)
    }

    /// How many terms a file has.
    #[inline]
    pub fn length(&self, file: FileId) -> u32 {
        self.entry(file).terms
    }

    pub fn total_length(&self) -> u64 {
        self.manifest.head.total_terms
    }

    /// How many of its lines open a condition or a loop.
    pub fn branches(&self, file: FileId) -> u16 {
        self.entry(file).branches
    }

    /// One more than the highest file id.
    pub fn capacity(&self) -> usize {
        self.manifest.len()
    }

    pub fn skipped(&self) -> Skipped {
        self.manifest.head.skipped.clone()
    }

    #[inline(always)]
    fn entry(&self, file: FileId) -> ManifestEntry {
        self.manifest.entry(file)
    }
}

impl Files for Index {
    fn repo(&self) -> &Repo {
        &self.repo
    }

    fn contains(&self, path: &RepoPath) -> bool {
        self.find(path).is_some()
    }

    fn namesakes(&self, file_name: &str) -> Vec<&RepoPath> {
        let name = bare_name(file_name);
        self.manifest
            .by_bare_name
            .candidates(name)
            .map(|file| self.path(file))
            .filter(|path| bare_name(path.name()) == name)
            .collect()
    }
}

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
