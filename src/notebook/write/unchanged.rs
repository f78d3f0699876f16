//! Takes out of a put the texts that it only says again. It then vouches for them without writing
//! them, so that it neither disputes another branch's correction nor shows in a review.

use crate::notebook::Note;
use crate::notebook::fold::{Fold, Novelty};
use crate::notebook::record::{Put, Verbatim};
use crate::notebook::slot::Slot;

/// What a put means by saying again one of the texts of a dispute.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It settles the dispute.
    Write,
    /// It only stamps the text.
    Verify,
}

impl Purpose {
    fn keeps(self, novelty: Novelty) -> bool {
        match novelty {
            Novelty::New => false,
            Novelty::Disputed => self == Purpose::Verify,
            Novelty::Unchanged => true,
        }
    }
}

/// `fold` and `note` are of the records before the put. Returns whether the summary and body went.
pub fn remove(put: &mut Put, fold: &Fold, note: &Note, purpose: Purpose) -> bool {
    let is_kept_text = |slot: Slot, text: &str| purpose.keeps(fold.novelty_of_text(&slot, text));
    put.steps
        .take_if(|steps| purpose.keeps(fold.novelty_of_steps(steps)));
    for facet in put.facets.iter_mut().flatten() {
        let known = note.facets.iter().find(|it| it.symbol == facet.symbol);
        let has_its_links =
            known.is_some_and(|it| facet.flows.iter().all(|f| it.flows.contains(f)));
        let slot = Slot::Facet(facet.symbol.clone());
        if has_its_links && facet.detail.take_if(|it| is_kept_text(slot, it)).is_some() {
            facet.flows.clear();
        }
    }
    for given in put.behaviors.iter_mut().flatten() {
        let mut behavior = given.get().clone();
        let mut known = note.behaviors.iter();
        let slot = Slot::Behavior(behavior.concept_id.clone());
        if known.any(|it| it.concept_id == behavior.concept_id && it.symbols == behavior.symbols)
            && behavior
                .detail
                .take_if(|it| is_kept_text(slot, it))
                .is_some()
        {
            *given = Verbatim::new(behavior);
        }
    }

    // Symptoms change only together with a text.
    let symptoms = put.incident_aliases.as_deref().unwrap_or_default();
    if symptoms != note.incident_aliases {
        return false;
    }
    let summary = put.summary.take_if(|it| is_kept_text(Slot::Summary, it));
    let body = put.body.take_if(|it| is_kept_text(Slot::Body, it));
    let went = summary.or(body).is_some() && put.summary.is_none() && put.body.is_none();
    if went {
        put.incident_aliases = None;
    }
    went
}
