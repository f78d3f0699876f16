//! `kb lookup`: everything the notebook says about one file, or one symbol of it.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{claim_line, heading, short};
use crate::answers::{Answer, Exit, Workspace};
use crate::lang::Symbol;
use crate::notebook::{
    Character, Checker, Claim, Facet, Feature, LessonKind, Note, NoteType, Part, State, Verdict,
};
use crate::repo::RepoPath;
use crate::text::{count, one_line, shell_word};

const PAGE_BYTES: usize = 6000;
/// Of each type of note; the JSON is capped too.
const MAX_NOTES: usize = 50;
const SUMMARY_BYTES: usize = 1500;
const CLAIM_BYTES: usize = 600;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Known {
    path: RepoPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    file_note: Option<FileNote>,
    flows: Vec<Flow>,
    lessons: Vec<Lesson>,
    /// Notes past the cap.
    omitted: usize,
    warnings: Vec<String>,
    /// For each note, its heading and then its claims.
    #[serde(skip)]
    sections: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct FileNote {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    character: Option<Character>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    facets: Vec<Labelled<Facet>>,
    features: Vec<Feature>,
    state: State,
}

#[derive(Serialize)]
struct Flow {
    id: String,
    title: String,
    steps: Vec<Labelled<Step>>,
    #[serde(rename = "viaAnchor", skip_serializing_if = "std::ops::Not::not")]
    via_anchor: bool,
    /// Of the whole flow.
    state: State,
}

#[derive(Serialize)]
struct Step {
    index: usize,
    role: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symbols: Vec<String>,
}

#[derive(Serialize)]
struct Lesson {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<LessonKind>,
    title: String,
    gist: String,
    state: State,
}

#[derive(Serialize)]
struct Labelled<T> {
    #[serde(flatten)]
    part: T,
    state: State,
}

type Checked<'a> = Vec<(Claim<'a>, Verdict)>;

pub fn lookup(workspace: &Workspace, typed_path: &str, symbol: Option<&str>) -> Result<Known> {
    let path = workspace.resolve(typed_path)?;
    let (notes, checker) = (workspace.notes()?, workspace.checker());
    let mut known = Known {
        path: path.clone(),
        symbol: symbol.map(str::to_owned),
        file_note: None,
        flows: Vec::new(),
        lessons: Vec::new(),
        omitted: 0,
        warnings: Vec::new(),
        sections: Vec::new(),
    };
    let own = checker
        .file_note(&notes, &path)
        .map(|note| note.id.as_str());
    let mut in_order: Vec<&Note> = notes.active().collect();
    in_order.sort_by_key(|note| {
        (
            Some(note.id.as_str()) != own,
            note.note_type == NoteType::Flow,
        )
    });
    for note in in_order {
        let mut claims = checker.claims_on(note, &path);
        claims.retain(|(claim, _)| symbol.is_none_or(|symbol| is_about(claim, symbol)));
        if claims.is_empty() {
            continue;
        }
        match note.note_type {
            NoteType::File => known.add_file_note(note, &claims),
            NoteType::Flow if known.flows.len() < MAX_NOTES => {
                known.add_flow(note, &claims, &checker)
            }
            NoteType::Lesson if known.lessons.len() < MAX_NOTES => known.add_lesson(note, &checker),
            _ => known.omitted += 1,
        }
        known.warnings.extend(
            notes
                .problems
                .iter()
                .filter(|it| it.note == note.id)
                .map(|it| format!("{}: {}", it.note, it.detail))
                .take(3),
        );
    }
    Ok(known)
}

/// `method` and `Class.method` find each other, and a class finds its members. A summary covers
/// every symbol.
fn is_about(claim: &Claim, symbol: &str) -> bool {
    let asked = Symbol::dotted(symbol);
    let matches = |named: String| {
        Symbol::ends_with_name(&named, &asked)
            || Symbol::ends_with_name(&asked, &named)
            || named.starts_with(&format!("{asked}."))
    };
    claim.part == Part::Summary
        || claim
            .symbols
            .iter()
            .map(|named| Symbol::dotted(named))
            .any(matches)
}

