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
    let is_type = |line: &str| {
        TYPE_ATTRIBUTES
            .iter()
            .any(|attribute| line.trim_start().starts_with(attribute))
    };
    let type_lines: Vec<bool> = text.lines().map(is_type).collect();
    facts.calls.retain(|call| {
        call.usage != Usage::Call || type_lines.get(call.line as usize - 1) != Some(&true)
    });
}

/// Makes one symbol of the clauses of a function that follow each other.
fn join_clauses(facts: &mut Facts) {
    let (mut joined, mut numbers) = (Vec::<Symbol>::new(), Vec::new());
    for symbol in facts.symbols.drain(..) {
        match joined
            .last_mut()
            .filter(|last| last.qualified == symbol.qualified && symbol.kind.is_callable())
        {
            Some(first) => {
                (first.last_line, first.bytes.end) = (symbol.last_line, symbol.bytes.end);
                first.is_private &= symbol.is_private;
            }
            None => joined.push(symbol),
        }
        numbers.push(joined.len() as u32 - 1);
    }
    let functions = joined.iter_mut().map(|symbol| &mut symbol.local_to);
    let (calls, triggers) = (facts.calls.iter_mut(), facts.triggers.iter_mut());
    let uses = calls
        .map(|it| &mut it.within)
        .chain(triggers.map(|it| &mut it.within));
    for number in functions
        .chain(uses)
        .chain(facts.handovers.iter_mut().map(|it| &mut it.within))
        .flatten()
    {
        *number = numbers[*number as usize];
    }
    facts.symbols = joined;
}

fn read_import(call: Node, text: &str) -> Vec<Import> {
    // A Phoenix router's `scope "/", ShopWeb` lets its routes leave that name out.
    if call.kind() == "alias" {
        return vec![Import::new(node_text(call, text), &[], Binds::Everything)];
    }
    let (word, arguments) = (field_text(call, "target", text), arguments(call));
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
    let paths = names
        .split([',', '}'])
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(|name| format!("{prefix}{name}"));
    let import = |path: String| {
        let binds = match (word, renamed) {
            (Some("alias" | "require"), Some(name)) => Binds::Name(name.to_owned()),
            (Some("alias"), None) => Binds::Name(Symbol::last_name(&path).to_owned()),
            (Some("require"), None) => Binds::Nothing,
            _ => Binds::Everything,
        };
        Import::new(&path, &[], binds)
    };
    paths.map(import).collect()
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
