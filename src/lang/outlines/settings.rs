//! The keys of YAML, TOML and environment files. Values are never part of an outline.

use super::{Kind, OutlineBuilder, Symbol, lines};
use crate::lang::unquoted;

const YAML_DEPTH: usize = 3;

pub fn yaml(text: &str) -> Vec<Symbol> {
    let mut outline = OutlineBuilder::new(text);
    // Lines indented further than this belong to a value, or to an item of a list.
    let mut opaque_beyond = usize::MAX;
    let mut content_end = 0;
    for (byte, line) in lines(text) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        // A comment above a key is not part of the key before it.
        let before = content_end;
        if !content.is_empty() && (indent > opaque_beyond || !content.starts_with('#')) {
            content_end = byte + line.len();
        }
        if content.is_empty() || indent > opaque_beyond || content.starts_with(['#', '{']) {
            continue;
        }
        opaque_beyond = usize::MAX;
        if line.starts_with("---") {
            outline.end(0, before);
        } else if content.starts_with("- ") || content == "-" {
            outline.end(indent + 1, before);
            opaque_beyond = indent;
        } else if let Some((key, value)) = content
            .split_once(": ")
            .or(content.strip_suffix(':').map(|key| (key, "")))
        {
            outline.end(indent, before);
            outline.start(indent, unquoted(key), Kind::Key, byte);
            let has_value = !value.trim_start().starts_with(['#', '&', '!']) && !value.is_empty();
            if has_value || outline.depth() == YAML_DEPTH {
                opaque_beyond = indent;
            }
        }
    }
    outline.finish()
}

pub fn toml(text: &str) -> Vec<Symbol> {
    let mut outline = OutlineBuilder::new(text);
    let mut is_in_string = false;
    let mut open_brackets = 0;
    let mut key_level = 0;
    for (byte, line) in lines(text) {
        let content = line.trim_start();
        if !is_in_string && open_brackets == 0 && !content.starts_with('#') {
            if let Some((name, _)) = content
                .strip_prefix('[')
                .and_then(|rest| rest.trim_start_matches('[').split_once(']'))
            {
                outline.start(0, &plain_key(name), Kind::Table, byte);
                key_level = 1;
            } else if let Some((key, _)) = content.split_once('=') {
                outline.start(key_level, &plain_key(key), Kind::Key, byte);
            }
        }
        if (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1 {
            is_in_string = !is_in_string;
        } else if !is_in_string {
            open_brackets = (open_brackets + bracket_balance(line)).max(0);
        }
    }
    outline.finish()
}

/// A dotted key without its quotes and blanks.
fn plain_key(key: &str) -> String {
    let parts: Vec<&str> = key.split('.').map(|part| unquoted(part.trim())).collect();
    parts.join(".")
}

/// How many more brackets a line opens than it closes, outside strings and comments.
fn bracket_balance(line: &str) -> i32 {
    let mut balance = 0;
    let mut quote = None;
    let mut characters = line.chars();
    while let Some(c) = characters.next() {
        match (c, quote) {
            ('\\', Some('"')) => {
                characters.next();
            }
            (_, Some(open)) if c == open => quote = None,
            (_, Some(_)) => {}
            ('"' | '\'', _) => quote = Some(c),
            ('#', _) => break,
            ('[' | '{', _) => balance += 1,
            (']' | '}', _) => balance -= 1,
            _ => {}
        }
    }
    balance
}

pub fn environment(text: &str) -> Vec<Symbol> {
    let mut outline = OutlineBuilder::new(text);
    // The lines of a quoted value may look like keys.
    let mut open_quote = None;
    for (byte, line) in lines(text) {
        if let Some(quote) = open_quote {
            open_quote = (!line.contains(quote)).then_some(quote);
        } else if let Some((name, value)) = line
            .trim_start()
            .trim_start_matches("export ")
            .split_once('=')
            && name
                .trim_end()
                .chars()
                .all(|c| c.is_alphanumeric() || "_.-".contains(c))
        {
            outline.start(0, name, Kind::Key, byte);
            open_quote = ['"', '\'']
                .into_iter()
                .find(|&it| value.starts_with(it) && value.matches(it).count() == 1);
        }
        if open_quote.is_none() {
            outline.end(0, byte + line.len());
        }
    }
    outline.finish()
}
