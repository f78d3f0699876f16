//! The keywords of Go, and the names in its standard library.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "nil"),
    (Boolean, "true false"),
    (ValuePrefix, "range"),
    (Qualifier, "struct"),
    (StartsAFunctionType, "func"),
    (StartsAMapType, "map"),
    (StartsAChannelType, "chan"),
    (
        PlainType,
        "string bool byte rune error int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64
         uintptr float32 float64",
    ),
    (OpenType, "any"),
    (GivesItsArgument, "append"),
    (GivesTheTypeNamed, "make new"),
    (
        LooksAtAFunction,
        "len print println Print Printf Println Sprintf ValueOf TypeOf Equal Nil NotNil",
    ),
    (Placeholder, "panic"),
    (AddsAnItem, "append Add Store PushBack"),
    (
        Common,
        "String Error Close Read Write WriteString Len Lock Unlock RLock RUnlock Done Wait Get Set",
    ),
    (Listens, "On Once Subscribe"),
    (Raises, "Emit Trigger Fire Dispatch Publish"),
    (CommonEvent, "error close message"),
];
