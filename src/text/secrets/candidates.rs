//! Reads the value that starts at a position, and judges it by how it is joined to a secret's name.

use std::ops::Range;

use super::bytes::{
    byte_at, byte_before, contains, is_quote, is_word, is_word_or_hyphen, limited, run_end,
};
use super::names::Strength;
use super::values::{self, MIN_BYTES, has_both_cases};

/// How far from its name a value may start.
pub const MAX_DISTANCE_BYTES: usize = 320;
/// A value is judged by its start. Without a limit, `token=token=…` would be read once for each
/// name.
const MAX_JUDGED_BYTES: usize = 96;

/// How a value is joined to the name. The looser, the more random the value has to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    /// `password = "…"`: it can only be the name's value.
    Literal,
    /// `password: …` or `("password", "…")`: it could be an identifier or another key.
    Implied,
    /// `the password is …`.
    Stated,
    /// It is first on the next line.
    Wrapped,
    /// A string further on in the statement.
    Nearby,
    /// Further on in a sentence, where commits and ids are common.
    Mentioned,
    /// It merely stands a few words on.
    Loose,
}

pub struct AssignedValue {
    /// Without the punctuation that follows it, and cut short if it is long.
    judged: Range<usize>,
    /// The quote on both sides of it.
    pub quote: Option<u8>,
}

impl AssignedValue {
    /// The content of the string that opens just before `start`, if that has no spaces.
    pub fn quoted(text: &[u8], start: usize) -> Option<AssignedValue> {
        let quote = byte_before(text, start);
        let near = limited(text, start, MAX_JUDGED_BYTES);
        let mut end = run_end(near, start, |byte| is_in_string(byte, quote));
        if byte_at(text, end) != quote && end - start < MAX_JUDGED_BYTES {
            return None;
        }
        end = without_escapes(text, start..end);
        // What lies between two strings, as in `"a"+b1+"c"`.
        let is_between = b",+.;)]}".contains(&byte_at(text, start))
            && b",+.([{=:".contains(&byte_before(text, end));
        (end - start >= MIN_BYTES && !is_between).then_some(AssignedValue {
            judged: start..end,
            quote: Some(quote),
        })
    }

    pub fn bare(text: &[u8], start: usize) -> Option<AssignedValue> {
        if b"=:()[]{}<>|?\\".contains(&text[start]) || !text[start].is_ascii() {
            return None;
        }
        let end = bare_end(limited(text, start, MAX_JUDGED_BYTES), start);
        (end - start >= MIN_BYTES).then_some(AssignedValue {
            judged: start..end,
            quote: None,
        })
    }

    /// All of it, however long.
    pub fn span(&self, text: &[u8]) -> Range<usize> {
        let start = self.judged.start;
        match self.quote {
            Some(quote) => {
                start
                    ..without_escapes(
                        text,
                        start..run_end(text, start, |byte| is_in_string(byte, quote)),
                    )
            }
            None => start..bare_end(text, start),
        }
    }

    /// The span and any punctuation up to the next space, which after `password=` may be part of
    /// the password.
    pub fn widest_span(&self, text: &[u8]) -> Range<usize> {
        let span = self.span(text);
        if self.quote.is_some() {
            return span;
        }
        span.start
            ..without_escapes_before_quote(
                text,
                span.start..run_end(text, span.end, is_in_bare_value),
            )
    }

    pub fn byte_after(&self, text: &[u8]) -> u8 {
        byte_at(text, self.judged.end)
    }

    /// Whether it is the name of something else: `"…": 1`, `…: 1` or `…=1`.
    pub fn is_label(&self, text: &[u8]) -> bool {
        if self.quote.is_some() {
            let next = run_end(limited(text, self.judged.end, 4), self.judged.end, |byte| {
                is_quote(byte) || byte == b'\\'
            });
            return byte_at(text, next) == b':';
        }
        let near = &text[..self.judged.end];
        let end = run_end(near, self.judged.start, |byte| {
            is_word_or_hyphen(byte) || byte == b'.'
        });
        match &text[end..] {
            // Base64 ends in its padding.
            [b'=', next, ..] => {
                is_word(*next) || (is_quote(*next) && is_word(byte_at(text, end + 2)))
            }
            [b':', ..] | [b' ', b'=', b' ', ..] => true,
            _ => false,
        }
    }

    /// Whether it has brackets or operators that make it an expression.
    pub fn is_expression(&self, text: &[u8]) -> bool {
        let value = &text[self.judged.clone()];
        self.quote.is_none()
            && (value.iter().any(|byte| b"([{".contains(byte))
                || value
                    .windows(2)
                    .any(|pair| matches!(pair, b"::" | b"->" | b"||" | b"&&" | b"?.")))
    }

