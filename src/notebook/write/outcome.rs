//! What the writer answers to a spec.

use std::fmt;

use serde::Serialize;

use crate::notebook::{Facet, Note, NoteType, Op};
use crate::text;

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    Written {
        op: Op,
        id: String,
        /// It was kept private, in a repository that shares.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        private: bool,
        warnings: Vec<String>,
    },
    #[serde(rename = "candidates")]
    Held {
        candidates: Vec<Candidate>,
        message: String,
    },
    #[serde(rename = "error")]
    Rejected {
        /// The problems in one line.
        message: String,
        problems: Vec<Problem>,
    },
}

#[derive(Debug, Serialize)]
pub struct Candidate {
    pub id: String,
    #[serde(rename = "type")]
    pub note_type: NoteType,
    pub title: String,
    pub summary: String,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Problem {
    /// Empty when the spec as a whole is at fault.
    pub field: String,
    pub message: String,
}

/// Why a spec was not written.
pub(super) enum Refusal {
    Held(Vec<Candidate>, String),
    Rejected(Vec<Problem>),
}

pub(super) fn facet_line(facet: &Facet) -> String {
    format!("{}: {}", facet.symbol, facet.detail)
}

impl Outcome {
    /// For a spec that is at fault as a whole.
    pub fn refused(message: &str) -> Outcome {
        Outcome::rejected(vec![Problem::new("", message)])
    }

    pub(super) fn rejected(problems: Vec<Problem>) -> Outcome {
        let message = problems
            .iter()
            .map(Problem::to_string)
            .collect::<Vec<_>>()
            .join(" ");
        Outcome::Rejected { message, problems }
    }
}

impl Candidate {
    pub(super) fn of(note: &Note) -> Candidate {
        let summary = match note.gist() {
            Some(gist) => gist.to_owned(),
            None => note
                .facets
                .iter()
                .map(facet_line)
                .collect::<Vec<_>>()
                .join(" "),
        };
        Candidate {
            id: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            summary,
        }
    }
}

impl Problem {
    pub(super) fn new(field: impl Into<String>, message: impl Into<String>) -> Problem {
        Problem {
            field: field.into(),
            message: message.into(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = if self.field.is_empty() {
            String::new()
        } else {
            format!("`{}`: ", self.field)
        };
        f.write_str(&text::one_line(&format!("{field}{}", self.message)))
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Refusal {
        Refusal::Rejected(vec![problem])
    }
}

impl From<Vec<Problem>> for Refusal {
    fn from(problems: Vec<Problem>) -> Refusal {
        Refusal::Rejected(problems)
    }
}

impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Outcome {
        match refusal {
            Refusal::Held(candidates, message) => Outcome::Held {
                candidates,
                message,
            },
            Refusal::Rejected(problems) => Outcome::rejected(problems),
        }
    }
}
