//! `kb lint`: damage in the logs, and notes that have come loose from the code or from each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::briefing::Briefing;
use super::excerpt::{short, with_rivals};
use super::verify;
use crate::answers::{Answer, Workspace};
use crate::notebook::matching::duplicates;
use crate::notebook::record::Lineage;
use crate::notebook::sharing::Standing;
use crate::notebook::{Checker, Dispute, Note, NoteType, Notes, Privacy, Record, Report, State};
use crate::text;

/// Flows whose anchors overlap this much (Jaccard) probably tell one story.
const SAME_ANCHORS: f32 = 0.6;
const SHOWN_OF_EACH_CHECK: usize = 15;
const DISPUTED_BYTES: usize = 200;
const DETAIL_BYTES: usize = 700;

/// In the order in which they are worth attention.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lint {
    Malformed,
    Secret,
    Disputed,
    DeadAnchor,
    /// A live check that is stale, by the name that its kind gives the finding.
    Stale(&'static str),
    StartOverflow,
    MovedAnchor,
    Repeat,
    DuplicateFlows,
    DanglingLink,
}

impl Lint {
    fn name(self) -> &'static str {
        match self {
            Lint::Malformed => "malformed",
            Lint::Secret => "secret",
            Lint::Disputed => "disputed",
            Lint::DeadAnchor => "dead-anchor",
            Lint::Stale(name) => name,
            Lint::StartOverflow => "start-overflow",
            Lint::MovedAnchor => "moved-anchor",
            Lint::Repeat => "repeat",
            Lint::DuplicateFlows => "duplicate-flows",
            Lint::DanglingLink => "dangling-link",
        }
    }
}

impl Serialize for Lint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Serialize)]
pub struct Linted {
    findings: Vec<LintFinding>,
}

#[derive(Serialize, PartialEq)]
struct LintFinding {
    check: Lint,
    note: String,
    detail: String,
}

pub fn lint(workspace: &Workspace) -> Result<Linted> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let mut linted = Linted {
        findings: Vec::new(),
    };
    for problem in &notes.problems {
        linted.add(Lint::Malformed, &problem.note, problem.detail.clone());
    }
    for note in notes.active() {
        linted.check_note(&checker.report(note), &notes, &checker);
    }
    for note in &notes.all {
        linted.check_history(&note.id, &workspace.notebook.history(note).records);
        linted.check_disputes(note);
    }
    linted.check_start(&notes, &checker);
    linted.check_links(&notes);
    linted.check_repeats(&notes, workspace);
    linted.check_flows(&notes);
    linted.findings.sort_by_key(|finding| finding.check);
    linted.findings.dedup();
    Ok(linted)
}

impl Linted {
    fn add(&mut self, check: Lint, note: &str, detail: String) {
        self.findings.push(LintFinding {
            check,
            note: note.to_owned(),
            detail,
        });
    }

    fn check_note(&mut self, report: &Report, notes: &Notes, checker: &Checker) {
        let id = &report.note.id;
        for (_, verdict) in &report.claims {
            if verdict.state == State::Missing {
                let detail = format!("{verdict}; `coldstart kb repair {id}` shows what to do");
                self.add(Lint::DeadAnchor, id, detail);
            } else if let Some(place) = &verdict.moved_to {
                let old = &verdict.path;
                let advice = match verify::command_for(report, notes, checker) {
                    Some(command) => format!("`{command}` re-anchors it"),
                    None => format!("`coldstart kb show {id}` shows what to correct"),
                };
                let detail = format!("{old} is now in {place}; {advice}");
                self.add(Lint::MovedAnchor, id, detail);
            }
        }
        for check in &report.live {
            if check.state.is_stale() {
                let detail = format!("{}; {}", check.label, check.wording.lint_advice);
                self.add(Lint::Stale(check.wording.lint_name), id, detail);
            }
        }
    }

    /// Text that was retracted or overwritten is still in the log.
    fn check_history(&mut self, id: &str, records: &[Record]) {
        if let Some(what) = records.iter().find_map(Record::secret) {
            let detail = format!(
                "its history holds what looks like {what}; revoke it, and `kb forget` the note"
            );
            self.add(Lint::Secret, id, detail);
        }
    }

    fn check_disputes(&mut self, note: &Note) {
        for Dispute { part, texts } in &note.disputes {
            let rivals: Vec<&str> = texts[1..].iter().map(String::as_str).collect();
            let versions = with_rivals(&texts[0], &rivals, DISPUTED_BYTES);
            let remedy = if note.is_withdrawal_disputed {
                "write it again to keep it, or retract the note"
            } else {
                "write the right text"
            };
            let detail = format!("{part}: {versions} To do: {remedy}");
            self.add(Lint::Disputed, &note.id, detail);
        }
    }

