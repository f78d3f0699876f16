//! Applies a put to a note, field by field, and hands its stamps to the claims that it vouches for.

use std::sync::Arc;

use super::versions::Content;
use super::{Fold, invariants, unite};
use crate::notebook::Part;
use crate::notebook::note::{Anchor, Behavior, Facet, Feature, Note, NoteType, Status};
use crate::notebook::record::{
    Put, PutAnchor, PutBehavior, PutFacet, PutFeature, Record, Revision,
};
use crate::notebook::slot::Slot;
use crate::notebook::stamp::Stamp;

/// A stamp of the record, with the place of its anchor among the note's.
struct AnchorStamp {
    anchor: usize,
    stamp: Arc<Stamp>,
    /// The tags of the claims that do not take it.
    withheld: Vec<String>,
}

impl AnchorStamp {
    fn reaches(&self, part: Part, symbols: &[String], text: &str) -> bool {
        self.withheld.is_empty() || !self.withheld.contains(&part.tag(symbols, text))
    }
}

impl Fold {
    /// `put` is what `record` says.
    pub(super) fn put(&mut self, put: Put, record: &Record, revision: &Arc<Revision>) {
        let has_new_claims = has_new_claims(&put, record, revision);
        match self.note.status {
            Status::Retracted => self.revive(has_new_claims),
            // The npm tool adds to a superseded note, and means it to stay so.
            Status::Superseded if has_new_claims && revision.lineage.is_some() => {
                self.outlive_supersession();
            }
            _ => {}
        }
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
            invariants: given_invariants,
            scope,
            applies_to,
            matched,
            stated_by,
            behaviors,
            features,
            anchors,
            verified: _,
            extra,
        } = put;
        let facets = facets.unwrap_or_default();
        let behaviors = behaviors.unwrap_or_default();

        let note = &mut self.note;
        invariants::hold_back(note, &anchors, revision);
        retitle(note, title.as_deref().unwrap_or_default().trim());
        unite(
            &mut note.identity_aliases,
            identity_aliases.unwrap_or_default(),
        );
        unite(&mut note.identity_aliases, aliases.unwrap_or_default());
        if aliases_verified == Some(true) {
            note.aliases_verified_at_edit = Some(note.edits + 1);
        }
        replace_if_given(&mut note.head, record.head().map(str::to_owned));
        replace_if_given(&mut note.kind, kind);
        replace_if_given(&mut note.character, character);
        replace_if_given(&mut note.scope, scope);
        replace_if_given(&mut note.stated_by, stated_by);
        if let Some(patterns) = applies_to {
            self.addresses.retain(|(writer, _)| !revision.knew(writer));
            self.addresses.push((Arc::clone(revision), patterns));
            note.applies_to.clear();
            for (_, patterns) in &self.addresses {
                unite(&mut note.applies_to, patterns.iter().cloned());
            }
            note.matched = matched;
        }
        unite(&mut note.invariants, given_invariants.unwrap_or_default());
        for feature in features.unwrap_or_default() {
            merge_feature(note, feature.into_inner());
        }
        note.extra.extend(extra);

        let stamps = self.merge_anchors(anchors, &record.time, revision);
        for it in &stamps {
            let path = self.note.anchors[it.anchor].path.clone();
            invariants::stamp(&mut self.note, &path, &it.stamp, &it.withheld);
        }
        if let Some(steps) = steps {
            self.replace_steps(steps, revision);
        }
        stamp_steps(&mut self.note, &stamps);
        let writes_text = summary.is_some() || body.is_some();
        if writes_text {
            self.write_symptoms(incident_aliases.unwrap_or_default(), revision);
            self.write_text([(Slot::Summary, summary), (Slot::Body, body)], revision);
            rest_text_on_anchors(&mut self.note, &stamps);
        }

