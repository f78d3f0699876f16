//! Turns what a query captured into the facts of one file.

use foldhash::HashSet;
use tree_sitter::Tree;

use super::bindings::Bindings;
use super::callbacks::Callbacks;
use super::captures::{Captures, Definition};
use super::context::ContextReader;
use super::expressions::Evaluator;
use super::header::parameter_type;
use super::query::FactsQuery;
use super::scopes::{LexicalScope, Nest, Scopes};
use super::syntax::{ItemId, Syntax};
use super::type_parameters::TypeParameters;
use crate::lang::{Base, Binds, Facts, Grammar, Import, Kind, Symbol, Value};

/// A longer name is an expression, or damage from a syntax error.
pub const MAX_NAME_BYTES: usize = 200;
/// How many names one statement may take from an import.
const NEAR_VARIABLES: usize = 64;
/// Parts of the node kinds that grammars give to functions.
const FUNCTION_KINDS: [&str; 3] = ["function", "lambda", "closure"];

pub fn facts(grammar: &Grammar, query: &FactsQuery, tree: &Tree, text: &str) -> Facts {
    let read_more = |it: &ContextReader| (it.reads(), it.web_facts());
    let (facts, ((reads, bound_names), web)) = facts_and(grammar, query, tree, text, read_more);
    Facts {
        web,
        reads,
        bound_names,
        ..facts
    }
}

/// The facts, and what `read_more` finds while the scopes and variables are at hand.
pub fn facts_and<T>(
    grammar: &Grammar,
    query: &FactsQuery,
    tree: &Tree,
    text: &str,
    read_more: impl FnOnce(&ContextReader) -> T,
) -> (Facts, T) {
    let whole: Vec<u16> = grammar
        .whole_tokens
        .iter()
        .map(|kind| tree.language().id_for_node_kind(kind, true))
        .collect();
    let syntax = &Syntax::new(tree, text, &whole, &grammar.token_rules);
    let found = &Captures::collect(query, syntax);
    let mut blocks = Nest::new();
    for &block in &found.blocks {
        blocks.push(block..syntax.after(block), block);
    }

    let mut file = Extraction {
        syntax,
        grammar,
        found,
        facts: Facts::default(),
        defined: Vec::new(),
    };
    let packages = file.read_packages();
    let scopes = &file.read_symbols(&packages, &blocks);
    let mut not_variables = file.read_imports(scopes);
    file.import_extensions();
    for (&name, definition) in &found.definitions {
        let is_code = definition.kind.is_some_and(|kind| !kind.is_value());
        if is_code && !found.ignored.contains(&name) {
            not_variables.insert(name);
        }
    }

    let mut evaluator = Evaluator {
        syntax,
        grammar,
        scopes,
        closures: &found.closures,
        type_parameters: TypeParameters::new(syntax, scopes, &found.type_parameters),
        bindings: Bindings::default(),
    };
    file.facts.variables = evaluator.bind(found, &blocks, &not_variables);
    file.read_results(&evaluator, &blocks);
    file.read_parameter_types(&evaluator);
    file.read_bases(&evaluator);
    file.read_uses(&evaluator);
    let callbacks = Callbacks::read(&evaluator, found);
    let more = read_more(&ContextReader {
        file: &file,
        evaluator: &evaluator,
        blocks: &blocks,
    });
    let facts = Facts {
        handovers: callbacks.handovers,
        triggers: callbacks.triggers,
        ..file.facts
    };
    (facts, more)
}

/// The facts of one file while they are gathered.
pub struct Extraction<'a> {
    pub syntax: &'a Syntax<'a>,
    pub grammar: &'a Grammar,
    pub found: &'a Captures,
    pub facts: Facts,
    /// What each symbol was made from.
    pub defined: Vec<&'a Definition>,
}