    pub fn is_secret(&self, text: &[u8], strength: Strength, link: Joining) -> bool {
        let value = &text[self.judged.clone()];
        let is_sure =
            strength == Strength::Strong && matches!(link, Joining::Literal | Joining::Implied);
        let is_generated = values::is_generated(value) && is_random_enough(value, strength, link);
        (is_generated || could_be_password(value, strength, link))
            && (is_sure || !values::is_compound(value))
    }
}

fn could_be_password(value: &[u8], strength: Strength, link: Joining) -> bool {
    match link {
        _ if strength < Strength::Ambiguous => false,
        Joining::Literal if strength == Strength::Strong => {
            values::is_chosen(value) || values::is_scrambled(value)
        }
        Joining::Wrapped | Joining::Nearby | Joining::Mentioned | Joining::Loose => false,
        _ if !values::is_chosen(value) || !values::is_unlike_identifier(value) => false,
        Joining::Literal => true,
        Joining::Implied => !is_type_name(value, strength),
        // Prose names algorithms here, mostly in one case.
        Joining::Stated => {
            (has_both_cases(value) || value.len() >= 20) && !is_type_name(value, strength)
        }
    }
}

fn is_random_enough(generated: &[u8], strength: Strength, link: Joining) -> bool {
    let length = generated.len();
    let is_hexadecimal = values::is_hexadecimal(generated);
    let is_commit = is_hexadecimal && (length <= 12 || length == 40);
    let is_digest_or_id = is_hexadecimal && (length < 20 || [36, 40, 64].contains(&length));
    match (strength, link) {
        (Strength::BareKey, Joining::Stated) => {
            !is_digest_or_id && (has_both_cases(generated) || length >= 20)
        }
        (Strength::BareKey, Joining::Literal | Joining::Implied) => {
            length >= 32 && has_both_cases(generated)
        }
        (Strength::BareKey, _) => false,
        (Strength::Weak, _) if length < 16 || link == Joining::Loose => false,
        (Strength::Weak, Joining::Nearby) => !is_digest_or_id,
        (_, Joining::Literal | Joining::Implied) => true,
        (_, Joining::Stated) => has_both_cases(generated) || length > 12,
        (_, Joining::Wrapped) => length >= 10,
        (_, Joining::Nearby) => length >= 10 && !is_commit,
        (_, Joining::Mentioned) => length >= 10 && !is_digest_or_id,
        (_, Joining::Loose) => length >= 16 && has_both_cases(generated),
    }
}

/// `Correct42Horse` is a password and `Erc20Token` is a type: only their words differ.
fn is_type_name(value: &[u8], strength: Strength) -> bool {
    let nouns = ["key", "token", "secret", "cred", "hash", "crypt", "."];
    values::has_inner_number(value)
        && (strength < Strength::Strong || nouns.iter().any(|noun| contains(value, noun)))
}

/// Accented letters may be part of a password. From `0xe2` on come punctuation and scripts that
/// have no spaces.
fn is_in_string(byte: u8, quote: u8) -> bool {
    byte > b' ' && byte < 0xe2 && byte != quote
}

fn is_in_bare_value(byte: u8) -> bool {
    byte > b' ' && byte < 0xe2 && !is_quote(byte) && byte != b',' && byte != b';'
}

fn bare_end(text: &[u8], start: usize) -> usize {
    let mut end = start;
    while end < text.len() && is_in_bare_value(text[end]) && !starts_next_item(text, end) {
        end += 1;
    }
    while end > start && b".:)]}>\\*".contains(&text[end - 1]) {
        end -= 1;
    }
    end
}

/// A closing tag, an escaped line break or the next parameter of a query.
fn starts_next_item(text: &[u8], at: usize) -> bool {
    match &text[at..] {
        [b'<', b'/', ..] | [b'\\', b'n' | b'r', ..] => true,
        [b'&', ..] => byte_at(text, run_end(text, at + 1, is_word)) == b'=',
        _ => false,
    }
}

/// The end of a string's content without a final `\n`, or the backslashes of an escaped closing
/// quote.
fn without_escapes(text: &[u8], content: Range<usize>) -> usize {
    let mut value = &text[content.clone()];
    while let [rest @ .., b'\\'] | [rest @ .., b'\\', b'n'] = value {
        value = rest;
    }
    content.start + value.len()
}

fn without_escapes_before_quote(text: &[u8], content: Range<usize>) -> usize {
    if is_quote(byte_at(text, content.end)) {
        without_escapes(text, content)
    } else {
        content.end
    }
}
