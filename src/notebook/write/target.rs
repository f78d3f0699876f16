//! Decides which note a spec is about.

use super::Problem;
use super::spec::Spec;
use crate::notebook::record::Op;
use crate::notebook::{Note, NoteType, Notes, id};
use crate::repo::RepoPath;
use crate::text;

pub enum Destination<'a> {
    Existing(&'a Note),
    /// A new note whose id is given or follows from its path.
    Named(String, NoteType),
    /// A new flow or lesson, which must pass the duplicate gate before it gets an id.
    Untitled(NoteType),
}

impl<'a> Destination<'a> {
    pub fn of(
        spec: &Spec,
        into: Option<&str>,
        notes: &'a Notes,
    ) -> Result<Destination<'a>, Problem> {
        let (field, given_id) = if into.is_some() {
            ("--into", into)
        } else {
            ("id", spec.id.as_deref())
        };
        if let Some(bad) = given_id.filter(|id| !id::is_valid(id)) {
            let message = format!(
                "`{}` is not an id; use up to 100 lower-case letters, digits and hyphens",
                text::clip(bad, 60)
            );
            return Err(Problem::new(field, message));
        }
        let path = spec
            .path
            .as_deref()
            .filter(|_| spec.note_type.is_none_or(|it| it == NoteType::File));
        let by_path = path.and_then(|path| notes.file_note(&RepoPath::new(path)?));
        let derived_id = by_path
            .map(|note| note.id.clone())
            .or(path.map(id::of_file));
        let id = given_id.or(derived_id.as_deref());

        if let Some(note) = id.and_then(|id| {
            if given_id.is_some() {
                notes.named(id)
            } else {
                notes.get(id)
            }
        }) {
            if let Some(other) = spec.note_type.filter(|&given| given != note.note_type) {
                return Err(Problem::new(
                    "type",
                    format!(
                        "is {other}, but {} is a {}; correct it or leave it out",
                        note.id, note.note_type
                    ),
                ));
            }
            if let Some(path) = path.filter(|&path| {
                note.note_type == NoteType::File && note.file() != RepoPath::new(path)
            }) {
                return Err(Problem::new(
                    field,
                    format!("{} is not the note of {path}; leave the id out", note.id),
                ));
            }
            return Ok(Destination::Existing(note));
        }
        let must_exist = into.is_some()
            || spec.op != Op::Put
            || (given_id.is_some() && spec.note_type.is_none());
        if must_exist {
            return Err(Problem::new(
                field,
                id.map_or("is missing; name the note to change".to_owned(), |id| {
                    notes.explain_unknown(id)
                }),
            ));
        }
        match (
            spec.note_type.or(spec.character.and(Some(NoteType::File))),
            given_id,
            derived_id,
        ) {
            (None, ..) => Err(Problem::new(
                "type",
                "is missing; use file-single, file-hub, flow or lesson",
            )),
            (Some(NoteType::File), _, None) => Err(Problem::new(
                "path",
                "is missing; name the file that the note describes",
            )),
            (Some(NoteType::File), Some(given), Some(derived)) if given != derived => {
                Err(Problem::new(
                    "id",
                    format!("must be {derived} for this path; leave it out"),
                ))
            }
            (Some(NoteType::File), _, Some(derived)) => {
                Ok(Destination::Named(derived, NoteType::File))
            }
            (Some(note_type), Some(given), _) => {
                Ok(Destination::Named(given.to_owned(), note_type))
            }
            (Some(note_type), None, _) => Ok(Destination::Untitled(note_type)),
        }
    }

    pub fn note_type(&self) -> NoteType {
        match self {
            Destination::Existing(note) => note.note_type,
            Destination::Named(_, note_type) | Destination::Untitled(note_type) => *note_type,
        }
    }

    pub fn existing(&self) -> Option<&'a Note> {
        match self {
            Destination::Existing(note) => Some(note),
            _ => None,
        }
    }
}

impl Notes {
    pub fn explain_unknown(&self, id: &str) -> String {
        let id = text::one_line(id);
        match text::closest(&id, self.all.iter().map(|note| note.id.as_str())).as_slice() {
            [] => format!("there is no note `{id}`; `coldstart kb search WORDS` shows ids"),
            near => format!(
                "there is no note `{id}`; did you mean {}?",
                near.join(" or ")
            ),
        }
    }
}
