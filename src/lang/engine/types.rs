//! Reads a written type from its tokens, which look much alike in all languages.

use super::expressions::Reader;
use super::scopes::Scope;
use super::syntax::Tokens;
use crate::lang::{Meaning, Step, Value, is_type_parameter};

const MAX_NESTING: usize = 4;
const MAX_HEAD_TOKENS: usize = 80;
const MAX_TYPE_TOKENS: usize = 200;

impl Reader<'_> {
    pub fn written_type(&self, span: Tokens) -> Value {
        if span.len() > MAX_TYPE_TOKENS {
            Value::unknown("")
        } else {
            self.alternatives(span, MAX_NESTING)
        }
    }

    fn alternatives(&self, span: Tokens, nesting: usize) -> Value {
        let is_absence =
            |part: &Tokens| part.len() == 1 && self.means(part.start, Meaning::Absence);
        let parts = self
            .syntax
            .split(span, &["|", "&", "+"])
            .into_iter()
            .filter(|part| !is_absence(part));
        let types = parts.filter_map(|part| self.one_type(part, nesting.checked_sub(1)?));
        types
            .reduce(Value::or)
            .unwrap_or_else(|| Value::unknown(""))
    }

    fn one_type(&self, span: Tokens, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let many = |inner: Tokens| self.alternatives(inner, nesting).then(Step::Many);
        let mut at = span.start;
        while at < span.end {
            let (word, closer) = (syntax.word(at), syntax.closer(at));
            let is_last = closer.unwrap_or(at) + 1 == span.end;
            match (word, closer) {
                _ if self.means(at, Meaning::StartsAFunctionType) => return Some(Value::foreign()),
                ("(", Some(closer)) if self.follows_parameters(closer + 1) && !is_last => {
                    return Some(Value::foreign());
                }
                ("(", Some(closer)) => {
                    let inner = self.alternatives(
                        syntax.split(at + 1..closer, &[","]).first()?.clone(),
                        nesting,
                    );
                    return Some(self.with_array_marks(inner, closer + 1..span.end));
                }
                ("[", Some(closer)) if is_last || matches!(syntax.word(closer + 1), "?" | "!") => {
                    let element = syntax.split(at + 1..closer, &[";", ","]).first()?.clone();
                    return Some(many(syntax.split(element, &[":"]).pop()?));
                }
                ("[", Some(closer)) => return Some(many(closer + 1..span.end)),
                _ if self.means(at, Meaning::StartsAChannelType) => {
                    return Some(many(at + 1..span.end));
                }
                ("{", _) => return None,
                // A lifetime, unless it opens a type in quotes.
                ("'", _) if syntax.word(at + 2) != "'" => at += 1,
                _ if self
                    .grammar
                    .vocabulary
                    .has_any(word, &[Meaning::Qualifier, Meaning::StartsAMapType]) => {}
                _ if self.means(at, Meaning::PlainType) && is_last => return Some(Value::foreign()),
                _ if syntax.is_name(at) || self.is_self_type(word) => {
                    return self.named_type(at..span.end, nesting);
                }
                _ => {}
            }
            at += 1;
        }
        None
    }

    /// Whether this token makes the brackets before it the parameters of a function's type.
    fn follows_parameters(&self, token: usize) -> bool {
        matches!(self.syntax.word(token), "->" | "=>") || self.means(token, Meaning::Effect)
    }

    fn is_self_type(&self, word: &str) -> bool {
        self.grammar.vocabulary.has(word, Meaning::OwnType)
            || self.grammar.self_words.contains(&word)
    }

    fn named_type(&self, span: Tokens, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let (mut at, mut last) = (span.start, syntax.word(span.start));
        // A type in quotes is one token.
        let mut value = Value::path(last.split(['[', '|']).next()?)
            .then_if_rooted(syntax.word(at.wrapping_sub(1)));
        while at + 2 < span.end && self.is_separator(at + 1) && syntax.is_name(at + 2) {
            (at, last) = (at + 2, syntax.word(at + 2));
            value = value.then(Step::Member(last));
        }
        if at == span.start && (self.is_type_parameter(at) || is_type_parameter(last)) {
            match self.bound(at) {
                Some(bound) => value = self.alternatives(bound, nesting),
                None if self.is_type_parameter(at) => value = Value::type_parameter(last),
                None => {}
            }
        } else if self.is_self_type(last) {
            value = self.own_type(span.start);
        } else if self.means(at, Meaning::OpenType) {
            return None;
        }
        let name = at;
        at += 1;
        let Some(closer) = syntax
            .closer(at)
            .filter(|&closer| closer < span.end && closer > at + 1)
        else {
            return Some(self.with_array_marks(value, at..span.end));
        };
        let mut arguments = syntax.split(at + 1..closer, &[","]);
        arguments.retain(|argument| syntax.word(argument.start) != "'" || argument.len() > 2);
        let argument = |span: Option<&Tokens>| Some(self.alternatives(span?.clone(), nesting));
        let held = if self.means(name, Meaning::HoldsOne) {
            argument(arguments.first())
        } else if self.means(name, Meaning::HoldsMany) {
            argument(arguments.first()).map(|it| it.then(Step::Many))
        } else if self.means(name, Meaning::HoldsByKey) {
            argument(arguments.get(1)).map(|it| it.then(Step::Many))
        } else {
            None
        };
        // The repository may define the holder itself, so both meanings are kept.
        Some(self.with_array_marks(
            held.into_iter().fold(value, Value::or),
            closer + 1..span.end,
        ))
    }

    /// What the head of a definition around it requires of the type parameter at this token.
    fn bound(&self, parameter: usize) -> Option<Tokens> {
        let (syntax, name) = (self.syntax, self.syntax.word(parameter));
        let in_head = |scope: &Scope| {
            let mut head = syntax
                .tokens_of(scope.item)
                .take(MAX_HEAD_TOKENS)
                .take_while(|&it| !matches!(syntax.word(it), "{" | ";"));
            let start = head.find(|&it| syntax.word(it) == name && self.is_given_a_bound(it))? + 2;
            let mut rest = syntax.top_level(start..start + MAX_TYPE_TOKENS);
            Some(
                start..rest.find(|&it| {
                    matches!(syntax.word(it), "," | ">" | "{" | ";" | "=" | ")" | "")
                })?,
            )
        };
        self.scopes
            .around(syntax.item_of(parameter))
            .take(2)
            .find_map(in_head)
            .filter(|_| name.starts_with(char::is_uppercase))
    }

    fn is_given_a_bound(&self, name: usize) -> bool {
        let before = name.wrapping_sub(1);
        let starts_an_entry = matches!(self.syntax.word(before), "<" | ",")
            || self.means(before, Meaning::StartsBounds);
        starts_an_entry
            && (self.syntax.word(name + 1) == ":" || self.means(name + 1, Meaning::Bounds))
    }

    fn with_array_marks(&self, value: Value, rest: Tokens) -> Value {
        let marks = self
            .syntax
            .top_level(rest)
            .filter(|&token| matches!(self.syntax.word(token), "[" | "..."));
        marks.fold(value, |value, _| value.then(Step::Many))
    }
}
