//! The type parameters that a file declares. Only their declarations tell them from the names of
//! types.

use std::ops::Range;

use foldhash::HashMap;

use super::scopes::Scopes;
use super::syntax::{ItemId, Syntax, Tokens};

/// So many later declarations of one name are passed over in search of a visible one.
const MAX_HIDDEN: usize = 500;

pub struct TypeParameters<'a> {
    /// For each name, the items in which it is one, in the order in which they start.
    visible: HashMap<&'a str, Vec<Range<ItemId>>>,
}

impl<'a> TypeParameters<'a> {
    pub fn new(syntax: &Syntax<'a>, scopes: &Scopes, lists: &[ItemId]) -> TypeParameters<'a> {
        let mut visible: HashMap<&str, Vec<Range<ItemId>>> = HashMap::default();
        for &list in lists {
            let tokens = syntax.tokens_of(list);
            let between_brackets = tokens.start + 1..tokens.end.saturating_sub(1);
            let reach = reach(syntax, scopes, list);
            for declaration in syntax.parts(between_brackets, &[","]) {
                if let Some(name) = declared_name(syntax, declaration) {
                    visible
                        .entry(syntax.word(name))
                        .or_default()
                        .push(reach.clone());
                }
            }
        }
        for spans in visible.values_mut() {
            spans.sort_by_key(|span| span.start);
        }
        TypeParameters { visible }
    }

    pub fn contains(&self, name: &str, at: ItemId) -> bool {
        let Some(spans) = self.visible.get(name) else {
            return false;
        };
        let started = spans.partition_point(|span| span.start <= at);
        spans[..started]
            .iter()
            .rev()
            .take(MAX_HIDDEN)
            .any(|span| span.contains(&at))
    }
}

/// The declaration that has the list, with its body where the grammar sets the two apart.
fn reach(syntax: &Syntax, scopes: &Scopes, list: ItemId) -> Range<ItemId> {
    let owner = syntax.parent(list);
    match scopes.innermost_span(list) {
        Some(definition)
            if syntax.tokens_of(definition.start).start == syntax.tokens_of(owner).start =>
        {
            definition
        }
        _ => owner..syntax.after(owner),
    }
}

/// The first identifier that is no annotation and no lifetime.
fn declared_name(syntax: &Syntax, declaration: Tokens) -> Option<usize> {
    syntax.top_level(declaration).find(|&token| {
        syntax
            .node_kind(syntax.item_of(token))
            .ends_with("identifier")
            && !matches!(syntax.word(token - 1), "@" | "'")
    })
}
