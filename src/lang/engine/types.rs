//! Reads a written type from its tokens, which look much alike in all languages.

use super::expressions::Reader;
use super::scopes::Scope;
use super::syntax::Tokens;
use crate::lang::{Step, Value, library};

const MAX_NESTING: usize = 4;
const MAX_HEAD_TOKENS: usize = 80;
const MAX_TYPE_TOKENS: usize = 200;
/// Words before a type that say nothing about which type it is.
const QUALIFIERS: [&str; 14] = [
    "mut", "dyn", "impl", "const", "struct", "enum", "union", "class", "typename", "readonly", "typeof", "inout",
    "some", "out",
];

impl Reader<'_> {
    pub fn written_type(&self, span: Tokens) -> Value {
        if span.len() > MAX_TYPE_TOKENS { Value::unknown("") } else { self.alternatives(span, MAX_NESTING) }
    }

    fn alternatives(&self, span: Tokens, nesting: usize) -> Value {
        let is_absence = |part: &Tokens| part.len() == 1 && library::is_absence(self.syntax.word(part.start));
        let parts = self.syntax.split(span, &["|", "&", "+"]).into_iter().filter(|part| !is_absence(part));
        let types = parts.filter_map(|part| self.one_type(part, nesting.checked_sub(1)?));
        types.reduce(Value::or).unwrap_or_else(|| Value::unknown(""))
    }

    fn one_type(&self, span: Tokens, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let many = |inner: Tokens| self.alternatives(inner, nesting).then(Step::Many);
        let mut at = span.start;
        while at < span.end {
            let (word, closer) = (syntax.word(at), syntax.closer(at));
            let is_last = closer.unwrap_or(at) + 1 == span.end;
            match (word, closer) {
                ("func" | "fn", _) => return Some(Value::foreign()),
                ("(", Some(closer))
                    if matches!(syntax.word(closer + 1), "->" | "=>" | "throws" | "async") && !is_last =>
                {
                    return Some(Value::foreign());
                }
                ("(", Some(closer)) => {
                    let inner = self.alternatives(syntax.split(at + 1..closer, &[","]).first()?.clone(), nesting);
                    return Some(self.with_array_marks(inner, closer + 1..span.end));
                }
                ("[", Some(closer)) if is_last || matches!(syntax.word(closer + 1), "?" | "!") => {
                    let element = syntax.split(at + 1..closer, &[";", ","]).first()?.clone();
                    return Some(many(syntax.split(element, &[":"]).pop()?));
                }
                ("[", Some(closer)) => return Some(many(closer + 1..span.end)),
                ("chan", _) => return Some(many(at + 1..span.end)),
                ("{", _) => return None,
                // A lifetime, unless it opens a type in quotes.
                ("'", _) if syntax.word(at + 2) != "'" => at += 1,
                ("any" | "map", _) if !is_last => {}
                _ if QUALIFIERS.contains(&word) => {}
                _ if library::is_plain_type(word) && is_last => return Some(Value::foreign()),
                _ if syntax.is_name(at) || self.is_self_type(word) => return self.named_type(at..span.end, nesting),
                _ => {}
            }
            at += 1;
        }
        None
    }

    fn is_self_type(&self, word: &str) -> bool {
        word == "Self" || self.grammar.self_words.contains(&word)
    }

    fn named_type(&self, span: Tokens, nesting: usize) -> Option<Value> {
        let syntax = self.syntax;
        let (mut at, mut last) = (span.start, syntax.word(span.start));
        // A type in quotes is one token.
        let mut value = Value::path(last.split(['[', '|']).next()?).then_if_rooted(syntax.word(at.wrapping_sub(1)));
        while at + 2 < span.end && self.is_separator(at + 1) && syntax.is_name(at + 2) {
            (at, last) = (at + 2, syntax.word(at + 2));
            value = value.then(Step::Member(last));
        }
        if let Some(bound) = (at == span.start && library::is_type_parameter(last)).then(|| self.bound(at)).flatten() {
            value = self.alternatives(bound, nesting);
        } else if self.is_self_type(last) {
            value = self.own_type(span.start);
        } else if library::says_nothing(last) {
            return None;
        }
        at += 1;
        let Some(closer) = syntax.closer(at).filter(|&closer| closer < span.end && closer > at + 1) else {
            return Some(self.with_array_marks(value, at..span.end));
        };
        let mut arguments = syntax.split(at + 1..closer, &[","]);
        arguments.retain(|argument| syntax.word(argument.start) != "'" || argument.len() > 2);
        let argument = |span: Option<&Tokens>| Some(self.alternatives(span?.clone(), nesting));
        let held = match library::holding(last) {
            Some(library::Holding::One) => argument(arguments.first()),
            Some(library::Holding::Many) => argument(arguments.first()).map(|it| it.then(Step::Many)),
            Some(library::Holding::ByKey) => argument(arguments.get(1)).map(|it| it.then(Step::Many)),
            None => None,
        };
        // The repository may define the holder itself, so both meanings are kept.
        Some(self.with_array_marks(held.into_iter().fold(value, Value::or), closer + 1..span.end))
    }

    /// What the head of a definition around it requires of the type parameter at this token.
    fn bound(&self, parameter: usize) -> Option<Tokens> {
        let (syntax, name) = (self.syntax, self.syntax.word(parameter));
        let in_head = |scope: &Scope| {
            let head = syntax
                .tokens_of(scope.item)
                .take(MAX_HEAD_TOKENS)
                .take_while(|&it| !matches!(syntax.word(it), "{" | ";"));
            let mut declarations =
                head.filter(|&it| syntax.word(it) == name && matches!(syntax.word(it + 1), ":" | "extends"));
            let start = declarations.find(|&it| matches!(syntax.word(it.wrapping_sub(1)), "<" | "," | "where"))? + 2;
            let mut rest = syntax.top_level(start..start + MAX_TYPE_TOKENS);
            Some(start..rest.find(|&it| matches!(syntax.word(it), "," | ">" | "{" | ";" | "=" | ")" | ""))?)
        };
        self.scopes
            .around(syntax.item_of(parameter))
            .take(2)
            .find_map(in_head)
            .filter(|_| name.starts_with(char::is_uppercase))
    }

    fn with_array_marks(&self, value: Value, rest: Tokens) -> Value {
        let marks = self.syntax.top_level(rest).filter(|&token| matches!(self.syntax.word(token), "[" | "..."));
        marks.fold(value, |value, _| value.then(Step::Many))
    }
}
