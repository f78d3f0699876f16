//! Orders files for a query in two passes. The index scores every file by its terms; the best few
//! are then read, and ordered by what that shows. `docs/navigation.md` explains both.

mod named;
mod reading;
mod signals;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use crate::index::{FileId, Index, Query, Role};
use named::Named;
pub use reading::{Line, Reader, Reading};
pub use signals::Signals;
pub use terms::Terms;

const DEMOTION: f32 = 0.5;
/// So many of the first pass's best are read, or half as many if the query names the first
/// outright. So are this many more of the files that the query or a note points at.
const READ_FILES: usize = 20;
/// So many more are read of those that were demoted, such as tests and documents.
const READ_EXTRAS: usize = 4;
/// So many more are read of those that hold every word.
const READ_WHOLE_MATCHES: usize = 12;
/// A longer query is no message.
const MAX_QUOTED_WORDS: usize = 60;

/// Which files rank below plain source.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    TestsLower,
    TestsLevel,
}

pub struct Search<'a> {
    pub query: &'a Query,
    pub standing: Standing,
    pub admits: &'a (dyn Fn(FileId) -> bool + Sync),
    /// How many of the best matches are wanted.
    pub wanted: usize,
    /// Files whose notes go by a name that the query uses.
    pub noted: &'a [FileId],
}

pub struct Ranking {
    /// Best first; ties go by path.
    pub matches: Vec<Match>,
    /// How many files match in all.
    pub matching: usize,
    /// How many more would match, were they admitted.
    pub left_out: usize,
    pub terms: Terms,
    pub readings: BTreeMap<FileId, Reading>,
    pub reader: Reader,
    named: Named,
}

#[derive(Debug, Clone)]
pub struct Match {
    pub file: FileId,
    pub score: f32,
    /// For the files that were read.
    pub signals: Option<Box<Signals>>,
}

/// A file's role, less what the query asks for.
#[derive(Clone, Copy)]
struct Wanted {
    tests: bool,
    docs: bool,
}

impl Wanted {
    #[inline]
    fn role(self, role: Role) -> Role {
        let is_wanted_doc = self.docs && role.is_doc;
        Role {
            is_test: role.is_test && !self.tests,
            is_doc: role.is_doc && !self.docs,
            is_code: role.is_code || is_wanted_doc,
            ..role
        }
    }

    #[inline]
    fn demotions(self, role: Role) -> u8 {
        let role = self.role(role);
        u8::from(role.is_test) + u8::from(role.is_doc | role.is_derived) + u8::from(!role.is_code)
    }

    #[inline]
    fn is_source(self, role: Role) -> bool {
        self.demotions(role) == 0
    }

    #[inline]
    fn factor(self, role: Role) -> f32 {
        (0..self.demotions(role)).map(|_| DEMOTION).product()
    }
}

