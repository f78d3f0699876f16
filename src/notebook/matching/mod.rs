//! Matches text to notes: a search, a prompt, the query of `find`, or a new note. All four cut a
//! note into terms by one [`analysis`] and weigh them by one [`rarity`], so that a new field of a
//! note or a better weighting is written once.

pub mod analysis;
pub mod background;
mod clues;
pub mod duplicates;
pub mod gate;
pub mod noted;
mod pasted;
mod rarity;
pub mod restatement;
pub mod search;
pub mod signals;
pub mod symptoms;
#[cfg(test)]
pub mod testing;
