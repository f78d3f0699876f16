//! Tells overloads apart, by the number, labels and types of what a function takes and a call
//! passes.

use std::ops::RangeInclusive;

use compact_str::{CompactString, CompactStringExt};
use serde::{Deserialize, Serialize};

use super::{Symbol, is_type_parameter};

/// Of a function's parameters or of a call's arguments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Arity {
    least: u8,
    most: u8,
    /// Set off by blanks, with `_` for none, and `?` after one that has a default.
    labels: CompactString,
    /// Set off by blanks, with `_` for one that is not known. Empty if none is.
    types: CompactString,
}

impl Arity {
    /// The types of the literals, whatever a language calls them. No code can spell these.
    pub const STRING: &str = "#string";
    pub(super) const INTEGER: &str = "#integer";
    pub(super) const BOOLEAN: &str = "#boolean";

    pub(super) fn new(count: RangeInclusive<usize>, labels: impl Iterator<Item = String>) -> Arity {
        Arity {
            least: u8::try_from(*count.start()).unwrap_or(u8::MAX),
            most: u8::try_from(*count.end()).unwrap_or(u8::MAX),
            labels: labels.join_compact(" "),
            types: CompactString::default(),
        }
    }

    /// They are kept only if there is one for each parameter or argument.
    pub(super) fn set_types(&mut self, types: &[Option<String>]) {
        if types.len() == usize::from(self.most) && types.iter().any(Option::is_some) {
            self.types = types
                .iter()
                .map(|it| it.as_deref().unwrap_or("_"))
                .join_compact(" ");
        }
    }

    /// Whether the arguments have exactly this function's types, wherever its rivals have others.
    pub fn is_exact_for(&self, passed: &Arity, rivals: &[Arity]) -> bool {
        for other in rivals.iter().chain([passed]) {
            if other.most != passed.most || other.types.is_empty() {
                return false;
            }
        }
        let pairs = self.types.split(' ').zip(passed.types.split(' '));
        pairs.enumerate().all(|(at, (own, given))| {
            let is_exact = own == given && own != "_";
            is_exact || rivals.iter().all(|rival| rival.type_at(at) == Some(own))
        })
    }

    fn type_at(&self, position: usize) -> Option<&str> {
        self.types.split(' ').nth(position)
    }

    /// Each parameter's type with its argument's, where both are known and not the same.
    pub fn differing_types<'a>(
        &'a self,
        passed: &'a Arity,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        let pairs = self
            .types
            .split_whitespace()
            .zip(passed.types.split_whitespace());
        pairs.filter(|&(own, given)| own != given && own != "_" && given != "_")
    }

    pub fn takes_a(&self, type_name: &str) -> bool {
        self.types.split(' ').any(|own| own == type_name)
    }

    /// Whether a method with these parameters can override `base`, where a type parameter fits any
    /// type.
    pub fn can_override(&self, base: &Arity) -> bool {
        self.has_most_of(base)
            && base.differing_types(self).all(|(general, own)| {
                let general = Arity::plain_name(general);
                Arity::is_open(general) || general == Arity::plain_name(own)
            })
    }

    /// A type's name without its owners and its arguments.
    fn plain_name(written: &str) -> &str {
        Symbol::last_name(written.split(['<', '[']).next().unwrap_or_default())
    }

    /// Whether any type may stand for this one.
    fn is_open(name: &str) -> bool {
        let is_of_a_literal = [Arity::STRING, Arity::INTEGER, Arity::BOOLEAN].contains(&name);
        is_type_parameter(name) || !(is_of_a_literal || name.chars().all(char::is_alphanumeric))
    }

    /// Whether two functions have as many parameters.
    pub fn has_most_of(&self, other: &Arity) -> bool {
        self.most == other.most && self.labels == other.labels
    }

    pub fn accepts(&self, passed: &Arity) -> bool {
        passed.least <= self.most
            && self.least <= passed.most
            && (self.labels.is_empty() || self.has_labels_of(passed))
    }

    /// Labels come in the order of the parameters, and only those with a default may be left out.
    fn has_labels_of(&self, passed: &Arity) -> bool {
        let mut own = self.labels.split(' ');
        for label in passed.labels.split_whitespace() {
            let next = own.find(|own| own.trim_end_matches('?') == label || !own.ends_with('?'));
            if next.is_none_or(|own| own.trim_end_matches('?') != label) {
                let is_variadic = self.most == u8::MAX;
                if !is_variadic {
                    return false;
                }
                break;
            }
        }
        passed.least < passed.most || own.all(|own| own.ends_with('?'))
    }
}
