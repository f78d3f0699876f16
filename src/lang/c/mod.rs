//! C and C++. A name that is not `static` is known to the whole program, so a call reaches both its
//! prototype and its definition, whichever headers lie between.

mod includes;

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::grammar::blanked;
use super::{Binds, Facts, Grammar, Import, Kind, Reach, TokenRules, field_text, node_text};
use crate::repo::RepoPath;

const SHARED_QUERY: &str = include_str!("facts.scm");

pub const C: Grammar = Grammar {
    self_words: &[],
    implicit_self: false,
    overloads: false,
    ..dialect(|| tree_sitter_c::LANGUAGE.into(), &[SHARED_QUERY])
};
pub const CPP: Grammar = dialect(|| tree_sitter_cpp::LANGUAGE.into(), &[SHARED_QUERY, include_str!("cpp.scm")]);

const fn dialect(parser: fn() -> tree_sitter::Language, queries: &'static [&'static str]) -> Grammar {
    Grammar {
        mask: without_marker_macros,
        read_import,
        finish: hide_static_names,
        new_resolver: |files| Box::new(includes::Includes::new(files)),
        token_rules: TokenRules {
            // A blank after a macro's name decides whether it takes arguments.
            statement_endings: &["preproc_params", "preproc_def", "preproc_function_def"],
            ..TokenRules::literals(&["string_literal", "raw_string_literal", "char_literal", "preproc_arg"])
        },
        separators: &[".", "->", "::"],
        super_word: None,
        reach: Reach::OuterPackages,
        open_types: true,
        imports_by_naming: false,
        ..Grammar::with_classes("c", parser, queries)
    }
}

/// Headers of both languages end in `.h`.
pub fn is_cpp(header: &str) -> bool {
    let starts = ["class ", "namespace ", "template <", "template<", "public:", "using "];
    header.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
        || header.contains("std::")
}

/// Macros that only mark a declaration, as in `class API Shop` and `void f() LOCKED(m);`, derail the parser.
fn without_marker_macros(text: &str) -> Option<String> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r"(?:class|struct) +([A-Z][A-Z0-9]*_[A-Z0-9_]+) +\w+\s*(?:final|[:{])",
            r"^[ \t]*(?:extern +|static +)?([A-Z][A-Z0-9]*_(?:[A-Z0-9]+_)*(?:API|EXPORT|EXTERN|PUBLIC|INLINE))\s+[A-Za-z_]",
            r"[\w)] ((?:[A-Z]+_)*(?:GUARDED_BY|LOCKS?_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)\([^()\n]*\))",
            r"^(?:static|extern)? *\w+ +\**(__init|__exit|__user|__cdecl|__stdcall|WINAPI|CALLBACK) ",
        ];
        Regex::new(&format!("(?m-u){}", patterns.join("|").replace("[^()\\n]", "[ -'*-~]"))).expect("a valid pattern")
    });
    blanked(text, MARKER.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())))
}

fn read_import(node: Node, text: &str) -> Vec<Import> {
    if let Some(path) = field_text(node, "path", text) {
        return vec![Import::new(path.trim_matches('"'), &[], Binds::Nothing)];
    }
    let written = node_text(node, text).replace("::", ".");
    let words: Vec<&str> =
        written.split([' ', ';', '=']).map(|it| it.trim_matches('.')).filter(|it| !it.is_empty()).collect();
    match words[..] {
        ["using", "namespace", path] => vec![Import::new(path, &[], Binds::Everything)],
        ["using", path] => vec![Import::dotted(path, None)],
        ["namespace", alias, path] => vec![Import::dotted(path, Some(alias))],
        _ => Vec::new(),
    }
}

/// What a header declares belongs to every file that includes it. Elsewhere, only some functions and variables do.
fn hide_static_names(path: &RepoPath, text: &str, facts: &mut Facts) {
    if !matches!(path.extension(), "c" | "cpp" | "cc" | "cxx" | "c++" | "cu") {
        return;
    }
    for symbol in facts.symbols.iter_mut().filter(|symbol| symbol.owner().is_none()) {
        let before_name = text.get(symbol.bytes.start as usize..symbol.name_end as usize).unwrap_or_default();
        symbol.is_private |= !matches!(symbol.kind, Kind::Function | Kind::Variable)
            || before_name.split_whitespace().any(|word| word == "static");
    }
}
