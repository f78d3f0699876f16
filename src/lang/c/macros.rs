//! Macros are not expanded, so they are known by their shape: capitals, in a place where no name
//! can stand.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::lang::{Call, Facts, Kind, Symbol, Usage};

const MACRO: &str = r"_*[A-Z][A-Z0-9]*_[A-Z0-9_]*";
const ARGUMENTS: &str = r"\((?:[^()\n]|\([^()\n]*\))*\)";
const LEADING_WORDS: &str =
    r"^[ \t]*(?:(?:extern|static|inline|virtual|explicit|friend|constexpr|template *<.*>) +)*";

fn pattern(source: &str) -> Regex {
    let source = source
        .replace("<macro>", MACRO)
        .replace("<arguments>", ARGUMENTS)
        .replace("<leading>", LEADING_WORDS);
    Regex::new(&format!("(?m-u){source}")).expect("a valid pattern")
}

/// Macros that only mark a declaration, which derail the parser. Each pattern is a pass, since they
/// overlap.
pub fn markers(text: &str) -> Vec<Range<usize>> {
    static MARKERS: LazyLock<[Regex; 9]> = LazyLock::new(|| {
        [
            // class API Shop {
            r"\b(?:class|struct) +(<macro>(?:<arguments>)?) +(?:[A-Za-z]\w*\s*(?:final|[:{]))",
            r"\bclass +([A-Z]{3,}) +[A-Z][a-z]\w*\s*(?:final|[:{])",
            // MY_API void open(
            concat!(
                r"<leading>(_*[A-Z]+_(?:[A-Z0-9]+_)*",
                r"(?:API|EXPORT|EXTERN|PUBLIC|INLINE|CONSTEXPR\d*|NODISCARD))\s+[A-Za-z_]",
            ),
            // ANY_MARK Till* open(
            r"<leading>(<macro>) +(?:[a-zA-Z_][\w:<>]*[ *&]+)+[a-zA-Z_][\w:]*[a-z]\w*\(",
            // int count GUARDED_BY(lock);
            concat!(
                r"[\w)]\s+((?:[A-Z]+_)*",
                r"(?:GUARDED_BY|LOCKS?_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)<arguments>)",
            ),
            // void open() NO_THROW;
            r"^[ \t]*[A-Za-z_~][\w:<>*&~ ]*<arguments>(?: +const)? +(<macro>)(?: *;|\s*\{| *= *0)",
            // int WINAPI open(
            concat!(
                r"\w[ *]+(__init|__exit|__user|__cdecl|__stdcall",
                r"|WINAPI|WSAAPI|NTAPI|APIENTRY|CALLBACK",
                r"|[A-Z]+_?CALL|[A-Z]+_CDECL) +\w",
            ),
            // A line that opens or closes something.
            concat!(
                r"^[ \t]*([A-Z_]*",
                r"(?:(?:BEGIN|END)_(?:[A-Z]+_)*(?:NAMESPACE|DECLS|EXPORT|EXTERN_C)",
                r"|(?:NAMESPACE|EXTERN_C)_(?:BEGIN|END))\w*",
                r"|Q_OBJECT|Q_GADGET|Q_PROPERTY<arguments>|(?:signals|Q_SIGNALS):)",
                r"[ \t\r]*$",
            ),
            // public slots:
            r"^[ \t]*(?:public|protected|private) +(slots|Q_SLOTS) *:",
        ]
        .map(pattern)
    });
    let found = MARKERS
        .iter()
        .flat_map(|marker| marker.captures_iter(text.as_bytes()));
    found
        .filter_map(|found| Some(found.get(1)?.range()))
        .filter(|span| !text[..span.start].trim_end().ends_with("define"))
        .collect()
}

/// The settings in `kernel<<<blocks, threads>>>(`, and the marks around an Objective-C header.
pub fn launches_and_regions(text: &str) -> Vec<Range<usize>> {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(<<<[^;]*?>>>)\s*\(|^(NS_[A-Z_]+_(?:BEGIN|END))\b"));
    if !text.contains("<<<") && !text.contains("\nNS_") {
        return Vec::new();
    }
    let found = MARKS.captures_iter(text.as_bytes());
    found
        .filter_map(|it| Some(it.get(1).or(it.get(2))?.range()))
        .collect()
}

/// The macro, for a function that goes by its arguments.
pub fn heading_macro(symbol: &Symbol, _all: &[Symbol], text: &str) -> Option<String> {
    let head = text.get(symbol.header.start as usize..symbol.name_end as usize)?;
    let is_a_macro = is_macro_name(head) && crate::text::words(head).eq([head]);
    (is_a_macro && symbol.kind.is_callable() && symbol.name() != head).then(|| head.to_owned())
}

fn is_macro_name(name: &str) -> bool {
    name.len() > 3 && !name.contains(char::is_lowercase)
}

/// A function that a macro heads, as in `TEST(Suite, Name)`, goes by the macro's arguments.
pub fn name_by_arguments(text: &str, facts: &mut Facts) {
    for symbol in facts
        .symbols
        .iter_mut()
        .filter(|it| it.kind.is_callable() && it.kind != Kind::Macro)
    {
        let name = symbol.name();
        let header = text.get(symbol.header.start as usize..symbol.header.end as usize);
        let arguments = header.and_then(|it| {
            it.strip_prefix(name)?
                .trim()
                .strip_prefix('(')?
                .strip_suffix(')')
        });
        let is_macro = is_macro_name(name) && symbol.has_body && symbol.kind != Kind::Constructor;
        let Some(arguments) = arguments.filter(|_| is_macro) else {
            continue;
        };
        let is_name = |it: &&str| crate::text::words(it).eq([*it]);
        let parts = if name.contains("TEST") { 2 } else { 1 };
        let names: Vec<&str> = arguments
            .split(',')
            .map(str::trim)
            .take(parts)
            .take_while(is_name)
            .collect();
        if !names.is_empty() {
            symbol.qualified = names.join(".");
        }
    }
}

/// The grammar leaves a macro's body as text.
pub fn read_calls_in_bodies(text: &str, facts: &mut Facts) {
    for (symbol, number) in facts.symbols.iter().zip(0..) {
        if symbol.kind == Kind::Macro {
            read_body(symbol, number, text, &mut facts.calls);
        }
    }
    facts.calls.sort_by_key(|call| call.line);
}

fn read_body(symbol: &Symbol, number: u32, text: &str, calls: &mut Vec<Call>) {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|(?:\.|->|::|## *)\w+|([A-Za-z_]\w*) *\("#)
    });
    let after_name = text.get(symbol.name_end as usize..symbol.bytes.end as usize);
    let Some((parameters, body)) = after_name.and_then(|it| it.split_once(')')) else {
        return;
    };
    let first_line = symbol.first_line + parameters.matches('\n').count() as u32;
    for (code, line) in body.lines().zip(first_line..) {
        for found in CALL.captures_iter(code.as_bytes()) {
            let Some(name) = found.get(1).and_then(|name| code.get(name.range())) else {
                continue;
            };
            let is_keyword = matches!(
                name,
                "if" | "for" | "while" | "switch" | "return" | "sizeof"
            );
            if !is_keyword && !parameters.split(['(', ',', ' ']).any(|it| it == name) {
                calls.push(Call {
                    within: Some(number),
                    ..Call::plain(name, Usage::Call, line)
                });
            }
        }
    }
}
