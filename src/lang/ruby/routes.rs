//! The controllers and actions that a Rails routes file leads to. Its blocks are told by their
//! indentation.

use super::rails::{first_name, option};
use crate::lang::{By, Call, Facts, Import, Step, Value};
use crate::text::pascal_case;

const RESOURCE_ACTIONS: [&str; 7] = [
    "index", "show", "new", "create", "edit", "update", "destroy",
];
const VERBS: [&str; 7] = ["get", "post", "put", "patch", "delete", "match", "root"];
const MAX_NESTING: usize = 24;

/// What a block gives to the routes in it.
#[derive(Clone, Default)]
struct RouteBlock {
    indent: usize,
    /// Empty, or ending with a slash.
    folder: String,
    controller: Option<String>,
}

pub fn read(text: &str, facts: &mut Facts) {
    let mut blocks: Vec<RouteBlock> = Vec::new();
    let mut lines = (1..).zip(text.lines());
    while let Some((number, line)) = lines.next() {
        let mut statement = line.trim().to_owned();
        if statement.is_empty() || statement.starts_with('#') {
            continue;
        }
        while statement.ends_with(',')
            && let Some((_, more)) = lines.next()
        {
            statement.extend([" ", more.trim()]);
        }
        let indent = line.len() - line.trim_start().len();
        blocks.retain(|block| block.indent < indent);
        let (method, arguments) = statement.split_once([' ', '(']).unwrap_or_default();
        let outer = blocks.last().cloned().unwrap_or_default();
        let block = RouteBlock {
            indent,
            ..inside(outer, method, arguments)
        };
        if let Some((controller, actions)) = reached(&block, method, arguments) {
            let path = match controller.strip_prefix('/') {
                Some(rooted) => rooted.to_owned(),
                None => format!("{}{controller}", block.folder),
            };
            link_controller(&path, &actions, number, facts);
        }
        if blocks.len() < MAX_NESTING {
            blocks.push(block);
        }
    }
}

fn link_controller(path: &str, actions: &[&str], line: u32, facts: &mut Facts) {
    let file = format!("controllers/{path}_controller.rb");
    facts.imports.push(Import::link(By::PathEnding, &file, &[]));
    let mut class = Value::root();
    for name in format!("{path}_controller").split('/') {
        class = class.then(Step::Member(&pascal_case(name)));
    }
    for action in actions {
        facts
            .calls
            .push(Call::of_member(class.clone(), action, line));
    }
}

fn inside(mut block: RouteBlock, method: &str, arguments: &str) -> RouteBlock {
    let name = first_name(arguments);
    let namespace = if method == "namespace" { name } else { None };
    if let Some(module) = option(arguments, "module").or(namespace) {
        block.folder.extend([module, "/"]);
    }
    if let Some(stated) = option(arguments, "controller") {
        block.controller = Some(stated.to_owned());
    } else if matches!(method, "resources" | "controller") {
        block.controller = name.map(str::to_owned);
    } else if method == "resource" {
        block.controller = name.map(|name| pluralizer::pluralize(name, 2, false));
    }
    block
}

/// The controller and the actions of a statement that is a route.
fn reached<'a>(
    block: &'a RouteBlock,
    method: &str,
    arguments: &'a str,
) -> Option<(&'a str, Vec<&'a str>)> {
    if matches!(method, "resources" | "resource") {
        let mut actions = RESOURCE_ACTIONS.to_vec();
        actions.retain(|action| {
            lists(arguments, "only", action) != Some(false)
                && lists(arguments, "except", action) != Some(true)
        });
        return Some((block.controller.as_deref()?, actions));
    }
    if !VERBS.contains(&method) || redirects(arguments) {
        return None;
    }
    let mut strings = arguments.split(['"', '\'']);
    if let Some((controller, action)) = strings.find_map(|part| part.split_once('#')) {
        return Some((controller, vec![action]));
    }
    let named = option(arguments, "action")
        .or(option(arguments, "to"))
        .or(first_name(arguments))?
        .trim_start_matches('/');
    let (controller, action) = match &block.controller {
        Some(controller) => (controller.as_str(), named),
        None => named.rsplit_once('/')?,
    };
    Some((controller, vec![action]))
}

/// Whether the option `key` lists the action; `None` without that option.
fn lists(arguments: &str, key: &str, action: &str) -> Option<bool> {
    let (_, rest) = arguments.split_once(key)?;
    let end = if rest.contains('[') { ']' } else { ',' };
    let list = rest.split(end).next()?;
    Some(
        list.split(|c: char| !c.is_alphanumeric())
            .any(|word| word == action),
    )
}

/// Whether a route calls `redirect`, as opposed to having the word in a path or in an action's
/// name.
fn redirects(arguments: &str) -> bool {
    let mut outside_strings = arguments.split(['"', '\'']).step_by(2);
    outside_strings.any(|code| {
        code.split([' ', '(', '{', '>'])
            .any(|word| word == "redirect")
    })
}
