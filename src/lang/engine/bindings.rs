//! What each variable holds, where it is visible. Local ones are written into the values that use
//! them; fields and those at the top of a file become facts, since other files can name them.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::captures::{self, Found, Role};
use super::expressions::Reader;
use super::operands::Origin;
use super::scopes::{Nest, Scopes};
use super::syntax::ItemId;
use crate::lang::{Meaning, Step, Value, Variable};

/// So many later bindings of one name are passed over in search of a visible one.
const MAX_HIDDEN: usize = 500;
const MAX_LOOP_NAME_TOKENS: usize = 6;

#[derive(Default)]
pub struct Bindings<'a> {
    /// For each name, in order of appearance.
    by_name: HashMap<&'a str, Vec<Binding>>,
}

struct Binding {
    declared_at: ItemId,
    visible: Range<ItemId>,
    value: Value,
    origin: Origin,
    is_top_level: bool,
}

impl Bindings<'_> {
    /// What `name` holds at this item, if it is a variable there.
    pub fn value(&self, name: &str, at: ItemId, scopes: &Scopes) -> Option<&Value> {
        let binding = &self.by_name.get(name)?[self.position(name, at)?];
        // A function may run at any time, so it cannot tell which assignment above it came last.
        let is_telling =
            !binding.is_top_level || (binding.value.is_known() && scopes.function(at).is_none());
        is_telling.then_some(&binding.value)
    }

    pub fn is_local(&self, name: &str, at: ItemId) -> bool {
        self.origin(name, at).is_some()
    }

    /// `None` unless `name` is a local variable at this item.
    pub fn origin(&self, name: &str, at: ItemId) -> Option<Origin> {
        let binding = &self.by_name.get(name)?[self.position(name, at)?];
        (!binding.is_top_level).then_some(binding.origin)
    }

    fn position(&self, name: &str, at: ItemId) -> Option<usize> {
        let all = self.by_name.get(name)?;
        let earlier = all.partition_point(|binding| binding.declared_at <= at);
        (0..earlier)
            .rev()
            .take(MAX_HIDDEN)
            .find(|&position| all[position].visible.contains(&at))
    }
}

/// How firmly a value tells a field's type: a declaration beats an assignment, which beats nothing.
type Firmness = (bool, bool);

impl<'a> Reader<'a> {
    /// Binds every variable but those in `skipped`, and returns the ones that are not local.
    pub fn bind(
        &mut self,
        found: &Found,
        blocks: &Nest<ItemId>,
        skipped: &HashSet<ItemId>,
    ) -> Vec<Variable> {
        let mut shared: BTreeMap<(&str, &str), (Firmness, Value)> = BTreeMap::new();
        let syntax = self.syntax;
        let is_parameter = |item: ItemId| syntax.items[item].node.kind().ends_with("parameter");
        let mut unbound_blocks = blocks_in_order(found).into_iter().peekable();
        for variable in found
            .variables
            .values()
            .filter(|variable| !skipped.contains(&variable.name))
        {
            let item = variable.name;
            while let Some(block) = unbound_blocks.next_if(|&block| block < item) {
                self.bind_implicit_parameter(block);
            }
            let name = self.syntax.text_of(item);
            let (is_declared, value) = self.value_of(item, variable, blocks);
            let owner = self.owner_of(item, variable, blocks);
            if let Some(owner) = owner {
                let firmness = (is_declared, value.is_known());
                let known = shared
                    .entry((owner, self.field_name(name)))
                    .or_insert((firmness, value.clone()));
                if firmness > known.0 {
                    *known = (firmness, value.clone());
                }
            }
            let origin = self.origin_of(variable, blocks).unwrap_or_default();
            match variable.role {
                Role::Assigned => self.assign(name, item, value, origin),
                // A parameter can declare a field as well.
                Role::Field if self.syntax.outwards(item).nth(1).is_some_and(is_parameter) => {
                    let visible = self.innermost(item, blocks).unwrap_or_default();
                    let binding = Binding {
                        declared_at: item,
                        visible,
                        value,
                        origin,
                        is_top_level: false,
                    };
                    self.bindings.by_name.entry(name).or_default().push(binding);
                }
                Role::Variable if owner.is_none_or(str::is_empty) => {
                    let within = variable.only_in.map(|it| it..self.syntax.after(it));
                    let span = within
                        .or(self.innermost(item, blocks))
                        .unwrap_or(0..ItemId::MAX);
                    // `let total = total(items)` calls the earlier `total`.
                    let after = variable
                        .binding
                        .map_or(span.start, |it| self.syntax.after(it));
                    let from = if variable.only_in.is_some() {
                        after
                    } else {
                        after.max(item)
                    };
                    let binding = Binding {
                        declared_at: if variable.only_in.is_some() {
                            from
                        } else {
                            item
                        },
                        visible: from..span.end,
                        value,
                        origin,
                        is_top_level: owner.is_some(),
                    };
                    self.bindings.by_name.entry(name).or_default().push(binding);
                }
                _ => {}
            }
        }
        unbound_blocks.for_each(|block| self.bind_implicit_parameter(block));
        let fact = |((owner, name), (_, value)): ((&str, &str), _)| Variable {
            qualified: if owner.is_empty() {
                name.to_owned()
            } else {
                format!("{owner}.{name}")
            },
            value,
        };
        let mut variables: Vec<Variable> = shared.into_iter().map(fact).collect();
        variables.sort_by(|a, b| a.qualified.cmp(&b.qualified));
        variables
    }

