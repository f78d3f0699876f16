//! Finds the code outside a definition that bears on what it does: the headers around it, the
//! statements that give variables their values, and the names that it takes from elsewhere.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::expressions::Evaluator;
use super::extract::{Extraction, MAX_NAME_BYTES};
use super::header::is_annotation;
use super::scopes::Nest;
use super::syntax::ItemId;
use crate::lang::{Kind, Symbol, Value};

/// How the kinds of the nodes end that only list statements or members.
const LIST_ENDINGS: [&str; 5] = ["body", "block", "_list", "compound_statement", "statements"];
/// Parts of the kinds of leaves that are spelt like a name and stand for no definition.
const NOT_NAMES: [&str; 4] = ["string", "content", "text", "label"];

pub type Spans = Vec<Range<usize>>;

/// Where each part lies in the file.
#[derive(Default)]
pub struct Context {
    /// By the end of each symbol's name.
    pub headers: HashMap<u32, Spans>,
    /// What heads the whole file.
    pub preamble: Spans,
    /// Each with the qualified name of the variable that it declares, assigns or changes.
    pub values: Vec<(String, Range<usize>)>,
    /// The names that are neither local nor a member of something, in order.
    pub free_names: Spans,
}

/// A name that may stand for a definition, whether or not it is called.
pub struct NameUse {
    pub position: usize,
    pub name: String,
    /// What it is a member of.
    pub on: Option<Value>,
}

/// One file, once its facts have been read.
pub struct ContextReader<'a> {
    pub file: &'a Extraction<'a>,
    pub evaluator: &'a Evaluator<'a>,
    pub blocks: &'a Nest<ItemId>,
}

