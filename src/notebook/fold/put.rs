//! Applies a put to a note, field by field, and hands its stamps to the claims that it vouches for.

use std::sync::Arc;

use super::unite;
use crate::notebook::note::{Anchor, Behavior, Facet, Feature, Note, Status, Step};
use crate::notebook::record::{Put, PutAnchor, PutBehavior, PutFacet, PutFeature, PutStep, Record};
use crate::notebook::stamp::Stamp;

/// A stamp of the record, with the place of its anchor among the note's.
struct AnchorStamp {
    anchor: usize,
    stamp: Arc<Stamp>,
}

/// `put` is what `record` says.
pub fn apply(note: &mut Note, put: Put, record: &Record) {
    let Put {
        character,
        kind,
        title,
        summary,
        body,
        identity_aliases,
        incident_aliases,
        aliases,
        aliases_verified,
        facets,
        steps,
        invariants,
        scope,
        behaviors,
        features,
        anchors,
        verified: _,
        extra,
    } = put;
    let facets = facets.unwrap_or_default();
    let behaviors = behaviors.unwrap_or_default();
    let writes_text = summary.is_some() || body.is_some();
    if note.status == Status::Retracted {
        revive(note, writes_text || record.lists_facets_or_steps());
    }

    retitle(note, title.as_deref().unwrap_or_default().trim());
    unite(
        &mut note.identity_aliases,
        identity_aliases.unwrap_or_default(),
    );
    unite(&mut note.identity_aliases, aliases.unwrap_or_default());
    if aliases_verified == Some(true) {
        note.aliases_verified_at_edit = Some(note.edits + 1);
    }
    replace_if_given(&mut note.summary, summary);
    replace_if_given(&mut note.body, body);
    replace_if_given(&mut note.head, record.head().map(str::to_owned));
    replace_if_given(&mut note.kind, kind);
    replace_if_given(&mut note.character, character);
    replace_if_given(&mut note.scope, scope);
    unite(&mut note.invariants, invariants.unwrap_or_default());
    for feature in features.unwrap_or_default() {
        merge_feature(note, feature.into_inner());
    }
    note.extra.extend(extra);

    let stamps = merge_anchors(note, anchors, &record.time);
    if let Some(steps) = steps {
        replace_steps(note, steps);
    }
    stamp_steps(note, &stamps);

    // A file note is stamped by every write, so a write vouches only for what it wrote. One that
    // writes no claim can only be a verification of them all.
    let own_stamp = stamp_on_own_file(note, &stamps);
    if writes_text {
        note.text_stamp = own_stamp.cloned();
        note.incident_aliases.clear();
        unite(
            &mut note.incident_aliases,
            incident_aliases.unwrap_or_default(),
        );
    } else if facets.is_empty()
        && behaviors.is_empty()
        && let Some(stamp) = own_stamp
    {
        stamp_file_claims(note, stamp);
    }
    for facet in facets {
        merge_facet(note, facet, record.head(), own_stamp);
    }
    for behavior in behaviors {
        merge_behavior(note, behavior.into_inner(), own_stamp);
    }
}

/// Any put revives a note that the npm tool retracted. After a retraction of ours, the put came
/// from someone who did not know of it, so only new claims revive the note, and only they are
/// current.
fn revive(note: &mut Note, has_claims: bool) {
    if !note.is_retracted_for_good {
        note.status = Status::Active;
    } else if has_claims {
        let bare = note.without_withdrawn_text();
        let earlier = std::mem::take(note);
        *note = Note {
            status: Status::Active,
            character: earlier.character,
            anchors: earlier.anchors,
            identity_aliases: earlier.identity_aliases,
            scope: earlier.scope,
            ..bare
        };
    }
}

/// The earlier title stays as an alias.
fn retitle(note: &mut Note, title: &str) {
    if title.is_empty() || title == note.title {
        return;
    }
    let earlier = std::mem::replace(&mut note.title, title.to_owned());
    if !earlier.is_empty() {
        unite(&mut note.identity_aliases, [earlier]);
    }
}

