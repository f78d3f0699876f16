//! Elixir. Modules are known everywhere by their full names, which `alias` and `import` shorten.

mod words;

use tree_sitter::Node;

use super::{
    Binds, Facts, Grammar, Import, Reach, Symbol, TokenRules, Usage, field_text, named_children,
    node_text,
};
use crate::repo::RepoPath;

const MAX_NESTING: usize = 24;
const TYPE_ATTRIBUTES: [&str; 4] = ["@spec ", "@type", "@opaque ", "@callback "];

pub const ELIXIR: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    body_kinds: &["keywords"],
    read_import,
    finish,
    token_rules: TokenRules {
        statement_endings: &["call", "_operator"],
        ..TokenRules::literals(&[
            "string",
            "charlist",
            "sigil",
            "quoted_atom",
            "quoted_keyword",
        ])
    },
    self_words: &["__MODULE__"],
    super_word: None,
    reach: Reach::Package,
    open_types: true,
    imports_by_naming: true,
    implicit_self: true,
    names_functions: false,
    scopes_are_local: true,
    macros_pass_on_imports: true,
    ..Grammar::new(
        "elixir",
        || tree_sitter_elixir::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

fn finish(_path: &RepoPath, text: &str, facts: &mut Facts) {
    join_clauses(facts);
    // A type is written like a call.
    let type_lines: Vec<bool> = text.lines().map(states_a_type).collect();
    facts.calls.retain(|call| {
        call.usage != Usage::Call || type_lines.get(call.line as usize - 1) != Some(&true)
    });
}

fn states_a_type(line: &str) -> bool {
    let line = line.trim_start();
    TYPE_ATTRIBUTES
        .iter()
        .any(|attribute| line.starts_with(attribute))
}

/// Makes one symbol of the clauses of a function that follow each other.
fn join_clauses(facts: &mut Facts) {
    let mut joined: Vec<Symbol> = Vec::new();
    let mut numbers = Vec::new();
    for symbol in facts.symbols.drain(..) {
        match joined.last_mut() {
            Some(first) if first.qualified == symbol.qualified && symbol.kind.is_callable() => {
                first.last_line = symbol.last_line;
                first.bytes.end = symbol.bytes.end;
                first.is_private &= symbol.is_private;
            }
            _ => joined.push(symbol),
        }
        numbers.push(joined.len() as u32 - 1);
    }
    facts.symbols = joined;
    renumber(facts, &numbers);
}

/// Replaces each reference to a symbol with that symbol's entry in `numbers`.
fn renumber(facts: &mut Facts, numbers: &[u32]) {
    let functions = facts.symbols.iter_mut().map(|it| &mut it.local_to);
    let calls = facts.calls.iter_mut().map(|it| &mut it.within);
    let triggers = facts.triggers.iter_mut().map(|it| &mut it.within);
    let handovers = facts.handovers.iter_mut().map(|it| &mut it.within);
    for number in functions
        .chain(calls)
        .chain(triggers)
        .chain(handovers)
        .flatten()
    {
        *number = numbers[*number as usize];
    }
}

fn read_import(call: Node, text: &str) -> Vec<Import> {
    // A Phoenix router's `scope "/", ShopWeb` lets its routes leave that name out.
    if call.kind() == "alias" {
        return vec![Import::new(node_text(call, text), &[], Binds::Everything)];
    }
    let word = field_text(call, "target", text);
    let arguments = arguments(call);
    let Some(&module) = arguments.first() else {
        return Vec::new();
    };
    let written = match node_text(module, text).strip_prefix("__MODULE__") {
        Some(rest) => enclosing_module(call, text) + rest,
        None => node_text(module, text).to_owned(),
    };
    let renamed = arguments
        .get(1)
        .and_then(|&options| node_text(options, text).strip_prefix("as:"))
        .map(str::trim);
    let (prefix, names) = written.split_once('{').unwrap_or(("", &written));
    let mut imports = Vec::new();
    for name in names.split([',', '}']).map(str::trim) {
        if name.is_empty() {
            continue;
        }
        let path = format!("{prefix}{name}");
        let binds = match (word, renamed) {
            (Some("alias" | "require"), Some(name)) => Binds::Name(name.to_owned()),
            (Some("alias"), None) => Binds::Name(Symbol::last_name(&path).to_owned()),
            (Some("require"), None) => Binds::Nothing,
            _ => Binds::Everything,
        };
        imports.push(Import::new(&path, &[], binds));
    }
    imports
}

fn arguments(call: Node) -> Vec<Node> {
    call.named_child(1).map(named_children).unwrap_or_default()
}

fn enclosing_module(node: Node, text: &str) -> String {
    let around = std::iter::successors(node.parent(), Node::parent).take(MAX_NESTING);
    let modules = around.filter(|&outer| field_text(outer, "target", text) == Some("defmodule"));
    let names = modules.filter_map(|module| Some(node_text(*arguments(module).first()?, text)));
    names.fold(String::new(), |inner, outer| Symbol::join(outer, &inner))
}
