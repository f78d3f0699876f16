//! The only way into the notebook. A spec is checked, held if it repeats a note, stamped against
//! the working tree, and appended. Nothing is acknowledged before it is on disk.

mod complete;
mod rules;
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
use serde_json::Value;

use super::matching::duplicates;
use super::record::{self, NoteEdit, Op, Put, Record};
use super::store::WriteLock;
use super::{Checker, Facet, Note, NoteType, Notebook, Notes, fold, id};
use crate::text;
pub use spec::{Spec, SpecType};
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
    lock: Option<WriteLock>,
    notes: Notes,
    /// The whole history of each note that this writer has added to.
    histories: BTreeMap<String, Vec<Record>>,
}

/// What the gate lets into the log of one note.
struct Admitted {
    id: String,
    note_type: NoteType,
    /// The retractions that let a withdrawn note start afresh.
    clearing: Vec<NoteEdit>,
    edit: NoteEdit,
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
        let lock = Some(notebook.lock()?);
        Ok(Writer {
            lock,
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
            lock: None,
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
        let mut admitted = match self.admit(spec, reuse, &mut warnings) {
            Ok(admitted) => admitted,
            Err(Refusal::Held(candidates, message)) => {
                return Ok(Outcome::Held {
                    candidates,
                    message,
                });
            }
            Err(Refusal::Rejected(problems)) => return Ok(Outcome::rejected(problems)),
        };
        let mut history = match self.histories.get(&admitted.id) {
            Some(history) => history.clone(),
            None => self.notebook.records(&admitted.id).records,
        };
        if admitted.edit.op() == Op::Put {
            self.stamp(&mut admitted, &history, &mut warnings);
        }
        let known = history.len();
        let note = self.extend(&mut history, &admitted);
        let Admitted { id, edit, .. } = admitted;
        if let Some(lock) = &self.lock {
            if let Some(obstacle) = lock.obstacle(&id, &history[known..]) {
                return Ok(Outcome::rejected(vec![Problem::new("", obstacle)]));
            }
            lock.append(&id, &history[known..])?;
        }
        self.notes.put(note);
        self.histories.insert(id.clone(), history);
        Ok(Outcome::Written {
            op: edit.op(),
            id,
            warnings,
        })
    }

    /// Brings what is derived from the logs up to date. The notes are safe whether or not that
    /// works.
    pub fn finish(self) {
        if let Some(lock) = &self.lock
            && !self.histories.is_empty()
        {
            let written = self.histories.keys().filter_map(|id| self.notes.get(id));
            lock.tidy(&self.notes, written);
        }
    }

    fn admit(
        &self,
        value: &Value,
        reuse: &Reuse,
        warnings: &mut Vec<String>,
    ) -> Result<Admitted, Refusal> {
        secrets::refuse(value)?;
        let mut spec = Spec::from_json(value, self.checker.repo(), self.cwd, warnings)?;
        let destination = Destination::of(&spec, reuse.into.as_deref(), &self.notes)?;
        let note_type = destination.note_type();
        let earlier = destination.existing();
        if spec.op != Op::Put
            && let Some(note) = earlier
        {
            return Ok(Admitted {
                id: note.id.clone(),
                note_type,
                clearing: Vec::new(),
                edit: withdraw::edit(spec, note, &self.notes)?,
            });
        }

        rules::check(&spec, note_type, earlier)?;
        let mut clearing = Vec::new();
        if let Some(note) = earlier {
            if note.is_active() {
                complete::reuse_facet_names(&mut spec.put, note, self.checker);
            } else {
                clearing = withdraw::clear_before_put(&mut spec.put, note)?;
            }
        }
        complete::complete(
            &mut spec.put,
            spec.path.as_deref(),
            earlier,
            &self.notes,
            warnings,
        );
        let id = match destination {
            Destination::Existing(note) => {
                hold_replaced_facets(&spec, note, reuse)?;
                note.id.clone()
            }
            Destination::Named(id, _) => id,
            Destination::Untitled(_) => {
                self.hold_duplicates(&spec.put, note_type, reuse)?;
                self.unused_id(&spec.put)
            }
        };
        Ok(Admitted {
            id,
            note_type,
            clearing,
            edit: NoteEdit::Put(spec.put),
        })
    }

    fn hold_duplicates(
        &self,
        put: &Put,
        note_type: NoteType,
        reuse: &Reuse,
    ) -> Result<(), Refusal> {
        if reuse.is_new || reuse.force {
            return Ok(());
        }
        let trial = Admitted {
            id: "draft".to_owned(),
            note_type,
            clearing: Vec::new(),
            edit: NoteEdit::Put(put.clone()),
        };
        let draft = self.extend(&mut Vec::new(), &trial);
        let candidates: Vec<Candidate> = duplicates::near_duplicates(&draft, &self.notes)
            .into_iter()
            .map(Candidate::of)
            .collect();
        if candidates.is_empty() {
            return Ok(());
        }
        let advice = "it repeats a note. To update that one, add its \"id\" or pass --into ID; \
                      if this is another subject, pass --new (is_new, to the tool)";
        Err(Refusal::Held(candidates, advice.to_owned()))
    }

    fn unused_id(&self, put: &Put) -> String {
        let mut stem = id::of_title(put.title.as_deref().unwrap_or_default());
        // On another branch of a shared notebook, a different note may be given the same title.
        if self.notebook.is_shared() {
            let content = Value::from(NoteEdit::Put(put.clone()).to_json());
            stem = id::with_hash(&stem, &content.to_string());
        }
        let mut id = stem.clone();
        let mut number = 1;
        while self.notes.get(&id).is_some() {
            number += 1;
            id = format!("{stem}-{number}");
        }
        id
    }

    /// Stamps depend on the claims that the note will have, so it is folded once without them.
    fn stamp(&self, admitted: &mut Admitted, history: &[Record], warnings: &mut Vec<String>) {
        let draft = self.extend(&mut history.to_vec(), admitted);
        let NoteEdit::Put(put) = &mut admitted.edit else {
            return;
        };
        stamping::warn(put, &draft, self.checker, warnings);
        if let Some(earlier) = self.notes.get(&admitted.id) {
            stamping::warn_of_renewals(put, earlier, self.checker, warnings);
        }
        let verified = stamping::stamp(put, &draft, self.checker, self.head());
        if let Some(lock) = &self.lock {
            lock.keep_verified_copies(&verified);
        }
    }

    /// Adds the admitted records to `history`, and returns the note that it then folds to.
    fn extend(&self, history: &mut Vec<Record>, admitted: &Admitted) -> Note {
        let Admitted {
            id,
            note_type,
            clearing,
            edit,
        } = admitted;
        for edit in clearing.iter().chain([edit]) {
            let latest = history.last().map(|record| record.time.as_str());
            let time = record::time_after(latest, Utc::now());
            history.push(Record::of(edit, id, *note_type, time, self.head()));
        }
        fold::fold(id, history, &mut Vec::new()).expect("there is at least one record")
    }

    fn head(&self) -> Option<String> {
        self.checker
            .repo()
            .head()
            .map(|head| head[..HEAD_DIGITS].to_owned())
    }
}

/// A facet is replaced only by someone who has seen what it said.
fn hold_replaced_facets(spec: &Spec, note: &Note, reuse: &Reuse) -> Result<(), Refusal> {
    if reuse.force || reuse.into.is_some() || spec.id.is_some() || !note.is_active() {
        return Ok(());
    }
    let mut replaced = Vec::new();
    for old in &note.facets {
        let mut given = spec.put.facets.iter().flatten();
        if given.any(|new| new.symbol == old.symbol && new.detail.as_ref() != Some(&old.detail)) {
            replaced.push(Candidate {
                summary: facet_line(old),
                ..Candidate::of(note)
            });
        }
    }
    if replaced.is_empty() {
        return Ok(());
    }
    let advice = format!(
        "it would replace a facet. Keep what still holds, then add \"id\": \"{0}\" or pass \
         --into {0}",
        note.id
    );
    Err(Refusal::Held(replaced, advice))
}

fn facet_line(facet: &Facet) -> String {
    format!("{}: {}", facet.symbol, facet.detail)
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

#[cfg(test)]
mod tests;
