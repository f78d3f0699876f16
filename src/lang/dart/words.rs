//! The keywords of Dart, and the names in its standard library.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "null"),
    (Boolean, "true false"),
    (NamesAnOperator, "operator"),
    (New, "new"),
    (ValuePrefix, "await const"),
    (Cast, "as"),
    (LoopsOver, "in"),
    (Bounds, "extends"),
    (PlainType, "int double num bool void"),
    (OpenType, "var dynamic"),
    (HoldsOne, "Future FutureOr"),
    (HoldsMany, "List Set Iterable Iterator Queue Stream"),
    (HoldsByKey, "Map HashMap LinkedHashMap"),
    (
        LooksAtAFunction,
        "expect assert print remove removeListener contains indexOf",
    ),
    (Placeholder, "throw"),
    (
        Iterates,
        "forEach map expand where firstWhere any every sort",
    ),
    (
        GivesAnItem,
        "first last single firstWhere elementAt removeAt removeFirst removeLast",
    ),
    (GivesTheItems, "values where reversed toList toSet"),
    (GivesTheSame, "new"),
    (AddsAnItem, "add addFirst addLast insert"),
    (Invokes, "call"),
    (
        Common,
        "addAll remove clear contains indexOf keys length isEmpty join split then encode decode
         open read write close get toString",
    ),
    (
        Listens,
        "on once addListener addEventListener subscribe listen",
    ),
    (
        Raises,
        "emit trigger fire dispatch publish broadcast notify send",
    ),
    (EventLabel, "event name"),
    (CommonEvent, "error close open message"),
];
