//! What the notebook adds to `find`: flows and lessons on the subject, and files whose notes call
//! them by a name that their code does not use.

use super::analysis::content_words;
use super::search::search;
use crate::index::{FileId, Index, Query};
use crate::notebook::{Catalog, Note, NoteType};
use crate::text::Tokeniser;

const MAX_SHOWN: usize = 3;
/// So many of the best-scoring notes are looked at.
const MAX_WEIGHED: usize = 12;
/// A note is on the subject if it holds this share of the query's words, or the query this share of
/// one of its names.
const ENOUGH: f32 = 0.6;

#[derive(Default)]
pub struct QueryNotes {
    pub files: Vec<FileId>,
    pub notes: Vec<Note>,
}

pub fn noted(catalog: &Catalog, query: &Query, index: &Index) -> QueryNotes {
    let mut found = QueryNotes::default();
    let mut tokeniser = Tokeniser::default();
    let hits = search(catalog, query);
    let active = hits.iter().filter(|hit| catalog.is_active(hit.note));
    for hit in active.take(MAX_WEIGHED) {
        let Some(note) = catalog.load(hit.note) else {
            continue;
        };
        if note.note_type == NoteType::File {
            if best_name_share(&note, query, &mut tokeniser) == 1.0
                && let Some(file) = note.file().and_then(|path| index.find(&path))
            {
                found.files.push(file);
            }
        } else if found.notes.len() < MAX_SHOWN && is_on_subject(&note, query, &mut tokeniser) {
            found.notes.push(note);
        }
    }
    found
}

fn is_on_subject(note: &Note, query: &Query, tokeniser: &mut Tokeniser) -> bool {
    best_name_share(note, query, tokeniser) >= ENOUGH
        || words_held(note, query, tokeniser) as f32 >= query.words.len() as f32 * ENOUGH
}

/// How many of the query's words the note holds, outside its paths.
fn words_held(note: &Note, query: &Query, tokeniser: &mut Tokeniser) -> usize {
    let texts: Vec<&str> = note
        .names()
        .chain(note.symbols())
        .chain(note.prose())
        .collect();
    let is_held = query.terms_in(&texts.join(" "), tokeniser);
    let words = query.words.iter();
    words
        .filter(|word| word.needs.iter().all(|&term| is_held[term]))
        .count()
}

/// A path does not count as a name: the index finds a file by that already.
fn best_name_share(note: &Note, query: &Query, tokeniser: &mut Tokeniser) -> f32 {
    let paths = note.paths();
    note.names()
        .filter(|name| !paths.contains(name))
        .map(|name| name_share(name, query, tokeniser))
        .fold(0.0, f32::max)
}

/// How much of a name the query holds. One word of a long query is too little to go by.
fn name_share(name: &str, query: &Query, tokeniser: &mut Tokeniser) -> f32 {
    let mut terms = 0;
    let mut held = 0;
    for word in content_words(name, tokeniser) {
        for part in word.into_parts() {
            terms += 1;
            held += usize::from(query.has_term(&part));
        }
    }
    if held < 2 && query.words.len() > 2 {
        return 0.0;
    }
    held as f32 / usize::max(terms, 1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notebook::matching::testing::{file_note, lesson};

    #[track_caller]
    fn check(query: &str, expected: bool) {
        let note = lesson("a", "Partial refunds", "The gateway rounds cents down.");
        let query = Query::parse(query);
        let found = is_on_subject(&note, &query, &mut Tokeniser::default());
        assert_eq!(found, expected);
    }

    #[test]
    fn a_note_is_on_the_subject_by_most_of_its_name_or_of_the_query() {
        check("partial refund page layout colour", true);
        check("gateway cents layout", true);
        check("refund page layout", false);
    }

    #[test]
    fn a_path_is_no_name() {
        let note = file_note("pay/card.py", &[], "Takes money.");
        let query = Query::parse("pay card py");
        let share = best_name_share(&note, &query, &mut Tokeniser::default());
        assert_eq!(share, 0.0);
    }
}