impl Ranking {
    pub fn new(index: &Index, search: &Search) -> Ranking {
        let query = search.query;
        let wanted = Wanted {
            tests: search.standing == Standing::TestsLevel,
            docs: query.is_about_docs(),
        };
        let terms = Terms::gather(index, query, |role| wanted.is_source(role));
        let (plain, named) = (terms.scores(index, query), Named::find(index, query));
        let first_pass = |file: FileId| plain[file.0 as usize] * wanted.factor(index.role(file));
        let pointed_at: BTreeSet<FileId> =
            named.files().chain(search.noted.iter().copied()).collect();

        let scored = (0..)
            .map(FileId)
            .zip(&plain)
            .filter(|(_, score)| **score > 0.0)
            .map(|(file, _)| file);
        let unscored = pointed_at
            .iter()
            .copied()
            .filter(|&file| first_pass(file) == 0.0);
        let mut files: Vec<(f32, FileId)> = scored
            .chain(unscored)
            .map(|file| (first_pass(file), file))
            .collect();
        let left_out = files
            .extract_if(.., |(_, file)| !(search.admits)(*file))
            .count();
        let best = if named.decides() {
            READ_FILES / 2
        } else {
            READ_FILES
        };
        let in_order = put_best_first(index, &mut files, search.wanted.saturating_add(READ_FILES));
        let rest = &files[best.min(files.len())..];
        let best_where = |test: &dyn Fn(FileId) -> bool, count: usize| {
            let mut passing: Vec<_> = rest
                .iter()
                .copied()
                .filter(|&(_, file)| test(file))
                .collect();
            let count = put_best_first(index, &mut passing, count);
            passing.into_iter().take(count).map(|(_, file)| file)
        };
        let held_back = rest
            .iter()
            .filter(|&&(score, file)| score < plain[file.0 as usize]);
        let mut demoted: Vec<_> = held_back
            .map(|&(_, file)| (plain[file.0 as usize], file))
            .collect();
        put_best_first(index, &mut demoted, READ_EXTRAS);
        let (present, absent): (Vec<_>, Vec<_>) = query
            .words
            .iter()
            .partition(|word| terms.files_holding(word) > 0);
        let is_quotable = |pair: &&[String]| {
            !absent
                .iter()
                .any(|word| pair.contains(&word.text.to_lowercase()))
        };
        let quotable_pairs = if query.phrase.len() > MAX_QUOTED_WORDS {
            query.phrase.len()
        } else {
            query.phrase.windows(2).filter(is_quotable).count()
        };
        let holding_all = if present.len() > 1 {
            terms.holding_all(&present)
        } else {
            Vec::new()
        };
        let mut read: Vec<FileId> = (files
            .iter()
            .take(best)
            .chain(demoted.iter().take(READ_EXTRAS))
            .map(|&(_, file)| file))
        .chain(best_where(
            &|file| holding_all.binary_search(&file).is_ok(),
            READ_WHOLE_MATCHES,
        ))
        .chain(best_where(&|file| pointed_at.contains(&file), READ_FILES))
        .collect();
        read.sort_unstable();
        read.dedup();

        let reader = Reader::new(query, &terms);
        let context = signals::Context {
            index,
            search,
            wanted,
            terms: &terms,
            named: &named,
            plain: &plain,
            reader: &reader,
            quotable_pairs,
        };
        let (folders, readings) = rayon::join(
            || context.folder_rarities(&read),
            || reader.read_all(index, &read),
        );
        let mut matches = ordered(index, &named, context.signals(&readings, &folders));
        // The rest keep their order, below the least of those that were read.
        let mut unread = files[..in_order]
            .iter()
            .map(|&(_, file)| file)
            .filter(|file| !readings.contains_key(file))
            .peekable();
        let scale = matches
            .last()
            .zip(unread.peek())
            .map_or(0.0, |(least, &next)| {
                least.score / first_pass(next).max(1e-6)
            });
        matches.extend(unread.map(|file| Match {
            file,
            score: first_pass(file) * scale * 0.99,
            signals: None,
        }));
        Ranking {
            left_out,
            matching: files.len(),
            matches,
            terms,
            readings,
            reader,
            named,
        }
    }

    /// The lines of a file that the query names, as a stack trace does.
    pub fn lines_named(&self, file: FileId) -> &[u32] {
        self.named
            .mentions
            .get(&file)
            .map_or(&[], |mention| &mention.lines)
    }
}

/// Sorts only so many, since a common word is in most files. Returns how many that is.
fn put_best_first(index: &Index, scored: &mut [(f32, FileId)], count: usize) -> usize {
    let order = |a: &(f32, FileId), b: &(f32, FileId)| {
        b.0.total_cmp(&a.0)
            .then_with(|| index.path_order(a.1).cmp(index.path_order(b.1)))
    };
    let count = count.min(scored.len());
    if count < scored.len() {
        scored.select_nth_unstable_by(count, order);
    }
    scored[..count].sort_unstable_by(order);
    count
}

/// What the query names outright comes first. The best file scores 100.
fn ordered(index: &Index, named: &Named, signals: Vec<(FileId, Signals)>) -> Vec<Match> {
    let mut all: Vec<_> = signals
        .into_iter()
        .map(|(file, signals)| (named.tier(file), signals.total(), file, signals))
        .collect();
    all.sort_by(|a, b| {
        b.0.cmp(&a.0)
            .then(b.1.total_cmp(&a.1))
            .then_with(|| index.path(a.2).cmp(index.path(b.2)))
    });
    let (mut score, mut previous) = (100.0, all.first().map_or(0.0, |best| best.1));
    let scored = |(_, total, file, signals): (u8, f32, FileId, Signals)| {
        score *= ((total - std::mem::replace(&mut previous, total)).min(0.0) / 2.0).exp();
        Match {
            file,
            score,
            signals: Some(Box::new(signals)),
        }
    };
    all.into_iter().map(scored).collect()
}

#[cfg(test)]
mod tests;
