//! The only way into the notebook. A spec is checked, held if it repeats a note, stamped against
//! the working tree, and appended. Nothing is acknowledged before it is on disk.

mod put;
mod secrets;
mod shape;
mod spec;
mod stamping;
mod target;
mod withdraw;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use chrono::Utc;
use serde::Serialize;
use serde_json::{Value, json};

use super::matching::duplicates;
use super::record::{self, FORMAT_VERSION, Op, Record};
use super::store::WriteLock;
use super::{Checker, Note, NoteType, Notebook, Notes, fold, id};
use crate::text;
use spec::Spec;
use target::Destination;

const HEAD_DIGITS: usize = 12;

/// What the caller has decided about notes that resemble existing ones.
#[derive(Debug, Clone, Default)]
pub struct Reuse {
    /// Write into this note.
    pub into: Option<String>,
    /// A new flow or lesson is no duplicate.
    pub is_new: bool,
    /// Neither is anything else: facets may be replaced too.
    pub force: bool,
}

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    Written {
        op: Op,
        id: String,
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

pub struct Writer<'a> {
    notebook: &'a Notebook,
    checker: &'a Checker<'a>,
    cwd: &'a Path,
    /// `None` in a rehearsal, which writes nothing.
    desk: Option<WriteLock>,
    notes: Notes,
    /// The whole history of each note that this writer has added to.
    histories: BTreeMap<String, Vec<Record>>,
}

/// Why a spec was not written.
enum Refusal {
    Held(Vec<Candidate>, String),
    Rejected(Vec<Problem>),
}

