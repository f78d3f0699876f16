//! What stands between a definition's name and its body, and how many values a call passes.

use std::ops::Range;

use super::expressions::Evaluator;
use super::syntax::{ItemId, Syntax, Tokens};
use crate::lang::value::TYPE_PARAMETER_MARK;
use crate::lang::{Arity, Grammar, Kind, Meaning, Step, Vocabulary};

const MAX_HEADER_TOKENS: usize = 100;
const ANNOTATION_KINDS: [&str; 3] = ["annotation", "attribute", "decorator"];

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
    let all = syntax.tokens_of(definition);
    let name = syntax.tokens_of(name);
    let first = first_token(syntax, definition, name.start);
    let body_field = syntax.items[definition]
        .node
        .language()
        .field_id_for_name("body");
    let body_field = body_field.map(u16::from);

    let mut last = name.end.saturating_sub(1);
    let mut parameters = None;
    let mut has_body = false;
    for token in syntax.top_level(name.end..all.end).take(MAX_HEADER_TOKENS) {
        let word = syntax.word(token);
        let mut starting = syntax.starting_at(token).take_while(|&it| it > definition);
        has_body = word == "{" || starting.any(|it| is_body(syntax, grammar, it, body_field));
        let is_end = word == ";" || grammar.vocabulary.has(word, Meaning::EndsABlock);
        if has_body || is_end || (word == "=" && kind.is_value()) {
            break;
        }
        last = syntax.closer(token).unwrap_or(token);
        if word == "(" && parameters.is_none() {
            parameters = Some(token + 1..last);
        }
    }
    let needs_arity = grammar.overloads || grammar.structural_interfaces;
    let arity = match parameters {
        Some(span) if needs_arity => Some(accepted(syntax, grammar, span)),
        _ => None,
    };
    Header {
        bytes: syntax.token_bytes(first).start as u32..syntax.token_bytes(last).end as u32,
        has_body,
        arity,
    }
}

/// A header starts after the last annotation before the name.
fn first_token(syntax: &Syntax, definition: ItemId, name: usize) -> usize {
    let start = syntax.tokens_of(definition).start;
    let earliest = start.max(name.saturating_sub(MAX_HEADER_TOKENS));
    for token in (earliest..name).rev() {
        let around = syntax.outwards(syntax.item_of(token));
        let mut inside = around.take_while(|&item| item > definition);
        if inside.any(|item| is_annotation(syntax.node_kind(item))) {
            return token + 1;
        }
    }
    earliest
}

pub fn is_annotation(kind: &str) -> bool {
    ANNOTATION_KINDS.iter().any(|part| kind.contains(part))
}

fn is_body(syntax: &Syntax, grammar: &Grammar, item: ItemId, body_field: Option<u16>) -> bool {
    let kind = syntax.node_kind(item);
    Some(syntax.items[item].field) == body_field
        || kind.ends_with("_body")
        || kind.ends_with("block")
        || grammar.body_kinds.contains(&kind)
}

fn accepted(syntax: &Syntax, grammar: &Grammar, span: Tokens) -> Arity {
    let vocabulary = grammar.vocabulary;
    let mut count = 0;
    let mut least = 0;
    let mut takes_any_number = false;
    let mut labels = Vec::new();
    for parameter in syntax.parts(span, &[","]) {
        let mut is_variadic = false;
        let mut is_optional = false;
        for token in syntax.top_level(parameter.clone()) {
            let word = syntax.word(token);
            is_variadic |= word == "..." || vocabulary.has(word, Meaning::Variadic);
            is_optional |= is_variadic || word == "=" || vocabulary.has(word, Meaning::NoArgument);
        }
        count += 1;
        least += usize::from(!is_optional);
        takes_any_number |= is_variadic;
        if grammar.labels_arguments {
            let mark = if is_optional { "?" } else { "" };
            labels.push([syntax.word(parameter.start), mark].concat());
        }
    }
    let most = if takes_any_number { usize::MAX } else { count };
    Arity::new(least..=most, labels.into_iter())
}

/// What the call of the name at this token passes, a closure after the brackets included.
pub fn passed(evaluator: &Evaluator, name: usize) -> Option<Arity> {
    let Evaluator {
        syntax, grammar, ..
    } = *evaluator;
    let mut next = name + 1;
    if syntax.word(next) == "<" {
        next = syntax.closer(next)? + 1;
    }
    let mut arguments = Vec::new();
    if syntax.word(next) == "(" {
        let closer = syntax.closer(next)?;
        arguments = syntax.split(next + 1..closer, &[","]);
        next = closer + 1;
    } else if syntax.word(next) != "{" {
        return None;
    }
    let may_be_closure = usize::from(syntax.word(next) == "{");
    let mut labels = Vec::new();
    let mut types = Vec::with_capacity(arguments.len());
    for argument in &arguments {
        let has_label = syntax.word(argument.start + 1) == ":";
        if grammar.labels_arguments {
            let label = if has_label {
                syntax.word(argument.start)
            } else {
                "_"
            };
            labels.push(label.to_owned());
        }
        let start = argument.start + if has_label { 2 } else { 0 };
        types.push(argument_type(evaluator, start..argument.end));
    }
    let counts = arguments.len()..=arguments.len() + may_be_closure;
    let mut arity = Arity::new(counts, labels.into_iter());
    arity.set_types(&types);
    Some(arity)
}

/// Known for a plain literal, and for a value that is declared or constructed nearby.
fn argument_type(evaluator: &Evaluator, mut value: Tokens) -> Option<String> {
    let syntax = evaluator.syntax;
    let first = syntax.word(value.start);
    let last = syntax.word(value.end - 1);
    if first == last && evaluator.means(value.start, Meaning::Boolean) {
        return Some(Arity::BOOLEAN.to_owned());
    }
    if value.len() == 1 && first.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Arity::INTEGER.to_owned());
    }
    if first.starts_with('"') && last.ends_with('"') && !evaluator.grammar.strings_are_pointers {
        let is_comparison = value.any(|token| matches!(syntax.word(token), "==" | "!="));
        return (!is_comparison).then(|| Arity::STRING.to_owned());
    }
    let value = evaluator.value(value);
    let steps: Vec<Step> = value.steps().collect();
    match steps[..] {
        [Step::Name(name)] | [Step::Name(name), Step::Call]
            if name.starts_with(char::is_uppercase) =>
        {
            Some(type_key(evaluator.grammar.vocabulary, name))
        }
        // A collection is read as itself or its items.
        [Step::Name(name), Step::Name(_), .., Step::Many, Step::Or]
            if is_collection(evaluator, name) =>
        {
            Some(name.to_owned())
        }
        [Step::Name(name)] if name.starts_with(TYPE_PARAMETER_MARK) => Some(name.to_owned()),
        _ => None,
    }
}

fn is_collection(evaluator: &Evaluator, name: &str) -> bool {
    evaluator
        .grammar
        .vocabulary
        .has_any(name, &[Meaning::HoldsMany, Meaning::HoldsByKey])
}

/// A parameter's type in the form in which overloads are compared.
pub fn parameter_type(evaluator: &Evaluator, declared: ItemId) -> String {
    let key = type_key(
        evaluator.grammar.vocabulary,
        evaluator.syntax.text_of(declared),
    );
    let first = evaluator.syntax.tokens_of(declared).next();
    if first.is_some_and(|token| evaluator.is_type_parameter(token)) {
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
