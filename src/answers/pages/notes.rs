//! A note as the viewer shows it. `templates/viewer/notebook-data.js` states the same shape.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::card::{self, Card};
use super::reach::Reach;
use crate::answers::Workspace;
use crate::answers::kb::differ::Differ;
use crate::answers::kb::unsettled::{Unsettled, note_retraction};
use crate::answers::kb::{log, short, verify};
use crate::index::Index;
use crate::notebook::matching::search::SearchTable;
use crate::notebook::noise::Noise;
use crate::notebook::record::{NoteEdit, TargetKind};
use crate::notebook::{
    Catalog, Checker, Claim, Dispute, Note, NoteType, Notes, Op, Part, Record, Report, State,
    Verdict,
};
use crate::repo::PathFilter;
use crate::text::{self, inert, one_line};

const DIFF_BYTES: usize = 6000;
/// For all the diffs of a page, and for all the searches of git's history that they take.
const ALL_DIFF_BYTES: usize = 8 << 20;
const GIT_SEARCHES: usize = 100;
const RECORDS_SHOWN: usize = 10;
const FIELD_BYTES: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageNote {
    #[serde(flatten)]
    pub card: Card,
    #[serde(rename = "type")]
    note_type: NoteType,
    updated: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    superseded_by: Option<String>,
    text: String,
    claims: Vec<PageClaim>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lists: Vec<PageList>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    features: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    searches_for: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    live_labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    applies_to: Vec<String>,
    /// For a noisy note, the tasks in a row that it came to in vain.
    #[serde(skip_serializing_if = "Option::is_none")]
    misses: Option<u32>,
    /// The command that confirms a note in doubt, if one is enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    confirm: Option<String>,
    withdraw: String,
    history: Vec<PageChange>,
    edits: usize,
}

#[derive(Serialize)]
struct PageList {
    heading: &'static str,
    items: Vec<String>,
}

#[derive(Serialize)]
struct PageClaim {
    part: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    text: String,
    path: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symbols: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flows: Vec<String>,
    state: String,
    label: String,
    #[serde(rename = "fileGone", skip_serializing_if = "std::ops::Not::not")]
    is_file_gone: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

#[derive(Serialize)]
struct PageChange {
    time: String,
    what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<String>,
}

pub struct Describer<'a> {
    workspace: &'a Workspace,
    notes: &'a Notes,
    noise: Noise,
    reach: Reach<'a>,
    checker: Checker<'a>,
    differ: Differ<'a>,
    diff_bytes: usize,
}

