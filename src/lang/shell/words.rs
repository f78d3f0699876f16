//! The few words of the shell that mean something to the engine.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[(LoopsOver, "in"), (Placeholder, "true")];