impl ContextReader<'_> {
    pub fn context(&self) -> Context {
        let syntax = self.file.syntax;
        let mut headers = HashMap::default();
        let mut mixins = HashMap::default();
        for (symbol, definition) in self.file.facts.symbols.iter().zip(&self.file.defined) {
            let mut spans = self.headers_around(definition.item, &mut mixins);
            spans.extend(self.counted_before(symbol, definition.item));
            headers.insert(symbol.name_end, spans);
        }
        let free = self.names().filter(|&token| self.is_free(token));
        Context {
            headers,
            preamble: self.preamble(),
            values: self.values(),
            free_names: free.map(|token| syntax.token_bytes(token)).collect(),
        }
    }

    /// In order.
    pub fn name_uses(&self) -> Vec<NameUse> {
        let syntax = self.file.syntax;
        let mut uses = Vec::new();
        for token in self.names() {
            let (name, on) = self.name_at(token);
            if on.is_some() || self.is_free(token) {
                uses.push(NameUse {
                    position: syntax.token_bytes(token).start,
                    name: name.to_owned(),
                    on,
                });
            }
        }
        uses
    }

    /// With what it is a member of.
    pub(super) fn name_at(&self, token: usize) -> (&str, Option<Value>) {
        let syntax = self.file.syntax;
        let item = syntax.item_of(token);
        let mut on = match self.file.found.receivers.get(&item) {
            Some(&stated) => Some(self.evaluator.value(syntax.tokens_of(stated))),
            None => self.evaluator.receiver(token),
        };
        let written = syntax.word(token);
        let name = self.evaluator.field_name(written);
        // Ruby's `@total` is a member of the object, with no receiver before it.
        if on.is_none() && name != written && written.starts_with('@') {
            on = self.evaluator.scopes.own_type(item).map(Value::own);
        }
        (name, on)
    }

    /// The tokens that use a name, as opposed to declaring one.
    pub(super) fn names(&self) -> impl Iterator<Item = usize> {
        let syntax = self.file.syntax;
        syntax.tokens_of(0).filter(move |&token| {
            if !syntax.is_name(token) || syntax.word(token).len() > MAX_NAME_BYTES {
                return false;
            }
            let item = syntax.item_of(token);
            let kind = syntax.node_kind(item);
            !NOT_NAMES.iter().any(|part| kind.contains(part)) && !self.file.found.declares(item)
        })
    }

    pub(super) fn is_free(&self, token: usize) -> bool {
        let syntax = self.file.syntax;
        let item = syntax.item_of(token);
        let word = syntax.word(token);
        let is_member = self.is_separator(token.wrapping_sub(1));
        let is_key = syntax.node_kind(item) == "property_identifier"
            || (syntax.word(token + 1) == "=" && syntax.opens_arguments(token));
        // In PHP the sigil is a token of its own.
        let with_sigil = syntax.text_of(syntax.parent(item));
        let bindings = &self.evaluator.bindings;
        let is_local = bindings.is_local(word, item)
            || (with_sigil.len() == word.len() + 1 && bindings.is_local(with_sigil, item));
        !is_member && !is_key && !is_local && !self.file.grammar.self_words.contains(&word)
    }

    fn is_separator(&self, token: usize) -> bool {
        let word = self.file.syntax.word(token);
        self.file.grammar.separators.contains(&word)
    }

    /// What each node around a definition says before it, other statements and members aside.
    fn headers_around(&self, definition: ItemId, mixins: &mut HashMap<ItemId, Spans>) -> Spans {
        let syntax = self.file.syntax;
        let mut spans = Spans::new();
        for inner in syntax.outwards(definition).take_while(|&item| item > 0) {
            let outer = syntax.parent(inner);
            if outer == 0 {
                continue;
            }
            let of_body = mixins.entry(outer).or_insert_with(|| self.mixins_in(outer));
            spans.extend(of_body.iter().cloned());
            if self.is_list(outer) {
                continue;
            }
            let is_its_body = syntax.items[inner].field != 0 || self.is_list(inner);
            for sibling in syntax.children(outer).take_while(|&it| it < inner) {
                let item = &syntax.items[sibling];
                // An `#if` has its statements beside its condition.
                if item.is_named && item.field == 0 && !is_its_body {
                    break;
                }
                if !self.is_branch(sibling) {
                    spans.push(syntax.bytes(sibling));
                }
            }
            let prefixes = self.file.found.prefixes_of(outer);
            spans.extend(prefixes.map(|prefix| syntax.bytes(prefix)));
        }
        spans.sort_by_key(|span| span.start);
        spans.dedup();
        spans
    }

    fn mixins_in(&self, body: ItemId) -> Spans {
        let syntax = self.file.syntax;
        let is_mixin = |item: &ItemId| {
            let first_word = syntax.word(syntax.tokens_of(*item).start);
            self.file.grammar.mixins.contains(&first_word)
        };
        syntax
            .children(body)
            .filter(is_mixin)
            .map(|item| syntax.bytes(item))
            .collect()
    }

    fn is_list(&self, item: ItemId) -> bool {
        let kind = self.file.syntax.node_kind(item);
        LIST_ENDINGS.iter().any(|ending| kind.ends_with(ending))
    }

    /// An earlier branch of the condition that a definition is under, or part of one.
    fn is_branch(&self, item: ItemId) -> bool {
        let syntax = self.file.syntax;
        let kind = syntax.node_kind(item);
        let inside = item..syntax.after(item);
        let holds_a_definition = self
            .file
            .found
            .definitions
            .range(inside)
            .any(|(_, it)| it.item >= item);
        (holds_a_definition && !is_annotation(kind))
            || kind.ends_with("block")
            || kind.ends_with("statement")
    }

    /// A constant that is numbered by its place depends on those before it.
    fn counted_before(&self, symbol: &Symbol, item: ItemId) -> Option<Range<usize>> {
        let syntax = self.file.syntax;
        let counter = self.file.grammar.counter?;
        let has = |word: &str| syntax.tokens_of(item).any(|it| syntax.word(it) == word);
        let is_counted = symbol.kind == Kind::Constant && (has(counter) || !has("="));
        is_counted.then(|| syntax.bytes(syntax.parent(item)).start..syntax.bytes(item).start)
    }

    fn preamble(&self) -> Spans {
        let syntax = self.file.syntax;
        let mut spans = Spans::new();
        for item in syntax.children(0) {
            let text = syntax.text_of(item);
            if self
                .file
                .grammar
                .preambles
                .iter()
                .any(|it| text.starts_with(it))
            {
                spans.push(syntax.bytes(item));
            }
        }
        let packages = self.file.found.packages.iter();
        let of_file = packages.filter(|package| package.block.is_none());
        spans.extend(of_file.map(|package| syntax.bytes(package.name)));
        spans
    }

    fn values(&self) -> Vec<(String, Range<usize>)> {
        let syntax = self.file.syntax;
        let facts = &self.file.facts;
        let mut values = Vec::new();
        for variable in self.file.found.variables.values() {
            let Some(owner) = self.evaluator.owner_of(variable, self.blocks) else {
                continue;
            };
            let name = self.evaluator.field_name(syntax.text_of(variable.name));
            let mut span = syntax.bytes(variable.name);
            for part in [variable.binding, variable.declared, variable.value] {
                let part = part.map_or(span.clone(), |item| syntax.bytes(item));
                span = span.start.min(part.start)..span.end.max(part.end);
            }
            // A query need not capture the value of a variable whose type is declared.
            let after_name = syntax.tokens_of(variable.name).end;
            if syntax.word(after_name) == "=" {
                span.end = span
                    .end
                    .max(syntax.bytes(syntax.parent(syntax.item_of(after_name))).end);
            }
            values.push((Symbol::join(owner, name), span));
        }

        let variables = facts.variables.iter().map(|it| it.qualified.as_str());
        let symbols = facts.symbols.iter().map(|it| it.qualified.as_str());
        let known: HashSet<&str> = variables.chain(symbols).collect();
        for token in syntax.tokens_of(0) {
            if let Some(statement) = self.change_at(token)
                && let Some(name) = self.changed_name(token, &known)
            {
                values.push((name, syntax.bytes(statement)));
            }
        }
        values
    }

    /// The assignment that starts at this token. Outside functions, a call such as
    /// `HOSTS.append(..)` counts too.
    fn change_at(&self, token: usize) -> Option<ItemId> {
        let syntax = self.file.syntax;
        let is_assignment = |item: &ItemId| syntax.node_kind(*item).contains("assignment");
        if let Some(assignment) = syntax.starting_at(token).find(is_assignment) {
            return Some(assignment);
        }
        let is_used_on = self.is_separator(token + 1) || syntax.word(token + 1) == "<<";
        if !is_used_on
            || self
                .evaluator
                .scopes
                .function(syntax.item_of(token))
                .is_some()
        {
            return None;
        }
        let mut starting = syntax.starting_at(token);
        starting.find(|&item| {
            let parent = syntax.parent(item);
            let is_in_arguments = syntax.node_kind(parent).contains("argument");
            item > 0 && !is_in_arguments && (parent == 0 || self.is_list(parent))
        })
    }

    /// The qualified name of what the statement at this token changes, if that is not local.
    fn changed_name(&self, mut token: usize, known: &HashSet<&str>) -> Option<String> {
        let syntax = self.file.syntax;
        let grammar = self.file.grammar;
        if syntax.word(token) == "$" {
            token += 1;
        }
        let item = syntax.item_of(token);
        let word = syntax.word(token);
        let own_type = self.evaluator.scopes.own_type(item).unwrap_or_default();
        let is_own = |it: &&str| it.trim_start_matches('$') == word;
        let mut candidates = Vec::new();
        if grammar.self_words.iter().any(is_own) && self.is_separator(token + 1) {
            candidates.push(Symbol::join(own_type, syntax.word(token + 2)));
        } else if !self.file.found.declares(item) && self.is_free(token) {
            let name = self.evaluator.field_name(word);
            if self.is_separator(token + 1) {
                candidates.push(Symbol::join(name, syntax.word(token + 2)));
            }
            if grammar.implicit_self {
                candidates.push(Symbol::join(own_type, name));
            }
            candidates.push(name.to_owned());
        }
        candidates
            .into_iter()
            .find(|it| known.contains(it.as_str()))
    }
}
