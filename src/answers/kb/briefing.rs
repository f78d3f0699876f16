//! Lessons in full, as hooks give those that have an address or a symptom. `kb lint` uses the same
//! to tell whether the repository's own still fit.

use super::excerpt::{short, tags, whole_lines};
use crate::notebook::{Checker, Note, State};
use crate::text::clip;

/// With what a hook puts around the notes on the whole repository, that makes 1,200.
const START_BYTES: usize = 950;
/// Where not all fit, this much is kept for the titles of the others.
const TITLES_BYTES: usize = 300;
const TITLE_BYTES: usize = 120;
const TEXT_BYTES: usize = 720;

pub struct Briefing<'a> {
    pub text: String,
    pub shown: Vec<&'a Note>,
    pub left_out: Vec<&'a Note>,
}

impl<'a> Briefing<'a> {
    pub fn of(notes: &'a [Note], bytes: usize, checker: &Checker) -> Briefing<'a> {
        Briefing::within(notes, bytes, |note| entry(note, checker))
    }

    /// For the notes on the whole repository. A title often says the rule, so those that do not
    /// fit are at least named.
    pub fn for_start(notes: &'a [Note], checker: &Checker) -> Briefing<'a> {
        let entry = |note: &Note| start_entry(note, checker);
        let all = Briefing::within(notes, START_BYTES, entry);
        if all.left_out.is_empty() {
            return all;
        }
        let mut briefing = Briefing::within(notes, START_BYTES - TITLES_BYTES, entry);
        let count = briefing.left_out.len();
        briefing.text += &format!("+{count} more (coldstart kb lookup .)");
        let mut separator = ": ";
        for note in &briefing.left_out {
            let title = short(&note.title, TITLE_BYTES);
            if briefing.text.len() + separator.len() + title.len() < START_BYTES {
                briefing.text += &[separator, &title].concat();
                separator = "; ";
            }
        }
        briefing.text.push('\n');
        briefing
    }

    pub fn has_all_of(&self, note: &Note) -> bool {
        self.text.contains(&whole_lines(note, usize::MAX))
    }

    /// The first is always shown. A later, shorter one may fit where an earlier one did not.
    fn within(notes: &'a [Note], bytes: usize, entry: impl Fn(&Note) -> String) -> Briefing<'a> {
        let mut briefing = Briefing {
            text: String::new(),
            shown: Vec::new(),
            left_out: Vec::new(),
        };
        for note in notes {
            let entry = entry(note);
            if briefing.text.len() + entry.len() <= bytes {
                briefing.text += &entry;
                briefing.shown.push(note);
            } else if briefing.shown.is_empty() {
                briefing.text = format!("{}\n", clip(entry.trim_end(), bytes - 1));
                briefing.shown.push(note);
            } else {
                briefing.left_out.push(note);
            }
        }
        briefing
    }
}

fn entry(note: &Note, checker: &Checker) -> String {
    let report = checker.report(note);
    let title = short(&note.title, TITLE_BYTES);
    let heading = format!("- {title} ({}, {})", note.sort_name(), tags(note));
    match report.breach() {
        Some(breach) => {
            format!("{heading} {breach} Its text is withheld; `coldstart kb repair` has it\n")
        }
        None => format!(
            "{heading} {} {}\n",
            report.label(),
            whole_lines(note, TEXT_BYTES)
        ),
    }
}

/// Where there is nothing to settle, its id and its label would only take the room of another.
fn start_entry(note: &Note, checker: &Checker) -> String {
    let is_cut = whole_lines(note, usize::MAX).len() > TEXT_BYTES;
    if is_cut || checker.report(note).state() != State::Fresh || note.is_disputed() {
        return entry(note, checker);
    }
    let title = short(&note.title, TITLE_BYTES);
    let marks: String = note
        .marks()
        .iter()
        .map(|mark| format!(", {mark}"))
        .collect();
    format!(
        "- {title} ({}{marks}): {}\n",
        note.sort_name(),
        whole_lines(note, TEXT_BYTES)
    )
}
