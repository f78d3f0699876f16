//! An invariant has no stamps of its own until one is withheld from it. It then keeps those that it
//! had, until a later record that knows of this vouches for it.

use std::sync::Arc;

use crate::notebook::note::{LaggingInvariant, Note};
use crate::notebook::record::{PutAnchor, Revision};
use crate::notebook::{Part, Stamp};

/// `note` must not have the anchors of this record yet.
pub fn hold_back(note: &mut Note, anchors: &[PutAnchor], revision: &Arc<Revision>) {
    let mut lagging = Vec::new();
    for anchor in anchors.iter().filter(|it| !it.withheld.is_empty()) {
        for claim in note.implied_claims(&anchor.path) {
            if anchor.withheld.contains(&claim.tag()) {
                lagging.push(LaggingInvariant {
                    text: claim.text.to_owned(),
                    path: anchor.path.clone(),
                    symbols: claim.symbols.iter().map(|&it| it.to_owned()).collect(),
                    trail: claim.trail.clone(),
                    withheld_by: Arc::clone(revision),
                });
            }
        }
    }
    note.lagging_invariants.extend(lagging);
}

pub fn stamp(note: &mut Note, path: &str, stamp: &Arc<Stamp>, withheld: &[String]) {
    note.lagging_invariants.retain_mut(|lagging| {
        let tag = Part::Invariant(0).tag(&lagging.symbols, &lagging.text);
        if lagging.path != path || withheld.contains(&tag) {
            return true;
        }
        lagging.trail.add(stamp);
        !stamp.revision.knew(&lagging.withheld_by)
    });
}
