//! `kb search`: the notes that match some words, best first.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{Identity, excerpt, heading, withdrawal};
use super::show::Page;
use crate::answers::{Answer, Workspace, parse_query, rounded};
use crate::index::Query;
use crate::notebook::matching::search::{self, Hit};
use crate::notebook::usage::Use;
use crate::notebook::{Anchor, Catalog, Checker, Condition, LiveLabels, Report, State};
use crate::repo::RepoPath;
use crate::text::{count, list_some};

pub const DEFAULT_MAX: usize = 8;
const EXCERPT_BYTES: usize = 340;

pub struct Request {
    pub query: String,
    pub max: usize,
    /// Ids to leave out.
    pub seen: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    query: String,
    terms: Vec<String>,
    omitted: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_used: Option<usize>,
    pub hits: Vec<Listing>,
    /// What the page says if there is no hit.
    #[serde(skip)]
    nothing: String,
}

#[derive(Serialize)]
pub struct Listing {
    #[serde(flatten)]
    identity: Identity,
    tier: &'static str,
    #[serde(flatten)]
    condition: Condition,
    updated: String,
    score: f64,
    anchors: Vec<AnchorState>,
    #[serde(flatten)]
    live: LiveLabels,
    pub page: String,
    #[serde(skip)]
    preview: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AnchorState {
    #[serde(flatten)]
    anchor: Anchor,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<RepoPath>,
}

pub fn search(workspace: &Workspace, request: &Request) -> Result<Results> {
    let query = parse_query(&request.query, "coldstart kb search session cookie")?;
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    catalog.follow_renames(&checker);
    let nothing = if workspace.notebook.exists() {
        let notes = count(catalog.len(), "note");
        format!("No note matches; searched {notes}. `coldstart find` searches the code.")
    } else {
        workspace.no_notebook()
    };
    let hits = search::search(catalog, &query);
    let used = if hits.is_empty() {
        Use::not_found(&request.query)
    } else {
        Use::Found
    };
    workspace.notebook.note_use(&used);
    Ok(Results::of(
        request, &query, hits, catalog, &checker, nothing,
    ))
}

impl Results {
    pub fn of(
        request: &Request,
        query: &Query,
        mut hits: Vec<Hit>,
        catalog: &Catalog,
        checker: &Checker,
        nothing: String,
    ) -> Results {
        for seen in &request.seen {
            hits.retain(|hit| catalog.card(hit.note).id != seen);
        }
        // Notes whose code is all gone go last, so checking goes on until enough others are found.
        let mut shown = Vec::new();
        let mut inactive = Vec::new();
        let max = request.max;
        for hit in &hits {
            if shown.len() == max {
                break;
            }
            let Some(note) = catalog.load(hit.note) else {
                continue;
            };
            let report = checker.report(&note);
            let listing = Listing::of(&report, hit.score, query);
            if report.is_inactive() {
                inactive.push(listing);
            } else {
                shown.push(listing);
            }
        }
        shown.extend(inactive.into_iter().take(max - shown.len()));
        let omitted = hits.len() - shown.len();
        let terms = query.words.iter().map(|word| word.text.clone()).collect();
        Results {
            query: request.query.clone(),
            terms,
            omitted,
            max_used: (!shown.is_empty()).then_some(max),
            hits: shown,
            nothing,
        }
    }
}

impl Listing {
    fn of(report: &Report, score: f32, query: &Query) -> Listing {
        let note = report.note;
        let mut preview = vec![heading(note)];
        if let Some(withdrawal) = withdrawal(note) {
            preview.push(withdrawal);
        } else {
            for (_, line) in excerpt(report, query, EXCERPT_BYTES) {
                preview.push(line);
            }
        }
        Listing {
            identity: Identity::of(note),
            tier: tier(report),
            condition: report.condition(),
            updated: note.updated.clone(),
            score: rounded(score),
            anchors: note
                .anchors
                .iter()
                .filter_map(|anchor| AnchorState::of(anchor, report))
                .collect(),
            live: report.live_labels(),
            page: Page(report).to_string(),
            preview,
        }
    }
}

impl AnchorState {
    /// `None` if no claim rests on the anchor's file.
    fn of(anchor: &Anchor, report: &Report) -> Option<AnchorState> {
        let verdict = report.weakest_on(&anchor.path)?;
        Some(AnchorState {
            anchor: Anchor {
                head: None,
                ..anchor.clone()
            },
            state: verdict.state,
            moved_to: verdict.moved_to.clone(),
        })
    }
}

fn tier(report: &Report) -> &'static str {
    if report.is_inactive() {
        "inactive"
    } else if !report.note.is_active() {
        "superseded"
    } else if report.state().is_stale() {
        "stale"
    } else if report.state() == State::Unverified {
        "unverified"
    } else if report
        .claims
        .iter()
        .any(|(_, verdict)| verdict.state == State::Moved)
    {
        "moved"
    } else {
        "fresh"
    }
}

impl Answer for Results {}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.hits.is_empty() {
            for line in self.nothing.lines() {
                writeln!(f, "{line}")?;
            }
            return Ok(());
        }
        let total = self.hits.len() + self.omitted;
        writeln!(
            f,
            "{} for {}; `coldstart kb show ID` prints one whole",
            count(total, "note"),
            list_some(&self.terms, 8)
        )?;
        for (number, hit) in (1..).zip(&self.hits) {
            writeln!(f, "{number}. {}", hit.preview.join("\n   "))?;
        }
        if self.omitted > 0 {
            writeln!(f, "+{} weaker: --max {total}", self.omitted)?;
        }
        Ok(())
    }
}
