//! The writes that stamp some claims of a note again, and re-anchor those that have moved.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::choice::Placed;
use crate::notebook::record::{
    Put, PutAnchor, PutBehavior, PutFacet, PutStep, RetractTarget, TargetKind, Verbatim,
};
use crate::notebook::write::{Audience, Spec, SpecType, Writer};
use crate::notebook::{Claim, Note, NoteType, Notes, Part, Step, id};
use crate::repo::RepoPath;

/// The team's claims are stamped for the team, and private ones privately. Those go first, since a
/// move of the others may supersede the note.
pub fn specs_by_audience(
    note: &Note,
    placed: &Placed,
    writer: &Writer,
) -> Result<Vec<(Spec, Audience)>> {
    let shared = writer.shared_view(&note.id);
    let mut private_claims = Placed::new();
    let mut shared_claims = Placed::new();
    for (place, claims) in placed {
        for &claim in claims {
            let group = if claim.is_private || shared.is_none() {
                &mut private_claims
            } else {
                &mut shared_claims
            };
            group.entry(place.clone()).or_default().push(claim);
        }
    }
    let groups = [
        (Audience::Owner, note, private_claims),
        (
            Audience::Team,
            shared.as_ref().unwrap_or(note),
            shared_claims,
        ),
    ];
    let mut all = Vec::new();
    for (audience, view, claims) in groups {
        if claims.is_empty() {
            continue;
        }
        let specs = if note.note_type == NoteType::File {
            file_specs(view, &claims, writer.notes())?
        } else {
            flow_or_lesson_specs(view, &claims)
        };
        all.extend(specs.into_iter().map(|spec| (spec, audience)));
    }
    Ok(all)
}

/// A file note's id follows from its path, so claims that moved go into the note of their new file.
pub fn file_specs(note: &Note, placed: &Placed, notes: &Notes) -> Result<Vec<Spec>> {
    let home = note.file();
    let total = note.claims().iter().filter(|it| !it.is_invariant()).count();
    let mut puts = Vec::new();
    let mut withdrawals = Vec::new();
    for (place, claims) in placed {
        let claims: &Vec<&Claim> = &claims
            .iter()
            .copied()
            .filter(|it| !it.is_invariant())
            .collect();
        let is_home = Some(place) == home.as_ref();
        // An invariant goes with the whole note or not at all.
        if claims.is_empty() && !is_home {
            continue;
        }
        let is_whole = claims.len() == total;
        let only_anchors = claims.iter().all(|claim| claim.part == Part::Anchor);
        if (is_home && is_whole) || (!is_whole && only_anchors) {
            puts.push(Spec::put(&note.id, verification([place])));
            continue;
        }
        let mut spec = restatement(note, claims, place);
        if is_home {
            spec.id = Some(note.id.clone());
        } else if is_whole {
            note.carry_into(&mut spec.put);
            let symbols = note.own_anchor().map(|anchor| anchor.symbols.clone());
            spec.put.anchors = vec![PutAnchor::new(place.as_str(), symbols.unwrap_or_default())];
            withdrawals.push(Spec::supersede(&note.id, id::of_file(place.as_str())));
        } else {
            withdrawals.extend(claims.iter().map(|claim| removal(note, claim)));
        }
        if let Some(there) = notes.file_note(place)
            && there.id != note.id
        {
            ensure!(
                !says_otherwise(there, claims),
                "{place} has a note of its own, {}; merge the two with `coldstart kb write`",
                there.id
            );
            let is_hub = !there.facets.is_empty() || spec.put.facets.is_some();
            spec.stated_type = Some(if is_hub {
                SpecType::FileHub
            } else {
                SpecType::File
            });
        }
        puts.push(spec);
    }
    puts.extend(withdrawals);
    Ok(puts)
}

/// A put that only stamps these files.
fn verification<'a>(places: impl IntoIterator<Item = &'a RepoPath>) -> Put {
    let verified = places.into_iter().map(|place| place.as_str().to_owned());
    Put {
        verified: verified.collect(),
        ..Put::default()
    }
}

