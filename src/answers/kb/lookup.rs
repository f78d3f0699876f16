//! `kb lookup`: everything the notebook says about one file, one symbol of it, or a folder.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{Marks, claim_line, heading, main_text, short, whole_lines};
use crate::answers::{Answer, Exit, Workspace};
use crate::lang::Symbol;
use crate::notebook::address::WHOLE_REPOSITORY;
use crate::notebook::{
    Character, Checker, Claim, Condition, Facet, Feature, LessonKind, Note, NoteType, Part, Verdict,
};
use crate::repo::RepoPath;
use crate::text::{self, count, one_line, shell_word};

const PAGE_BYTES: usize = 6000;
/// Of each type of note; the JSON is capped too.
const MAX_NOTES: usize = 50;
const SUMMARY_BYTES: usize = 1500;
const CLAIM_BYTES: usize = 600;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Known {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    file_note: Option<FileNote>,
    flows: Vec<FlowNote>,
    lessons: Vec<LessonNote>,
    /// Notes past the cap.
    omitted: usize,
    warnings: Vec<String>,
    /// How many more notes apply to the whole repository.
    #[serde(skip)]
    everywhere: usize,
    #[serde(skip)]
    is_folder: bool,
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
    #[serde(flatten)]
    condition: Condition,
    #[serde(flatten)]
    marks: Marks,
}

#[derive(Serialize)]
struct FlowNote {
    id: String,
    title: String,
    steps: Vec<Labelled<FlowStep>>,
    #[serde(rename = "viaAnchor", skip_serializing_if = "std::ops::Not::not")]
    via_anchor: bool,
    /// Of the whole flow.
    #[serde(flatten)]
    condition: Condition,
    #[serde(flatten)]
    marks: Marks,
}

#[derive(Serialize)]
struct FlowStep {
    index: usize,
    role: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symbols: Vec<String>,
}

#[derive(Serialize)]
struct LessonNote {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<LessonKind>,
    title: String,
    gist: String,
    #[serde(flatten)]
    condition: Condition,
    #[serde(flatten)]
    marks: Marks,
}

#[derive(Serialize)]
struct Labelled<T> {
    #[serde(flatten)]
    part: T,
    #[serde(flatten)]
    condition: Condition,
}

type ClaimVerdicts<'a> = Vec<(Claim<'a>, Verdict)>;

pub fn lookup(workspace: &Workspace, typed_path: &str, symbol: Option<&str>) -> Result<Known> {
    let mut path = None;
    if !workspace.is_root(typed_path) {
        path = Some(workspace.resolve(typed_path)?);
    }
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let is_folder = path
        .as_ref()
        .is_some_and(|it| workspace.repo().absolute(it).is_dir());
    let mut known = Known {
        path: path
            .as_ref()
            .map_or(WHOLE_REPOSITORY, RepoPath::as_str)
            .to_owned(),
        symbol: symbol.map(str::to_owned),
        file_note: None,
        flows: Vec::new(),
        lessons: Vec::new(),
        omitted: 0,
        warnings: Vec::new(),
        everywhere: 0,
        is_folder: is_folder || path.is_none(),
        sections: Vec::new(),
    };
    let applies = |note: &Note| match &path {
        None => note.applies_everywhere(),
        Some(path) if is_folder => checker.applies_within(note, path),
        Some(path) => note.applies_at(path),
    };
    let mut applying: Vec<&Note> = notes.active().filter(|note| applies(note)).collect();
    applying.sort_by(|a, b| a.by_authority(b));
    known.omitted = applying.len().saturating_sub(MAX_NOTES);
    for note in applying.into_iter().take(MAX_NOTES) {
        known.add_lesson(note, &checker);
    }
    let Some(path) = &path else {
        return Ok(known);
    };
    let mut in_order: Vec<&Note> = notes.active().filter(|note| !applies(note)).collect();
    known.everywhere = in_order
        .iter()
        .filter(|note| note.applies_everywhere())
        .count();
    let own = checker.file_note(&notes, path).map(|note| note.id.as_str());
    in_order.sort_by_key(|note| {
        (
            Some(note.id.as_str()) != own,
            note.note_type == NoteType::Flow,
        )
    });
    for note in in_order {
        let mut claims = checker.claims_on(note, path);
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
        let problems = notes.problems.iter().filter(|it| it.note == note.id);
        for problem in problems.take(3) {
            known
                .warnings
                .push(format!("{}: {}", problem.note, problem.detail));
        }
    }
    Ok(known)
}

/// `method` and `Class.method` find each other, and a class finds its members. A summary covers
/// every symbol.
pub fn is_about(claim: &Claim, symbol: &str) -> bool {
    if claim.part == Part::Summary {
        return true;
    }
    let asked = Symbol::dotted(symbol);
    claim.symbols.iter().any(|named| {
        let named = Symbol::dotted(named);
        Symbol::ends_with_name(&named, &asked)
            || Symbol::ends_with_name(&asked, &named)
            || named.starts_with(&format!("{asked}."))
    })
}

