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
        let field = if into.is_some() { "--into" } else { "id" };
        let given_id = into.or(spec.id.as_deref());
        if let Some(bad) = given_id
            && !id::is_valid(bad)
        {
            let message = format!(
                "`{}` is not an id; use up to 100 lower-case letters, digits and hyphens",
                text::clip(bad, 60)
            );
            return Err(Problem::new(field, message));
        }
        let path = match spec.note_type() {
            None | Some(NoteType::File) => spec.path.as_deref(),
            Some(_) => None,
        };
        let derived_id = path.map(|path| id_for_path(path, notes));
        let existing = match given_id {
            Some(id) => notes.named(id),
            None => derived_id.as_deref().and_then(|id| notes.get(id)),
        };
        if let Some(note) = existing {
            check_same_subject(note, spec.note_type(), path, field)?;
            return Ok(Destination::Existing(note));
        }
        let must_exist = into.is_some()
            || spec.op != Op::Put
            || (given_id.is_some() && spec.note_type().is_none());
        if must_exist {
            let message = match given_id.or(derived_id.as_deref()) {
                Some(id) => notes.explain_unknown(id),
                None => "is missing; name the note to change".to_owned(),
            };
            return Err(Problem::new(field, message));
        }
        Destination::new_note(spec, given_id, derived_id)
    }

    fn new_note(
        spec: &Spec,
        given_id: Option<&str>,
        derived_id: Option<String>,
    ) -> Result<Destination<'a>, Problem> {
        let implied_type = spec.put.character.and(Some(NoteType::File));
        let Some(note_type) = spec.note_type().or(implied_type) else {
            let message = "is missing; use file-single, file-hub, flow or lesson";
            return Err(Problem::new("type", message));
        };
        if note_type != NoteType::File {
            return Ok(match given_id {
                Some(id) => Destination::Named(id::portable(id), note_type),
                None => Destination::Untitled(note_type),
            });
        }
        let Some(derived) = derived_id else {
            let message = "is missing; name the file that the note describes";
            return Err(Problem::new("path", message));
        };
        if given_id.is_some_and(|given| given != derived) {
            let message = format!("must be {derived} for this path; leave it out");
            return Err(Problem::new("id", message));
        }
        Ok(Destination::Named(derived, NoteType::File))
    }

    pub fn note_type(&self) -> NoteType {
        match self {
            Destination::Existing(note) => note.note_type,
            Destination::Named(_, note_type) | Destination::Untitled(note_type) => *note_type,
        }
    }
}

fn id_for_path(path: &str, notes: &Notes) -> String {
    match RepoPath::new(path).and_then(|path| notes.file_note(&path)) {
        Some(note) => note.id.clone(),
        None => id::of_file(path),
    }
}

/// Checks that the type and path of a spec are those of the note that `id_field` named.
fn check_same_subject(
    note: &Note,
    given_type: Option<NoteType>,
    path: Option<&str>,
    id_field: &str,
) -> Result<(), Problem> {
    if let Some(other) = given_type
        && other != note.note_type
    {
        let message = format!(
            "is {other}, but {} is a {}; correct it or leave it out",
            note.id, note.note_type
        );
        return Err(Problem::new("type", message));
    }
    if let Some(path) = path
        && note.note_type == NoteType::File
        && note.file() != RepoPath::new(path)
    {
        let message = format!("{} is not the note of {path}; leave the id out", note.id);
        return Err(Problem::new(id_field, message));
    }
    Ok(())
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
