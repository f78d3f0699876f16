//! The claims on a file as lines of a reply, with each fact and each label said once.

use super::shown::{ClaimKey, Shown};
use super::warning;
use crate::answers::kb::{claim_line, short, whole_lines, with_rivals};
use crate::notebook::matching::restatement;
use crate::notebook::{Checker, Claim, Note, NoteType, Part, Verdict};
use crate::repo::RepoPath;
use crate::session::event::Lines;
use crate::session::evidence::RepoTouch;
use crate::text;

const CLAIM_BYTES: usize = 240;
const LINE_BYTES: usize = 420;

pub struct UnshownClaim<'a> {
    pub note: &'a Note,
    pub key: ClaimKey,
    pub text: &'a str,
    pub line: String,
    pub verdict: Verdict,
}

/// The texts of one reply so far.
#[derive(Default)]
pub struct Said(Vec<Statement>);

struct Statement {
    text: String,
    paths: Vec<String>,
    symbols: Vec<String>,
}

impl Said {
    /// The same words about another place, or another symbol of a file, are another fact.
    pub fn has(&self, text: &str, note: &Note) -> bool {
        if note.note_type == NoteType::File || note.is_disputed() {
            return false;
        }
        let own = Statement::of(text, note);
        self.0.iter().any(|earlier| {
            may_meet(&own.paths, &earlier.paths)
                && may_meet(&own.symbols, &earlier.symbols)
                && restatement::repeats(text, &earlier.text)
        })
    }

    pub fn add(&mut self, text: &str, note: &Note) {
        self.0.push(Statement::of(text, note));
    }
}

impl Statement {
    fn of(text: &str, note: &Note) -> Statement {
        Statement {
            text: text.to_owned(),
            paths: note.paths().into_iter().map(str::to_owned).collect(),
            symbols: note.symbols().map(str::to_owned).collect(),
        }
    }
}

fn may_meet(a: &[String], b: &[String]) -> bool {
    a.is_empty() || b.is_empty() || a.iter().any(|it| b.contains(it))
}

/// For a line under another of the same note, which had that label.
pub fn without_label<'a>(line: &'a str, label: &str) -> &'a str {
    line.strip_prefix(label).unwrap_or(line).trim_start()
}

pub fn unshown_claims<'a>(
    note: &'a Note,
    touch: &RepoTouch,
    checker: &Checker,
    shown: &Shown,
) -> Vec<UnshownClaim<'a>> {
    let mut unshown = Vec::new();
    for (claim, verdict) in checker.claims_on(note, &touch.path) {
        let key = ClaimKey::of_claim(note, &claim);
        if shown.has_claim(&key) {
            continue;
        }
        if let Some(lines) = touch.access.lines()
            && !is_within(&claim, &touch.path, lines, checker)
        {
            continue;
        }
        let Some(line) = line_of(note, &claim, &verdict, checker) else {
            continue;
        };
        // Half of a dispute would read as settled.
        let room = if note.is_disputed() { 2 } else { 1 } * LINE_BYTES;
        unshown.push(UnshownClaim {
            note,
            key,
            line: text::clip(&line, room).into_owned(),
            text: match claim.part {
                Part::Anchor => note.gist().unwrap_or_default(),
                _ => claim.text,
            },
            verdict,
        });
    }
    unshown.dedup_by(|a, b| a.key == b.key);
    unshown
}

/// `None` for a claim that has no words of its own.
fn line_of(note: &Note, claim: &Claim, verdict: &Verdict, checker: &Checker) -> Option<String> {
    match (note.note_type, claim.part) {
        (NoteType::File, Part::Anchor) => None,
        _ if verdict.is_broken => Some(warning::of_claim(claim, verdict)),
        (NoteType::File, _) | (_, Part::Invariant(_)) => {
            Some(claim_line(claim, verdict, CLAIM_BYTES))
        }
        (_, Part::Step(number)) => {
            let step = format!("{}, step {number}: {}", note.title, claim.text);
            let text = with_rivals(&step, &claim.rivals, CLAIM_BYTES);
            Some(format!("{verdict} {text}"))
        }
        _ => {
            let report = checker.report(note);
            if let Some(breach) = report.breach() {
                return Some(warning::of_note(note, &breach));
            }
            if note.note_type == NoteType::Lesson && !note.is_disputed() {
                let title = short(&note.title, CLAIM_BYTES / 2);
                let text = whole_lines(note, CLAIM_BYTES - title.len());
                return Some(format!("{} {title}: {text}", report.label()));
            }
            let gist = format!("{}: {}", note.title, note.gist().unwrap_or_default());
            let text = with_rivals(&gist, &note.rivals_of_text(), CLAIM_BYTES);
            Some(format!("{} {text}", report.label()))
        }
    }
}

/// A claim whose symbols cannot be placed is about the whole file.
fn is_within(claim: &Claim, path: &RepoPath, (first, last): Lines, checker: &Checker) -> bool {
    if claim.symbols.is_empty() {
        return true;
    }
    let source = checker.source(path);
    let Some(prints) = source.as_ref().and_then(|source| source.fingerprints()) else {
        return true;
    };
    let names = claim.symbols.iter().flat_map(|symbol| prints.named(symbol));
    let mut definitions = names
        .filter_map(|name| prints.get(name))
        .flat_map(|symbol| &symbol.definitions)
        .peekable();
    definitions.peek().is_none()
        || definitions.any(|it| it.first_line <= last && first <= it.last_line)
}
