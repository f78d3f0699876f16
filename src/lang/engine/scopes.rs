//! How the parts of a file nest, to say which ones are around a given item.

use std::ops::Range;

use super::syntax::ItemId;

/// Spans of items, each with a value. They are added in the order in which they start.
pub struct Nest<T> {
    spans: Vec<Span<T>>,
}

struct Span<T> {
    items: Range<ItemId>,
    parent: Option<usize>,
    value: T,
}

/// A definition, or something that owns definitions without being one.
pub struct LexicalScope {
    pub item: ItemId,
    pub qualified: String,
    pub is_type: bool,
    /// What `self` means in it.
    pub own_type: Option<String>,
    /// The innermost function that is, or is around, this scope.
    pub function: Option<u32>,
    pub symbol: Option<u32>,
}

pub type Scopes = Nest<LexicalScope>;

impl<T> Nest<T> {
    pub fn new() -> Nest<T> {
        Nest { spans: Vec::new() }
    }

    pub fn push(&mut self, items: Range<ItemId>, value: T) {
        let parent = self.numbers_around(items.start).next();
        self.spans.push(Span {
            items,
            parent,
            value,
        });
    }

    /// Innermost first.
    pub fn around(&self, item: ItemId) -> impl Iterator<Item = &T> {
        self.numbers_around(item)
            .map(|number| &self.spans[number].value)
    }

    pub fn innermost_span(&self, item: ItemId) -> Option<Range<ItemId>> {
        self.numbers_around(item)
            .next()
            .map(|number| self.spans[number].items.clone())
    }

    fn numbers_around(&self, item: ItemId) -> impl Iterator<Item = usize> {
        let latest_started = self
            .spans
            .partition_point(|span| span.items.start <= item)
            .checked_sub(1);
        std::iter::successors(latest_started, |&number| self.spans[number].parent)
            .filter(move |&number| self.spans[number].items.contains(&item))
    }
}

impl Scopes {
    pub fn own_type(&self, item: ItemId) -> Option<&str> {
        self.around(item).next()?.own_type.as_deref()
    }

    /// The function or the constant that a nameless object stands in, which owns its members.
    pub fn object_holder(&self, item: ItemId) -> Option<&str> {
        let scope = self.around(item).next()?;
        (!scope.is_type).then_some(&scope.qualified)
    }

    pub fn function(&self, item: ItemId) -> Option<u32> {
        self.around(item).next()?.function
    }

    pub fn symbol(&self, item: ItemId) -> Option<u32> {
        self.around(item).find_map(|scope| scope.symbol)
    }
}
