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
    directives: &["@diagnostic", "luacheck:"],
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
    for method in &mut facts.symbols {
        if method.kind == Kind::Method
            && method.returns.is_none()
            && matches!(method.name(), "new" | "create")
            && method.source(text).contains("setmetatable")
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
    let Some(name) = assigned_name(holder) else {
        return Some(Import::in_place(module));
    };
    let binds = Binds::Name(node_text(name, text).to_owned());
    Some(Import::new(module, member.as_slice(), binds))
}

/// The first name that a list of values is assigned to.
fn assigned_name(values: Node) -> Option<Node> {
    let statement = values.parent()?;
    if statement.kind() != "assignment_statement" {
        return None;
    }
    let name = statement.named_child(0)?.named_child(0)?;
    (name.kind() == "identifier").then_some(name)
}

struct Roots<'a> {
    files: &'a dyn Files,
}

impl Resolver for Roots<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let path = name.replace('.', "/");
        let layouts = [format!("{path}.lua"), format!("{path}/init.lua")];
        for root in ["lua/", "src/", "lib/", ""] {
            for layout in &layouts {
                if let Some(file) = self.files.nearest(importer, &format!("{root}{layout}")) {
                    return Some(Module::File(file));
                }
            }
        }
        if !path.contains('/') {
            return None;
        }
        layouts
            .iter()
            .find_map(|layout| self.files.only_ending_with(importer, layout))
            .map(Module::File)
    }
}
