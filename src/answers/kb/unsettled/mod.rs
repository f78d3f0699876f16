//! A note beside the changes that put it in doubt, and the one call that settles it. Hooks and
//! `kb repair` show the same.

mod spec;

use std::collections::BTreeSet;

use serde_json::Value;

use super::differ::{self, Differ};
use super::excerpt::{heading, short, with_rivals};
use crate::notebook::{Checker, Claim, LiveCheck, Note, NoteType, Part, Report, Verdict};
use crate::text::{self, count, one_line};
pub use spec::note_retraction;

/// Some of what a note claims. A call for it leaves the rest as it is.
pub struct Unsettled<'r, 'n> {
    pub report: &'r Report<'n>,
    pub claims: Vec<&'r (Claim<'n>, Verdict)>,
    pub live: Vec<&'r LiveCheck>,
}

/// Notes are added while they fit.
pub struct Page<'a> {
    checker: &'a Checker<'a>,
    /// With none, no change is shown.
    differ: Option<Differ<'a>>,
    limits: Limits,
    text: String,
    specs: Vec<Value>,
    shown_diffs: BTreeSet<String>,
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct Limits {
    pub page: usize,
    pub text: usize,
    pub diff: usize,
}

struct Entry {
    text: String,
    spec: Option<Value>,
    diffs: BTreeSet<String>,
}

impl<'r, 'n> Unsettled<'r, 'n> {
    /// All of the note that is in doubt or in dispute.
    pub fn of(report: &'r Report<'n>) -> Unsettled<'r, 'n> {
        let claims = report.claims.iter();
        let live = report.live.iter();
        Unsettled {
            report,
            claims: claims
                .filter(|(claim, verdict)| verdict.is_unsettled() || !claim.rivals.is_empty())
                .collect(),
            live: live.filter(|check| check.state.is_stale()).collect(),
        }
    }

    pub fn note(&self) -> &'n Note {
        self.report.note
    }

    pub fn is_empty(&self) -> bool {
        self.claims.is_empty() && self.live.is_empty()
    }

    pub fn is_broken(&self) -> bool {
        self.claims.iter().any(|(_, verdict)| verdict.is_broken)
            || self.live.iter().any(|check| check.is_broken)
    }

    /// Whether anything more than the surroundings of its code has changed.
    pub fn is_stale(&self) -> bool {
        let mut verdicts = self.claims.iter().map(|(_, verdict)| verdict);
        !self.live.is_empty() || verdicts.any(|it| it.state.is_stale() || it.is_merged)
    }

    /// The invariants that stand or fall with the claims, and are not among them.
    fn invariants(&self) -> Vec<Claim<'n>> {
        let mut implied: Vec<Claim> = Vec::new();
        for (claim, _) in self.claims.iter().filter(|(_, it)| it.is_unsettled()) {
            for invariant in self.note().implied_claims(claim.path) {
                let is_listed = self.claims.iter().any(|(it, _)| it.part == invariant.part);
                if !is_listed && implied.iter().all(|it| it.part != invariant.part) {
                    implied.push(invariant);
                }
            }
        }
        implied
    }
}

impl<'a> Page<'a> {
    pub fn new(checker: &'a Checker<'a>, differ: Option<Differ<'a>>, limits: Limits) -> Page<'a> {
        Page {
            checker,
            differ,
            limits,
            text: String::new(),
            specs: Vec::new(),
            shown_diffs: BTreeSet::new(),
        }
    }

    /// Returns whether the note was added. The first always is, and loses its last claims if it
    /// must.
    pub fn add(&mut self, unsettled: &mut Unsettled) -> bool {
        let mut entry = self.entry(unsettled);
        while !self.has_room_for(&entry) {
            if !self.text.is_empty() {
                return false;
            }
            if unsettled.claims.len() <= 1 {
                entry.text = text::clip(&entry.text, self.limits.page * 2 / 3).into_owned() + "\n";
                break;
            }
            unsettled.claims.truncate(unsettled.claims.len() * 3 / 4);
            entry = self.entry(unsettled);
        }
        self.text += &entry.text;
        self.specs.extend(entry.spec);
        self.shown_diffs.extend(entry.diffs);
        true
    }

    /// The notes, and the call that settles them.
    pub fn finish(self) -> String {
        if self.specs.is_empty() {
            return self.text;
        }
        let advice = advice_on(&self.specs);
        let mut json = text::inert_json(&Value::from(self.specs).to_string());
        // A client's permission check lets one quoted argument through. PowerShell ends a
        // string at a curly quote too.
        for quote in ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'] {
            json = json.replace(quote, &format!(r"\u{:04x}", u32::from(quote)));
        }
        format!("{}{advice}:\ncoldstart kb write '{json}'\n", self.text)
    }

    fn has_room_for(&self, entry: &Entry) -> bool {
        let specs = self.specs.iter().chain(&entry.spec);
        let spec_bytes: usize = specs.map(|spec| spec.to_string().len()).sum();
        self.text.len() + entry.text.len() + spec_bytes <= self.limits.page
    }

