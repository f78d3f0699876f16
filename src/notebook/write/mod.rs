//! The only way into the notebook. A spec is checked, held if it repeats a note, stamped against
//! the working tree, and stored. Nothing is acknowledged before it is on disk.

mod addressing;
mod audience;
mod complete;
mod draft;
mod gate;
mod outcome;
pub mod plain;
mod readings;
mod renewal;
mod rules;
mod secrets;
mod shape;
mod spec;
mod stamping;
mod target;
mod unchanged;
mod withdraw;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::lock::WriteLock;
use super::record::{Lineage, NoteEdit, Op, Put, Record};
use super::sharing::{CHECK_IT_OUT, Standing};
use super::store::shared_only;
use super::{Checker, Note, Notebook, Notes, Privacy, fold, shared_view, verified_copies};
pub use audience::Audience;
use draft::Draft;
use gate::Addressed;
use outcome::Refusal;
pub use outcome::{Outcome, Problem};
pub use readings::Readings;
pub use renewal::Checked;
pub use spec::{Spec, SpecType};
use target::Destination;
use unchanged::Purpose;

/// What a page leaves for the agent to fill in.
pub const PLACEHOLDER: &str = "…";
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

pub struct Writer<'a> {
    notebook: Notebook,
    checker: &'a Checker<'a>,
    cwd: &'a Path,
    /// `None` in a rehearsal, which writes nothing.
    lock: Option<WriteLock>,
    standing: Standing,
    notes: Notes,
    /// The whole history of each note that this writer has added to.
    histories: BTreeMap<String, Vec<Record>>,
    readings: Readings,
    /// How many more notes that skip the duplicate gate are compared with the others all the same.
    comparisons_left: usize,
}

/// How one spec is to be written.
struct Terms<'a> {
    reuse: &'a Reuse,
    /// `None` leaves it to what the spec builds on.
    audience: Option<Audience>,
    purpose: Purpose,
    /// `None` leaves it to what the spec says.
    checked: Option<&'a Checked>,
}

impl<'a> Writer<'a> {
    /// Waits for other writers, so that the gate and the write are one step.
    pub fn new(notebook: &Notebook, checker: &'a Checker<'a>, cwd: &'a Path) -> Result<Writer<'a>> {
        let mut lock = notebook.lock()?;
        if lock.standing.shares() {
            // A private write can do without, and a shared one tries again.
            let _ = lock.lock_shared();
        }
        let mut writer = Writer::of(&lock.notebook, lock.standing.clone(), checker, cwd)?;
        writer.lock = Some(lock);
        Ok(writer)
    }

    pub fn rehearsal(
        notebook: &Notebook,
        checker: &'a Checker<'a>,
        cwd: &'a Path,
    ) -> Result<Writer<'a>> {
        Writer::of(notebook, Standing::of(checker.repo()), checker, cwd)
    }

