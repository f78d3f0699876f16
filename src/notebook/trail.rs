//! The stamps that a claim has had. They add up: any that was made of its present text vouches for
//! it, whichever branch it came from.

use std::sync::Arc;

use super::record::Revision;
use super::stamp::Stamp;

/// Bounds the cost of a note that is verified often, and the length of a record's lineage.
pub(super) const REMEMBERED: usize = 16;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trail {
    /// The records that wrote the present text. Empty for an anchor that no text rests on.
    pub(super) writers: Vec<Arc<Revision>>,
    /// Oldest first, those of earlier texts included.
    stamps: Vec<Arc<Stamp>>,
}

impl Trail {
    pub fn latest(&self) -> Option<&Stamp> {
        self.vouching().next()
    }

    /// Latest first.
    pub fn vouching(&self) -> impl Iterator<Item = &Stamp> {
        self.stamps().rev().filter(|stamp| self.is_of_text(stamp))
    }

    /// Oldest first.
    pub(super) fn stamps(&self) -> impl DoubleEndedIterator<Item = &Stamp> {
        self.stamps.iter().map(Arc::as_ref)
    }

    fn is_of_text(&self, stamp: &Stamp) -> bool {
        self.writers.is_empty() || self.writers.iter().any(|it| stamp.revision.knew(it))
    }

    /// The last stamp of each branch. There is one unless branches have been merged since.
    pub(super) fn tips(&self) -> Vec<&Stamp> {
        let mut tips: Vec<&Stamp> = Vec::new();
        for stamp in self.stamps() {
            tips.retain(|tip| !stamp.revision.knew(&tip.revision));
            tips.push(stamp);
        }
        tips
    }

    pub(super) fn is_private(&self) -> bool {
        !self.writers.is_empty() && self.writers.iter().all(|it| it.is_private())
    }

    /// The records that a writer who touches the claim must say that it knew.
    pub(super) fn revisions(&self) -> impl Iterator<Item = &Revision> {
        let writers = self.writers.iter().map(Arc::as_ref);
        writers.chain(self.stamps().map(|stamp| stamp.revision.as_ref()))
    }

    pub(super) fn rewrite(&mut self, writer: &Arc<Revision>) {
        self.writers = vec![Arc::clone(writer)];
    }

    /// A stamp without a lineage replaces the earlier ones, as it does for the tool that made it.
    pub(super) fn add(&mut self, stamp: &Arc<Stamp>) {
        if stamp.revision.lineage.is_none() {
            self.drop_stamps_known_to(&stamp.revision);
        }
        if self.stamps.len() == REMEMBERED {
            self.stamps.remove(0);
        }
        self.stamps.push(Arc::clone(stamp));
    }

    pub(super) fn drop_stamps_known_to(&mut self, revision: &Revision) {
        self.stamps.retain(|stamp| !revision.knew(&stamp.revision));
    }
}
