//! The first pass: BM25 over the text, and a bonus for each term in the name, the path or a
//! definition.

use rayon::prelude::*;

use super::demotion::Demotion;
use super::forms::{add_forms, forms_of};
use crate::index::{Field, FileId, Index, PerFile, Query, Term, Word};

const K1: f32 = 1.2;
const B: f32 = 0.4;
const NAME_BONUS: f32 = 0.7;
const PATH_BONUS: f32 = 0.3;
const DEFINITION_BONUS: f32 = 0.7;
/// With this many definitions that hold a term, a file gets half of the bonus.
const HALF_BONUS_DEFINITIONS: f32 = 0.5;
/// What is left of the weight of a term that no source file holds.
const OUTSIDE_SOURCE_WEIGHT: f32 = 0.3;

pub(super) type Postings = Vec<(FileId, u32)>;

/// Where each term of a query occurs.
pub struct Terms {
    pub files_searched: usize,
    pub(super) source_files: usize,
    mean_length: f32,
    pub(super) all: Vec<TermHits>,
}

pub(super) struct TermHits {
    /// Other stems that count as this one.
    pub forms: Vec<String>,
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

/// How often a term occurs in plain source.
#[derive(Default)]
struct SourceCounts {
    files: usize,
    occurrences: u32,
}

impl SourceCounts {
    fn of(postings: &Postings, index: &Index, demotion: Demotion) -> SourceCounts {
        let mut counts = SourceCounts::default();
        for &(file, count) in postings {
            if demotion.is_source(index.role(file)) {
                counts.files += 1;
                counts.occurrences += count;
            }
        }
        counts
    }
}

impl Terms {
    pub(super) fn gather(index: &Index, query: &Query, demotion: Demotion) -> Terms {
        let files_searched = index.count_files(|_, _| true);
        let mut terms = Terms {
            files_searched,
            source_files: index.count_files(|role, _| demotion.is_source(role)),
            mean_length: index.total_length() as f32 / files_searched as f32,
            all: Vec::new(),
        };
        terms.all = query
            .terms
            .par_iter()
            .map(|term| terms.look_up(index, query, term, demotion))
            .collect();
        terms
    }

    fn look_up(&self, index: &Index, query: &Query, term: &Term, demotion: Demotion) -> TermHits {
        let mut text = index.postings(Field::Text, &term.text);
        let forms = if term.is_whole {
            forms_of(index, query, &term.text, &text)
        } else {
            Vec::new()
        };
        let own_counts = SourceCounts::of(&text, index, demotion);
        add_forms(index, Field::Text, &forms, &mut text);
        // The text holds the path and the names too, so a term that it lacks is nowhere.
        let [name, path, defines] = if text.is_empty() {
            Default::default()
        } else {
            [Field::Name, Field::Path, Field::Defines].map(|field| {
                let mut postings = index.postings(field, &term.text);
                add_forms(index, field, &forms, &mut postings);
                postings
            })
        };
        // A term is as rare as its own form, where source has that.
        let in_text = match own_counts.files {
            0 => SourceCounts::of(&text, index, demotion),
            _ => own_counts,
        };
        let in_paths = SourceCounts::of(&path, index, demotion);
        let overall = idf(text.len(), self.files_searched);
        let rarity = if text.is_empty() {
            0.0
        } else if in_text.files == 0 {
            overall * OUTSIDE_SOURCE_WEIGHT
        } else {
            idf(in_text.files, self.source_files)
        };
        let path_rarity = (1.0 + self.source_files as f32 / (in_paths.files + 1) as f32).ln();
        let repeats = in_text.occurrences.max(1) as f32 / in_text.files.max(1) as f32;
        TermHits {
            forms,
            idf: overall,
            weight: term.weight * rarity,
            path_weight: term.weight * path_rarity,
            burstiness: (repeats.ln() / 2.5).min(1.0),
            text,
            name,
            path,
            defines,
        }
    }

    pub(super) fn scores(&self, index: &Index, query: &Query) -> PerFile<f32> {
        let mut scores = PerFile::filled(index, 0.0);
        for (hits, term) in self.all.iter().zip(&query.terms) {
            let weight = term.weight * hits.idf;
            for &(file, count) in &hits.text {
                scores[file] += weight * self.saturation(index, file, count);
            }
            for &(file, _) in &hits.name {
                scores[file] += weight * NAME_BONUS;
            }
            for &(file, _) in &hits.path {
                scores[file] += weight * PATH_BONUS;
            }
            for &(file, count) in &hits.defines {
                let count = count as f32;
                let bonus = DEFINITION_BONUS * count / (count + HALF_BONUS_DEFINITIONS);
                scores[file] += weight * bonus;
            }
        }
        scores
    }

    pub(super) fn saturation(&self, index: &Index, file: FileId, count: u32) -> f32 {
        let count = count as f32;
        let relative_length = index.length(file) as f32 / self.mean_length;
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

    /// In order. Words that no file holds do not count, and one word alone singles out nothing.
    pub(super) fn holding_all_words(&self, query: &Query) -> Vec<FileId> {
        let words: Vec<&Word> = query
            .words
            .iter()
            .filter(|word| self.files_holding(word) > 0)
            .collect();
        if words.len() < 2 {
            return Vec::new();
        }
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
    let Ok(at) = postings.binary_search_by_key(&file, |&(file, _)| file) else {
        return 0;
    };
    let (_, count) = postings[at];
    count
}

pub fn idf(holding: usize, files: usize) -> f32 {
    (1.0 + ((files - holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln()
}