    fn of(
        notebook: &Notebook,
        standing: Standing,
        checker: &'a Checker<'a>,
        cwd: &'a Path,
    ) -> Result<Writer<'a>> {
        Ok(Writer {
            notebook: notebook.clone(),
            checker,
            cwd,
            lock: None,
            standing,
            notes: notebook.load()?,
            histories: BTreeMap::new(),
            readings: Readings::default(),
            comparisons_left: gate::MAX_COMPARISONS,
        })
    }

    pub fn having_read(mut self, readings: &Readings) -> Writer<'a> {
        self.readings.clone_from(readings);
        self
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// The note as the team has it. `None` if it is all private.
    pub fn shared_view(&self, id: &str) -> Option<Note> {
        shared_view(id, &self.history(id))
    }

    /// An error means that the disk failed; a bad spec is an outcome.
    pub fn write(&mut self, spec: &Value, reuse: &Reuse) -> Result<Outcome> {
        let terms = Terms {
            reuse,
            audience: None,
            purpose: Purpose::Write,
            checked: None,
        };
        self.write_on(spec, &terms)
    }

    pub fn write_privately(&mut self, spec: &Value, reuse: &Reuse) -> Result<Outcome> {
        let terms = Terms {
            reuse,
            audience: Some(Audience::Owner),
            purpose: Purpose::Write,
            checked: None,
        };
        self.write_on(spec, &terms)
    }

    /// For a spec that rewrites some of the claims that its writer has `checked`.
    pub fn correct(
        &mut self,
        spec: &Spec,
        audience: Option<Audience>,
        checked: &Checked,
    ) -> Result<Outcome> {
        self.write_checked(spec, audience, Purpose::Write, checked)
    }

    /// For a spec that says again what `audience` has, in order to stamp or move it.
    pub fn verify(
        &mut self,
        spec: &Spec,
        audience: Audience,
        checked: &Checked,
    ) -> Result<Outcome> {
        self.write_checked(spec, Some(audience), Purpose::Verify, checked)
    }

    fn write_checked(
        &mut self,
        spec: &Spec,
        audience: Option<Audience>,
        purpose: Purpose,
        checked: &Checked,
    ) -> Result<Outcome> {
        let reuse = Reuse {
            force: true,
            ..Reuse::default()
        };
        let terms = Terms {
            reuse: &reuse,
            audience,
            purpose,
            checked: Some(checked),
        };
        self.write_on(&spec.to_json(), &terms)
    }

    /// Brings what is derived from the records up to date. The notes are safe whether or not that
    /// works.
    pub fn finish(self) {
        if let Some(lock) = &self.lock
            && !self.histories.is_empty()
        {
            let written = self.histories.keys().filter_map(|id| self.notes.get(id));
            let _ = self.notebook.render(&self.notes, written);
            verified_copies::drop_unneeded([&lock.private, lock.shared()], &self.notes);
        }
    }

    fn write_on(&mut self, value: &Value, terms: &Terms) -> Result<Outcome> {
        let mut warnings = Vec::new();
        let addressed = match self.address(value, terms.reuse, &mut warnings) {
            Ok(addressed) => addressed,
            Err(refusal) => return Ok(refusal.into()),
        };
        let audience = self.audience_of(&addressed, terms, &mut warnings);
        let outcome = self.write_for(audience, addressed.clone(), terms, warnings)?;
        // The team's record knows nothing of the private text that its writer also means.
        if addressed.spec.op != Op::Put
            && terms.audience.is_none()
            && audience == Audience::Team
            && let Outcome::Written { id, .. } = &outcome
            && self.notes.get(id).is_some_and(|it| it.private.is_some())
        {
            self.write_for(Audience::Owner, addressed, terms, Vec::new())?;
        }
        Ok(outcome)
    }

    fn address(
        &self,
        value: &Value,
        reuse: &Reuse,
        warnings: &mut Vec<String>,
    ) -> Result<Addressed, Refusal> {
        secrets::refuse(value)?;
        let mut spec = Spec::from_json(value, self.checker.repo(), self.cwd, warnings)?;
        let destination = Destination::of(&spec, reuse.into.as_deref(), &self.notes)?;
        let note_type = destination.note_type();
        let places = std::mem::take(&mut spec.places);
        let earlier = match destination {
            // A private address must not be copied into a shared record.
            Destination::Existing(note) if note.private == Some(Privacy::Partly) => {
                self.shared_view(&note.id)
            }
            Destination::Existing(note) if !places.is_empty() => Some(note.clone()),
            _ => None,
        };
        addressing::normalise(
            &mut spec.put,
            places,
            earlier.as_ref(),
            self.checker.repo(),
            self.cwd,
        )?;
        let id = match destination {
            Destination::Existing(note) => {
                if note.is_active() {
                    complete::reuse_facet_names(&mut spec.put, note, self.checker);
                }
                Some(note.id.clone())
            }
            Destination::Named(id, _) => Some(id),
            Destination::Untitled(_) => None,
        };
        if reuse.into.is_some() {
            spec.id.clone_from(&id);
        }
        Ok(Addressed {
            spec,
            id,
            note_type,
        })
    }

    fn audience_of(&self, to: &Addressed, terms: &Terms, warnings: &mut Vec<String>) -> Audience {
        if terms.audience == Some(Audience::Owner) {
            return Audience::Owner;
        }
        match &self.standing {
            Standing::Private => return Audience::Owner,
            Standing::Ignored(rule) => {
                warnings.push(format!(
                    "it was kept private, since git ignores the shared notebook by {rule}"
                ));
                return Audience::Owner;
            }
            Standing::NotCheckedOut => warnings.push(CHECK_IT_OUT.to_owned()),
            Standing::Shared => {}
        }
        if let Some(audience) = terms.audience {
            return audience;
        }
        let note = to.id.as_deref().and_then(|id| self.notes.get(id));
        let mixed = note.filter(|note| note.private.is_some());
        let shared = mixed.and_then(|note| self.shared_view(&note.id));
        let audience = audience::of(&to.spec, note, shared.as_ref(), &self.notes);
        if audience == Audience::Owner && shared.is_some() {
            warnings.push(
                "it builds on private text, so the team's note is unchanged. The user can end that \
                 with `kb share` or `kb forget --private`"
                    .to_owned(),
            );
        }
        audience
    }

    fn write_for(
        &mut self,
        audience: Audience,
        addressed: Addressed,
        terms: &Terms,
        mut warnings: Vec<String>,
    ) -> Result<Outcome> {
        let known_id = addressed.id.clone().unwrap_or_default();
        let mut history = self.history(&known_id);
        let known = match audience {
            Audience::Owner => history.clone(),
            Audience::Team => shared_only(&history),
        };
        let earlier = fold::fold(&known_id, &known, &mut Vec::new());
        let admitted = match self.admit(addressed, earlier.as_ref(), terms.reuse, &mut warnings) {
            Ok(admitted) => admitted,
            Err(refusal) => return Ok(refusal.into()),
        };
        let unlike = self.notes_set_aside(&admitted, audience, terms.reuse);
        let mut draft = Draft {
            unlike,
            id: admitted.id,
            note_type: admitted.note_type,
            audience,
            head: self.head(),
            known,
            latest: history.last().map(|record| record.time.clone()),
            recovered: match (audience, self.notes.get(&known_id)) {
                (Audience::Team, Some(note)) => note.recovered.clone(),
                _ => Vec::new(),
            },
            is_personal: terms.audience == Some(Audience::Owner) && terms.purpose == Purpose::Write,
            added: Vec::new(),
        };
        for edit in &admitted.clearing {
            draft.add(edit, terms.purpose);
        }
        let mut edit = admitted.edit;
        if let NoteEdit::Put(put) = &mut edit {
            self.stamp(put, &draft, earlier.as_ref(), terms, &mut warnings);
        }
        draft.add(&edit, terms.purpose);

        let says_the_same =
            earlier.map(|note| note.statements()) == draft.note().map(|note| note.statements());
        let Draft { id, added, .. } = draft;
        if let Some(lock) = &mut self.lock {
            if let Some(obstacle) = lock.obstacle(&id, &added) {
                return Ok(Outcome::rejected(vec![Problem::new("", obstacle)]));
            }
            store(lock, &id, &added, says_the_same)?;
        }
        history.extend(added);
        if let Some(mut note) = fold::fold(&id, &history, &mut Vec::new()) {
            if !self.standing.shares() {
                note.private = None;
            }
            self.notes.put(note);
        }
        self.histories.insert(id.clone(), history);
        Ok(Outcome::Written {
            op: edit.op(),
            id,
            private: audience == Audience::Owner && self.standing.shares(),
            warnings,
        })
    }

    fn history(&self, id: &str) -> Vec<Record> {
        match (self.histories.get(id), self.notes.get(id)) {
            (Some(history), _) => history.clone(),
            (None, Some(note)) => self.notebook.history(note).records,
            (None, None) => Vec::new(),
        }
    }

    /// Stamps depend on the claims that the note will have, so it is folded once without them.
    fn stamp(
        &self,
        put: &mut Put,
        draft: &Draft,
        earlier: Option<&Note>,
        terms: &Terms,
        warnings: &mut Vec<String>,
    ) {
        let checker = self.checker;
        addressing::record_match(put, checker, warnings);
        if let Some(earlier) = earlier
            && terms.checked.is_none()
        {
            renewal::add_unlisted_anchors(put, earlier, checker, warnings);
        }
        let note = draft.note_with(put, terms.purpose);
        stamping::warn(put, &note, checker, warnings);
        let is_new_text = terms.checked.is_none() && put.has_claims();
        self.readings.apply(put, is_new_text, checker, warnings);
        if let Some(earlier) = earlier {
            renewal::withhold(put, earlier, terms.checked, checker, warnings);
        }
        let verified = stamping::stamp(put, &note, self.checker, self.head());
        if let Some(earlier) = earlier
            && draft.audience == Audience::Team
        {
            stamping::add_earlier_sums(put, earlier, &self.notebook);
        }
        if let Some(lock) = &self.lock {
            let store = match draft.audience {
                Audience::Owner => &lock.private,
                Audience::Team => lock.shared(),
            };
            verified_copies::keep(store, &verified);
        }
    }

    fn head(&self) -> Option<String> {
        self.checker
            .repo()
            .head()
            .map(|head| head[..HEAD_DIGITS].to_owned())
    }
}

fn store(lock: &mut WriteLock, id: &str, records: &[Record], says_the_same: bool) -> Result<()> {
    if records.iter().any(Record::is_private) {
        return lock.append_private(id, records);
    }
    lock.lock_shared()?;
    for record in records {
        let is_restamp = says_the_same && record.is_wordless();
        let name = lock.add_shared(id, record, is_restamp)?;
        if record.op == Op::Put && !is_restamp {
            let mut copy = record.clone();
            copy.set_lineage(&Lineage {
                recovered: true,
                ..record.lineage().unwrap_or_default()
            });
            lock.keep_until_committed(id, &name, &copy)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
