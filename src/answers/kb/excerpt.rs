//! Short forms of a note, for pages that show many. Text never appears without its label.

use serde::Serialize;

use crate::index::Query;
use crate::notebook::{
    Checker, Claim, LessonKind, Note, NoteType, Notes, Part, Report, State, Status, Verdict,
};
use crate::repo::RepoPath;
use crate::text::{Tokeniser, clip, list_some, one_line};

const TITLE_BYTES: usize = 160;
const PARTS_SHOWN: usize = 2;

/// The fields with which a note's entry in a JSON list starts.
#[derive(Serialize)]
pub struct Identity {
    id: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<LessonKind>,
    title: String,
    status: Status,
}

impl Identity {
    pub fn of(note: &Note) -> Identity {
        Identity {
            id: note.id.clone(),
            note_type: note.note_type,
            kind: note.kind,
            title: note.title.clone(),
            status: note.status,
        }
    }
}

/// `title (flow, id)`.
pub fn heading(note: &Note) -> String {
    format!(
        "{} ({}, id {})",
        one_line(&clip(&note.title, TITLE_BYTES)),
        note.sort_name(),
        note.id
    )
}

/// What stands in for the text of a note that is not active.
pub fn withdrawal(note: &Note) -> Option<String> {
    match (note.status, &note.superseded_by) {
        (Status::Active, _) => None,
        (Status::Superseded, Some(successor)) => Some(format!(
            "[SUPERSEDED by {}]",
            one_line(&clip(successor, 100))
        )),
        _ => Some("[RETRACTED]".to_owned()),
    }
}

/// The note's main text and the parts that bear most on `query`, each a line of about `bytes` at
/// most. The main text of a flow or lesson comes with no part.
pub fn excerpt<'n>(
    report: &Report<'n>,
    query: &Query,
    bytes: usize,
) -> Vec<(Option<Part<'n>>, String)> {
    let note = report.note;
    let is_part =
        |(claim, _): &&(Claim, Verdict)| !matches!(claim.part, Part::Summary | Part::Anchor);
    let mut parts = by_relevance(report.claims.iter().filter(is_part).collect(), query);
    let summary = report
        .claims
        .iter()
        .find(|(claim, _)| claim.part == Part::Summary);
    let main = match (summary, note.gist()) {
        (Some((_, verdict)), Some(gist)) => Some(format!("{verdict} {}", short(gist, bytes))),
        _ if note.note_type == NoteType::File && !parts.is_empty() => None,
        (_, gist) => Some(format!(
            "{} {}",
            report.label(),
            short(gist.unwrap_or_default(), bytes)
        )),
    };
    let has_match = parts.first().is_some_and(|&(matched, _)| matched > 0);
    parts.retain(|&(matched, _)| matched > 0 || (!has_match && note.gist().is_none()));
    let parts = parts
        .into_iter()
        .take(PARTS_SHOWN)
        .map(|(_, (claim, verdict))| (Some(claim.part), claim_line(claim, verdict, bytes)));
    main.map(|line| (summary.map(|_| Part::Summary), line.trim_end().to_owned()))
        .into_iter()
        .chain(parts)
        .collect()
}

/// `[label] what it rests on: text`.
pub fn claim_line(claim: &Claim, verdict: &Verdict, bytes: usize) -> String {
    let symbols = list_some(&claim.symbols, 6);
    let place = format!("{} {symbols}", claim.path);
    let subject = match claim.part {
        Part::Summary => String::new(),
        Part::Facet(name) | Part::Behavior(name) => format!("{name}:"),
        Part::Step(number) => format!("step {number}, {}:", place.trim_end()),
        Part::Anchor => place,
    };
    one_line(&format!(
        "{verdict} {} {}",
        clip(&subject, 300),
        clip(claim.text, bytes)
    ))
}

pub fn short(text: &str, bytes: usize) -> String {
    clip(&one_line(text), bytes).into_owned()
}

/// Each claim with the number of query terms it holds, most first. Those in its symbols count
/// double.
fn by_relevance<'a, 'n>(
    claims: Vec<&'a (Claim<'n>, Verdict)>,
    query: &Query,
) -> Vec<(usize, &'a (Claim<'n>, Verdict))> {
    let mut tokeniser = Tokeniser::default();
    let mut held = |text: &str| {
        query
            .terms_in(text, &mut tokeniser)
            .into_iter()
            .filter(|&is_held| is_held)
            .count()
    };
    let mut scored: Vec<_> = claims
        .into_iter()
        .map(|it| (2 * held(&it.0.symbols.join(" ")) + held(it.0.text), it))
        .collect();
    scored.sort_by_key(|&(matched, _)| std::cmp::Reverse(matched));
    scored
}

/// What the notebook says of a file, in one line for `find` and `gs`.
#[derive(Serialize)]
pub struct FileSummary {
    id: String,
    summary: String,
    state: State,
    label: String,
    /// How many more claims the note has.
    more: usize,
}

impl FileSummary {
    /// Of a hub with no summary, the facet that bears most on `query`.
    pub fn of(
        path: &RepoPath,
        notes: &Notes,
        checker: &Checker,
        query: Option<&Query>,
    ) -> Option<FileSummary> {
        let note = checker.file_note(notes, path)?;
        let mut claims = checker.claims_on(note, path);
        claims.retain(|(claim, _)| !claim.text.is_empty());
        let summary = claims.iter().find(|(claim, _)| claim.part == Part::Summary);
        let nearest = || {
            Some(
                by_relevance(claims.iter().collect(), query.unwrap_or(&Query::default()))
                    .first()?
                    .1,
            )
        };
        let (claim, verdict) = summary.or_else(nearest)?;
        let subject = claim
            .symbols
            .first()
            .map(|symbol| format!("{symbol}: "))
            .unwrap_or_default();
        Some(FileSummary {
            id: note.id.clone(),
            summary: subject + claim.text,
            state: verdict.state,
            label: verdict.to_string(),
            more: claims.len() - 1,
        })
    }

    pub fn line(&self, bytes: usize) -> String {
        let is_whole = self.more == 0 && self.summary.len() <= bytes;
        let rest = if is_whole {
            String::new()
        } else {
            format!(" (more: kb show {})", self.id)
        };
        format!(
            "Summary: {} {}{rest}",
            self.label,
            short(&self.summary, bytes)
        )
    }
}
