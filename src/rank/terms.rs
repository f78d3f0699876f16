//! The first pass: BM25 over the text, and a bonus for each term in the name, the path or a
//! definition.

use rayon::prelude::*;

use crate::index::{Field, FileId, Index, Role};
use crate::index::{Query, Word};

const K1: f32 = 1.2;
const B: f32 = 0.4;
const NAME_BONUS: f32 = 0.7;
const PATH_BONUS: f32 = 0.3;
const DEFINITION_BONUS: f32 = 0.7;
/// With this many definitions that hold a term, a file gets half of the bonus.
const HALF_BONUS_DEFINITIONS: f32 = 0.5;
/// What is left of the weight of a term that no source file holds.
const OUTSIDE_SOURCE_WEIGHT: f32 = 0.3;

type Postings = Vec<(FileId, u32)>;

/// Where each term of a query occurs.
pub struct Terms {
    pub files_searched: usize,
    pub(super) source_files: usize,
    mean_length: f32,
    pub(super) all: Vec<TermHits>,
}

pub(super) struct TermHits {
    idf: f32,
    /// Its weight in the query times its rarity among source files.
    pub weight: f32,
    /// The same by its rarity among their paths.
    pub path_weight: f32,
    /// From 0 to 1: how often the files that use it repeat it. A subject is repeated; a turn of
    /// phrase is not.
    pub burstiness: f32,
    pub text: Postings,
    pub name: Postings,
    pub path: Postings,
    defines: Postings,
}

impl Terms {
    pub(super) fn gather(
        index: &Index,
        query: &Query,
        is_source: impl Fn(Role) -> bool + Sync,
    ) -> Terms {
        let files_searched = index.count_files(|_, _| true);
        let source_files = index.count_files(|role, _| is_source(role));
        let total_length = index.total_length();
        let hits = |term: &crate::index::Term| {
            let text = index.postings(Field::Text, &term.text);
            // The text holds the path and the names too, so a term that it lacks is nowhere.
            let [name, path, defines] = [Field::Name, Field::Path, Field::Defines].map(|field| {
                if text.is_empty() {
                    Vec::new()
                } else {
                    index.postings(field, &term.text)
                }
            });
            let in_source = |postings: &Postings| {
                let counts = postings
                    .iter()
                    .filter(|(file, _)| is_source(index.role(*file)))
                    .map(|&(_, count)| count);
                counts.fold((0, 0), |(files, total), count| (files + 1, total + count))
            };
            let ((holding, occurrences), overall) =
                (in_source(&text), idf(text.len(), files_searched));
            let rarity = match holding {
                _ if text.is_empty() => 0.0,
                0 => overall * OUTSIDE_SOURCE_WEIGHT,
                _ => idf(holding, source_files),
            };
            TermHits {
                idf: overall,
                weight: term.weight * rarity,
                path_weight: term.weight
                    * (1.0 + source_files as f32 / (in_source(&path).0 + 1) as f32).ln(),
                burstiness: ((occurrences.max(1) as f32 / holding.max(1) as f32).ln() / 2.5)
                    .min(1.0),
                text,
                name,
                path,
                defines,
            }
        };
        let all = query.terms.par_iter().map(hits).collect();
        Terms {
            files_searched,
            source_files,
            mean_length: total_length as f32 / files_searched as f32,
            all,
        }
    }

    /// One for each entry of the index.
    pub(super) fn scores(&self, index: &Index, query: &Query) -> Vec<f32> {
        let mut scores = vec![0.0; index.capacity()];
        for (hits, term) in self.all.iter().zip(&query.terms) {
            let mut add = |file: FileId, share: f32| {
                scores[file.0 as usize] += term.weight * hits.idf * share
            };
            hits.text
                .iter()
                .for_each(|&(file, count)| add(file, self.saturation(index, file, count)));
            hits.name
                .iter()
                .for_each(|&(file, _)| add(file, NAME_BONUS));
            hits.path
                .iter()
                .for_each(|&(file, _)| add(file, PATH_BONUS));
            for &(file, count) in &hits.defines {
                add(
                    file,
                    DEFINITION_BONUS * count as f32 / (count as f32 + HALF_BONUS_DEFINITIONS),
                );
            }
        }
        scores
    }

    pub(super) fn saturation(&self, index: &Index, file: FileId, count: u32) -> f32 {
        let (count, relative_length) = (count as f32, index.length(file) as f32 / self.mean_length);
        count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * relative_length))
    }

    /// How many files hold the word, at most.
    pub fn files_holding(&self, word: &Word) -> usize {
        word.needs
            .iter()
            .map(|&term| self.all[term].text.len())
            .min()
            .unwrap_or_default()
    }

    pub fn idf(&self, word: &Word) -> f32 {
        idf(self.files_holding(word), self.files_searched)
    }

    pub fn holds(&self, file: FileId, word: &Word) -> bool {
        word.needs
            .iter()
            .all(|&term| count_in(&self.all[term].text, file) > 0)
    }

    /// In order.
    pub(super) fn holding_all(&self, words: &[&Word]) -> Vec<FileId> {
        let rarest = words
            .iter()
            .flat_map(|word| &word.needs)
            .map(|&term| &self.all[term].text)
            .min_by_key(|it| it.len());
        let files = rarest.into_iter().flatten().map(|&(file, _)| file);
        files
            .filter(|&file| words.iter().all(|word| self.holds(file, word)))
            .collect()
    }

    pub fn has_in_path(&self, file: FileId, word: &Word) -> bool {
        word.needs
            .iter()
            .all(|&term| count_in(&self.all[term].path, file) > 0)
    }

    pub fn defines(&self, file: FileId, word: &Word) -> bool {
        word.needs
            .iter()
            .all(|&term| count_in(&self.all[term].defines, file) > 0)
    }
}

pub(super) fn count_in(postings: &Postings, file: FileId) -> u32 {
    postings
        .binary_search_by_key(&file, |&(file, _)| file)
        .map_or(0, |at| postings[at].1)
}

pub fn idf(holding: usize, files: usize) -> f32 {
    (1.0 + ((files - holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln()
}
