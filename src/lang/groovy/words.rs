//! What Groovy adds to the keywords of Java and to the JDK.

use crate::lang::java::words::{JDK, KEYWORDS};
use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS, KEYWORDS, JDK]);

const WORDS: Words = &[
    (Cast, "as"),
    (LoopsOver, "in"),
    (OpenType, "def"),
    (Global, "groovy"),
    (
        Iterates,
        "each eachWithIndex collect find findAll any every",
    ),
    (GivesAnItem, "find head"),
    (GivesTheItems, "findAll sort reverse unique"),
    (GivesTheSame, "tap"),
    (PassesItself, "with tap"),
    (Common, "call"),
];
