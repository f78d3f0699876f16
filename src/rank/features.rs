//! The second step: reads each candidate and says what is known about it, as numbers.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::Search;
use super::candidates::FirstPass;
use super::demotion::Demotion;
use super::legacy::is_superseded;
use super::named::NamedFiles;
use super::reading::{Held, MatchingLine, Reading, TermFinder, bits_of};
use super::score::MeasuredFile;
use super::terms::{TermHits, Terms, count_in};
use crate::index::{Field, FileId, Index, Query, Term};
use crate::lang::{Language, module_name};
use crate::text::{self, Tokeniser};

const PASSAGE_LINES: u32 = 10;
/// So many pairs of words are shared by chance.
const CHANCE_PAIRS: usize = 1;
const MIN_QUOTABLE_PAIRS: usize = 3;
/// A message holds this share of a query's weight, beside the values that were put into it.
const QUOTED_WEIGHT: f32 = 0.6;
/// A file's name counts in full from this share of the terms that the best files hold.
const BACKING_WEIGHT: f32 = 0.6;
/// A longer query is no message.
const MAX_QUOTED_WORDS: usize = 60;
/// How many of the best files vouch for their folder.
const VOUCHING_FILES: usize = 10;

/// `find --json --via` prints them as `signals`, from which the weights are fitted.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Features {
    /// The logarithm of its first-pass score over the best.
    pub first_pass: f32,
    /// BM25 over the terms of the query's first line.
    pub title: f32,
    /// BM25 over the terms that files tend to repeat.
    pub subjects: f32,
    /// The query's words in its path.
    pub path: f32,
    /// The share of its name that the query holds.
    pub name: f32,
    /// Rare folders on its path that the query does not hold.
    pub other_folders: f32,
    /// Terms that follow each other here as they do in the query.
    pub neighbours: f32,
    /// The terms in its best ten lines.
    pub passage: f32,
    /// The terms in its best symbol's name.
    pub symbol: f32,
    pub comments: f32,
    /// How much of it is conditions and loops.
    pub logic: f32,
    /// The share of the source that is in its language.
    pub language: f32,
    /// Other good matches in its folder.
    pub siblings: f32,
    /// How much more often than others its commits use the terms.
    pub history: f32,
    pub test: f32,
    pub doc_or_derived: f32,
    pub not_code: f32,
    /// The share of the query that it holds word for word.
    pub quoted: f32,
    /// How surely a path or a stack trace in the query points at it.
    pub mentioned: f32,
    /// Its note goes by a name that the query uses.
    pub noted: f32,
    /// It handles a URL in the query.
    pub routed: f32,
    /// It is an old copy of another file.
    pub superseded: f32,
    /// It has the terms only in what it imports or exports.
    pub passes_on: f32,
}

impl Features {
    pub(super) fn values(&self) -> [f32; 23] {
        [
            self.first_pass,
            self.title,
            self.subjects,
            self.path,
            self.name,
            self.other_folders,
            self.neighbours,
            self.passage,
            self.symbol,
            self.comments,
            self.logic,
            self.language,
            self.siblings,
            self.history,
            self.test,
            self.doc_or_derived,
            self.not_code,
            self.quoted,
            self.mentioned,
            self.noted,
            self.routed,
            self.superseded,
            self.passes_on,
        ]
    }
}

pub(super) struct FeatureExtractor<'a> {
    pub index: &'a Index,
    pub search: &'a Search<'a>,
    pub demotion: Demotion,
    pub terms: &'a Terms,
    pub named: &'a NamedFiles,
    pub first_pass: &'a FirstPass<'a>,
    pub finder: &'a TermFinder,
}

/// What every candidate of one query is measured against.
struct Baseline<'a> {
    folder_rarities: BTreeMap<&'a str, f32>,
    /// The first pass's best candidates.
    vouching: Vec<FileId>,
    best_score: f32,
    /// The greatest weight of the terms that one of those holds.
    most_held: f32,
    /// Sums over terms are divided by it, so that long and short queries compare.
    query_length: f32,
    /// How many pairs of the query's words some file could repeat.
    quotable_pairs: usize,
}

