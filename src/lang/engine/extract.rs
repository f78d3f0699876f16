//! Turns what a query captured into the facts of one file.

use foldhash::{HashMap, HashSet};
use tree_sitter::Tree;

use super::bindings::{Bindings, blocks_in_order};
use super::callbacks::Callbacks;
use super::captures::{Definition, Found, Variable};
use super::expressions::Reader;
use super::header::{header, parameter_type, passed};
use super::query::Query;
use super::scopes::{Nest, Scope, Scopes};
use super::syntax::{ItemId, Syntax, Tokens};
use super::type_parameters::TypeParameters;
use crate::lang::{
    Base, Binds, Call, Facts, Grammar, Import, Kind, Meaning, Step, Symbol, Usage, Value,
};

/// A longer name is an expression, or damage from a syntax error.
const MAX_NAME_BYTES: usize = 200;
/// How far a name can lie below the import or package clause that it is part of.
const MAX_PATH_DEPTH: usize = 10;
/// How many names one statement may take from an import.
const NEAR_VARIABLES: usize = 64;

pub fn facts(grammar: &Grammar, query: &Query, tree: &Tree, text: &str) -> Facts {
    let whole: Vec<u16> = grammar
        .whole_tokens
        .iter()
        .map(|kind| tree.language().id_for_node_kind(kind, true))
        .collect();
    let syntax = &Syntax::new(tree, text, &whole);
    let found = &Found::collect(query, syntax);
    let mut blocks = Nest::new();
    blocks_in_order(found)
        .into_iter()
        .for_each(|block| blocks.push(block..syntax.after(block), block));

    let mut file = File {
        syntax,
        grammar,
        found,
        facts: Facts::default(),
        defined: Vec::new(),
    };
    let packages = file.read_packages();
    let scopes = &file.read_symbols(&packages, &blocks);
    let mut not_variables = file.read_imports(scopes);
    let defines_code = |(name, it): &(&ItemId, &Definition)| {
        it.kind.is_some_and(|kind| !kind.is_value()) && !found.ignored.contains(name)
    };
    not_variables.extend(
        found
            .definitions
            .iter()
            .filter(defines_code)
            .map(|(&name, _)| name),
    );

    let type_parameters = TypeParameters::new(syntax, scopes, &found.type_parameters);
    let mut reader = Reader {
        syntax,
        grammar,
        scopes,
        closures: &found.closures,
        type_parameters,
        bindings: Bindings::default(),
    };
    file.facts.variables = reader.bind(found, &blocks, &not_variables);
    file.read_results(&reader, &blocks);
    file.read_parameter_types(&reader);
    file.read_bases(&reader);
    file.read_uses(&reader);
    let Callbacks {
        handovers,
        triggers,
        ..
    } = Callbacks::read(&reader, found);
    Facts {
        handovers,
        triggers,
        ..file.facts
    }
}

struct File<'a> {
    syntax: &'a Syntax<'a>,
    grammar: &'a Grammar,
    found: &'a Found,
    facts: Facts,
    /// What each symbol was made from.
    defined: Vec<&'a Definition>,
}

