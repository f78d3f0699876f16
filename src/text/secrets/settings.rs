//! In a settings file, any value under a secret's name is a secret, however plain it looks.
//!
//! Notes keep fingerprints of the masked text, so a change to what a mask covers makes them stale.

use std::ops::Range;

use super::bytes::{
    byte_at, byte_before, ends_with, is_blank, is_line_break, is_word, run_end, run_start,
};
use super::names::{self, Strength};
use super::{Examined, values};

const KEY_QUALIFIERS: [&str; 5] = ["api", "access", "private", "secret", "signing"];
/// How far to look back for the start of a name's line.
const MAX_INDENT_BYTES: usize = 200;

/// The value in `name: value`, `name = "value"` or `<name>value</name>`.
pub fn value_of(text: &[u8], name: Range<usize>) -> Option<Examined> {
    if !is_secret_name(text, name.clone()) {
        return None;
    }
    if byte_at(text, name.end) == b'>' {
        return element_text(text, name.end + 1);
    }
    let operator = run_end(text, skip_quote(text, name.end), is_blank);
    if !b":=".contains(&byte_at(text, operator)) {
        return None;
    }
    let start = run_end(text, operator + 1, is_blank);
    block(text, name.start, start).or_else(|| scalar(text, skip_quote(text, start)))
}

/// The value that starts at `at`, after `value:` or `<string>`.
pub fn labelled_value(text: &[u8], at: usize) -> Option<Range<usize>> {
    let candidate = match byte_before(text, at) {
        b'>' => element_text(text, at),
        _ => block(text, at, at).or_else(|| scalar(text, at)),
    }?;
    candidate.is_secret.then_some(candidate.span)
}

pub fn is_secret_name(text: &[u8], name: Range<usize>) -> bool {
    let identifier = &text[name.clone()];
    if ["password", "passwd", "passphrase", "secret", "token"]
        .iter()
        .any(|ending| ends_with(identifier, ending))
    {
        return true;
    }
    if ends_with(identifier, "key") {
        let qualifier = &identifier[..identifier.len() - "key".len()];
        let qualifier = qualifier
            .strip_suffix(b"_")
            .or(qualifier.strip_suffix(b"-"))
            .unwrap_or(qualifier);
        return KEY_QUALIFIERS
            .iter()
            .any(|known| ends_with(qualifier, known));
    }
    // Under `credentials` stands a mode or a reference, and under `PWD` a folder.
    let is_loose = ends_with(identifier, "credentials")
        || ends_with(identifier, "credential")
        || identifier.eq_ignore_ascii_case(b"pwd");
    !is_loose && names::classify(text, name).is_some_and(|name| name.strength == Strength::Strong)
}

fn skip_quote(text: &[u8], at: usize) -> usize {
    at + usize::from(b"\"'".contains(&byte_at(text, at)))
}

fn scalar(text: &[u8], start: usize) -> Option<Examined> {
    if start == text.len()
        || b" \t\r\n\"'".contains(&text[start])
        || values::starts_like_placeholder(&text[start..])
    {
        return None;
    }
    let end = run_end(text, start, |byte| !b"\r\n\"'".contains(&byte));
    let value = &text[start..end];
    Some(Examined {
        span: start..end,
        is_secret: !values::is_placeholder(value) && !is_plain_option(value),
    })
}

/// What stands under `jsonwebtoken` among dependencies, `id-token` among permissions, or a switch
/// in JSON.
fn is_plain_option(value: &[u8]) -> bool {
    let version = value
        .strip_prefix(b"^")
        .or(value.strip_prefix(b"~"))
        .unwrap_or(value);
    let is_version = version
        .iter()
        .all(|byte| byte.is_ascii_digit() || *byte == b'.')
        && version.iter().filter(|&&byte| byte == b'.').count() == 2;
    is_version || matches!(value, b"write" | b"true," | b"false," | b"null,")
}

fn element_text(text: &[u8], start: usize) -> Option<Examined> {
    let end = run_end(text, start, |byte| byte != b'<' && !is_line_break(byte));
    let is_secret = text[end..].starts_with(b"</") && !values::is_placeholder(&text[start..end]);
    Some(Examined {
        span: start..end,
        is_secret,
    })
}

/// The lines of a YAML block scalar: those indented further than the key at `key`.
fn block(text: &[u8], key: usize, indicator: usize) -> Option<Examined> {
    if !b"|>".contains(&byte_at(text, indicator)) {
        return None;
    }
    let header_end = run_end(text, indicator + 1, |byte| {
        b"+-123456789 \t\r".contains(&byte)
    });
    if !b"\n#".contains(&byte_at(text, header_end)) {
        return None;
    }
    let line = run_start(text, key, MAX_INDENT_BYTES, |byte| byte != b'\n');
    let key_indent = text[line..key]
        .iter()
        .take_while(|&&byte| !is_word(byte) && !b"\"'".contains(&byte))
        .count();
    let mut at = run_end(text, header_end, |byte| byte != b'\n');
    let mut span = at..at;
    while at < text.len() {
        let first = run_end(text, at + 1, is_blank);
        let end = run_end(text, first, |byte| !is_line_break(byte));
        if first < end {
            if first - (at + 1) <= key_indent {
                break;
            }
            span = if span.is_empty() {
                first..end
            } else {
                span.start..end
            };
        }
        at = run_end(text, end, |byte| byte != b'\n');
    }
    Some(Examined {
        is_secret: !values::is_placeholder(&text[span.clone()]),
        span,
    })
}
