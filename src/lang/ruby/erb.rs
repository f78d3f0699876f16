//! The Ruby in an ERB template.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::grammar::blanked;

/// The template with all but its code blanked out, and a semicolon where each tag closes.
pub fn code(text: &str) -> Option<String> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)<%(?:%|#.*?%>|[ \t]*#[^\n]*?%>|[=-]*(.*?)-?%>)").expect("a valid pattern")
    });
    let mut masked = blanked(text, std::iter::once(0..text.len()))?.into_bytes();
    for code in TAG.captures_iter(text).filter_map(|found| found.get(1)) {
        masked[code.range()].copy_from_slice(code.as_str().as_bytes());
        masked[code.end()] = b';';
    }
    String::from_utf8(masked).ok()
}
