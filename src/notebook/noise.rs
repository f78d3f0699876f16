//! Which notes keep arriving with prompts whose tasks never touch their code. It stays on this
//! machine, and knows a note only by a hash of its id.

use std::collections::BTreeMap;

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Notebook, id, layout};
use crate::repo::ConfinedPath;
use crate::store;

const MAX_BYTES: u64 = 1 << 20;
/// A note may come in vain so often in a row at no cost.
const FORGIVEN: u32 = 2;
/// In log odds.
const HANDICAP_PER_MISS: f32 = 0.5;
const MAX_HANDICAP: f32 = 3.0;
const REMEMBERED_DAYS: i64 = 30;

#[derive(Default, Serialize, Deserialize)]
pub struct Noise(BTreeMap<NoteKey, Misses>);

/// Stands for a note's id, which is made of its title's words.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NoteKey(String);

impl NoteKey {
    pub fn of(id: &str) -> NoteKey {
        NoteKey(id::with_hash("", id))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Misses {
    in_a_row: u32,
    last: i64,
}

impl Noise {
    pub fn of(notebook: &Notebook) -> Noise {
        let bytes = file(notebook).read(MAX_BYTES).unwrap_or_default();
        let mut noise: Noise = serde_json::from_slice(&bytes).unwrap_or_default();
        let since = (Utc::now() - TimeDelta::days(REMEMBERED_DAYS)).timestamp();
        noise.0.retain(|_, misses| misses.last >= since);
        noise
    }

    pub fn misses(&self, id: &str) -> u32 {
        self.0.get(&NoteKey::of(id)).map_or(0, |it| it.in_a_row)
    }

    pub fn handicap(&self, id: &str) -> f32 {
        let counted = self.misses(id).saturating_sub(FORGIVEN);
        f32::min(counted as f32 * HANDICAP_PER_MISS, MAX_HANDICAP)
    }

    pub fn is_noisy(&self, id: &str) -> bool {
        self.misses(id) > FORGIVEN
    }

    /// Changes whenever the count of a noisy note does.
    pub fn digest(&self) -> u64 {
        let noisy = self.0.iter().filter(|(_, it)| it.in_a_row > FORGIVEN);
        xxh3_64(&store::encode(&Vec::from_iter(noisy)))
    }

    /// Two hooks at once may lose a count, which only delays the lesson.
    pub fn update(notebook: &Notebook, missed: &[NoteKey], hit: &[NoteKey]) {
        let mut noise = Noise::of(notebook);
        let mut has_changed = !missed.is_empty();
        for key in hit {
            has_changed |= noise.0.remove(key).is_some();
        }
        for key in missed {
            let misses = noise.0.entry(key.clone()).or_default();
            misses.in_a_row += 1;
            misses.last = Utc::now().timestamp();
        }
        let file = file(notebook);
        if has_changed
            && file.parent().create_ignored_dir().is_ok()
            && let Ok(bytes) = serde_json::to_vec(&noise)
        {
            let _ = file.write_perishable(&bytes);
        }
    }
}

fn file(notebook: &Notebook) -> ConfinedPath {
    let folder = layout::local_folder(notebook.private_folder());
    folder.join("noise.json").private()
}
