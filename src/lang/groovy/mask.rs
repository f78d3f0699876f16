//! The grammar knows only part of Groovy, and nothing of line ends. This rewrites the rest into
//! that part, leaving every name and every line break in its place.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

const MODIFIERS: &str = "(?:(?:public|private|protected|static|final|abstract) +)*";
const TYPE: &str = r"[\w.]+(?:<[^=()\n]*>)?(?:\[\])*";
/// Opens a constructor, the only kind of member in whose body a type may stand.
const WRAPPER: &[u8] = b"_(){";

fn pattern(source: &str) -> Regex {
    let source = source.replace("MODIFIERS", MODIFIERS).replace("TYPE", TYPE);
    Regex::new(&format!("(?m-u){source}")).expect("a valid pattern")
}

pub fn simplified(text: &str) -> Option<String> {
    let text = text.as_bytes();
    let mut code = text.to_vec();
    drop_decoration(text, &mut code);
    simplify_loops(text, &mut code);
    give_fields_a_type(text, &mut code);
    join_trailing_closures(text, &mut code);
    wrap_nested_types(text, &mut code);
    end_statements(text, &mut code);
    String::from_utf8(code).ok()
}

/// Puts `new` at the start of `span`, and blanks in the rest.
fn overwrite(code: &mut [u8], span: Range<usize>, new: &[u8]) {
    let padded = new.iter().chain(std::iter::repeat(&b' '));
    for (old, &new) in code[span].iter_mut().zip(padded) {
        if *old != b'\n' {
            *old = new;
        }
    }
}

fn drop_decoration(text: &[u8], code: &mut [u8]) {
    static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r"[(,]\s*((?:(?:@[\w.]+(?:\([^()\n]*\))?|final)\s+)+)",
            r"^[ \t]*(final) +TYPE +\w+ *=",
            r"\w(<>)",
            r"^[ \t]*((?:(?:public|private|protected|static) +)+)enum ",
            r"\benum \w+( implements [\w., ]*)\{",
        ];
        pattern(&patterns.join("|"))
    });
    for found in DECORATION.captures_iter(text) {
        for part in found.iter().skip(1).flatten() {
            overwrite(code, part.range(), b"");
        }
    }
}

/// `for (Item item : items)` becomes `for (item in items)`.
fn simplify_loops(text: &[u8], code: &mut [u8]) {
    static LOOP: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\bfor *\(( *(?:final +)?TYPE +(\w+) *(?::| in ))"));
    for found in LOOP.captures_iter(text) {
        let Some(head) = found.get(1) else { continue };
        overwrite(code, head.range(), &[&found[2], b" in "].concat());
    }
}

/// `static total = 0` becomes `def total = 0`.
fn give_fields_a_type(text: &[u8], code: &mut [u8]) {
    static UNTYPED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^[ \t]*(?:@\w+ +)*MODIFIERS",
            r"(public|private|protected|static|final|@\w{2,}) +\w+ *=[^=]",
        ))
    });
    for word in UNTYPED.captures_iter(text).filter_map(|found| found.get(1)) {
        overwrite(code, word.range(), b"def");
    }
}

/// In a field's value or an argument, `items.each { }` cannot be two statements, so it becomes
/// `items.each+{ }`.
fn join_trailing_closures(text: &[u8], code: &mut [u8]) {
    static TRAILING: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let in_a_field = concat!(
            r"^(?:(?: {2,4}|\t)MODIFIERS|[ \t]+(?:private|protected|static) MODIFIERS)",
            r"\w[\w.<>, \[\]]* =[^={\n]*[\w)]( )\{",
        );
        [in_a_field, r"\((?:[^(){\n]|\([^()\n]*\))*\w( )\{"].map(pattern)
    });
    for trailing in TRAILING.iter() {
        for blank in trailing
            .captures_iter(text)
            .filter_map(|found| found.get(1))
        {
            code[blank.start()] = b'+';
        }
    }
}

/// A nested type is known by its indentation, which also gives the room for the wrapper.
fn wrap_nested_types(text: &[u8], code: &mut [u8]) {
    static NESTED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^([ \t]+)((?:@.*\n[ \t]+)*MODIFIERS)",
            r"(?:class|interface|enum|trait) +\w+[\w\s.,<>?&]*\{(.*\})?",
        ))
    });
    static CLOSER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([ \t]*)\}"));
    let closers: Vec<Range<usize>> = CLOSER
        .captures_iter(text)
        .filter_map(|it| Some(it.get(1)?.range()))
        .collect();
    for found in NESTED.captures_iter(text) {
        let all = found.get_match();
        let Some((indent, modifiers)) = found.get(1).zip(found.get(2)) else {
            continue;
        };
        let room = if indent.len() < WRAPPER.len() {
            indent.start()..modifiers.end()
        } else {
            indent.range()
        };
        // The added brace takes a blank next to the type's own.
        let spare = if found.get(3).is_some() {
            Some(all.end() - 2).filter(|&at| text[at] == b' ')
        } else {
            let later = &closers[closers.partition_point(|closer| closer.start < all.end())..];
            later
                .iter()
                .find(|it| it.len() <= indent.len())
                .filter(|it| it.len() == indent.len())
                .map(|it| it.end - 1)
        };
        let has_room =
            room.len() >= WRAPPER.len() && !text[room.start..][..WRAPPER.len()].contains(&b'\n');
        if has_room && let Some(spare) = spare {
            overwrite(code, room, WRAPPER);
            code[spare] = b'}';
        }
    }
}

/// Puts a semicolon into the indentation of each line that would be read as part of the one before.
fn end_statements(text: &[u8], code: &mut [u8]) {
    static GOES_ON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"//|^@[\w.]+(?:\(.*\))?$",
            r"|\b(?:else|do|extends|implements|throws|new|in|static|public|private)$",
            r"|^(?:\} *)?(?:else )?(?:if|for|while)\b.*\)$",
        ))
    });
    static CONTINUES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:extends|implements|throws|in|instanceof|as|else)\b"));
    static AFTER_A_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w(\[@]"));
    static AFTER_A_VALUE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:[(\[]|(?:private|final|static) )"));
    let mut start = 0;
    let mut previous: &[u8] = b"";
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let words = line.trim_ascii();
        if !matches!(words.first(), None | Some(b'/' | b'*')) {
            let would_join = match previous.last() {
                Some(b')' | b']' | b'\'' | b'"') => AFTER_A_VALUE.is_match(words),
                Some(last) => last.is_ascii_alphanumeric() && AFTER_A_NAME.is_match(words),
                None => false,
            };
            if would_join
                && matches!(code[start], b' ' | b'\t')
                && !GOES_ON.is_match(previous)
                && !CONTINUES.is_match(words)
            {
                code[start] = b';';
            }
            previous = words;
        }
        start += line.len();
    }
}