impl<'a> Writer<'a> {
    /// Waits for other writers, so that the gate and the append are one step.
    pub fn new(
        notebook: &'a Notebook,
        checker: &'a Checker<'a>,
        cwd: &'a Path,
    ) -> Result<Writer<'a>> {
        let desk = Some(notebook.desk()?);
        Ok(Writer {
            desk,
            ..Writer::rehearsal(notebook, checker, cwd)?
        })
    }

    pub fn rehearsal(
        notebook: &'a Notebook,
        checker: &'a Checker<'a>,
        cwd: &'a Path,
    ) -> Result<Writer<'a>> {
        Ok(Writer {
            notebook,
            checker,
            cwd,
            desk: None,
            notes: notebook.load()?,
            histories: BTreeMap::new(),
        })
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// An error means that the disk failed; a bad spec is an outcome.
    pub fn write(&mut self, spec: &Value, reuse: &Reuse) -> Result<Outcome> {
        let mut warnings = Vec::new();
        let (id, note_type, mut specs) = match self.admit(spec, reuse, &mut warnings) {
            Ok(admitted) => admitted,
            Err(Refusal::Held(candidates, message)) => {
                return Ok(Outcome::Held {
                    candidates,
                    message,
                });
            }
            Err(Refusal::Rejected(problems)) => return Ok(Outcome::rejected(problems)),
        };
        let mut history = self
            .histories
            .get(&id)
            .cloned()
            .unwrap_or_else(|| self.notebook.records(&id).0);
        let last = specs.len() - 1;
        let op = specs[last].op;
        if op == Op::Put {
            // Stamps depend on the claims that the note will have, so it is folded once without
            // them.
            let (draft, _) = self.extended(&id, note_type, history.clone(), &specs);
            stamping::warn(&specs[last], &draft, self.checker, &mut warnings);
            stamping::warn_of_renewals(
                &specs[last],
                self.notes.get(&id),
                self.checker,
                &mut warnings,
            );
            let verified = stamping::stamp(&mut specs[last], &draft, self.checker, self.head());
            self.desk
                .iter()
                .for_each(|desk| desk.keep_verified_copies(&verified));
        }
        let known = history.len();
        let note;
        (note, history) = self.extended(&id, note_type, history, &specs);
        if let Some(desk) = &self.desk {
            if let Some(obstacle) = desk.obstacle(&id, &history[known..]) {
                return Ok(Outcome::rejected(vec![Problem::new("", obstacle)]));
            }
            desk.append(&id, &history[known..])?;
        }
        self.notes.put(note);
        self.histories.insert(id.clone(), history);
        Ok(Outcome::Written { op, id, warnings })
    }

    /// Brings what is derived from the logs up to date. The notes are safe whether or not that
    /// works.
    pub fn finish(self) {
        if let Some(desk) = self.desk.as_ref().filter(|_| !self.histories.is_empty()) {
            desk.tidy(
                &self.notes,
                self.histories.keys().filter_map(|id| self.notes.get(id)),
            );
        }
    }

    /// The note's id and type, and the specs to append to its log.
    fn admit(
        &self,
        value: &Value,
        reuse: &Reuse,
        warnings: &mut Vec<String>,
    ) -> Result<(String, NoteType, Vec<Spec>), Refusal> {
        secrets::refuse(value)?;
        let mut spec = Spec::read(value, self.checker.repo(), self.cwd, warnings)?;
        let destination = Destination::of(&spec, reuse.into.as_deref(), &self.notes)?;
        let (note_type, earlier) = (destination.note_type(), destination.existing());
        let mut specs = Vec::new();
        if let Some(note) = earlier.filter(|_| spec.op != Op::Put) {
            withdraw::check(&mut spec, note, &self.notes)?;
        } else {
            put::check(&spec, note_type, earlier)?;
            if let Some(withdrawn) = earlier.filter(|note| !note.is_active()) {
                specs = withdraw::clear_before_put(&mut spec, withdrawn)?;
            }
            put::reuse_facet_names(&mut spec, earlier, self.checker);
            put::complete(&mut spec, earlier, &self.notes, warnings);
        }
        let id = match destination {
            Destination::Existing(note) => self
                .hold_replaced_facets(&spec, note, reuse)
                .map(|()| note.id.clone())?,
            Destination::Named(id, _) => id,
            Destination::Untitled(_) => self
                .hold_duplicates(&spec, note_type, reuse)
                .map(|()| self.unused_id(&spec))?,
        };
        specs.push(spec);
        Ok((id, note_type, specs))
    }

    fn hold_replaced_facets(&self, spec: &Spec, note: &Note, reuse: &Reuse) -> Result<(), Refusal> {
        let is_deliberate =
            reuse.force || reuse.into.is_some() || spec.id.is_some() || !note.is_active();
        let replaced: Vec<Candidate> = (note.facets.iter())
            .filter(|old| {
                spec.facets
                    .iter()
                    .flatten()
                    .any(|new| new.symbol == old.symbol && new.detail != old.detail)
            })
            .map(|old| Candidate {
                summary: format!("{}: {}", old.symbol, old.detail),
                ..Candidate::of(note)
            })
            .collect();
        if is_deliberate || replaced.is_empty() {
            return Ok(());
        }
        let advice = format!(
            r#"it would replace a facet. Keep what still holds, then add "id": "{0}" or pass --into {0}"#,
            note.id
        );
        Err(Refusal::Held(replaced, advice))
    }

    fn hold_duplicates(
        &self,
        spec: &Spec,
        note_type: NoteType,
        reuse: &Reuse,
    ) -> Result<(), Refusal> {
        if reuse.is_new || reuse.force {
            return Ok(());
        }
        let (draft, _) = self.extended("draft", note_type, Vec::new(), std::slice::from_ref(spec));
        let candidates: Vec<Candidate> = duplicates::near_duplicates(&draft, &self.notes)
            .into_iter()
            .map(Candidate::of)
            .collect();
        let advice = r#"it repeats a note. To update that one, add its "id" or pass --into ID; if this is another subject, pass --new (is_new, to the tool)"#;
        if candidates.is_empty() {
            Ok(())
        } else {
            Err(Refusal::Held(candidates, advice.to_owned()))
        }
    }

    fn unused_id(&self, spec: &Spec) -> String {
        let is_free = |id: &String| self.notes.get(id).is_none();
        let mut stem = id::of_title(spec.title.as_deref().unwrap_or_default());
        // On another branch of a shared notebook, a different note may be given the same title.
        if self.notebook.is_shared() {
            stem = id::with_hash(&stem, &Value::from(spec.fields()).to_string());
        }
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .expect("the numbers never run out")
    }

    /// `history` with a record for each spec, and the note that it folds to.
    fn extended(
        &self,
        id: &str,
        note_type: NoteType,
        mut history: Vec<Record>,
        specs: &[Spec],
    ) -> (Note, Vec<Record>) {
        for spec in specs {
            let time = record::time_after(
                history.last().map(|latest| latest.time.as_str()),
                Utc::now(),
            );
            let mut fields = spec.fields();
            let envelope = [
                ("id", json!(id)),
                ("type", json!(note_type)),
                ("op", json!(spec.op)),
                ("v", json!(FORMAT_VERSION)),
                ("ts", json!(time)),
            ];
            let head = self.head().map(|head| ("head", json!(head)));
            fields.extend(
                envelope
                    .into_iter()
                    .chain(head)
                    .map(|(key, value)| (key.to_owned(), value)),
            );
            history.push(Record {
                op: spec.op,
                note_type,
                time,
                fields,
            });
        }
        (
            fold::fold(id, &history, &mut Vec::new()).expect("there is at least one record"),
            history,
        )
    }

    fn head(&self) -> Option<String> {
        self.checker
            .repo()
            .head()
            .map(|head| head[..HEAD_DIGITS].to_owned())
    }
}

impl Outcome {
    fn rejected(problems: Vec<Problem>) -> Outcome {
        let message = problems
            .iter()
            .map(Problem::to_string)
            .collect::<Vec<_>>()
            .join(" ");
        Outcome::Rejected { message, problems }
    }
}

impl Candidate {
    fn of(note: &Note) -> Candidate {
        let facets = || {
            note.facets
                .iter()
                .map(|facet| format!("{}: {}", facet.symbol, facet.detail))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let summary = note.gist().map_or_else(facets, str::to_owned);
        Candidate {
            id: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            summary,
        }
    }
}

impl Problem {
    fn new(field: impl Into<String>, message: impl Into<String>) -> Problem {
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
