//! `find`: the files that best match some terms, each with the evidence for its place.

mod evidence;
mod page;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::kb::{FileSummary, NoteMention};
use super::{Workspace, parse_query, rounded};
use crate::index::{FileId, Index, Query, Skipped, Word};
use crate::links::Links;
use crate::notebook::matching::noted;
use crate::rank::{Match, Ranking, Search, Signals, Standing};
use crate::repo::{PathFilter, RepoPath};
use evidence::Evidence;

pub const DEFAULT_MAX: usize = 12;
/// How many of a page's files get their lines shown. The rest get only their definitions named.
const PREVIEWED_FILES: usize = 3;
/// Links are looked for between those and this many of the page's files.
const WIRED_FILES: usize = 5;
/// More absent words than this are prose, not slips.
const MAX_RESPELT_WORDS: usize = 3;
/// A word is rare in at most this share of the files, and tells files apart in at most that.
const RARE_SHARE: f32 = 0.05;
const DISCRIMINATING_SHARE: f32 = 0.15;

pub struct Request {
    pub query: String,
    /// Lists of globs, set off by commas; those that start with `!` exclude.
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
    /// For absent words, others that are spelt nearly alike.
    near_spellings: Map<String, Value>,
    idf: Map<String, Value>,
    skipped: Skipped,
    ranked: Vec<Ranked>,
    /// Flows and lessons.
    notes: Vec<NoteMention>,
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fenced: bool,
    #[serde(flatten)]
    evidence: Evidence,
    /// Other files near the top of the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    uses: Vec<RepoPath>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    used_by: Vec<RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<FileSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signals: Option<Box<Signals>>,
}

pub fn find(workspace: &Workspace, request: Request) -> Result<Found> {
    let query = parse_query(&request.query, "coldstart find session cookie")?;
    let globs: Vec<String> = request
        .paths
        .iter()
        .flat_map(|list| PathFilter::split(list))
        .map(str::to_owned)
        .collect();
    let filter = PathFilter::new(&globs)?;
    let index = workspace.index_for_query()?;
    let (catalog, checker) = (workspace.catalog().ok(), workspace.checker());
    let noted = catalog
        .map(|catalog| noted::noted(catalog, &query, index))
        .unwrap_or_default();
    let admits = |file: FileId| globs.is_empty() || filter.admits(index.path(file));
    let ranking = Ranking::new(
        index,
        &Search {
            query: &query,
            standing: request.standing,
            admits: &admits,
            wanted: request.page.saturating_mul(request.max),
            noted: &noted.files,
        },
    );
    let terms = &ranking.terms;

    let is_within = |word: &Word, share: f32| {
        (1..=(terms.files_searched as f32 * share).ceil() as usize)
            .contains(&terms.files_holding(word))
    };
    let on_page: Vec<&Match> = ranking
        .matches
        .iter()
        .skip((request.page - 1).saturating_mul(request.max))
        .take(request.max)
        .collect();
    let files: Vec<FileId> = on_page.iter().map(|it| it.file).collect();
    let (uses, evidence) = rayon::join(
        || uses_among(index, &files),
        || evidence::of_page(index, &ranking, &files),
    );
    let ranked = on_page.iter().zip(evidence).enumerate().map(
        |(
            place,
            (
                &&Match {
                    file,
                    score,
                    ref signals,
                },
                evidence,
            ),
        )| {
            let wired = |pair: &dyn Fn(FileId) -> (FileId, FileId)| {
                let others = files
                    .iter()
                    .filter(|&&other| place < PREVIEWED_FILES && uses.contains(&pair(other)));
                others.map(|&other| index.path(other).clone()).collect()
            };
            let covers = words_where(&query, |word| terms.holds(file, word));
            let path = index.path(file);
            Ranked {
                path: path.clone(),
                score: rounded(score),
                coverage: covers.len(),
                covers,
                defines: words_where(&query, |word| terms.defines(file, word)),
                in_path: words_where(&query, |word| terms.has_in_path(file, word)),
                defines_discriminating: words_where(&query, |word| {
                    terms.defines(file, word) && is_within(word, DISCRIMINATING_SHARE)
                }),
                fenced: index.is_fenced(file),
                evidence,
                uses: wired(&|other| (file, other)),
                used_by: wired(&|other| (other, file)),
                note: catalog.and_then(|it| {
                    FileSummary::of(
                        path,
                        &it.file_notes_on(path, &checker),
                        &checker,
                        Some(&query),
                    )
                }),
                signals: signals.clone().filter(|_| request.name_terms),
            }
        },
    );
    let absent_terms = words_where(&query, |word| terms.files_holding(word) == 0);
    let respelt = absent_terms
        .iter()
        .filter(|_| query.is_short())
        .take(MAX_RESPELT_WORDS)
        .map(|word| (word.clone(), index.near_spellings(word)));
    let found = Found {
        ranked: ranked.collect(),
        notes: noted
            .notes
            .iter()
            .filter(|_| request.page == 1)
            .map(|note| NoteMention::of(note, &checker))
            .collect(),
        terms: words_where(&query, |_| true),
        n_files: terms.files_searched,
        n_matches: ranking.matching,
        rare_terms: words_where(&query, |word| is_within(word, RARE_SHARE)),
        disc_terms: words_where(&query, |word| is_within(word, DISCRIMINATING_SHARE)),
        near_spellings: respelt
            .filter(|(_, near)| !near.is_empty())
            .map(|(word, near)| (word, near.into()))
            .collect(),
        absent_terms,
        idf: query
            .words
            .iter()
            .map(|word| (word.text.clone(), rounded(terms.idf(word)).into()))
            .collect(),
        skipped: index.skipped(),
        outside_paths: ranking.left_out,
        request,
    };
    // Thousands of small frees, which need not hold the page up.
    rayon::spawn(move || drop(ranking));
    Ok(found)
}

/// Which of a page's first files use which, as far as the page shows it.
fn uses_among(index: &Index, files: &[FileId]) -> Vec<(FileId, FileId)> {
    let (links, places) = (Links::new(index), 0..files.len().min(WIRED_FILES));
    let pairs = places
        .clone()
        .flat_map(|a| places.clone().map(move |b| (a, b)));
    let shown = pairs.filter(|&(a, b)| a != b && a.min(b) < PREVIEWED_FILES);
    shown
        .map(|(a, b)| (files[a], files[b]))
        .filter(|&(file, other)| links.uses(file, other))
        .collect()
}

fn words_where(query: &Query, is_wanted: impl Fn(&Word) -> bool) -> Vec<String> {
    query
        .words
        .iter()
        .filter(|word| is_wanted(word))
        .map(|word| word.text.clone())
        .collect()
}