impl Extraction<'_> {
    /// `None` for a scope that is no symbol.
    pub fn kind_of(&self, scope: &LexicalScope) -> Option<Kind> {
        Some(self.facts.symbols[scope.symbol? as usize].kind)
    }

    /// Returns the variables that only hold an import, as in `const a = require("a")`.
    fn read_imports(&mut self, scopes: &Scopes) -> HashSet<ItemId> {
        let syntax = self.syntax;
        let mut holders = HashSet::default();
        for &item in &self.found.imports {
            let scope = scopes
                .around(item)
                .find(|it| it.item != item && !self.kind_of(it).is_some_and(Kind::is_value));
            let scope = scope.map_or("", |scope| &scope.qualified);
            for import in (self.grammar.read_import)(syntax.items[item].node, syntax.text) {
                holders.extend(self.variable_holding(&import, item));
                self.facts.imports.push(Import {
                    scope: scope.to_owned(),
                    ..import
                });
            }
        }
        holders
    }

    /// The variable that the statement at `item` declares under the name that it imports.
    fn variable_holding(&self, import: &Import, item: ItemId) -> Option<ItemId> {
        let syntax = self.syntax;
        let variables = &self.found.variables;
        let before = variables.range(..item).rev().take(NEAR_VARIABLES);
        let inside = variables
            .range(item..syntax.after(item))
            .take(NEAR_VARIABLES);
        for (_, variable) in before.chain(inside) {
            let is_its_own = match variable.binding {
                Some(binding) => binding <= item && item < syntax.after(binding),
                None => variable.name > item,
            };
            if is_its_own && import.binds.name() == Some(syntax.text_of(variable.name)) {
                return Some(variable.name);
            }
        }
        None
    }

    /// An extension function counts as imported into the type that it extends.
    fn import_extensions(&mut self) {
        for (symbol, definition) in self.facts.symbols.iter().zip(&self.defined) {
            let Some(extended) = definition.extends.and_then(|it| self.name_at(it)) else {
                continue;
            };
            let member = format!("{}.{}", Symbol::last_name(&extended), symbol.name());
            let path: Vec<&str> = symbol.qualified.split('.').collect();
            let import = Import::new("", &path, Binds::Name(member));
            self.facts.imports.push(import);
        }
    }

    /// What each function returns: its declared type, or else the first thing it returns that is
    /// known.
    fn read_results(&mut self, evaluator: &Evaluator, blocks: &Nest<ItemId>) {
        let syntax = self.syntax;
        for (symbol, definition) in self.facts.symbols.iter_mut().zip(&self.defined) {
            let declared = definition
                .returns
                .map(|it| evaluator.written_type(syntax.tokens_of(it)));
            symbol.returns = declared.filter(Value::is_known);
        }
        for &item in &self.found.returned {
            let Some(function) = evaluator.scopes.function(item) else {
                continue;
            };
            let definition = self.defined[function as usize];
            let symbol = &mut self.facts.symbols[function as usize];
            if symbol.returns.is_some() || definition.returns.is_some() {
                continue;
            }
            let mut around = blocks.around(item);
            if !around.any(|&block| is_closure_in(syntax, block, definition)) {
                let value = evaluator.value(syntax.tokens_of(item));
                symbol.returns = value.is_known().then_some(value);
            }
        }
    }

    fn read_parameter_types(&mut self, evaluator: &Evaluator) {
        for (symbol, definition) in self.facts.symbols.iter_mut().zip(&self.defined) {
            let Some(arity) = &mut symbol.arity else {
                continue;
            };
            let mut types = Vec::new();
            for (_, variable) in self.found.variables.range(definition.item..) {
                if self.syntax.bytes(variable.name).end > symbol.header.end as usize {
                    break;
                }
                types.push(variable.declared.map(|it| parameter_type(evaluator, it)));
            }
            arity.set_types(&types);
        }
    }

    fn read_bases(&mut self, evaluator: &Evaluator) {
        for &item in &self.found.bases {
            if let Some(owner) = evaluator.scopes.own_type(item) {
                self.add_base(owner, item, evaluator);
            }
        }
        for &item in &self.found.implemented {
            if let Some(owner) = evaluator.scopes.object_holder(item) {
                self.add_base(owner, item, evaluator);
            }
        }
    }

    fn add_base(&mut self, owner: &str, item: ItemId, evaluator: &Evaluator) {
        let base = evaluator.written_type(self.syntax.tokens_of(item));
        if base.is_known() {
            self.facts.bases.push(Base {
                of: owner.to_owned(),
                base,
                line: self.syntax.line(item),
            });
        }
    }
}

/// A closure's result is not the function's, unless the function is that closure given a name.
fn is_closure_in(syntax: &Syntax, block: ItemId, function: &Definition) -> bool {
    let kind = syntax.node_kind(block);
    FUNCTION_KINDS.iter().any(|word| kind.contains(word))
        && !kind.ends_with("body")
        && syntax.after(block) < syntax.after(function.item)
}
