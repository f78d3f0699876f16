//! Finds the value that belongs to a secret's name, whatever syntax joins the two.
//!
//! No language is parsed. The search walks on from the name to the end of its statement, passes
//! over values that another name claims, and notes how directly each of the others is joined to it.

use std::ops::Range;

use super::bytes::{
    byte_at, byte_before, is_blank, is_one_of, is_quote, is_word, limited, run_end,
};
use super::candidates::{AssignedValue, Joining, MAX_DISTANCE_BYTES};
use super::lexer::{self, Token};
use super::lookbehind::{
    NAME_LABELS, earlier_value_label, follows_name_label, opens_tag, value_before,
};
use super::names::{self, Name, Strength};
use super::{Mode, settings};

const MAX_TOKENS: usize = 48;
const MAX_WORDS_BETWEEN: usize = 8;

/// Labels that stand for whatever was named last.
const VALUE_LABELS: &[&str] = &[
    "value",
    "val",
    "default",
    "defaultValue",
    "default_value",
    "fallback",
    "content",
    "string",
    "ParameterValue",
];
const FALLBACK_WORDS: &[&str] = &[
    "or",
    "orElse",
    "unwrap_or",
    "getOrElse",
    "default",
    "equals",
];
/// Words that lead to a value in a sentence or in SQL.
const LINKING_WORDS: &[&str] = &[
    "is",
    "was",
    "be",
    "to",
    "by",
    "as",
    "now",
    "currently",
    "of",
    "with",
];

/// The secrets that are given to `name`.
pub fn values_of(text: &[u8], name: &Name, mode: Mode) -> Vec<Range<usize>> {
    if text[..name.span.start].ends_with(b"</") {
        return Vec::new();
    }
    let walk = Walk::new(text, name, mode);
    let is_labelled = walk.is_labelled;
    let found = walk.run(name.span.end);
    if !found.is_empty() || name.strength == Strength::BareKey {
        return found;
    }
    if is_labelled && let Some(label) = earlier_value_label(text, name.span.start) {
        return Walk::new(text, name, mode).run(label);
    }
    Vec::from_iter(value_before(text, name))
}

struct Walk<'a> {
    text: &'a [u8],
    name: &'a Name,
    mode: Mode,
    is_name_quoted: bool,
    /// The name follows one of `NAME_LABELS`, so its value follows one of `VALUE_LABELS`.
    is_labelled: bool,
    /// The name is an element's, so its value follows the attributes.
    is_tag: bool,
    /// The last token that was neither a quote, a line break nor filler.
    previous: Option<Token>,
    previous_word: &'a [u8],
    /// The first operator that gave the name a value or a type.
    assignment: Option<Token>,
    /// Words since the name, or since what last led straight to its value.
    words: usize,
    commas: usize,
    /// Brackets opened since the name and not yet closed.
    depth: usize,
    is_on_new_line: bool,
    /// What comes next belongs to another name.
    is_claimed: bool,
    is_after_value_label: bool,
}

