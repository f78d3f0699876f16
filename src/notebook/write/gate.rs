//! What a spec must pass before it is written: the rules of its type, and the holds on repeating a
//! note or replacing a facet unseen.

use serde_json::Value;

use super::outcome::{Candidate, Refusal, facet_line};
use super::{Reuse, Spec, Writer, complete, rules, withdraw};
use crate::notebook::matching::duplicates;
use crate::notebook::record::{NoteEdit, Op, Origin, Put, Record};
use crate::notebook::{Note, NoteType, fold, id};

/// A spec, and the note that it is for.
#[derive(Clone)]
pub(super) struct Addressed {
    pub spec: Spec,
    /// `None` for a new flow or lesson, which must pass the duplicate gate before it gets one.
    pub id: Option<String>,
    pub note_type: NoteType,
}

/// What the gate lets into one note.
pub(super) struct Admitted {
    pub id: String,
    pub note_type: NoteType,
    /// The retractions that let a withdrawn note start afresh.
    pub clearing: Vec<NoteEdit>,
    pub edit: NoteEdit,
}

impl Writer<'_> {
    /// `earlier` is the note as the write's audience has it, so that nothing private is copied into
    /// a shared record.
    pub(super) fn admit(
        &self,
        addressed: Addressed,
        earlier: Option<&Note>,
        reuse: &Reuse,
        warnings: &mut Vec<String>,
    ) -> Result<Admitted, Refusal> {
        let Addressed {
            mut spec,
            id,
            note_type,
        } = addressed;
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
        if let Some(note) = earlier
            && !note.is_active()
        {
            clearing = withdraw::clear_before_put(&mut spec.put, note)?;
        }
        let path = spec.path.as_deref();
        complete::complete(&mut spec.put, path, earlier, &self.notes, warnings);
        if let Some(note) = earlier {
            hold_replaced_facets(&spec, note, reuse)?;
        }
        let id = match id {
            Some(id) => id,
            None => {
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
        let edit = NoteEdit::Put(put.clone());
        let record = Record::of(
            &edit,
            "draft",
            note_type,
            String::new(),
            None,
            Origin::Private,
        );
        let draft = fold::fold("draft", &[record], &mut Vec::new()).unwrap_or_default();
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
        if self.standing.shares() {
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