        // A file note is stamped by every write, so a write vouches only for what it names. One
        // that names no claim can only be a verification of them all.
        let own_stamp = stamp_on_own_file(&self.note, &stamps);
        let keeps_text = revision.lineage.as_ref().is_some_and(|it| it.keeps_text);
        if let Some(stamp) = own_stamp {
            if writes_text || keeps_text {
                self.note.text_trail.add(&stamp.stamp);
            } else if facets.is_empty() && behaviors.is_empty() {
                stamp_file_claims(&mut self.note, stamp);
            }
        }
        let own_stamp = own_stamp.map(|it| &it.stamp);
        for facet in facets {
            self.merge_facet(facet, record.head(), own_stamp, revision);
        }
        for behavior in behaviors {
            self.merge_behavior(behavior.into_inner(), own_stamp, revision);
        }
    }

    fn write_text(&mut self, texts: [(Slot, Option<String>); 2], writer: &Arc<Revision>) {
        for (slot, text) in texts {
            let Some(text) = text else {
                continue;
            };
            let field = if slot == Slot::Summary {
                &mut self.note.summary
            } else {
                &mut self.note.body
            };
            *field = Some(text.clone());
            if !self.versions.write(slot, Content::Text(text), writer) {
                self.note.text_trail.drop_stamps_known_to(writer);
            }
        }
    }

    /// They go with the text, so those of a text that stays to dispute this one stay too.
    fn write_symptoms(&mut self, symptoms: Vec<String>, writer: &Revision) {
        let summaries = self.versions.live(&Slot::Summary).iter();
        let mut texts = summaries.chain(self.versions.live(&Slot::Body));
        if texts.all(|text| writer.knew(&text.writer)) {
            self.note.incident_aliases.clear();
        }
        unite(&mut self.note.incident_aliases, symptoms);
    }

    fn merge_anchors(
        &mut self,
        anchors: Vec<PutAnchor>,
        time: &str,
        revision: &Arc<Revision>,
    ) -> Vec<AnchorStamp> {
        let mut stamps = Vec::new();
        for given in anchors {
            let Some(at) = self.place_of_anchor(&given, revision) else {
                continue;
            };
            let anchor = &mut self.note.anchors[at];
            anchor.is_private &= revision.is_private();
            unite(&mut anchor.symbols, given.symbols);
            if let Some(hash) = &given.hash {
                let stamp = Arc::new(Stamp {
                    hash: hash.clone(),
                    head: given.head.clone(),
                    time: time.to_owned(),
                    evidence: given.evidence,
                    revision: Arc::clone(revision),
                });
                let stamp = AnchorStamp {
                    anchor: at,
                    stamp,
                    withheld: given.withheld,
                };
                if stamp.reaches(Part::Anchor, &[], "") {
                    anchor.trail.add(&stamp.stamp);
                }
                stamps.push(stamp);
            }
            replace_if_given(&mut anchor.hash, given.hash);
            replace_if_given(&mut anchor.head, given.head);
        }
        stamps
    }

    /// Adds the anchor if need be. `None` if this only stamps one that another branch retracted.
    fn place_of_anchor(&mut self, given: &PutAnchor, revision: &Revision) -> Option<usize> {
        let anchors = &mut self.note.anchors;
        if let Some(at) = anchors.iter().position(|it| it.path == given.path) {
            return Some(at);
        }
        let mut retractions = self.retracted_anchors.iter();
        if given.symbols.is_empty()
            && retractions.any(|(path, by)| *path == given.path && !revision.knew(by))
        {
            return None;
        }
        self.retracted_anchors
            .retain(|(path, _)| *path != given.path);
        anchors.push(Anchor {
            path: given.path.clone(),
            is_private: true,
            ..Anchor::default()
        });
        Some(anchors.len() - 1)
    }

    fn merge_facet(
        &mut self,
        given: PutFacet,
        head: Option<&str>,
        stamp: Option<&Arc<Stamp>>,
        writer: &Arc<Revision>,
    ) {
        let facets = &mut self.note.facets;
        let at = match facets.iter().position(|it| it.symbol == given.symbol) {
            Some(at) => at,
            None if given.detail.is_none() => return,
            None => {
                facets.push(Facet {
                    symbol: given.symbol.clone(),
                    ..Facet::default()
                });
                facets.len() - 1
            }
        };
        let facet = &mut facets[at];
        if let Some(detail) = given.detail {
            unite(&mut facet.flows, given.flows);
            replace_if_given(&mut facet.head, head.map(str::to_owned));
            facet.detail.clone_from(&detail);
            self.versions
                .write(Slot::Facet(given.symbol), Content::Text(detail), writer);
        }
        if let Some(stamp) = stamp {
            facet.trail.add(stamp);
        }
    }

    fn merge_behavior(
        &mut self,
        given: PutBehavior,
        stamp: Option<&Arc<Stamp>>,
        writer: &Arc<Revision>,
    ) {
        let behaviors = &mut self.note.behaviors;
        let known = behaviors
            .iter()
            .position(|it| it.concept_id == given.concept_id);
        let at = match known {
            Some(at) => at,
            None if given.detail.is_none() => return,
            None => {
                behaviors.push(Behavior {
                    concept_id: given.concept_id.clone(),
                    ..Behavior::default()
                });
                behaviors.len() - 1
            }
        };
        let behavior = &mut behaviors[at];
        if let Some(detail) = given.detail {
            behavior.detail.clone_from(&detail);
            behavior.symbols = given.symbols;
            let slot = Slot::Behavior(given.concept_id);
            if !self.versions.write(slot, Content::Text(detail), writer) {
                behavior.trail.drop_stamps_known_to(writer);
            }
        }
        if let Some(stamp) = stamp {
            behavior.trail.add(stamp);
        }
    }
}