fn merge_anchors(note: &mut Note, anchors: Vec<PutAnchor>, time: &str) -> Vec<AnchorStamp> {
    let mut stamps = Vec::new();
    for given in anchors {
        let known = note.anchors.iter().position(|it| it.path == given.path);
        let at = known.unwrap_or(note.anchors.len());
        if known.is_none() {
            note.anchors.push(Anchor {
                path: given.path,
                ..Anchor::default()
            });
        }
        let anchor = &mut note.anchors[at];
        unite(&mut anchor.symbols, given.symbols);
        if let Some(hash) = &given.hash {
            let stamp = Arc::new(Stamp {
                hash: hash.clone(),
                head: given.head.clone(),
                time: time.to_owned(),
                evidence: given.evidence,
            });
            anchor.stamp = Some(Arc::clone(&stamp));
            stamps.push(AnchorStamp { anchor: at, stamp });
        }
        replace_if_given(&mut anchor.hash, given.hash);
        replace_if_given(&mut anchor.head, given.head);
    }
    stamps
}

/// A step that is said again word for word keeps its stamp.
fn replace_steps(note: &mut Note, steps: Vec<PutStep>) {
    let earlier = std::mem::take(&mut note.steps);
    for PutStep {
        path,
        symbols,
        role,
    } in steps
    {
        let same = earlier
            .iter()
            .find(|step| step.path == path && step.role == role && step.symbols == symbols);
        let stamp = same.and_then(|step| step.stamp.clone());
        note.steps.push(Step {
            path,
            role,
            symbols,
            stamp,
        });
    }
}

fn stamp_steps(note: &mut Note, stamps: &[AnchorStamp]) {
    for AnchorStamp { anchor, stamp } in stamps {
        for step in &mut note.steps {
            if step.path == note.anchors[*anchor].path {
                step.stamp = Some(Arc::clone(stamp));
            }
        }
    }
}

fn stamp_on_own_file<'a>(note: &Note, stamps: &'a [AnchorStamp]) -> Option<&'a Arc<Stamp>> {
    let own = note.own_anchor()?;
    let last = stamps
        .iter()
        .rfind(|it| note.anchors[it.anchor].path == own.path)?;
    Some(&last.stamp)
}

fn stamp_file_claims(note: &mut Note, stamp: &Arc<Stamp>) {
    note.text_stamp = Some(Arc::clone(stamp));
    for facet in &mut note.facets {
        facet.stamp = Some(Arc::clone(stamp));
    }
    for behavior in &mut note.behaviors {
        behavior.stamp = Some(Arc::clone(stamp));
    }
}

fn merge_facet(note: &mut Note, given: PutFacet, head: Option<&str>, stamp: Option<&Arc<Stamp>>) {
    let at = match note.facets.iter().position(|it| it.symbol == given.symbol) {
        Some(at) => at,
        None if given.detail.is_none() => return,
        None => {
            note.facets.push(Facet {
                symbol: given.symbol,
                ..Facet::default()
            });
            note.facets.len() - 1
        }
    };
    let facet = &mut note.facets[at];
    if let Some(detail) = given.detail {
        unite(&mut facet.flows, given.flows);
        replace_if_given(&mut facet.head, head.map(str::to_owned));
        if facet.detail != detail {
            facet.detail = detail;
            facet.stamp = None;
        }
    }
    replace_if_given(&mut facet.stamp, stamp.cloned());
}

fn merge_behavior(note: &mut Note, given: PutBehavior, stamp: Option<&Arc<Stamp>>) {
    let known = note
        .behaviors
        .iter_mut()
        .find(|it| it.concept_id == given.concept_id);
    let Some(detail) = given.detail else {
        if let Some(known) = known {
            replace_if_given(&mut known.stamp, stamp.cloned());
        }
        return;
    };
    let behavior = Behavior {
        concept_id: given.concept_id,
        detail,
        symbols: given.symbols,
        stamp: stamp.cloned(),
    };
    match known {
        Some(known) => *known = behavior,
        None => note.behaviors.push(behavior),
    }
}

fn merge_feature(note: &mut Note, given: PutFeature) {
    let known = note
        .features
        .iter_mut()
        .find(|it| it.concept_id == given.concept_id);
    match (known, given.role) {
        (Some(known), Some(role)) => known.role = role,
        (Some(_), None) => {}
        (None, role) => note.features.push(Feature {
            concept_id: given.concept_id,
            role: role.unwrap_or_default(),
        }),
    }
}

fn replace_if_given<T>(slot: &mut Option<T>, given: Option<T>) {
    if given.is_some() {
        *slot = given;
    }
}
