//! Orders files for a query in two passes. The index scores every file by its terms; the best few are
//! then read, and ordered by what that shows. `docs/navigation.md` explains both.

mod named;
mod reading;
mod signals;
mod terms;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::query::Query;
use super::{FileId, Index, Role};
use named::Named;
pub use reading::{Line, Reader, Reading};
pub use signals::Signals;
pub use terms::{Terms, idf};

const DEMOTION: f32 = 0.5;
/// So many of the first pass's best are read, or half as many if the query names the first outright.
const READ_FILES: usize = 20;
/// As are so many of the best tests and documents, of the files that hold every word, and of those that are named.
const READ_EXTRAS: usize = 4;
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
    pub admits: &'a dyn Fn(FileId) -> bool,
    /// Files whose notes go by a name that the query uses.
    pub noted: &'a [FileId],
}

pub struct Ranking {
    /// Best first; ties go by path.
    pub matches: Vec<Match>,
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
    fn role(self, role: Role) -> Role {
        let is_wanted_doc = self.docs && role.is_doc;
        Role {
            is_test: role.is_test && !self.tests,
            is_doc: role.is_doc && !self.docs,
            is_code: role.is_code || is_wanted_doc,
            ..role
        }
    }

    fn is_source(self, role: Role) -> bool {
        self.factor(role) == 1.0
    }

    fn factor(self, role: Role) -> f32 {
        let role = self.role(role);
        let demotions = [role.is_test, role.is_doc || role.is_derived, !role.is_code];
        demotions.into_iter().filter(|&applies| applies).map(|_| DEMOTION).product()
    }
}

impl Ranking {
    pub fn new(index: &Index, search: &Search) -> Ranking {
        let query = search.query;
        let wanted = Wanted { tests: search.standing == Standing::TestsLevel, docs: query.is_about_docs() };
        let terms = Terms::gather(index, query, |file| wanted.is_source(index.role(file)));
        let (plain, named) = (terms.scores(index, query), Named::find(index, query));
        let demoted_scores: Vec<f32> =
            plain.iter().zip(&index.entries).map(|(score, entry)| score * wanted.factor(entry.role)).collect();
        let first_pass = |file: FileId| demoted_scores[file.0 as usize];
        let is_pointed_at = |file: FileId| named.files().any(|it| it == file) || search.noted.contains(&file);

        let mut files: Vec<FileId> = index.files().filter(|&file| first_pass(file) > 0.0).collect();
        files.extend(named.files().chain(search.noted.iter().copied()).filter(|&file| first_pass(file) == 0.0));
        files.sort_unstable_by(|&a, &b| {
            first_pass(b).total_cmp(&first_pass(a)).then_with(|| index.path(a).cmp(index.path(b)))
        });
        files.dedup();
        let matching = files.len();
        files.retain(|&file| (search.admits)(file));

        let best = if named.decides() { READ_FILES / 2 } else { READ_FILES };
        let rest = || files.iter().copied().skip(best);
        let mut demoted: Vec<FileId> = rest().filter(|&file| first_pass(file) < plain[file.0 as usize]).collect();
        demoted.sort_by(|a, b| plain[b.0 as usize].total_cmp(&plain[a.0 as usize]));
        let (present, absent): (Vec<_>, Vec<_>) = query.words.iter().partition(|word| terms.files_holding(word) > 0);
        let is_quotable = |pair: &&[String]| !absent.iter().any(|word| pair.contains(&word.text.to_lowercase()));
        let quotable_pairs = if query.phrase.len() > MAX_QUOTED_WORDS {
            query.phrase.len()
        } else {
            query.phrase.windows(2).filter(is_quotable).count()
        };
        let holds_all = |&file: &FileId| present.len() > 1 && present.iter().all(|word| terms.holds(file, word));
        let mut read: Vec<FileId> = (files.iter().copied().take(best))
            .chain(demoted.into_iter().take(READ_EXTRAS))
            .chain(rest().filter(holds_all).take(READ_WHOLE_MATCHES))
            .chain(rest().filter(|&file| is_pointed_at(file)).take(READ_FILES))
            .collect();
        read.sort_unstable();
        read.dedup();

        let reader = Reader::new(query, &terms);
        let readings: BTreeMap<FileId, Reading> = read
            .par_iter()
            .map_init(Default::default, |known, &file| (file, reader.read(index, file, known)))
            .collect();
        let context = signals::Context {
            index,
            search,
            wanted,
            terms: &terms,
            named: &named,
            plain: &plain,
            demoted: &demoted_scores,
            reader: &reader,
            quotable_pairs,
        };
        let mut matches = ordered(index, &named, context.signals(&readings));
        // The rest keep their order, below the least of those that were read.
        let mut unread = files.iter().copied().filter(|file| !readings.contains_key(file)).peekable();
        let scale =
            matches.last().zip(unread.peek()).map_or(0.0, |(least, &next)| least.score / first_pass(next).max(1e-6));
        matches.extend(unread.map(|file| Match { file, score: first_pass(file) * scale * 0.99, signals: None }));
        Ranking { left_out: matching - files.len(), matches, terms, readings, reader, named }
    }

    /// The lines of a file that the query names, as a stack trace does.
    pub fn lines_named(&self, file: FileId) -> &[u32] {
        self.named.mentions.get(&file).map_or(&[], |mention| &mention.lines)
    }
}

/// What the query names outright comes first. The best file scores 100.
fn ordered(index: &Index, named: &Named, signals: Vec<(FileId, Signals)>) -> Vec<Match> {
    let mut all: Vec<_> =
        signals.into_iter().map(|(file, signals)| (named.tier(file), signals.total(), file, signals)).collect();
    all.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then_with(|| index.path(a.2).cmp(index.path(b.2))));
    let (mut score, mut previous) = (100.0, all.first().map_or(0.0, |best| best.1));
    let scored = |(_, total, file, signals): (u8, f32, FileId, Signals)| {
        score *= ((total - std::mem::replace(&mut previous, total)).min(0.0) / 2.0).exp();
        Match { file, score, signals: Some(Box::new(signals)) }
    };
    all.into_iter().map(scored).collect()
}
