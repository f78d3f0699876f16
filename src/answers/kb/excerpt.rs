//! Short forms of a note, for pages that show many. Text never appears without its label.

use serde::Serialize;

use crate::index::Query;
use crate::notebook::{
    Checker, Claim, Condition, Dispute, LessonKind, Note, NoteType, Notes, Part, Privacy, Report,
    StatedBy, Status, Verdict,
};
use crate::repo::RepoPath;
use crate::text::{Tokeniser, clip, list_some, one_line};

const TITLE_BYTES: usize = 160;
const PARTS_SHOWN: usize = 2;
const RIVALS_SHOWN: usize = 4;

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
    #[serde(flatten)]
    marks: Marks,
}

/// What the JSON of any page says of a note that is private or disputed, or has an address or an author.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    #[serde(skip_serializing_if = "Option::is_none")]
    private: Option<Privacy>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    disputes: Vec<Dispute>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    applies_to: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stated_by: Option<StatedBy>,
}

impl Marks {
    pub fn of(note: &Note) -> Marks {
        Marks {
            private: note.private,
            applies_to: note.applies_to.clone(),
            stated_by: note.author(),
            disputes: if note.is_disputed() {
                note.disputes.clone()
            } else {
                Vec::new()
            },
        }
    }
}

impl Identity {
    pub fn of(note: &Note) -> Identity {
        Identity {
            id: note.id.clone(),
            note_type: note.note_type,
            kind: note.kind,
            title: note.title.clone(),
            status: note.status,
            marks: Marks::of(note),
        }
    }
}

/// `title (flow, id)`.
pub fn heading(note: &Note) -> String {
    let title = one_line(&clip(&note.title, TITLE_BYTES));
    format!("{title} ({}, {})", note.sort_name(), tags(note))
}

/// `id ID`, after its marks if it has any.
pub fn tags(note: &Note) -> String {
    let marks = note.marks().into_iter().map(|mark| format!("{mark}, "));
    format!("{}id {}", marks.collect::<String>(), note.id)
}

/// A text, or every version of one that is disputed. Each takes about `bytes` at most.
pub fn with_rivals(text: &str, rivals: &[&str], bytes: usize) -> String {
    if rivals.is_empty() {
        return short(text, bytes);
    }
    let mut line = format!("[disputed] (1) {}", short(text, bytes));
    for (number, rival) in (2..).zip(rivals).take(RIVALS_SHOWN) {
        line += &format!(" (or {number}) {}", short(rival, bytes));
    }
    if rivals.len() > RIVALS_SHOWN {
        line += &format!(" (+{} more)", rivals.len() - RIVALS_SHOWN);
    }
    line
}

/// The same for a note's summary or body.
pub fn main_text(note: &Note, bytes: usize) -> String {
    let gist = note.gist().unwrap_or_default();
    with_rivals(gist, &note.rivals_of_text(), bytes)
}

/// The same, but a lesson keeps its lines, since they may be commands.
pub fn whole_lines(note: &Note, bytes: usize) -> String {
    if note.note_type != NoteType::Lesson || !note.rivals_of_text().is_empty() {
        return main_text(note, bytes);
    }
    let lines = note.gist().unwrap_or_default().lines().map(str::trim_end);
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    clip(&indented(lines.join("\n").trim_start()), bytes).into_owned()
}

/// So that no line of it can pass for a label.
pub fn indented(text: &str) -> String {
    crate::text::inert(text).replace('\n', "\n  | ")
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
    let stated = report
        .claims
        .iter()
        .filter(|(claim, _)| !matches!(claim.part, Part::Summary | Part::Anchor));
    let mut parts = by_relevance(stated, query);
    let summary = report
        .claims
        .iter()
        .find(|(claim, _)| claim.part == Part::Summary);
    let main = match summary {
        Some((claim, verdict)) => Some(claim_line(claim, verdict, bytes)),
        None if note.note_type == NoteType::File && !parts.is_empty() => None,
        None => Some(format!("{} {}", report.label(), whole_lines(note, bytes))),
    };
    let mut lines = Vec::new();
    if let Some(line) = main {
        let part = summary.is_some().then_some(Part::Summary);
        lines.push((part, line.trim_end().to_owned()));
    }
    let has_match = parts.first().is_some_and(|best| best.score > 0);
    if has_match || note.gist().is_some() {
        parts.retain(|part| part.score > 0 || !part.claim.rivals.is_empty());
    }
    parts.sort_by_key(|part| part.claim.rivals.is_empty());
    for RankedClaim { claim, verdict, .. } in parts.into_iter().take(PARTS_SHOWN) {
        lines.push((Some(claim.part), claim_line(claim, verdict, bytes)));
    }
    lines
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
        Part::Invariant(_) => format!("{}:", claim.part),
    };
    let mark = if claim.is_private { "[private]" } else { "" };
    one_line(&format!(
        "{verdict} {mark} {} {}",
        clip(&subject, 300),
        with_rivals(claim.text, &claim.rivals, bytes)
    ))
}

