//! Elixir. Modules are known everywhere by their full names, which `alias` and `import` shorten.

use tree_sitter::Node;

use super::{Binds, Grammar, Import, Reach, TokenRules, field_text, named_children, node_text};

pub const ELIXIR: Grammar = Grammar {
    read_import,
    token_rules: TokenRules {
        statement_endings: &["call", "_operator"],
        ..TokenRules::literals(&["string", "charlist", "sigil", "quoted_atom", "quoted_keyword"])
    },
    self_words: &["__MODULE__"],
    super_word: None,
    reach: Reach::Package,
    open_types: true,
    imports_by_naming: true,
    implicit_self: true,
    ..Grammar::new("elixir", || tree_sitter_elixir::LANGUAGE.into(), &[include_str!("facts.scm")])
};

fn read_import(call: Node, text: &str) -> Vec<Import> {
    let arguments = call.named_child(1).map(named_children).unwrap_or_default();
    let Some(written) = arguments.first().map(|&first| node_text(first, text)) else { return Vec::new() };
    // Within a module, the modules nested in it are in scope by their own names.
    let written = written.trim_start_matches("__MODULE__.");
    let renamed = arguments.get(1).and_then(|&options| node_text(options, text).strip_prefix("as:")).map(str::trim);
    let (prefix, names) = written.split_once('{').unwrap_or(("", written));
    let paths =
        names.split([',', '}']).map(str::trim).filter(|name| !name.is_empty()).map(|name| format!("{prefix}{name}"));
    let import = |path: String| match field_text(call, "target", text) {
        Some("alias") => Import::dotted(&path, renamed),
        Some("require") if renamed.is_some() => Import::dotted(&path, renamed),
        Some("require") => Import::new(&path, &[], Binds::Nothing),
        _ => Import::new(&path, &[], Binds::Everything),
    };
    paths.map(import).collect()
}
