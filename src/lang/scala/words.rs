//! The keywords of Scala, and what its standard library adds to the JDK.

use crate::lang::java::words::JDK;
use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS, JDK]);

const WORDS: Words = &[
    (Absence, "None"),
    (New, "new"),
    (EndsABlock, "end"),
    (OpenType, "Any AnyRef"),
    (IntegerType, "Int"),
    (HoldsOne, "Option Try"),
    (
        HoldsMany,
        "Array Seq IndexedSeq Buffer ArrayBuffer ListBuffer",
    ),
    (Global, "scala"),
    (WrapsAFunction, "Some"),
    (LooksAtAFunction, "assert"),
    (Iterates, "foreach filterNot find exists forall"),
    (GivesAnItem, "head find"),
    (GivesTheItems, "tail slice reverse concat toSeq toVector"),
    (GivesTheSame, "apply copy getOrElse"),
    (AddsAnItem, "append"),
    (Common, "keys init nonEmpty mkString"),
];
