//! JSON as it really arrives. People may add comments and trailing commas, and nothing looser.

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseError;
use regex::Regex;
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

/// Reads JSON that a program wrote. JavaScript leaves half of a surrogate pair where it cuts a text;
/// such a text loses its surrogates rather than the whole value being refused.
pub fn parse_emitted_json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|error| {
        let surrogate = (error.is_syntax() && (text.contains("\\ud") || text.contains("\\uD")))
            .then(|| Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}"));
        surrogate
            .and_then(Result::ok)
            .map_or(Err(error), |surrogate| serde_json::from_str(&surrogate.replace_all(text, r"\ufffd")))
    })
}