impl<'a> Describer<'a> {
    pub fn new(workspace: &'a Workspace, notes: &'a Notes, index: &'a Index) -> Describer<'a> {
        Describer {
            workspace,
            notes,
            reach: Reach::new(index),
            noise: Noise::of(&workspace.notebook),
            checker: workspace.checker(),
            differ: Differ::new(workspace, GIT_SEARCHES),
            diff_bytes: 0,
        }
    }

    pub fn describe(&mut self, note: &Note) -> PageNote {
        let note = &note.without_withdrawn_text();
        let report = self.checker.report(note);
        let scope = note.scope.iter().flat_map(|it| {
            it.terms
                .iter()
                .cloned()
                .chain(it.globs.iter().map(|glob| format!("in {glob}")))
        });
        PageNote {
            card: Card::of(&report, self.workspace.repo(), &self.reach),
            note_type: note.note_type,
            updated: note.updated.clone(),
            superseded_by: note.superseded_by.clone(),
            text: inert(&note.texts().collect::<Vec<_>>().join("\n\n")),
            claims: report
                .claims
                .iter()
                .map(|(claim, verdict)| self.claim(note, claim, verdict))
                .collect(),
            lists: statement_lists(note),
            features: note
                .features
                .iter()
                .map(|it| (it.concept_id.clone(), inert(&it.role)))
                .collect(),
            aliases: note.names().skip(1).map(one_line).collect(),
            searches_for: scope.collect(),
            live_labels: report.live.iter().map(|it| it.label.clone()).collect(),
            applies_to: note.applies_to.iter().map(|it| one_line(it)).collect(),
            misses: self
                .noise
                .is_noisy(&note.id)
                .then(|| self.noise.misses(&note.id)),
            confirm: self.confirmation(&report),
            withdraw: writing(&note_retraction(&note.id)),
            history: history(&self.workspace.notebook.history(note).records),
            edits: note.edits,
        }
    }

    pub fn search_table(&self) -> Result<SearchTable> {
        // The workspace's own may date from before a write.
        let workspace = self.workspace;
        let catalog = Catalog::open(&workspace.notebook, workspace.repo(), workspace.cache())?;
        catalog.follow_renames(&self.checker);
        Ok(SearchTable::of(&catalog))
    }

    fn confirmation(&self, report: &Report) -> Option<String> {
        let is_in_doubt = report.state() > State::Intact || !Unsettled::of(report).is_empty();
        if !is_in_doubt || !report.note.is_active() || report.note.is_disputed() {
            return None;
        }
        if let Some(scope) = &report.note.scope
            && let Some(check) = report.live.iter().find(|it| !it.broken_by.is_empty())
        {
            let mut globs = scope.globs.clone();
            for harmless in &check.broken_by {
                globs.push(format!("!{}", PathFilter::pattern_for(harmless.as_str())));
            }
            let scope = json!({"terms": scope.terms, "globs": globs});
            return Some(writing(&json!({"id": report.note.id, "scope": scope})));
        }
        verify::command_for_all(report, self.notes, &self.checker)
    }

    fn claim(&mut self, note: &Note, claim: &Claim, verdict: &Verdict) -> PageClaim {
        let (part, name) = match claim.part {
            Part::Summary => ("summary", None),
            Part::Facet(symbol) => ("facet", Some(symbol)),
            Part::Behavior(concept) => ("behavior", Some(concept)),
            Part::Step(_) => ("step", None),
            Part::Anchor => ("anchor", None),
            Part::Invariant(_) => ("invariant", Some("invariant")),
        };
        let diff = self.diff(claim, verdict);
        let facet = note.facet(claim.part);
        PageClaim {
            part,
            name: name.map(one_line),
            text: inert(claim.text),
            path: card::place_of(claim, verdict),
            symbols: claim
                .symbols
                .iter()
                .map(|symbol| one_line(symbol))
                .collect(),
            flows: facet.map(|facet| facet.flows.clone()).unwrap_or_default(),
            state: verdict.state.to_string(),
            label: verdict.to_string(),
            is_file_gone: verdict.is_file_gone(),
            diff,
        }
    }

    /// `None` if there is no change to show, or no room for more.
    fn diff(&mut self, claim: &Claim, verdict: &Verdict) -> Option<String> {
        if self.diff_bytes >= ALL_DIFF_BYTES {
            return None;
        }
        let whole = self.differ.of(claim, verdict, &self.checker)?;
        if whole.is_empty() {
            return None;
        }
        let diff = text::clip(&whole, DIFF_BYTES).into_owned();
        self.diff_bytes += diff.len();
        Some(diff)
    }
}

fn writing(spec: &Value) -> String {
    let json = text::inert_json(&spec.to_string());
    format!("coldstart kb write {}", text::shell_word(&json))
}

fn statement_lists(note: &Note) -> Vec<PageList> {
    let mut versions = Vec::new();
    for Dispute { part, texts } in &note.disputes {
        for (number, text) in (1..).zip(texts) {
            versions.push(inert(&format!("{part}, version {number}: {text}")));
        }
    }
    let mut lists = vec![PageList {
        heading: "Disputed",
        items: versions,
    }];
    for list in note.statement_lists() {
        lists.push(PageList {
            heading: list.heading,
            items: list.items.iter().map(|item| inert(item)).collect(),
        });
    }
    lists.retain(|list| !list.items.is_empty());
    lists
}

/// Latest first. What was said before anything was withdrawn is left to `kb log`.
fn history(records: &[Record]) -> Vec<PageChange> {
    let last_withdrawal = records.iter().rposition(|record| record.op != Op::Put);
    let mut changes = Vec::new();
    for (at, record) in records.iter().enumerate().rev().take(RECORDS_SHOWN) {
        let written: Vec<_> = log::written_fields(record).collect();
        let what = match record.op {
            Op::Put if at == 0 => "Written",
            Op::Put if record.is_wordless() => "Verified",
            Op::Put => "Updated",
            Op::Retract if retracts_a_part(record) => "A part retracted",
            Op::Retract => "Retracted",
            Op::Supersede => "Superseded",
        };
        let mut fields = Vec::new();
        // A note of one record says it all above.
        if records.len() > 1 && last_withdrawal.is_none_or(|withdrawal| at > withdrawal) {
            for (key, text) in written {
                fields.push(short(&format!("{key}: {text}"), FIELD_BYTES));
            }
        }
        let commit = record
            .head()
            .map(|head| one_line(&head.chars().take(12).collect::<String>()));
        changes.push(PageChange {
            time: record.time.clone(),
            what: what.to_owned(),
            commit,
            fields,
        });
    }
    changes
}

fn retracts_a_part(record: &Record) -> bool {
    match record.edit(&mut Vec::new()) {
        Ok(NoteEdit::Retract(retract)) => retract.target.kind != TargetKind::Note,
        // A later release may know more kinds of part.
        _ => record.fields.contains_key("target"),
    }
}
