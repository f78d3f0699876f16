//! Sorts a query's matches by what they say. `docs/languages.md` describes each capture.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::matcher::{Captured, for_each_match};
use super::query::Query;
use super::syntax::{ItemId, Syntax};
use crate::lang::{Kind, Usage};

#[derive(Default)]
pub struct Found {
    /// By name.
    pub definitions: BTreeMap<ItemId, Definition>,
    /// By the item that they stand before.
    pub prefixes: HashMap<ItemId, ItemId>,
    /// By name, or by the later item in which alone it holds.
    pub variables: BTreeMap<ItemId, Variable>,
    /// By name.
    pub uses: BTreeMap<ItemId, Usage>,
    /// By name, where the receiver does not stand right before it.
    pub receivers: HashMap<ItemId, ItemId>,
    /// Names that look like uses or definitions and are none.
    pub ignored: HashSet<ItemId>,
    pub blocks: Vec<ItemId>,
    /// In order.
    pub closures: Vec<ItemId>,
    /// The lists that declare them.
    pub type_parameters: Vec<ItemId>,
    pub bases: Vec<ItemId>,
    /// By an object that is no named type.
    pub implemented: Vec<ItemId>,
    pub returned: Vec<ItemId>,
    pub imports: Vec<ItemId>,
    pub packages: Vec<Package>,
}

pub struct Definition {
    pattern: usize,
    pub item: ItemId,
    /// Where it ends, if the grammar sets its body apart from it.
    pub through: Option<ItemId>,
    /// `None` for a scope.
    pub kind: Option<Kind>,
    pub owner: Option<ItemId>,
    /// The type on whose values it can be called, although it is a member of another.
    pub extends: Option<ItemId>,
    pub returns: Option<ItemId>,
    pub is_private: bool,
    pub is_getter: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Declared where it stands.
    Variable,
    /// Of the enclosing type, wherever it stands.
    Field,
    /// Of the constant whose value, or the function whose result, it is part of.
    Member,
    /// Declared elsewhere and given a value here.
    Assigned,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub name: ItemId,
    pub role: Role,
    pub declared: Option<ItemId>,
    pub value: Option<ItemId>,
    /// The collection whose items it takes in turn.
    pub each: Option<ItemId>,
    /// The value of which it takes the member of its own name.
    pub from: Option<ItemId>,
    /// It is visible after this item.
    pub binding: Option<ItemId>,
    /// It is visible only in this item.
    pub only_in: Option<ItemId>,
}

pub struct Package {
    pub name: ItemId,
    /// `None` if it holds for the rest of the file.
    pub block: Option<ItemId>,
}

impl Found {
    pub fn collect(query: &Query, syntax: &Syntax) -> Found {
        let mut found = Found::default();
        for_each_match(query, syntax, |pattern, captured| {
            found.record(query, syntax, pattern, captured)
        });
        found.closures.sort_unstable();
        found
    }

    fn record(&mut self, query: &Query, syntax: &Syntax, pattern: usize, captured: &Captured) {
        let captures = || {
            captured
                .iter()
                .map(|&(capture, item)| (query.capture_names[capture], item))
        };
        let get = |wanted: &str| {
            captures()
                .find(|&(name, _)| name == wanted)
                .map(|(_, item)| item)
        };
        for (capture, item) in captures() {
            match capture {
                "call" => self.record_use(item, Usage::Call),
                "mention" => self.record_use(item, Usage::Mention),
                "receiver" => self.receivers.extend(get("call").map(|name| (name, item))),
                "ignore" => drop(self.ignored.insert(item)),
                "variable" => self.record_variable(item, Role::Variable, get),
                "field" => self.record_variable(item, Role::Field, get),
                "member" => self.record_variable(item, Role::Member, get),
                "assigned" => self.record_variable(item, Role::Assigned, get),
                "block" => self.blocks.push(item),
                "closure" => self.closures.push(item),
                "type_parameters" => self.type_parameters.push(item),
                "base" => self.bases.push(item),
                "implemented" => self.implemented.push(item),
                "returned" => self.returned.push(item),
                "import" => self.imports.push(item),
                "prefix" => drop(self.prefixes.insert(syntax.after(item), item)),
                "package" => self.packages.push(Package {
                    name: item,
                    block: get("within"),
                }),
                _ if capture == "scope" || capture.starts_with("definition.") => {
                    let Some(name) = get("name") else { continue };
                    let kind = capture
                        .strip_prefix("definition.")
                        .and_then(Kind::from_name);
                    self.record_definition(name, pattern, item, kind, get);
                }
                _ => {}
            }
        }
    }

    fn record_use(&mut self, name: ItemId, usage: Usage) {
        self.uses
            .entry(name)
            .and_modify(|known| *known = usage.min(*known))
            .or_insert(usage);
    }

    /// Several patterns may each tell part of what is known about one name.
    fn record_variable(&mut self, name: ItemId, role: Role, get: impl Fn(&str) -> Option<ItemId>) {
        let blank = Variable {
            name,
            role,
            declared: None,
            value: None,
            each: None,
            from: None,
            binding: None,
            only_in: None,
        };
        let known = self
            .variables
            .entry(get("within").map_or(name, |within| within.max(name)))
            .or_insert(blank);
        *known = Variable {
            name,
            role: if role == Role::Field {
                role
            } else {
                known.role
            },
            declared: known.declared.or(get("type")),
            value: known.value.or(get("value")),
            each: known.each.or(get("each")),
            from: known.from.or(get("from")),
            binding: known.binding.or(get("binding")),
            only_in: known.only_in.or(get("within")),
        };
    }

    /// The first pattern in the query gives the kind and the extent; any may give the details.
    fn record_definition(
        &mut self,
        name: ItemId,
        pattern: usize,
        item: ItemId,
        kind: Option<Kind>,
        get: impl Fn(&str) -> Option<ItemId>,
    ) {
        let blank = Definition {
            pattern,
            item,
            kind,
            through: None,
            owner: None,
            extends: None,
            returns: None,
            is_private: false,
            is_getter: false,
        };
        let known = self.definitions.entry(name).or_insert(blank);
        if pattern < known.pattern {
            (known.pattern, known.item, known.kind) = (pattern, item, kind);
        }
        known.through = known.through.max(get("through"));
        known.owner = known.owner.or(get("owner"));
        known.extends = known.extends.or(get("extends"));
        known.returns = known.returns.or(get("returns"));
        known.is_getter |= get("getter").is_some();
        known.is_private |= get("private").is_some();
    }
}
