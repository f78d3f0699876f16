//! Follows the notes that came with a prompt, to learn whether the task goes near their code.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::notebook::address::Address;
use crate::notebook::noise::{Noise, NoteKey};
use crate::notebook::{Note, Notebook};
use crate::repo::RepoPath;

const MAX_FOLLOWED: usize = 50;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Arrivals(BTreeMap<NoteKey, Arrival>);

#[derive(Debug, Serialize, Deserialize)]
struct Arrival {
    /// Its files and its address.
    places: Vec<String>,
    is_counted: bool,
}

impl Arrivals {
    /// `files` are where its code is now. A note about no place cannot miss it.
    pub(super) fn add(&mut self, note: &Note, files: impl Iterator<Item = RepoPath>) {
        let mut places: Vec<String> = files.map(|it| it.as_str().to_owned()).collect();
        places.extend(note.applies_to.iter().cloned());
        if !places.is_empty() && !note.applies_everywhere() && self.0.len() < MAX_FOLLOWED {
            let is_counted = false;
            self.0
                .insert(NoteKey::of(&note.id), Arrival { places, is_counted });
        }
    }

    /// What the next prompt leads to says nothing against these, though it may still speak for one.
    pub(super) fn end_task(&mut self) {
        for arrival in self.0.values_mut() {
            arrival.is_counted = true;
        }
    }

    /// Few sessions say when they end, so the first file elsewhere counts as a miss, and a later
    /// one of the note's own takes it back. A task that opens nothing may have been answered by it.
    pub fn follow(&mut self, touched: &[&RepoPath], notebook: &Notebook) {
        if touched.is_empty() {
            return;
        }
        let mut missed = Vec::new();
        let mut hit = Vec::new();
        for (key, arrival) in &mut self.0 {
            let address = Address::new(&arrival.places);
            if touched.iter().any(|path| address.takes_in(path)) {
                hit.push(key.clone());
            } else if !arrival.is_counted {
                arrival.is_counted = true;
                missed.push(key.clone());
            }
        }
        self.0.retain(|key, _| !hit.contains(key));
        if !missed.is_empty() || !hit.is_empty() {
            Noise::update(notebook, &missed, &hit);
        }
    }
}
