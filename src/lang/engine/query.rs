//! Reads the part of tree-sitter's query language that our queries use. Its own compiler takes up
//! to seconds for a large grammar, which every hook and every edited file would pay for.

use std::iter::Peekable;
use std::sync::OnceLock;

use regex::Regex;
use tree_sitter::Language;

pub struct FactsQuery {
    pub patterns: Vec<Pattern>,
    pub capture_names: Vec<&'static str>,
    /// For each node kind, the patterns that can start there.
    pub by_kind: Vec<Vec<usize>>,
}

pub struct Pattern {
    pub root: PatternStep,
    pub conditions: Vec<Condition>,
}

pub struct PatternStep {
    pub form: Form,
    /// Zero for any.
    pub field: u16,
    pub captures: Vec<usize>,
    pub is_optional: bool,
    /// No named node may stand between it and the step before, or the start.
    pub is_anchored: bool,
}

pub enum Form {
    AnyOf(Vec<PatternStep>),
    /// `_`, which matches marks and keywords too.
    Anything,
    Node(NodeForm),
}

#[derive(Default)]
pub struct NodeForm {
    /// `None` for any named node.
    pub kind: Option<u16>,
    pub children: Vec<PatternStep>,
    pub absent_fields: Vec<u16>,
    /// No named node may follow the last child.
    pub is_anchored_at_end: bool,
}

pub struct Condition {
    pub capture: usize,
    pub must_hold: bool,
    test: TextTest,
}

enum TextTest {
    OneOf(Vec<String>),
    Matches(String, OnceLock<Regex>),
}

impl Condition {
    pub fn holds_for(&self, text: &str) -> bool {
        match &self.test {
            TextTest::OneOf(words) => words.iter().any(|word| word == text),
            TextTest::Matches(source, regex) => regex
                .get_or_init(|| Regex::new(source).expect("a test compiles every query"))
                .is_match(text),
        }
    }
}

impl FactsQuery {
    /// Panics on a query that is not well formed; a test compiles each one with tree-sitter too.
    pub fn new(grammar: &Language, sources: &[&'static str]) -> FactsQuery {
        let words: Vec<&str> = sources.iter().flat_map(|source| words(source)).collect();
        let mut parser = QueryParser {
            grammar,
            words: words.into_iter().peekable(),
            capture_names: Vec::new(),
            conditions: Vec::new(),
        };
        let mut patterns = Vec::new();
        let mut by_kind = vec![Vec::new(); grammar.node_kind_count()];
        while parser.words.peek().is_some() {
            let root = parser.step(false);
            for kind in root.kinds() {
                by_kind[usize::from(kind)].push(patterns.len());
            }
            patterns.push(Pattern {
                root,
                conditions: std::mem::take(&mut parser.conditions),
            });
        }
        for numbers in &mut by_kind {
            numbers.dedup();
        }
        FactsQuery {
            patterns,
            capture_names: parser.capture_names,
            by_kind,
        }
    }
}

impl PatternStep {
    fn kinds(&self) -> Vec<u16> {
        match &self.form {
            Form::AnyOf(steps) => steps.iter().flat_map(PatternStep::kinds).collect(),
            Form::Node(NodeForm {
                kind: Some(kind), ..
            }) => vec![*kind],
            _ => panic!("a pattern must start with a node kind"),
        }
    }
}

struct QueryParser<'a> {
    grammar: &'a Language,
    words: Peekable<std::vec::IntoIter<&'static str>>,
    capture_names: Vec<&'static str>,
    conditions: Vec<Condition>,
}

