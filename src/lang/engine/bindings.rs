//! What each variable holds, where it is visible. Local ones are written into the values that use
//! them; fields and those at the top of a file become facts, since other files can name them.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::captures::{CapturedVariable, Captures, VariableRole};
use super::expressions::Evaluator;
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

impl<'a> Bindings<'a> {
    fn add(&mut self, name: &'a str, binding: Binding) {
        self.by_name.entry(name).or_default().push(binding);
    }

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

/// How firmly a value tells a field's type.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Firmness {
    Unknown,
    Assigned,
    Declared,
}

/// The variables that are not local, by owner and name, each with its firmest value.
#[derive(Default)]
struct SharedVariables<'a> {
    firmest: BTreeMap<(&'a str, &'a str), (Firmness, Value)>,
}

impl<'a> SharedVariables<'a> {
    fn offer(&mut self, owner: &'a str, name: &'a str, firmness: Firmness, value: &Value) {
        let known = self.firmest.get(&(owner, name));
        if known.is_none_or(|(known, _)| firmness > *known) {
            self.firmest
                .insert((owner, name), (firmness, value.clone()));
        }
    }

    fn into_facts(self) -> Vec<Variable> {
        let mut variables = Vec::with_capacity(self.firmest.len());
        for ((owner, name), (_, value)) in self.firmest {
            let qualified = if owner.is_empty() {
                name.to_owned()
            } else {
                format!("{owner}.{name}")
            };
            variables.push(Variable { qualified, value });
        }
        variables.sort_by(|a, b| a.qualified.cmp(&b.qualified));
        variables
    }
}

impl<'a> Evaluator<'a> {
    /// Binds every variable but those in `skipped`, and returns the ones that are not local.
    pub fn bind(
        &mut self,
        found: &Captures,
        blocks: &Nest<ItemId>,
        skipped: &HashSet<ItemId>,
    ) -> Vec<Variable> {
        let mut shared = SharedVariables::default();
        let mut unbound_blocks = found.blocks.iter().copied().peekable();
        for variable in found.variables.values() {
            if skipped.contains(&variable.name) {
                continue;
            }
            while let Some(block) = unbound_blocks.next_if(|&block| block < variable.name) {
                self.bind_implicit_parameter(block);
            }
            self.bind_variable(variable, blocks, &mut shared);
        }
        for block in unbound_blocks {
            self.bind_implicit_parameter(block);
        }
        shared.into_facts()
    }

    fn bind_variable(
        &mut self,
        variable: &CapturedVariable,
        blocks: &Nest<ItemId>,
        shared: &mut SharedVariables<'a>,
    ) {
        let item = variable.name;
        let name = self.syntax.text_of(item);
        let (firmness, value) = self.value_of(variable, blocks);
        let owner = self.owner_of(variable, blocks);
        if let Some(owner) = owner {
            shared.offer(owner, self.field_name(name), firmness, &value);
        }
        let origin = self.origin_of(variable, blocks).unwrap_or_default();
        match variable.role {
            VariableRole::Assigned => self.assign(name, item, value, origin),
            // A parameter can declare a field as well.
            VariableRole::Field if self.is_parameter(item) => {
                let binding = Binding {
                    declared_at: item,
                    visible: self.innermost(item, blocks).unwrap_or_default(),
                    value,
                    origin,
                    is_top_level: false,
                };
                self.bindings.add(name, binding);
            }
            VariableRole::Variable if owner.is_none_or(str::is_empty) => {
                let visible = self.visible_span(variable, blocks);
                let binding = Binding {
                    declared_at: if variable.only_in.is_some() {
                        visible.start
                    } else {
                        item
                    },
                    visible,
                    value,
                    origin,
                    is_top_level: owner.is_some(),
                };
                self.bindings.add(name, binding);
            }
            _ => {}
        }
    }

    fn is_parameter(&self, name: ItemId) -> bool {
        let parent = self.syntax.outwards(name).nth(1);
        parent.is_some_and(|parent| self.syntax.node_kind(parent).ends_with("parameter"))
    }

    fn visible_span(&self, variable: &CapturedVariable, blocks: &Nest<ItemId>) -> Range<ItemId> {
        let mut span = match variable.only_in {
            Some(item) => item..self.syntax.after(item),
            None => self
                .innermost(variable.name, blocks)
                .unwrap_or(0..ItemId::MAX),
        };
        // `let total = total(items)` calls the earlier `total`.
        if let Some(binding) = variable.binding {
            span.start = self.syntax.after(binding);
        }
        if variable.only_in.is_none() {
            span.start = span.start.max(variable.name);
        }
        span
    }

