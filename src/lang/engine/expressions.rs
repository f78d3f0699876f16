//! Reads from tokens what an expression evaluates to: a start, then members, calls and subscripts.
//! Chains look alike in all languages, so a query only has to point at the name that is called.

use super::bindings::Bindings;
use super::scopes::Scopes;
use super::syntax::{ItemId, Syntax, Tokens};
use super::type_parameters::TypeParameters;
use crate::lang::{Grammar, Import, Meaning, Step, Value};

/// Parts of a longer chain are not followed.
const MAX_PARTS: usize = 24;
const MAX_NESTING: usize = 4;
/// Marks around a value that leave its type as it is.
const LEADING: [&str; 6] = ["&", "*", "?", "!", "\\", "::"];
const TRAILING: [&str; 3] = ["?", "!", "!!"];

/// The part of its arguments that tells a helper function's result.
pub enum Gives {
    Value(Tokens),
    /// A value of this type.
    Type(Tokens),
}

/// Answers what the tokens of one file evaluate to, given its scopes and variables.
pub struct Evaluator<'a> {
    pub syntax: &'a Syntax<'a>,
    pub grammar: &'a Grammar,
    pub scopes: &'a Scopes,
    /// In order.
    pub closures: &'a [ItemId],
    pub type_parameters: TypeParameters<'a>,
    pub bindings: Bindings<'a>,
}

