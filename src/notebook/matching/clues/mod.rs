//! Finds what a prompt has in common with each note, and what each such clue is worth.

pub mod identifiers;
pub mod paths;
mod vocabulary;
pub mod whole;
pub mod words;

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use crate::text;
pub use vocabulary::NoteVocabulary;

#[derive(Clone)]
pub struct Clue {
    pub text: Rc<str>,
    pub kind: ClueKind,
    pub worth: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ClueKind {
    Path,
    Identifier,
    Word,
    Phrase,
}

/// Clues by the number of the note that they point to.
pub type Clues = BTreeMap<usize, Vec<Clue>>;

impl fmt::Display for Clue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            ClueKind::Path => "path",
            ClueKind::Identifier => "identifier",
            ClueKind::Word => "word",
            ClueKind::Phrase => "phrase",
        };
        let text = text::one_line(&self.text);
        write!(f, "{kind} `{text}` {:.2}", self.worth)
    }
}
