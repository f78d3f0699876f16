//! The types that docblocks state, for whatever the code itself leaves open.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::value::is_type_name;
use crate::lang::{Facts, Step, Symbol, Value, Variable};

pub fn read(text: &str, facts: &mut Facts) {
    static DOCBLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)/\*\*(.*?)\*/\s*(?:(?:public|protected|private|var)\b[\w\\?| ]*\$(\w+))?")
            .expect("a valid pattern")
    });
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"@(param|return|var|property)(?:-read)? +((?:<[^>\n]*>|[^\s*])+)(?: +\$(\w+))?")
            .expect("a valid pattern")
    });
    let mut fields: BTreeMap<String, Value> = facts
        .variables
        .drain(..)
        .map(|it| (it.qualified, it.value))
        .collect();
    let mut locals: HashMap<(Option<u32>, &str), Value> = HashMap::new();
    for block in DOCBLOCK.captures_iter(text) {
        let end = block.get(0).map_or(0, |all| all.end()) as u32;
        let number = documented_symbol(&facts.symbols, end);
        for tag in TAG.captures_iter(block.get(1).map_or("", |inside| inside.as_str())) {
            let symbol = number.map(|number| &mut facts.symbols[number]);
            let Some(value) = stated(&tag[2], symbol.as_deref().and_then(Symbol::owner)) else {
                continue;
            };
            let name = match block.get(2) {
                Some(property) if &tag[1] == "var" => Some(property),
                _ => tag.get(3),
            };
            match (&tag[1], symbol, name) {
                ("return", Some(function), _) if function.returns.as_ref().is_none_or(is_vague) => {
                    function.returns = Some(value);
                }
                ("var" | "property", Some(class), Some(name)) if class.kind.is_type() => {
                    fields.insert(Symbol::join(&class.qualified, name.as_str()), value);
                }
                ("var" | "param", _, Some(name)) => {
                    locals.insert((number.map(|number| number as u32), name.as_str()), value);
                }
                _ => {}
            }
        }
    }
    facts.variables = fields
        .into_iter()
        .map(|(qualified, value)| Variable { qualified, value })
        .collect();
    for call in &mut facts.calls {
        if let Some(Step::Unknown(name)) = call.on.as_ref().and_then(Value::last_step)
            && let Some(value) = locals.get(&(call.within, name))
        {
            call.on = Some(value.clone());
        }
    }
}

/// The symbol that starts right after a docblock, or else the one that it is in.
fn documented_symbol(symbols: &[Symbol], end: u32) -> Option<usize> {
    let started = symbols.partition_point(|symbol| symbol.bytes.start <= end);
    symbols[..started]
        .iter()
        .rposition(|symbol| symbol.bytes.contains(&end))
}

/// Such as `array`, whose items only a docblock can tell.
fn is_vague(declared: &Value) -> bool {
    *declared == Value::foreign() || declared.last_step() == Some(Step::Name("Collection"))
}

/// The classes in a type such as `?Shop`, `Shop[]|null` or `Collection<int, Shop>`.
fn stated(written: &str, own_class: Option<&str>) -> Option<Value> {
    written
        .split('|')
        .filter_map(|part| alternative(part, own_class))
        .reduce(Value::or)
}

fn alternative(written: &str, own_class: Option<&str>) -> Option<Value> {
    if let Some(item) = written.strip_suffix("[]") {
        return Some(class(item, own_class)?.then(Step::Many));
    }
    let Some((holder, arguments)) = written.strip_suffix('>').and_then(|it| it.split_once('<'))
    else {
        return class(written, own_class);
    };
    let is_collection =
        holder.ends_with("Collection") || matches!(holder, "array" | "list" | "iterable");
    let holder = class(holder, own_class);
    if !is_collection {
        return holder;
    }
    let item = class(arguments.rsplit(',').next()?, own_class);
    let items = item.map(|item| item.then(Step::Many));
    holder.into_iter().chain(items).reduce(Value::or)
}

fn class(written: &str, own_class: Option<&str>) -> Option<Value> {
    let name = written.trim_matches(['?', ' ']);
    if matches!(name, "$this" | "self" | "static") {
        return own_class.map(Value::own);
    }
    if !name
        .chars()
        .all(|c| c.is_alphanumeric() || "_\\".contains(c))
    {
        return None;
    }
    if name.starts_with('\\') {
        return Some(Value::path(name).then_if_rooted("\\"));
    }
    is_type_name(name).then(|| Value::path(name))
}
