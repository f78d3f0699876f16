//! Where a note's address applies, as few files and folders, so that a page needs no globs.

use std::collections::{BTreeSet, HashMap};

use crate::index::Index;
use crate::notebook::Note;
use crate::repo::RepoPath;

pub struct Reach<'a> {
    files: Vec<&'a RepoPath>,
    files_below: HashMap<&'a str, usize>,
}

impl<'a> Reach<'a> {
    pub fn new(index: &'a Index) -> Reach<'a> {
        let files: Vec<&RepoPath> = index.files().map(|file| index.path(file)).collect();
        Reach {
            files_below: count_by_folder(&files),
            files,
        }
    }

    /// A folder stands for its files if the address takes in all of them.
    pub fn of(&self, note: &Note) -> BTreeSet<String> {
        if note.applies_to.is_empty() {
            return BTreeSet::new();
        }
        let address = note.address();
        let mut matched = self.files.clone();
        matched.retain(|path| address.takes_in(path));
        let matched_below = count_by_folder(&matched);
        let mut places = BTreeSet::new();
        for path in matched {
            let whole = folders_of(path).find(|it| matched_below[it] == self.files_below[it]);
            places.insert(whole.unwrap_or(path.as_str()));
        }
        places.into_iter().map(str::to_owned).collect()
    }
}

fn count_by_folder<'a>(files: &[&'a RepoPath]) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    for folder in files.iter().flat_map(|path| folders_of(path)) {
        *counts.entry(folder).or_default() += 1;
    }
    counts
}

/// Each with its slash, the outermost first.
fn folders_of(path: &RepoPath) -> impl Iterator<Item = &str> {
    let path = path.as_str();
    path.match_indices('/').map(|(at, _)| &path[..=at])
}
