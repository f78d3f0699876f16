//! What stands between a definition's name and its body, and how many values a call passes.

use std::ops::Range;

use super::expressions::Reader;
use super::syntax::{ItemId, Syntax, Tokens};
use crate::lang::value::TYPE_PARAMETER_MARK;
use crate::lang::{Arity, Grammar, Kind, Meaning, Step, Vocabulary};

const MAX_HEADER_TOKENS: usize = 100;
const ANNOTATION_KINDS: [&str; 3] = ["annotation", "attribute", "decorator"];
/// What starts a body without being called so.
const BODY_KINDS: [&str; 4] = [
    "keywords",
    "field_initializer_list",
    "constructor_initializer",
    "initializers",
];

pub struct Header {
    pub bytes: Range<u32>,
    pub has_body: bool,
    pub arity: Option<Arity>,
}

pub fn header(
    syntax: &Syntax,
    grammar: &Grammar,
    definition: ItemId,
    name: ItemId,
    kind: Kind,
) -> Header {
    let (all, name_tokens) = (syntax.tokens_of(definition), syntax.tokens_of(name));
    let inside = |token: usize| {
        syntax
            .outwards(syntax.item_of(token))
            .take_while(move |&item| item > definition)
    };
    let is_annotation = |&token: &usize| {
        inside(token).any(|item| {
            ANNOTATION_KINDS
                .iter()
                .any(|kind| syntax.items[item].node.kind().contains(kind))
        })
    };
    let first = (all.start..name_tokens.start)
        .rev()
        .take(MAX_HEADER_TOKENS)
        .find(is_annotation);
    let first = first.map_or(
        all.start
            .max(name_tokens.start.saturating_sub(MAX_HEADER_TOKENS)),
        |token| token + 1,
    );

    let body_field = syntax.items[definition]
        .node
        .language()
        .field_id_for_name("body")
        .map(u16::from);
    let starts_body = |token: usize| {
        let mut starting = inside(token).take_while(|&item| syntax.tokens_of(item).start == token);
        starting.any(|item| {
            let (field, kind) = (syntax.items[item].field, syntax.items[item].node.kind());
            Some(field) == body_field
                || kind.ends_with("_body")
                || kind.ends_with("block")
                || BODY_KINDS.contains(&kind)
        })
    };
    let (mut last, mut parameters, mut has_body) = (name_tokens.end.saturating_sub(1), None, false);
    for token in syntax
        .top_level(name_tokens.end..all.end)
        .take(MAX_HEADER_TOKENS)
    {
        let word = syntax.word(token);
        has_body = word == "{" || starts_body(token);
        let is_end = word == ";" || grammar.vocabulary.has(word, Meaning::EndsABlock);
        if has_body || is_end || (word == "=" && kind.is_value()) {
            break;
        }
        last = syntax.closer(token).unwrap_or(token);
        parameters = parameters.or((word == "(").then_some(token + 1..last));
    }
    let arity = parameters
        .filter(|_| grammar.overloads || grammar.structural_interfaces)
        .map(|span| accepted(syntax, grammar, span));
    Header {
        bytes: syntax.token_bytes(first).start as u32..syntax.token_bytes(last).end as u32,
        has_body,
        arity,
    }
}

fn accepted(syntax: &Syntax, grammar: &Grammar, span: Tokens) -> Arity {
    let parameters = syntax.split(span, &[","]);
    let has = |part: &Tokens, mark: &str, meaning: Meaning| {
        let mut words = syntax
            .top_level(part.clone())
            .map(|token| syntax.word(token));
        words.any(|word| word == mark || grammar.vocabulary.has(word, meaning))
    };
    let is_variadic = |part: &Tokens| has(part, "...", Meaning::Variadic);
    let is_optional = |part: &Tokens| is_variadic(part) || has(part, "=", Meaning::NoArgument);
    let most = if parameters.iter().any(is_variadic) {
        usize::MAX
    } else {
        parameters.len()
    };
    let labels = parameters
        .iter()
        .filter(|_| grammar.labels_arguments)
        .map(|part| {
            [
                syntax.word(part.start),
                if is_optional(part) { "?" } else { "" },
            ]
            .concat()
        });
    Arity::new(
        parameters.iter().filter(|part| !is_optional(part)).count()..=most,
        labels,
    )
}

