//! What the standard libraries of our languages have in common. Their code is not in the repository,
//! yet values pass through their collections and wrappers on the way to most calls.

/// What a generic type holds of its type arguments.
pub enum Holding {
    /// The first, in a way that a caller looks through.
    One,
    Many,
    /// Many of the second.
    ByKey,
}

#[rustfmt::skip]
pub fn holding(name: &str) -> Option<Holding> {
    Some(match name {
        "Optional" | "Option" | "Result" | "Box" | "Rc" | "Arc" | "Mutex" | "RwLock" | "RefCell" | "Cow" | "Pin"
        | "Promise" | "Awaitable" | "Future" | "Task" | "ValueTask" | "Type" | "type" | "ClassVar" | "Final"
        | "Annotated" | "Readonly" | "Partial" | "Required" | "Omit" | "Pick" | "NonNullable" | "Nullable"
        | "InstanceType" | "unique_ptr" | "shared_ptr" | "optional" => Holding::One,
        "List" | "list" | "Set" | "set" | "frozenset" | "Sequence" | "Iterable" | "Iterator" | "Generator"
        | "Collection" | "deque" | "Deque" | "Queue" | "Stack" | "Array" | "ReadonlyArray" | "ReadonlySet" | "Vec"
        | "VecDeque" | "HashSet" | "BTreeSet" | "ArrayList" | "LinkedList" | "Stream" | "MutableList"
        | "MutableSet" | "Seq" | "Vector" | "vector" | "IList" | "IEnumerable" | "ICollection" | "IReadOnlyList"
        | "IReadOnlyCollection" => Holding::Many,
        "Map" | "map" | "Dict" | "dict" | "Mapping" | "MutableMapping" | "defaultdict" | "DefaultDict"
        | "OrderedDict" | "Record" | "WeakMap" | "ReadonlyMap" | "HashMap" | "BTreeMap" | "MutableMap"
        | "ConcurrentHashMap" | "LinkedHashMap" | "TreeMap" | "Dictionary" | "IDictionary" | "unordered_map" => Holding::ByKey,
        _ => return None,
    })
}

/// Types that have no methods in the repository, unless it extends them.
#[rustfmt::skip]
pub fn is_plain_type(name: &str) -> bool {
    matches!(name, "str" | "string" | "int" | "float" | "double" | "bool" | "boolean" | "bytes" | "byte" | "char"
        | "long" | "number" | "void" | "dict" | "list" | "set" | "tuple" | "array" | "error" | "int64" | "usize")
}

/// Written in place of a type that is left open.
#[rustfmt::skip]
pub fn says_nothing(name: &str) -> bool {
    matches!(name, "var" | "auto" | "def" | "any" | "Any" | "unknown" | "object" | "dynamic" | "mixed" | "Union")
}

pub fn is_absence(word: &str) -> bool {
    matches!(word, "None" | "null" | "nil" | "undefined" | "nullptr" | "NULL")
}

/// Methods of a collection that pass each item to a closure.
#[rustfmt::skip]
pub fn iterates(method: &str) -> bool {
    matches!(method, "forEach" | "foreach" | "ForEach" | "for_each" | "each" | "map" | "flatMap" | "flat_map"
        | "filter_map" | "compactMap" | "mapNotNull" | "filter" | "where" | "Where" | "Select" | "find" | "findIndex"
        | "some" | "every" | "any" | "Any" | "all" | "All" | "anyMatch" | "allMatch" | "sort" | "retain")
}

/// Methods of a collection that give one of its items.
#[rustfmt::skip]
pub fn gives_an_item(method: &str) -> bool {
    matches!(method, "get" | "get_mut" | "at" | "first" | "First" | "FirstOrDefault" | "last" | "Last" | "single"
        | "Single" | "pop" | "popleft" | "shift" | "peek" | "poll" | "next" | "find" | "front" | "back" | "head"
        | "setdefault" | "getOrDefault" | "remove" | "removeFirst" | "removeLast")
}

/// Methods of a collection that give a collection of the same items.
#[rustfmt::skip]
pub fn gives_the_items(method: &str) -> bool {
    matches!(method, "iter" | "iter_mut" | "into_iter" | "iterator" | "stream" | "values" | "Values" | "filter"
        | "where" | "Where" | "slice" | "concat" | "copy" | "clone" | "cloned" | "sorted" | "sort" | "reversed"
        | "reverse" | "rev" | "toList" | "ToList" | "ToArray" | "lock" | "unwrap" | "borrow")
}

/// Methods that a type gets from a wrapper or from the language, and that give a value of that type.
#[rustfmt::skip]
pub fn gives_the_same(method: &str) -> bool {
    matches!(method, "unwrap" | "expect" | "clone" | "as_ref" | "as_mut" | "as_deref" | "borrow" | "borrow_mut"
        | "lock" | "ok" | "ok_or" | "map_err" | "context" | "with_context" | "default" | "new" | "init"
        | "orElseThrow" | "orElse" | "dup" | "freeze" | "prototype" | "apply" | "also" | "takeIf"
        | "ConfigureAwait")
}

