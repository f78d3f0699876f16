//! JSON as it really arrives. People may add comments and trailing commas, and nothing looser.

use std::borrow::Cow;

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseError;
use serde_json::Value;

pub const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The error names the line and column.
pub fn parse_json(text: &str) -> Result<Value, ParseError> {
    jsonc_parser::parse_to_serde_value(text, &JSONC)
}

/// Reads JSON that a program wrote. JavaScript leaves half of a surrogate pair where it cuts a
/// text. JSON allows that and Rust's strings do not, so such a half reads as U+FFFD.
pub fn parse_emitted_json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(&without_lone_surrogates(text))
}

fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    const ESCAPE_BYTES: usize = r"\u0000".len();
    let mut mended = Cow::Borrowed(json);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match escaped_unit(json, at) {
            Some(0xd800..=0xdbff)
                if matches!(escaped_unit(json, at + ESCAPE_BYTES), Some(0xdc00..=0xdfff)) =>
            {
                next = at + 2 * ESCAPE_BYTES;
            }
            Some(0xd800..=0xdfff) => mended
                .to_mut()
                .replace_range(at..at + ESCAPE_BYTES, r"\ufffd"),
            _ => {}
        }
    }
    mended
}

fn escaped_unit(json: &str, at: usize) -> Option<u16> {
    let digits = json.get(at..)?.strip_prefix(r"\u")?.get(..4)?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lone_half_of_a_pair_is_lost() {
        let read = parse_emitted_json(r#""\ud83d\ude00 \ud83d \\ud83d \uDE00\ud83d\ud83d\ude00""#)
            .unwrap();
        assert_eq!(read, "😀 \u{fffd} \\ud83d \u{fffd}\u{fffd}😀");
    }
}