impl QueryParser<'_> {
    fn step(&mut self, is_anchored: bool) -> PatternStep {
        let field = match self.words.next_if(|word| word.ends_with(':')) {
            Some(word) => self.field(word),
            None => 0,
        };
        let form = self.form();
        let is_optional = self.takes("?");
        let mut captures = Vec::new();
        while let Some(word) = self.words.next_if(|word| word.starts_with('@')) {
            captures.push(self.capture(word));
        }
        PatternStep {
            form,
            field,
            captures,
            is_optional,
            is_anchored,
        }
    }

    fn form(&mut self) -> Form {
        match self.next() {
            "[" => {
                let mut alternatives = Vec::new();
                while !self.takes("]") {
                    alternatives.push(self.step(false));
                }
                Form::AnyOf(alternatives)
            }
            "_" => Form::Anything,
            "(" if matches!(self.words.peek(), Some(&"(" | &"[")) => {
                Form::AnyOf(self.node(None).children)
            }
            "(" => {
                let kind = match self.next() {
                    "_" => None,
                    name => Some(self.kind(name, true)),
                };
                Form::Node(self.node(kind))
            }
            quoted => Form::Node(NodeForm {
                kind: Some(self.kind(&unquoted(quoted), false)),
                ..NodeForm::default()
            }),
        }
    }

    fn node(&mut self, kind: Option<u16>) -> NodeForm {
        let mut node = NodeForm {
            kind,
            ..NodeForm::default()
        };
        while !self.takes(")") {
            if self.takes(".") {
                node.is_anchored_at_end = true;
            } else if let Some(word) = self.words.next_if(|word| word.starts_with('!')) {
                node.absent_fields.push(self.field(word));
            } else if let Some(name) = self.words.next_if(|word| word.starts_with("(#")) {
                self.condition(name);
            } else {
                let is_anchored = std::mem::take(&mut node.is_anchored_at_end);
                node.children.push(self.step(is_anchored));
            }
        }
        node
    }

    fn condition(&mut self, name: &str) {
        let subject = self.next();
        let capture = self.capture(subject);
        let mut words = Vec::new();
        while !self.takes(")") {
            words.push(unquoted(self.next()));
        }
        let test = if name.ends_with("match?") {
            TextTest::Matches(words.concat(), OnceLock::new())
        } else {
            TextTest::OneOf(words)
        };
        self.conditions.push(Condition {
            capture,
            must_hold: !name.contains("not-"),
            test,
        });
    }

    fn capture(&mut self, word: &'static str) -> usize {
        let name = &word[1..];
        if let Some(number) = self.capture_names.iter().position(|&known| known == name) {
            return number;
        }
        self.capture_names.push(name);
        self.capture_names.len() - 1
    }

    fn kind(&self, name: &str, is_named: bool) -> u16 {
        let kind = self.grammar.id_for_node_kind(name, is_named);
        assert!(
            kind != 0 && self.grammar.node_kind_is_visible(kind),
            "the grammar has no node {name}"
        );
        kind
    }

    fn field(&self, word: &str) -> u16 {
        let field = self
            .grammar
            .field_id_for_name(word.trim_matches([':', '!']));
        field
            .unwrap_or_else(|| panic!("the grammar has no field {word}"))
            .get()
    }

    fn takes(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }

    fn next(&mut self) -> &'static str {
        self.words.next().expect("a pattern is left open")
    }
}

fn words(mut rest: &'static str) -> impl Iterator<Item = &'static str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with(';') {
            rest = rest
                .split_once('\n')
                .map_or("", |(_, after)| after)
                .trim_start();
        }
        let length = match rest.as_bytes() {
            [] => return None,
            [b'"', quoted @ ..] => closing_quote(quoted)? + 2,
            [b'(', b'#', ..] => rest.find(' ')?,
            [b'(' | b')' | b'[' | b']' | b'?' | b'.', ..] => 1,
            _ => rest
                .find(|c: char| c.is_whitespace() || "()[]".contains(c))
                .unwrap_or(rest.len()),
        };
        let (word, after) = rest.split_at(length);
        rest = after;
        Some(word)
    })
}

fn closing_quote(quoted: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    for (at, &byte) in quoted.iter().enumerate() {
        if byte == b'"' && !is_escaped {
            return Some(at);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}

fn unquoted(word: &str) -> String {
    word[1..word.len() - 1]
        .replace("\\\"", "\"")
        .replace("\\\\", "\\")
}