    fn check_start(&mut self, notes: &Notes, checker: &Checker) {
        let everywhere = notes.active().filter(|note| note.applies_everywhere());
        let mut everywhere: Vec<Note> = everywhere.cloned().collect();
        everywhere.sort_by(Note::by_authority);
        let briefing = Briefing::for_start(&everywhere, checker);
        for note in &everywhere {
            if briefing.has_all_of(note) || checker.report(note).breach().is_some() {
                continue;
            }
            let detail = "the notes on the whole repository outgrow their 1,200 bytes, so sessions \
                start without all of this one's text; shorten them, or give some a narrower `appliesTo`";
            self.add(Lint::StartOverflow, &note.id, detail.to_owned());
        }
    }

    fn check_links(&mut self, notes: &Notes) {
        for note in notes.active() {
            for link in links(note).filter(|link| link_target(link, notes).is_none()) {
                let detail = format!("[[{link}]] is no active note");
                self.add(Lint::DanglingLink, &note.id, detail);
            }
        }
    }

    /// The gate cannot hold a note whose like is on another branch, or in another clone.
    fn check_repeats(&mut self, notes: &Notes, workspace: &Workspace) {
        let is_shared = |note: &Note| note.private != Some(Privacy::Wholly);
        if !Standing::of(workspace.repo()).shares() {
            return;
        }
        for (one, other) in duplicates::repeats(notes) {
            let was_meant =
                was_let_past(one, other, workspace) || was_let_past(other, one, workspace);
            if was_meant || !(is_shared(one) || is_shared(other)) {
                continue;
            }
            // The team cannot follow a link to a private note.
            let (kept, repeat) = if is_shared(one) {
                (one, other)
            } else {
                (other, one)
            };
            let spec = json!({"op": "supersede", "id": repeat.id, "by": kept.id});
            let detail = format!(
                "says much the same as {}; to keep only that one: coldstart kb write '{spec}'",
                kept.id
            );
            self.add(Lint::Repeat, &repeat.id, detail);
        }
    }

    fn check_flows(&mut self, notes: &Notes) {
        let mut seen: BTreeMap<BTreeSet<&str>, &str> = BTreeMap::new();
        for flow in notes.active() {
            if flow.note_type != NoteType::Flow || flow.anchors.len() < 2 {
                continue;
            }
            let paths: BTreeSet<&str> = flow.anchors.iter().map(|it| it.path.as_str()).collect();
            let is_reported = |it: &LintFinding| it.check == Lint::Repeat && it.note == flow.id;
            if let Some((_, twin)) = seen.iter().find(|(other, _)| overlap_much(&paths, other))
                && !self.findings.iter().any(is_reported)
            {
                let detail = format!(
                    "has much the same files as {twin}; if they are one story, supersede one"
                );
                self.add(Lint::DuplicateFlows, &flow.id, detail);
            }
            seen.entry(paths).or_insert(&flow.id);
        }
    }
}

/// Whether the writer of `note` was shown `other`, and said that it is no repeat.
fn was_let_past(note: &Note, other: &Note, workspace: &Workspace) -> bool {
    let tag = Lineage::tag_of_title(&other.title);
    let records = workspace.notebook.history(note).records;
    let mut unlike = records
        .iter()
        .filter_map(Record::lineage)
        .flat_map(|it| it.unlike);
    unlike.any(|it| it == tag || it == Lineage::ANY_NOTE)
}

fn overlap_much(a: &BTreeSet<&str>, b: &BTreeSet<&str>) -> bool {
    a.intersection(b).count() as f32 >= SAME_ANCHORS * a.union(b).count() as f32
}

/// The active note that has this id or title.
fn link_target<'a>(link: &str, notes: &'a Notes) -> Option<&'a Note> {
    match notes.named(link) {
        Some(note) if note.is_active() => Some(note),
        _ => notes
            .active()
            .find(|note| note.title.eq_ignore_ascii_case(link)),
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
            let name = group[0].check.name();
            for finding in group.iter().take(SHOWN_OF_EACH_CHECK) {
                writeln!(
                    f,
                    "{name} {}: {}",
                    finding.note,
                    short(&finding.detail, DETAIL_BYTES)
                )?;
            }
            if group.len() > SHOWN_OF_EACH_CHECK {
                let more = group.len() - SHOWN_OF_EACH_CHECK;
                writeln!(f, "+{more} more {name}: --json has them all")?;
            }
        }
        Ok(())
    }
}
