//! The keywords of Rust, and the names in its standard library.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "None"),
    (Boolean, "true false"),
    (ValuePrefix, "mut const unsafe move"),
    (ValueSuffix, "await"),
    (Cast, "as"),
    (LoopsOver, "in"),
    (Qualifier, "mut const dyn impl"),
    (OwnType, "Self"),
    (StartsAFunctionType, "fn"),
    (StartsBounds, "where"),
    (PlainType, "str bool char usize"),
    (
        HoldsOne,
        "Option Result Box Rc Arc Mutex RwLock RefCell Cow Pin",
    ),
    (
        HoldsMany,
        "Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet",
    ),
    (HoldsByKey, "HashMap BTreeMap"),
    (Global, "std core alloc"),
    (WrapsAFunction, "new Some"),
    (LooksAtAFunction, "assert assert_eq assert_ne"),
    (Placeholder, "panic todo unimplemented unreachable"),
    (
        Iterates,
        "for_each map flat_map filter_map filter find any all retain",
    ),
    (
        GivesAnItem,
        "get get_mut first last pop pop_front pop_back peek next find front back remove",
    ),
    (
        GivesTheItems,
        "iter iter_mut into_iter values filter clone cloned copied rev lock unwrap borrow",
    ),
    (
        GivesTheSame,
        "unwrap expect clone as_ref as_mut as_deref borrow borrow_mut lock ok ok_or map_err
         context with_context default new",
    ),
    (AddsAnItem, "push push_back push_front insert"),
    (Invokes, "call"),
    (
        Common,
        "append extend clear contains keys join split replace sort reverse count len is_empty open
         read write flush poll set add name id build create to_string as_bytes as_str",
    ),
    (Listens, "on once connect subscribe listen add_listener"),
    (
        Raises,
        "emit emit_all emit_to trigger dispatch publish broadcast notify send",
    ),
    (CommonEvent, "error close message"),
];
