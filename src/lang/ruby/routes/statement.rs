//! One call in a Rails routes file, with its arguments as plain words.

use tree_sitter::Node;

use crate::lang::{field_text, named_children, node_text, unquoted};

/// What an option has for a value that is neither a string nor a symbol.
pub const CODE: &str = "(code)";

#[derive(Clone)]
pub struct Statement<'t> {
    pub method: &'t str,
    pub line: u32,
    /// The strings and symbols that have no label.
    pub names: Vec<&'t str>,
    /// Each with its value, or the items of its list.
    options: Vec<(&'t str, Vec<&'t str>)>,
    /// In `get "a" => "b#c"`, both sides.
    pub arrow: Option<(&'t str, &'t str)>,
    pub block: Option<Node<'t>>,
}

impl<'t> Statement<'t> {
    /// `None` unless it is a call without a receiver.
    pub fn read(call: Node<'t>, text: &'t str) -> Option<Statement<'t>> {
        if call.kind() != "call" || call.child_by_field_name("receiver").is_some() {
            return None;
        }
        let mut statement = Statement {
            method: field_text(call, "method", text)?,
            line: call.start_position().row as u32 + 1,
            names: Vec::new(),
            options: Vec::new(),
            arrow: None,
            block: call.child_by_field_name("block"),
        };
        let arguments = call.child_by_field_name("arguments").map(named_children);
        for argument in arguments.unwrap_or_default() {
            match argument.kind() {
                "pair" => statement.add_pair(argument, text),
                "hash" => {
                    for pair in named_children(argument) {
                        statement.add_pair(pair, text);
                    }
                }
                _ => {
                    let words = words(argument, text).into_iter();
                    statement.names.extend(words.filter(|&it| it != CODE));
                }
            }
        }
        Some(statement)
    }

    fn add_pair(&mut self, pair: Node<'t>, text: &'t str) {
        let key = pair.child_by_field_name("key");
        let Some((key, value)) = key.zip(pair.child_by_field_name("value")) else {
            return;
        };
        let values = words(value, text);
        if key.kind() == "string" {
            let target = values.first().copied().unwrap_or(CODE);
            self.arrow = Some((word(key, text), target));
        } else if node_text(key, text).ends_with("defaults") {
            for inner in named_children(value)
                .into_iter()
                .filter(|it| it.kind() == "pair")
            {
                if matches!(
                    field_text(inner, "key", text),
                    Some("controller" | "action")
                ) {
                    self.add_pair(inner, text);
                }
            }
        } else {
            self.options.push((word(key, text), values));
        }
    }

    /// Gives it the options of an enclosing `with_options` that it does not state itself.
    pub fn inherit(&mut self, outer: &Statement<'t>) {
        self.options.extend(outer.options.iter().cloned());
    }

    pub fn list(&self, key: &str) -> Option<&[&'t str]> {
        let (_, values) = self.options.iter().find(|(known, _)| *known == key)?;
        Some(values)
    }

    pub fn option(&self, key: &str) -> Option<&'t str> {
        self.list(key)?.first().copied()
    }

    pub fn name(&self) -> Option<&'t str> {
        self.names.first().copied()
    }
}

fn words<'t>(value: Node, text: &'t str) -> Vec<&'t str> {
    if !value.kind().ends_with("array") {
        return vec![word(value, text)];
    }
    let items = named_children(value)
        .into_iter()
        .filter(|it| !it.is_extra());
    items.map(|it| word(it, text)).collect()
}

fn word<'t>(node: Node, text: &'t str) -> &'t str {
    let written = node_text(node, text);
    match node.kind() {
        "string" => unquoted(written),
        "nil" => "",
        "true" | "false" | "bare_string" => written,
        kind if kind.ends_with("symbol") => unquoted(written.trim_start_matches(':')),
        _ => CODE,
    }
}
