//! Stands in for a text that the code contradicts, which would mislead whatever its label.

use crate::notebook::{Claim, Note, Part, Verdict};
use crate::text::{clip, one_line, shell_word};

const SUBJECT_BYTES: usize = 100;

/// `breach` is the label that says what contradicts it.
pub fn of_note(note: &Note, breach: &str) -> String {
    format!("{breach} Its text is withheld; {}", advice(note))
}

pub fn of_claim(claim: &Claim, verdict: &Verdict) -> String {
    if claim.part == Part::Anchor {
        return of_note(claim.note, &verdict.breach());
    }
    let name = one_line(&clip(&claim.name(), SUBJECT_BYTES));
    format!(
        "{} Its {name} is withheld; {}",
        verdict.breach(),
        advice(claim.note)
    )
}

fn advice(note: &Note) -> String {
    format!(
        "to correct it: coldstart kb repair {}",
        shell_word(&note.id)
    )
}
