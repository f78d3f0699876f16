//! The keywords of Ruby, and the names in its core classes and in Active Record.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "nil"),
    (Boolean, "true false"),
    (Or, "or"),
    (LoopsOver, "in"),
    (StartsABlock, "do"),
    (EndsABlock, "end"),
    (StringType, "String"),
    (
        LooksAtAFunction,
        "expect assert assert_equal puts print delete unsubscribe",
    ),
    (Placeholder, "end raise fail"),
    (
        Iterates,
        "each each_with_index find_each map flat_map filter_map collect filter select reject find
         detect any? all? none? sort sort_by",
    ),
    (
        GivesAnItem,
        "at first last pop shift next find detect fetch sample",
    ),
    (
        GivesTheItems,
        "values filter select reject where all slice concat sort sort_by reverse uniq compact to_a
         dup clone",
    ),
    (GivesTheSame, "new dup clone freeze tap"),
    (PassesItself, "tap then"),
    (AddsAnItem, "append push unshift add insert"),
    (Invokes, "call"),
    (
        Common,
        "get put set extend update delete clear includes include? empty? keys join split replace
         strip format encode decode open read write close count size length index match then call
         name id to_s to_i valid? save build create",
    ),
    (Listens, "on once subscribe listen add_listener"),
    (
        Raises,
        "emit trigger fire dispatch publish broadcast notify instrument",
    ),
    (EventLabel, "event name"),
    (CommonEvent, "error close open message"),
];