impl<'a> Walk<'a> {
    fn new(text: &'a [u8], name: &'a Name, mode: Mode) -> Walk<'a> {
        let after = name.span.end + usize::from(byte_at(text, name.span.end) == b'\\');
        Walk {
            text,
            name,
            mode,
            is_name_quoted: is_quote(byte_at(text, after)),
            is_labelled: follows_name_label(text, name.span.start),
            is_tag: opens_tag(text, name.span.start),
            previous: None,
            previous_word: &[],
            assignment: None,
            words: 0,
            commas: 0,
            depth: 0,
            is_on_new_line: false,
            is_claimed: false,
            is_after_value_label: false,
        }
    }

    fn run(mut self, mut at: usize) -> Vec<Range<usize>> {
        let near = limited(self.text, at, MAX_DISTANCE_BYTES);
        let mut found = Vec::new();
        let mut tokens = 0;
        let mut last = Token::Word;
        while at < near.len() && tokens < MAX_TOKENS {
            if !self.is_claimed && !is_blank(near[at]) {
                let secret = self
                    .plain_setting_at(at)
                    .or_else(|| self.secret_at(at, last));
                if let Some(span) = secret {
                    found.push(span.clone());
                    at = continuations(self.text, span.end, self.depth > 0, &mut found);
                    if !is_quote(byte_at(self.text, at)) {
                        break;
                    }
                    // Another string may follow, as in a conditional or a row of columns.
                    at += 1;
                    self.previous = Some(Token::Close);
                    self.words += 1;
                    last = Token::Close;
                    continue;
                }
            }
            let (token, end) = lexer::token_at(near, at);
            if !self.step(token, at..end) {
                break;
            }
            tokens += usize::from(token != Token::Filler);
            // A quote straight after a word closes a string.
            last = if token == Token::Quote && is_word(byte_before(near, at)) {
                Token::Filler
            } else {
                token
            };
            at = end;
        }
        found
    }

    /// `last` is the token that ends at `at`.
    fn secret_at(&self, at: usize, last: Token) -> Option<Range<usize>> {
        if last == Token::Quote
            && let Some(span) =
                AssignedValue::quoted(self.text, at).and_then(|value| self.judge(&value, at))
        {
            return Some(span);
        }
        let may_start = match last {
            Token::Filler => {
                !self.text[at - 1].is_ascii_punctuation() || self.text[..at].ends_with(b"CDATA[")
            }
            Token::Word | Token::Member | Token::Close | Token::Operator => false,
            _ => true,
        };
        if !may_start {
            return None;
        }
        self.judge(&AssignedValue::bare(self.text, at)?, at)
    }

    fn judge(&self, value: &AssignedValue, at: usize) -> Option<Range<usize>> {
        let link = self.link(value, at);
        let is_direct =
            matches!(self.previous, Some(Token::Assign | Token::Colon)) && !self.is_on_new_line;
        if !is_direct && value.is_label(self.text) {
            return None;
        }
        // An environment variable's value may hold any symbol.
        let is_variable =
            self.is_name_upper_case() && (link == Joining::Literal || self.previous.is_none());
        if value.is_expression(self.text) && !is_variable {
            return None;
        }
        if !value.is_secret(self.text, self.name.strength, link) {
            return None;
        }
        Some(if is_direct || link == Joining::Stated {
            value.widest_span(self.text)
        } else {
            value.span(self.text)
        })
    }

    fn link(&self, value: &AssignedValue, at: usize) -> Joining {
        // Prose puts commits and identifiers in backticks.
        let is_string = value.quote.is_some_and(|quote| quote != b'`');
        let Some(previous) = self.previous else {
            if self.is_on_new_line {
                return Joining::Wrapped;
            }
            let is_directive = self.is_name_upper_case() || self.text[self.name.span.start] == b'-';
            let is_implied = is_string || (is_directive && value.quote.is_none());
            return if is_implied {
                Joining::Implied
            } else {
                Joining::Mentioned
            };
        };
        let is_literal = match value.quote {
            Some(_) => true,
            // As in a shell or a connection string, but not a keyword argument.
            None => {
                is_word(byte_before(self.text, at - 1))
                    && !b",)".contains(&value.byte_after(self.text))
            }
        };
        match previous {
            Token::Word if is_string && self.previous_word == b"return" => Joining::Nearby,
            Token::Word
                if self.words > 0
                    && (is_string || is_one_of(self.previous_word, LINKING_WORDS)) =>
            {
                Joining::Mentioned
            }
            Token::Word | Token::Member if self.words > 0 => Joining::Loose,
            _ if self.words > 0 && is_string => Joining::Nearby,
            _ if self.words > 0 => Joining::Mentioned,
            _ if self.is_on_new_line => Joining::Wrapped,
            Token::Word if is_string => Joining::Implied,
            Token::Word if is_one_of(self.previous_word, &["is"]) => Joining::Stated,
            Token::Assign if is_literal => Joining::Literal,
            Token::Colon | Token::Relate | Token::Fallback if is_string => Joining::Literal,
            Token::Assign | Token::Colon | Token::Relate | Token::Fallback => Joining::Implied,
            Token::OpenTag | Token::TagEnd => Joining::Implied,
            Token::Open | Token::Comma if is_string => Joining::Implied,
            _ if is_string => Joining::Nearby,
            _ => Joining::Mentioned,
        }
    }

    /// The value of a name and value pair in a settings file.
    fn plain_setting_at(&mut self, at: usize) -> Option<Range<usize>> {
        let opens_string = is_quote(self.text[at]) && byte_at(self.text, at + 1) != self.text[at];
        if !self.is_after_value_label || opens_string || self.text[at] == b'\\' {
            return None;
        }
        // Only the whole value counts: the rest of a placeholder is no secret.
        self.is_after_value_label = false;
        let is_due = self.mode == Mode::Settings && self.is_labelled;
        if !is_due
            || self.is_on_new_line
            || !settings::is_secret_name(self.text, self.name.span.clone())
        {
            return None;
        }
        settings::labelled_value(self.text, at)
    }

    /// Takes in one token. False at the end of the statement.
    fn step(&mut self, token: Token, span: Range<usize>) -> bool {
        let goes_on = match token {
            Token::Filler | Token::Quote => return true,
            Token::LineBreak => return self.line_break(span.end),
            Token::Stop => false,
            Token::Word => self.word(span),
            Token::Assign | Token::Relate | Token::Colon => self.operator(token, span.start),
            Token::Fallback => self.lead_to_value(),
            Token::Comma => self.comma(),
            Token::Semicolon => self.depth > 0,
            Token::Open => self.open(span.start),
            Token::Close => self.close(span.start),
            Token::OpenTag => self.open_tag(span),
            Token::CloseTag => {
                self.is_labelled && self.previous != Some(Token::CloseTag) && self.claim()
            }
            Token::TagEnd if self.is_tag || self.is_labelled => {
                self.is_claimed = false;
                self.lead_to_value()
            }
            Token::Operator | Token::Member | Token::TagEnd => true,
        };
        let is_block_indicator = token == Token::Operator && self.previous == Some(Token::Colon);
        if !is_block_indicator {
            self.previous = Some(token);
        }
        self.is_on_new_line = false;
        goes_on
    }

    fn word(&mut self, span: Range<usize>) -> bool {
        let word = &self.text[span];
        let is_first = self.previous_word.is_empty() && self.assignment.is_none();
        self.previous_word = word;
        if is_first
            && !self.is_labelled
            && !self.is_tag
            && !self.is_claimed
            && self.commas == 0
            && names::is_descriptor(word)
        {
            return false;
        }
        if is_one_of(word, FALLBACK_WORDS) || (is_first && is_one_of(word, &["is", "by", "to"])) {
            return self.lead_to_value();
        }
        if is_one_of(word, &["return", "values"]) {
            self.is_claimed = false;
            self.words = 0;
        }
        self.words += 1;
        self.is_claimed || self.words <= MAX_WORDS_BETWEEN
    }

    fn operator(&mut self, token: Token, at: usize) -> bool {
        let label = if self.previous == Some(Token::Word) {
            self.previous_word
        } else {
            &[]
        };
        // In `password: string = …`, the word is a type.
        let follows_type = token == Token::Assign
            && self.depth == 0
            && self.commas == 0
            && !self.is_claimed
            && !self.is_name_quoted
            && byte_at(self.text, self.name.span.end) != b'.'
            && match self.assignment {
                Some(first) => {
                    first == Token::Colon
                        && (self.words <= 1 || is_blank(byte_before(self.text, at)))
                }
                None => is_blank(byte_before(self.text, at)),
            };
        if follows_type {
            self.assignment = Some(token);
            return self.lead_to_value();
        }
        if is_one_of(label, VALUE_LABELS) {
            self.is_claimed = false;
            self.is_after_value_label = true;
            self.assignment = self.assignment.or(Some(token));
            return self.lead_to_value();
        }
        if self.is_labelled && is_one_of(label, &["name", "key"]) {
            return false;
        }
        // In `the key for staging: …` and `a ? "b" : "c"`, no other name is being given a value.
        let is_same_subject =
            self.assignment.is_none() && self.commas == 0 && self.depth == 0 && !self.is_labelled;
        let is_ternary = token == Token::Colon && is_blank(byte_before(self.text, at));
        let is_prose =
            is_same_subject && token == Token::Colon && !is_word(byte_at(self.text, at + 1));
        if !label.is_empty() && !is_ternary && !is_prose {
            self.is_claimed = true;
        }
        if self.depth == 0 && !self.is_claimed {
            self.assignment = self.assignment.or(Some(token));
        }
        true
    }

    fn lead_to_value(&mut self) -> bool {
        self.words = 0;
        true
    }

    fn claim(&mut self) -> bool {
        self.is_claimed = true;
        true
    }

    fn comma(&mut self) -> bool {
        if self.depth > 0 {
            // Only a default, as in `getenv("HOME", "…")`, is as close as the first argument.
            self.words += 1;
            return true;
        }
        // In `user, password = "…", "…"`, the values follow in the same order.
        if self.text[..self.name.span.start].ends_with(b", ")
            && self.text[self.name.span.end..].starts_with(b" = ")
        {
            self.words += 1;
            return true;
        }
        self.commas += 1;
        if self.commas > 2 || (self.previous.is_some() && self.commas == 1) {
            self.is_claimed = true;
        }
        self.words += usize::from(!self.is_name_quoted || self.commas > 1);
        self.assignment.is_none()
    }

    fn open(&mut self, at: usize) -> bool {
        self.depth += 1;
        // A block or a function's body is about other things, until it returns or names a value.
        if self.text[at] == b'{' && byte_before(self.text, at) != b'$' {
            self.is_claimed |=
                !is_quote(byte_at(self.text, at + 1)) && !is_quote(byte_at(self.text, at + 2));
        }
        self.is_claimed |=
            self.previous == Some(Token::Word) && names::is_descriptor(self.previous_word);
        true
    }

    fn close(&mut self, at: usize) -> bool {
        if self.depth == 0 {
            return self.assignment.is_none() && !(self.is_labelled && self.text[at] == b'}');
        }
        self.depth -= 1;
        // What follows the accessors in `Password { get; set; } = …` is the name's again.
        if self.text[at] == b'}' && self.depth == 0 && self.assignment.is_none() && self.commas == 0
        {
            self.is_claimed = false;
        }
        true
    }

    fn open_tag(&mut self, span: Range<usize>) -> bool {
        let tag = lexer::tag_name(self.text, span);
        self.is_after_value_label = is_one_of(tag, VALUE_LABELS);
        self.is_claimed = !self.is_after_value_label;
        self.lead_to_value() && !is_one_of(tag, NAME_LABELS)
    }

    /// `next` is where the next line starts.
    fn line_break(&mut self, next: usize) -> bool {
        let near = limited(self.text, next, MAX_DISTANCE_BYTES);
        let first = run_end(near, next, |byte| is_blank(byte) || byte == b'\r');
        let is_unfinished = match self.previous {
            Some(Token::Word) => self.words == 0 || is_one_of(self.previous_word, LINKING_WORDS),
            Some(Token::Comma) => self.is_name_quoted,
            Some(Token::Close) | None => false,
            Some(_) => true,
        };
        self.is_on_new_line = true;
        match &near[first..] {
            [] | [b'\n', ..] => false,
            // The next item of a list of pairs.
            [b'-', b' ', ..] | [b'[', ..] if self.is_labelled => false,
            _ if is_unfinished || self.depth > 0 => true,
            _ if self.is_labelled => self.assignment.is_none() && self.claim(),
            [b'"' | b'\'', ..] => self.assignment.is_none() && !self.is_name_quoted,
            [b'.', ..] => self.is_name_quoted,
            [b'=' | b'?' | b'{', ..] | [b'|', b'|', ..] | [b':', b' ', ..] => true,
            rest => rest.starts_with(b"VALUES"),
        }
    }

    fn is_name_upper_case(&self) -> bool {
        !self.text[self.name.span.clone()]
            .iter()
            .any(u8::is_ascii_lowercase)
    }
}

/// Adds the further pieces of a value that is split over lines or strings, or the further items of
/// a list. Returns where the last piece ends.
fn continuations(
    text: &[u8],
    mut at: usize,
    is_in_list: bool,
    found: &mut Vec<Range<usize>>,
) -> usize {
    loop {
        let next = run_end(limited(text, at, MAX_DISTANCE_BYTES), at, |byte| {
            byte.is_ascii_whitespace()
                || is_quote(byte)
                || b"+.\\".contains(&byte)
                || (is_in_list && byte == b',')
        });
        if next == text.len() || !text[at..next].iter().any(|byte| b"\n+.,".contains(byte)) {
            return at;
        }
        let value = if is_quote(text[next - 1]) {
            AssignedValue::quoted(text, next)
        } else {
            AssignedValue::bare(text, next)
        };
        let Some(value) = value else { return at };
        if value.is_label(text)
            || value.is_expression(text)
            || !value.is_secret(text, Strength::Strong, Joining::Nearby)
        {
            return at;
        }
        let span = value.span(text);
        at = span.end;
        found.push(span);
    }
}
