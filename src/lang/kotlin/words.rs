//! The keywords of Kotlin, and what its standard library adds to the JDK.

use crate::lang::java::words::JDK;
use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS, JDK]);

const WORDS: Words = &[
    (Cast, "as as?"),
    (LoopsOver, "in"),
    (NamesAnOperator, "operator"),
    (Qualifier, "in out"),
    (StartsBounds, "where"),
    (Variadic, "vararg"),
    (OpenType, "Any dynamic"),
    (IntegerType, "Int"),
    (HoldsOne, "Result Deferred"),
    (
        HoldsMany,
        "Array MutableList MutableSet MutableCollection Sequence",
    ),
    (HoldsByKey, "MutableMap"),
    (Global, "kotlin"),
    (Placeholder, "TODO"),
    (Iterates, "onEach mapNotNull filterNot find any all none"),
    (GivesAnItem, "single find firstOrNull lastOrNull getOrNull"),
    (GivesTheItems, "toSet toMutableList asSequence"),
    (
        GivesTheSame,
        "apply also takeIf takeUnless copy await getOrThrow",
    ),
    (PassesItself, "let also takeIf takeUnless use"),
    (Common, "isNotEmpty slice toInt toLong toByte toByteArray"),
];
