//! Decides whether a write is shared or private. Private text reaches git only when its owner
//! shares it, so a write that builds on such text is private too.

use std::collections::BTreeSet;

use super::spec::Spec;
use super::withdraw;
use crate::notebook::marks::Privacy;
use crate::notebook::record::{Op, Put};
use crate::notebook::slot::Slot;
use crate::notebook::{Note, NoteType, Notes};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Audience {
    Owner,
    Team,
}

/// For a repository that shares. `note` is the one that the spec changes, and `shared` is that note
/// as the team has it.
pub fn of(spec: &Spec, note: Option<&Note>, shared: Option<&Note>, notes: &Notes) -> Audience {
    let builds_on_private = match note {
        Some(note) if note.private.is_some() => builds_on_private(spec, note, shared, notes),
        _ => false,
    };
    if builds_on_private || links_to_private(spec, notes) {
        Audience::Owner
    } else {
        Audience::Team
    }
}

fn builds_on_private(spec: &Spec, note: &Note, shared: Option<&Note>, notes: &Notes) -> bool {
    let rewrites_private = Slot::all_in(&spec.put)
        .iter()
        .any(|slot| note.private_slots.contains(slot));
    let Some(shared) = shared else {
        return !stands_alone(spec, note) || rewrites_private || !note.is_active();
    };
    if spec.op != Op::Put {
        return withdraw::edit(spec.clone(), shared, notes).is_err();
    }
    let is_privately_withdrawn = !note.is_active() && note.status != shared.status;
    rewrites_private || is_privately_withdrawn || repeats_private(&spec.put, note, shared)
}

/// A file has one id, so a write that knows nothing of its private note still lands in it.
fn stands_alone(spec: &Spec, note: &Note) -> bool {
    note.note_type == NoteType::File
        && spec.id.is_none()
        && spec.path.is_some()
        && spec.put.character.is_some()
        && spec.put.has_claims()
}

/// As a review of aliases does, or a verification of a private anchor.
fn repeats_private(put: &Put, note: &Note, shared: &Note) -> bool {
    let mut private: BTreeSet<&str> = words_of(note).collect();
    for known in words_of(shared) {
        private.remove(known);
    }
    let lists = [
        &put.identity_aliases,
        &put.incident_aliases,
        &put.aliases,
        &put.invariants,
    ];
    let listed = lists.into_iter().flatten().flatten();
    let mut given = listed.chain(&put.title).chain(&put.verified);
    given.any(|text| private.contains(text.as_str()))
}

fn words_of(note: &Note) -> impl Iterator<Item = &str> {
    note.names().chain(note.prose()).chain(note.paths())
}

/// An id is made of a title's words, and the team could not follow the link.
fn links_to_private(spec: &Spec, notes: &Notes) -> bool {
    let facets = spec.put.facets.iter().flatten();
    let mut links = facets.flat_map(|facet| &facet.flows).chain(&spec.by);
    links.any(|link| {
        let target = notes
            .named(link)
            .or_else(|| super::complete::flow_named(link, notes));
        target.is_some_and(|note| note.private == Some(Privacy::Wholly))
    })
}
