//! Turns a file's captured definitions into symbols, and into the scopes that qualify their names.

use foldhash::HashMap;

use super::captures::{Captures, Definition};
use super::extract::{Extraction, MAX_NAME_BYTES};
use super::header::header;
use super::scopes::{LexicalScope, Nest, Scopes};
use super::syntax::{ItemId, Tokens};
use crate::lang::{Kind, Meaning, Symbol};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// A definition, with what its surroundings say about it.
struct PlacedDefinition<'a, 's> {
    name: ItemId,
    definition: &'a Definition,
    written: String,
    /// It is written with its owner, as in `Shop::buy`.
    is_attached: bool,
    /// The scope that qualifies its name.
    parent: Option<&'s LexicalScope>,
    local_to: Option<u32>,
}

impl<'a> Extraction<'a> {
    /// Where each package holds, by its number among the facts.
    pub fn read_packages(&mut self) -> Nest<usize> {
        let mut nest: Nest<usize> = Nest::new();
        let mut numbers: HashMap<String, usize> = HashMap::default();
        for package in &self.found.packages {
            let Some(name) = self.name_at(package.name) else {
                continue;
            };
            let span = match package.block {
                Some(block) => block..self.syntax.after(block),
                None => package.name..ItemId::MAX,
            };
            let continues_outer = package.block.is_some() || self.grammar.chains_packages;
            let full = match nest.around(span.start).next() {
                Some(&outer) if continues_outer => format!("{}.{name}", self.facts.packages[outer]),
                _ => name,
            };
            let next_number = self.facts.packages.len();
            let number = *numbers.entry(full.clone()).or_insert(next_number);
            if number == next_number {
                self.facts.packages.push(full);
            }
            nest.push(span, number);
        }
        nest
    }

    pub fn read_symbols(&mut self, packages: &Nest<usize>, blocks: &Nest<ItemId>) -> Scopes {
        let mut scopes = Scopes::new();
        for (name, definition) in definitions_in_order(self.found) {
            let Some(placed) = self.place(name, definition, &scopes) else {
                continue;
            };
            let mut scope = self.scope_of(&placed);
            if let Some(kind) = definition.kind {
                let kind = self.refined_kind(kind, &placed, &scope);
                let item = definition.item;
                let package = packages.around(item).next();
                let is_in_a_block =
                    placed.parent.is_none() && blocks.around(item).any(|&it| it < item);
                let symbol = Symbol {
                    local_to: placed.local_to,
                    package: package.and_then(|&number| u16::try_from(number).ok()),
                    is_private: definition.is_private || is_in_a_block,
                    ..self.symbol(&placed, &scope.qualified, kind)
                };
                scope.symbol = Some(self.facts.symbols.len() as u32);
                self.facts.symbols.push(symbol);
                self.defined.push(definition);
            }
            if definition.kind.is_some_and(Kind::is_callable) {
                scope.function = scope.symbol;
            }
            let end = self.syntax.after(definition.last_item());
            scopes.push(definition.item..end, scope);
        }
        scopes
    }

