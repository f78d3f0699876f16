//! Text on which a grammar's scanner would end the process. Each keeps its open strings, blocks or
//! here-documents in one kilobyte, and three of them do not fail gently when that is full.

use std::collections::HashSet;

const SCANNER_BYTES: usize = 1000;

pub fn python(text: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    // Two bytes for each open block, and up to 255 for strings.
    let most = (SCANNER_BYTES - 255) / 2;
    text.lines()
        .map(indent)
        .filter(|&width| width > most / 8)
        .collect::<HashSet<_>>()
        .len()
        > most - most / 8
}

pub fn kotlin(text: &str) -> bool {
    interpolation_depth(text, b'$') > SCANNER_BYTES / 10
}

pub fn ruby(text: &str) -> bool {
    let terminator_bytes = |after: &str| {
        let word = after.trim_start_matches(['~', '-']);
        match word.chars().next() {
            Some(quote @ ('"' | '\'' | '`')) => word[1..].find(quote).unwrap_or(word.len()),
            _ => word
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(word.len()),
        }
    };
    let opened_on = |line: &str| {
        line.split("<<")
            .skip(1)
            .map(terminator_bytes)
            .filter(|&it| it > 0)
            .map(|it| it + 4)
            .sum()
    };
    let widest: usize = text.lines().map(opened_on).max().unwrap_or_default();
    widest > 250 || (interpolation_depth(text, b'#') + 1) * (widest + 5) > SCANNER_BYTES
}

/// How deeply `${ }` nests, with `sign` in place of the dollar.
fn interpolation_depth(text: &str, sign: u8) -> usize {
    let (bytes, mut open, mut depth, mut deepest) = (text.as_bytes(), Vec::new(), 0, 0);
    for at in memchr::memchr2_iter(b'{', b'}', bytes) {
        if bytes[at] == b'{' {
            open.push(at > 0 && bytes[at - 1] == sign);
            depth += usize::from(open[open.len() - 1]);
            deepest = deepest.max(depth);
        } else {
            depth -= usize::from(open.pop() == Some(true));
        }
    }
    deepest
}
