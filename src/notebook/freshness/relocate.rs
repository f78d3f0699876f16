//! Looks for a file or symbol that is no longer where a note says. An answer must be the only one:
//! following the wrong copy would put a true-looking claim on code that nobody verified.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::{Checker, likeness};
use crate::index::{Field, FileId, Index};
use crate::lang::{Files, family};
use crate::notebook::Stamp;
use crate::notebook::stamp::Evidence;
use crate::repo::RepoPath;

/// The most files of each sort that are read in search of an edited copy.
const MAX_CANDIDATES: usize = 40;
/// An edited copy is within this factor of the size, give or take a few lines.
const SIZE_FACTOR: u32 = 3;
const SIZE_SLACK_BYTES: u32 = 400;

impl Checker<'_> {
    /// Where the file that was stamped at `path` is now.
    pub(super) fn renamed_to(&self, path: &RepoPath, stamp: &Stamp) -> Option<RepoPath> {
        let key = (path.clone(), stamp.hash.clone());
        if let Some(known) = self.renames.borrow().get(&key) {
            return known.clone();
        }
        let found = match &stamp.evidence {
            // One empty file is like any other.
            Some(evidence) if evidence.bytes == 0 => None,
            _ if !self.has_index() => return self.opened_copy(stamp),
            Some(evidence) => {
                let mut copies = without_twins(self.identical(path, evidence), evidence);
                if copies.is_empty() {
                    copies = without_twins(self.resembling(path, evidence), evidence);
                }
                only(copies)
            }
            None => only(self.with_hash(path, stamp)),
        };
        self.renames.borrow_mut().insert(key, found.clone());
        found
    }

    /// Among the files that were asked about, the one that has the stamped text or most of it.
    fn opened_copy(&self, stamp: &Stamp) -> Option<RepoPath> {
        let mut copies = self.opened.borrow().clone();
        copies.retain(|path| {
            let Some(source) = self.source(path) else {
                return false;
            };
            match &stamp.evidence {
                Some(evidence) if evidence.had_twin(path.as_str()) => false,
                Some(evidence) if source.has_most_of(&evidence.lines) => true,
                _ => source.is_as_stamped(stamp),
            }
        });
        only(copies)
    }

    /// The file that now defines a symbol which was at `path`: the one with the same code, or else
    /// the only new one.
    pub(super) fn symbol_moved_to(
        &self,
        name: &str,
        path: &RepoPath,
        evidence: &Evidence,
    ) -> Option<RepoPath> {
        let mut homes = self.defining(name, path);
        if !self.has_index() {
            homes = self.opened.borrow().clone();
            homes.retain(|other| other != path && family(other) == family(path));
        }
        let homes = without_twins(homes, evidence);
        let mut same = Vec::new();
        for home in homes.iter().take(MAX_CANDIDATES) {
            let source = self.source(home);
            let symbol = source.as_ref().and_then(|it| it.fingerprints()?.get(name));
            if symbol.map(|it| &it.print) == evidence.symbols.get(name) {
                same.push(home.clone());
            }
        }
        only(if same.is_empty() && self.has_index() {
            homes
        } else {
            same
        })
    }

    /// The other files of `path`'s language that define this qualified name.
    pub(super) fn defining(&self, name: &str, path: &RepoPath) -> Vec<RepoPath> {
        let Ok(index) = self.index.get() else {
            return Vec::new();
        };
        let mut homes = Vec::new();
        for file in index.files_with(Field::Symbols, name) {
            let other = index.path(file);
            if other == path || family(other) != family(path) {
                continue;
            }
            if name.contains('.') || index.symbols(file).iter().any(|it| it.qualified == name) {
                homes.push(other.clone());
            }
        }
        homes
    }

    fn identical(&self, path: &RepoPath, evidence: &Evidence) -> Vec<RepoPath> {
        let Ok(index) = self.index.get() else {
            return Vec::new();
        };
        let mut copies = Vec::new();
        for file in index.files() {
            let has_text = index.size(file) == evidence.bytes
                && index
                    .content_hash(file)
                    .is_some_and(|it| it.to_string() == evidence.text);
            if has_text && index.path(file) != path {
                copies.push(index.path(file).clone());
            }
        }
        copies
    }

    /// The other files that have the stamped text, or most of its lines.
    pub(super) fn resembling(&self, path: &RepoPath, evidence: &Evidence) -> Vec<RepoPath> {
        let Ok(index) = self.index.get() else {
            return Vec::new();
        };
        let candidates: Vec<&RepoPath> = edited_copy_candidates(index, path, evidence)
            .into_iter()
            .map(|file| index.path(file))
            .collect();
        let repo = index.repo();
        let mut found: BTreeSet<RepoPath> = candidates
            .into_par_iter()
            .filter(|other| {
                repo.text(other).is_some_and(|text| {
                    likeness::LineHashes::of(&text).have_most_of(&evidence.lines)
                })
            })
            .cloned()
            .collect();
        found.extend(self.identical(path, evidence));
        found.into_iter().collect()
    }

    /// For a stamp of the npm tool, which tells only the hash of the bytes.
    fn with_hash(&self, path: &RepoPath, stamp: &Stamp) -> Vec<RepoPath> {
        let Ok(index) = self.index.get() else {
            return Vec::new();
        };
        let files = index
            .files()
            .filter(|&file| index.size(file) > 0)
            .map(|file| index.path(file));
        let same_sort: Vec<&RepoPath> = files
            .filter(|other| other.extension() == path.extension())
            .collect();
        let repo = index.repo();
        same_sort
            .into_par_iter()
            .filter(|other| repo.read(other).is_ok_and(|bytes| stamp.is_of(&bytes)))
            .cloned()
            .collect()
    }
}

