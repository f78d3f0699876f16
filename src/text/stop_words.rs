//! English function words, which say nothing about where in a code base to look.

use std::collections::HashSet;
use std::sync::LazyLock;

pub const STOP_WORDS: &str = "a about above after again against all also am an and any are aren as at \
    be because been before being below between both but by can cannot could couldn d did didn do \
    does doesn doing don down during each either else even ever every few for from further had \
    has hasn have haven having he her here him his how however i if in into is isn it its itself \
    just let ll m may me might more most much must my no nor not now of off on once only or other \
    our out over own please re s same shall she should shouldn since so some still such t than \
    that the their them then there these they this those though through thus to too under until \
    up upon us ve very via was wasn we were weren what when where whether which while who whom \
    whose why will with within without won would wouldn yet you your";

pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    SET.contains(word.to_lowercase().as_str())
}
