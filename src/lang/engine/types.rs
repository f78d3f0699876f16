//! Reads a written type from its tokens, which look much alike in all languages.

use super::expressions::Evaluator;
use super::scopes::LexicalScope;
use super::syntax::Tokens;
use crate::lang::{Meaning, Step, Value, is_type_parameter};

const MAX_NESTING: usize = 4;
const MAX_HEAD_TOKENS: usize = 80;
const MAX_TYPE_TOKENS: usize = 200;

impl Evaluator<'_> {
    pub fn written_type(&self, span: Tokens) -> Value {
        if span.len() > MAX_TYPE_TOKENS {
            Value::unknown("")
        } else {
            self.alternatives(span, MAX_NESTING)
        }
    }

    fn alternatives(&self, span: Tokens, nesting: usize) -> Value {
        let Some(nesting) = nesting.checked_sub(1) else {
            return Value::unknown("");
        };
        let parts = self.syntax.parts(span, &["|", "&", "+"]);
        let types = parts
            .filter(|part| part.len() != 1 || !self.means(part.start, Meaning::Absence))
            .filter_map(|part| self.one_type(part, nesting));
        types
            .reduce(Value::or)
            .unwrap_or_else(|| Value::unknown(""))
    }

    fn collection_of(&self, element: Tokens, nesting: usize) -> Value {
        self.alternatives(element, nesting).then(Step::Many)
    }

    fn one_type(&self, span: Tokens, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let mut at = span.start;
        while at < span.end {
            let word = syntax.word(at);
            let closer = syntax.closer(at);
            let is_last = closer.unwrap_or(at) + 1 == span.end;
            match (word, closer) {
                _ if self.means(at, Meaning::StartsAFunctionType) => return Some(Value::foreign()),
                ("(", Some(closer)) if self.follows_parameters(closer + 1) && !is_last => {
                    return Some(Value::foreign());
                }
                ("(", Some(closer)) => {
                    let first = syntax.parts(at + 1..closer, &[","]).next()?;
                    let inner = self.alternatives(first, nesting);
                    return Some(self.with_array_marks(inner, closer + 1..span.end));
                }
                ("[", Some(closer)) if is_last || matches!(syntax.word(closer + 1), "?" | "!") => {
                    let entry = syntax.parts(at + 1..closer, &[";", ","]).next()?;
                    let element = syntax.parts(entry, &[":"]).last()?;
                    return Some(self.collection_of(element, nesting));
                }
                ("[", Some(closer)) => {
                    return Some(self.collection_of(closer + 1..span.end, nesting));
                }
                _ if self.means(at, Meaning::StartsAChannelType) => {
                    return Some(self.collection_of(at + 1..span.end, nesting));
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
        let mut at = span.start;
        let mut last = syntax.word(at);
        // A type in quotes is one token.
        let mut value = Value::path(last.split(['[', '|']).next()?)
            .then_if_rooted(syntax.word(at.wrapping_sub(1)));
        while at + 2 < span.end && self.is_separator(at + 1) && syntax.is_name(at + 2) {
            at += 2;
            last = syntax.word(at);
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
        let mut end = at + 1;
        if let Some(closer) = syntax.closer(end)
            && closer < span.end
            && closer > end + 1
        {
            // The repository may define the holder itself, so both meanings are kept.
            if let Some(held) = self.held_type(at, end + 1..closer, nesting) {
                value = value.or(held);
            }
            end = closer + 1;
        }
        Some(self.with_array_marks(value, end..span.end))
    }

    /// What a library's wrapper or collection holds, given its type arguments.
    fn held_type(&self, name: usize, arguments: Tokens, nesting: usize) -> Option<Value> {
        let all = self.syntax.parts(arguments, &[","]);
        // Lifetimes do not count.
        let mut types = all.filter(|it| self.syntax.word(it.start) != "'" || it.len() > 2);
        if self.means(name, Meaning::HoldsOne) {
            Some(self.alternatives(types.next()?, nesting))
        } else if self.means(name, Meaning::HoldsMany) {
            Some(self.collection_of(types.next()?, nesting))
        } else if self.means(name, Meaning::HoldsByKey) {
            Some(self.collection_of(types.nth(1)?, nesting))
        } else {
            None
        }
    }

    /// What the head of a definition around it requires of the type parameter at this token.
    fn bound(&self, parameter: usize) -> Option<Tokens> {
        let name = self.syntax.word(parameter);
        if !name.starts_with(char::is_uppercase) {
            return None;
        }
        let around = self.scopes.around(self.syntax.item_of(parameter));
        around
            .take(2)
            .find_map(|scope| self.bound_in_head(scope, name))
    }

    fn bound_in_head(&self, scope: &LexicalScope, name: &str) -> Option<Tokens> {
        let syntax = self.syntax;
        let mut head = syntax
            .tokens_of(scope.item)
            .take(MAX_HEAD_TOKENS)
            .take_while(|&it| !matches!(syntax.word(it), "{" | ";"));
        let start = head.find(|&it| syntax.word(it) == name && self.is_given_a_bound(it))? + 2;
        let mut rest = syntax.top_level(start..start + MAX_TYPE_TOKENS);
        let end =
            rest.find(|&it| matches!(syntax.word(it), "," | ">" | "{" | ";" | "=" | ")" | ""))?;
        Some(start..end)
    }

    fn is_given_a_bound(&self, name: usize) -> bool {
        let before = name.wrapping_sub(1);
        let starts_an_entry = matches!(self.syntax.word(before), "<" | ",")
            || self.means(before, Meaning::StartsBounds);
        starts_an_entry
            && (self.syntax.word(name + 1) == ":" || self.means(name + 1, Meaning::Bounds))
    }

    fn with_array_marks(&self, mut value: Value, rest: Tokens) -> Value {
        for token in self.syntax.top_level(rest) {
            if matches!(self.syntax.word(token), "[" | "...") {
                value = value.then(Step::Many);
            }
        }
        value
    }
}