/// Files of a like size that share the name or the most symbols; with no symbols, those nearest in
/// size.
fn edited_copy_candidates(index: &Index, path: &RepoPath, evidence: &Evidence) -> BTreeSet<FileId> {
    let sizes = evidence.bytes / SIZE_FACTOR
        ..=evidence
            .bytes
            .saturating_mul(SIZE_FACTOR)
            .saturating_add(SIZE_SLACK_BYTES);
    let mut shared_symbols: HashMap<FileId, usize> = HashMap::new();
    for file in evidence
        .symbols
        .keys()
        .flat_map(|name| index.files_with(Field::Symbols, name))
    {
        *shared_symbols.entry(file).or_default() += 1;
    }
    let mut by_size: Vec<FileId> = index
        .files()
        .filter(|&file| sizes.contains(&index.size(file)))
        .filter(|&file| index.path(file) != path && is_same_sort(path, index.path(file)))
        .collect();
    by_size.sort_by_key(|&file| index.size(file).abs_diff(evidence.bytes));
    let mut by_symbols: Vec<FileId> = by_size
        .iter()
        .copied()
        .filter(|file| evidence.symbols.is_empty() || shared_symbols.contains_key(file))
        .collect();
    by_symbols.sort_by_key(|file| std::cmp::Reverse(shared_symbols.get(file)));
    let namesakes = by_size
        .into_iter()
        .filter(|&file| index.path(file).name() == path.name());
    namesakes
        .take(MAX_CANDIDATES)
        .chain(by_symbols.into_iter().take(MAX_CANDIDATES))
        .collect()
}

fn is_same_sort(path: &RepoPath, other: &RepoPath) -> bool {
    other.extension() == path.extension()
        || family(path).is_some_and(|own| family(other) == Some(own))
}

fn without_twins(mut paths: Vec<RepoPath>, evidence: &Evidence) -> Vec<RepoPath> {
    paths.retain(|path| !evidence.had_twin(path.as_str()));
    paths
}

fn only(mut found: Vec<RepoPath>) -> Option<RepoPath> {
    if found.len() == 1 { found.pop() } else { None }
}
