//! The one engine: runs a language's queries and turns their captures into facts.
//!
//! | Capture | Meaning |
//! |---|---|
//! | `@definition.KIND` + `@name` | A symbol. Where two patterns capture one name, the first in the file wins. |
//! | `@scope` + `@name` | Owns the definitions inside it without being one, as an `impl` block does. |
//! | `@prefix` | A decorator or attribute, which belongs to the definition that follows it. |
//! | `@base` + `@name` | The type defined at `@name` extends `@base`. |
//! | `@call`, with an optional `@receiver` | The name that is called, and what it is called on. |
//! | `@variable`, with an optional `@type` | A name bound to a value, and the type declared or constructed. |
//! | `@binding` | The statement around a `@variable`, which is visible only after it. |
//! | `@field` + `@type` | The same for a field of the enclosing type. |
//! | `@import` | Handed to the language's import reader. |

use std::collections::{BTreeMap, HashMap};

use tree_sitter::{Node, QueryCursor, QueryMatch, StreamingIterator, Tree};

use super::receivers::{Hints, Variable, dotted_path, type_path};
use super::scopes::{Scope, Scopes};
use super::{Call, Facts, Import, Kind, Language, Symbol, node_text};

/// Deeper nodes are not looked at: matching them takes time that grows with the square of the depth.
const MAX_DEPTH: u32 = 200;
const MAX_PENDING_MATCHES: u32 = 1024;

pub fn facts(language: &Language, tree: &Tree, text: &str) -> Facts {
    let query = language.query();
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(MAX_DEPTH)).set_match_limit(MAX_PENDING_MATCHES);
    let mut found = Found::default();
    let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
    while let Some(matched) = matches.next() {
        found.record(language, matched, text);
    }

    let (symbols, scopes) = found.symbols(text);
    let defines_code = |name: Node| {
        found.definitions.get(&name.start_byte()).and_then(|it| it.kind).is_some_and(|kind| !kind.is_value())
    };
    let variables = found.variables.iter().filter(|variable| !defines_code(variable.name));
    let hints = Hints::collect(variables, &found.fields, &scopes, text);
    let mut calls: Vec<Call> = (found.calls.iter())
        .filter_map(|&(name, receiver)| hints.call(language, &scopes, name, receiver, text))
        .collect();
    calls.sort_by_key(|call| call.line);
    calls.dedup();
    Facts { symbols, imports: found.imports, calls }
}

#[derive(Default)]
struct Found<'tree> {
    /// By where the name starts.
    definitions: BTreeMap<usize, Definition<'tree>>,
    prefixes_by_next: HashMap<usize, Node<'tree>>,
    bases_by_name: HashMap<usize, Vec<Node<'tree>>>,
    calls: Vec<(Node<'tree>, Option<Node<'tree>>)>,
    variables: Vec<Variable<'tree>>,
    fields: Vec<(Node<'tree>, Node<'tree>)>,
    imports: Vec<Import>,
}

struct Definition<'tree> {
    pattern: usize,
    node: Node<'tree>,
    name: Node<'tree>,
    /// `None` for a scope.
    kind: Option<Kind>,
}

impl<'tree> Found<'tree> {
    fn record(&mut self, language: &Language, matched: &QueryMatch<'_, 'tree>, text: &str) {
        let names = language.query().capture_names();
        let captures = || matched.captures().iter().map(|capture| (names[capture.index as usize], capture.node));
        let get = |wanted: &str| captures().find(|&(name, _)| name == wanted).map(|(_, node)| node);
        for (capture, node) in captures() {
            match capture {
                "call" => self.calls.push((node, get("receiver"))),
                "variable" => {
                    // `let total = total(items)` calls the earlier `total`.
                    let visible_from = get("binding").unwrap_or(node).end_byte();
                    self.variables.push(Variable { name: node, of: get("type"), visible_from });
                }
                "field" => self.fields.extend(get("type").map(|of| (node, of))),
                "import" => self.imports.extend((language.read_import)(node, text)),
                "prefix" => self.record_prefix(node, text),
                "base" => {
                    let name_start = get("name").map_or(0, |name| name.start_byte());
                    self.bases_by_name.entry(name_start).or_default().push(node);
                }
                _ if capture == "scope" || capture.starts_with("definition.") => {
                    let Some(name) = get("name") else { continue };
                    let kind = capture.strip_prefix("definition.").and_then(Kind::from_name);
                    let pattern = matched.pattern_index;
                    if self.definitions.get(&name.start_byte()).is_none_or(|earlier| pattern < earlier.pattern) {
                        self.definitions.insert(name.start_byte(), Definition { pattern, node, name, kind });
                    }
                }
                _ => {}
            }
        }
    }

    fn record_prefix(&mut self, prefix: Node<'tree>, text: &str) {
        let mut next = prefix.next_sibling();
        while let Some(comment) = next.filter(Node::is_extra) {
            next = comment.next_sibling();
        }
        self.prefixes_by_next.insert(next.map_or(text.len(), |next| next.start_byte()), prefix);
    }

    fn symbols(&self, text: &str) -> (Vec<Symbol>, Scopes) {
        let mut symbols: Vec<Symbol> = Vec::new();
        let mut scopes = Scopes::default();
        for Definition { node, name, kind, .. } in self.definitions.values() {
            let parent = scopes.around(name.start_byte()).find(|(_, scope)| scope.bytes != node.byte_range());
            let (parent_index, parent) = parent.unzip();
            let local_to = parent.and_then(|scope| scope.function);
            let Some(own_name) = dotted_path(node_text(*name, text)) else { continue };
            if local_to.is_some() && kind.is_some_and(Kind::is_value) {
                continue;
            }
            let own_name = Symbol::last_name(&own_name);
            let qualified = parent.map_or(own_name.to_owned(), |scope| format!("{}.{own_name}", scope.qualified));
            let is_member = parent.is_some_and(|scope| scope.is_type);
            let symbol = kind.map(|_| symbols.len() as u32);
            scopes.0.push(Scope {
                bytes: node.byte_range(),
                parent: parent_index,
                qualified: qualified.clone(),
                is_type: kind.is_none_or(Kind::is_type),
                function: if kind.is_some_and(Kind::is_callable) { symbol } else { local_to },
                symbol,
            });
            let Some(kind) = *kind else { continue };
            let first = std::iter::successors(Some(*node), |at| self.prefixes_by_next.get(&at.start_byte()).copied());
            let first = first.last().unwrap_or(*node);
            let bases = self.bases_by_name.get(&name.start_byte()).into_iter().flatten();
            symbols.push(Symbol {
                qualified,
                kind: if kind == Kind::Function && is_member { Kind::Method } else { kind },
                first_line: first.start_position().row as u32 + 1,
                last_line: node.end_position().row as u32 + u32::from(node.end_position().column > 0),
                bytes: first.start_byte() as u32..node.end_byte() as u32,
                bases: bases.filter_map(|&base| type_path(node_text(base, text))).collect(),
                local_to,
            });
        }
        (symbols, scopes)
    }
}
