//! The static index: one entry for each file, kept equal to the working tree by whoever opens it.

mod build;
mod bundle;
mod cache;
mod compaction;
mod document;
mod history;
mod keys;
mod lazy;
mod links;
mod lookup;
mod manifest;
mod query;
mod rank;
mod refresh;
mod role;
mod segment;
mod spelling;

use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;

use crate::lang::{Facts, Files, Language, Symbol, bare_name};
use crate::repo::{Repo, RepoPath, TreeFile, Unlisted};
pub use document::{ContentHash, Field};
pub use history::History;
pub use lazy::{LazyIndex, Patience};
pub use links::{Basis, Caller, FileFacts, Links, SymbolId, flow};
use lookup::Lookup;
use manifest::{Content, Entry, Location};
pub use query::{Query, Word};
pub use rank::{Line, Match, Ranking, Reader, Reading, Search, Signals, Standing, idf};
pub use refresh::{Progress, Quiet};
pub use role::Role;
use segment::Segment;

/// A file's position in one opened index. It means nothing to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

pub struct Index {
    repo: Repo,
    files: Vec<TreeFile>,
    entries: Vec<Entry>,
    segments: Vec<Segment>,
    /// For each segment, the file of each document; `None` where the file has since changed or gone.
    owners: Vec<Vec<Option<FileId>>>,
    by_path: OnceLock<Lookup>,
    by_bare_name: OnceLock<Lookup>,
    unlisted: Unlisted,
    pub upkeep: Upkeep,
}

/// What it took to bring the index up to date.
#[derive(Debug, Default)]
pub struct Upkeep {
    pub files_indexed: usize,
    /// Why the changes are held in memory only.
    pub save_error: Option<String>,
}

/// What a search did not look into.
#[derive(Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    pub binary: usize,
    /// Found by path only.
    pub too_large: usize,
    /// Links, pipes, names that are not UTF-8, and what could not be read.
    pub other: usize,
}

/// A clause to end a sentence with; empty if nothing was skipped.
impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kinds = [(self.binary, "binary"), (self.too_large, "too large"), (self.other, "links or unreadable")];
        let listed: Vec<String> =
            kinds.iter().filter(|(count, _)| *count > 0).map(|(count, kind)| format!("{count} {kind}")).collect();
        if listed.is_empty() { Ok(()) } else { write!(f, "; skipped {}", listed.join(", ")) }
    }
}

impl Index {
    /// The index of the tree as it is at this moment. `cache` is where it is kept between calls.
    pub fn open(repo: &Repo, cache: &Path, progress: &dyn Progress) -> Result<Index> {
        refresh::open(repo, cache, progress)
    }

    /// The same, for callers that cannot wait: `None` if more than a few files would have to be indexed.
    pub fn open_if_quick(repo: &Repo, cache: &Path) -> Option<Index> {
        refresh::open_if_quick(repo, cache)
    }

    pub fn path(&self, file: FileId) -> &RepoPath {
        &self.files[file.0 as usize].path
    }

    pub fn find(&self, path: &RepoPath) -> Option<FileId> {
        let lookup =
            self.by_path.get_or_init(|| Lookup::new(self.files().map(|file| (self.path(file).as_str(), file))));
        lookup.candidates(path.as_str()).find(|&file| self.path(file) == path)
    }

    /// Every file that a search can find.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.entries.len() as u32).map(FileId).filter(|&file| self.entry(file).location.is_some())
    }

    pub fn role(&self, file: FileId) -> Role {
        self.entry(file).role
    }

    pub fn language(&self, file: FileId) -> Option<Language> {
        self.entry(file).language
    }

    pub fn size(&self, file: FileId) -> u32 {
        self.entry(file).bytes
    }

    pub fn content_hash(&self, file: FileId) -> Option<ContentHash> {
        match self.entry(file).content {
            Content::Text(hash) => Some(hash),
            _ => None,
        }
    }

    /// As it may be shown; empty if it cannot be read.
    pub fn text(&self, file: FileId) -> String {
        self.repo.text(self.path(file)).unwrap_or_default()
    }

    pub fn facts(&self, file: FileId) -> Facts {
        self.stored(file)
    }

    /// Cheaper than all the facts, of which they are the first.
    pub fn symbols(&self, file: FileId) -> Vec<Symbol> {
        self.stored(file)
    }

    fn stored<T: serde::de::DeserializeOwned + Default>(&self, file: FileId) -> T {
        let stored = |at: Location| self.segments[at.segment as usize].stored(at.doc);
        self.entry(file).location.and_then(stored).unwrap_or_default()
    }

    /// The files whose `field` holds `term`, in order, each with how often it does.
    pub fn postings(&self, field: Field, term: &str) -> Vec<(FileId, u32)> {
        let mut found = Vec::new();
        for (segment, owners) in self.segments.iter().zip(&self.owners) {
            segment.for_each_posting(field, term, |doc, count| {
                found.extend(owners.get(doc as usize).copied().flatten().map(|file| (file, count)));
            });
        }
        found.sort_unstable();
        found
    }

    pub fn files_with(&self, field: Field, term: &str) -> impl Iterator<Item = FileId> + use<> {
        self.postings(field, term).into_iter().map(|(file, _)| file)
    }

    pub fn skipped(&self) -> Skipped {
        let count = |content: Content| self.entries.iter().filter(|entry| entry.content == content).count();
        Skipped {
            binary: count(Content::Binary) + self.unlisted.binary,
            too_large: count(Content::TooLarge),
            other: count(Content::Unreadable) + self.unlisted.odd,
        }
    }

    fn entry(&self, file: FileId) -> &Entry {
        &self.entries[file.0 as usize]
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
        let name_of = |file: FileId| bare_name(self.path(file).name());
        let lookup = self.by_bare_name.get_or_init(|| Lookup::new(self.files().map(|file| (name_of(file), file))));
        let name = bare_name(file_name);
        lookup.candidates(name).filter(|&file| name_of(file) == name).map(|file| self.path(file)).collect()
    }
}

#[cfg(test)]
mod tests;
