//! The keywords of C#, and the names in the libraries of .NET.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "null"),
    (Boolean, "true false"),
    (NamesAnOperator, "operator"),
    (New, "new"),
    (ValuePrefix, "await"),
    (Cast, "as"),
    (LoopsOver, "in"),
    (Qualifier, "readonly ref out"),
    (StartsBounds, "where"),
    (Variadic, "params"),
    // The receiver of an extension method.
    (NoArgument, "this"),
    (
        PlainType,
        "string bool byte char short int long uint ulong float double decimal void",
    ),
    (OpenType, "var object dynamic"),
    (StringType, "string String"),
    (IntegerType, "int Int32"),
    (BooleanType, "bool Boolean"),
    (HoldsOne, "Task ValueTask Nullable"),
    (
        HoldsMany,
        "List LinkedList HashSet Queue Stack Collection IList ISet IEnumerable ICollection
         IReadOnlyList IReadOnlyCollection",
    ),
    (
        HoldsByKey,
        "Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary",
    ),
    (
        GivesItsTypeArgument,
        "GetService GetRequiredService GetComponent",
    ),
    (
        LooksAtAFunction,
        "nameof Remove Contains Unsubscribe Equal AreEqual Same NotNull",
    ),
    (Placeholder, "throw"),
    (Iterates, "ForEach Select SelectMany Where Any All"),
    (
        GivesAnItem,
        "First FirstOrDefault Last LastOrDefault Single SingleOrDefault Pop Peek Dequeue",
    ),
    (GivesTheItems, "Values Where ToList ToArray"),
    (GivesTheSame, "ConfigureAwait"),
    (AddsAnItem, "Add Insert Push Enqueue"),
    (Invokes, "Invoke"),
    (
        Common,
        "ToString Equals GetHashCode GetType GetEnumerator Dispose Close Clear Contains
         ContainsKey Remove Count IndexOf Split Replace Append",
    ),
    (Listens, "On Once Subscribe"),
    (Raises, "Emit EmitSignal Trigger Fire Dispatch Publish"),
    (EventLabel, "name"),
    (CommonEvent, "error close message"),
];
