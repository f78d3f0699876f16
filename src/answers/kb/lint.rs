//! `kb lint`: damage in the logs, and notes that have come loose from the code or from each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::short;
use crate::answers::{Answer, Workspace};
use crate::notebook::{Note, NoteType, Notes, Record, Report, State};
use crate::repo::{CaptureFilter, RepoPath};
use crate::text;

/// Flows whose anchors overlap this much (Jaccard) probably tell one story.
const SAME_ANCHORS: f32 = 0.6;
const SHOWN_OF_EACH_CHECK: usize = 15;
/// In the order in which they are worth attention.
const CHECKS: [&str; 9] = [
    "malformed",
    "secret",
    "dead-anchor",
    "absence-stale",
    "moved-anchor",
    "duplicate-flows",
    "dangling-link",
    "ignored-anchor",
    "orphan",
];

#[derive(Serialize)]
pub struct Linted {
    findings: Vec<Finding>,
}

#[derive(Serialize, PartialEq)]
struct Finding {
    check: &'static str,
    note: String,
    detail: String,
}

pub fn lint(workspace: &Workspace) -> Result<Linted> {
    let (notes, checker, filter) = (
        workspace.notes()?,
        workspace.checker(),
        CaptureFilter::load(workspace.repo()),
    );
    let mut linted = Linted {
        findings: Vec::new(),
    };
    notes
        .problems
        .iter()
        .for_each(|problem| linted.add("malformed", &problem.note, problem.detail.clone()));
    notes
        .active()
        .for_each(|note| linted.check_note(&checker.report(note), &filter));
    notes
        .all
        .iter()
        .for_each(|note| linted.check_history(&note.id, &workspace.notebook.records(&note.id).0));
    linted.check_links(&notes);
    linted.check_flows(&notes);
    linted
        .findings
        .sort_by_key(|finding| CHECKS.iter().position(|&check| check == finding.check));
    linted.findings.dedup();
    Ok(linted)
}

impl Linted {
    fn add(&mut self, check: &'static str, note: &str, detail: String) {
        self.findings.push(Finding {
            check,
            note: note.to_owned(),
            detail,
        });
    }

    fn check_note(&mut self, report: &Report, filter: &CaptureFilter) {
        let note = report.note;
        for (_, verdict) in &report.claims {
            if verdict.state == State::Missing {
                self.add(
                    "dead-anchor",
                    &note.id,
                    format!("{verdict}; correct or retract that part"),
                );
            } else if let Some(place) = &verdict.moved_to {
                self.add(
                    "moved-anchor",
                    &note.id,
                    format!(
                        "{} is now in {place}; `kb verify` re-anchors it",
                        verdict.path
                    ),
                );
            }
        }
        if let Some(absence) = report
            .absence
            .as_ref()
            .filter(|absence| absence.state().is_stale())
        {
            self.add(
                "absence-stale",
                &note.id,
                format!("{absence}; retract it, or narrow its scope"),
            );
        }
        for path in note
            .paths()
            .into_iter()
            .filter_map(RepoPath::new)
            .filter(|path| filter.excludes(path))
        {
            self.add(
                "ignored-anchor",
                &note.id,
                format!("{path} is left out of capture, so no agent is asked to update this"),
            );
        }
    }

    /// Text that was retracted or overwritten is still in the log.
    fn check_history(&mut self, id: &str, records: &[Record]) {
        if let Some(what) = records.iter().find_map(Record::secret) {
            self.add(
                "secret",
                id,
                format!("its log holds what looks like {what}; revoke it, and delete the log"),
            );
        }
    }

    fn check_links(&mut self, notes: &Notes) {
        let mut linked = BTreeSet::new();
        for (note, link) in notes
            .active()
            .flat_map(|note| links(note).map(move |link| (note, link)))
        {
            let by_title = || {
                notes
                    .active()
                    .find(|other| other.title.eq_ignore_ascii_case(link))
            };
            match notes
                .named(link)
                .filter(|target| target.is_active())
                .or_else(by_title)
            {
                Some(target) => drop(linked.insert(&target.id)),
                None => self.add(
                    "dangling-link",
                    &note.id,
                    format!("[[{link}]] is no active note"),
                ),
            }
        }
        for note in notes
            .active()
            .filter(|note| note.note_type != NoteType::File && !linked.contains(&note.id))
        {
            self.add("orphan", &note.id, "no note links to it".to_owned());
        }
    }

    fn check_flows(&mut self, notes: &Notes) {
        let mut seen: BTreeMap<BTreeSet<&str>, &str> = BTreeMap::new();
        for flow in notes
            .active()
            .filter(|note| note.note_type == NoteType::Flow && note.anchors.len() > 1)
        {
            let paths: BTreeSet<&str> = flow
                .anchors
                .iter()
                .map(|anchor| anchor.path.as_str())
                .collect();
            let overlaps = |other: &BTreeSet<&str>| {
                paths.intersection(other).count() as f32
                    >= SAME_ANCHORS * paths.union(other).count() as f32
            };
            if let Some((_, twin)) = seen.iter().find(|(other, _)| overlaps(other)) {
                self.add(
                    "duplicate-flows",
                    &flow.id,
                    format!(
                        "has much the same files as {twin}; if they are one story, supersede one"
                    ),
                );
            }
            seen.entry(paths).or_insert(&flow.id);
        }
    }
}

/// What a note refers to: its facets' flows, its features, and each `[[id]]` in its text.
fn links(note: &Note) -> impl Iterator<Item = &str> {
    let in_text = note
        .prose()
        .flat_map(|text| text.split("[[").skip(1))
        .filter_map(|rest| Some(rest.split_once("]]")?.0));
    let listed = note
        .facets
        .iter()
        .flat_map(|facet| &facet.flows)
        .chain(note.features.iter().map(|feature| &feature.concept_id));
    listed
        .map(String::as_str)
        .chain(in_text.filter(|link| crate::notebook::id::is_valid(link)))
}

impl Answer for Linted {}

impl fmt::Display for Linted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "kb lint: {}",
            text::count(self.findings.len(), "finding")
        )?;
        for group in self.findings.chunk_by(|a, b| a.check == b.check) {
            group.iter().take(SHOWN_OF_EACH_CHECK).try_for_each(|it| {
                writeln!(f, "{} {}: {}", it.check, it.note, short(&it.detail, 300))
            })?;
            if group.len() > SHOWN_OF_EACH_CHECK {
                writeln!(
                    f,
                    "+{} more {}: --json has them all",
                    group.len() - SHOWN_OF_EACH_CHECK,
                    group[0].check
                )?;
            }
        }
        Ok(())
    }
}