impl File<'_> {
    /// Where each package holds, by its number among the facts.
    fn read_packages(&mut self) -> Nest<usize> {
        let mut nest: Nest<usize> = Nest::new();
        let mut numbers: HashMap<String, usize> = HashMap::default();
        for package in &self.found.packages {
            let Some(name) = self.name_at(package.name) else {
                continue;
            };
            let span = package.block.map_or(package.name..ItemId::MAX, |block| {
                block..self.syntax.after(block)
            });
            let outer = nest
                .around(span.start)
                .next()
                .filter(|_| package.block.is_some() || self.grammar.chains_packages);
            let full = outer.map_or(name.clone(), |&outer| {
                format!("{}.{name}", self.facts.packages[outer])
            });
            let number = *numbers
                .entry(full.clone())
                .or_insert(self.facts.packages.len());
            if number == self.facts.packages.len() {
                self.facts.packages.push(full);
            }
            nest.push(span, number);
        }
        nest
    }

    fn read_symbols(&mut self, packages: &Nest<usize>, blocks: &Nest<ItemId>) -> Scopes {
        let (syntax, mut scopes) = (self.syntax, Scopes::new());
        let mut definitions: Vec<_> = self
            .found
            .definitions
            .iter()
            .filter(|(name, _)| !self.found.ignored.contains(name))
            .collect();
        definitions.sort_by_key(|(_, definition)| definition.item);
        for (&name, definition) in definitions {
            let Definition { item, kind, .. } = *definition;
            let parent = scopes.around(item).find(|scope| scope.item != item);
            let local_to = parent.and_then(|scope| scope.function);
            let Some(written) = self.full_name(name, definition) else {
                continue;
            };
            if local_to.is_some() && kind.is_some_and(Kind::is_value) {
                continue;
            }
            let is_attached = written.contains('.') && kind.is_some_and(Kind::is_callable);
            let parent = parent.filter(|_| !is_attached || local_to.is_some());
            let qualified = parent.map_or(written.clone(), |scope| {
                format!("{}.{written}", scope.qualified)
            });
            let is_type = kind.is_none_or(|kind| {
                kind.is_type() || (kind == Kind::Module && self.grammar.implicit_self)
            });
            let own_type = match qualified.rsplit_once('.') {
                _ if is_type => Some(qualified.clone()),
                Some((owner, _)) if is_attached => Some(owner.to_owned()),
                _ => parent.and_then(|scope| scope.own_type.clone()),
            };
            let parent_kind = parent
                .and_then(|scope| scope.symbol)
                .map(|number| self.facts.symbols[number as usize].kind);
            let is_member = is_attached
                || (parent.is_some_and(|scope| scope.is_type)
                    && !matches!(parent_kind, Some(Kind::Module | Kind::Service)));
            let repeats_owner =
                own_type.as_deref().map(Symbol::last_name) == Some(Symbol::last_name(&written));
            let last = definition.through.unwrap_or(item);
            let symbol = kind.map(|kind| {
                let kind = match kind {
                    Kind::Function if is_member && repeats_owner && self.grammar.overloads => {
                        Kind::Constructor
                    }
                    Kind::Function if is_member => Kind::Method,
                    kind => kind,
                };
                let package = packages
                    .around(item)
                    .next()
                    .and_then(|&number| u16::try_from(number).ok());
                let is_private = definition.is_private
                    || (parent.is_none() && blocks.around(item).any(|&it| it < item));
                let placed = self.symbol(name, definition, Symbol::new(qualified.clone(), kind));
                self.defined.push(definition);
                self.facts.symbols.push(Symbol {
                    local_to,
                    package,
                    is_private,
                    ..placed
                });
                self.facts.symbols.len() as u32 - 1
            });
            let function = if kind.is_some_and(Kind::is_callable) {
                symbol
            } else {
                local_to
            };
            scopes.push(
                item..syntax.after(last),
                Scope {
                    item,
                    qualified,
                    is_type,
                    own_type,
                    function,
                    symbol,
                },
            );
        }
        scopes
    }

    /// With the owners that are written with it, as in `Shop::buy`.
    fn full_name(&self, name: ItemId, definition: &Definition) -> Option<String> {
        let written = self.name_at(name)?;
        match (
            definition.kind,
            definition.owner.and_then(|owner| self.name_at(owner)),
        ) {
            (None, _) if !self.grammar.implicit_self => {
                Some(Symbol::last_name(&written).to_owned())
            }
            (_, Some(owner)) => Some(format!("{owner}.{written}")),
            _ => Some(written),
        }
    }

    /// The dotted name that an item spells, without type arguments. A string may hold any text.
    fn name_at(&self, item: ItemId) -> Option<String> {
        let (syntax, written) = (self.syntax, self.syntax.text_of(item));
        if written.len() > MAX_NAME_BYTES {
            return None;
        }
        let tokens = syntax.tokens_of(item);
        let is_operator_keyword =
            |token| syntax.word(token) == "operator" && !syntax.is_name(token);
        let name = if written.starts_with(['"', '\'', '`']) {
            written
                .trim_matches(['"', '\'', '`'])
                .replace('.', "_")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        } else if tokens.len() <= 1 || tokens.clone().any(is_operator_keyword) {
            written
                .trim_start_matches(':')
                .replace("::", ".")
                .split_whitespace()
                .collect()
        } else {
            self.dotted(tokens)
        };
        (!name.is_empty()).then_some(name)
    }

    fn dotted(&self, tokens: Tokens) -> String {
        let syntax = self.syntax;
        let part = |token| match syntax.word(token) {
            "." | "::" | "\\" | ":" => ".",
            word if syntax.is_name(token) || matches!(word, "~" | "=") => word,
            _ => "",
        };
        syntax
            .top_level(tokens)
            .map(part)
            .collect::<String>()
            .trim_matches('.')
            .to_owned()
    }

    fn symbol(&self, name: ItemId, definition: &Definition, blank: Symbol) -> Symbol {
        let syntax = self.syntax;
        let prefixed = std::iter::successors(Some(definition.item), |item| {
            self.found.prefixes.get(item).copied()
        });
        let first = prefixed.last().unwrap_or(definition.item);
        let (first_line, start) = (syntax.line(first), syntax.bytes(first).start);
        let last = syntax.items[definition.through.unwrap_or(definition.item)].node;
        let header = header(syntax, self.grammar, definition.item, name, blank.kind);
        Symbol {
            first_line,
            last_line: (last.end_position().row as u32 + u32::from(last.end_position().column > 0))
                .max(first_line),
            bytes: start as u32..last.end_byte() as u32,
            header: header.bytes,
            name_end: syntax.bytes(name).end as u32,
            has_body: header.has_body
                || !matches!(
                    blank.kind,
                    Kind::Function | Kind::Method | Kind::Constructor
                )
                || !self.grammar.declares_apart,
            arity: header.arity,
            is_getter: definition.is_getter || blank.kind == Kind::Property,
            ..blank
        }
    }

    /// Returns the variables that only hold an import, as in `const a = require("a")`.
    fn read_imports(&mut self, scopes: &Scopes) -> HashSet<ItemId> {
        let (syntax, mut holders) = (self.syntax, HashSet::default());
        for &item in &self.found.imports {
            let is_scope = |scope: &&Scope| {
                scope
                    .symbol
                    .is_none_or(|symbol| !self.facts.symbols[symbol as usize].kind.is_value())
                    && scope.item != item
            };
            let scope = scopes
                .around(item)
                .find(is_scope)
                .map_or("", |scope| &scope.qualified);
            for import in (self.grammar.read_import)(syntax.items[item].node, syntax.text) {
                let is_its_own = |it: &&Variable| {
                    it.binding
                        .map_or(it.name > item, |it| it <= item && item < syntax.after(it))
                };
                let near = self
                    .found
                    .variables
                    .range(..item)
                    .rev()
                    .take(NEAR_VARIABLES);
                let near = near.chain(
                    self.found
                        .variables
                        .range(item..syntax.after(item))
                        .take(NEAR_VARIABLES),
                );
                let mut holding = near
                    .map(|(_, variable)| variable)
                    .filter(is_its_own)
                    .map(|variable| variable.name);
                holders.extend(
                    holding.find(|&name| import.binds.name() == Some(syntax.text_of(name))),
                );
                self.facts.imports.push(Import {
                    scope: scope.to_owned(),
                    ..import
                });
            }
        }
        for (symbol, definition) in self.facts.symbols.iter().zip(&self.defined) {
            if let Some(extended) = definition
                .extends
                .and_then(|extended| self.name_at(extended))
            {
                let binds = Binds::Name(format!(
                    "{}.{}",
                    Symbol::last_name(&extended),
                    symbol.name()
                ));
                self.facts.imports.push(Import::new(
                    "",
                    &symbol.qualified.split('.').collect::<Vec<_>>(),
                    binds,
                ));
            }
        }
        holders
    }

    /// What each function returns: its declared type, or else the first thing it returns that is
    /// known.
    fn read_results(&mut self, reader: &Reader, blocks: &Nest<ItemId>) {
        let syntax = self.syntax;
        for (symbol, definition) in self.facts.symbols.iter_mut().zip(&self.defined) {
            let declared = definition
                .returns
                .map(|it| reader.written_type(syntax.tokens_of(it)));
            symbol.returns = declared.filter(Value::is_known);
        }
        for &item in &self.found.returned {
            let Some(function) = reader.scopes.function(item) else {
                continue;
            };
            let definition = self.defined[function as usize];
            // A closure's result is not the function's, unless the function is that closure given a
            // name.
            let is_closure = |&block: &ItemId| {
                let kind = syntax.items[block].node.kind();
                ["function", "lambda", "closure"]
                    .iter()
                    .any(|word| kind.contains(word) && !kind.ends_with("body"))
                    && syntax.after(block) < syntax.after(definition.item)
            };
            let symbol = &mut self.facts.symbols[function as usize];
            if symbol.returns.is_none()
                && definition.returns.is_none()
                && !blocks.around(item).any(is_closure)
            {
                symbol.returns = Some(reader.value(syntax.tokens_of(item))).filter(Value::is_known);
            }
        }
    }

    fn read_parameter_types(&mut self, reader: &Reader) {
        let syntax = self.syntax;
        for (symbol, definition) in self.facts.symbols.iter_mut().zip(&self.defined) {
            let Some(arity) = &mut symbol.arity else {
                continue;
            };
            let later = self
                .found
                .variables
                .range(definition.item..)
                .map(|(_, variable)| variable);
            let in_header =
                later.take_while(|it| syntax.bytes(it.name).end <= symbol.header.end as usize);
            let types =
                in_header.map(|it| it.declared.map(|declared| parameter_type(reader, declared)));
            arity.set_types(&types.collect::<Vec<_>>());
        }
    }

    fn read_bases(&mut self, reader: &Reader) {
        let of_types = self
            .found
            .bases
            .iter()
            .map(|&item| (item, reader.scopes.own_type(item)));
        // The methods of a nameless object belong to the function or the constant that it stands
        // in.
        let holder = |item| {
            reader
                .scopes
                .around(item)
                .next()
                .filter(|it| !it.is_type)
                .map(|it| it.qualified.as_str())
        };
        for (item, owner) in of_types.chain(
            self.found
                .implemented
                .iter()
                .map(|&item| (item, holder(item))),
        ) {
            let base = reader.written_type(self.syntax.tokens_of(item));
            if let Some(of) = owner.filter(|_| base.is_known()) {
                self.facts.bases.push(Base {
                    of: of.to_owned(),
                    base,
                    line: self.syntax.line(item),
                });
            }
        }
    }

    /// The type whose constructor `this(…)` or `super(…)` calls.
    fn constructor_meant(&self, word: &str, item: ItemId, reader: &Reader) -> Option<String> {
        let is_super = self.grammar.super_word == Some(word);
        if !self.grammar.overloads || !(is_super || self.grammar.self_words.contains(&word)) {
            return None;
        }
        let own_type = reader.scopes.own_type(item)?;
        match is_super {
            true => self
                .facts
                .bases
                .iter()
                .find(|it| it.of == own_type)?
                .base
                .leading_path(),
            false => Some(Symbol::last_name(own_type).to_owned()),
        }
    }

    fn read_uses(&mut self, reader: &Reader) {
        let (syntax, found) = (self.syntax, self.found);
        let mut mentioned = HashSet::default();
        let mut closures = Nest::new();
        let runs_later = |&&it: &&ItemId| {
            reader
                .method_given(it)
                .is_none_or(|name| !reader.means(name, Meaning::Iterates))
        };
        found
            .closures
            .iter()
            .filter(runs_later)
            .for_each(|&closure| closures.push(closure..syntax.after(closure), closure));
        let clauses: HashSet<ItemId> = found
            .imports
            .iter()
            .copied()
            .chain(found.packages.iter().map(|it| it.name))
            .collect();
        for (&item, &usage) in &found.uses {
            let token = syntax.tokens_of(item).end.wrapping_sub(1);
            let is_declaration = |item| {
                found.ignored.contains(&item)
                    || found.definitions.contains_key(&item)
                    || found.variables.contains_key(&item)
            };
            let written = syntax.word(token).trim_start_matches(':');
            if syntax.outwards(item).take(2).any(is_declaration)
                || written.is_empty()
                || written.len() > MAX_NAME_BYTES
            {
                continue;
            }
            let stated = found
                .receivers
                .get(&item)
                .map(|&receiver| reader.value(syntax.tokens_of(receiver)));
            let (name, on) = match (
                stated.or_else(|| reader.receiver(token)),
                written.rsplit_once('.'),
            ) {
                (None, Some((owner, name))) => (name, Some(Value::path(owner))),
                (on, _) => (written, on),
            };
            let delegate = self
                .constructor_meant(name, item, reader)
                .filter(|_| on.is_none() && syntax.word(token + 1) == "(");
            let (name, on) = match delegate
                .as_deref()
                .map(|path| path.rsplit_once('.').ok_or(path))
            {
                Some(Ok((owner, name))) => (name, Some(Value::path(owner))),
                Some(Err(name)) => (name, None),
                None => (name, on),
            };
            // A local name that was taken from a value, as in `const { buy } = shop`, stands for
            // that member.
            let taken_from = || {
                reader
                    .bindings
                    .value(name, item, reader.scopes)?
                    .before(Step::Member(name))
            };
            let on = on.or_else(|| {
                (usage == Usage::Call && reader.bindings.is_local(name, item))
                    .then(taken_from)
                    .flatten()
            });
            // Calling a parameter or a local value is not calling a definition of the same name.
            let is_hidden = usage != Usage::Call || self.grammar.calls_variables;
            if on.is_none()
                && (is_hidden && reader.bindings.is_local(name, item)
                    || self.grammar.self_words.contains(&name))
            {
                continue;
            }
            let is_new_name = |mentioned: &mut HashSet<_>| {
                on.as_ref().is_none_or(Value::is_path)
                    && !syntax
                        .outwards(item)
                        .take(MAX_PATH_DEPTH)
                        .any(|outer| clauses.contains(&outer))
                    && mentioned.insert((written, on.clone(), reader.scopes.own_type(item)))
            };
            if usage == Usage::Mention && !is_new_name(&mut mentioned) {
                continue;
            }
            let arity =
                (usage == Usage::Call && self.grammar.overloads).then(|| passed(reader, token));
            let (line, within) = (
                syntax.line(syntax.item_of(token)),
                reader.scopes.symbol(item),
            );
            let is_on_new =
                usage == Usage::Call && on.as_ref().is_some_and(|on| reader.is_new(token, on));
            // A closure that is given a name is the symbol itself.
            let own = within.map(|number| self.defined[number as usize].item);
            let is_inner = |&&closure: &&ItemId| {
                own.is_none_or(|own| closure > own && syntax.parent(closure) != own)
            };
            let closure = closures
                .around(item)
                .take_while(is_inner)
                .last()
                .map(|&it| syntax.line(it));
            self.facts.calls.push(Call {
                name: name.to_owned(),
                on,
                usage,
                arity: arity.flatten(),
                line,
                within,
                closure,
                is_on_new,
            });
        }
        self.facts.calls.dedup();
    }
}
