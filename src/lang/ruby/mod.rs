//! Ruby. Constants are known everywhere, as they are once loaded, and a class may be opened in many
//! files.

mod erb;
mod rails;
mod routes;
mod routing;
mod singleton_methods;
mod words;

use tree_sitter::Node;

use super::{
    Binds, Call, Facts, Files, Grammar, Import, Module, Reach, Resolver, TokenRules, field_text,
    named_children, node_text,
};
use crate::repo::RepoPath;
pub use rails::rendered;

const MAX_LINE_BYTES: usize = 1000;

pub const RUBY: Grammar = Grammar {
    mixins: &[
        "include",
        "prepend",
        "extend",
        "before_action",
        "around_action",
        "after_action",
        "skip_before_action",
    ],
    directives: &[
        "frozen_string_literal:",
        "encoding:",
        "coding:",
        "shareable_constant_value:",
        "typed:",
        "rubocop:",
    ],
    vocabulary: &words::VOCABULARY,
    routing: &routing::ROUTING,
    other_names: |name| Vec::from_iter(name.strip_suffix('=').map(|it| format!(".{it} ="))),
    constructor_names: &["initialize"],
    sigils: &['$', '@', ':'],
    is_too_tangled: super::scanner_limits::ruby,
    read_import,
    finish,
    new_resolver: |files| Box::new(LoadPath { files }),
    token_rules: TokenRules {
        statement_endings: &["call", "assignment", "return", "_modifier", "binary"],
        ..TokenRules::literals(&[
            "string",
            "regex",
            "heredoc_body",
            "subshell",
            "delimited_symbol",
        ])
    },
    separators: &[".", "&.", "::"],
    self_words: &["self"],
    reach: Reach::Package,
    open_types: true,
    imports_by_naming: true,
    implicit_self: true,
    overloads: true,
    names_functions: false,
    calls_without_brackets: true,
    owners_open_no_scope: true,
    ..Grammar::new(
        "ruby",
        || tree_sitter_ruby::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

pub const ERB: Grammar = Grammar {
    mask: erb::code,
    entry_points: &["index"],
    ..RUBY
};

fn finish(path: &RepoPath, text: &str, facts: &mut Facts) {
    singleton_methods::tell_apart(text, facts);
    add_setter_calls(text, facts);
    rails::finish(path, text, facts);
}

/// `shop.name = x` calls `name=`. The call of `name` stays, since that is all that `attr_accessor`
/// shows.
fn add_setter_calls(text: &str, facts: &mut Facts) {
    let lines: Vec<&str> = text.lines().collect();
    let mut setters = Vec::new();
    for call in &facts.calls {
        if call.on.is_some()
            && let Some(line) = lines.get(call.line as usize - 1)
            && line.len() < MAX_LINE_BYTES
            && line.contains(&format!(".{} = ", call.name))
        {
            setters.push(Call {
                name: format!("{}=", call.name),
                ..call.clone()
            });
        }
    }
    facts.calls.extend(setters);
}

fn read_import(call: Node, text: &str) -> Vec<Import> {
    let arguments = call
        .child_by_field_name("arguments")
        .map(named_children)
        .unwrap_or_default();
    let path = arguments
        .last()
        .filter(|last| last.kind() == "string" && last.named_child_count() == 1);
    let path = path.map(|&string| super::unquoted(node_text(string, text)));
    let import = match field_text(call, "method", text).unwrap_or_default() {
        "require_relative" => {
            path.map(|path| Import::new(&format!("./{path}"), &[], Binds::Nothing))
        }
        "require" | "load" | "autoload" => path.map(|path| Import::new(path, &[], Binds::Nothing)),
        method => {
            field_text(call, "arguments", text).and_then(|arguments| rails::link(method, arguments))
        }
    };
    import.into_iter().collect()
}

struct LoadPath<'a> {
    files: &'a dyn Files,
}

impl Resolver for LoadPath<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let file = format!("{}.rb", name.trim_end_matches(".rb"));
        if name.starts_with('.') {
            return self
                .files
                .existing(importer.folder(), &file)
                .map(Module::File);
        }
        let mut on_path = ["lib", "spec", "test"]
            .iter()
            .flat_map(|root| self.files.upwards(importer, &format!("{root}/{file}")));
        // The other gems of the same repository.
        on_path
            .next()
            .or_else(|| {
                self.files
                    .only_ending_with(importer, &format!("lib/{file}"))
            })
            .map(Module::File)
    }
}
