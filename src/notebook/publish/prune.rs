//! Cuts from a note's private records all that the note no longer says. What is left folds to the
//! same texts with the same stamps.

use std::collections::{BTreeMap, BTreeSet};

use crate::notebook::fold::Fold;
use crate::notebook::note::Status;
use crate::notebook::record::{
    Lineage, NoteEdit, Origin, Put, Record, Retract, TargetKind, Verbatim,
};
use crate::notebook::slot::Slot;
use crate::notebook::{LessonKind, Note, NoteType, fold, shared_view};

struct Pruner {
    fold: Fold,
    /// Without its text if it is withdrawn.
    note: Note,
    shared: Option<Note>,
    /// The positions of the records whose stamps vouch for some claim.
    stampers: BTreeSet<usize>,
    /// The position of the last retraction of each anchor. One that came back starts anew.
    retracted_at: BTreeMap<String, usize>,
}

/// The shared records that stand for the private ones in `history`.
pub fn present_state(id: &str, shared_id: &str, history: &[Record]) -> Vec<Record> {
    let Some(pruner) = Pruner::of(id, history) else {
        return Vec::new();
    };
    let mut kept: Vec<Record> = Vec::new();
    for (position, record) in history.iter().enumerate() {
        let Ok(mut edit) = record.edit(&mut Vec::new()) else {
            continue;
        };
        if !record.is_private() {
            continue;
        }
        // A writer that does not say knew its own log, but in another store it must.
        let mut lineage = record.lineage().unwrap_or_else(|| Lineage {
            seen: kept.iter().map(Record::tag).collect(),
            ..Lineage::default()
        });
        lineage.personal = false;
        lineage.recovered = false;
        if let NoteEdit::Put(put) = &mut edit {
            lineage.keeps_text |= pruner.prune(put, position);
        } else if !pruner.withdraws_shared(&edit) {
            continue;
        }
        let head = record.head().map(str::to_owned);
        let time = record.time.clone();
        let origin = Origin::ChangeFile;
        let mut pruned = Record::of(&edit, shared_id, record.note_type, time, head, origin);
        pruned.set_lineage(&lineage);
        if let NoteEdit::Put(put) = &edit
            && !pruner.is_needed(&pruned, put, position, &kept)
        {
            continue;
        }
        kept.push(pruned);
    }
    kept
}

impl Pruner {
    fn of(id: &str, history: &[Record]) -> Option<Pruner> {
        let note = fold::fold(id, history, &mut Vec::new())?.without_withdrawn_text();
        let claims = note.claims();
        let vouching = claims.iter().flat_map(|claim| claim.trail.vouching());
        let latest = note.anchors.iter().filter_map(|it| it.trail.latest());
        let stamps = vouching.chain(latest);
        let mut retracted_at = BTreeMap::new();
        for (position, record) in history.iter().enumerate() {
            if let Ok(NoteEdit::Retract(Retract { target, .. })) = record.edit(&mut Vec::new())
                && target.kind == TargetKind::Anchor
            {
                retracted_at.insert(target.key.unwrap_or_default(), position);
            }
        }
        Some(Pruner {
            fold: Fold::of(id, history, &mut Vec::new())?,
            shared: shared_view(id, history),
            stampers: stamps.map(|stamp| stamp.revision.position).collect(),
            retracted_at,
            note,
        })
    }

    fn is_live(&self, slot: Slot, position: usize) -> bool {
        self.note.is_active() && self.fold.is_live(&slot, position)
    }

    /// Returns whether a text was cut, for which the put's stamp was meant.
    fn prune(&self, put: &mut Put, position: usize) -> bool {
        let had_text = put.summary.is_some() || put.body.is_some();
        let named_claims = put.facets.is_some() || put.behaviors.is_some();
        self.prune_texts(put, position);
        self.prune_names(put);
        let has_text = put.summary.is_some() || put.body.is_some();
        put.incident_aliases = has_text.then(|| self.note.incident_aliases.clone());
        put.incident_aliases.take_if(|it| it.is_empty());

        // With no claim left to name, its stamp would vouch for them all.
        let names_claims = had_text || put.facets.is_some() || put.behaviors.is_some();
        let keeps_stamps = self.stampers.contains(&position) && (names_claims || !named_claims);
        let is_current = |path: &String| {
            self.note.anchors.iter().any(|it| it.path == *path)
                && self.retracted_at.get(path).is_none_or(|&at| at < position)
        };
        put.anchors.retain(|anchor| is_current(&anchor.path));
        put.verified.retain(|path| keeps_stamps && is_current(path));
        if !keeps_stamps {
            for anchor in &mut put.anchors {
                anchor.hash = None;
                anchor.head = None;
                anchor.evidence = None;
                anchor.withheld.clear();
            }
        }
        // Our kinds travel in an anchor, and theirs may have been retracted.
        let kind = put.kind.take().and(self.note.kind);
        for anchor in &mut put.anchors {
            anchor.lesson_kind = self.note.kind.filter(|&it| it != LessonKind::Absence);
        }
        put.kind = kind.filter(|&it| it == LessonKind::Absence || put.anchors.is_empty());
        had_text && !has_text && self.note.note_type == NoteType::File
    }