/// Generic functions that give a value of the type that they are given.
#[rustfmt::skip]
pub fn gives_its_type_argument(function: &str) -> bool {
    matches!(function, "make_unique" | "make_shared" | "static_cast" | "dynamic_cast" | "reinterpret_cast"
        | "const_cast" | "static_pointer_cast" | "dynamic_pointer_cast" | "GetService" | "GetRequiredService"
        | "GetComponent")
}

/// Methods of every value that pass it to a closure.
pub fn passes_itself(method: &str) -> bool {
    matches!(method, "let" | "also" | "takeIf" | "takeUnless" | "use")
}

/// Built-in objects and packages that need no import and do not start with a capital.
pub fn is_global(name: &str) -> bool {
    matches!(name, "console" | "window" | "document" | "process" | "std" | "java" | "table" | "string" | "math" | "vim")
}

/// Names that so many library types have that a call by one says nothing about its receiver.
#[rustfmt::skip]
pub fn is_common_method(name: &str) -> bool {
    iterates(name) || gives_an_item(name) || gives_the_items(name) || gives_the_same(name)
        || matches!(name, "set" | "add" | "put" | "push" | "append" | "extend" | "insert" | "update" | "delete"
            | "clear" | "has" | "contains" | "includes" | "keys" | "items" | "join" | "split" | "replace" | "format"
            | "open" | "encode" | "decode" | "read" | "write" | "close" | "count" | "size" | "len" | "length" | "index"
            | "match" | "test" | "then" | "catch" | "call" | "apply" | "bind" | "name" | "toString" | "to_s"
            | "to_string" | "String" | "Error" | "Close" | "equals" | "hashCode" | "isEmpty" | "is_empty"
            | "id" | "valid?" | "save" | "build" | "create" | "on" | "indexOf" | "as_bytes" | "as_str")
}

/// Methods of a function, or of the type that stands for one, that run it.
pub fn invokes(method: &str) -> bool {
    matches!(method, "call" | "apply" | "invoke" | "Invoke" | "run" | "accept")
}

/// Functions that give the function that they are given first, in another form.
pub fn wraps_a_function(name: &str) -> bool {
    matches!(name, "new" | "Some" | "move" | "bind" | "partial" | "proxy")
}

#[rustfmt::skip]
pub fn adds_to_a_collection(method: &str) -> bool {
    matches!(method, "append" | "appendleft" | "push" | "unshift" | "add" | "Add" | "addFirst" | "addLast" | "insert"
        | "put" | "set" | "offer" | "push_back" | "emplace_back" | "Enqueue")
}

#[rustfmt::skip]
pub fn listens_for_an_event(method: &str) -> bool {
    matches!(method, "on" | "On" | "$on" | "once" | "Once" | "$once" | "addListener" | "prependListener"
        | "addEventListener" | "add_listener" | "add_event_listener" | "addObserver" | "subscribe" | "Subscribe"
        | "listen" | "listens_for" | "connect" | "receiver" | "add_action" | "add_filter")
}

#[rustfmt::skip]
pub fn raises_an_event(method: &str) -> bool {
    matches!(method, "emit" | "Emit" | "$emit" | "$broadcast" | "trigger" | "Trigger" | "fire" | "Fire" | "dispatch"
        | "Dispatch" | "dispatchEvent" | "publish" | "Publish" | "broadcast" | "notify" | "send" | "do_action"
        | "apply_filters") || method.starts_with("send_") || method.starts_with("emit")
}

/// Functions that are given a function without running it, then or later.
#[rustfmt::skip]
pub fn only_looks_at_a_function(name: &str) -> bool {
    matches!(name, "isinstance" | "callable" | "getattr" | "hasattr" | "setattr" | "wraps" | "update_wrapper"
        | "signature" | "expect" | "off" | "$off" | "disconnect" | "unsubscribe" | "indexOf" | "includes" | "has"
        | "delete" | "print" | "log" | "repr" | "str" | "len" | "type" | "cast")
        || ["assert", "remove", "unregister", "is_", "iscoroutine", "isF"].iter().any(|start| name.starts_with(start))
}

/// Events that the streams, sockets and elements of libraries raise too.
#[rustfmt::skip]
pub fn is_common_event(name: &str) -> bool {
    matches!(name, "error" | "close" | "data" | "end" | "finish" | "open" | "connect" | "message" | "exit" | "drain"
        | "timeout" | "abort" | "load" | "change" | "click" | "input" | "submit")
}

/// Whether a function's only statement merely stands in for code.
#[rustfmt::skip]
pub fn is_placeholder(statement: &str) -> bool {
    let mut words = statement.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    matches!(words.next(), Some("pass" | "end" | "raise" | "throw" | "panic" | "fatalError" | "todo" | "unimplemented"))
}

/// By the conventions for naming one.
pub fn is_type_parameter(name: &str) -> bool {
    name.len() <= 2 || (name.starts_with('T') && name[1..].starts_with(char::is_uppercase))
}

/// Anything but what every object has, and accessors.
pub fn may_be_a_listeners_method(name: &str) -> bool {
    !is_common_method(name) && !is_accessor(name)
}

/// Such as `getName`, in the spelling that the libraries of classes use.
pub fn is_accessor(name: &str) -> bool {
    let has_prefix =
        |prefix: &&str| name.strip_prefix(*prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    ["get", "set", "is", "has", "to"].iter().any(has_prefix)
}
