//! Scores files for a query: BM25 over the text, a bonus for each term in the name, the path or a
//! definition, and a penalty for what is not plain source. `docs/navigation.md` has the formula.

use super::query::{Query, Word};
use super::{Field, FileId, Index, Role};

const K1: f32 = 1.2;
const B: f32 = 0.4;
const NAME_BONUS: f32 = 0.7;
const PATH_BONUS: f32 = 0.3;
const DEFINITION_BONUS: f32 = 0.7;
/// With this many definitions that hold a term, a file gets half of the bonus.
const HALF_BONUS_DEFINITIONS: f32 = 0.5;
const DEMOTION: f32 = 0.5;

/// How tests rank against other source.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    TestsLower,
    TestsLevel,
}

pub struct Ranking {
    /// Best first; ties go by path.
    pub matches: Vec<Match>,
    pub files_searched: usize,
    /// One for each term of the query.
    terms: Vec<TermHits>,
}

#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub file: FileId,
    pub score: f32,
}

struct TermHits {
    idf: f32,
    text: Vec<(FileId, u32)>,
    name: Vec<(FileId, u32)>,
    path: Vec<(FileId, u32)>,
    defines: Vec<(FileId, u32)>,
}

impl Ranking {
    pub fn new(index: &Index, query: &Query, standing: Standing) -> Ranking {
        let (files_searched, total_terms) =
            index.files().fold((0, 0), |(files, terms), file| (files + 1, terms + u64::from(index.entry(file).terms)));
        let mean_terms = total_terms as f32 / files_searched as f32;
        let terms: Vec<TermHits> =
            query.terms.iter().map(|term| TermHits::gather(index, &term.text, files_searched)).collect();

        let mut scores = vec![0.0; index.entries.len()];
        for (hits, term) in terms.iter().zip(&query.terms) {
            let mut add = |file: FileId, share: f32| scores[file.0 as usize] += term.weight * hits.idf * share;
            for &(file, count) in &hits.text {
                add(file, saturation(count, index.entry(file).terms as f32 / mean_terms));
            }
            hits.name.iter().for_each(|&(file, _)| add(file, NAME_BONUS));
            hits.path.iter().for_each(|&(file, _)| add(file, PATH_BONUS));
            for &(file, count) in &hits.defines {
                add(file, DEFINITION_BONUS * count as f32 / (count as f32 + HALF_BONUS_DEFINITIONS));
            }
        }
        let mut matches: Vec<Match> = (index.files())
            .map(|file| Match { file, score: scores[file.0 as usize] * role_factor(index.role(file), standing) })
            .filter(|found| found.score > 0.0)
            .collect();
        matches.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| index.path(a.file).cmp(index.path(b.file))));
        Ranking { matches, files_searched, terms }
    }

    pub fn term_idf(&self, term: usize) -> f32 {
        self.terms[term].idf
    }

    /// How many files hold the word, at most.
    pub fn files_holding(&self, word: &Word) -> usize {
        word.needs.iter().map(|&term| self.terms[term].text.len()).min().unwrap_or_default()
    }

    pub fn idf(&self, word: &Word) -> f32 {
        idf(self.files_holding(word), self.files_searched)
    }

    pub fn holds(&self, file: FileId, word: &Word) -> bool {
        self.has_in(file, word, |hits| &hits.text)
    }

    pub fn has_in_path(&self, file: FileId, word: &Word) -> bool {
        self.has_in(file, word, |hits| &hits.path)
    }

    pub fn defines(&self, file: FileId, word: &Word) -> bool {
        self.has_in(file, word, |hits| &hits.defines)
    }

    fn has_in(&self, file: FileId, word: &Word, field: impl Fn(&TermHits) -> &[(FileId, u32)]) -> bool {
        word.needs.iter().all(|&term| field(&self.terms[term]).binary_search_by_key(&file, |&(file, _)| file).is_ok())
    }
}

impl TermHits {
    fn gather(index: &Index, term: &str, files: usize) -> TermHits {
        let [text, name, path, defines] =
            [Field::Text, Field::Name, Field::Path, Field::Defines].map(|field| index.postings(field, term));
        TermHits { idf: idf(text.len(), files), text, name, path, defines }
    }
}

pub fn idf(holding: usize, files: usize) -> f32 {
    (1.0 + ((files - holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln()
}

fn saturation(count: u32, relative_length: f32) -> f32 {
    let count = count as f32;
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * relative_length))
}

fn role_factor(role: Role, standing: Standing) -> f32 {
    let demotions = [role.is_test && standing == Standing::TestsLower, role.is_doc || role.is_derived, !role.is_code];
    demotions.into_iter().filter(|&applies| applies).map(|_| DEMOTION).product()
}