    fn entry(&mut self, unsettled: &Unsettled) -> Entry {
        let note = unsettled.note();
        let mut entry = Entry {
            text: format!("- {}\n", heading(note)),
            spec: unsettled.spec(self.checker),
            diffs: BTreeSet::new(),
        };
        let mut is_clipped = false;
        let mut add_line = |entry: &mut Entry, name: &str, label: &str, text, rivals: &[&str]| {
            let shown = with_rivals(text, rivals, self.limits.text);
            is_clipped |= one_line(text).len() > self.limits.text;
            let line = format!("{}: {label} {shown}", short(name, 200));
            entry.text += &format!("  {}\n", one_line(&line));
        };
        for (field, text) in fields_of(unsettled) {
            let rivals: Vec<&str> = note.rivals(field).iter().map(String::as_str).collect();
            add_line(&mut entry, field, "", text, &rivals);
        }
        for invariant in unsettled.invariants() {
            add_line(
                &mut entry,
                &invariant.lasting_name(),
                "",
                invariant.text,
                &[],
            );
        }
        for check in &unsettled.live {
            entry.text += &format!("  {}\n", check.label);
        }
        for (claim, verdict) in &unsettled.claims {
            let label = verdict.to_string();
            add_line(
                &mut entry,
                &claim.lasting_name(),
                &label,
                claim.text,
                &claim.rivals,
            );
            if let Some(differ) = &mut self.differ {
                let diff = differ.of(claim, verdict, self.checker);
                entry.add_diff(diff, &self.shown_diffs, &note.id, self.limits.diff);
            }
        }
        if entry.spec.is_none() {
            entry.text += &format!("  To settle it: coldstart kb repair {}\n", note.id);
        } else if is_clipped {
            entry.text += &format!("  `coldstart kb show {}` has the whole text.\n", note.id);
        }
        entry
    }
}

impl Entry {
    fn add_diff(
        &mut self,
        diff: Option<String>,
        on_page: &BTreeSet<String>,
        id: &str,
        bytes: usize,
    ) {
        let Some(diff) = diff else {
            self.text += &format!("    (if you do not know the change: coldstart kb diff {id})\n");
            return;
        };
        if diff.is_empty() {
            return;
        }
        let mut new_hunks = String::new();
        for hunk in hunks_of(&diff) {
            // The line that names a file is there only for the notes on another.
            let changes = &hunk[hunk.find("@@").unwrap_or_default()..];
            if !on_page.contains(changes) && self.diffs.insert(changes.to_owned()) {
                new_hunks += hunk;
            }
        }
        if new_hunks.len() < diff.len() {
            let which = if new_hunks.is_empty() {
                "the same change as above"
            } else {
                "a change above, and"
            };
            self.text += &format!("    ({which})\n");
        }
        let (kept, left_out) = differ::within(&new_hunks, bytes);
        for line in kept.lines() {
            self.text += &format!("    {line}\n");
        }
        if left_out > 0 {
            let lines = count(left_out, "more line");
            self.text += &format!("    ({lines}: coldstart kb diff {id})\n");
        }
    }
}

/// Each with any line before it that names its file.
fn hunks_of(diff: &str) -> Vec<&str> {
    let mut hunks = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for line in diff.split_inclusive('\n') {
        let is_heading = line.starts_with("@@") || line.starts_with("In ");
        if is_heading && diff[start..end].contains("@@") {
            hunks.push(&diff[start..end]);
            start = end;
        }
        end += line.len();
    }
    hunks.push(&diff[start..]);
    hunks
}

fn advice_on(specs: &[Value]) -> String {
    let has = |key: &str| specs.iter().any(|spec| spec.get(key).is_some());
    let mut sentences = Vec::new();
    if has("text") {
        sentences.push(
            "In `text`, write what is true now for each … (\"\" withdraws a part), and add any \
             other part that is wrong.",
        );
    } else if specs.iter().any(|spec| spec["op"] == "settle") {
        sentences.push(
            "To correct a part, add \"text\":{\"NAME\":\"what is true now\"} to its note, \
             with the name before its colon above.",
        );
    }
    if has("symbols") {
        sentences.push("In `symbols`, give the new name, or \"\" if the code was deleted.");
    }
    if has("appliesTo") {
        sentences.push("Give `appliesTo` the new place, or else retract that note.");
    }
    if has("scope") {
        sentences.push("Give `globs` that leave out a harmless match, or else retract that note.");
    }
    sentences.push(if specs.iter().all(|spec| spec["op"] == "retract") {
        "If that is meant, send"
    } else {
        "Parts that you do not correct are confirmed. Send all in one call"
    });
    sentences.join(" ")
}

/// The texts of the note as a whole that no claim on the page shows, by the names of their fields.
fn fields_of<'n>(unsettled: &Unsettled<'_, 'n>) -> Vec<(&'static str, &'n str)> {
    let note = unsettled.note();
    let mut fields = Vec::new();
    for (name, text) in [("summary", &note.summary), ("body", &note.body)] {
        let text = text.as_deref().unwrap_or_default().trim();
        let is_a_claim = note.note_type == NoteType::File && Some(text) == note.gist();
        let has_summary = unsettled
            .claims
            .iter()
            .any(|(it, _)| it.part == Part::Summary);
        let is_concerned = note.note_type != NoteType::File || has_summary;
        if !text.is_empty() && !is_a_claim && is_concerned {
            fields.push((name, text));
        }
    }
    fields
}
