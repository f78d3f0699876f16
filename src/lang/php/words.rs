//! The keywords of PHP, and the names in its standard library and in the collections and hooks of
//! its frameworks.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "null NULL"),
    (Boolean, "true false TRUE FALSE"),
    (New, "new"),
    (Or, "or"),
    (PlainType, "string int float bool void array"),
    (OpenType, "mixed object"),
    (
        LooksAtAFunction,
        "is_callable assertSame assertEquals assertInstanceOf remove_action remove_filter
         removeListener",
    ),
    (Placeholder, "throw"),
    (Iterates, "each map flatMap filter reject every some sort"),
    (GivesAnItem, "get first last pop shift find"),
    (
        GivesTheItems,
        "all values filter reject where slice concat sort reverse",
    ),
    (GivesTheSame, "copy"),
    (AddsAnItem, "push add put set append"),
    (Invokes, "call __invoke"),
    (
        Common,
        "has contains keys count isEmpty join split replace format insert update delete remove
         clear open read write close encode decode then catch bind name id save build create
         toString toArray getMessage getName getValue",
    ),
    (
        Listens,
        "on once addListener subscribe listen add_action add_filter",
    ),
    (
        Raises,
        "emit trigger fire dispatch publish broadcast notify send do_action apply_filters",
    ),
    (EventLabel, "event name"),
    (CommonEvent, "error close data end message"),
];
