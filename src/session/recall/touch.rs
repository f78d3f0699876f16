//! Recall at the moment of need: the claims on a file that the agent has just read, edited or
//! created, those that fit its task first.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use super::claims::{Said, UnshownClaim, unshown_claims, without_label};
use super::preamble::quoted;
use super::task::{Knowledge, Task};
use super::{RecallState, applying, near_miss};
use crate::answers::Workspace;
use crate::answers::kb::{short, tags};
use crate::notebook::usage::Use;
use crate::notebook::{Checker, LessonKind, Note, NoteType, Notes, State};
use crate::repo::RepoPath;
use crate::session::evidence::RepoTouch;
use crate::text::{self, count};

/// For one file's claims. With the wrapper, a reply is about 600 bytes.
const FILE_BYTES: usize = 480;
/// For the traps and rules on the code of one call's edits. Any more come with the next edit.
const WARNING_BYTES: usize = 2400;
const MAX_FILES: usize = 4;
const TYPE_ORDER: [NoteType; 3] = [NoteType::Lesson, NoteType::File, NoteType::Flow];
/// The chance of helping that the best note on a file needs, and that each other one does.
const MAY_FIT: f32 = 0.005;
const FITS: f32 = 0.1;

pub struct Section {
    pub text: String,
    pub note_ids: Vec<String>,
    pub has_rules: bool,
}

/// One reply, as far as it is written.
struct Page<'a> {
    checker: &'a Checker<'a>,
    state: &'a mut RecallState,
    sections: Vec<Section>,
    said: Said,
    warning_bytes: usize,
}

/// Adds what it returns to what was shown. Files that were `passed_over` bring only the notes that
/// apply to them.
pub fn for_touches(
    touches: &[RepoTouch],
    passed_over: &[RepoPath],
    workspace: &Workspace,
    checker: &Checker,
    state: &mut RecallState,
) -> Result<Option<String>> {
    if touches.is_empty() && passed_over.is_empty() {
        return Ok(None);
    }
    let catalog = workspace.catalog()?;
    let opened: Vec<&RepoPath> = touches.iter().map(|touch| &touch.path).collect();
    let mut said = Said::default();
    let first = applying::section(
        &opened,
        passed_over,
        catalog,
        checker,
        &mut state.shown,
        &mut said,
    );
    let mut page = Page {
        checker,
        state,
        sections: Vec::from_iter(first),
        said,
        warning_bytes: 0,
    };
    for touch in touches {
        let is_served = page.is_served(touch) || page.sections.len() >= MAX_FILES;
        // Another edit may be of other code, with traps of its own.
        if !is_served || (touch.is_edit() && catalog.has_claims_resting_on(&touch.path)) {
            page.serve(touch, &catalog.notes_on([&touch.path], checker), is_served);
        }
    }
    let mut sections = page.sections;
    sections.extend(near_miss::section(&opened, catalog, checker, state));
    let text: String = sections.iter().map(|it| it.text.as_str()).collect();
    if sections.iter().all(|it| it.note_ids.is_empty()) {
        return Ok((!text.is_empty()).then(|| text::wrapped("notes", &text)));
    }
    let has_rules = sections.iter().any(|section| section.has_rules);
    for section in sections {
        workspace.notebook.note_use(&Use::File(section.note_ids));
    }
    Ok(Some(quoted(&text, has_rules)))
}

