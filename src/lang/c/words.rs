//! The keywords of C, C++ and Objective-C, and the names in their standard libraries.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static C: Vocabulary = Vocabulary::new(&[C_WORDS]);
pub static OBJECTIVE_C: Vocabulary = Vocabulary::new(&[C_WORDS, OBJECTIVE_C_WORDS]);
pub static CPP: Vocabulary = Vocabulary::new(&[C_WORDS, CPP_WORDS]);

const C_WORDS: Words = &[
    (Absence, "NULL nullptr"),
    (Boolean, "true false"),
    (ValuePrefix, "const"),
    (Qualifier, "const volatile struct enum union"),
    (NoArgument, "void"),
    (
        PlainType,
        "void bool char short int long float double size_t",
    ),
    (LooksAtAFunction, "assert sizeof printf"),
    (Placeholder, "abort"),
    // Structures of function pointers repeat the names of the system calls.
    (Common, "open read write close"),
];

const OBJECTIVE_C_WORDS: Words = &[
    (Absence, "nil Nil"),
    (Boolean, "YES NO"),
    (OwnType, "instancetype"),
    (
        Qualifier,
        "nullable nonnull _Nullable _Nonnull __weak __strong __kindof",
    ),
    (PlainType, "BOOL NSInteger NSUInteger CGFloat"),
    (GivesTheSame, "alloc init new copy mutableCopy class"),
    (Common, "alloc init new copy count length description class"),
];

const CPP_WORDS: Words = &[
    (New, "new"),
    (ValuePrefix, "co_await"),
    (Or, "or"),
    (NamesAnOperator, "operator"),
    (Qualifier, "class typename"),
    (PlainType, "string"),
    (OpenType, "auto"),
    (StringType, "string"),
    (IntegerType, "int"),
    (BooleanType, "bool"),
    (HoldsOne, "unique_ptr shared_ptr optional"),
    (
        HoldsMany,
        "vector list deque set unordered_set queue stack array span",
    ),
    (HoldsByKey, "map unordered_map"),
    (Global, "std"),
    (
        GivesItsTypeArgument,
        "make_unique make_shared static_cast dynamic_cast reinterpret_cast const_cast
         static_pointer_cast dynamic_pointer_cast",
    ),
    (WrapsAFunction, "move bind"),
    (LooksAtAFunction, "disconnect"),
    (Placeholder, "throw"),
    (Iterates, "for_each"),
    (GivesAnItem, "at front back top find get first"),
    (GivesTheSame, "lock"),
    (AddsAnItem, "push_back push_front emplace_back push insert"),
    (
        Common,
        "append clear erase contains count size length empty begin end pop pop_back replace copy
         c_str name",
    ),
    (Listens, "on once connect subscribe"),
    (
        Raises,
        "emit trigger fire dispatch publish broadcast notify send",
    ),
    (CommonEvent, "error close message"),
];
