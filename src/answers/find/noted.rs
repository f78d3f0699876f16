//! What the notebook adds to a search: flows and lessons on the subject, and files whose notes call
//! them by a name that their code does not use.

use crate::index::{FileId, Index, Query};
use crate::notebook::{Catalog, Note, NoteType, search};
use crate::text::{self, Tokeniser};

const MAX_SHOWN: usize = 3;
/// So many of the best-scoring notes are looked at.
const MAX_WEIGHED: usize = 12;
/// A note is on the subject if it holds this share of the query's words, or the query this share of
/// one of its names.
const ENOUGH: f32 = 0.6;

#[derive(Default)]
pub struct Noted {
    pub files: Vec<FileId>,
    pub notes: Vec<Note>,
}

pub fn noted(catalog: &Catalog, query: &Query, index: &Index) -> Noted {
    let (mut noted, mut tokeniser) = (Noted::default(), Tokeniser::default());
    let hits = search::search(catalog, query)
        .into_iter()
        .filter(|hit| catalog.is_active(hit.note));
    for note in hits
        .take(MAX_WEIGHED)
        .filter_map(|hit| catalog.load(hit.note))
    {
        let is_path = |name: &&str| note.paths().contains(name);
        let name_share = note
            .names()
            .filter(|name| !is_path(name))
            .map(|name| share_in(query, name, &mut tokeniser))
            .fold(0.0, f32::max);
        if note.note_type == NoteType::File {
            noted.files.extend(
                note.file()
                    .and_then(|path| index.find(&path))
                    .filter(|_| name_share == 1.0),
            );
            continue;
        }
        let all: Vec<&str> = note
            .names()
            .chain(note.symbols())
            .chain(note.prose())
            .collect();
        let held = query.terms_in(&all.join(" "), &mut tokeniser);
        let covered = query
            .words
            .iter()
            .filter(|word| word.needs.iter().all(|&term| held[term]))
            .count();
        if (name_share >= ENOUGH || covered as f32 >= query.words.len() as f32 * ENOUGH)
            && noted.notes.len() < MAX_SHOWN
        {
            noted.notes.push(note);
        }
    }
    noted
}

/// How much of a name the query holds. One word of a long query is too little to go by.
fn share_in(query: &Query, name: &str, tokeniser: &mut Tokeniser) -> f32 {
    let words = text::words(name).filter(|word| !text::is_stop_word(word));
    let terms: Vec<String> = words
        .flat_map(|word| tokeniser.parts_of_word(word))
        .collect();
    let held = terms.iter().filter(|term| query.has_term(term)).count();
    if held < 2 && query.words.len() > 2 {
        0.0
    } else {
        held as f32 / terms.len().max(1) as f32
    }
}