impl Known {
    fn add_file_note(&mut self, note: &Note, claims: &ClaimVerdicts) {
        let mut section = vec![heading(note)];
        let mut facets = Vec::new();
        let mut summary = None;
        for (claim, verdict) in claims {
            if claim.part == Part::Summary {
                summary = note.gist().map(str::to_owned);
                // All the versions of a disputed one must fit the page.
                let bytes = SUMMARY_BYTES.min(2 * SUMMARY_BYTES / (1 + claim.rivals.len()));
                section.push(claim_line(claim, verdict, bytes));
            } else {
                section.push(claim_line(claim, verdict, CLAIM_BYTES));
            }
            if let Some(facet) = note.facet(claim.part) {
                facets.push(Labelled {
                    part: facet.clone(),
                    condition: Condition::of([verdict]),
                });
            }
        }
        self.sections.push(section);
        let condition = Condition::of(claims.iter().map(|(_, verdict)| verdict));
        // A second file note can only hold facets whose symbols have moved here.
        let file_note = self.file_note.get_or_insert_with(|| FileNote {
            id: note.id.clone(),
            character: note.character,
            summary,
            facets: Vec::new(),
            features: note.features.clone(),
            condition,
            marks: Marks::of(note),
        });
        file_note.facets.extend(facets);
        file_note.condition.state = file_note.condition.state.max(condition.state);
        file_note.condition.is_broken |= condition.is_broken;
    }

    fn add_flow(&mut self, note: &Note, claims: &ClaimVerdicts, checker: &Checker) {
        let mut section = vec![heading(note)];
        if !note.rivals_of_text().is_empty() {
            section.push(main_text(note, CLAIM_BYTES));
        }
        let mut steps = Vec::new();
        for (claim, verdict) in claims {
            section.push(claim_line(claim, verdict, CLAIM_BYTES));
            if let Part::Step(index) = claim.part {
                let part = FlowStep {
                    index,
                    role: claim.text.to_owned(),
                    symbols: note.steps[index - 1].symbols.clone(),
                };
                steps.push(Labelled {
                    part,
                    condition: Condition::of([verdict]),
                });
            }
        }
        let report = checker.report(note);
        let state = report.state();
        let is_weaker_elsewhere = claims.iter().all(|(_, verdict)| verdict.state < state);
        if is_weaker_elsewhere && !state.is_trusted() {
            section.push(format!("another of its steps: {}", report.label()));
        }
        self.sections.push(section);
        self.flows.push(FlowNote {
            id: note.id.clone(),
            title: note.title.clone(),
            via_anchor: steps.is_empty(),
            steps,
            condition: report.condition(),
            marks: Marks::of(note),
        });
    }

    fn add_lesson(&mut self, note: &Note, checker: &Checker) {
        let report = checker.report(note);
        let gist = short(note.gist().unwrap_or_default(), CLAIM_BYTES);
        let line = format!("{} {}", report.label(), whole_lines(note, CLAIM_BYTES));
        self.sections.push(vec![heading(note), line]);
        self.lessons.push(LessonNote {
            id: note.id.clone(),
            kind: note.kind,
            title: note.title.clone(),
            gist,
            condition: report.condition(),
            marks: Marks::of(note),
        });
    }

    /// As much of each note as fits the page, and how much was left out.
    fn write_sections(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut spent = 0;
        let mut notes_left = self.omitted;
        let mut claims_left = 0;
        for section in &self.sections {
            // The first note leaves room for the others.
            let limit = if spent == 0 && self.sections.len() > 1 {
                PAGE_BYTES * 2 / 3
            } else {
                PAGE_BYTES
            };
            let mut total = spent;
            let mut fitting = 0;
            for line in section {
                let with_line = total + line.len() + "\n  ".len();
                if with_line > limit {
                    break;
                }
                total = with_line;
                fitting += 1;
            }
            // A heading alone says nothing.
            if fitting < 2 {
                notes_left += 1;
                continue;
            }
            writeln!(f, "{}", section[..fitting].join("\n  "))?;
            spent = total;
            claims_left += section.len() - fitting;
        }
        if notes_left + claims_left > 0 {
            writeln!(
                f,
                "Left out: {}, and {} of those above. Name a symbol, or use `kb search` or \
                 `kb show ID`.",
                count(notes_left, "note"),
                count(claims_left, "claim")
            )?;
        }
        Ok(())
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
            let path = text::escaped(&self.path);
            let word = shell_word(&self.path);
            write!(f, "No note on {symbol}{path}.")?;
            if !self.is_folder {
                write!(f, " `coldstart gs {word}` shows its structure.")?;
            }
            writeln!(f)?;
        }
        self.write_sections(f)?;
        if self.everywhere > 0 {
            let notes = count(self.everywhere, "note");
            writeln!(f, "+{notes} on the whole repository: coldstart kb lookup .")?;
        }
        for warning in self.warnings.iter().take(3) {
            writeln!(f, "warning: {}", one_line(warning))?;
        }
        Ok(())
    }
}
