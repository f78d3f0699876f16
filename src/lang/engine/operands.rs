//! Reads from tokens which field a value was taken out of, and whether a value may be a function.
//! Both look through local variables, whatever is known of their types.

use std::ops::Range;

use super::expressions::Reader;
use super::syntax::{ItemId, Syntax, Tokens};
use crate::lang::value::is_type_name;
use crate::lang::{Handed, Meaning, Position, Reference, Step, Value};

/// How many variables, brackets and wrappers are looked through.
const MAX_HOPS: usize = 6;
const MAX_ARGUMENTS: usize = 4;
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
struct Path {
    first: usize,
    /// `None` if the first is called at once.
    last_uncalled: Option<usize>,
    /// The token after all of them.
    end: usize,
}

impl Reader<'_> {
    /// The fields and file-level variables that the expression at `start` takes its value out of.
    pub fn holders(&self, start: usize) -> Vec<Reference> {
        let mut found = Vec::new();
        self.find_holders(start, MAX_HOPS, &mut found);
        found
    }

    fn find_holders(&self, start: usize, hops: usize, found: &mut Vec<Reference>) {
        let (syntax, start) = (self.syntax, self.without_prefixes(start));
        let Some(hops) = hops.checked_sub(1).filter(|_| found.len() < MAX_ARGUMENTS) else {
            return;
        };
        let mut look_into = |opener: usize| {
            let inside = syntax
                .closer(opener)
                .map_or(0..0, |closer| opener + 1..closer);
            for part in syntax.parts(inside, &[","]).take(MAX_ARGUMENTS) {
                self.find_holders(part.start, hops, found);
            }
        };
        let Some(path) = self.path_at(start) else {
            return look_into(start);
        };
        let name = path.last_uncalled.or(self.origin(start).map(|_| start));
        // As in `reversed(hooks)`, `Array.from(hooks)` and `self.wrap(hook)`.
        if name.is_none_or(|name| {
            self.is_own_word(syntax.word(name)) || is_type_name(syntax.word(name))
        }) {
            look_into(path.end);
        }
        let Some(name) = name else { return };
        match self.origin(name).filter(|_| name == path.first) {
            Some(Origin::Expression(earlier)) => self.find_holders(earlier, hops, found),
            Some(_) => {}
            None => found.extend(self.reference(name)),
        }
    }

    /// The field or file-level variable that `span` names, with nothing else.
    pub fn holder_named(&self, span: Tokens) -> Option<Reference> {
        let path = self
            .path_at(span.start)
            .filter(|path| path.end == span.end)?;
        let name = path
            .last_uncalled
            .filter(|&name| name != path.first || self.origin(name).is_none())?;
        self.reference(name)
    }

    /// What the expression at `start` is, if it may be a function.
    pub fn handed(&self, start: usize) -> Option<Handed> {
        self.handed_within(start, MAX_HOPS)
    }

    fn handed_within(&self, start: usize, hops: usize) -> Option<Handed> {
        let (syntax, hops) = (self.syntax, hops.checked_sub(1)?);
        if let Some(closure) = self.closure_at(start) {
            return Some(Handed::Closure(
                syntax.line(closure),
                syntax.last_line(closure),
            ));
        }
        let (is_marked, start) = (syntax.word(start) == "::", self.without_prefixes(start));
        let path = self.path_at(start)?;
        let called = path.end - 1;
        let name = match (syntax.word(path.end), syntax.closer(path.end)) {
            ("(", _) if self.means(called, Meaning::BindsAFunction) => path.last_uncalled?,
            ("(", _) if self.means(called, Meaning::WrapsAFunction) => {
                return self.handed_within(path.end + 1, hops);
            }
            (after, _) if self.ends_operand(after, path.end) => path.last_uncalled?,
            _ => return None,
        };
        let is_reference = is_marked || syntax.word(name.wrapping_sub(1)) == "::";
        match self.origin(name).filter(|_| name == path.first) {
            Some(Origin::Expression(earlier)) => self.handed_within(earlier, hops),
            Some(Origin::Parameter(name)) => {
                self.position_of_parameter(name).map(Handed::Parameter)
            }
            None if self.grammar.names_functions || is_reference => {
                let is_constant =
                    !syntax.word(name).contains(char::is_lowercase) && syntax.word(name).is_ascii();
                let is_known = |it: &Reference| it.on.as_ref().is_none_or(|on| on.is_known());
                self.reference(name)
                    .filter(|it| is_known(it) && !is_constant)
                    .map(Handed::Named)
            }
            _ => None,
        }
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
                .is_some_and(|end| self.ends_operand(syntax.word(end + 1), end + 1))
    }

    fn ends_operand(&self, word: &str, token: usize) -> bool {
        matches!(word, "," | ")" | "]" | "}" | ";" | "")
            || self.means(token, Meaning::Cast)
            || self.syntax.starts_line(token)
    }

    /// The closure that starts at this token.
    pub fn closure_at(&self, token: usize) -> Option<ItemId> {
        let syntax = self.syntax;
        let first = syntax
            .word(token)
            .chars()
            .next()
            .map(|_| syntax.item_of(token))?;
        let mut starting = syntax
            .outwards(first)
            .take_while(|&item| syntax.tokens_of(item).start == token);
        starting.find(|item| self.closures.binary_search(item).is_ok())
    }

    fn path_at(&self, first: usize) -> Option<Path> {
        let syntax = self.syntax;
        let is_part = |token: usize| syntax.is_name(token) || self.is_own_word(syntax.word(token));
        let is_called = |token: usize| {
            syntax.word(token + 1) == "("
                || (syntax.word(token + 1) == "{" && self.closure_at(token + 1).is_some())
        };
        let (mut last, mut last_uncalled) = (is_part(first).then_some(first)?, None);
        while !is_called(last) {
            last_uncalled = Some(last);
            let separator = last + 1 + usize::from(matches!(syntax.word(last + 1), "?" | "!"));
            // Ruby needs no brackets to call a method of the collection.
            let is_method = |name: usize| {
                self.grammar.calls_without_brackets
                    && self.grammar.vocabulary.is_common_method(syntax.word(name))
            };
            if !self.is_separator(separator)
                || !syntax.is_name(separator + 1)
                || is_method(separator + 1)
            {
                break;
            }
            last = separator + 1;
        }
        Some(Path {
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
        let is_receiver = |part: &Tokens| {
            part.clone()
                .take(3)
                .any(|it| self.grammar.self_words.contains(&syntax.word(it)))
        };
        let all: Vec<Tokens> = syntax
            .parts(list, &[","])
            .filter(|part| !is_receiver(part))
            .collect();
        let number = all.iter().position(|part| part.contains(&name))?;
        let outer_label =
            Some(all[number].start).filter(|&first| self.grammar.labels_arguments && first != name);
        let labels: Vec<&str> = outer_label
            .into_iter()
            .chain([name])
            .map(|it| self.field_name(syntax.word(it)))
            .collect();
        Some(Position {
            number: number.try_into().ok(),
            label: labels.join(" "),
            is_last: number + 1 == all.len(),
        })
    }
}

/// The tokens between the brackets around a parameter.
fn parameter_list(syntax: &Syntax, name: usize) -> Option<Range<usize>> {
    let before = |&token: &usize| syntax.opener(token).unwrap_or(token).checked_sub(1);
    let mut earlier = std::iter::successors(name.checked_sub(1), before).take(MAX_HOPS * 50);
    let opener = earlier.find(|&token| syntax.word(token) == "(")?;
    Some(opener + 1..syntax.closer(opener)?)
}
