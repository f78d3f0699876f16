//! Ends a fold: shows the latest version of each text, and lists the others as disputing it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::versions::{Content, Version};
use super::{Fold, unite};
use crate::notebook::Part;
use crate::notebook::marks::Dispute;
use crate::notebook::note::{Note, Step};
use crate::notebook::record::Revision;
use crate::notebook::slot::Slot;

impl Fold {
    pub(super) fn choose_versions(&mut self) {
        let mut text_writers = Vec::new();
        for slot in self.versions.slots() {
            let live = self.versions.live(slot);
            let worded = live.iter().rfind(|it| !it.content.is_blank());
            let Some(shown) = worded.or(live.last()) else {
                continue;
            };
            for Version { writer, .. } in live.iter().filter(|it| it.writer.is_private()) {
                if writer.lineage.as_ref().is_some_and(|it| it.recovered) {
                    self.note.recovered.push(writer.tag.clone());
                } else {
                    self.note.private_slots.push(slot.clone());
                }
            }
            if let Content::Text(text) = &shown.content {
                let agreeing = live.iter().filter(|it| it.content == shown.content);
                let writers = agreeing.map(|it| Arc::clone(&it.writer)).collect();
                show(&mut self.note, slot, text, writers, &mut text_writers);
            }
            if self.note.is_active() {
                let withdrawal = self.withdrawal_against(slot);
                let is_withdrawal_disputed = withdrawal.is_some();
                let disputes = match &shown.content {
                    Content::Text(text) => disputed_text(slot, text, live, withdrawal),
                    Content::Steps(_) => disputed_steps(&self.note, &self.steps.rivals, withdrawal),
                };
                self.note.disputes.extend(disputes);
                self.note.is_withdrawal_disputed |= is_withdrawal_disputed;
            }
        }
        if !text_writers.is_empty() {
            self.note.text_trail.writers = text_writers;
        }
    }
}

/// The summary and the body are one claim, which is as new as the later of them.
fn show(
    note: &mut Note,
    slot: &Slot,
    text: &str,
    writers: Vec<Arc<Revision>>,
    text_writers: &mut Vec<Arc<Revision>>,
) {
    match slot {
        Slot::Summary | Slot::Body => {
            let field = if *slot == Slot::Summary {
                &mut note.summary
            } else {
                &mut note.body
            };
            *field = Some(text.to_owned());
            if latest_position(&writers) >= latest_position(text_writers) {
                *text_writers = writers;
            }
        }
        Slot::Facet(symbol) => {
            if let Some(facet) = note.facets.iter_mut().find(|it| it.symbol == *symbol) {
                text.clone_into(&mut facet.detail);
                facet.trail.writers = writers;
            }
        }
        Slot::Behavior(id) => {
            if let Some(behavior) = note.behaviors.iter_mut().find(|it| it.concept_id == *id) {
                text.clone_into(&mut behavior.detail);
                behavior.trail.writers = writers;
            }
        }
        Slot::Steps => {}
    }
}

fn latest_position(writers: &[Arc<Revision>]) -> Option<usize> {
    writers.last().map(|writer| writer.position)
}

fn disputed_text(
    slot: &Slot,
    shown: &str,
    live: &[Version],
    withdrawal: Option<&str>,
) -> Vec<Dispute> {
    if live.len() < 2 && withdrawal.is_none() {
        return Vec::new();
    }
    let mut texts = vec![shown.to_owned()];
    for version in live.iter().rev().filter(|it| !it.content.is_blank()) {
        if let Content::Text(text) = &version.content {
            unite(&mut texts, [text.clone()]);
        }
    }
    texts.extend(withdrawal.map(str::to_owned));
    if texts.len() < 2 {
        return Vec::new();
    }
    let part = slot.to_string();
    vec![Dispute { part, texts }]
}

/// Each rival disputes the shown step that is most like it, and a withdrawal the first.
fn disputed_steps(note: &Note, rivals: &[Step], withdrawal: Option<&str>) -> Vec<Dispute> {
    let mut against: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for rival in rivals {
        if note.steps.iter().any(|shown| shown.role == rival.role) {
            continue;
        }
        let closest =
            note.steps.iter().enumerate().min_by_key(|(_, shown)| {
                (shown.path != rival.path, shown.symbols != rival.symbols)
            });
        let Some((at, shown)) = closest else {
            continue;
        };
        let text = if shown.path == rival.path {
            rival.role.clone()
        } else {
            format!("in {}, {}", rival.path, rival.role)
        };
        unite(against.entry(at).or_default(), [text]);
    }
    if let Some(words) = withdrawal {
        against.entry(0).or_default().push(words.to_owned());
    }
    let mut disputes = Vec::new();
    for (at, rivals) in against {
        if let Some(shown) = note.steps.get(at) {
            disputes.push(Dispute {
                part: Part::Step(at + 1).to_string(),
                texts: [vec![shown.role.clone()], rivals].concat(),
            });
        }
    }
    disputes
}
