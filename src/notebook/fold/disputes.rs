//! Ends a fold: shows the latest version of each text, and lists the others as disputing it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::versions::{Content, Version};
use super::{Fold, unite};
use crate::notebook::Part;
use crate::notebook::note::{Dispute, Note, Slot, Status};
use crate::notebook::record::{PutStep, Revision};

impl Fold {
    pub(super) fn choose_versions(&mut self) {
        let mut text_writers = Vec::new();
        for slot in self.versions.slots() {
            let live = self.versions.live(slot);
            let worded = live.iter().rfind(|it| !it.content.is_blank());
            let Some(shown) = worded.or(live.last()) else {
                continue;
            };
            if live.iter().any(|it| it.writer.is_private()) {
                self.note.private_slots.push(slot.clone());
            }
            if let Content::Text(text) = &shown.content {
                let agreeing = live.iter().filter(|it| it.content == shown.content);
                let writers = agreeing.map(|it| Arc::clone(&it.writer)).collect();
                show(&mut self.note, slot, text, writers, &mut text_writers);
            }
            let disputes = match (self.note.status, &self.supersession) {
                (Status::Active, _) => disputes_among(live, slot, shown, &self.note),
                (Status::Superseded, Some(by)) => unknown_to(by, live, slot),
                _ => Vec::new(),
            };
            self.note.disputes.extend(disputes);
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

fn disputes_among(live: &[Version], slot: &Slot, shown: &Version, note: &Note) -> Vec<Dispute> {
    if live.len() < 2 {
        return Vec::new();
    }
    let Content::Text(text) = &shown.content else {
        return disputed_steps(live, note);
    };
    let mut texts = vec![text.clone()];
    for version in live.iter().rev() {
        unite(&mut texts, sentences(&version.content));
    }
    if texts.len() < 2 {
        return Vec::new();
    }
    let part = slot.to_string();
    vec![Dispute { part, texts }]
}

/// Steps are written as one list, but each step that the shown list lacks disputes one of them.
fn disputed_steps(live: &[Version], note: &Note) -> Vec<Dispute> {
    let mut rivals: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for version in live.iter().rev() {
        let Content::Steps(steps) = &version.content else {
            continue;
        };
        for (place, step) in steps.iter().enumerate() {
            if note.steps.iter().any(|shown| shown.role == step.role) {
                continue;
            }
            let Some(at) = counterpart(step, place, note) else {
                continue;
            };
            let shown = &note.steps[at];
            let text = if shown.path == step.path {
                step.role.clone()
            } else {
                sentence(step)
            };
            let texts = rivals.entry(at).or_insert_with(|| vec![shown.role.clone()]);
            unite(texts, [text]);
        }
    }
    let disputes = rivals.into_iter().map(|(at, texts)| Dispute {
        part: Part::Step(at + 1).to_string(),
        texts,
    });
    disputes.collect()
}

/// The shown step that is most like `step`, which was at `place` in its own list.
fn counterpart(step: &PutStep, place: usize, note: &Note) -> Option<usize> {
    (0..note.steps.len()).min_by_key(|&at| {
        let shown = &note.steps[at];
        (
            shown.path != step.path,
            shown.symbols != step.symbols,
            at.abs_diff(place),
        )
    })
}

/// What another branch wrote while this one superseded the note.
fn unknown_to(supersession: &Revision, live: &[Version], slot: &Slot) -> Vec<Dispute> {
    let mut texts = Vec::new();
    for version in live {
        let has_lineage = supersession.lineage.is_some() || version.writer.lineage.is_some();
        if has_lineage && !supersession.knew(&version.writer) {
            unite(&mut texts, sentences(&version.content));
        }
    }
    if texts.is_empty() {
        return Vec::new();
    }
    let part = slot.to_string();
    vec![Dispute { part, texts }]
}

fn sentences(content: &Content) -> Vec<String> {
    match content {
        _ if content.is_blank() => Vec::new(),
        Content::Text(text) => vec![text.clone()],
        Content::Steps(steps) => steps.iter().map(sentence).collect(),
    }
}

fn sentence(step: &PutStep) -> String {
    format!("in {}, {}", step.path, step.role)
}
