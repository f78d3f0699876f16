//! The texts of a note that have versions.

use std::fmt;

use super::record::Put;

/// A text that is replaced as a whole, so that two writes of it can dispute each other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Summary,
    Body,
    Steps,
    Facet(String),
    Behavior(String),
}

impl Slot {
    /// Those that `put` writes or stamps by name.
    pub fn all_in(put: &Put) -> Vec<Slot> {
        let mut slots = Vec::new();
        slots.extend(put.summary.as_ref().map(|_| Slot::Summary));
        slots.extend(put.body.as_ref().map(|_| Slot::Body));
        slots.extend(put.steps.as_ref().map(|_| Slot::Steps));
        for facet in put.facets.iter().flatten() {
            slots.push(Slot::Facet(facet.symbol.clone()));
        }
        for behavior in put.behaviors.iter().flatten() {
            slots.push(Slot::Behavior(behavior.get().concept_id.clone()));
        }
        slots
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Slot::Summary => f.write_str("summary"),
            Slot::Body => f.write_str("body"),
            Slot::Steps => f.write_str("steps"),
            Slot::Facet(symbol) => write!(f, "facet {symbol}"),
            Slot::Behavior(concept) => write!(f, "behavior {concept}"),
        }
    }
}
