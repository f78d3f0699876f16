//! `find`: the files that best match some terms, each with the evidence for its place.

mod page;
mod preview;
mod urls;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::kb::{FileSummary, NoteMention};
use super::routes::typed_request;
use super::{Workspace, parse_query, rounded};
use crate::history::{Commit, MessageMatches};
use crate::index::{FileId, Index, Query, Skipped, Word};
use crate::links::Links;
use crate::notebook::matching::noted;
use crate::notebook::{Catalog, Checker};
use crate::rank::{Features, Match, Ranking, Search, Standing, Terms};
use crate::repo::{PathFilter, RepoPath};
use preview::Preview;
use urls::FoundRoute;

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
    /// Comma-separated lists of globs; those that start with `!` exclude.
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
    /// Those that answer a URL in the query.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routes: Vec<FoundRoute>,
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
    preview: Preview,
    /// The commits of this file whose messages match best.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Commit>,
    /// Other files near the top of the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    uses: Vec<RepoPath>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    used_by: Vec<RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<FileSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signals: Option<Box<Features>>,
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
    let (index, messages) = workspace.index_beside_history(Workspace::index_for_query, |it| {
        MessageMatches::new(it, &query)
    })?;
    let catalog = workspace.catalog().ok();
    let checker = workspace.checker();
    let noted = catalog
        .map(|catalog| noted::noted(catalog, &query, index))
        .unwrap_or_default();
    let routes = urls::routes_in(index, &request.query);
    let mut routed: Vec<_> = routes.iter().map(FoundRoute::handler_line).collect();
    routed.dedup();
    let search = Search {
        routed: &routed,
        is_a_url: typed_request(&request.query).is_some(),
        query: &query,
        standing: request.standing,
        admits: &|file| globs.is_empty() || filter.admits(index.path(file)),
        wanted: request.page.saturating_mul(request.max),
        noted: &noted.files,
        messages: &messages,
    };
    let ranking = Ranking::new(index, &search);
    let lister = Lister {
        index,
        query: &query,
        request: &request,
        ranking: &ranking,
        messages: &messages,
        catalog,
        checker: &checker,
    };
    let ranked = lister.page();
    let notes = if request.page == 1 {
        &noted.notes[..]
    } else {
        &[]
    };
    let terms = &ranking.terms;
    let absent_terms = words_where(&query, |word| terms.files_holding(word) == 0);
    let found = Found {
        routes,
        ranked,
        notes: notes
            .iter()
            .map(|note| NoteMention::of(note, &checker))
            .collect(),
        terms: words_where(&query, |_| true),
        n_files: terms.files_searched,
        n_matches: ranking.matching,
        rare_terms: words_where(&query, |word| is_in_at_most(RARE_SHARE, word, terms)),
        disc_terms: words_where(&query, |word| {
            is_in_at_most(DISCRIMINATING_SHARE, word, terms)
        }),
        near_spellings: near_spellings(index, &query, &absent_terms),
        absent_terms,
        idf: idf_by_word(&query, terms),
        skipped: index.skipped(),
        outside_paths: ranking.left_out,
        request,
    };
    // Thousands of small frees, which need not hold the page up.
    rayon::spawn(move || drop((ranking, messages)));
    Ok(found)
}

/// Says of each file on the page why it is there.
struct Lister<'a> {
    index: &'a Index,
    query: &'a Query,
    request: &'a Request,
    ranking: &'a Ranking,
    messages: &'a MessageMatches,
    catalog: Option<&'a Catalog>,
    checker: &'a Checker<'a>,
}

impl Lister<'_> {
    fn page(&self) -> Vec<Ranked> {
        let Lister {
            index,
            request,
            ranking,
            ..
        } = *self;
        let earlier = (request.page - 1).saturating_mul(request.max);
        let on_page: Vec<&Match> = ranking
            .matches
            .iter()
            .skip(earlier)
            .take(request.max)
            .collect();
        let files: Vec<FileId> = on_page.iter().map(|it| it.file).collect();
        let (uses, previews) = rayon::join(
            || uses_among(index, &files),
            || preview::of_page(index, ranking, &files),
        );
        let mut ranked: Vec<Ranked> = on_page
            .into_iter()
            .zip(previews)
            .map(|(found, preview)| self.unwired(found, preview))
            .collect();
        for (place, file) in ranked.iter_mut().enumerate() {
            // What is said of a file that is fenced off may quote it.
            if (place < PREVIEWED_FILES || file.coverage == 0) && !file.fenced {
                file.changes = self.messages.evidence(&file.path);
            }
        }
        for (user, used) in uses {
            if user < PREVIEWED_FILES {
                ranked[user].uses.push(index.path(files[used]).clone());
            }
            if used < PREVIEWED_FILES {
                ranked[used].used_by.push(index.path(files[user]).clone());
            }
        }
        ranked
    }

    /// All but its links to other files of the page.
    fn unwired(&self, found: &Match, preview: Preview) -> Ranked {
        let query = self.query;
        let terms = &self.ranking.terms;
        let file = found.file;
        let path = self.index.path(file);
        let covers = words_where(query, |word| terms.holds(file, word));
        Ranked {
            path: path.clone(),
            score: rounded(found.score),
            coverage: covers.len(),
            covers,
            defines: words_where(query, |word| terms.defines(file, word)),
            in_path: words_where(query, |word| terms.has_in_path(file, word)),
            defines_discriminating: words_where(query, |word| {
                terms.defines(file, word) && is_in_at_most(DISCRIMINATING_SHARE, word, terms)
            }),
            fenced: self.index.is_fenced(file),
            preview,
            changes: Vec::new(),
            uses: Vec::new(),
            used_by: Vec::new(),
            note: self.note_on(path),
            signals: if self.request.name_terms {
                found.features.clone()
            } else {
                None
            },
        }
    }

    fn note_on(&self, path: &RepoPath) -> Option<FileSummary> {
        let notes = self.catalog?.file_notes_on(path, self.checker);
        FileSummary::of(path, &notes, self.checker, Some(self.query))
    }
}

/// Which of a page's first files use which, by their places and as far as the page shows it.
fn uses_among(index: &Index, files: &[FileId]) -> Vec<(usize, usize)> {
    let links = Links::new(index);
    let wired = files.len().min(WIRED_FILES);
    let mut uses = Vec::new();
    for user in 0..wired {
        for used in 0..wired {
            let is_shown = user != used && user.min(used) < PREVIEWED_FILES;
            if is_shown && links.uses(files[user], files[used]) {
                uses.push((user, used));
            }
        }
    }
    uses
}

/// Whether some file holds the word, and no more than this share of them.
fn is_in_at_most(share: f32, word: &Word, terms: &Terms) -> bool {
    let most = (terms.files_searched as f32 * share).ceil() as usize;
    (1..=most).contains(&terms.files_holding(word))
}

fn near_spellings(index: &Index, query: &Query, absent: &[String]) -> Map<String, Value> {
    let mut spellings = Map::new();
    if !query.is_short() {
        return spellings;
    }
    for word in absent.iter().take(MAX_RESPELT_WORDS) {
        let near = index.near_spellings(word);
        if !near.is_empty() {
            spellings.insert(word.clone(), near.into());
        }
    }
    spellings
}

fn idf_by_word(query: &Query, terms: &Terms) -> Map<String, Value> {
    let words = query.words.iter();
    words
        .map(|word| (word.text.clone(), rounded(terms.idf(word)).into()))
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