    pub fn field_name(&self, written: &'a str) -> &'a str {
        written.trim_start_matches(self.grammar.sigils)
    }

    /// The type or module that has this variable as a member, the file being the empty one.
    fn owner_of(
        &self,
        item: ItemId,
        variable: &captures::Variable,
        blocks: &Nest<ItemId>,
    ) -> Option<&'a str> {
        let scopes = self.scopes;
        if variable.role == Role::Field {
            return scopes.own_type(item);
        }
        if variable.role == Role::Member {
            return scopes
                .around(item)
                .next()
                .filter(|it| !it.is_type)
                .map(|it| it.qualified.as_str());
        }
        // A constant is a scope of its own.
        let scope = scopes
            .around(item)
            .find(|scope| scope.is_type || scope.function.is_some());
        let is_in_block = blocks
            .innermost_span(item)
            .is_some_and(|block| scope.is_none_or(|it| it.item < block.start));
        let is_local =
            is_in_block || variable.only_in.is_some() || scope.is_some_and(|scope| !scope.is_type);
        (!is_local).then(|| scope.map_or("", |scope| &scope.qualified))
    }

    /// The innermost block or function around an item.
    fn innermost(&self, item: ItemId, blocks: &Nest<ItemId>) -> Option<Range<ItemId>> {
        let function = self
            .scopes
            .innermost_span(item)
            .filter(|_| self.scopes.function(item).is_some());
        function
            .into_iter()
            .chain(blocks.innermost_span(item))
            .max_by_key(|span| span.start)
    }

    /// Also says whether the type is declared.
    fn value_of(
        &self,
        item: ItemId,
        variable: &captures::Variable,
        blocks: &Nest<ItemId>,
    ) -> (bool, Value) {
        let (name, tokens) = (self.syntax.text_of(item), |item| {
            self.syntax.tokens_of(item)
        });
        if let Some(declared) = variable
            .declared
            .map(|it| self.written_type(tokens(it)))
            .filter(Value::is_known)
        {
            return (true, declared);
        }
        let value = (variable.value.map(|it| self.value(tokens(it))))
            .or_else(|| {
                variable
                    .each
                    .map(|it| self.value(tokens(it)).then(Step::Element))
            })
            .or_else(|| {
                variable
                    .from
                    .map(|it| self.value(tokens(it)).then(Step::Member(name)))
            })
            .or_else(|| {
                let block = blocks.innermost_span(item)?.start;
                let is_first_parameter = tokens(item).start <= tokens(block).start + 2;
                self.iterated_by(block)
                    .filter(|_| is_first_parameter && variable.binding.is_none())
            });
        (
            false,
            value
                .filter(Value::is_known)
                .unwrap_or_else(|| Value::unknown(name)),
        )
    }

