//! The identifiers in a prompt: words that are shaped like code, or are set as code is.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Clue, ClueKind, Clues, NoteVocabulary};
use crate::notebook::catalog::Key;
use crate::notebook::matching::analysis::Channel;
use crate::text;

/// What an identifier is worth when only one note has it.
const IN_NAME_OR_ANCHOR: f32 = 2.0;
const IN_TEXT: f32 = 1.6;
const ONLY_DECLARED: f32 = 1.4;

pub fn add_clues(prompt: &str, vocabulary: &mut NoteVocabulary, clues: &mut Clues) {
    let mut seen = HashSet::new();
    for word in text::words(prompt) {
        let Some(identifier) = TypedIdentifier::at(word, prompt) else {
            continue;
        };
        let term = vocabulary.tokeniser.whole_term(word);
        if !seen.insert(term.clone()) {
            continue;
        }
        let text = Rc::<str>::from(word);
        for NoteWorth { note, worth } in identifier.worths(&term, vocabulary) {
            clues.entry(note).or_default().push(Clue {
                text: text.clone(),
                kind: ClueKind::Identifier,
                worth,
            });
        }
    }
}

struct TypedIdentifier<'a> {
    word: &'a str,
    is_code_shaped: bool,
    /// What stands before its dot, unless backticks or brackets show anyway that it is code.
    owner: Option<&'a str>,
}

struct NoteWorth {
    note: usize,
    worth: f32,
}

impl<'a> TypedIdentifier<'a> {
    /// `word` must be a slice of `prompt`. `None` if it is an ordinary word.
    fn at(word: &'a str, prompt: &'a str) -> Option<TypedIdentifier<'a>> {
        if word.starts_with(text::is_unspaced) {
            return None;
        }
        let start = word.as_ptr() as usize - prompt.as_ptr() as usize;
        let before = &prompt[..start];
        let after = &prompt[start + word.len()..];
        let is_marked = (before.ends_with('`') && after.starts_with(['`', '(', '.']))
            || after.starts_with("()");
        let owner = if is_marked {
            None
        } else {
            owner_at_end(before)
        };
        let is_code_shaped = text::is_code_shaped(word);
        if !is_code_shaped && !is_marked && owner.is_none() {
            return None;
        }
        Some(TypedIdentifier {
            word,
            is_code_shaped,
            owner,
        })
    }

    /// To each note that mentions it, and then to each whose file only defines it.
    fn worths(&self, term: &str, vocabulary: &mut NoteVocabulary) -> Vec<NoteWorth> {
        let mut worths = self.mentions(term, vocabulary);
        let mut only_declaring = vocabulary.notes_with(Key::Declared, term);
        only_declaring.retain(|note| worths.binary_search_by_key(note, |it| it.note).is_err());

        let rarity = vocabulary.weight(term, worths.len());
        let declared_rarity = vocabulary.weight(term, worths.len() + only_declaring.len());
        for mention in &mut worths {
            mention.worth *= rarity;
        }
        for note in only_declaring {
            let worth = ONLY_DECLARED * declared_rarity;
            worths.push(NoteWorth { note, worth });
        }
        worths
    }

    /// In order of note, and before rarity is taken into account.
    fn mentions(&self, term: &str, vocabulary: &mut NoteVocabulary) -> Vec<NoteWorth> {
        let mut mentions = Vec::new();
        for holder in vocabulary.holders(term).iter() {
            let worth = if holder.channel > Channel::Text {
                IN_NAME_OR_ANCHOR
            } else {
                IN_TEXT
            };
            mentions.push(NoteWorth {
                note: holder.note,
                worth,
            });
        }
        if self.is_code_shaped {
            return mentions;
        }
        // An ordinary word counts only for the notes that name it as a symbol.
        let naming = vocabulary.notes_with(Key::Symbol, self.word);
        mentions.retain(|it| naming.binary_search(&it.note).is_ok());
        // In `output.json`, `json` is no member of anything that the note knows.
        if let Some(owner) = self.owner {
            let owner = vocabulary.tokeniser.whole_term(owner);
            let owning = vocabulary.holders(&owner);
            mentions.retain(|mention| {
                let found = owning.binary_search_by_key(&mention.note, |holder| holder.note);
                found.is_ok()
            });
        }
        mentions
    }
}

/// The name before a final `.` or `::`.
fn owner_at_end(text: &str) -> Option<&str> {
    let start = text.strip_suffix('.').or(text.strip_suffix("::"))?;
    let mut names = start.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    names.next().filter(|owner| !owner.is_empty())
}
