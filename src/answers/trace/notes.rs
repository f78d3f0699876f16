//! What the notebook says about the symbols of a trace.

use std::fmt;

use serde::Serialize;

use super::places::{Place, distinct_paths};
use crate::answers::Workspace;
use crate::answers::kb::{NoteMention, short};
use crate::lang::Symbol;
use crate::notebook::{Claim, NoteType, Part, State};
use crate::text::one_line;

const CLAIM_BYTES: usize = 300;
/// Notes may take one part in so many of a page's budget.
const SHARE_OF_THE_BUDGET: usize = 6;

#[derive(Default, Serialize)]
pub struct Riders {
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

impl Riders {
    pub fn on(workspace: &Workspace, places: &[&Place], budget: usize) -> Riders {
        let checker = workspace.checker();
        let paths = distinct_paths(places.iter().copied());
        let notes = workspace.notes_on(paths.iter().copied(), &checker);
        let (mut facets, mut summaries, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for note in notes.active() {
            let mut weight = 0;
            for path in &paths {
                for (claim, verdict) in checker.claims_on(note, path) {
                    let names_one = places
                        .iter()
                        .any(|place| place.path == **path && is_about(&claim, place));
                    weight += if names_one {
                        2
                    } else {
                        usize::from(claim.symbols.is_empty())
                    };
                    let is_summary = claim.part == Part::Summary;
                    if note.note_type == NoteType::File
                        && !claim.text.is_empty()
                        && (names_one || is_summary)
                    {
                        let about = if is_summary {
                            path.to_string()
                        } else {
                            claim.symbols.join(", ")
                        };
                        let (id, text) = (note.id.clone(), short(claim.text, CLAIM_BYTES));
                        let shown = FileClaim {
                            id,
                            about,
                            text,
                            state: verdict.state,
                            label: verdict.to_string(),
                        };
                        (if is_summary {
                            &mut summaries
                        } else {
                            &mut facets
                        })
                        .push(shown);
                    }
                }
            }
            others
                .extend((weight > 0 && note.note_type != NoteType::File).then_some((weight, note)));
        }
        others.sort_by_key(|&(weight, _)| std::cmp::Reverse(weight));
        let mut riders = Riders::default();
        let mut room = budget / SHARE_OF_THE_BUDGET;
        let mut fits = |line: String| {
            room.checked_sub(line.len())
                .map(|left| room = left)
                .is_some()
        };
        let total = others.len() + facets.len() + summaries.len();
        let mut mentions = others
            .into_iter()
            .map(|(_, note)| NoteMention::of(note, &checker));
        riders
            .notes
            .extend(mentions.next().filter(|it| fits(it.to_string())));
        riders
            .claims
            .extend(facets.into_iter().filter(|it| fits(it.to_string())));
        riders
            .notes
            .extend(mentions.take_while(|it| fits(it.to_string())));
        riders
            .claims
            .extend(summaries.into_iter().filter(|it| fits(it.to_string())));
        riders.left_out = total - riders.notes.len() - riders.claims.len();
        riders
    }
}

/// A claim on a type is about its members too.
fn is_about(claim: &Claim, place: &Place) -> bool {
    let owner = place.name.rsplit_once('.').map_or("", |(owner, _)| owner);
    let is_it = |named: String| {
        Symbol::ends_with_name(&place.name, &named) || Symbol::ends_with_name(owner, &named)
    };
    claim
        .symbols
        .iter()
        .map(|named| Symbol::dotted(named))
        .any(is_it)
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

impl fmt::Display for Riders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{note}"))?;
        self.claims
            .iter()
            .try_for_each(|claim| writeln!(f, "{claim}"))?;
        match self.left_out {
            0 => Ok(()),
            more => writeln!(f, "+{more} more in the notebook: kb lookup FILE"),
        }
    }
}
