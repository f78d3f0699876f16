//! The second pass: what is known about a file that was read, as numbers, and their weighted sum.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::named::Named;
use super::reading::{Held, Reader, Reading};
use super::terms::{TermHits, Terms, count_in};
use super::{Search, Wanted};
use crate::index::{Field, FileId, Index, Role};
use crate::lang::{Language, module_name};
use crate::text::{self, Tokeniser};

const PASSAGE_LINES: u32 = 10;
/// So many pairs of words are shared by chance.
const CHANCE_PAIRS: usize = 1;
const MIN_QUOTABLE_PAIRS: usize = 3;
/// How many of the best files vouch for their folder.
const VOUCHING_FILES: usize = 10;

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident: $weight:expr,)*) => {
        #[derive(Debug, Clone, Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct Signals {
            $($(#[$doc])* $name: f32,)*
        }

        impl Signals {
            pub(super) fn total(&self) -> f32 {
                [$(self.$name * $weight),*].iter().sum()
            }
        }
    };
}

// Those down to `not_code` are fitted on question sets. The rest decide kinds of query that the
// sets lack.
signals! {
    /// The logarithm of its first-pass score over the best.
    first_pass: 1.0,
    /// BM25 over the terms of the query's first line.
    title: 0.3,
    /// BM25 over the terms that files tend to repeat.
    subjects: 0.6,
    /// The query's words in its path.
    path: 0.8,
    /// The share of its name that the query holds.
    name: 0.7,
    /// Rare folders on its path that the query does not hold.
    other_folders: -0.8,
    /// Terms that follow each other here as they do in the query.
    neighbours: 1.0,
    /// The terms in its best ten lines.
    passage: 0.7,
    /// The terms in its best symbol's name.
    symbol: 0.7,
    comments: 0.5,
    /// How much of it is conditions and loops.
    logic: 1.0,
    /// The share of the source that is in its language.
    language: 1.0,
    /// Other good matches in its folder.
    siblings: 0.5,
    test: -2.3,
    doc_or_derived: -0.8,
    not_code: -0.5,
    /// The share of the query that it holds word for word.
    quoted: 6.0,
    /// How surely a path or a stack trace in the query points at it.
    mentioned: 6.0,
    /// Its note goes by a name that the query uses.
    noted: 2.0,
}

pub(super) struct Context<'a> {
    pub index: &'a Index,
    pub search: &'a Search<'a>,
    pub wanted: Wanted,
    pub terms: &'a Terms,
    pub named: &'a Named,
    /// The first pass's scores, before any demotion.
    pub plain: &'a [f32],
    pub reader: &'a Reader,
    /// How many pairs of the query's words some file could repeat.
    pub quotable_pairs: usize,
}

type Folders<'a> = BTreeMap<&'a str, f32>;