impl Known {
    fn add_file_note(&mut self, note: &Note, claims: &Checked) {
        let line = |(claim, verdict): &(Claim, Verdict)| {
            claim_line(
                claim,
                verdict,
                if claim.part == Part::Summary {
                    SUMMARY_BYTES
                } else {
                    CLAIM_BYTES
                },
            )
        };
        self.sections.push(
            [heading(note)]
                .into_iter()
                .chain(claims.iter().map(line))
                .collect(),
        );
        let facet = |(claim, verdict): &(Claim, Verdict)| {
            let facet = note
                .facets
                .iter()
                .find(|facet| claim.part == Part::Facet(&facet.symbol))?;
            Some(Labelled {
                part: facet.clone(),
                state: verdict.state,
            })
        };
        let state = claims
            .iter()
            .map(|(_, verdict)| verdict.state)
            .max()
            .unwrap_or(State::Unverified);
        // A second file note can only hold facets whose symbols have moved here.
        let file_note = self.file_note.get_or_insert_with(|| FileNote {
            id: note.id.clone(),
            character: note.character,
            summary: note
                .gist()
                .filter(|_| claims.iter().any(|(claim, _)| claim.part == Part::Summary))
                .map(str::to_owned),
            facets: Vec::new(),
            features: note.features.clone(),
            state,
        });
        file_note.facets.extend(claims.iter().filter_map(facet));
        file_note.state = file_note.state.max(state);
    }

    fn add_flow(&mut self, note: &Note, claims: &Checked, checker: &Checker) {
        let step = |(claim, verdict): &(Claim, Verdict)| {
            let Part::Step(index) = claim.part else {
                return None;
            };
            let part = Step {
                index,
                role: claim.text.to_owned(),
                symbols: note.steps[index - 1].symbols.clone(),
            };
            Some(Labelled {
                part,
                state: verdict.state,
            })
        };
        let steps: Vec<_> = claims.iter().filter_map(step).collect();
        let report = checker.report(note);
        let is_weaker_elsewhere = claims
            .iter()
            .all(|(_, verdict)| verdict.state < report.state())
            && !report.state().is_trusted();
        let elsewhere =
            is_weaker_elsewhere.then(|| format!("another of its steps: {}", report.label()));
        let lines = claims
            .iter()
            .map(|(claim, verdict)| claim_line(claim, verdict, CLAIM_BYTES));
        self.sections.push(
            [heading(note)]
                .into_iter()
                .chain(lines)
                .chain(elsewhere)
                .collect(),
        );
        self.flows.push(Flow {
            id: note.id.clone(),
            title: note.title.clone(),
            via_anchor: steps.is_empty(),
            steps,
            state: report.state(),
        });
    }

    fn add_lesson(&mut self, note: &Note, checker: &Checker) {
        let (report, gist) = (
            checker.report(note),
            short(note.gist().unwrap_or_default(), CLAIM_BYTES),
        );
        self.sections
            .push(vec![heading(note), format!("{} {gist}", report.label())]);
        self.lessons.push(Lesson {
            id: note.id.clone(),
            kind: note.kind,
            title: note.title.clone(),
            gist,
            state: report.state(),
        });
    }
}

impl Answer for Known {
    fn exit(&self) -> Exit {
        if self.sections.is_empty() {
            Exit::NotFound
        } else {
            Exit::Success
        }
    }
}

impl fmt::Display for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sections.is_empty() {
            let symbol = self
                .symbol
                .as_ref()
                .map(|symbol| format!("`{}` in ", one_line(symbol)))
                .unwrap_or_default();
            let word = shell_word(self.path.as_str());
            return writeln!(
                f,
                "No note on {symbol}{}. `coldstart gs {word}` shows its structure.",
                self.path
            );
        }
        let (mut spent, mut notes_left, mut claims_left) = (0, self.omitted, 0);
        for section in &self.sections {
            // The first note leaves room for the others.
            let limit = if spent == 0 && self.sections.len() > 1 {
                PAGE_BYTES * 2 / 3
            } else {
                PAGE_BYTES
            };
            let fitting = section.iter().scan(spent, |total, line| {
                *total += line.len() + 3;
                (*total <= limit).then_some(*total)
            });
            let fitting: Vec<usize> = fitting.collect();
            if let [_, .., total] = fitting[..] {
                writeln!(f, "{}", section[..fitting.len()].join("\n  "))?;
                (spent, claims_left) = (total, claims_left + section.len() - fitting.len());
            } else {
                notes_left += 1;
            }
        }
        if notes_left + claims_left > 0 {
            let (notes, claims) = (count(notes_left, "note"), count(claims_left, "claim"));
            writeln!(
                f,
                "Left out: {notes}, and {claims} of those above. Name a symbol, or use `kb search` or `kb show ID`."
            )?;
        }
        self.warnings
            .iter()
            .take(3)
            .try_for_each(|warning| writeln!(f, "warning: {}", one_line(warning)))
    }
}
