//! The keywords of Java, and the names in the JDK, which the other languages of the JVM use too.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[KEYWORDS, JDK]);

/// Groovy has them too.
pub const KEYWORDS: Words = &[
    (New, "new"),
    (Bounds, "extends"),
    (
        PlainType,
        "int long short byte char float double boolean void",
    ),
    (OpenType, "var"),
    (IntegerType, "int"),
    (BooleanType, "boolean"),
];

pub const JDK: Words = &[
    (Absence, "null"),
    (Boolean, "true false"),
    (StringType, "String"),
    (BooleanType, "Boolean"),
    (HoldsOne, "Optional Future CompletableFuture"),
    (
        HoldsMany,
        "List ArrayList LinkedList Vector Set HashSet LinkedHashSet TreeSet Collection Iterable
         Iterator Queue Deque ArrayDeque Stack Stream",
    ),
    (
        HoldsByKey,
        "Map HashMap LinkedHashMap TreeMap ConcurrentMap ConcurrentHashMap",
    ),
    (Global, "java javax"),
    (
        LooksAtAFunction,
        "assertEquals assertSame assertNotSame assertNotNull assertThat remove removeListener
         unregister unsubscribe contains indexOf print println",
    ),
    (Placeholder, "throw"),
    (
        Iterates,
        "forEach map flatMap filter anyMatch allMatch noneMatch sort",
    ),
    (
        GivesAnItem,
        "get getOrDefault getFirst getLast first last pop peek poll next remove removeFirst
         removeLast",
    ),
    (
        GivesTheItems,
        "iterator stream values filter sorted reversed clone toList",
    ),
    (GivesTheSame, "clone orElse orElseThrow"),
    (AddsAnItem, "add addFirst addLast put set push offer"),
    (Invokes, "run call apply accept invoke"),
    (
        Common,
        "append insert delete update clear contains size length count isEmpty indexOf join split
         replace format find test open read write close encode decode name build create toString
         equals hashCode getClass getName getSimpleName getKey getValue setValue getType
         getMessage getCause getBytes getTime hasNext toArray",
    ),
    (
        Listens,
        "on once addListener addEventListener addObserver subscribe listen",
    ),
    (
        Raises,
        "emit trigger fire dispatch dispatchEvent publish broadcast notify send",
    ),
    (CommonEvent, "error close message"),
];