/// A put that says these claims again of the file at `place`, and so vouches for them alone.
fn restatement(note: &Note, claims: &[&Claim], place: &RepoPath) -> Spec {
    let parts: Vec<Part> = claims.iter().map(|claim| claim.part).collect();
    let mut put = verification([place]);
    if parts.contains(&Part::Summary) {
        put.summary.clone_from(&note.summary);
        put.body.clone_from(&note.body);
        put.incident_aliases = Some(note.incident_aliases.clone());
    }
    for facet in &note.facets {
        if parts.contains(&Part::Facet(&facet.symbol)) {
            put.facets.get_or_insert_default().push(PutFacet {
                symbol: facet.symbol.clone(),
                detail: Some(facet.detail.clone()),
                flows: facet.flows.clone(),
            });
        }
    }
    for behavior in &note.behaviors {
        if parts.contains(&Part::Behavior(&behavior.concept_id)) {
            put.behaviors
                .get_or_insert_default()
                .push(Verbatim::new(PutBehavior {
                    concept_id: behavior.concept_id.clone(),
                    detail: Some(behavior.detail.clone()),
                    symbols: behavior.symbols.clone(),
                }));
        }
    }
    let stated_type = if note.facets.is_empty() {
        SpecType::FileSingle
    } else {
        SpecType::FileHub
    };
    Spec {
        stated_type: Some(stated_type),
        path: Some(place.as_str().to_owned()),
        put,
        ..Spec::default()
    }
}

/// Takes a claim that has moved out of its old note. Text cannot be retracted, only blanked.
fn removal(note: &Note, claim: &Claim) -> Spec {
    match claim.part {
        Part::Facet(key) => Spec::retract(&note.id, RetractTarget::part(TargetKind::Facet, key)),
        Part::Behavior(key) => {
            Spec::retract(&note.id, RetractTarget::part(TargetKind::Behavior, key))
        }
        _ => {
            let blank = Put {
                summary: Some(String::new()),
                body: Some(String::new()),
                ..Put::default()
            };
            Spec::put(&note.id, blank)
        }
    }
}

/// Whether `note` has other words for the part of one of `claims`.
fn says_otherwise(note: &Note, claims: &[&Claim]) -> bool {
    note.claims().iter().any(|own| {
        claims
            .iter()
            .any(|claim| own.part == claim.part && own.text != claim.text)
    })
}

/// An anchor cannot be edited, only retracted. The new ones are put first, so that a crash loses
/// none.
fn flow_or_lesson_specs(note: &Note, placed: &Placed) -> Vec<Spec> {
    let mut left = BTreeSet::new();
    for (place, claims) in placed {
        let on_code = claims.iter().filter(|claim| !claim.is_invariant());
        let old_paths = on_code.map(|claim| claim.path);
        left.extend(old_paths.filter(|&path| path != place.as_str()));
    }
    if left.is_empty() {
        return vec![Spec::put(&note.id, verification(placed.keys()))];
    }
    let put = Spec::put(&note.id, relocation(note, placed));
    let mut specs = vec![put.clone()];
    for anchor in &note.anchors {
        if left.contains(anchor.path.as_str()) {
            let target = RetractTarget::part(TargetKind::Anchor, &anchor.path);
            specs.push(Spec::retract(&note.id, target));
        }
    }
    // A retraction also took the stamp of what stayed in its file.
    if placed.keys().any(|place| left.contains(place.as_str())) {
        specs.push(put);
    }
    specs
}

/// A put that has each step and anchor in the file where its code is today.
fn relocation(note: &Note, placed: &Placed) -> Put {
    let mut put = verification(placed.keys());
    let mut steps: Vec<PutStep> = note.steps.iter().map(Step::as_put).collect();
    for (place, claims) in placed {
        for claim in claims {
            match claim.part {
                Part::Step(number) => place.as_str().clone_into(&mut steps[number - 1].path),
                Part::Anchor => {
                    let symbols = claim.symbols.iter().map(|&symbol| symbol.to_owned());
                    put.anchors
                        .push(PutAnchor::new(place.as_str(), symbols.collect()));
                }
                Part::Summary | Part::Facet(_) | Part::Behavior(_) | Part::Invariant(_) => {}
            }
        }
    }
    if !steps.is_empty() {
        put.steps = Some(steps);
    }
    put
}