impl<'a> FeatureExtractor<'a> {
    pub fn read_and_measure(
        &self,
        files: &[FileId],
    ) -> (BTreeMap<FileId, Reading>, Vec<MeasuredFile<'a>>) {
        let (baseline, readings) = rayon::join(
            || self.baseline(files),
            || self.finder.read_all(self.index, files),
        );
        let mut measured: Vec<MeasuredFile> = readings
            .par_iter()
            .map(|(&file, reading)| MeasuredFile {
                file,
                path: self.index.path(file),
                tier: self.named.tier(file),
                features: self.features(file, reading, &baseline),
            })
            .collect();
        scale_to_the_best(&mut measured, |it| &mut it.neighbours);
        scale_to_the_best(&mut measured, |it| &mut it.symbol);
        scale_to_the_best(&mut measured, |it| &mut it.comments);
        (readings, measured)
    }

    fn features(&self, file: FileId, reading: &Reading, baseline: &Baseline) -> Features {
        // A test or a document that is asked for by name is not held back.
        let demotion = Demotion {
            spares_tests: self.demotion.spares_tests
                || defines_named_test(reading, self.search.query),
            spares_docs: self.demotion.spares_docs || reading.has_query_as_line,
        };
        let own_role = self.index.role(file);
        let role = demotion.role(own_role);
        let is_spared_doc = demotion.spares_docs && own_role.is_doc;
        let is_spared_test = demotion.spares_tests && own_role.is_test;
        let title =
            self.sum_over_terms(|hits, term| self.bm25(file, hits) * f32::from(term.is_in_title));
        let subjects = self.sum_over_terms(|hits, _| self.bm25(file, hits) * hits.burstiness);
        let path = self.sum_over_terms(|hits, term| {
            hits.path_weight * f32::from(term.is_whole && count_in(&hits.path, file) > 0)
        });
        let passes_on = own_role.is_code && only_passes_on(reading);
        // The name of such a module is that of the folder where the code is.
        let worth_of_path = f32::from(!passes_on);
        Features {
            first_pass: (self.first_pass.plain_score(file) / baseline.best_score)
                .max(0.05)
                .ln(),
            title: title / baseline.query_length,
            subjects: subjects / baseline.query_length,
            path: worth_of_path * path / baseline.query_length,
            name: worth_of_path * self.name_share(file) * self.backing(file, baseline),
            other_folders: self.other_folders(file, baseline),
            neighbours: self.finder.neighbours(reading),
            passage: self.best_passage(reading) / baseline.query_length,
            symbol: self.best_symbol(reading),
            comments: self.comments(reading),
            logic: if is_spared_doc || is_spared_test {
                1.0
            } else {
                self.logic(file)
            },
            language: if is_spared_doc {
                1.0
            } else {
                self.language_share(file)
            },
            siblings: self.siblings(file, baseline),
            history: self.search.messages.score(self.index.path(file)),
            test: f32::from(role.is_test),
            doc_or_derived: f32::from(role.is_doc || role.is_derived),
            not_code: f32::from(!role.is_code),
            quoted: self.quoted(reading, baseline),
            mentioned: self.named.mention_strength(file),
            noted: f32::from(self.search.noted.contains(&file)),
            routed: f32::from(self.search.routed.iter().any(|&(it, _)| it == file)),
            superseded: f32::from(is_superseded(
                self.index,
                self.search.query,
                self.index.path(file),
            )),
            passes_on: f32::from(passes_on),
        }
    }

