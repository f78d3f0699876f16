//! Reads from tokens which field a value was taken out of, and whether a value may be a function.
//! Both look through local variables, whatever is known of their types.

use std::ops::Range;

use super::expressions::Evaluator;
use super::syntax::{ItemId, Syntax, Tokens};
use crate::lang::value::is_type_name;
use crate::lang::{Handed, Meaning, Position, Reference, Step, Value};

/// How many variables, brackets and wrappers are looked through.
const MAX_HOPS: usize = 6;
const MAX_ARGUMENTS: usize = 4;
/// How far back the bracket that opens a list of parameters is looked for.
const MAX_PARAMETER_TOKENS: usize = 300;
const PREFIXES: [&str; 5] = ["&", "*", "...", "::", "\\"];

/// Where a local variable has its value from.
#[derive(Clone, Copy, Default)]
pub enum Origin {
    #[default]
    Unknown,
    /// The expression that starts at this token, or an element of it.
    Expression(usize),
    /// It is the parameter whose name is this token.
    Parameter(usize),
}

/// The names that an expression starts with, up to the first one that is called.
struct NamePath {
    first: usize,
    /// `None` if the first is called at once.
    last_uncalled: Option<usize>,
    /// The token after all of them.
    end: usize,
}

impl Evaluator<'_> {
    /// The fields and file-level variables that the expression at `start` takes its value out of.
    pub fn holders(&self, start: usize) -> Vec<Reference> {
        let mut found = Vec::new();
        self.find_holders(start, MAX_HOPS, &mut found);
        found
    }

    fn find_holders(&self, start: usize, hops: usize, found: &mut Vec<Reference>) {
        if hops == 0 || found.len() >= MAX_ARGUMENTS {
            return;
        }
        let hops = hops - 1;
        let start = self.without_prefixes(start);
        let Some(path) = self.path_at(start) else {
            return self.find_holders_in_brackets(start, hops, found);
        };
        let Some(name) = path.last_uncalled.or(self.origin(start).map(|_| start)) else {
            // As in `reversed(hooks)`.
            return self.find_holders_in_brackets(path.end, hops, found);
        };
        // As in `Array.from(hooks)` and `self.wrap(hook)`.
        let word = self.syntax.word(name);
        if self.is_own_word(word) || is_type_name(word) {
            self.find_holders_in_brackets(path.end, hops, found);
        }
        match self.origin_in(&path, name) {
            Some(Origin::Expression(earlier)) => self.find_holders(earlier, hops, found),
            Some(_) => {}
            None => found.extend(self.reference(name)),
        }
    }

    fn find_holders_in_brackets(&self, opener: usize, hops: usize, found: &mut Vec<Reference>) {
        let Some(closer) = self.syntax.closer(opener) else {
            return;
        };
        for part in self
            .syntax
            .parts(opener + 1..closer, &[","])
            .take(MAX_ARGUMENTS)
        {
            self.find_holders(part.start, hops, found);
        }
    }

    /// The field or file-level variable that `span` names, with nothing else.
    pub fn holder_named(&self, span: Tokens) -> Option<Reference> {
        let path = self.path_at(span.start)?;
        let name = path.last_uncalled?;
        if path.end != span.end || self.origin_in(&path, name).is_some() {
            return None;
        }
        self.reference(name)
    }

    /// What the expression at `start` is, if it may be a function.
    pub fn handed(&self, start: usize) -> Option<Handed> {
        self.handed_within(start, MAX_HOPS)
    }

    fn handed_within(&self, start: usize, hops: usize) -> Option<Handed> {
        let syntax = self.syntax;
        let hops = hops.checked_sub(1)?;
        if let Some(closure) = self.closure_at(start) {
            return Some(Handed::Closure(
                syntax.line(closure),
                syntax.last_line(closure),
            ));
        }
        let is_marked = syntax.word(start) == "::";
        let path = self.path_at(self.without_prefixes(start))?;
        let called = path.end - 1;
        let name = match syntax.word(path.end) {
            "(" if self.means(called, Meaning::BindsAFunction) => path.last_uncalled?,
            "(" if self.means(called, Meaning::WrapsAFunction) => {
                return self.handed_within(path.end + 1, hops);
            }
            _ if self.ends_operand(path.end) => path.last_uncalled?,
            _ => return None,
        };
        let is_reference = is_marked || syntax.word(name.wrapping_sub(1)) == "::";
        match self.origin_in(&path, name) {
            Some(Origin::Expression(earlier)) => self.handed_within(earlier, hops),
            Some(Origin::Parameter(name)) => {
                self.position_of_parameter(name).map(Handed::Parameter)
            }
            None if self.grammar.names_functions || is_reference => self.named_function(name),
            _ => None,
        }
    }

    fn named_function(&self, name: usize) -> Option<Handed> {
        let word = self.syntax.word(name);
        let is_constant = !word.contains(char::is_lowercase) && word.is_ascii();
        if is_constant {
            return None;
        }
        let function = self.reference(name)?;
        let is_known = function.on.as_ref().is_none_or(Value::is_known);
        is_known.then_some(Handed::Named(function))
    }

    /// Whether the receiver `on` of the name at this token was constructed as that very type, there
    /// or for a local variable.
    pub fn is_new(&self, name: usize, on: &Value) -> bool {
        let syntax = self.syntax;
        let mut steps = on.steps();
        let made = match [steps.next(), steps.next(), steps.next()] {
            // A function such as `NewShop()` may give any type.
            [Some(Step::Name(made)), Some(Step::Call), None] => {
                return made.starts_with(char::is_uppercase) && !self.grammar.capitalises_functions;
            }
            [Some(Step::Name(declared)), None, _] if !self.is_separator(name.wrapping_sub(3)) => {
                declared
            }
            _ => return false,
        };
        let Some(Origin::Expression(start)) = name
            .checked_sub(2)
            .and_then(|variable| self.origin(variable))
        else {
            return false;
        };
        let start = start + usize::from(self.means(start, Meaning::New));
        syntax.word(start) == made
            && syntax
                .closer(start + 1)
                .is_some_and(|end| self.ends_operand(end + 1))
    }

    fn ends_operand(&self, token: usize) -> bool {
        matches!(self.syntax.word(token), "," | ")" | "]" | "}" | ";" | "")
            || self.means(token, Meaning::Cast)
            || self.syntax.starts_line(token)
    }

    /// The closure that starts at this token.
    pub fn closure_at(&self, token: usize) -> Option<ItemId> {
        if self.syntax.word(token).is_empty() {
            return None;
        }
        self.syntax
            .starting_at(token)
            .find(|&item| self.is_closure(item))
    }

    pub fn is_closure(&self, item: ItemId) -> bool {
        self.closures.binary_search(&item).is_ok()
    }

    fn is_called(&self, name: usize) -> bool {
        match self.syntax.word(name + 1) {
            "(" => true,
            "{" => self.closure_at(name + 1).is_some(),
            _ => false,
        }
    }

    /// Some languages need no brackets to call a method of a collection.
    fn is_bare_method(&self, name: usize) -> bool {
        self.grammar.calls_without_brackets
            && self
                .grammar
                .vocabulary
                .is_common_method(self.syntax.word(name))
    }

    fn path_at(&self, first: usize) -> Option<NamePath> {
        let syntax = self.syntax;
        if !syntax.is_name(first) && !self.is_own_word(syntax.word(first)) {
            return None;
        }
        let mut last = first;
        let mut last_uncalled = None;
        while !self.is_called(last) {
            last_uncalled = Some(last);
            let separator = last + 1 + usize::from(matches!(syntax.word(last + 1), "?" | "!"));
            if !self.is_separator(separator)
                || !syntax.is_name(separator + 1)
                || self.is_bare_method(separator + 1)
            {
                break;
            }
            last = separator + 1;
        }
        Some(NamePath {
            first,
            last_uncalled,
            end: last + 1,
        })
    }

    fn without_prefixes(&self, start: usize) -> usize {
        (start..start + MAX_HOPS)
            .find(|&token| !self.is_prefix(token))
            .unwrap_or(start)
    }

    fn is_prefix(&self, token: usize) -> bool {
        let word = self.syntax.word(token);
        PREFIXES.contains(&word) || self.is_prefix_word(word)
    }

    /// `None` unless the token is a local variable.
    pub fn origin(&self, token: usize) -> Option<Origin> {
        self.bindings
            .origin(self.syntax.word(token), self.syntax.item_of(token))
    }

    /// Only the first name of a path can be a local variable.
    fn origin_in(&self, path: &NamePath, name: usize) -> Option<Origin> {
        if name == path.first {
            self.origin(name)
        } else {
            None
        }
    }

    /// Whether the token is a local variable, and not a member of the same name.
    pub fn is_local(&self, token: usize) -> bool {
        self.origin(token).is_some() && !self.is_separator(token.wrapping_sub(1))
    }

    pub fn reference(&self, token: usize) -> Option<Reference> {
        let word = self.syntax.word(token);
        let on = if self.is_own_field(word) {
            Some(self.own_type(token))
        } else {
            self.receiver(token)
        };
        let is_name = !self.is_own_word(word)
            && !self
                .grammar
                .vocabulary
                .has_any(word, &[Meaning::Absence, Meaning::Boolean]);
        is_name.then(|| Reference {
            on,
            name: self.field_name(word).to_owned(),
        })
    }

    fn position_of_parameter(&self, name: usize) -> Option<Position> {
        let syntax = self.syntax;
        let list = parameter_list(syntax, name)?;
        let all: Vec<Tokens> = syntax
            .parts(list, &[","])
            .filter(|part| !self.declares_the_receiver(part))
            .collect();
        let number = all.iter().position(|part| part.contains(&name))?;
        let own_name = self.field_name(syntax.word(name));
        let first = all[number].start;
        let label = if self.grammar.labels_arguments && first != name {
            format!("{} {own_name}", self.field_name(syntax.word(first)))
        } else {
            own_name.to_owned()
        };
        Some(Position {
            number: number.try_into().ok(),
            label,
            is_last: number + 1 == all.len(),
        })
    }

    fn declares_the_receiver(&self, parameter: &Tokens) -> bool {
        let mut head = parameter.clone().take(3);
        head.any(|token| self.grammar.self_words.contains(&self.syntax.word(token)))
    }
}

/// The tokens between the brackets around a parameter.
fn parameter_list(syntax: &Syntax, name: usize) -> Option<Range<usize>> {
    let mut token = name.checked_sub(1)?;
    for _ in 0..MAX_PARAMETER_TOKENS {
        if syntax.word(token) == "(" {
            return Some(token + 1..syntax.closer(token)?);
        }
        token = syntax.opener(token).unwrap_or(token).checked_sub(1)?;
    }
    None
}
