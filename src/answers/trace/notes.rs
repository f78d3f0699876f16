//! What the notebook says about the symbols of a trace.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use super::tracer::{SymbolPlace, distinct_paths};
use crate::answers::Workspace;
use crate::answers::kb::{NoteMention, short};
use crate::answers::room::Room;
use crate::lang::Symbol;
use crate::notebook::{Checker, Claim, Note, NoteType, Part, State};
use crate::repo::RepoPath;
use crate::text::one_line;

const CLAIM_BYTES: usize = 300;
/// Notes may take one part in so many of a page's budget.
const SHARE_OF_THE_BUDGET: usize = 6;

#[derive(Default, Serialize)]
pub struct TraceNotes {
    /// Flows and lessons, those that touch the most symbols first.
    notes: Vec<NoteMention>,
    /// Of file notes.
    claims: Vec<FileClaim>,
    #[serde(skip)]
    left_out: usize,
}

#[derive(Serialize)]
struct FileClaim {
    id: String,
    /// A symbol, or for a summary its file.
    about: String,
    text: String,
    state: State,
    label: String,
}

/// All that could be shown, before the budget is applied.
#[derive(Default)]
struct NoteCandidates<'a> {
    /// Flows and lessons, each with how much it has to do with the symbols.
    weighed: Vec<(usize, &'a Note)>,
    facets: Vec<FileClaim>,
    summaries: Vec<FileClaim>,
}

impl TraceNotes {
    pub fn on(workspace: &Workspace, places: &[&SymbolPlace], budget: usize) -> TraceNotes {
        let checker = workspace.checker();
        let paths = distinct_paths(places.iter().copied());
        let notes = workspace.notes_on(paths.iter().copied(), &checker);
        let mut candidates = NoteCandidates::default();
        for note in notes.active() {
            candidates.add(note, &paths, places, &checker);
        }
        candidates.fitted(Room::new(budget / SHARE_OF_THE_BUDGET), &checker)
    }

    /// Says whether it fitted.
    fn add_note(&mut self, note: NoteMention, room: &mut Room) -> bool {
        let fits = room.take(&note);
        if fits {
            self.notes.push(note);
        }
        fits
    }

    fn add_claims(&mut self, claims: Vec<FileClaim>, room: &mut Room) {
        for claim in claims {
            if room.take(&claim) {
                self.claims.push(claim);
            }
        }
    }
}

impl<'a> NoteCandidates<'a> {
    fn add(
        &mut self,
        note: &'a Note,
        paths: &[&RepoPath],
        places: &[&SymbolPlace],
        checker: &Checker,
    ) {
        let is_file_note = note.note_type == NoteType::File;
        let mut weight = 0;
        for &path in paths {
            for (claim, verdict) in checker.claims_on(note, path) {
                let names_one = places
                    .iter()
                    .any(|place| place.path == *path && is_about(&claim, place));
                if names_one {
                    weight += 2;
                } else if claim.symbols.is_empty() {
                    weight += 1;
                }
                let is_summary = claim.part == Part::Summary;
                if !is_file_note || claim.text.is_empty() || !(names_one || is_summary) {
                    continue;
                }
                let about = if is_summary {
                    path.to_string()
                } else {
                    claim.symbols.join(", ")
                };
                let shown = FileClaim {
                    id: note.id.clone(),
                    about,
                    text: short(claim.text, CLAIM_BYTES),
                    state: verdict.state,
                    label: verdict.to_string(),
                };
                if is_summary {
                    self.summaries.push(shown);
                } else {
                    self.facets.push(shown);
                }
            }
        }
        if weight > 0 && !is_file_note {
            self.weighed.push((weight, note));
        }
    }

    /// The room goes to the weightiest note, then to facets, the other notes and summaries.
    fn fitted(mut self, mut room: Room, checker: &Checker) -> TraceNotes {
        let total = self.weighed.len() + self.facets.len() + self.summaries.len();
        self.weighed.sort_by_key(|&(weight, _)| Reverse(weight));
        let notes = self.weighed.into_iter();
        let mut mentions = notes.map(|(_, note)| NoteMention::of(note, checker));
        let mut shown = TraceNotes::default();
        if let Some(weightiest) = mentions.next() {
            shown.add_note(weightiest, &mut room);
        }
        shown.add_claims(self.facets, &mut room);
        for mention in mentions {
            if !shown.add_note(mention, &mut room) {
                break;
            }
        }
        shown.add_claims(self.summaries, &mut room);
        shown.left_out = total - shown.notes.len() - shown.claims.len();
        shown
    }
}

/// A claim on a type is about its members too.
fn is_about(claim: &Claim, place: &SymbolPlace) -> bool {
    let owner = place.name.rsplit_once('.').map_or("", |(owner, _)| owner);
    claim.symbols.iter().any(|named| {
        let named = Symbol::dotted(named);
        Symbol::ends_with_name(&place.name, &named) || Symbol::ends_with_name(owner, &named)
    })
}

impl fmt::Display for FileClaim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Note on {}: {} {}",
            one_line(&self.about),
            self.label,
            self.text
        )
    }
}

impl fmt::Display for TraceNotes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for note in &self.notes {
            writeln!(f, "{note}")?;
        }
        for claim in &self.claims {
            writeln!(f, "{claim}")?;
        }
        match self.left_out {
            0 => Ok(()),
            more => writeln!(f, "+{more} more in the notebook: kb lookup FILE"),
        }
    }
}