/// What the call of the name at this token passes, a closure after the brackets included.
pub fn passed(reader: &Reader, name: usize) -> Option<Arity> {
    let Reader {
        syntax, grammar, ..
    } = *reader;
    let mut next = name + 1;
    if syntax.word(next) == "<" {
        next = syntax.closer(next)? + 1;
    }
    let mut arguments = Vec::new();
    if syntax.word(next) == "(" {
        let closer = syntax.closer(next)?;
        (arguments, next) = (syntax.split(next + 1..closer, &[","]), closer + 1);
    } else if syntax.word(next) != "{" {
        return None;
    }
    let may_be_closure = usize::from(syntax.word(next) == "{");
    let label = |part: &Tokens| {
        if syntax.word(part.start + 1) == ":" {
            syntax.word(part.start)
        } else {
            "_"
        }
        .to_owned()
    };
    let labels = arguments
        .iter()
        .filter(|_| grammar.labels_arguments)
        .map(label);
    let mut arity = Arity::new(arguments.len()..=arguments.len() + may_be_closure, labels);
    arity.set_types(
        &arguments
            .iter()
            .map(|part| argument_type(reader, part.clone()))
            .collect::<Vec<_>>(),
    );
    Some(arity)
}

/// Known for a plain literal, and for a value that is declared or constructed nearby.
fn argument_type(reader: &Reader, argument: Tokens) -> Option<String> {
    let syntax = reader.syntax;
    let start = argument.start
        + if syntax.word(argument.start + 1) == ":" {
            2
        } else {
            0
        };
    let (first, last) = (syntax.word(start), syntax.word(argument.end - 1));
    match first {
        _ if first == last && reader.means(start, Meaning::Boolean) => {
            return Some(Arity::BOOLEAN.to_owned());
        }
        _ if argument.end == start + 1 && first.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Some(Arity::INTEGER.to_owned());
        }
        _ if first.starts_with('"')
            && last.ends_with('"')
            && !reader.grammar.strings_are_pointers =>
        {
            let is_comparison =
                (start..argument.end).any(|token| matches!(syntax.word(token), "==" | "!="));
            return (!is_comparison).then(|| Arity::STRING.to_owned());
        }
        _ => {}
    }
    match reader
        .value(start..argument.end)
        .steps()
        .collect::<Vec<_>>()[..]
    {
        [Step::Name(name)] | [Step::Name(name), Step::Call]
            if name.starts_with(char::is_uppercase) =>
        {
            Some(type_key(reader.grammar.vocabulary, name))
        }
        // A collection is read as itself or its items.
        [Step::Name(name), Step::Name(_), .., Step::Many, Step::Or]
            if is_collection(reader, name) =>
        {
            Some(name.to_owned())
        }
        [Step::Name(name)] if name.starts_with(TYPE_PARAMETER_MARK) => Some(name.to_owned()),
        _ => None,
    }
}

fn is_collection(reader: &Reader, name: &str) -> bool {
    reader
        .grammar
        .vocabulary
        .has_any(name, &[Meaning::HoldsMany, Meaning::HoldsByKey])
}

/// A parameter's type in the form in which overloads are compared.
pub fn parameter_type(reader: &Reader, declared: ItemId) -> String {
    let key = type_key(reader.grammar.vocabulary, reader.syntax.text_of(declared));
    let first = reader.syntax.tokens_of(declared).next();
    if first.is_some_and(|token| reader.is_type_parameter(token)) {
        format!("{TYPE_PARAMETER_MARK}{key}")
    } else {
        key
    }
}

fn type_key(vocabulary: &Vocabulary, written: &str) -> String {
    match written.trim_end_matches('?') {
        name if vocabulary.has(name, Meaning::StringType) => Arity::STRING.to_owned(),
        name if vocabulary.has(name, Meaning::IntegerType) => Arity::INTEGER.to_owned(),
        name if vocabulary.has(name, Meaning::BooleanType) => Arity::BOOLEAN.to_owned(),
        other => other.split_whitespace().collect(),
    }
}