impl Page<'_> {
    /// A file is served once. A later part of a large one may still hold something new.
    fn is_served(&self, touch: &RepoTouch) -> bool {
        match touch.access.lines() {
            Some(lines) => self.state.shown.has_range(&touch.path, lines),
            None => self.state.shown.has_file(&touch.path),
        }
    }

    fn serve(&mut self, touch: &RepoTouch, notes: &Notes, is_served: bool) {
        let RecallState { shown, task, .. } = &mut *self.state;
        let mut claims: Vec<UnshownClaim> = notes
            .active()
            .flat_map(|note| unshown_claims(note, touch, self.checker, shown))
            .collect();
        let mut held_back = 0;
        if is_served {
            claims.retain(|claim| is_due(claim, touch));
        } else {
            let all = claims.len();
            keep_what_fits(&mut claims, touch, notes, task);
            held_back = all - claims.len();
            if touch.access.lines().is_none() {
                shown.add_file(&touch.path);
            }
        }
        put_in_order(&mut claims, touch, task);
        if held_back > 0 && !shown.add_held_back(&touch.path) {
            held_back = 0;
        }
        for note in notes.active() {
            task.add_opened(note);
        }
        let (mut section, left_out) = self.list(&claims, touch);
        // Reading the same lines again must not bring the rest, piece by piece.
        if let Some(lines) = touch.access.lines().filter(|_| left_out > 0) {
            self.state.shown.add_range(&touch.path, lines);
        }
        let path = short(&touch.path.to_string(), 200);
        if !section.text.is_empty() {
            section.text = format!("On {path}:\n{}", section.text);
            if left_out + held_back > 0 {
                let more = left_out + held_back;
                section.text += &format!("+{more} more: coldstart kb lookup on the file\n");
            }
        } else if held_back > 0 {
            let unshown = notes
                .active()
                .filter(|it| !self.state.shown.has_note(&it.id));
            let others = count(unshown.count().max(1), "note");
            let path = text::shell_word(touch.path.as_str());
            section.text =
                format!("Held back, {others} on other subjects: coldstart kb lookup {path}\n");
        } else {
            return;
        }
        self.sections.push(section);
    }

    /// With how many had no room. The first always has.
    fn list(&mut self, claims: &[UnshownClaim], touch: &RepoTouch) -> (Section, usize) {
        let mut text = String::new();
        let mut listed: Vec<&UnshownClaim> = Vec::new();
        let mut left_out = 0;
        for claim in claims {
            let note = claim.note;
            let addition = match listed.last() {
                Some(last) if last.note.id == note.id => {
                    format!(
                        "  {}\n",
                        without_label(&claim.line, &last.verdict.to_string())
                    )
                }
                _ => format!(
                    "- {} ({})\n  {}\n",
                    note.sort_name(),
                    tags(note),
                    claim.line
                ),
            };
            let has_room = if is_due(claim, touch) {
                self.warning_bytes + addition.len() <= WARNING_BYTES
            } else {
                left_out == 0 && (text.is_empty() || text.len() + addition.len() <= FILE_BYTES)
            };
            if !has_room {
                left_out += 1;
                continue;
            }
            if claim.verdict.is_broken || !self.said.has(claim.text, note) {
                if is_due(claim, touch) {
                    self.warning_bytes += addition.len();
                }
                text += &addition;
                self.said.add(claim.text, note);
                listed.push(claim);
            }
            let shown = &mut self.state.shown;
            shown.add_claim(claim.key.clone());
            if note.note_type != NoteType::Flow && shown.has_every_claim_of(note) {
                shown.add_note(note);
            }
        }
        let note_ids: BTreeSet<String> = listed.iter().map(|it| it.note.id.clone()).collect();
        let section = Section {
            text,
            has_rules: listed.iter().any(|claim| claim.note.is_rule()),
            note_ids: Vec::from_iter(note_ids),
        };
        (section, left_out)
    }
}

fn is_warning(note: &Note) -> bool {
    matches!(note.kind, Some(LessonKind::Trap | LessonKind::Rule))
}

/// A trap or a rule on the code that is being edited, which comes whatever the task and the room.
fn is_due(claim: &UnshownClaim, touch: &RepoTouch) -> bool {
    touch.is_edit() && is_warning(claim.note) && claim.verdict.state != State::Intact
}

fn keep_what_fits(claims: &mut Vec<UnshownClaim>, touch: &RepoTouch, notes: &Notes, task: &Task) {
    let least = match task.knowledge {
        Knowledge::Unknown => return,
        Knowledge::Hinted => 0.0,
        Knowledge::Clear => MAY_FIT,
    };
    let chances = notes.active().map(|note| task.chance_of(note));
    let needed = chances.fold(least, f32::max).min(FITS);
    claims.retain(|claim| {
        let is_at_stake = is_warning(claim.note) || claim.verdict.state.is_stale();
        task.chance_of(claim.note) >= needed || (touch.is_edit() && is_at_stake)
    });
}

fn put_in_order(claims: &mut [UnshownClaim], touch: &RepoTouch, task: &Task) {
    claims.sort_by_cached_key(|claim| {
        let type_order = TYPE_ORDER.iter().position(|&it| it == claim.note.note_type);
        (
            !claim.verdict.is_broken,
            !is_due(claim, touch),
            touch.is_edit() && !claim.verdict.state.is_stale(),
            // Positive numbers sort as their bits do.
            Reverse(task.chance_of(claim.note).to_bits()),
            type_order,
            !task.is_about(claim.note, &claim.key),
        )
    });
}
