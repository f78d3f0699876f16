//! The keywords of Swift, and the names in its standard library.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "nil"),
    (Boolean, "true false"),
    (NamesAnOperator, "operator"),
    (ValuePrefix, "try await"),
    (Cast, "as as? as!"),
    (LoopsOver, "in"),
    (Qualifier, "inout some any"),
    (OwnType, "Self"),
    (Effect, "throws async"),
    (StartsBounds, "where"),
    (OpenType, "Any AnyObject"),
    (StringType, "String"),
    (IntegerType, "Int"),
    (BooleanType, "Bool"),
    (HoldsOne, "Optional Result Task"),
    (HoldsMany, "Array Set Sequence Collection"),
    (HoldsByKey, "Dictionary"),
    (
        LooksAtAFunction,
        "print assert removeObserver XCTAssertNil XCTAssertNotNil",
    ),
    (Placeholder, "fatalError preconditionFailure throw"),
    (
        Iterates,
        "forEach map flatMap compactMap filter allSatisfy sort",
    ),
    (
        GivesAnItem,
        "first last next remove removeFirst removeLast popLast",
    ),
    (GivesTheItems, "values filter sorted reversed"),
    (GivesTheSame, "init get default shared"),
    (AddsAnItem, "append insert add"),
    (
        Common,
        "set update contains count isEmpty index keys joined split removeAll reverse copy encode
         decode open read write close lock unlock",
    ),
    (Listens, "on addObserver subscribe"),
    (
        Raises,
        "post emit trigger fire dispatch publish notify send",
    ),
    (EventLabel, "name forName event"),
    (CommonEvent, "error close message"),
];
