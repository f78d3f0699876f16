//! The first step: from the index alone, which of the matching files are worth reading.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::Search;
use super::demotion::Demotion;
use super::named::NamedFiles;
use super::terms::Terms;
use crate::index::{FileId, Index, PerFile};

/// So many of the first pass's best are read, or half as many if the query names the first
/// outright. So are this many more of the files that the query or a note points at.
const READ_FILES: usize = 20;
/// So many more are read of those that were demoted, such as tests and documents.
const READ_EXTRAS: usize = 4;
/// So many more are read of those that hold every word.
const READ_WHOLE_MATCHES: usize = 12;
/// So many more are read of those whose commits match, chosen among this many.
const READ_FOR_COMMITS: usize = 3;
const WEIGHED_FOR_COMMITS: usize = 30;

pub struct Candidates {
    /// In the order of their ids.
    pub to_read: Vec<FileId>,
    /// Enough of the others to fill the pages that are wanted, best first.
    pub unread: Vec<ScoredFile>,
    /// How many files match in all.
    pub matching: usize,
    /// How many more would match, were they admitted.
    pub left_out: usize,
}

#[derive(Clone, Copy)]
pub struct ScoredFile {
    pub score: f32,
    pub file: FileId,
}

impl Candidates {
    pub fn choose(
        first_pass: &FirstPass,
        search: &Search,
        terms: &Terms,
        named: &NamedFiles,
    ) -> Candidates {
        let mut pointed_at: BTreeSet<FileId> =
            named.files().chain(search.noted.iter().copied()).collect();
        pointed_at.extend(first_pass.best_by_commits(search));
        let mut files = first_pass.matching_files(&pointed_at);
        let unfiltered = files.len();
        files.retain(|it| (search.admits)(it.file));
        let matching = files.len();
        let sorted =
            first_pass.put_best_first(&mut files, search.wanted.saturating_add(READ_FILES));

        let leading = if named.decides() {
            READ_FILES / 2
        } else {
            READ_FILES
        };
        let (leaders, rest) = files.split_at(leading.min(matching));
        let holding_all = terms.holding_all_words(search.query);
        let demoted = first_pass.best_before_demotion(rest, READ_EXTRAS);
        let whole_matches = first_pass.best_where(rest, READ_WHOLE_MATCHES, |file| {
            holding_all.binary_search(&file).is_ok()
        });
        let pointed = first_pass.best_where(rest, READ_FILES, |file| pointed_at.contains(&file));

        let chosen = [leaders, &demoted, &whole_matches, &pointed];
        let mut to_read: Vec<FileId> = chosen.into_iter().flatten().map(|it| it.file).collect();
        to_read.sort_unstable();
        to_read.dedup();
        files.truncate(sorted);
        files.retain(|it| to_read.binary_search(&it.file).is_err());
        Candidates {
            to_read,
            unread: files,
            matching,
            left_out: unfiltered - matching,
        }
    }
}

/// Every file's score by its terms.
pub struct FirstPass<'a> {
    index: &'a Index,
    plain: PerFile<f32>,
    demotion: Demotion,
}

impl<'a> FirstPass<'a> {
    pub fn new(index: &'a Index, plain: PerFile<f32>, demotion: Demotion) -> FirstPass<'a> {
        FirstPass {
            index,
            plain,
            demotion,
        }
    }

    /// Before any demotion.
    #[inline]
    pub fn plain_score(&self, file: FileId) -> f32 {
        self.plain[file]
    }

    #[inline]
    pub fn score(&self, file: FileId) -> f32 {
        self.plain[file] * self.demotion.factor(self.index.role(file))
    }

    /// A file that is pointed at matches even if it holds no term.
    fn matching_files(&self, pointed_at: &BTreeSet<FileId>) -> Vec<ScoredFile> {
        let mut files = Vec::new();
        for (file, &plain) in self.plain.iter() {
            if plain > 0.0 {
                let score = self.score(file);
                files.push(ScoredFile { score, file });
            }
        }
        for &file in pointed_at {
            let score = self.score(file);
            if score == 0.0 {
                files.push(ScoredFile { score, file });
            }
        }
        files
    }

    fn best_by_commits(&self, search: &Search) -> impl Iterator<Item = FileId> {
        let mut files: Vec<ScoredFile> = Vec::new();
        for path in search.messages.files() {
            let Some(file) = self.index.find(&path) else {
                continue;
            };
            if files.iter().all(|it| it.file != file) && (search.admits)(file) {
                let factor = self.demotion.factor(self.index.role(file));
                let score = search.messages.score(&path) * factor;
                files.push(ScoredFile { score, file });
            }
            if files.len() == WEIGHED_FOR_COMMITS {
                break;
            }
        }
        self.put_best_first(&mut files, READ_FOR_COMMITS);
        files.into_iter().take(READ_FOR_COMMITS).map(|it| it.file)
    }

    /// The best of those that were demoted, by the scores that they had before.
    fn best_before_demotion(&self, files: &[ScoredFile], count: usize) -> Vec<ScoredFile> {
        let mut demoted = Vec::new();
        for &ScoredFile { score, file } in files {
            let plain = self.plain[file];
            if score < plain {
                demoted.push(ScoredFile { score: plain, file });
            }
        }
        self.put_best_first(&mut demoted, count);
        demoted.truncate(count);
        demoted
    }

    fn best_where(
        &self,
        files: &[ScoredFile],
        count: usize,
        test: impl Fn(FileId) -> bool,
    ) -> Vec<ScoredFile> {
        let mut passing: Vec<_> = files.iter().copied().filter(|it| test(it.file)).collect();
        self.put_best_first(&mut passing, count);
        passing.truncate(count);
        passing
    }

    /// Sorts only so many, since a common word is in most files. Returns how many that is.
    fn put_best_first(&self, files: &mut [ScoredFile], count: usize) -> usize {
        let count = count.min(files.len());
        if count < files.len() {
            files.select_nth_unstable_by(count, |a, b| self.compare(a, b));
        }
        files[..count].sort_unstable_by(|a, b| self.compare(a, b));
        count
    }

    #[inline]
    fn compare(&self, a: &ScoredFile, b: &ScoredFile) -> Ordering {
        let index = self.index;
        b.score
            .total_cmp(&a.score)
            .then_with(|| index.path_order(a.file).cmp(index.path_order(b.file)))
    }
}
