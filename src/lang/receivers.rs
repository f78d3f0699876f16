//! Works out what a call is made on, from the variables and fields whose type the file states.

use std::collections::{BTreeMap, HashMap};

use tree_sitter::Node;

use super::scopes::Scopes;
use super::{Call, Language, Receiver, node_text};

/// A longer receiver or type is an expression, not a name.
const MAX_PATH_BYTES: usize = 200;

pub struct Variable<'tree> {
    pub name: Node<'tree>,
    pub of: Option<Node<'tree>>,
    pub visible_from: usize,
}

/// By where each binding of a name takes effect: its type, if known.
type Bindings = BTreeMap<usize, Option<String>>;

/// The types of variables and fields, where the file states them.
#[derive(Default)]
pub struct Hints<'a> {
    /// By function and name.
    variables: HashMap<(Option<u32>, &'a str), Bindings>,
    /// By owning type and name.
    fields: HashMap<(&'a str, &'a str), String>,
}

impl<'a> Hints<'a> {
    pub fn collect<'v>(
        variables: impl Iterator<Item = &'v Variable<'v>>,
        fields: &[(Node, Node)],
        scopes: &'a Scopes,
        text: &'a str,
    ) -> Hints<'a> {
        let mut hints = Hints::default();
        for &Variable { name, of, visible_from } in variables {
            let function = scopes.around(name.start_byte()).next().and_then(|(_, scope)| scope.function);
            let of = of.and_then(|of| type_path(node_text(of, text)));
            // At the top of a file, a name with no known type is a definition or an import.
            if function.is_none() && of.is_none() {
                continue;
            }
            let bindings = hints.variables.entry((function, node_text(name, text))).or_default();
            let known = bindings.entry(visible_from).or_default();
            *known = known.take().or(of);
        }
        for &(name, of) in fields {
            if let (Some(owner), Some(of)) = (scopes.type_around(name.start_byte()), type_path(node_text(of, text))) {
                hints.fields.entry((owner, node_text(name, text))).or_insert(of);
            }
        }
        hints
    }

    pub fn call(&self, language: &Language, scopes: &Scopes, name: Node, on: Option<Node>, text: &str) -> Option<Call> {
        let (at, called) = (name.start_byte(), node_text(name, text));
        let receiver = match on {
            Some(on) => self.receiver(language, scopes, node_text(on, text), at).unwrap_or(Receiver::Unknown),
            // Calling a parameter or a local value is not calling a definition of the same name.
            None if self.local_variable(scopes, called, at).is_some() => return None,
            None => Receiver::Scope,
        };
        let within = scopes.around(at).find_map(|(_, scope)| scope.symbol);
        Some(Call { name: called.to_owned(), receiver, line: name.start_position().row as u32 + 1, within })
    }

    fn receiver(&self, language: &Language, scopes: &Scopes, written: &str, at: usize) -> Option<Receiver> {
        if language.super_word.is_some_and(|word| written.split('(').next() == Some(word)) {
            return Some(Receiver::BasesOf(scopes.type_around(at)?.to_owned()));
        }
        let path = dotted_path(written)?;
        let (first, rest) = path.split_once('.').map_or((path.as_str(), None), |(first, rest)| (first, Some(rest)));
        let is_module_path = written.contains("::") && !written.contains('.');
        let resolved = if language.self_words.contains(&first) && !is_module_path {
            let own_type = scopes.type_around(at)?;
            rest.map_or(Some(own_type), |field| self.fields.get(&(own_type, field)).map(String::as_str))?
        } else if let Some(of) = self.variable(scopes, first, at).filter(|_| !is_module_path) {
            let of = of.filter(|_| rest.is_none())?;
            if language.self_words.contains(&of) { scopes.type_around(at)? } else { of }
        } else {
            &path
        };
        Some(Receiver::Path(resolved.to_owned()))
    }

    /// `Some` if `name` is a variable here, holding its type if that is known.
    fn variable(&self, scopes: &Scopes, name: &'a str, at: usize) -> Option<Option<&str>> {
        self.local_variable(scopes, name, at).or_else(|| self.binding(None, name, usize::MAX))
    }

    fn local_variable(&self, scopes: &Scopes, name: &'a str, at: usize) -> Option<Option<&str>> {
        scopes.around(at).filter_map(|(_, scope)| scope.function).find_map(|it| self.binding(Some(it), name, at))
    }

    fn binding(&self, function: Option<u32>, name: &'a str, before: usize) -> Option<Option<&str>> {
        let (_, of) = self.variables.get(&(function, name))?.range(..before).next_back()?;
        Some(of.as_deref())
    }
}

/// `a.b` for `a.b`, `a::b` or `a?.b`; `None` for anything that is more than names.
pub fn dotted_path(written: &str) -> Option<String> {
    if written.len() > MAX_PATH_BYTES {
        return None;
    }
    let names: Vec<&str> = written.split(['.', ':']).filter(|name| !name.is_empty()).collect();
    let names: Vec<&str> = names.into_iter().map(|name| name.trim().trim_end_matches(['?', '!'])).collect();
    let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$#".contains(c));
    (!names.is_empty() && names.iter().all(is_name)).then(|| names.join("."))
}

/// The named type in an annotation, without reference marks, quotes, arguments or an optional `None`.
pub fn type_path(written: &str) -> Option<String> {
    let head = written.get(..written.find(['<', '[', '|']).unwrap_or(written.len()))?;
    dotted_path(head.split_whitespace().next_back()?.trim_matches(['&', '*', '"', '\'']))
}
