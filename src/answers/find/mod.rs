//! `find`: the files that best match some terms, each with the evidence for its place.

mod evidence;
mod page;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::kb::FileSummary;
use super::{Answer, Workspace, parse_query, rounded};
use crate::index::{Match, Query, Ranking, Skipped, Standing, Word};
use crate::repo::{PathFilter, RepoPath};
use evidence::{Evidence, Reader};

pub const DEFAULT_MAX: usize = 12;
/// How many of a page's files get their lines shown, and how many more get their definitions named.
const PREVIEWED_FILES: usize = 3;
/// A word is rare in at most this share of the files, and tells files apart in at most that.
const RARE_SHARE: f32 = 0.05;
const DISCRIMINATING_SHARE: f32 = 0.15;

pub struct Request {
    pub query: String,
    /// Globs; those that start with `!` exclude.
    pub paths: Vec<String>,
    pub standing: Standing,
    pub max: usize,
    /// From 1.
    pub page: usize,
    /// Name the terms that each file matched.
    pub name_terms: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    terms: Vec<String>,
    /// How many files were searched.
    n_files: usize,
    /// How many of them match.
    n_matches: usize,
    rare_terms: Vec<String>,
    disc_terms: Vec<String>,
    absent_terms: Vec<String>,
    idf: Map<String, Value>,
    skipped: Skipped,
    ranked: Vec<Ranked>,
    #[serde(skip)]
    request: Request,
    #[serde(skip)]
    outside_paths: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Ranked {
    path: RepoPath,
    score: f64,
    coverage: usize,
    covers: Vec<String>,
    defines: Vec<String>,
    in_path: Vec<String>,
    defines_discriminating: Vec<String>,
    #[serde(flatten)]
    evidence: Evidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<FileSummary>,
}

pub fn find(workspace: &Workspace, request: Request) -> Result<Found> {
    let query = parse_query(&request.query, "coldstart find session cookie")?;
    let filter = PathFilter::new(&request.paths)?;
    let index = workspace.index()?;
    let ranking = Ranking::new(index, &query, request.standing);
    let matches: Vec<&Match> = ranking.matches.iter().filter(|found| filter.admits(index.path(found.file))).collect();

    let is_within = |word: &Word, share: f32| {
        (1..=(ranking.files_searched as f32 * share).ceil() as usize).contains(&ranking.files_holding(word))
    };
    let (notes, checker) = (workspace.notebook.load().unwrap_or_default(), workspace.checker());
    let mut reader = Reader::new(index, &query, &ranking);
    let on_page = matches.iter().skip((request.page - 1).saturating_mul(request.max)).take(request.max);
    let ranked = on_page.enumerate().map(|(place, &&Match { file, score })| {
        let covers = words_where(&query, |word| ranking.holds(file, word));
        Ranked {
            path: index.path(file).clone(),
            score: rounded(score),
            coverage: covers.len(),
            covers,
            defines: words_where(&query, |word| ranking.defines(file, word)),
            in_path: words_where(&query, |word| ranking.has_in_path(file, word)),
            defines_discriminating: words_where(&query, |word| {
                ranking.defines(file, word) && is_within(word, DISCRIMINATING_SHARE)
            }),
            evidence: if place < PREVIEWED_FILES { reader.in_full(file) } else { reader.in_brief(file) },
            note: FileSummary::of(index.path(file), &notes, &checker, Some(&query)),
        }
    });
    Ok(Found {
        ranked: ranked.collect(),
        terms: words_where(&query, |_| true),
        n_files: ranking.files_searched,
        n_matches: matches.len(),
        rare_terms: words_where(&query, |word| is_within(word, RARE_SHARE)),
        disc_terms: words_where(&query, |word| is_within(word, DISCRIMINATING_SHARE)),
        absent_terms: words_where(&query, |word| ranking.files_holding(word) == 0),
        idf: query.words.iter().map(|word| (word.text.clone(), rounded(ranking.idf(word)).into())).collect(),
        skipped: index.skipped(),
        outside_paths: ranking.matches.len() - matches.len(),
        request,
    })
}

fn words_where(query: &Query, is_wanted: impl Fn(&Word) -> bool) -> Vec<String> {
    query.words.iter().filter(|word| is_wanted(word)).map(|word| word.text.clone()).collect()
}

impl Answer for Found {}
