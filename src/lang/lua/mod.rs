//! Lua. A module is the table that its file returns, and `require` finds it under any source root.

mod words;

use tree_sitter::Node;

use super::engine::{Gives, Syntax, Tokens};
use super::{
    Binds, Facts, Files, Grammar, Import, Kind, Module, Reach, Resolver, TokenRules, Value,
    field_text, node_text,
};
use crate::repo::RepoPath;

pub const LUA: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    read_helper_call: read_setmetatable,
    entry_points: &["init"],
    default_export: Some("default"),
    read_import,
    finish,
    new_resolver: |files| Box::new(Roots { files }),
    token_rules: TokenRules {
        either_quote: true,
        ..TokenRules::literals(&["string"])
    },
    separators: &[".", ":"],
    self_words: &["self"],
    super_word: None,
    reach: Reach::Loaded,
    ..Grammar::new(
        "lua",
        || tree_sitter_lua::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

/// A table has the members of its metatable, or of what that gives as `__index`.
fn read_setmetatable(syntax: &Syntax, name: &str, arguments: Tokens) -> Option<Gives> {
    if name != "setmetatable" {
        return None;
    }
    let metatable = syntax.parts(arguments, &[","]).nth(1)?;
    let mut entries = syntax.parts(metatable.start + 1..metatable.end - 1, &[","]);
    let index = entries.find(|entry| syntax.word(entry.start) == "__index");
    Some(Gives::Value(
        index.map_or(metatable, |entry| entry.start + 2..entry.end),
    ))
}

/// A constructor often sets the metatable in one statement and returns the table in another.
fn finish(_path: &RepoPath, text: &str, facts: &mut Facts) {
    for method in facts
        .symbols
        .iter_mut()
        .filter(|it| it.kind == Kind::Method && it.returns.is_none())
    {
        if matches!(method.name(), "new" | "create") && method.source(text).contains("setmetatable")
        {
            method.returns = method.owner().map(Value::own);
        }
    }
}

fn read_import(node: Node, text: &str) -> Vec<Import> {
    if node.kind() == "identifier" {
        let returned = [node_text(node, text)];
        return vec![
            Import::new("", &returned, Binds::Everything),
            Import::new("", &returned, Binds::Name("default".to_owned())),
        ];
    }
    required(node, text).into_iter().collect()
}

fn required(call: Node, text: &str) -> Option<Import> {
    let argument = call.child_by_field_name("arguments")?.named_child(0)?;
    let module = field_text(argument, "content", text)?;
    let mut holder = call.parent()?;
    let member = field_text(holder, "field", text);
    if member.is_some() {
        holder = holder.parent()?;
    }
    let names = holder
        .parent()
        .filter(|it| it.kind() == "assignment_statement")
        .and_then(|it| it.named_child(0));
    Some(
        match names
            .and_then(|names| names.named_child(0))
            .filter(|name| name.kind() == "identifier")
        {
            Some(name) => Import::new(
                module,
                member.as_slice(),
                Binds::Name(node_text(name, text).to_owned()),
            ),
            None => Import::in_place(module),
        },
    )
}

struct Roots<'a> {
    files: &'a dyn Files,
}

impl Resolver for Roots<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let path = name.replace('.', "/");
        let layouts = [format!("{path}.lua"), format!("{path}/init.lua")];
        let rooted = ["lua/", "src/", "lib/", ""]
            .into_iter()
            .flat_map(|root| layouts.iter().map(move |it| format!("{root}{it}")));
        let found = rooted
            .flat_map(|layout| self.files.upwards(importer, &layout))
            .next();
        let anywhere = || {
            layouts
                .iter()
                .find_map(|layout| self.files.only_ending_with(importer, layout))
        };
        found
            .or_else(|| path.contains('/').then(anywhere)?)
            .map(Module::File)
    }
}
