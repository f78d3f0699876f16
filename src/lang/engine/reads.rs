//! The names that a file uses without calling them, and those that it binds itself.

use std::collections::BTreeSet;

use compact_str::CompactString;
use foldhash::HashSet;

use super::context::ContextReader;
use super::scopes::Nest;
use super::syntax::ItemId;
use crate::lang::{Read, Usage, Value};

const ASSIGNMENTS: [&str; 5] = ["=", "+=", "-=", "|=", "||="];
/// How the kinds of the statements start that do nothing but import. Others that a query captures
/// as imports hold code too.
const IMPORT_KINDS: [&str; 4] = ["import", "use_", "using_", "namespace_use"];

impl ContextReader<'_> {
    pub fn reads(&self) -> (Vec<Read>, Vec<CompactString>) {
        let syntax = self.file.syntax;
        let found = self.file.found;
        let calls = found
            .uses
            .iter()
            .filter(|(_, usage)| **usage == Usage::Call);
        let called: HashSet<usize> = calls
            .map(|(&it, _)| syntax.tokens_of(it).end.wrapping_sub(1))
            .collect();
        let imports = self.import_statements();
        let variables = found.variables.values().map(|it| syntax.text_of(it.name));
        let mut bound: BTreeSet<&str> = variables
            .map(|it| it.trim_start_matches(['$', '@']))
            .collect();
        let mut reads = Vec::new();
        for token in self.names().filter(|it| !called.contains(it)) {
            let item = syntax.item_of(token);
            if imports.around(item).next().is_some() {
                bound.insert(syntax.word(token));
                continue;
            }
            let (name, on) = self.name_at(token);
            if on.is_some() || self.is_free(token) {
                reads.push(Read {
                    name: name.into(),
                    on,
                    line: syntax.line(item),
                    within: self.evaluator.scopes.symbol(item),
                    is_assigned: ASSIGNMENTS.contains(&syntax.word(token + 1)),
                });
            }
        }
        reads.extend(self.shorthands());
        reads.dedup();
        (reads, bound.into_iter().map(CompactString::from).collect())
    }

    /// In `{ total }`, one name both declares something and reads a variable or a member.
    fn shorthands(&self) -> Vec<Read> {
        let syntax = self.file.syntax;
        let mut reads = Vec::new();
        for variable in self.file.found.variables.values() {
            let item = variable.name;
            let name = syntax.text_of(item);
            let on = match variable.from {
                _ if !syntax.node_kind(item).starts_with("shorthand") => continue,
                Some(owner) => Some(self.evaluator.value(syntax.tokens_of(owner))),
                None if variable.value != Some(item) => Some(Value::unknown("")),
                None if self.evaluator.bindings.is_local(name, item) => continue,
                None => None,
            };
            let scopes = self.evaluator.scopes;
            reads.push(Read {
                name: name.into(),
                on,
                line: syntax.line(item),
                within: scopes.symbol(item),
                is_assigned: false,
            });
        }
        reads
    }

    fn import_statements(&self) -> Nest<ItemId> {
        let syntax = self.file.syntax;
        let mut statements = Nest::new();
        for &item in &self.file.found.imports {
            if IMPORT_KINDS
                .iter()
                .any(|it| syntax.node_kind(item).starts_with(it))
            {
                statements.push(item..syntax.after(item), item);
            }
        }
        statements
    }
}
