//! Reads what stands before a secret's name: the label or tag that it belongs to, or a value that
//! came first.

use std::ops::Range;

use super::bytes::{byte_before, ends_with, is_blank, is_one_of, is_quote, is_word, run_start};
use super::candidates::{AssignedValue, Joining, MAX_DISTANCE_BYTES};
use super::names::Name;

/// Labels under which the name is data: `name: DB_PASSWORD`, `<key>Password</key>`.
pub const NAME_LABELS: &[&str] = &["name", "key", "id", "variable", "ParameterKey"];

pub fn opens_tag(text: &[u8], name: usize) -> bool {
    let start = run_start(text, name, 16, |byte| is_word(byte) || byte == b':');
    byte_before(text, start) == b'<' && !is_word(byte_before(text, start - 1))
}

pub fn follows_name_label(text: &[u8], name: usize) -> bool {
    // The name may be the last part of a longer one, as in `db.password`.
    let start = run_start(text, name, 64, |byte| {
        is_word(byte) || b".-".contains(&byte)
    });
    let start = match byte_before(text, start) {
        b':' if is_word(byte_before(text, start - 1)) => run_start(text, start - 1, 64, is_word),
        _ => start,
    };
    let label_end = run_start(text, start, 12, |byte| {
        is_blank(byte) || is_quote(byte) || b":=>\\".contains(&byte)
    });
    let label = &text[run_start(text, label_end, 16, is_word)..label_end];
    text[label_end..start]
        .iter()
        .any(|byte| b":=>".contains(byte))
        && is_one_of(label, NAME_LABELS)
}

/// Where `value` stands before the name within one element, object or list item.
pub fn earlier_value_label(text: &[u8], name: usize) -> Option<usize> {
    for at in (name.saturating_sub(MAX_DISTANCE_BYTES)..name).rev() {
        let starts_word = !is_word(byte_before(text, at));
        match &text[at..] {
            [b'v' | b'V', b'a', b'l', b'u', b'e', next, ..] if starts_word && !is_word(*next) => {
                return Some(at);
            }
            // The element, object or item starts here.
            [b'<' | b'{' | b'-', next, ..]
                if starts_word
                    && (is_word(*next) || next.is_ascii_whitespace() || is_quote(*next)) =>
            {
                return None;
            }
            [b'(', ..] | [b'\n', b'\n' | b'\r' | b'[', ..] => return None,
            _ => {}
        }
    }
    None
}

/// The value in `… is the password`, `"…" == password` and `"…".equals(password)`.
pub fn value_before(text: &[u8], name: &Name) -> Option<Range<usize>> {
    let mut end = name.span.start;
    for _ in 0..4 {
        let before = &text[..end];
        let joints = [" as ", " is ", " == ", " === ", ".equals("];
        if let Some(joint) = joints.iter().find(|joint| ends_with(before, joint)) {
            let end = run_start(text, end - joint.len(), 1, is_quote);
            let start = run_start(text, end, MAX_DISTANCE_BYTES, |byte| {
                byte.is_ascii_graphic() && !is_quote(byte)
            });
            let value = AssignedValue::bare(text, start)?;
            let is_secret = !value.is_expression(text)
                && value.is_secret(text, name.strength, Joining::Mentioned);
            return is_secret.then(|| value.span(text));
        }
        if byte_before(text, end) != b' ' {
            return None;
        }
        end = run_start(text, end - 1, 16, is_word);
    }
    None
}
