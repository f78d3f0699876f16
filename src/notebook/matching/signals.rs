//! What is measured of a note against a prompt, and the chance that follows from it.
//! `bench/run fit-recall` fits the weights.

use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Signals {
    /// The logarithm of 1 more than its paths, identifiers and best passage are worth.
    pub clues: f32,
    /// How well its words match the whole prompt.
    pub words: f32,
    /// How well its files do, as a share of the best note's.
    pub code: f32,
    /// The logarithm of the prompt's sentences, any of which may match by chance.
    pub length: f32,
}

const BIAS: f32 = -6.46;
const WEIGHTS: Signals = Signals {
    clues: 3.27,
    words: 1.97,
    code: 1.96,
    length: -0.30,
};

impl Signals {
    /// That the note helps with the task. `prior` is in log odds.
    pub fn chance(&self, prior: f32) -> f32 {
        let log_odds = BIAS
            + prior
            + WEIGHTS.clues * self.clues
            + WEIGHTS.words * self.words
            + WEIGHTS.code * self.code
            + WEIGHTS.length * self.length;
        1.0 / (1.0 + (-log_odds).exp())
    }
}
