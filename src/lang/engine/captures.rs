//! Sorts a query's matches by what they say. `src/lang/README.md` describes each capture.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::matcher::{Captured, for_each_match};
use super::query::FactsQuery;
use super::syntax::{ItemId, Syntax};
use crate::lang::{Kind, Usage};

#[derive(Default)]
pub struct Captures {
    /// By name.
    pub definitions: BTreeMap<ItemId, Definition>,
    /// By the item that they stand before.
    prefixes: HashMap<ItemId, ItemId>,
    /// By name, or by the later item in which alone it holds.
    pub variables: BTreeMap<ItemId, CapturedVariable>,
    /// By name.
    pub uses: BTreeMap<ItemId, Usage>,
    /// By name, where the receiver does not stand right before it.
    pub receivers: HashMap<ItemId, ItemId>,
    /// Names that look like uses or definitions and are none.
    pub ignored: HashSet<ItemId>,
    /// In order, each once.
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

impl Definition {
    pub fn last_item(&self) -> ItemId {
        self.through.unwrap_or(self.item)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableRole {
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
pub struct CapturedVariable {
    pub name: ItemId,
    pub role: VariableRole,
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

/// What one pattern captured at one place.
#[derive(Clone, Copy)]
struct QueryMatch<'a> {
    query: &'a FactsQuery,
    pattern: usize,
    captured: &'a Captured,
}

impl QueryMatch<'_> {
    /// Each item with the name of its capture.
    fn captures(self) -> impl Iterator<Item = (&'static str, ItemId)> {
        let names = &self.query.capture_names;
        self.captured
            .iter()
            .map(|&(capture, item)| (names[capture], item))
    }

    fn get(self, wanted: &str) -> Option<ItemId> {
        let (_, item) = self.captures().find(|&(name, _)| name == wanted)?;
        Some(item)
    }
}

impl Captures {
    pub fn collect(query: &FactsQuery, syntax: &Syntax) -> Captures {
        let mut found = Captures::default();
        for_each_match(query, syntax, |pattern, captured| {
            found.record(
                syntax,
                QueryMatch {
                    query,
                    pattern,
                    captured,
                },
            );
        });
        found.closures.sort_unstable();
        found.blocks.sort_unstable();
        found.blocks.dedup();
        found
    }

    /// The decorators before an item, nearest first.
    pub fn prefixes_of(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        let nearest = self.prefixes.get(&item).copied();
        std::iter::successors(nearest, |prefix| self.prefixes.get(prefix).copied())
    }

    /// Whether the item is a name that is declared or ignored, and so not used.
    pub fn declares(&self, item: ItemId) -> bool {
        self.ignored.contains(&item)
            || self.definitions.contains_key(&item)
            || self.variables.contains_key(&item)
    }

    fn record(&mut self, syntax: &Syntax, matched: QueryMatch) {
        for (capture, item) in matched.captures() {
            match capture {
                "call" => self.record_use(item, Usage::Call),
                "mention" => self.record_use(item, Usage::Mention),
                "receiver" => {
                    if let Some(name) = matched.get("call") {
                        self.receivers.insert(name, item);
                    }
                }
                "ignore" => {
                    self.ignored.insert(item);
                }
                "variable" => self.record_variable(item, VariableRole::Variable, matched),
                "field" => self.record_variable(item, VariableRole::Field, matched),
                "member" => self.record_variable(item, VariableRole::Member, matched),
                "assigned" => self.record_variable(item, VariableRole::Assigned, matched),
                "block" => self.blocks.push(item),
                "closure" => self.closures.push(item),
                "type_parameters" => self.type_parameters.push(item),
                "base" => self.bases.push(item),
                "implemented" => self.implemented.push(item),
                "returned" => self.returned.push(item),
                "import" => self.imports.push(item),
                "prefix" => {
                    self.prefixes.insert(syntax.after(item), item);
                }
                "package" => self.packages.push(Package {
                    name: item,
                    block: matched.get("within"),
                }),
                "scope" => self.record_definition(item, None, matched),
                _ => {
                    if let Some(kind) = capture.strip_prefix("definition.") {
                        self.record_definition(item, Kind::from_name(kind), matched);
                    }
                }
            }
        }
    }

    fn record_use(&mut self, name: ItemId, usage: Usage) {
        let known = self.uses.entry(name).or_insert(usage);
        *known = usage.min(*known);
    }

    /// Several patterns may each tell part of what is known about one name.
    fn record_variable(&mut self, name: ItemId, role: VariableRole, matched: QueryMatch) {
        let blank = CapturedVariable {
            name,
            role,
            declared: None,
            value: None,
            each: None,
            from: None,
            binding: None,
            only_in: None,
        };
        let within = matched.get("within");
        let key = within.map_or(name, |within| within.max(name));
        let known = self.variables.entry(key).or_insert(blank);
        known.name = name;
        if role == VariableRole::Field {
            known.role = role;
        }
        known.declared = known.declared.or(matched.get("type"));
        known.value = known.value.or(matched.get("value"));
        known.each = known.each.or(matched.get("each"));
        known.from = known.from.or(matched.get("from"));
        known.binding = known.binding.or(matched.get("binding"));
        known.only_in = known.only_in.or(within);
    }

    /// The first pattern in the query gives the kind and the extent; any may give the details.
    fn record_definition(&mut self, item: ItemId, kind: Option<Kind>, matched: QueryMatch) {
        let Some(name) = matched.get("name") else {
            return;
        };
        let pattern = matched.pattern;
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
            known.pattern = pattern;
            known.item = item;
            known.kind = kind;
        }
        known.through = known.through.max(matched.get("through"));
        known.owner = known.owner.or(matched.get("owner"));
        known.extends = known.extends.or(matched.get("extends"));
        known.returns = known.returns.or(matched.get("returns"));
        known.is_getter |= matched.get("getter").is_some();
        known.is_private |= matched.get("private").is_some();
    }
}