    /// `None` for a definition without a usable name, and for a value that is local to a function.
    fn place<'s>(
        &self,
        name: ItemId,
        definition: &'a Definition,
        scopes: &'s Scopes,
    ) -> Option<PlacedDefinition<'a, 's>> {
        let Definition { item, kind, .. } = *definition;
        let mut parent = scopes.around(item).find(|scope| scope.item != item);
        let local_to = parent.and_then(|scope| scope.function);
        let written = self.full_name(name, definition)?;
        if local_to.is_some() && kind.is_some_and(Kind::is_value) {
            return None;
        }
        let is_attached = written.contains('.') && kind.is_some_and(Kind::is_callable);
        if is_attached && local_to.is_none() {
            parent = None;
        }
        Some(PlacedDefinition {
            name,
            definition,
            written,
            is_attached,
            parent,
            local_to,
        })
    }

    /// The scope that a definition opens, as yet without its symbol.
    fn scope_of(&self, placed: &PlacedDefinition) -> LexicalScope {
        let qualified = match placed.parent {
            Some(parent) => format!("{}.{}", parent.qualified, placed.written),
            None => placed.written.clone(),
        };
        let is_type = placed.definition.kind.is_none_or(|kind| {
            kind.is_type() || (kind == Kind::Module && self.grammar.implicit_self)
        });
        let own_type = match qualified.rsplit_once('.') {
            _ if is_type => Some(qualified.clone()),
            Some((owner, _)) if placed.is_attached => Some(owner.to_owned()),
            _ => placed.parent.and_then(|parent| parent.own_type.clone()),
        };
        LexicalScope {
            item: placed.definition.item,
            qualified,
            is_type,
            own_type,
            function: placed.local_to,
            symbol: None,
        }
    }

    /// A function in a type is a method or a constructor.
    fn refined_kind(&self, kind: Kind, placed: &PlacedDefinition, scope: &LexicalScope) -> Kind {
        let is_member = placed.is_attached || placed.parent.is_some_and(|it| self.has_methods(it));
        if kind != Kind::Function || !is_member {
            return kind;
        }
        let owner = scope.own_type.as_deref().map(Symbol::last_name);
        if self.grammar.overloads && owner == Some(Symbol::last_name(&placed.written)) {
            Kind::Constructor
        } else {
            Kind::Method
        }
    }

    fn has_methods(&self, scope: &LexicalScope) -> bool {
        scope.is_type && !matches!(self.kind_of(scope), Some(Kind::Module | Kind::Service))
    }

    /// With the owners that are written with it, as in `Shop::buy`.
    fn full_name(&self, name: ItemId, definition: &Definition) -> Option<String> {
        let written = self.name_at(name)?;
        if definition.kind.is_none() && !self.grammar.implicit_self {
            return Some(Symbol::last_name(&written).to_owned());
        }
        match definition.owner.and_then(|owner| self.name_at(owner)) {
            Some(owner) => Some(format!("{owner}.{written}")),
            None => Some(written),
        }
    }

    /// The dotted name that an item spells, without type arguments. A string may hold any text.
    pub fn name_at(&self, item: ItemId) -> Option<String> {
        let written = self.syntax.text_of(item);
        if written.len() > MAX_NAME_BYTES {
            return None;
        }
        let tokens = self.syntax.tokens_of(item);
        let name = if written.starts_with(QUOTES) {
            let text = written.trim_matches(QUOTES).replace('.', "_");
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        } else if tokens.len() <= 1 || tokens.clone().any(|it| self.names_an_operator(it)) {
            let path = written.trim_start_matches(':').replace("::", ".");
            path.split_whitespace().collect()
        } else {
            self.dotted(tokens)
        };
        (!name.is_empty()).then_some(name)
    }

    fn names_an_operator(&self, token: usize) -> bool {
        let word = self.syntax.word(token);
        self.grammar.vocabulary.has(word, Meaning::NamesAnOperator) && !self.syntax.is_name(token)
    }

    fn dotted(&self, tokens: Tokens) -> String {
        let syntax = self.syntax;
        let mut name = String::new();
        for token in syntax.top_level(tokens) {
            match syntax.word(token) {
                "." | "::" | "\\" | ":" => name.push('.'),
                word if syntax.is_name(token) || matches!(word, "~" | "=") => name.push_str(word),
                _ => {}
            }
        }
        name.trim_matches('.').to_owned()
    }

    fn symbol(&self, placed: &PlacedDefinition, qualified: &str, kind: Kind) -> Symbol {
        let syntax = self.syntax;
        let definition = placed.definition;
        let first_prefix = self.found.prefixes_of(definition.item).last();
        let first = first_prefix.unwrap_or(definition.item);
        let first_line = syntax.line(first);
        let last = syntax.items[definition.last_item()].node;
        let end = last.end_position();
        let last_line = end.row as u32 + u32::from(end.column > 0);
        let header = header(syntax, self.grammar, definition.item, placed.name, kind);
        let may_lack_a_body = self.grammar.declares_apart
            && matches!(kind, Kind::Function | Kind::Method | Kind::Constructor);
        Symbol {
            first_line,
            last_line: last_line.max(first_line),
            bytes: syntax.bytes(first).start as u32..last.end_byte() as u32,
            header: header.bytes,
            name_end: syntax.bytes(placed.name).end as u32,
            has_body: header.has_body || !may_lack_a_body,
            arity: header.arity,
            is_getter: definition.is_getter || kind == Kind::Property,
            ..Symbol::new(qualified.to_owned(), kind)
        }
    }
}

/// Each with its name, outer ones first.
fn definitions_in_order(found: &Captures) -> Vec<(ItemId, &Definition)> {
    let mut definitions = Vec::new();
    for (&name, definition) in &found.definitions {
        if !found.ignored.contains(&name) {
            definitions.push((name, definition));
        }
    }
    definitions.sort_by_key(|(_, definition)| definition.item);
    definitions
}
