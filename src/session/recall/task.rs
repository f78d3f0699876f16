//! How well each note fits what the agent is doing, by its prompts, its searches and the files that
//! it opens. It keeps scores and no words.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::shown::ClaimKey;
use crate::answers::kb::best_part;
use crate::index::Query;
use crate::notebook::matching::gate::{Judgement, Ruling};
use crate::notebook::noise::NoteKey;
use crate::notebook::{Catalog, Note, NoteType};
use crate::session::digest::digest;

/// Until some note has this chance, nothing is known of the task.
const TELLS_OF_THE_TASK: f32 = 0.01;
/// A prompt with more is a task, even if no note knows its words.
const MAX_TERMS_OF_A_REMARK: usize = 2;
/// What is left of a chance after a prompt on something else.
const FADING: f32 = 0.7;
const FORGOTTEN: f32 = 0.002;
/// An agent searches for more than its task needs.
const SEARCH_SHARE: f32 = 0.5;
/// In log odds, for a note on several files of which the agent has opened one.
const OPENED: f32 = 1.0;
const MAX_OPENED: usize = 500;
/// Of so many notes, the part that fits is kept too.
const MAX_READ_CLOSELY: usize = 3;
const NEAR_MISS: f32 = 0.06;
const MAX_NEAR_MISSES: usize = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    /// By the last prompt that said anything. Searches alone only put notes in order.
    pub knowledge: Knowledge,
    fits: BTreeMap<NoteKey, Fit>,
    /// The notes on the files that it has opened.
    opened: BTreeSet<NoteKey>,
    /// The ids of the best notes for the last prompt that told of the task.
    near_misses: Vec<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Knowledge {
    /// The prompt may be in other words than the notes, or another language.
    #[default]
    Unknown,
    Hinted,
    /// Some note was clearly about it, so one that shares nothing with it is on another subject.
    Clear,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Fit {
    chance: f32,
    /// A digest of the claim that was asked about.
    part: Option<u64>,
}

impl Task {
    pub fn has_opened(&self, note: &Note) -> bool {
        self.opened.contains(&NoteKey::of(&note.id))
    }

    pub fn chance_of(&self, note: &Note) -> f32 {
        let key = NoteKey::of(&note.id);
        let chance = self.fits.get(&key).map_or(0.0, |fit| fit.chance);
        let factor = if self.opened.contains(&key) && note.paths().len() > 1 {
            OPENED.exp()
        } else {
            1.0
        };
        f32::min(chance * factor, 1.0)
    }

    pub(super) fn is_about(&self, note: &Note, claim: &ClaimKey) -> bool {
        let fit = self.fits.get(&NoteKey::of(&note.id));
        fit.is_some_and(|fit| fit.part == Some(digest(claim)))
    }

    pub(super) fn near_misses(&self) -> &[String] {
        &self.near_misses
    }

    /// Returns whether it told anything: "go on" leaves all as it was.
    pub(super) fn add_prompt(
        &mut self,
        prompt: &str,
        judgements: &[Judgement],
        catalog: &Catalog,
    ) -> bool {
        self.knowledge = if judgements.iter().any(Judgement::passes) {
            Knowledge::Clear
        } else if tells_of_the_task(judgements) {
            Knowledge::Hinted
        } else if Query::parse(prompt).terms.len() > MAX_TERMS_OF_A_REMARK {
            Knowledge::Unknown
        } else {
            return false;
        };
        for fit in self.fits.values_mut() {
            fit.chance *= FADING;
        }
        self.add(judgements, 1.0, catalog);
        let best = judgements.iter().take(MAX_NEAR_MISSES);
        let near = best.filter(|it| it.chance >= NEAR_MISS && it.ruling != Ruling::OneOrdinaryWord);
        self.near_misses = near.map(|it| catalog.card(it.note).id.to_owned()).collect();
        true
    }

    /// The same.
    pub(super) fn add_search(&mut self, judgements: &[Judgement], catalog: &Catalog) -> bool {
        let is_telling = tells_of_the_task(judgements);
        if is_telling {
            self.add(judgements, SEARCH_SHARE, catalog);
        }
        is_telling
    }

    pub(super) fn add_opened(&mut self, note: &Note) {
        if self.opened.len() < MAX_OPENED {
            self.opened.insert(NoteKey::of(&note.id));
        }
    }

    /// Returns whether it had the id.
    pub fn forget_note(&mut self, id: &str) -> bool {
        let count = self.near_misses.len();
        self.near_misses.retain(|other| other != id);
        self.near_misses.len() < count
    }

    fn add(&mut self, judgements: &[Judgement], share: f32, catalog: &Catalog) {
        for (rank, judgement) in judgements.iter().enumerate() {
            let key = NoteKey::of(catalog.card(judgement.note).id);
            let fit = self.fits.entry(key).or_default();
            let chance = share * judgement.chance;
            if chance <= fit.chance {
                continue;
            }
            fit.chance = chance;
            if rank < MAX_READ_CLOSELY
                && catalog.card(judgement.note).note_type != NoteType::Lesson
                && let Some(note) = catalog.load(judgement.note)
            {
                let part = best_part(&note, &Query::parse(&judgement.matched_words()));
                fit.part = part.map(|part| digest(ClaimKey::of_part(&note, Some(part))));
            }
        }
        self.fits.retain(|_, fit| fit.chance >= FORGOTTEN);
    }
}

fn tells_of_the_task(judgements: &[Judgement]) -> bool {
    judgements.iter().any(|it| it.chance >= TELLS_OF_THE_TASK)
}