/// With a lineage, a facet that has no detail is only being verified.
fn has_new_claims(put: &Put, record: &Record, revision: &Revision) -> bool {
    if put.summary.is_some() || put.body.is_some() {
        return true;
    }
    if revision.lineage.is_none() {
        return record.lists_facets_or_steps();
    }
    let mut facets = put.facets.iter().flatten();
    facets.any(|facet| facet.detail.is_some()) || put.steps.iter().any(|it| !it.is_empty())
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

/// The text of a flow or lesson rests on its anchors, so their earlier stamps do not vouch for a
/// new one.
fn rest_text_on_anchors(note: &mut Note, stamps: &[AnchorStamp]) {
    if note.note_type == NoteType::File {
        return;
    }
    for it in stamps.iter().filter(|it| it.reaches(Part::Anchor, &[], "")) {
        note.anchors[it.anchor].trail.rewrite(&it.stamp.revision);
    }
}

fn stamp_steps(note: &mut Note, stamps: &[AnchorStamp]) {
    for it in stamps {
        for step in &mut note.steps {
            if step.path == note.anchors[it.anchor].path
                && it.reaches(Part::Step(0), &step.symbols, &step.role)
            {
                step.trail.add(&it.stamp);
            }
        }
    }
}

fn stamp_on_own_file<'a>(note: &Note, stamps: &'a [AnchorStamp]) -> Option<&'a AnchorStamp> {
    let own = note.own_anchor()?;
    stamps
        .iter()
        .rfind(|it| note.anchors[it.anchor].path == own.path)
}

fn stamp_file_claims(note: &mut Note, own: &AnchorStamp) {
    if own.reaches(Part::Summary, &[], "") {
        note.text_trail.add(&own.stamp);
    }
    for facet in &mut note.facets {
        if own.reaches(Part::Facet(&facet.symbol), &[], "") {
            facet.trail.add(&own.stamp);
        }
    }
    for behavior in &mut note.behaviors {
        if own.reaches(Part::Behavior(&behavior.concept_id), &[], "") {
            behavior.trail.add(&own.stamp);
        }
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
