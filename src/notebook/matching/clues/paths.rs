//! The paths in a prompt. One names a file if either is the end of the other, and an id names its
//! note.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Clue, ClueKind, Clues};
use crate::notebook::catalog::{Card, Key, NoteIndex, file_stem};
use crate::notebook::{NoteType, Renames};
use crate::repo::{ends_with_parts, file_name};
use crate::text;

const PATH: f32 = 3.0;
const PATH_OF_A_STEP: f32 = 1.0;

pub fn add_clues(prompt: &str, index: &NoteIndex, renames: &Renames, clues: &mut Clues) {
    let typed = TypedPaths::in_prompt(prompt);
    for note in typed.candidates(index) {
        for (path, worth) in addresses(&index.card(note), renames) {
            let path = &*text::nfc(path);
            if typed.names(path) {
                clues.entry(note).or_default().push(Clue {
                    text: path.into(),
                    kind: ClueKind::Path,
                    worth,
                });
            }
        }
    }
}

/// The note's paths, old and new, and its id, each with what it is worth as a clue.
fn addresses<'a>(card: &Card<'a>, renames: &'a Renames) -> Vec<(&'a str, f32)> {
    let worth = if card.note_type == NoteType::Flow {
        PATH_OF_A_STEP
    } else {
        PATH
    };
    let mut addresses = Vec::new();
    for &path in &card.paths {
        addresses.push((path, worth));
        if let Some(new) = renames.get(path) {
            addresses.push((new.as_str(), worth));
        }
    }
    addresses.push((card.id, PATH));
    addresses
}

/// Whatever in a prompt may be a path.
struct TypedPaths<'a> {
    prompt: &'a str,
    by_file_name: HashMap<String, HashSet<String>>,
    /// The same with slashes for dots, since logs and imports name a file as `pkg.module`.
    modules: HashSet<String>,
}

impl TypedPaths<'_> {
    fn in_prompt(prompt: &str) -> TypedPaths<'_> {
        let mut by_file_name: HashMap<String, HashSet<String>> = HashMap::new();
        let mut modules = HashSet::new();
        for run in prompt.split(|c| !is_path_char(c)) {
            let trimmed = run.trim_end_matches('.').trim_start_matches("./");
            if !trimmed.contains(['.', '/', '\\', '-']) {
                continue;
            }
            let path = trimmed.replace('\\', "/");
            modules.insert(path.replace('.', "/"));
            let name = file_name(&path).to_owned();
            by_file_name.entry(name).or_default().insert(path);
        }
        TypedPaths {
            prompt,
            by_file_name,
            modules,
        }
    }

    /// The notes that may be named, so that the cards of no others are read.
    fn candidates(&self, index: &NoteIndex) -> BTreeSet<usize> {
        let file_stems = self.by_file_name.keys().map(|name| file_stem(name));
        let mut stems: Vec<&str> = file_stems.collect();
        stems.extend(self.modules.iter().map(|module| file_name(module)));
        if !self.prompt.is_ascii() {
            // Every path that is not ASCII is listed under the empty stem.
            stems.push("");
        }
        stems
            .into_iter()
            .flat_map(|stem| index.holders(Key::Stem, stem))
            .map(|holder| holder.note)
            .collect()
    }

    fn names(&self, path: &str) -> bool {
        self.has_as_path(path) || self.has_as_unspaced_text(path) || self.has_as_module(path)
    }

    fn has_as_path(&self, path: &str) -> bool {
        let Some(spellings) = self.by_file_name.get(file_name(path)) else {
            return false;
        };
        spellings
            .iter()
            .any(|typed| ends_with_parts(typed, path) || ends_with_parts(path, typed))
    }

    /// In an unspaced script, nothing shows where a path starts and ends.
    fn has_as_unspaced_text(&self, path: &str) -> bool {
        if path.is_ascii() {
            return false;
        }
        let name = file_name(path);
        let telling_part = if name.is_ascii() { path } else { name };
        self.prompt.contains(telling_part)
    }

    fn has_as_module(&self, path: &str) -> bool {
        path.rsplit_once('.')
            .is_some_and(|(module, _)| module.contains('/') && self.modules.contains(module))
    }
}

fn is_path_char(c: char) -> bool {
    (c.is_alphanumeric() && !text::is_unspaced(c)) || "._-/\\".contains(c)
}