    fn origin_of(&self, variable: &captures::Variable, blocks: &Nest<ItemId>) -> Option<Origin> {
        let (syntax, name) = (self.syntax, self.syntax.tokens_of(variable.name).last()?);
        if let Some(given) = variable.value.or(variable.each) {
            return Some(Origin::Expression(syntax.tokens_of(given).start));
        }
        let block = blocks.innermost_span(variable.name).map(|span| span.start);
        let is_in_function = |block: &ItemId| {
            self.scopes
                .innermost_span(variable.name)
                .is_none_or(|it| it.start < *block)
        };
        if let Some(closure) =
            block.filter(|it| is_in_function(it) && self.closures.binary_search(it).is_ok())
        {
            return variable
                .binding
                .is_none()
                .then(|| self.origin_of_parameters(closure));
        }
        // One of several names in the head of a loop.
        let mut head =
            (name + 1..name + MAX_LOOP_NAME_TOKENS).take_while(|&token| !syntax.starts_line(token));
        match head.find(|&token| self.means(token, Meaning::LoopsOver) && !syntax.is_name(token)) {
            Some(keyword) => Some(Origin::Expression(keyword + 1)),
            None => (variable.binding.is_none() && block.filter(is_in_function).is_none())
                .then_some(Origin::Parameter(name)),
        }
    }

    /// A closure that is passed to a method is taken to be given the receiver, or a part of it.
    fn origin_of_parameters(&self, closure: ItemId) -> Origin {
        let separator = self
            .method_given(closure)
            .and_then(|method| method.checked_sub(1));
        let start = separator
            .filter(|&token| self.is_separator(token))
            .and_then(|token| self.chain_start(token));
        start.map_or(Origin::Unknown, Origin::Expression)
    }

    /// The token of the name whose only or first argument a closure may be.
    pub fn method_given(&self, closure: ItemId) -> Option<usize> {
        let before = self.syntax.tokens_of(closure).start.checked_sub(1)?;
        if self.syntax.word(before) == "(" {
            before.checked_sub(1)
        } else {
            Some(before)
        }
    }

    /// The item that a closure is given, if it is passed to a method such as `forEach`.
    fn iterated_by(&self, closure: ItemId) -> Option<Value> {
        let method = self.method_given(closure)?;
        if self.means(method, Meaning::PassesItself) {
            return self.receiver(method);
        }
        if !self.means(method, Meaning::Iterates) {
            return None;
        }
        Some(self.receiver(method)?.then(Step::Element))
    }

    fn bind_implicit_parameter(&mut self, block: ItemId) {
        let Some((name, closure_kind)) = self.grammar.implicit_parameter else {
            return;
        };
        if self.syntax.items[block].node.kind() == closure_kind {
            let value = self
                .iterated_by(block)
                .filter(Value::is_known)
                .unwrap_or_else(|| Value::unknown(""));
            let (visible, origin) = (
                block..self.syntax.after(block),
                self.origin_of_parameters(block),
            );
            let binding = Binding {
                declared_at: block,
                visible,
                value,
                origin,
                is_top_level: false,
            };
            self.bindings.by_name.entry(name).or_default().push(binding);
        }
    }

    /// `let shop; before(() => { shop = new Shop() })` tells what `shop` holds everywhere.
    fn assign(&mut self, name: &str, at: ItemId, value: Value, origin: Origin) {
        let position = self.bindings.position(name, at);
        let binding =
            position.and_then(|position| self.bindings.by_name.get_mut(name)?.get_mut(position));
        let Some(binding) = binding else { return };
        if !binding.value.is_known() && value.is_known() {
            binding.value = value;
        }
        if matches!(binding.origin, Origin::Unknown) {
            binding.origin = origin;
        }
    }
}

pub fn blocks_in_order(found: &Found) -> Vec<ItemId> {
    let mut blocks = found.blocks.clone();
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}