    pub fn field_name(&self, written: &'a str) -> &'a str {
        written.trim_start_matches(self.grammar.sigils)
    }

    /// The type or module that has this variable as a member, the file being the empty one.
    pub fn owner_of(&self, variable: &CapturedVariable, blocks: &Nest<ItemId>) -> Option<&'a str> {
        let scopes = self.scopes;
        let item = variable.name;
        match variable.role {
            VariableRole::Field => return scopes.own_type(item),
            VariableRole::Member => return scopes.object_holder(item),
            VariableRole::Variable | VariableRole::Assigned => {}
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
        let block = blocks.innermost_span(item);
        if self.scopes.function(item).is_none() {
            return block;
        }
        let function = self.scopes.innermost_span(item);
        function
            .into_iter()
            .chain(block)
            .max_by_key(|span| span.start)
    }

    fn value_of(&self, variable: &CapturedVariable, blocks: &Nest<ItemId>) -> (Firmness, Value) {
        if let Some(declared) = variable.declared {
            let declared = self.written_type(self.syntax.tokens_of(declared));
            if declared.is_known() {
                return (Firmness::Declared, declared);
            }
        }
        match self.given_value(variable, blocks) {
            Some(value) if value.is_known() => (Firmness::Assigned, value),
            _ => (
                Firmness::Unknown,
                Value::unknown(self.syntax.text_of(variable.name)),
            ),
        }
    }

    fn given_value(&self, variable: &CapturedVariable, blocks: &Nest<ItemId>) -> Option<Value> {
        let syntax = self.syntax;
        if let Some(value) = variable.value {
            return Some(self.value(syntax.tokens_of(value)));
        }
        if let Some(collection) = variable.each {
            return Some(self.value(syntax.tokens_of(collection)).then(Step::Element));
        }
        if let Some(owner) = variable.from {
            let member = Step::Member(syntax.text_of(variable.name));
            return Some(self.value(syntax.tokens_of(owner)).then(member));
        }
        let block = blocks.innermost_span(variable.name)?.start;
        let is_first = syntax.tokens_of(variable.name).start <= syntax.tokens_of(block).start + 2;
        if !is_first || variable.binding.is_some() {
            return None;
        }
        self.iterated_by(block)
    }

    fn origin_of(&self, variable: &CapturedVariable, blocks: &Nest<ItemId>) -> Option<Origin> {
        let syntax = self.syntax;
        let name = syntax.tokens_of(variable.name).last()?;
        if let Some(given) = variable.value.or(variable.each) {
            return Some(Origin::Expression(syntax.tokens_of(given).start));
        }
        let may_be_parameter = variable.binding.is_none();
        let block = self.block_inside_scope(variable.name, blocks);
        if let Some(block) = block
            && self.is_closure(block)
        {
            return may_be_parameter.then(|| self.origin_of_parameters(block));
        }
        // One of several names in the head of a loop.
        let mut head =
            (name + 1..name + MAX_LOOP_NAME_TOKENS).take_while(|&token| !syntax.starts_line(token));
        match head.find(|&token| self.means(token, Meaning::LoopsOver) && !syntax.is_name(token)) {
            Some(keyword) => Some(Origin::Expression(keyword + 1)),
            None if may_be_parameter && block.is_none() => Some(Origin::Parameter(name)),
            None => None,
        }
    }

    /// The innermost block around an item, unless a definition is nearer.
    fn block_inside_scope(&self, item: ItemId, blocks: &Nest<ItemId>) -> Option<ItemId> {
        let block = blocks.innermost_span(item)?.start;
        let scope = self.scopes.innermost_span(item);
        scope
            .is_none_or(|scope| scope.start < block)
            .then_some(block)
    }

    /// A closure that is passed to a method is taken to be given the receiver, or a part of it.
    fn origin_of_parameters(&self, closure: ItemId) -> Origin {
        let method = self.method_given(closure);
        let start = method.and_then(|method| self.receiver_start(method));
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
        if self.syntax.node_kind(block) == closure_kind {
            let value = self
                .iterated_by(block)
                .filter(Value::is_known)
                .unwrap_or_else(|| Value::unknown(""));
            let binding = Binding {
                declared_at: block,
                visible: block..self.syntax.after(block),
                value,
                origin: self.origin_of_parameters(block),
                is_top_level: false,
            };
            self.bindings.add(name, binding);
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
