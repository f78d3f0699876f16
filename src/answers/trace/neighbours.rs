//! The signatures that are shown beside the bodies from a large file, so that an agent need not
//! read the file to learn what lies near them.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::tracer::{SymbolPlace, Tracer};
use crate::index::FileId;
use crate::links::{FileFacts, SymbolId};
use crate::text;

const SIGNATURE_BYTES: usize = 110;
/// In a shorter file, an agent that wants the neighbours can afford to read it.
const LARGE_FILE_LINES: usize = 500;
const NEIGHBOURS_OF_A_FILE: usize = 6;

#[derive(Serialize)]
pub struct Neighbour {
    #[serde(flatten)]
    pub place: SymbolPlace,
    signature: String,
}

/// `shown` are the symbols whose bodies are on the page.
pub fn neighbours(tracer: &Tracer, shown: &[SymbolId]) -> Vec<Neighbour> {
    let files: BTreeSet<FileId> = shown.iter().map(|id| id.file).collect();
    let mut found = Vec::new();
    for file in files {
        let source = tracer.text(file);
        if source.lines().count() < LARGE_FILE_LINES {
            continue;
        }
        let facts = tracer.facts(file);
        let own: Vec<SymbolId> = shown.iter().copied().filter(|id| id.file == file).collect();
        for id in neighbours_in(tracer, file, &own) {
            let written = facts.symbol(id.number).signature(&source);
            found.push(Neighbour {
                place: tracer.place(id),
                signature: text::one_line(&text::clip(&written, SIGNATURE_BYTES)),
            });
        }
    }
    found
}

/// What the bodies call in their own file, and then the members next to them.
fn neighbours_in(tracer: &Tracer, file: FileId, bodies: &[SymbolId]) -> Vec<SymbolId> {
    let facts = tracer.facts(file);
    let called = bodies
        .iter()
        .flat_map(|&id| tracer.flow.outgoing(id.into()))
        .filter_map(|link| link.to.id());
    let adjacent = bodies.iter().flat_map(|&id| adjacent_members(&facts, id));
    let mut found = Vec::new();
    for id in called.chain(adjacent) {
        if id.file != file || found.contains(&id) {
            continue;
        }
        let start = facts.symbol(id.number).bytes.start;
        if bodies
            .iter()
            .any(|body| facts.symbol(body.number).bytes.contains(&start))
        {
            continue;
        }
        found.push(id);
        if found.len() == NEIGHBOURS_OF_A_FILE {
            break;
        }
    }
    found
}

/// The one before and the one after, of those with the same owner.
fn adjacent_members(facts: &FileFacts, id: SymbolId) -> impl Iterator<Item = SymbolId> + use<> {
    let owner = facts.symbol(id.number).owner();
    let mut before = None;
    let mut after = None;
    for (number, _) in facts.numbered().filter(|(_, it)| it.owner() == owner) {
        if number < id.number {
            before = Some(SymbolId { number, ..id });
        } else if number > id.number {
            after = Some(SymbolId { number, ..id });
            break;
        }
    }
    before.into_iter().chain(after)
}

impl fmt::Display for Neighbour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signature = self.signature.trim_end_matches('…');
        writeln!(f, "{}\t{signature} …", self.place.first_line)
    }
}
