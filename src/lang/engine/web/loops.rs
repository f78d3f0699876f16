//! A call in a loop over a table that is written out declares a route for each entry.

use super::WebReader;
use crate::lang::engine::operands::Origin;
use crate::lang::engine::syntax::{ItemId, Tokens};

/// How many nodes may lie between a call and its loop.
const MAX_DEPTH: usize = 8;
const MAX_HEADER_TOKENS: usize = 16;
const MAX_ENTRIES: usize = 500;

/// What each variable of a loop stands for in one round.
pub type Round<'a> = Vec<(&'a str, Tokens)>;

impl<'a> WebReader<'a> {
    /// One without variables if the call is in no such loop.
    pub fn rounds(&self, name: usize) -> Vec<Round<'a>> {
        let syntax = self.syntax;
        let mut around = syntax.outwards(syntax.item_of(name)).take(MAX_DEPTH);
        let Some((variables, table)) = around.find_map(|it| self.loop_over_a_table(it)) else {
            return vec![Round::new()];
        };
        let arguments = self.argument_span(name).unwrap_or_default();
        if !arguments
            .into_iter()
            .any(|it| variables.contains(&syntax.word(it)))
        {
            return vec![Round::new()];
        }
        let entries = syntax.parts(table, &[","]).take(MAX_ENTRIES);
        entries.map(|entry| self.round(&variables, entry)).collect()
    }

    /// What a variable of the loop, or a field of one, stands for. Any other value stays.
    pub fn in_this_round(&self, value: Tokens) -> Tokens {
        let syntax = self.syntax;
        let mut variables = self.round.iter();
        let Some((_, entry)) = variables.find(|(name, _)| *name == syntax.word(value.start)) else {
            return value;
        };
        match value.len() {
            1 => entry.clone(),
            3 => self
                .field_of(entry.clone(), syntax.word(value.end - 1))
                .unwrap_or(value),
            _ => value,
        }
    }

    fn loop_over_a_table(&self, item: ItemId) -> Option<(Vec<&'a str>, Tokens)> {
        let syntax = self.syntax;
        let all = syntax.tokens_of(item);
        let mut header = all.clone().take(MAX_HEADER_TOKENS);
        let (variables, collection) = if self.evaluator.is_closure(item) {
            let each = all
                .start
                .checked_sub(2)
                .filter(|&it| syntax.word(it) == "forEach")?;
            let arrow = header.find(|&it| syntax.word(it) == "=>")?;
            (all.start..arrow, self.evaluator.receiver_start(each)?)
        } else if syntax.node_kind(item).starts_with("for") {
            let first = all.start + 1 + usize::from(syntax.word(all.start + 1) == "(");
            match header.find(|&it| matches!(syntax.word(it), "in" | "of" | "range")) {
                Some(mark) => (first..mark, mark + 1),
                None => {
                    let end = syntax.closer(all.start + 1)?;
                    let mark = syntax
                        .top_level(first..end)
                        .find(|&it| syntax.word(it) == "as")?;
                    (mark + 1..end, first)
                }
            }
        } else {
            return None;
        };
        let names = variables.filter(|&it| syntax.is_name(it) || syntax.word(it) == "_");
        Some((
            names.map(|it| syntax.word(it)).collect(),
            self.table_named(collection)?,
        ))
    }

    /// The entries of the table that starts at this token, or that the variable there was given.
    fn table_named(&self, start: usize) -> Option<Tokens> {
        let syntax = self.syntax;
        if let Some(closer) = syntax.closer(start) {
            return Some(start + 1..closer);
        }
        let value = match self.evaluator.origin(start) {
            Some(Origin::Expression(earlier)) => self.expression_at(earlier),
            Some(_) => return None,
            None => {
                let mut variables = self.file.file.found.variables.values();
                let variable =
                    variables.find(|it| syntax.text_of(it.name) == syntax.word(start))?;
                syntax.tokens_of(variable.value?)
            }
        };
        self.evaluator.table_at(value)
    }

    fn round(&self, variables: &[&'a str], entry: Tokens) -> Round<'a> {
        let syntax = self.syntax;
        let values = match syntax.split(entry.clone(), &[":", "=>"]) {
            pair if pair.len() == 2 && variables.len() == 2 => pair,
            _ if variables.len() == 1 || variables.first() == Some(&"_") => {
                return Vec::from_iter(variables.last().map(|&name| (name, entry)));
            }
            _ => self.one_or_more(entry.clone()),
        };
        let named = variables.iter().zip(values);
        named
            .map(|(&name, value)| (name, self.field_of(entry.clone(), name).unwrap_or(value)))
            .collect()
    }

    fn field_of(&self, entry: Tokens, field: &str) -> Option<Tokens> {
        let fields = self.entries(self.table(entry)?);
        let (_, value) = fields
            .filter_map(|it| self.labelled(it))
            .find(|(label, _)| *label == field)?;
        Some(value)
    }
}
