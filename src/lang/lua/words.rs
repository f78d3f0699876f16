//! The keywords of Lua, and the names in its standard library and in Neovim.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "nil"),
    (Boolean, "true false"),
    (Or, "or"),
    (LoopsOver, "in"),
    (EndsABlock, "end"),
    (Global, "table string math io os coroutine debug utf8 vim"),
    (Requires, "require"),
    (GivesItsArgument, "ipairs pairs"),
    (LooksAtAFunction, "assert type print tostring"),
    (Placeholder, "end error"),
    (Iterates, "each map filter"),
    (GivesTheSame, "new"),
    (AddsAnItem, "insert append push"),
    (
        Common,
        "find match gmatch gsub sub format len lower upper rep byte concat remove sort open read
         write close lines get set",
    ),
    (Listens, "on once connect Connect subscribe"),
    (
        Raises,
        "emit emit_signal trigger fire Fire dispatch publish notify",
    ),
    (CommonEvent, "error close data end"),
];
