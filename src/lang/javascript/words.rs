//! The keywords of JavaScript and TypeScript, and the names that the language, browsers and Node
//! provide.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS, TYPES]);

const WORDS: Words = &[
    (Absence, "null undefined"),
    (Boolean, "true false"),
    (New, "new"),
    (ValuePrefix, "await"),
    (LoopsOver, "in of"),
    (
        Global,
        "console window document process navigator localStorage sessionStorage",
    ),
    (Requires, "require"),
    (WrapsAFunction, "partial proxy"),
    (
        LooksAtAFunction,
        "expect assert equal strictEqual notStrictEqual deepEqual deepStrictEqual ok off $off
         disconnect unsubscribe unregister remove removeListener removeEventListener indexOf
         includes has delete log isFunction isFn",
    ),
    (Placeholder, "throw"),
    (
        Iterates,
        "forEach each map flatMap filter find findIndex findLast some every sort",
    ),
    (GivesAnItem, "get at pop shift next find findLast"),
    (
        GivesTheItems,
        "values filter slice concat sort reverse toSorted toReversed",
    ),
    (GivesTheSame, "prototype"),
    (AddsAnItem, "push unshift add set"),
    (Invokes, "call apply"),
    (BindsAFunction, "bind"),
    (
        Common,
        "append clear delete has contains includes indexOf keys entries join split splice reduce
         replace trim startsWith endsWith toLowerCase toUpperCase toString toJSON toISOString
         getTime match test then catch finally all any call apply bind on open close read write
         update remove clone copy create format encode decode getAttribute setAttribute getItem
         setItem",
    ),
    (
        Listens,
        "on $on once $once addListener prependListener addEventListener addObserver subscribe
         listen connect",
    ),
    (
        Raises,
        "emit $emit $broadcast emitAsync emitWithAck emitEvent trigger fire dispatch dispatchEvent
         publish broadcast notify send",
    ),
    (EventLabel, "event name"),
    (
        CommonEvent,
        "error close data end finish open connect message exit drain timeout abort load change
         click input submit",
    ),
];

/// Only TypeScript can write these where they have a meaning.
const TYPES: Words = &[
    (Cast, "as satisfies"),
    (Qualifier, "readonly typeof"),
    (Bounds, "extends"),
    (PlainType, "string number boolean bigint symbol void"),
    (OpenType, "any unknown object"),
    (
        HoldsOne,
        "Promise PromiseLike Awaited Readonly Partial Required Omit Pick NonNullable InstanceType",
    ),
    (
        HoldsMany,
        "Array ReadonlyArray Set ReadonlySet Iterable AsyncIterable Iterator IterableIterator
         Generator",
    ),
    (HoldsByKey, "Map ReadonlyMap WeakMap Record"),
];
