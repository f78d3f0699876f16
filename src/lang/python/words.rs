//! The keywords of Python, and the names in its standard library.

use crate::lang::vocabulary::Meaning::*;
use crate::lang::vocabulary::{Vocabulary, Words};

pub static VOCABULARY: Vocabulary = Vocabulary::new(&[WORDS]);

const WORDS: Words = &[
    (Absence, "None"),
    (Boolean, "True False"),
    (ValuePrefix, "await"),
    (Or, "or"),
    (LoopsOver, "in"),
    (OwnType, "Self"),
    (PlainType, "str int float bool bytes dict list set tuple"),
    (OpenType, "Any object Union"),
    (
        HoldsOne,
        "Optional Awaitable Future Task Type type ClassVar Final Annotated Required NotRequired",
    ),
    (
        HoldsMany,
        "List list Set set FrozenSet frozenset Sequence MutableSequence Iterable AsyncIterable
         Iterator AsyncIterator Generator Collection deque Deque Queue",
    ),
    (
        HoldsByKey,
        "Dict dict Mapping MutableMapping defaultdict DefaultDict OrderedDict",
    ),
    (GivesItsArgument, "sorted reversed list iter"),
    (GivesTheTypeNamed, "cast"),
    (WrapsAFunction, "partial"),
    (
        LooksAtAFunction,
        "isinstance issubclass callable getattr hasattr setattr wraps update_wrapper signature
         isfunction ismethod iscoroutine iscoroutinefunction isgeneratorfunction
         isasyncgenfunction disconnect unsubscribe unregister remove discard print repr str len id
         type cast assertEqual assertNotEqual assertIs assertIsNot assertIn assertNotIn
         assertIsInstance assertTrue assertFalse assert_called_with assert_called_once_with",
    ),
    (Placeholder, "pass raise"),
    (GivesAnItem, "get pop popleft setdefault first last"),
    (GivesTheItems, "values copy filter all"),
    (AddsAnItem, "append appendleft add insert put"),
    (
        Common,
        "extend update remove discard clear keys items sort reverse index count join split strip
         replace format lower upper startswith endswith encode decode open read write close flush
         match find set map apply bind delete save create",
    ),
    (
        Special,
        "__init__ __new__ __del__ __init_subclass__ __class_getitem__ __set_name__ __call__
         __repr__ __str__ __bytes__ __format__ __hash__ __bool__ __eq__ __ne__ __lt__ __le__
         __gt__ __ge__ __getattr__ __getattribute__ __setattr__ __delattr__ __dir__ __get__
         __set__ __delete__ __len__ __getitem__ __setitem__ __delitem__ __missing__ __contains__
         __iter__ __next__ __reversed__ __enter__ __exit__ __aenter__ __aexit__ __aiter__
         __anext__ __await__ __add__ __sub__ __mul__ __truediv__ __floordiv__ __mod__ __pow__
         __and__ __or__ __xor__ __radd__ __rsub__ __rmul__ __rand__ __ror__ __iadd__ __isub__
         __ior__ __neg__ __invert__ __int__ __float__ __index__ __copy__ __deepcopy__ __reduce__
         __reduce_ex__ __getstate__ __setstate__ __post_init__ __instancecheck__ __subclasscheck__
         __fspath__",
    ),
    (
        Listens,
        "on once connect connect_via receiver listen listens_for subscribe add_listener
         add_event_listener",
    ),
    (
        Raises,
        "send asend send_async send_robust asend_robust send_catch_log send_catch_log_async
         send_catch_log_deferred emit trigger fire dispatch publish broadcast notify",
    ),
    (EventLabel, "signal event name"),
    (CommonEvent, "error close data open connect message timeout"),
];
