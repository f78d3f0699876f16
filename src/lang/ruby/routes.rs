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
struct Block {
    indent: usize,
    /// Empty, or ending with a slash.
    folder: String,
    controller: Option<String>,
}

pub fn read(text: &str, facts: &mut Facts) {
    let mut blocks: Vec<Block> = Vec::new();
    let mut lines = (1..).zip(text.lines());
    while let Some((number, line)) = lines.next() {
        let mut statement = line.trim().to_owned();
        if statement.is_empty() || statement.starts_with('#') {
            continue;
        }
        while let Some((_, more)) = statement.ends_with(',').then(|| lines.next()).flatten() {
            statement.extend([" ", more.trim()]);
        }
        let indent = line.len() - line.trim_start().len();
        blocks.retain(|block| block.indent < indent);
        let (method, arguments) = statement.split_once([' ', '(']).unwrap_or_default();
        let block = Block {
            indent,
            ..inside(
                blocks.last().cloned().unwrap_or_default(),
                method,
                arguments,
            )
        };
        if let Some((controller, actions)) = reached(&block, method, arguments) {
            let path = controller
                .strip_prefix('/')
                .map_or(format!("{}{controller}", block.folder), str::to_owned);
            facts.imports.push(Import::link(
                By::PathEnding,
                &format!("controllers/{path}_controller.rb"),
                &[],
            ));
            let names = format!("{path}_controller");
            let class = names.split('/').fold(Value::root(), |outer, name| {
                outer.then(Step::Member(&pascal_case(name)))
            });
            facts.calls.extend(
                actions
                    .into_iter()
                    .map(|action| Call::of_member(class.clone(), action, number)),
            );
        }
        if blocks.len() < MAX_NESTING {
            blocks.push(block);
        }
    }
}

fn inside(outer: Block, method: &str, arguments: &str) -> Block {
    let name = first_name(arguments);
    let module = option(arguments, "module").or(name.filter(|_| method == "namespace"));
    let controller = option(arguments, "controller")
        .map(str::to_owned)
        .or(match method {
            "resources" | "controller" => name.map(str::to_owned),
            "resource" => name.map(|name| pluralizer::pluralize(name, 2, false)),
            _ => outer.controller,
        });
    let folder = module.map_or(outer.folder.clone(), |module| {
        format!("{}{module}/", outer.folder)
    });
    Block {
        indent: outer.indent,
        folder,
        controller,
    }
}

/// The controller and the actions of a statement that is a route.
fn reached<'a>(
    block: &'a Block,
    method: &str,
    arguments: &'a str,
) -> Option<(&'a str, Vec<&'a str>)> {
    if matches!(method, "resources" | "resource") {
        let lists = |key, action: &str| {
            let rest = arguments.split_once(key)?.1;
            let list = if rest.contains('[') {
                rest.split(']').next()
            } else {
                rest.split(',').next()
            };
            Some(
                list?
                    .split(|c: char| !c.is_alphanumeric())
                    .any(|word| word == action),
            )
        };
        let is_routed = |action: &&str| {
            lists("only", action).unwrap_or(true) && lists("except", action) != Some(true)
        };
        return Some((
            block.controller.as_deref()?,
            RESOURCE_ACTIONS.into_iter().filter(is_routed).collect(),
        ));
    }
    if !VERBS.contains(&method) || redirects(arguments) {
        return None;
    }
    let named = option(arguments, "action")
        .or(option(arguments, "to"))
        .or(first_name(arguments));
    let (controller, action) = (arguments
        .split(['"', '\''])
        .find_map(|part| part.split_once('#')))
    .or_else(|| {
        block
            .controller
            .as_deref()
            .zip(named.map(|name| name.trim_start_matches('/')))
    })
    .or_else(|| named?.trim_start_matches('/').rsplit_once('/'))?;
    Some((controller, vec![action]))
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
