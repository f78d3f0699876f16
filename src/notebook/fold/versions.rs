//! The versions that each text of a note has. A write replaces those that its writer knew, so
//! writes on two branches both remain.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::notebook::record::{PutStep, RecordTag, Revision};
use crate::notebook::slot::Slot;
use crate::notebook::trail::REMEMBERED;

#[derive(Default)]
pub struct Versions {
    slots: BTreeMap<Slot, SlotVersions>,
}

#[derive(Default)]
struct SlotVersions {
    /// Oldest first.
    live: Vec<Version>,
    /// A later write names these too, since reverting the commit that replaced one brings it back.
    replaced: Vec<RecordTag>,
}

pub struct Version {
    pub writer: Arc<Revision>,
    pub content: Content,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Text(String),
    Steps(Vec<PutStep>),
}

impl Content {
    pub fn is_blank(&self) -> bool {
        match self {
            Content::Text(text) => text.trim().is_empty(),
            Content::Steps(steps) => steps.is_empty(),
        }
    }
}

impl Versions {
    /// Returns whether that is a new version. Our writer leaves out a text that it keeps, but the
    /// npm tool says it again.
    pub fn write(&mut self, slot: Slot, content: Content, writer: &Arc<Revision>) -> bool {
        let versions = self.slots.entry(slot).or_default();
        if writer.lineage.is_none()
            && let [only] = versions.live.as_slice()
            && only.content == content
            && writer.knew(&only.writer)
        {
            return false;
        }
        versions.withdraw(writer);
        versions.live.push(Version {
            writer: Arc::clone(writer),
            content,
        });
        true
    }

    pub fn withdraw(&mut self, slot: &Slot, by: &Revision) {
        if let Some(versions) = self.slots.get_mut(slot) {
            versions.withdraw(by);
        }
    }

    pub fn withdraw_all(&mut self, by: &Revision) {
        for versions in self.slots.values_mut() {
            versions.withdraw(by);
        }
    }

    /// Oldest first.
    pub fn live(&self, slot: &Slot) -> &[Version] {
        self.slots.get(slot).map_or(&[], |versions| &versions.live)
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots.keys()
    }

    pub fn has_words(&self, slot: &Slot) -> bool {
        self.live(slot).iter().any(|it| !it.content.is_blank())
    }

    /// The records that wrote the slot.
    pub fn tags(&self, slot: &Slot) -> Vec<RecordTag> {
        let Some(versions) = self.slots.get(slot) else {
            return Vec::new();
        };
        let mut tags = versions.replaced.clone();
        tags.extend(versions.live.iter().map(|it| it.writer.tag.clone()));
        tags
    }
}

impl SlotVersions {
    fn withdraw(&mut self, by: &Revision) {
        for version in self.live.extract_if(.., |it| by.knew(&it.writer)) {
            self.replaced.push(version.writer.tag.clone());
        }
        let forgotten = self.replaced.len().saturating_sub(REMEMBERED);
        self.replaced.drain(..forgotten);
    }
}
