//! The lines of a file that hold a name, and what their text alone says about them.

use crate::links::FileFacts;

const COMMENT_STARTS: [&str; 5] = ["//", "/*", "* ", "# ", "-- "];
/// In a template, a line that starts as a comment does is a heading or an item.
const TEMPLATE_MARKS: [&str; 3] = ["{{", "{%", "<%"];

/// Whether the line is part of a symbol of that name. A key of a settings file may well be a
/// reference.
pub fn defines_on(facts: &FileFacts, name: &str, line: u32, written: &str) -> bool {
    let is_annotation =
        written.trim_start().starts_with(['@', '#', '[']) && !written.contains(&format!("{name}("));
    let mut namesakes = facts
        .symbols
        .iter()
        .filter(|it| it.name() == name && !it.kind.is_outline());
    !is_annotation && namesakes.any(|it| (it.first_line..=it.last_line).contains(&line))
}

/// In a string, or written as one of Ruby's or Elixir's symbols.
pub fn is_quoted(name: &str, line: &str) -> bool {
    line.match_indices(name).any(|(at, _)| {
        let before = &line[..at];
        let is_symbol = before.ends_with(':') && !before.ends_with("::");
        let is_module_path = before.ends_with('/');
        (is_symbol || is_inside_quotes(before)) && !is_module_path
    })
}

/// A plain word that stands only in the midst of quoted sentences.
pub fn is_only_prose(name: &str, line: &str) -> bool {
    let ends_in_a_word = |text: &str| {
        text.strip_suffix(' ')
            .is_some_and(|it| it.ends_with(char::is_alphabetic))
    };
    let starts_with_a_word = |text: &str| {
        text.strip_prefix(' ')
            .is_some_and(|it| it.starts_with(char::is_alphabetic))
    };
    crate::text::is_plain_word(name)
        && line.match_indices(name).all(|(at, _)| {
            let (before, after) = (&line[..at], &line[at + name.len()..]);
            is_inside_quotes(before)
                && !after.starts_with('(')
                && (ends_in_a_word(before) || starts_with_a_word(after))
        })
}

fn is_inside_quotes(before: &str) -> bool {
    let mut quotes = ['"', '\''].into_iter();
    quotes.any(|quote| before.matches(quote).count() % 2 == 1)
}

/// As in `Item(price=price)`.
pub fn is_a_label(name: &str, line: &str) -> bool {
    let mut ends = line
        .match_indices(name)
        .map(|(at, _)| &line[at + name.len()..]);
    ends.any(|rest| rest.starts_with('=') && !rest.starts_with("=="))
}

/// As a whole word, and outside comments. Each with its number.
pub fn lines_holding<'t>(name: &str, text: &'t str) -> Vec<(u32, &'t str)> {
    let bytes = text.as_bytes();
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let mut lines: Vec<(u32, &str)> = Vec::new();
    let mut number = 1;
    let mut counted = 0;
    for at in memchr::memmem::find_iter(bytes, name) {
        if at < counted
            || (text[..at].ends_with(is_part) && name.starts_with(is_part))
            || text[at + name.len()..].starts_with(is_part)
        {
            continue;
        }
        let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |it| it + 1);
        let end = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |it| at + it);
        number += memchr::memchr_iter(b'\n', &bytes[counted..at]).count() as u32;
        counted = end;
        let line = &text[start..end];
        let is_comment = COMMENT_STARTS
            .iter()
            .any(|it| line.trim_start().starts_with(it));
        if !is_comment || TEMPLATE_MARKS.iter().any(|it| line.contains(it)) {
            lines.push((number, line));
        }
    }
    lines
}
