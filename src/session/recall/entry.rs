//! What a prompt is told of one note: the part that answers it, with the label once.

use std::cmp::Reverse;

use super::claims::without_label;
use super::shown::{ClaimKey, Shown};
use super::warning;
use crate::answers::kb::{excerpt, heading, relevance, short, terms_held};
use crate::index::Query;
use crate::notebook::{NoteType, Part, Report};
use crate::text::Tokeniser;

const EXCERPT_BYTES: usize = 400;
const MAX_INVARIANTS: usize = 2;
/// The score of a line that is never left out.
const ESSENTIAL: usize = usize::MAX;

pub struct Entry<'n> {
    /// Empty if all of it was shown before.
    pub text: String,
    /// Each with its words, whether or not it was shown before. `None` is the main text of a flow
    /// or lesson.
    pub parts: Vec<(Option<Part<'n>>, &'n str)>,
}

struct Line<'n> {
    part: Option<Part<'n>>,
    words: &'n str,
    label: String,
    /// With the label.
    text: String,
    score: usize,
}

impl<'n> Entry<'n> {
    /// The parts of a flow or lesson tell one story, so they fall together.
    pub fn of(report: &Report<'n>, query: &Query, shown: &Shown) -> Entry<'n> {
        let note = report.note;
        let is_new = |part| !shown.has_claim(&ClaimKey::of_part(note, part));
        if note.note_type != NoteType::File
            && let Some(breach) = report.breach()
        {
            let warning = warning::of_note(note, &breach);
            let text = format!("- {} {warning}\n", heading(note));
            return Entry {
                text: if is_new(None) { text } else { String::new() },
                parts: vec![(None, "")],
            };
        }
        let mut lines = excerpted(report, query);
        lines.extend(invariants(report, query));
        let scores = lines.iter().map(|line| line.score);
        let best = scores.filter(|&it| it < ESSENTIAL).max();
        lines.retain(|line| line.score >= best.unwrap_or_default().div_ceil(2));

        let mut entry = Entry {
            text: String::new(),
            parts: Vec::new(),
        };
        let mut last_label = String::new();
        for line in lines {
            entry.parts.push((line.part, line.words));
            if !is_new(line.part) {
                continue;
            }
            if entry.text.is_empty() {
                entry.text = format!("- {}\n", heading(note));
            }
            entry.text += &format!("  {}\n", without_label(&line.text, &last_label));
            last_label = line.label;
        }
        entry
    }
}

/// A part's words count double, since the main text has the note's names to match as well.
fn excerpted<'n>(report: &Report<'n>, query: &Query) -> Vec<Line<'n>> {
    let note = report.note;
    let mut tokeniser = Tokeniser::default();
    let main = Vec::from_iter(note.names().chain(note.gist())).join(" ");
    let mut lines = Vec::new();
    for (part, text) in excerpt(report, query, EXCERPT_BYTES) {
        let mut line = Line {
            part,
            words: note.gist().unwrap_or_default(),
            label: report.label().to_string(),
            text,
            score: terms_held(query, &main, &mut tokeniser),
        };
        let mut claims = report.claims.iter();
        if let Some((claim, verdict)) = claims.find(|(claim, _)| Some(claim.part) == part) {
            line.words = claim.text;
            line.label = verdict.to_string();
            if claim.part != Part::Summary {
                line.score = 2 * relevance(claim, query, &mut tokeniser);
            }
            if verdict.is_broken {
                line.text = warning::of_claim(claim, verdict);
            }
        }
        if note.is_disputed() || (part.is_none() && note.note_type == NoteType::Lesson) {
            line.score = ESSENTIAL;
        }
        lines.push(line);
    }
    lines
}

/// Those that have no label of their own, and so are not among the report's claims.
fn invariants<'n>(report: &Report<'n>, query: &Query) -> Vec<Line<'n>> {
    let mut tokeniser = Tokeniser::default();
    let mut lines = Vec::new();
    for (number, words) in (1..).zip(&report.note.invariants) {
        let part = Part::Invariant(number);
        let score = 2 * terms_held(query, words, &mut tokeniser);
        if score == 0 || report.claims.iter().any(|(claim, _)| claim.part == part) {
            continue;
        }
        let label = report.label().to_string();
        lines.push(Line {
            part: Some(part),
            words,
            text: format!("{label} {part}: {}", short(words, EXCERPT_BYTES)),
            label,
            score,
        });
    }
    lines.sort_by_key(|line| Reverse(line.score));
    lines.truncate(MAX_INVARIANTS);
    lines
}
