//! What the words of one language mean: its keywords, and the names in its standard library. That
//! library's code is not in the repository, yet values pass through it on the way to most calls.
//! Each language lists its own words in its folder, and a word that it does not list is a plain
//! name.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::Grammar;

/// One word may have several.
#[derive(Debug, Clone, Copy)]
pub enum Meaning {
    // Keywords in expressions.
    /// Stands for no value, as `null` does.
    Absence,
    Boolean,
    /// Constructs the type after it.
    New,
    /// Stands before a value and leaves its type as it is.
    ValuePrefix,
    /// The same, after a value.
    ValueSuffix,
    /// Stands between a value and the type that it is taken for.
    Cast,
    /// Gives the value before it, or else the one after it.
    Or,
    /// Stands between the variables of a loop and its collection.
    LoopsOver,
    /// Opens a closure that follows a call, in place of a brace.
    StartsABlock,
    EndsABlock,
    /// Stands before the marks that are the name of an operator.
    NamesAnOperator,

    // Keywords in types and parameters.
    /// Stands before a type and says nothing about which it is.
    Qualifier,
    /// Names the enclosing type, and never a value or a module.
    OwnType,
    StartsAFunctionType,
    /// Follows the parameters in a function's type.
    Effect,
    /// Stands before the key and the value of a map's type.
    StartsAMapType,
    /// Stands before the type of what passes through a channel.
    StartsAChannelType,
    /// Stands between a type parameter and its bound.
    Bounds,
    /// Opens a list of bounds.
    StartsBounds,
    /// Marks a parameter that takes any number of arguments.
    Variadic,
    /// Marks an entry among the parameters that takes no argument.
    NoArgument,

    // Types.
    /// Has no methods in the repository, unless that extends it.
    PlainType,
    /// Is written in place of a type that is left open.
    OpenType,
    /// The types of the literals, by which an overload is picked.
    StringType,
    IntegerType,
    BooleanType,
    /// Holds one value of its first type argument, in a way that a caller looks through.
    HoldsOne,
    HoldsMany,
    /// Holds many values of its second type argument.
    HoldsByKey,

    // Functions and objects.
    /// A built-in object or package that needs no import and does not start with a capital.
    Global,
    /// Gives the module that its argument names.
    Requires,
    /// Gives its first argument, or the same items.
    GivesItsArgument,
    /// Gives a value of the type that is its first argument.
    GivesTheTypeNamed,
    /// Gives a value of its type argument.
    GivesItsTypeArgument,
    /// Gives the function that is its first argument, in another form.
    WrapsAFunction,
    /// Is given a function without running it, then or later.
    LooksAtAFunction,
    /// Starts a statement that merely stands in for code.
    Placeholder,

    // Methods.
    /// Passes each item of a collection to a closure.
    Iterates,
    GivesAnItem,
    /// Gives a collection of the same items.
    GivesTheItems,
    /// Comes from a wrapper or from the language, and gives a value of its receiver's type.
    GivesTheSame,
    /// Passes its receiver to a closure.
    PassesItself,
    AddsAnItem,
    /// Runs the function that it is called on.
    Invokes,
    /// Gives the function that it is called on, in another form.
    BindsAFunction,
    /// Any other method that many library types have.
    Common,
    /// The language itself calls it, and any type may have it.
    Special,

    // Events.
    Listens,
    Raises,
    /// Labels the argument that names an event.
    EventLabel,
    /// An event that the streams, sockets and elements of libraries raise too.
    CommonEvent,
}

/// Each meaning with its words, separated by blanks.
pub(super) type Words = &'static [(Meaning, &'static str)];

pub struct Vocabulary {
    lists: &'static [Words],
    /// The meanings of each word, one bit for each.
    table: OnceLock<HashMap<&'static str, u64>>,
}

pub(super) static NO_WORDS: Vocabulary = Vocabulary::new(&[]);

impl Vocabulary {
    /// Languages that share a library share its list.
    pub(super) const fn new(lists: &'static [Words]) -> Vocabulary {
        Vocabulary {
            lists,
            table: OnceLock::new(),
        }
    }

    /// A file without a grammar has no words.
    pub fn of(grammar: Option<&Grammar>) -> &'static Vocabulary {
        grammar.map_or(&NO_WORDS, |grammar| grammar.vocabulary)
    }

    pub fn has(&self, word: &str, meaning: Meaning) -> bool {
        self.has_any(word, &[meaning])
    }

    pub fn has_any(&self, word: &str, meanings: &[Meaning]) -> bool {
        let Some(bits) = self.table.get_or_init(|| self.build_table()).get(word) else {
            return false;
        };
        meanings.iter().any(|meaning| bits & meaning.bit() != 0)
    }

    /// Whether so many library types have this method that a call of it says nothing about its
    /// receiver.
    pub fn is_common_method(&self, name: &str) -> bool {
        use Meaning::*;
        self.has_any(
            name,
            &[
                Common,
                Iterates,
                GivesAnItem,
                GivesTheItems,
                GivesTheSame,
                AddsAnItem,
            ],
        )
    }

    fn build_table(&self) -> HashMap<&'static str, u64> {
        let mut table = HashMap::default();
        for (meaning, words) in self.lists.iter().copied().flatten() {
            for word in words.split_ascii_whitespace() {
                *table.entry(word).or_default() |= meaning.bit();
            }
        }
        table
    }
}

impl Meaning {
    fn bit(self) -> u64 {
        1 << self as u64
    }
}