    fn prune_texts(&self, put: &mut Put, position: usize) {
        let note = &self.note;
        if !self.is_live(Slot::Summary, position) {
            put.summary = None;
        }
        if !self.is_live(Slot::Body, position) {
            put.body = None;
        }
        // A step that a later list repeats has its stamp from the earlier one.
        if !self.is_live(Slot::Steps, position) {
            retain(&mut put.steps, |step| {
                note.steps.iter().any(|shown| {
                    shown.role == step.role
                        && shown.path == step.path
                        && shown.symbols == step.symbols
                        && shown.trail.writers.iter().all(|it| it.position <= position)
                })
            });
        }
        retain(&mut put.facets, |facet| {
            let Some(shown) = note.facets.iter().find(|it| it.symbol == facet.symbol) else {
                return false;
            };
            facet.flows.clear();
            if self.is_live(Slot::Facet(facet.symbol.clone()), position) {
                facet.flows.clone_from(&shown.flows);
            } else {
                facet.detail = None;
            }
            true
        });
        retain(&mut put.behaviors, |given| {
            let mut behavior = given.get().clone();
            if !self.is_live(Slot::Behavior(behavior.concept_id.clone()), position) {
                behavior.detail = None;
                *given = Verbatim::new(behavior);
            }
            let mut shown = note.behaviors.iter();
            shown.any(|it| it.concept_id == given.get().concept_id)
        });
    }

    fn prune_names(&self, put: &mut Put) {
        let note = &self.note;
        let is_shown = |name: &str| note.is_active() && note.names().any(|it| it == name.trim());
        put.title.take_if(|title| !is_shown(title));
        retain(&mut put.identity_aliases, |alias| is_shown(alias));
        retain(&mut put.aliases, |alias| is_shown(alias));
        retain(&mut put.invariants, |it| note.invariants.contains(it));
        retain(&mut put.features, |given| {
            let given = given.get();
            note.features.iter().any(|it| {
                it.concept_id == given.concept_id
                    && given.role.as_ref().is_none_or(|role| *role == it.role)
            })
        });
        put.scope
            .take_if(|scope| note.scope.as_ref() != Some(scope));
        if put
            .applies_to
            .take_if(|it| *it != note.applies_to)
            .is_some()
        {
            put.matched = None;
        }
        put.stated_by.take_if(|it| note.stated_by != Some(*it));
        put.extra
            .retain(|key, value| note.extra.get(key) == Some(value));
    }

    /// Any other withdrawal is of private text, and may quote it.
    fn withdraws_shared(&self, edit: &NoteEdit) -> bool {
        let Some(shared) = &self.shared else {
            return false;
        };
        match edit {
            NoteEdit::Retract(retract) if retract.target.kind != TargetKind::Note => {
                let key = retract.target.key.as_deref().unwrap_or_default();
                shared.keys_of(retract.target.kind).contains(&key)
            }
            NoteEdit::Supersede(supersede) => {
                self.note.status == Status::Superseded
                    && self.note.superseded_by.as_ref() == Some(&supersede.by)
            }
            _ => true,
        }
    }

    /// A put that only repeats what the `kept` records say would be one more file to review.
    fn is_needed(&self, record: &Record, put: &Put, position: usize, kept: &[Record]) -> bool {
        let mut slots = Slot::all_in(put).into_iter();
        if self.stampers.contains(&position) || slots.any(|slot| self.is_live(slot, position)) {
            return true;
        }
        let outline = |records: &[Record]| {
            let note = fold::fold(&self.note.id, records, &mut Vec::new())?;
            Some((note.statements(), note.character))
        };
        let with_it = [kept, std::slice::from_ref(record)].concat();
        self.note.is_active() && outline(kept) != outline(&with_it)
    }
}

/// A list that is left empty goes.
fn retain<T>(list: &mut Option<Vec<T>>, keep: impl FnMut(&mut T) -> bool) {
    if let Some(items) = list {
        items.retain_mut(keep);
    }
    list.take_if(|items| items.is_empty());
}
