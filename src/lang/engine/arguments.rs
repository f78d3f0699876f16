//! Reads the arguments of a call, and the functions that an argument or a table may hold.

use super::expressions::Evaluator;
use super::syntax::Tokens;
use crate::lang::{Handed, Meaning, Position};

/// So many arguments of a call, or entries of a table, are looked at.
const MAX_ENTRIES: usize = 64;
const MAX_KEY_TOKENS: usize = 4;

/// One value that a call passes.
pub struct Argument {
    pub value: Tokens,
    pub position: Position,
}

impl Evaluator<'_> {
    /// What follows the name that is called: the values in brackets, and a closure after them.
    pub fn arguments(&self, name: usize) -> Vec<Argument> {
        let syntax = self.syntax;
        let mut next = syntax.closer_of("<", name + 1).unwrap_or(name) + 1;
        let mut all = Vec::new();
        if matches!(syntax.word(next), "(" | "{")
            && self.closure_at(next).is_none()
            && let Some(closer) = syntax.closer(next)
        {
            let listed = syntax.parts(next + 1..closer, &[","]).take(MAX_ENTRIES);
            for (part, number) in listed.zip(0..) {
                all.push(self.argument(part, number));
            }
            next = closer + 1;
        }
        if (syntax.word(next) == "{" || self.means(next, Meaning::StartsABlock))
            && let Some(closure) = self.closure_at(next)
        {
            all.push(Argument {
                value: syntax.tokens_of(closure),
                position: Position::labelled(""),
            });
        }
        if let Some(last) = all.last_mut() {
            last.position.is_last = true;
        }
        all
    }

    fn argument(&self, part: Tokens, number: u8) -> Argument {
        let syntax = self.syntax;
        if matches!(syntax.word(part.start + 1), ":" | "=") && syntax.is_name(part.start) {
            return Argument {
                value: part.start + 2..part.end,
                position: Position::labelled(syntax.word(part.start)),
            };
        }
        Argument {
            value: part,
            position: Position {
                number: Some(number),
                label: String::new(),
                is_last: false,
            },
        }
    }

    /// The value itself, or the values of the list or table that it spells out.
    pub fn functions_in(&self, value: Tokens) -> Vec<Handed> {
        let Some(table) = self.table_at(value.clone()) else {
            return self.handed(value.start).into_iter().collect();
        };
        let entries = self.syntax.parts(table, &[","]).take(MAX_ENTRIES);
        entries
            .filter_map(|entry| self.handed(self.start_of_value(entry)))
            .collect()
    }

    /// The token after an entry's key, if it has one.
    fn start_of_value(&self, entry: Tokens) -> usize {
        let mut head = self.syntax.top_level(entry.clone()).take(MAX_KEY_TOKENS);
        match head.find(|&it| matches!(self.syntax.word(it), ":" | "=>" | "=")) {
            Some(mark) if self.closure_at(entry.start).is_none() => mark + 1,
            _ => entry.start,
        }
    }

    /// The entries of a list or a table that is all of `value`.
    pub fn table_at(&self, value: Tokens) -> Option<Tokens> {
        let opener = self.syntax.opener(value.clone().last()?)?;
        if opener < value.start {
            return None;
        }
        let is_typed =
            self.starts_a_collection_type(value.start) && self.syntax.word(opener) == "{";
        let is_table =
            (opener == value.start || is_typed) && self.closure_at(value.start).is_none();
        is_table.then_some(opener + 1..value.end - 1)
    }
}
