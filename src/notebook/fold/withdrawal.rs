//! Applies retractions and supersessions. They take back what their writer knew, and no text that
//! was written meanwhile on another branch.

use std::sync::Arc;

use super::Fold;
use super::versions::Version;
use crate::notebook::note::{Note, Status};
use crate::notebook::record::{RetractTarget, Revision, TargetKind};
use crate::notebook::slot::Slot;
use crate::notebook::trail::Trail;

impl Fold {
    pub(super) fn retract(&mut self, target: &RetractTarget, by: &Arc<Revision>) {
        let key = target.key.as_deref().unwrap_or_default();
        let note = &mut self.note;
        match target.kind {
            TargetKind::Note => self.retract_note(target.is_final, by),
            TargetKind::Anchor => self.retract_anchor(key, by),
            TargetKind::Alias => {
                note.identity_aliases.retain(|alias| alias != key);
                note.incident_aliases.retain(|alias| alias != key);
            }
            TargetKind::Facet => {
                let slot = Slot::Facet(key.to_owned());
                self.versions.withdraw(&slot, by);
                if self.versions.live(&slot).is_empty() {
                    note.facets.retain(|it| it.symbol != key);
                }
            }
            TargetKind::Behavior => {
                let slot = Slot::Behavior(key.to_owned());
                self.versions.withdraw(&slot, by);
                if self.versions.live(&slot).is_empty() {
                    note.behaviors.retain(|it| it.concept_id != key);
                }
            }
            TargetKind::Invariant => {
                note.invariants.retain(|it| it != key);
                note.lagging_invariants.retain(|it| it.text != key);
            }
            TargetKind::Feature => note.features.retain(|it| it.concept_id != key),
        }
    }

    pub(super) fn supersede(&mut self, successor: String, by: &Arc<Revision>) {
        let words = format!("Another branch replaced this note by {successor}.");
        self.withdrawal = Some((Arc::clone(by), words));
        self.note.superseded_by = Some(successor);
        self.note.status = Status::Superseded;
        let is_news = |it: &Version| {
            !it.content.is_blank() && it.writer.lineage.is_some() && !by.knew(&it.writer)
        };
        let versions = &self.versions;
        if versions
            .slots()
            .any(|it| versions.live(it).iter().any(is_news))
        {
            self.outlive_supersession();
        }
    }

    /// A superseded note stays active with the texts that its supersession did not know.
    pub(super) fn outlive_supersession(&mut self) {
        if let Some((by, _)) = &self.withdrawal {
            self.versions.withdraw_all(by);
        }
        self.restart();
        self.note.superseded_by = None;
    }

    /// The words for a withdrawal that a standing text of the slot was written in ignorance of.
    pub(super) fn withdrawal_against(&self, slot: &Slot) -> Option<&str> {
        let (by, words) = self.withdrawal.as_ref()?;
        let is_unaware = self.versions.live(slot).iter().any(|it| {
            let writer = &it.writer;
            writer.lineage.is_some() && !writer.knew(by) && !by.knew(writer)
        });
        (is_unaware && self.versions.has_words(slot)).then_some(words)
    }

    fn retract_note(&mut self, is_final: bool, by: &Arc<Revision>) {
        self.note.status = Status::Retracted;
        self.note.is_retracted_for_good = is_final;
        if !is_final {
            return;
        }
        let words = "Another branch retracted this note.".to_owned();
        self.withdrawal = Some((Arc::clone(by), words));
        self.versions.withdraw_all(by);
        // The outcome is the same as if the other branch had written later.
        if self.versions.slots().any(|it| self.versions.has_words(it)) {
            self.restart();
        }
    }

    fn retract_anchor(&mut self, path: &str, by: &Arc<Revision>) {
        self.note.anchors.retain(|anchor| anchor.path != path);
        self.note.lagging_invariants.retain(|it| it.path != path);
        for step in &mut self.note.steps {
            if step.path == path {
                step.trail.drop_stamps_known_to(by);
            }
        }
        self.retracted_anchors
            .push((path.to_owned(), Arc::clone(by)));
    }

    /// Any put revives a note that the npm tool retracted. After a retraction of ours, only new
    /// claims do.
    pub(super) fn revive(&mut self, has_claims: bool) {
        if !self.note.is_retracted_for_good {
            self.note.status = Status::Active;
        } else if has_claims {
            self.restart();
        }
    }

    /// Makes the note active with its names, its anchors and the texts that were not withdrawn.
    fn restart(&mut self) {
        let bare = self.note.without_withdrawn_text();
        let mut earlier = std::mem::take(&mut self.note);
        let is_live = |slot: Slot| self.versions.has_words(&slot);
        earlier
            .facets
            .retain(|it| is_live(Slot::Facet(it.symbol.clone())));
        earlier
            .behaviors
            .retain(|it| is_live(Slot::Behavior(it.concept_id.clone())));
        if !is_live(Slot::Steps) {
            earlier.steps.clear();
            self.steps.rivals.clear();
        }
        if !is_live(Slot::Summary) && !is_live(Slot::Body) {
            earlier.text_trail = Trail::default();
            earlier.incident_aliases.clear();
        }
        self.note = Note {
            status: Status::Active,
            character: earlier.character,
            anchors: earlier.anchors,
            identity_aliases: earlier.identity_aliases,
            incident_aliases: earlier.incident_aliases,
            scope: earlier.scope,
            applies_to: earlier.applies_to,
            matched: earlier.matched,
            text_trail: earlier.text_trail,
            facets: earlier.facets,
            behaviors: earlier.behaviors,
            steps: earlier.steps,
            ..bare
        };
    }
}
