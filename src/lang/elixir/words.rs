//! The keywords of Elixir, and the names in its standard library.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "nil"),
    (Boolean, "true false"),
    (Or, "or"),
    (EndsABlock, "end"),
    (Placeholder, "end raise"),
    (Iterates, "each map flat_map filter reject find any? all?"),
    (
        Common,
        "get put new delete update insert keys values count join split replace",
    ),
];