impl Evaluator<'_> {
    /// What the name at this token is a member of; `None` if it stands alone.
    pub fn receiver(&self, name: usize) -> Option<Value> {
        let separator = name
            .checked_sub(1)
            .filter(|&token| self.is_separator(token))?;
        Some(match self.chain_start(separator) {
            Some(start) => self.value(start..separator),
            None if matches!(self.syntax.word(separator), "::" | "\\") => Value::root(),
            None => Value::unknown(""),
        })
    }

    /// The first token of what the name at this token is a member of.
    pub fn receiver_start(&self, name: usize) -> Option<usize> {
        let separator = name.checked_sub(1)?;
        if !self.is_separator(separator) {
            return None;
        }
        self.chain_start(separator)
    }

    /// The first token of the chain that ends before `end`.
    pub fn chain_start(&self, end: usize) -> Option<usize> {
        let syntax = self.syntax;
        let mut start = None;
        let mut next = end;
        for _ in 0..MAX_PARTS * 3 {
            let Some(token) = next.checked_sub(1) else {
                return start;
            };
            let word = syntax.word(token);
            if start == Some(next) && syntax.starts_line(next) && !self.is_separator(token) {
                return start;
            }
            let begins_a_name = start == Some(next) && syntax.closer(next).is_none();
            next = match syntax.opener(token) {
                _ if self.is_separator(token) => token,
                _ if begins_a_name => return start,
                Some(opener) => {
                    start = Some(opener);
                    opener
                }
                None if syntax.is_name(token) || self.is_own_word(word) => {
                    start = Some(token);
                    token
                }
                None if syntax.is_literal(token) => return Some(token),
                None if self.is_trailing(token) && (start != Some(next) || word == "!") => token,
                None => return start,
            };
        }
        None
    }

    pub fn value(&self, span: Tokens) -> Value {
        self.nested_value(span, MAX_NESTING)
            .unwrap_or_else(|| Value::unknown(""))
    }

    fn nested_value(&self, span: Tokens, nesting: usize) -> Option<Value> {
        let nesting = nesting.checked_sub(1)?;
        if let Some((one, other)) = self.branches(span.clone()) {
            return [one, other]
                .into_iter()
                .filter_map(|branch| self.nested_value(branch, nesting))
                .reduce(Value::or);
        }
        let first = span.clone().find(|&token| !self.is_leading(token))?;
        let (value, after) = self.start(first..span.end, nesting)?;
        self.follow_chain(value, after..span.end, nesting)
    }

    /// Applies the members, calls, subscripts and operators in `span` to the value before it.
    fn follow_chain(&self, mut value: Value, span: Tokens, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let mut is_member = false;
        for (number, token) in syntax.top_level(span.clone()).enumerate() {
            let word = syntax.word(token);
            let closer = syntax.closer(token);
            value = match (word, closer) {
                _ if number > MAX_PARTS * 3 => return None,
                _ if self.is_separator(token) => {
                    is_member = true;
                    continue;
                }
                ("(", Some(closer)) if is_member && self.grammar.has_type_assertions => {
                    self.written_type(token + 1..closer)
                }
                ("(" | "{", Some(_)) if value.last_step() == Some(Step::Call) => value,
                ("(" | "{", Some(_)) => value.then(Step::Call),
                ("[" | "?[", Some(closer)) if self.is_slice(token + 1..closer) => value,
                ("[" | "?[", Some(_)) => value.then(Step::Element),
                ("<", Some(closer)) if self.means(token - 1, Meaning::GivesItsTypeArgument) => {
                    self.written_type(token + 1..closer)
                }
                ("<", Some(_)) => value,
                (".." | "?..", _) if self.grammar.has_cascades => return Some(value),
                _ if self.is_trailing(token) => value,
                _ if is_member && closer.is_none() => {
                    value.then(Step::Member(word.trim_start_matches(self.grammar.sigils)))
                }
                _ if self.means(token, Meaning::Cast) => {
                    return Some(self.written_type(token + 1..span.end));
                }
                ("=", _) => return self.nested_value(token + 1..span.end, nesting),
                _ if matches!(word, "||" | "??" | "?:") || self.means(token, Meaning::Or) => {
                    return match self.nested_value(token + 1..span.end, nesting) {
                        Some(fallback) => Some(value.or(fallback)),
                        None => Some(value),
                    };
                }
                _ => return None,
            };
            is_member = false;
        }
        Some(value)
    }

    /// The value that `span` starts with, and the token after it.
    fn start(&self, span: Tokens, nesting: usize) -> Option<(Value, usize)> {
        let syntax = self.syntax;
        let at = span.start;
        let word = syntax.word(at);
        let value = match syntax.closer(at) {
            Some(closer)
                if word == "(" && closer + 1 < span.end && self.starts_operand(closer + 1) =>
            {
                return Some((self.written_type(at + 1..closer), span.end));
            }
            Some(closer) if word == "(" => {
                return Some((self.nested_value(at + 1..closer, nesting)?, closer + 1));
            }
            _ if self.starts_a_collection_type(at) => {
                let body = syntax
                    .top_level(span.clone())
                    .find(|&token| matches!(syntax.word(token), "{" | "("))?;
                return Some((self.written_type(at..body), body));
            }
            Some(closer) if self.opens_a_message(at) => {
                return Some((self.result_of_message(at, nesting)?, closer + 1));
            }
            Some(closer) if word == "[" => {
                let first = syntax
                    .top_level(at + 1..closer)
                    .find(|&token| syntax.word(token) == ",")
                    .unwrap_or(closer);
                let element = self
                    .nested_value(at + 1..first, nesting)
                    .unwrap_or_else(|| Value::unknown(""));
                return Some((element.then(Step::Many), closer + 1));
            }
            Some(_) => return None,
            None if syntax.is_literal(at) => return Some((Value::foreign(), span.end)),
            None if self.means(at, Meaning::Absence) => return None,
            None if self.grammar.super_word == Some(word) => {
                Value::bases_of(self.scopes.own_type(syntax.item_of(at))?)
            }
            None if self.is_own_word(word) && !self.is_module_path(at) => self.own_type(at),
            None if !syntax.is_name(at) => return None,
            None if self.means(at, Meaning::Requires) => return self.required(at + 1..span.end),
            None => match self.argument_of_helper(at, nesting) {
                Some(value) => return Some((value, syntax.closer(at + 1)? + 1)),
                None => self.name(at),
            },
        };
        Some((value, at + 1))
    }

    fn opens_a_message(&self, bracket: usize) -> bool {
        let syntax = self.syntax;
        let kind = self.grammar.message_kind;
        kind.is_some_and(|it| it == syntax.node_kind(syntax.parent(syntax.item_of(bracket))))
    }

    fn result_of_message(&self, bracket: usize, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let message = syntax.parent(syntax.item_of(bracket));
        let receiver = syntax.tokens_of(syntax.children(message).nth(1)?);
        let method = syntax.word(receiver.end);
        let value = self.nested_value(receiver, nesting)?;
        Some(value.then(Step::Member(method)).then(Step::Call))
    }

    /// The module in `require("a")` or `require "a"`, and the token after it.
    fn required(&self, span: Tokens) -> Option<(Value, usize)> {
        let syntax = self.syntax;
        let end = syntax.closer(span.start).unwrap_or(span.start + 2) + 1;
        let written = syntax.text_between(span.start, end - 1)?;
        let name = Import::name_in_place(written.trim_matches(['(', ')', '"', '\'']));
        (end <= span.end).then(|| (Step::Name(&name).into(), end))
    }

    fn name(&self, token: usize) -> Value {
        let word = self.syntax.word(token);
        let before = self.syntax.word(token.wrapping_sub(1));
        let local = self
            .bindings
            .value(word, self.syntax.item_of(token), self.scopes);
        match local {
            Some(value) if !self.is_module_path(token) => value.clone(),
            _ if self.is_own_field(word) => self
                .own_type(token)
                .then(Step::Member(word.trim_start_matches('@'))),
            _ if word.starts_with('$') && word.starts_with(self.grammar.sigils) => {
                Value::unknown(word)
            }
            _ if self.is_type_parameter(token) => Value::type_parameter(word),
            _ => Value::path(word).then_if_rooted(before),
        }
    }

    /// For helpers such as `cast(Type, x)` and `sorted(items)`, whose arguments tell the result.
    fn argument_of_helper(&self, name: usize, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let closer = syntax.closer_of("(", name + 1)?;
        let arguments = name + 2..closer;
        let gives = if self.means(name, Meaning::GivesTheTypeNamed) {
            Gives::Type(syntax.parts(arguments, &[","]).next()?)
        } else if self.means(name, Meaning::GivesItsArgument) {
            Gives::Value(syntax.parts(arguments, &[","]).next()?)
        } else {
            (self.grammar.read_helper_call)(syntax, syntax.word(name), arguments)?
        };
        match gives {
            Gives::Value(span) => self.nested_value(span, nesting),
            Gives::Type(span) => Some(self.written_type(span)),
        }
    }

    pub fn own_type(&self, token: usize) -> Value {
        self.scopes
            .own_type(self.syntax.item_of(token))
            .map_or_else(|| Value::unknown(""), Value::own)
    }

    pub fn is_separator(&self, token: usize) -> bool {
        self.grammar.separators.contains(&self.syntax.word(token))
    }

    /// Whether the word at this token has that meaning in the file's language.
    pub fn means(&self, token: usize, meaning: Meaning) -> bool {
        self.grammar
            .vocabulary
            .has(self.syntax.word(token), meaning)
    }

    pub fn is_prefix_word(&self, word: &str) -> bool {
        self.grammar
            .vocabulary
            .has_any(word, &[Meaning::New, Meaning::ValuePrefix])
    }

    fn is_leading(&self, token: usize) -> bool {
        let word = self.syntax.word(token);
        LEADING.contains(&word) || self.is_prefix_word(word)
    }

    fn is_trailing(&self, token: usize) -> bool {
        TRAILING.contains(&self.syntax.word(token)) || self.means(token, Meaning::ValueSuffix)
    }

    pub fn starts_a_collection_type(&self, token: usize) -> bool {
        self.grammar.types_lead_collections
            && (self.syntax.word(token) == "[" || self.means(token, Meaning::StartsAMapType))
    }

    /// Whether a sigil marks the name as a field of the enclosing type.
    pub fn is_own_field(&self, word: &str) -> bool {
        word.starts_with('@') && word.starts_with(self.grammar.sigils)
    }

    pub fn is_type_parameter(&self, token: usize) -> bool {
        self.type_parameters
            .contains(self.syntax.word(token), self.syntax.item_of(token))
    }

    pub fn is_own_word(&self, word: &str) -> bool {
        self.grammar.self_words.contains(&word) || self.grammar.super_word == Some(word)
    }

    fn is_module_path(&self, token: usize) -> bool {
        self.grammar.paths_start_at_modules
            && self.syntax.word(token + 1) == "::"
            && !self.means(token, Meaning::OwnType)
    }

    fn starts_operand(&self, token: usize) -> bool {
        (self.syntax.is_name(token) && !self.means(token, Meaning::Cast))
            || self.is_own_word(self.syntax.word(token))
            || self.means(token, Meaning::New)
    }

    /// The two results of `a ? b : c` or `b if a else c`.
    fn branches(&self, span: Tokens) -> Option<(Tokens, Tokens)> {
        let syntax = self.syntax;
        let mut question_mark = None;
        let mut condition = None;
        for token in syntax.top_level(span.clone()).take(MAX_PARTS * 3) {
            let rest = token + 1..span.end;
            match syntax.word(token) {
                "?" => question_mark = Some(token),
                "if" => condition = Some(token),
                ":" => return Some((question_mark? + 1..token, rest)),
                "else" => return Some((span.start..condition?, rest)),
                _ => {}
            }
        }
        None
    }

    fn is_slice(&self, subscript: Tokens) -> bool {
        self.syntax
            .top_level(subscript)
            .take(MAX_PARTS)
            .any(|token| matches!(self.syntax.word(token), ":" | ".."))
    }
}