impl<'a> Context<'a> {
    /// For each folder on the files' paths. Zero for one that the query names, or that holds nearly
    /// all the source.
    pub fn folder_rarities(&self, files: &[FileId]) -> Folders<'a> {
        let index = self.index;
        let term_of = |folder: &str| {
            text::words(folder)
                .next()
                .map(|word| Tokeniser::default().whole_term(word))
        };
        let names: BTreeSet<&str> = files
            .iter()
            .flat_map(|&file| index.path(file).folder().split('/'))
            .collect();
        let terms: Vec<(&str, Option<String>)> = names
            .into_iter()
            .map(|name| (name, term_of(name)))
            .collect();
        let distinct: BTreeSet<&String> =
            terms.iter().filter_map(|(_, term)| term.as_ref()).collect();
        let rarity = |term: &String| {
            let is_source = |&(file, _): &(FileId, u32)| self.wanted.is_source(index.role(file));
            // A folder of tests or documents is already accounted for by their role.
            match index
                .unordered_postings(Field::Path, term)
                .filter(is_source)
                .count()
            {
                0 => 0.0,
                under => (self.terms.source_files as f32 / (under + 1) as f32)
                    .ln()
                    .max(0.0),
            }
        };
        let unnamed = distinct
            .into_par_iter()
            .filter(|term| !self.search.query.has_term(term));
        let rarities: BTreeMap<&String, f32> = unnamed.map(|term| (term, rarity(term))).collect();
        terms
            .iter()
            .map(|(name, term)| {
                (
                    *name,
                    term.as_ref()
                        .and_then(|it| rarities.get(it))
                        .map_or(0.0, |it| *it),
                )
            })
            .collect()
    }

    pub fn signals(
        &self,
        readings: &BTreeMap<FileId, Reading>,
        folders: &Folders,
    ) -> Vec<(FileId, Signals)> {
        let index = self.index;
        let demoted = |file: FileId| {
            (self.plain[file.0 as usize] * self.wanted.factor(index.role(file))).max(1e-6)
        };
        let mut vouching: Vec<FileId> = readings.keys().copied().collect();
        vouching.sort_by(|&a, &b| {
            demoted(b)
                .total_cmp(&demoted(a))
                .then_with(|| index.path(a).cmp(index.path(b)))
        });
        vouching.truncate(VOUCHING_FILES);
        let best = vouching.first().map_or(1.0, |&file| demoted(file));
        let of_file = |(&file, reading): (&FileId, &Reading)| {
            let is_sibling = |&&other: &&FileId| {
                other != file && index.path(other).folder() == index.path(file).folder()
            };
            let signals = Signals {
                first_pass: (self.plain[file.0 as usize] / best).max(0.05).ln(),
                siblings: vouching
                    .iter()
                    .filter(is_sibling)
                    .map(|&other| demoted(other) / best)
                    .sum::<f32>()
                    / 3.0,
                ..self.of_content(file, reading, self.of_place(file, reading, folders))
            };
            (file, signals)
        };
        let mut all: Vec<(FileId, Signals)> = readings.par_iter().map(of_file).collect();
        let fields: [fn(&mut Signals) -> &mut f32; 3] = [
            |it| &mut it.neighbours,
            |it| &mut it.symbol,
            |it| &mut it.comments,
        ];
        for field in fields {
            let most = all
                .iter_mut()
                .map(|(_, signals)| *field(signals))
                .fold(f32::MIN_POSITIVE, f32::max);
            all.iter_mut()
                .for_each(|(_, signals)| *field(signals) /= most);
        }
        all
    }

    /// What its text says. Sums over terms are divided by the query's length, so that long and
    /// short ones compare.
    fn of_content(&self, file: FileId, reading: &Reading, rest: Signals) -> Signals {
        let (query, reader) = (self.search.query, self.reader);
        let length = self
            .terms
            .all
            .iter()
            .map(|hits| hits.weight.powi(2))
            .sum::<f32>()
            .sqrt()
            .max(1e-6);
        let sum = |share: &dyn Fn(&TermHits, &crate::index::Term) -> f32| {
            self.terms
                .all
                .iter()
                .zip(&query.terms)
                .map(|(hits, term)| share(hits, term))
                .sum::<f32>()
                / length
        };
        let bm25 = |hits: &TermHits| {
            hits.weight
                * self
                    .terms
                    .saturation(self.index, file, count_in(&hits.text, file))
        };
        let code = || reading.lines.iter().filter(|line| !line.is_import);
        let passage = |(at, first): (usize, &super::reading::Line)| {
            let near = reading.lines[at..]
                .iter()
                .take_while(|line| line.number < first.number + PASSAGE_LINES);
            reader.weight(
                near.filter(|line| !line.is_import)
                    .fold(0, |held, line| held | line.held),
            )
        };
        let mut in_comments = [0.0; Held::BITS as usize];
        for line in code().filter(|line| line.is_comment) {
            (0..Held::BITS)
                .filter(|bit| line.held & 1 << bit != 0)
                .for_each(|bit| in_comments[bit as usize] += 1.0);
        }
        let commented = code()
            .filter(|line| line.is_comment)
            .fold(0, |held, line| held | line.held);
        Signals {
            title: sum(&|hits, term| bm25(hits) * f32::from(term.is_in_title)),
            subjects: sum(&|hits, _| bm25(hits) * hits.burstiness),
            path: sum(&|hits, term| {
                hits.path_weight * f32::from(term.is_whole && count_in(&hits.path, file) > 0)
            }),
            neighbours: reader.neighbours(reading),
            passage: reading
                .lines
                .iter()
                .enumerate()
                .map(passage)
                .fold(0.0, f32::max)
                / length,
            symbol: reading
                .names
                .iter()
                .map(|&held| reader.weight(held))
                .fold(0.0, f32::max),
            comments: reader
                .weight_with(commented, |bit| in_comments[bit] / (in_comments[bit] + 1.0)),
            quoted: reading.quotation.0.saturating_sub(CHANCE_PAIRS) as f32
                / self.quotable_pairs.max(MIN_QUOTABLE_PAIRS) as f32,
            ..rest
        }
    }

    /// What its path and its kind say.
    fn of_place(&self, file: FileId, reading: &Reading, folders: &Folders) -> Signals {
        let (index, query) = (self.index, self.search.query);
        let path = index.path(file);
        let name_parts: Vec<String> = text::words(module_name(path))
            .flat_map(|word| Tokeniser::default().parts_of_word(word))
            .collect();
        // A test or a document that is asked for by name is not held back.
        let defines_a_word =
            |word: &&crate::index::Word| reading.symbols.iter().any(|it| it.name() == word.text);
        let is_test_named = query.is_short()
            && query
                .words
                .iter()
                .filter(defines_a_word)
                .any(|it| is_test_name(&it.text));
        let wanted = Wanted {
            tests: self.wanted.tests || is_test_named,
            docs: self.wanted.docs || reading.has_query_as_line,
        };
        let role: Role = wanted.role(index.role(file));
        let is_wanted_doc = wanted.docs && index.role(file).is_doc;
        let mention = self
            .named
            .mentions
            .get(&file)
            .map_or(0.0, |mention| mention.strength);
        Signals {
            name: name_parts
                .iter()
                .filter(|part| query.has_term(part))
                .count() as f32
                / name_parts.len().max(1) as f32,
            other_folders: path
                .folder()
                .split('/')
                .map(|folder| folders[folder])
                .sum::<f32>()
                / 5.0,
            logic: if is_wanted_doc || (wanted.tests && index.role(file).is_test) {
                1.0
            } else {
                (f32::from(index.branches(file)) * 50.0 / (index.length(file) as f32 + 100.0))
                    .min(1.5)
            },
            language: if is_wanted_doc {
                1.0
            } else {
                self.language_share(file)
            },
            test: f32::from(role.is_test),
            doc_or_derived: f32::from(role.is_doc || role.is_derived),
            not_code: f32::from(!role.is_code),
            mentioned: mention * self.named.share.powi(2).max(0.05),
            noted: f32::from(self.search.noted.contains(&file)),
            ..Signals::default()
        }
    }

    fn language_share(&self, file: FileId) -> f32 {
        let Context {
            index,
            wanted,
            terms,
            ..
        } = self;
        let family = |language: Option<Language>| Some(language?.grammar()?.family);
        let own = family(index.language(file));
        let count =
            index.count_files(|role, language| wanted.is_source(role) && family(language) == own);
        if count > 0 && index.role(file).is_code {
            count as f32 / terms.source_files as f32
        } else {
            0.0
        }
    }
}

fn is_test_name(word: &str) -> bool {
    text::is_code_shaped(word) && word.to_lowercase().contains("test")
}