    fn baseline(&self, files: &[FileId]) -> Baseline<'a> {
        let mut vouching = files.to_vec();
        vouching.sort_by(|&a, &b| {
            self.positive_score(b)
                .total_cmp(&self.positive_score(a))
                .then_with(|| self.index.path(a).cmp(self.index.path(b)))
        });
        vouching.truncate(VOUCHING_FILES);
        let squares = self.sum_over_terms(|hits, _| hits.weight.powi(2));
        Baseline {
            folder_rarities: self.folder_rarities(files),
            best_score: vouching
                .first()
                .map_or(1.0, |&file| self.positive_score(file)),
            most_held: vouching
                .iter()
                .map(|&it| self.held_weight(it))
                .fold(1e-6, f32::max),
            vouching,
            query_length: squares.sqrt().max(1e-6),
            quotable_pairs: self.quotable_pairs(),
        }
    }

    /// The first pass's, made safe to divide by.
    fn positive_score(&self, file: FileId) -> f32 {
        self.first_pass.score(file).max(1e-6)
    }

    /// A turn of phrase that lacks the query's rare words is no quotation.
    fn quoted(&self, reading: &Reading, baseline: &Baseline) -> f32 {
        let pairs = reading.quotation.pairs.saturating_sub(CHANCE_PAIRS);
        if pairs == 0 {
            return 0.0;
        }
        let share = pairs as f32 / baseline.quotable_pairs.max(MIN_QUOTABLE_PAIRS) as f32;
        let held =
            self.finder.weight(reading.quotation.held) / self.finder.whole_weight().max(1e-6);
        share * (held / QUOTED_WEIGHT).min(1.0)
    }

    fn quotable_pairs(&self) -> usize {
        let query = self.search.query;
        if query.phrase.len() > MAX_QUOTED_WORDS {
            return query.phrase.len();
        }
        let absent: Vec<String> = query
            .words
            .iter()
            .filter(|word| self.terms.files_holding(word) == 0)
            .map(|word| word.text.to_lowercase())
            .collect();
        let pairs = query.phrase.windows(2);
        pairs
            .filter(|pair| !absent.iter().any(|word| pair.contains(word)))
            .count()
    }

    /// For each folder on the files' paths. Zero for one that the query names, or that holds nearly
    /// all the source.
    fn folder_rarities(&self, files: &[FileId]) -> BTreeMap<&'a str, f32> {
        let index = self.index;
        let folders: BTreeSet<&str> = files
            .iter()
            .flat_map(|&file| index.path(file).folder().split('/'))
            .collect();
        let terms: Vec<Option<String>> = folders.iter().map(|folder| first_term(folder)).collect();
        let distinct: BTreeSet<&String> = terms.iter().flatten().collect();
        let by_term: BTreeMap<&String, f32> = distinct
            .into_par_iter()
            .filter(|term| !self.search.query.has_term(term))
            .map(|term| (term, self.rarity_in_paths(term)))
            .collect();
        let mut rarities = BTreeMap::new();
        for (folder, term) in folders.into_iter().zip(&terms) {
            let rarity = term.as_ref().and_then(|term| by_term.get(term));
            rarities.insert(folder, rarity.copied().unwrap_or(0.0));
        }
        rarities
    }

    fn rarity_in_paths(&self, term: &str) -> f32 {
        let under = self
            .index
            .unordered_postings(Field::Path, term)
            .filter(|&(file, _)| self.demotion.is_source(self.index.role(file)))
            .count();
        // A folder of tests or documents is already accounted for by their role.
        if under == 0 {
            return 0.0;
        }
        (self.terms.source_files as f32 / (under + 1) as f32)
            .ln()
            .max(0.0)
    }

    fn sum_over_terms(&self, share: impl Fn(&TermHits, &Term) -> f32) -> f32 {
        let terms = self.terms.all.iter().zip(&self.search.query.terms);
        terms.map(|(hits, term)| share(hits, term)).sum()
    }

    fn bm25(&self, file: FileId, hits: &TermHits) -> f32 {
        let count = count_in(&hits.text, file);
        hits.weight * self.terms.saturation(self.index, file, count)
    }

    /// A name that is one common word of the query says little, unless the file has the rest too.
    fn backing(&self, file: FileId, baseline: &Baseline) -> f32 {
        (self.held_weight(file) / (baseline.most_held * BACKING_WEIGHT)).min(1.0)
    }

    fn held_weight(&self, file: FileId) -> f32 {
        self.sum_over_terms(|hits, _| hits.weight * f32::from(count_in(&hits.text, file) > 0))
    }

    fn name_share(&self, file: FileId) -> f32 {
        let parts: Vec<String> = text::words(module_name(self.index.path(file)))
            .flat_map(|word| Tokeniser::default().parts_of_word(word))
            .collect();
        let query = self.search.query;
        let mut held = 0.0;
        for (hits, term) in self.terms.all.iter().zip(&query.terms) {
            let is_it = |part: &&String| **part == term.text || hits.forms.contains(part);
            held += parts.iter().filter(is_it).count() as f32;
        }
        held / parts.len().max(1) as f32
    }

    fn other_folders(&self, file: FileId, baseline: &Baseline) -> f32 {
        let folders = self.index.path(file).folder().split('/');
        let total: f32 = folders.map(|folder| baseline.folder_rarities[folder]).sum();
        total / 5.0
    }

    fn best_passage(&self, reading: &Reading) -> f32 {
        let mut best = 0.0;
        for (at, first) in reading.lines.iter().enumerate() {
            let passage = reading.lines[at..]
                .iter()
                .take_while(|line| line.number < first.number + PASSAGE_LINES)
                .filter(|line| !line.is_import);
            best = f32::max(best, self.finder.weight(MatchingLine::held_by_any(passage)));
        }
        best
    }

    fn best_symbol(&self, reading: &Reading) -> f32 {
        let weights = reading.names.iter().map(|&held| self.finder.weight(held));
        weights.fold(0.0, f32::max)
    }

    fn comments(&self, reading: &Reading) -> f32 {
        let mut held = 0;
        let mut counts = [0.0; Held::BITS as usize];
        for line in reading.lines.iter().filter(|line| line.is_comment) {
            held |= line.held;
            for bit in bits_of(line.held) {
                counts[bit] += 1.0;
            }
        }
        self.finder
            .weight_with(held, |bit| counts[bit] / (counts[bit] + 1.0))
    }

    fn logic(&self, file: FileId) -> f32 {
        let branches = f32::from(self.index.branches(file));
        let length = self.index.length(file) as f32;
        (branches * 50.0 / (length + 100.0)).min(1.5)
    }

    fn language_share(&self, file: FileId) -> f32 {
        let own = family(self.index.language(file));
        let count = self
            .index
            .count_files(|role, language| self.demotion.is_source(role) && family(language) == own);
        if count > 0 && self.index.role(file).is_code {
            count as f32 / self.terms.source_files as f32
        } else {
            0.0
        }
    }

    fn siblings(&self, file: FileId, baseline: &Baseline) -> f32 {
        let folder = self.index.path(file).folder();
        let total: f32 = baseline
            .vouching
            .iter()
            .filter(|&&other| other != file && self.index.path(other).folder() == folder)
            .map(|&other| self.positive_score(other) / baseline.best_score)
            .sum();
        total / 3.0
    }
}

