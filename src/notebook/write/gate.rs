//! What a spec must pass before it is written: the rules of its type, and the holds on repeating a
//! note or replacing a facet unseen.

use serde_json::Value;

use super::outcome::{Candidate, Refusal, facet_line};
use super::{Audience, Reuse, Spec, Writer, complete, rules, withdraw};
use crate::notebook::matching::duplicates;
use crate::notebook::matching::symptoms::Symptom;
use crate::notebook::record::{Lineage, NoteEdit, Op, Origin, Put, Record};
use crate::notebook::{Note, NoteType, Privacy, StatedBy, fold, id};
use crate::text::Tokeniser;

/// Each reads the whole notebook, which a large batch cannot afford for every note.
pub(super) const MAX_COMPARISONS: usize = 8;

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
    /// The spec gave it, and so skipped the duplicate gate.
    has_own_id: bool,
    pub note_type: NoteType,
    /// The retractions that let a withdrawn note start afresh.
    pub clearing: Vec<NoteEdit>,
    pub edit: NoteEdit,
}

/// New words are the user's only if their writer says so.
fn take_over_authorship(put: &mut Put, earlier: &Note, warnings: &mut Vec<String>) {
    let has_new_words = (put.body.is_some() && put.body != earlier.body)
        || put.title.as_ref().is_some_and(|it| *it != earlier.title);
    if has_new_words && put.stated_by.is_none() && earlier.stated_by == Some(StatedBy::User) {
        put.stated_by = Some(StatedBy::Agent);
        warnings.push(
            "it now shows as inferred by an agent; if the user said this, add `stated by: user`"
                .to_owned(),
        );
    }
}

fn warn_of_vague_symptoms(put: &Put, note_type: NoteType, warnings: &mut Vec<String>) {
    let symptoms = put.incident_aliases.as_deref().unwrap_or_default();
    let mut tokeniser = Tokeniser::default();
    let mut telling = symptoms
        .iter()
        .filter_map(|it| Symptom::of(it, &mut tokeniser));
    if note_type == NoteType::Lesson && !symptoms.is_empty() && telling.next().is_none() {
        warnings.push(
            "its symptom would fit any failure, so none will bring it; quote more of the error"
                .to_owned(),
        );
    }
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
                has_own_id: true,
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
        warn_of_vague_symptoms(&spec.put, note_type, warnings);
        if let Some(note) = earlier {
            hold_replaced_facets(&spec, note, reuse)?;
            take_over_authorship(&mut spec.put, note, warnings);
        }
        let has_own_id = id.is_some();
        let id = match id {
            Some(id) => id,
            None => {
                self.hold_duplicates(&spec.put, note_type, reuse, warnings)?;
                self.unused_id(&spec.put)
            }
        };
        Ok(Admitted {
            id,
            has_own_id,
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
        warnings: &mut Vec<String>,
    ) -> Result<(), Refusal> {
        if reuse.is_new || reuse.force {
            return Ok(());
        }
        let mut alike = self.resembling(put, note_type);
        if put.stated_by == Some(StatedBy::User) {
            // What the user said must not be lost because an agent had guessed at it.
            for note in alike.extract_if(.., |it| it.stated_by != Some(StatedBy::User)) {
                warnings.push(format!(
                    "it resembles {}; supersede that if this replaces it",
                    note.id
                ));
            }
        }
        let candidates: Vec<Candidate> = alike.into_iter().map(Candidate::of).collect();
        if candidates.is_empty() {
            return Ok(());
        }
        let advice = "it repeats a note. To update that one, add its \"id\" (a line `id: ID`) or pass --into ID; \
                      if this is another subject, pass --new (is_new, to the tool)";
        Err(Refusal::Held(candidates, advice.to_owned()))
    }

    fn resembling(&self, put: &Put, note_type: NoteType) -> Vec<&Note> {
        let edit = NoteEdit::Put(put.clone());
        let time = String::new();
        let record = Record::of(&edit, "draft", note_type, time, None, Origin::Private);
        let draft = fold::fold("draft", &[record], &mut Vec::new()).unwrap_or_default();
        duplicates::near_duplicates(&draft, &self.notes)
    }

    /// The notes that a new one was let past, so that `kb lint` does not call it their repeat.
    pub(super) fn notes_set_aside(
        &mut self,
        new: &Admitted,
        audience: Audience,
        reuse: &Reuse,
    ) -> Vec<String> {
        let NoteEdit::Put(put) = &new.edit else {
            return Vec::new();
        };
        let is_new = new.note_type != NoteType::File && self.notes.get(&new.id).is_none();
        if !is_new || !(reuse.is_new || reuse.force || new.has_own_id) {
            return Vec::new();
        }
        if self.comparisons_left == 0 {
            return vec![Lineage::ANY_NOTE.to_owned()];
        }
        self.comparisons_left -= 1;
        let mut others = self.resembling(put, new.note_type);
        others.retain(|it| audience == Audience::Owner || it.private != Some(Privacy::Wholly));
        others
            .iter()
            .map(|it| Lineage::tag_of_title(&it.title))
            .collect()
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