pub fn short(text: &str, bytes: usize) -> String {
    clip(&one_line(text), bytes).into_owned()
}

struct RankedClaim<'a, 'n> {
    claim: &'a Claim<'n>,
    verdict: &'a Verdict,
    /// The number of query terms that it holds. Those in its symbols count double.
    score: usize,
}

/// Best first.
fn by_relevance<'a, 'n>(
    claims: impl IntoIterator<Item = &'a (Claim<'n>, Verdict)>,
    query: &Query,
) -> Vec<RankedClaim<'a, 'n>> {
    let mut tokeniser = Tokeniser::default();
    let mut ranked = Vec::new();
    for (claim, verdict) in claims {
        ranked.push(RankedClaim {
            claim,
            verdict,
            score: relevance(claim, query, &mut tokeniser),
        });
    }
    ranked.sort_by_key(|it| std::cmp::Reverse(it.score));
    ranked
}

/// The facet, step or invariant that holds most of the query.
pub fn best_part<'n>(note: &'n Note, query: &Query) -> Option<Part<'n>> {
    let mut tokeniser = Tokeniser::default();
    let mut best = None;
    let mut most = 0;
    for claim in note.claims() {
        let score = relevance(&claim, query, &mut tokeniser);
        if score > most && !matches!(claim.part, Part::Summary | Part::Anchor) {
            best = Some(claim.part);
            most = score;
        }
    }
    best
}

pub fn relevance(claim: &Claim, query: &Query, tokeniser: &mut Tokeniser) -> usize {
    // An invariant has all the symbols of its note.
    let symbols = if claim.is_invariant() {
        String::new()
    } else {
        claim.symbols.join(" ")
    };
    2 * terms_held(query, &symbols, tokeniser) + terms_held(query, claim.text, tokeniser)
}

pub fn terms_held(query: &Query, text: &str, tokeniser: &mut Tokeniser) -> usize {
    let held = query.terms_in(text, tokeniser);
    held.into_iter().filter(|&is_held| is_held).count()
}

/// What the notebook says of a file, in one line for `find` and `gs`.
#[derive(Serialize)]
pub struct FileSummary {
    id: String,
    summary: String,
    #[serde(flatten)]
    condition: Condition,
    label: String,
    /// How many more claims the note has.
    more: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    /// The texts that dispute `summary`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rivals: Vec<String>,
}

impl FileSummary {
    /// A disputed claim comes before any other. Of a hub with no summary, it is the facet that
    /// bears most on `query`.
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
        let disputed = claims.iter().find(|(claim, _)| !claim.rivals.is_empty());
        let (claim, verdict) = match disputed.or(summary) {
            Some((claim, verdict)) => (claim, verdict),
            None => {
                let ranked = by_relevance(&claims, query.unwrap_or(&Query::default()));
                let best = ranked.first()?;
                (best.claim, best.verdict)
            }
        };
        let subject = claim
            .symbols
            .first()
            .map(|symbol| format!("{symbol}: "))
            .unwrap_or_default();
        Some(FileSummary {
            id: note.id.clone(),
            summary: subject + claim.text,
            condition: Condition::of([verdict]),
            label: verdict.to_string(),
            more: claims.len() - 1,
            private: claim.is_private || note.private == Some(Privacy::Wholly),
            rivals: claim.rivals.iter().map(|&it| it.to_owned()).collect(),
        })
    }

    pub fn line(&self, bytes: usize) -> String {
        let is_whole = self.more == 0 && self.summary.len() <= bytes;
        let rest = if is_whole {
            String::new()
        } else {
            format!(" (more: kb show {})", self.id)
        };
        let mark = if self.private { " [private]" } else { "" };
        let rivals: Vec<&str> = self.rivals.iter().map(String::as_str).collect();
        let text = with_rivals(&self.summary, &rivals, bytes);
        format!("Summary: {}{mark} {text}{rest}", self.label)
    }
}
