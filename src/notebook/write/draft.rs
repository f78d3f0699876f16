//! Turns edits into records, each later than the last and naming the records that it builds on.

use chrono::Utc;

use super::Audience;
use super::unchanged::{self, Purpose};
use crate::notebook::fold::{self, Fold};
use crate::notebook::record::{self, Lineage, NoteEdit, Origin, Put, Record, RecordTag};
use crate::notebook::{Note, NoteType};

/// The records that one write adds to one note.
pub struct Draft {
    pub id: String,
    pub note_type: NoteType,
    pub audience: Audience,
    /// The commit that is checked out.
    pub head: Option<String>,
    /// The note's records that the audience has.
    pub known: Vec<Record>,
    /// The time of the note's last record, whoever has it.
    pub latest: Option<String>,
    /// The private records that a shared write may replace, since they were meant for the team.
    pub recovered: Vec<RecordTag>,
    pub is_personal: bool,
    pub unlike: Vec<String>,
    pub added: Vec<Record>,
}

impl Draft {
    /// A put loses the texts that it only says again.
    pub fn add(&mut self, edit: &NoteEdit, purpose: Purpose) {
        let record = self.record(edit, purpose);
        self.latest = Some(record.time.clone());
        self.known.push(record.clone());
        self.added.push(record);
    }

    /// The note as the audience has it now.
    pub fn note(&self) -> Option<Note> {
        fold::fold(&self.id, &self.known, &mut Vec::new())
    }

    /// The same, were `put` added.
    pub fn note_with(&self, put: &Put, purpose: Purpose) -> Note {
        let record = self.record(&NoteEdit::Put(put.clone()), purpose);
        let records = [self.known.as_slice(), &[record]].concat();
        fold::fold(&self.id, &records, &mut Vec::new()).unwrap_or_default()
    }

    fn record(&self, edit: &NoteEdit, purpose: Purpose) -> Record {
        let mut edit = edit.clone();
        let mut lineage = Lineage {
            personal: self.is_personal,
            unlike: self.unlike.clone(),
            ..Lineage::default()
        };
        let may_replace_recovered = !self.recovered.is_empty() && purpose == Purpose::Write;
        if let Some(fold) = Fold::of(&self.id, &self.known, &mut Vec::new()) {
            if let NoteEdit::Put(put) = &mut edit
                && !may_replace_recovered
                && let Some(note) = self.note()
            {
                let has_gone = unchanged::remove(put, &fold, &note, purpose);
                lineage.keeps_text = has_gone && self.note_type == NoteType::File;
            }
            lineage.seen = fold.seen_by(&edit, lineage.keeps_text);
        }
        if may_replace_recovered {
            lineage.seen.extend(self.recovered.iter().cloned());
        }
        let origin = match self.audience {
            Audience::Owner => Origin::Private,
            Audience::Team => Origin::ChangeFile,
        };
        let time = record::time_after(self.latest.as_deref(), Utc::now());
        let head = self.head.clone();
        let mut record = Record::of(&edit, &self.id, self.note_type, time, head, origin);
        record.set_lineage(&lineage);
        record
    }
}
