//! What Objective-C needs beyond C.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::macros;
use crate::lang::grammar::blanked;

/// Its headers end in `.h` too, and MATLAB's files in `.m`.
pub fn is_objective_c(text: &str) -> bool {
    let starts = [
        "#import",
        "@import ",
        "@interface ",
        "@implementation ",
        "@protocol ",
    ];
    let mut lines = text.lines();
    lines.any(|line| starts.iter().any(|start| line.starts_with(start)))
}

pub fn setter_of_property(name: &str) -> Vec<String> {
    match name.strip_prefix("set") {
        Some(rest) if rest.starts_with(|c: char| c.is_ascii_uppercase()) => {
            vec![rest[..1].to_ascii_lowercase() + &rest[1..]]
        }
        _ => vec![
            format!("set{}", crate::text::pascal_case(name)),
            format!("_{name}"),
        ],
    }
}

/// The grammar loses its place at a directive among methods, and does not know Foundation's enums.
pub fn without_macros(text: &str) -> Option<String> {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ \t]*#[ \t]*(?:if|el|endif|pragma)(?:.*\\\r?\n)*.*")
            .expect("a valid pattern")
    });
    static ENUM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(typedef +(?:NS|CF)_(?:\w+_)?(?:ENUM|OPTIONS) *\([\w ]+,) *(\w+) *\)")
            .expect("a valid pattern")
    });
    let plain = ENUM.replace_all(text, |found: &Captures| {
        let head = format!("{:1$}", "enum", found[1].len());
        let name = &found[0][found[1].len()..found[0].len() - 1];
        format!("{head}{name} ")
    });
    let mut marks = macros::launches_and_regions(text);
    marks.extend(DIRECTIVE.find_iter(text).map(|it| it.range()));
    blanked(&plain, marks).or_else(|| Some(plain.into_owned()))
}
