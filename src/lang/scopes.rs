//! How a file's definitions nest, to say which ones are around a given byte.

use std::ops::Range;

/// Definitions and scopes, in the order in which they start.
#[derive(Default)]
pub struct Scopes(pub Vec<Scope>);

pub struct Scope {
    pub bytes: Range<usize>,
    pub parent: Option<usize>,
    pub qualified: String,
    pub is_type: bool,
    /// The innermost function that is, or is around, this scope.
    pub function: Option<u32>,
    pub symbol: Option<u32>,
}

impl Scopes {
    /// Innermost first.
    pub fn around(&self, byte: usize) -> impl Iterator<Item = (usize, &Scope)> {
        let latest_started = self.0.partition_point(|scope| scope.bytes.start <= byte).checked_sub(1);
        std::iter::successors(latest_started, |&index| self.0[index].parent)
            .map(|index| (index, &self.0[index]))
            .filter(move |(_, scope)| scope.bytes.contains(&byte))
    }

    pub fn type_around(&self, byte: usize) -> Option<&str> {
        self.around(byte).find(|(_, scope)| scope.is_type).map(|(_, scope)| scope.qualified.as_str())
    }
}
