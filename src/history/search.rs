//! The messages of a file's commits as a second text of that file. A file gains by each term that
//! its commits use more often than commits at large do, and loses by each that they use less, so
//! that being changed often is worth nothing by itself.

use super::{Commit, History, words};
use crate::index::Query;
use crate::repo::RepoPath;

/// Added to a count and to its expectation, so that one commit proves little.
const SMOOTHING: f32 = 0.5;
/// A message of this many terms holds twice as many of a query's by chance as a short one.
const LONG_MESSAGE_TERMS: f32 = 60.0;
/// A second commit is shown if it matches this nearly as well as the first.
const SECOND_BEST_SHARE: f32 = 0.75;
const FILTER_BITS: usize = 1 << 14;

#[derive(Default)]
pub struct MessageMatches {
    history: History,
    terms: Vec<TermCounts>,
    /// For each file, the sum of its shares of commits.
    activity: Vec<f32>,
    /// Those that hold every word, or ones so rare that no commit would by chance. Best first.
    commits: Vec<MatchingCommit>,
    /// Sums over terms are divided by it, so that long and short queries compare.
    query_length: f32,
}

struct TermCounts {
    weight: f32,
    /// The share of all activity that has the term.
    rate: f32,
    /// The activity that has it, by file and in their order.
    files: Vec<(u32, f32)>,
}

struct MatchingCommit {
    position: usize,
    score: f32,
}

impl MessageMatches {
    pub fn new(history: History, query: &Query) -> MessageMatches {
        if history.is_empty() {
            return MessageMatches::default();
        }
        let holding = commits_holding(&history, query);
        let mut activity = vec![0.0; history.columns.count_paths()];
        let mut total = 0.0;
        for position in 0..history.len() {
            let (files, share) = history.shares_of(position);
            for &file in files {
                activity[file as usize] += share;
            }
            total += share * files.len() as f32;
        }
        let mut terms = Vec::new();
        let mut squares = 0.0;
        let mut sums = vec![0.0; activity.len()];
        for (term, positions) in query.terms.iter().zip(&holding) {
            squares += (term.weight * rarity(positions.len(), history.len())).powi(2);
            let files = history.activity_in(positions, &mut sums);
            if !files.is_empty() {
                // By commits, since the files' numbers depend on how the history came to be.
                let shares = positions.iter().map(|&it| history.shares_of(it as usize));
                let own: f32 = shares
                    .map(|(files, share)| share * files.len() as f32)
                    .sum();
                terms.push(TermCounts {
                    weight: term.weight,
                    rate: own / total,
                    files,
                });
            }
        }
        MessageMatches {
            commits: matching_commits(&history, query, &holding),
            history,
            terms,
            activity,
            query_length: f32::sqrt(squares).max(1.0),
        }
    }

    /// 0 for a file without history.
    pub fn score(&self, path: &RepoPath) -> f32 {
        let Some(file) = self.history.columns.number_of(path) else {
            return 0.0;
        };
        let mut score = 0.0;
        for term in &self.terms {
            let found = term.files.binary_search_by_key(&file, |&(file, _)| file);
            let count = found.map_or(0.0, |at| term.files[at].1);
            let expected = self.activity[file as usize] * term.rate;
            score += term.weight * ((count + SMOOTHING) / (expected + SMOOTHING)).ln();
        }
        score / self.query_length
    }

    /// The files of the commits that match beyond chance, from the best commit down, with repeats.
    /// Some may be gone.
    pub fn files(&self) -> impl Iterator<Item = RepoPath> {
        let files = self
            .commits
            .iter()
            .flat_map(|it| self.history.files_of(it.position));
        files.map(|&file| self.history.columns.path(file))
    }

    /// The one or two of a file's commits that match best, if any match beyond chance.
    pub fn evidence(&self, path: &RepoPath) -> Vec<Commit> {
        let mut shown: Vec<Commit> = Vec::new();
        let Some(file) = self.history.columns.number_of(path) else {
            return shown;
        };
        let mut least = 0.0;
        for matching in &self.commits {
            if matching.score < least || shown.len() == 2 {
                break;
            }
            if !self.history.files_of(matching.position).contains(&file) {
                continue;
            }
            let commit = self.history.commit(matching.position);
            if shown.iter().all(|it| it.subject != commit.subject) {
                least = matching.score * SECOND_BEST_SHARE;
                shown.push(commit);
            }
        }
        shown
    }
}

impl History {
    /// A commit's files, and how much it counts for each.
    fn shares_of(&self, position: usize) -> (&[u32], f32) {
        let files = self.files_of(position);
        (files, 1.0 / (files.len().max(1) as f32).sqrt())
    }

    /// `sums` is all zeros, before and after.
    fn activity_in(&self, positions: &[u32], sums: &mut [f32]) -> Vec<(u32, f32)> {
        let mut changed = Vec::new();
        for &position in positions {
            let (files, share) = self.shares_of(position as usize);
            for &file in files {
                if sums[file as usize] == 0.0 {
                    changed.push(file);
                }
                sums[file as usize] += share;
            }
        }
        let mut counts: Vec<(u32, f32)> = changed
            .into_iter()
            .map(|file| (file, std::mem::take(&mut sums[file as usize])))
            .collect();
        counts.sort_unstable_by_key(|&(file, _)| file);
        counts
    }
}

/// For each term of the query, the positions of the commits that hold it. One pass over all hashes
/// is quick enough, and leaves nothing to rebuild when a commit lands.
fn commits_holding(history: &History, query: &Query) -> Vec<Vec<u32>> {
    let hashes: Vec<u32> = query.terms.iter().map(|it| words::hash(&it.text)).collect();
    let mut may_be_wanted = vec![false; FILTER_BITS];
    for &hash in &hashes {
        may_be_wanted[hash as usize % FILTER_BITS] = true;
    }
    let mut holding = vec![Vec::new(); hashes.len()];
    for position in 0..history.len() {
        for hash in history.columns.terms(position) {
            if may_be_wanted[hash as usize % FILTER_BITS]
                && let Some(term) = hashes.iter().position(|&it| it == hash)
            {
                holding[term].push(position as u32);
            }
        }
    }
    holding
}

fn matching_commits(history: &History, query: &Query, holding: &[Vec<u32>]) -> Vec<MatchingCommit> {
    let mut scores = vec![0.0; history.len()];
    let mut words_held = vec![0; history.len()];
    for (term, positions) in query.terms.iter().zip(holding) {
        let weight = term.weight * rarity(positions.len(), history.len());
        for &position in positions {
            scores[position as usize] += weight;
            words_held[position as usize] += usize::from(term.is_whole);
        }
    }
    let words = query.terms.iter().filter(|it| it.is_whole).count();
    // The more terms a query has, the more commits share a few with it.
    let by_chance = (history.len() as f32).ln() * (words as f32 / 4.0).sqrt().max(1.0);
    let mut commits = Vec::new();
    for (position, (score, held)) in scores.into_iter().zip(words_held).enumerate() {
        if held == 0 {
            continue;
        }
        let length = history.columns.terms(position).len() as f32;
        let score = score / (1.0 + length / LONG_MESSAGE_TERMS);
        if held == words || score >= by_chance {
            commits.push(MatchingCommit { position, score });
        }
    }
    commits.sort_by(|a, b| b.score.total_cmp(&a.score));
    commits
}

fn rarity(holding: usize, commits: usize) -> f32 {
    (1.0 + ((commits - holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln()
}
