//! A note as the viewer shows it. `templates/viewer/notebook-data.js` states the same shape.

use serde::Serialize;

use crate::answers::Workspace;
use crate::answers::kb::diff::Differ;
use crate::answers::kb::{log, short};
use crate::notebook::{Checker, Claim, Note, NoteType, Op, Part, Record, Verdict};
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
    id: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    sort: String,
    title: String,
    state: String,
    updated: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    superseded_by: Option<String>,
    text: String,
    claims: Vec<PageClaim>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    invariants: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    features: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    searches_for: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    absence: Option<String>,
    history: Vec<Change>,
    edits: usize,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

#[derive(Serialize)]
struct Change {
    time: String,
    what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<String>,
}

pub struct Describer<'a> {
    workspace: &'a Workspace,
    checker: Checker<'a>,
    differ: Differ<'a>,
    diff_bytes: usize,
}

impl PageNote {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.claims.iter().map(|claim| claim.path.as_str())
    }
}

impl<'a> Describer<'a> {
    pub fn new(workspace: &'a Workspace) -> Describer<'a> {
        Describer {
            workspace,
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
            id: note.id.clone(),
            note_type: note.note_type,
            sort: note.sort_name(),
            title: one_line(&note.title),
            state: if note.is_active() {
                report.state().to_string()
            } else {
                note.status.to_string()
            },
            updated: note.updated.clone(),
            superseded_by: note.superseded_by.clone(),
            text: inert(&note.texts().collect::<Vec<_>>().join("\n\n")),
            claims: report
                .claims
                .iter()
                .map(|(claim, verdict)| self.claim(note, claim, verdict))
                .collect(),
            invariants: note.invariants.iter().map(|it| inert(it)).collect(),
            features: note
                .features
                .iter()
                .map(|it| (it.concept_id.clone(), inert(&it.role)))
                .collect(),
            aliases: note.names().skip(1).map(one_line).collect(),
            searches_for: scope.collect(),
            absence: report.absence.as_ref().map(ToString::to_string),
            history: history(&self.workspace.notebook.records(&note.id).0),
            edits: note.edits,
        }
    }

    fn claim(&mut self, note: &Note, claim: &Claim, verdict: &Verdict) -> PageClaim {
        let (part, name) = match claim.part {
            Part::Summary => ("summary", None),
            Part::Facet(symbol) => ("facet", Some(symbol)),
            Part::Behavior(concept) => ("behavior", Some(concept)),
            Part::Step(_) => ("step", None),
            Part::Anchor => ("anchor", None),
        };
        let diff = (self.diff_bytes < ALL_DIFF_BYTES)
            .then(|| self.differ.of(claim, verdict, &self.checker))
            .flatten();
        let diff = diff
            .filter(|diff| !diff.is_empty())
            .map(|diff| text::clip(&diff, DIFF_BYTES).into_owned());
        self.diff_bytes += diff.as_ref().map_or(0, String::len);
        let facet = note
            .facets
            .iter()
            .find(|facet| claim.part == Part::Facet(&facet.symbol));
        PageClaim {
            part,
            name: name.map(one_line),
            text: inert(claim.text),
            path: verdict
                .place()
                .map_or_else(|| one_line(claim.path), |place| place.as_str().to_owned()),
            symbols: claim
                .symbols
                .iter()
                .map(|symbol| one_line(symbol))
                .collect(),
            flows: facet.map(|facet| facet.flows.clone()).unwrap_or_default(),
            state: verdict.state.to_string(),
            label: verdict.to_string(),
            diff,
        }
    }
}

/// Latest first. What was said before anything was withdrawn is left to `kb log`.
fn history(records: &[Record]) -> Vec<Change> {
    let last_withdrawal = records.iter().rposition(|record| record.op != Op::Put);
    let change = |(at, record): (usize, &Record)| {
        let fields: Vec<_> = log::written_fields(record).collect();
        let what = match record.op {
            Op::Put if at == 0 => "Written",
            Op::Put if fields.iter().all(|(key, _)| *key == "verified") => "Verified",
            Op::Put => "Updated",
            Op::Retract
                if record
                    .fields
                    .get("target")
                    .is_some_and(|target| target["kind"] != "note") =>
            {
                "A part retracted"
            }
            Op::Retract => "Retracted",
            Op::Supersede => "Superseded",
        };
        // A note of one record says it all above.
        let is_shown =
            records.len() > 1 && last_withdrawal.is_none_or(|withdrawal| at > withdrawal);
        let lines = fields
            .iter()
            .filter(|_| is_shown)
            .map(|(key, text)| short(&format!("{key}: {text}"), FIELD_BYTES));
        let commit = record
            .text("head")
            .map(|head| one_line(&head.chars().take(12).collect::<String>()));
        Change {
            time: record.time.clone(),
            what: what.to_owned(),
            commit,
            fields: lines.collect(),
        }
    };
    records
        .iter()
        .enumerate()
        .rev()
        .take(RECORDS_SHOWN)
        .map(change)
        .collect()
}
