//! What both pages know of a note, so that they count alike. `templates/viewer/cards.js` states the
//! same shape.

use std::collections::BTreeSet;

use serde::Serialize;

use super::reach::Reach;
use crate::notebook::address::{WHOLE_REPOSITORY, fixed_part};
use crate::notebook::{Claim, Report, Verdict};
use crate::repo::Repo;
use crate::text::one_line;

#[derive(Serialize)]
pub struct Card {
    id: String,
    sort: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<&'static str>,
    title: String,
    state: String,
    /// The label of what contradicts it.
    #[serde(skip_serializing_if = "Option::is_none")]
    breach: Option<String>,
    /// The files of its claims in their order, then the files and folders of its address.
    pub places: Vec<String>,
    /// The files and folders to all of which it applies.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    reach: BTreeSet<String>,
}

impl Card {
    pub fn of(report: &Report, repo: &Repo, reach: &Reach) -> Card {
        let note = report.note;
        let claims = report.claims.iter();
        let mut places: Vec<String> = claims.map(|(claim, it)| place_of(claim, it)).collect();
        for pattern in note.applies_to.iter().filter(|it| !it.starts_with('!')) {
            match fixed_part(pattern) {
                "" | WHOLE_REPOSITORY => {}
                file if repo.root().join(file).is_file() => places.push(file.to_owned()),
                folder => places.push(format!("{folder}/")),
            }
        }
        places.dedup();
        Card {
            id: note.id.clone(),
            sort: note.sort_name(),
            marks: note.marks(),
            title: one_line(&note.title),
            state: if note.is_active() {
                report.state().to_string()
            } else {
                note.status.to_string()
            },
            breach: report.breach().filter(|_| report.is_broken()),
            places,
            reach: reach.of(note),
        }
    }
}

/// Where the claim's code is today.
pub fn place_of(claim: &Claim, verdict: &Verdict) -> String {
    match verdict.place() {
        Some(place) => place.as_str().to_owned(),
        None => one_line(claim.path),
    }
}
