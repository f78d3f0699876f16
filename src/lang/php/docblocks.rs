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
        // The symbol that starts right after it, or else the one that it is in.
        let started = facts
            .symbols
            .partition_point(|symbol| symbol.bytes.start <= end);
        let number = facts.symbols[..started]
            .iter()
            .rposition(|symbol| symbol.bytes.contains(&end));
        for tag in block
            .get(1)
            .into_iter()
            .flat_map(|inside| TAG.captures_iter(inside.as_str()))
        {
            let symbol = number.map(|number| &mut facts.symbols[number]);
            let Some(value) = stated(&tag[2], symbol.as_deref().and_then(Symbol::owner)) else {
                continue;
            };
            match (
                &tag[1],
                symbol,
                block.get(2).filter(|_| &tag[1] == "var").or(tag.get(3)),
            ) {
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

/// Such as `array`, whose items only a docblock can tell.
fn is_vague(declared: &Value) -> bool {
    *declared == Value::foreign() || declared.last_step() == Some(Step::Name("Collection"))
}

/// The classes in a type such as `?Shop`, `Shop[]|null` or `Collection<int, Shop>`.
fn stated(written: &str, own_class: Option<&str>) -> Option<Value> {
    let class = |name: &str| match name.trim_matches(['?', ' ']) {
        "$this" | "self" | "static" => own_class.map(Value::own),
        name if !name
            .chars()
            .all(|c| c.is_alphanumeric() || "_\\".contains(c)) =>
        {
            None
        }
        name if name.starts_with('\\') => Some(Value::path(name).then_if_rooted("\\")),
        name => is_type_name(name).then(|| Value::path(name)),
    };
    let one = |part: &str| match (
        part.strip_suffix("[]"),
        part.strip_suffix('>').and_then(|it| it.split_once('<')),
    ) {
        (Some(item), _) => Some(class(item)?.then(Step::Many)),
        (_, Some((holder, arguments))) => {
            let is_collection =
                holder.ends_with("Collection") || matches!(holder, "array" | "list" | "iterable");
            let items = arguments
                .rsplit(',')
                .next()
                .filter(|_| is_collection)
                .and_then(class);
            class(holder)
                .into_iter()
                .chain(items.map(|item| item.then(Step::Many)))
                .reduce(Value::or)
        }
        _ => class(part),
    };
    written.split('|').filter_map(one).reduce(Value::or)
}