/// For a feature that has no scale of its own: the file with the most of it gets 1.
fn scale_to_the_best(files: &mut [MeasuredFile], feature: fn(&mut Features) -> &mut f32) {
    let mut most = f32::MIN_POSITIVE;
    for file in files.iter_mut() {
        most = most.max(*feature(&mut file.features));
    }
    for file in files {
        *feature(&mut file.features) /= most;
    }
}

fn only_passes_on(reading: &Reading) -> bool {
    let is_exported = |line: &MatchingLine| {
        line.is_import
            || line.is_list_item(reading.text())
            || reading.text()[line.bytes.clone()].starts_with("__all__")
    };
    let mut code = reading.lines.iter().filter(|it| !it.is_comment).peekable();
    let defines_little = reading.symbols.iter().all(|it| !it.kind.is_type())
        && reading.names.iter().all(|&it| it == 0);
    defines_little && code.peek().is_some() && code.all(is_exported)
}

fn first_term(folder: &str) -> Option<String> {
    let word = text::words(folder).next()?;
    Some(Tokeniser::default().whole_term(word))
}

fn family(language: Option<Language>) -> Option<&'static str> {
    Some(language?.grammar()?.family)
}

fn defines_named_test(reading: &Reading, query: &Query) -> bool {
    query.is_short()
        && query.words.iter().any(|word| {
            reading.symbols.iter().any(|it| it.name() == word.text) && is_test_name(&word.text)
        })
}

fn is_test_name(word: &str) -> bool {
    text::is_code_shaped(word) && word.to_lowercase().contains("test")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rank::weights::WEIGHTS;

    #[test]
    fn every_feature_that_is_printed_is_weighed() {
        let printed = serde_json::to_value(WEIGHTS).unwrap();
        let printed = printed.as_object().unwrap().values();
        let printed: Vec<f32> = printed.map(|it| it.as_f64().unwrap() as f32).collect();
        assert_eq!(printed, WEIGHTS.values());
    }

    #[test]
    fn a_test_is_named_by_an_identifier_and_not_by_a_word() {
        assert!(is_test_name("test_login"));
        assert!(is_test_name("LoginTest"));
        assert!(!is_test_name("test"));
        assert!(!is_test_name("charge_card"));
    }
}
