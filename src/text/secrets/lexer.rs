//! Splits what follows a name into the few kinds of token that all languages, and prose, have in
//! common.
//!
//! Strings are not tokens: a name may itself stand inside one, as in a notebook's JSON or a
//! connection string.

use std::ops::Range;

use super::bytes::{byte_at, byte_before, is_quote, is_word, run_end, starts_with};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Word,
    /// `=`, `:=` and `<-`.
    Assign,
    /// `==`, `=>` and `->`, which join two things but never follow a type.
    Relate,
    Colon,
    /// `||`, `??`, `?:` and the shell's `:-`.
    Fallback,
    /// `+`, `|`, `?` and others after which more must come.
    Operator,
    /// `.`, `::` and `->` within a path of names.
    Member,
    Comma,
    Semicolon,
    Open,
    Close,
    Quote,
    /// `<value>`, but not the `<String>` of a generic type.
    OpenTag,
    CloseTag,
    /// The `>` that ends a start tag.
    TagEnd,
    LineBreak,
    /// The end of a sentence or of an empty element, or the start of a comment.
    Stop,
    /// Spaces, string prefixes and whatever else changes nothing.
    Filler,
}

/// The token that starts at `at`, and where it ends.
pub fn token_at(text: &[u8], at: usize) -> (Token, usize) {
    let before = byte_before(text, at);
    let (token, length) = match &text[at..] {
        [b'\n', ..] => (Token::LineBreak, 1),
        // In a notebook, each line of code is a string of its own.
        [b'\\', b'n', b'"', b',', b'\n', ..] => (Token::LineBreak, 5),
        [b'\\', b'n', ..] => (Token::LineBreak, 2),
        [b'\\', b'\n', ..] | [b'\\', b'r' | b't', ..] => (Token::Filler, 2),
        [b'\\', b'\r', b'\n', ..] => (Token::Filler, 3),
        [b'=' | b'!', b'=', b'=', ..] => (Token::Relate, 3),
        [b'=' | b'!', b'=', ..] | [b'=', b'>', ..] => (Token::Relate, 2),
        [b'-', b'>', ..] if before == b' ' || is_quote(before) => (Token::Relate, 2),
        [b'-', b'>', ..] | [b':', b':', ..] => (Token::Member, 2),
        [b':' | b'?' | b'+' | b'|', b'=', ..] | [b'<', b'-', ..] => (Token::Assign, 2),
        [b'|', b'|', b'=', ..] | [b'?', b'?', b'=', ..] => (Token::Assign, 3),
        [b'|', b'|', ..] | [b'?', b'?' | b':', ..] | [b':', b'-', ..] => (Token::Fallback, 2),
        [b'=', ..] => (Token::Assign, 1),
        [b':', ..] => (Token::Colon, 1),
        [0xef, 0xbc, 0x9a, ..] => (Token::Colon, "：".len()),
        [b',', ..] => (Token::Comma, 1),
        [b';', ..] => (Token::Semicolon, 1),
        [b'(' | b'[' | b'{', ..] => (Token::Open, 1),
        [b')' | b']' | b'}', ..] => (Token::Close, 1),
        [b'/', b'>', ..] | [b'/', b'/' | b'*', b' ', ..] | [b'#', b' ', ..] | [b'&', b'&', ..] => {
            (Token::Stop, 1)
        }
        [b'.', b' ' | b'\r' | b'\n', ..] if before != b' ' => (Token::Stop, 1),
        [b'.', ..] => (Token::Member, 1),
        [b'<' | b'>', b'=', b' ', ..] => (Token::Stop, 2),
        [b'<', ..] => return angle_bracket(text, at),
        [b'>', ..] if before != b' ' => (Token::TagEnd, 1),
        [b'+' | b'|' | b'?' | b'>', ..] => (Token::Operator, 1),
        [first, ..] if is_quote(*first) => return quotes(text, at),
        [first, ..] if is_word(*first) => return word(text, at),
        _ => (Token::Filler, 1),
    };
    (token, at + length)
}

/// The name in a tag.
pub fn tag_name(text: &[u8], tag: Range<usize>) -> &[u8] {
    &text[tag.start + 1..run_end(text, tag.start + 1, is_word)]
}

fn angle_bracket(text: &[u8], at: usize) -> (Token, usize) {
    if starts_with(&text[at..], "<![CDATA[") {
        return (Token::Filler, at + "<![CDATA[".len());
    }
    if byte_at(text, at + 1) == b'<' {
        let delimiter = run_end(text, at, |byte| b"<-~".contains(&byte) || is_quote(byte));
        return (
            Token::Filler,
            run_end(text, delimiter, |byte| {
                byte.is_ascii_uppercase() || is_quote(byte)
            }),
        );
    }
    let is_closing = byte_at(text, at + 1) == b'/';
    let end = run_end(text, at + 1 + usize::from(is_closing), |byte| {
        is_word(byte) || b"-:".contains(&byte)
    });
    match byte_at(text, end) {
        b'>' if is_closing => (Token::CloseTag, end + 1),
        b'>' if !is_word(byte_before(text, at)) => (Token::OpenTag, end + 1),
        _ => (Token::Filler, at + 1),
    }
}

/// An empty string is a value like any word. Three quotes open one string.
fn quotes(text: &[u8], at: usize) -> (Token, usize) {
    let end = run_end(text, at, |byte| byte == text[at]);
    let is_empty_string =
        end - at == 2 && !is_word(byte_at(text, end)) && !is_word(byte_before(text, at));
    (
        if is_empty_string {
            Token::Word
        } else {
            Token::Quote
        },
        end,
    )
}

fn word(text: &[u8], at: usize) -> (Token, usize) {
    let end = run_end(text, at, is_word);
    let quote = run_end(text, end, |byte| byte == b'#' || byte == b'\\');
    let is_prefix = end - at <= 2
        && text[at..end]
            .iter()
            .all(|byte| b"bfrulnces8".contains(&byte.to_ascii_lowercase()))
        && is_quote(byte_at(text, quote))
        && !is_quote(byte_before(text, at));
    if is_prefix {
        (Token::Quote, quotes(text, quote).1)
    } else {
        (Token::Word, end)
    }
}
