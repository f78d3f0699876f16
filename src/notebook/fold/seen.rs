//! What a writer asks of the fold: which texts stand, and which records its own must name.

use std::collections::BTreeSet;

use super::Fold;
use super::versions::Content;
use crate::notebook::note::{NoteType, Step};
use crate::notebook::record::{NoteEdit, Put, PutStep, RecordTag, TargetKind};
use crate::notebook::slot::Slot;
use crate::notebook::trail::Trail;

/// How a text that is about to be written compares with the versions that the note has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Novelty {
    New,
    /// It is one of several that dispute each other.
    Disputed,
    Unchanged,
}

impl Fold {
    pub fn novelty_of_text(&self, slot: &Slot, text: &str) -> Novelty {
        let content = Content::Text(text.to_owned());
        let live = self.versions.live(slot);
        let agreeing = live.iter().filter(|it| it.content == content).count();
        self.novelty(slot, agreeing > 0, agreeing < live.len())
    }

    pub fn novelty_of_steps(&self, steps: &[PutStep]) -> Novelty {
        let shown = self.note.steps.iter().map(Step::as_put);
        let stands = self.versions.has_words(&Slot::Steps) && shown.eq(steps.iter().cloned());
        self.novelty(&Slot::Steps, stands, !self.steps.rivals.is_empty())
    }

    fn novelty(&self, slot: &Slot, stands: bool, has_rivals: bool) -> Novelty {
        if stands && self.withdrawal_against(slot).is_some() {
            Novelty::Disputed
        } else if !stands || !self.note.is_active() {
            Novelty::New
        } else if has_rivals {
            Novelty::Disputed
        } else {
            Novelty::Unchanged
        }
    }

    /// Whether a version that this record wrote still stands.
    pub fn is_live(&self, slot: &Slot, position: usize) -> bool {
        let live = self.versions.live(slot);
        live.iter().any(|it| it.writer.position == position)
    }

    /// The records on which `edit` builds. A hub may have hundreds, so those of the facets that it
    /// leaves alone are left out.
    pub fn seen_by(&self, edit: &NoteEdit, keeps_text: bool) -> Vec<RecordTag> {
        let mut seen = BTreeSet::from_iter(self.withdrawal.iter().map(|(by, _)| by.tag.clone()));
        let slots = self.slots_touched(edit, keeps_text).unwrap_or_else(|| {
            let anchors = self.note.anchors.iter().map(|anchor| &anchor.trail);
            seen.extend(anchors.flat_map(tags));
            seen.extend(self.retracted_anchors.iter().map(|(_, by)| by.tag.clone()));
            self.versions.slots().cloned().collect()
        });
        if matches!(edit, NoteEdit::Put(put) if put.applies_to.is_some()) {
            seen.extend(self.addresses.iter().map(|(by, _)| by.tag.clone()));
        }
        for lagging in &self.note.lagging_invariants {
            seen.insert(lagging.withheld_by.tag.clone());
        }
        for slot in &slots {
            seen.extend(self.versions.tags(slot));
            seen.extend(self.trails_of(slot).into_iter().flat_map(tags));
        }
        seen.into_iter().collect()
    }

    /// `None` stands for the whole note.
    fn slots_touched(&self, edit: &NoteEdit, keeps_text: bool) -> Option<Vec<Slot>> {
        match edit {
            NoteEdit::Put(put) if self.note.note_type == NoteType::File => {
                slots_of_file_put(put, keeps_text)
            }
            NoteEdit::Retract(retract) => {
                let key = retract.target.key.clone().unwrap_or_default();
                match retract.target.kind {
                    TargetKind::Note | TargetKind::Anchor => None,
                    TargetKind::Facet => Some(vec![Slot::Facet(key)]),
                    TargetKind::Behavior => Some(vec![Slot::Behavior(key)]),
                    _ => Some(Vec::new()),
                }
            }
            _ => None,
        }
    }

    fn trails_of(&self, slot: &Slot) -> Vec<&Trail> {
        let note = &self.note;
        match slot {
            Slot::Summary | Slot::Body => vec![&note.text_trail],
            Slot::Steps => {
                let steps = note.steps.iter().chain(&self.steps.rivals);
                steps.map(|step| &step.trail).collect()
            }
            Slot::Facet(symbol) => {
                let facets = note.facets.iter().filter(|it| it.symbol == *symbol);
                facets.map(|facet| &facet.trail).collect()
            }
            Slot::Behavior(id) => {
                let behaviors = note.behaviors.iter().filter(|it| it.concept_id == *id);
                behaviors.map(|behavior| &behavior.trail).collect()
            }
        }
    }
}

fn slots_of_file_put(put: &Put, keeps_text: bool) -> Option<Vec<Slot>> {
    let mut slots = Slot::all_in(put);
    if keeps_text || put.summary.is_some() || put.body.is_some() {
        slots.extend([Slot::Summary, Slot::Body]);
    }
    let verifies_all = slots.is_empty() && !put.verified.is_empty();
    (!verifies_all).then_some(slots)
}

fn tags(trail: &Trail) -> impl Iterator<Item = RecordTag> {
    trail.revisions().map(|revision| revision.tag.clone())
}
