//! A class and its instances may each have a method of one name. The two are overloads here, with
//! the receiver as their only argument and its side as that argument's label.

use std::ops::Range;

use crate::lang::value::is_type_name;
use crate::lang::{Arity, Facts, Kind, Step, Symbol, Value};

fn side(is_class: bool) -> Arity {
    Arity::new(
        1..=1,
        std::iter::once(if is_class { "class" } else { "instance" }.to_owned()),
    )
}

pub fn tell_apart(text: &str, facts: &mut Facts) {
    mark_definitions(text, facts);
    mark_calls(facts);
}

fn mark_definitions(text: &str, facts: &mut Facts) {
    let singleton_classes = singleton_classes(text);
    let mut classes: Vec<String> = Vec::new();
    for symbol in &mut facts.symbols {
        classes.retain(|class| symbol.qualified.starts_with(class.as_str()));
        if symbol.kind == Kind::Class {
            classes.push(symbol.qualified.clone());
        }
        let source = symbol.source(text);
        let is_class = source.starts_with("def self.")
            || singleton_classes
                .iter()
                .any(|it| it.contains(&symbol.first_line));
        // A module's methods end up on either side.
        let has_side =
            source.starts_with("def ") && classes.iter().any(|class| symbol.owner() == Some(class));
        symbol.arity = has_side.then(|| side(is_class));
    }
}

fn mark_calls(facts: &mut Facts) {
    for call in &mut facts.calls {
        let within = call.within.map(|number| &facts.symbols[number as usize]);
        let last = call
            .on
            .as_ref()
            .and_then(|on| on.steps().rfind(|step| *step != Step::Call));
        call.arity = match last {
            None | Some(Step::Own(_)) => within.and_then(|method| method.arity.clone()),
            Some(Step::Name("new") | Step::Member("new")) => Some(side(false)),
            Some(Step::Member("class")) => Some(side(true)),
            Some(Step::Name(name) | Step::Member(name)) if is_type_name(name) => Some(side(true)),
            _ => None,
        };
        // A plain `new` makes one of the class that it stands in.
        if let Some(on) = &mut call.on
            && let Some(class) = within.and_then(Symbol::owner)
            && on.steps().next() == Some(Step::Name("new"))
        {
            *on = on.starting_from(Value::own(class));
        }
    }
}

/// The lines of each `class << self`, which ends at the next `end` that is indented as far.
fn singleton_classes(text: &str) -> Vec<Range<u32>> {
    let mut found = Vec::new();
    let mut open = None;
    for (number, line) in (1..).zip(text.lines()) {
        let indent = line.len() - line.trim_start().len();
        match (line.trim(), open) {
            ("class << self", _) => open = Some((number, indent)),
            ("end", Some((first, outer))) if indent == outer => {
                found.push(first..number);
                open = None;
            }
            _ => {}
        }
    }
    found
}
