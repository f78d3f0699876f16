//! Text on which a grammar's scanner would end the process. Each keeps its open strings, blocks or
//! here-documents in one kilobyte, and three of them do not fail gently when that is full.

use std::collections::HashSet;

const SCANNER_BYTES: usize = 1000;

pub fn python(text: &str) -> bool {
    // Two bytes for each open block, and up to 255 for strings.
    let most = (SCANNER_BYTES - 255) / 2;
    let deep_indents: HashSet<usize> = text
        .lines()
        .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len())
        .filter(|&width| width > most / 8)
        .collect();
    deep_indents.len() > most - most / 8
}

pub fn kotlin(text: &str) -> bool {
    interpolation_depth(text, b'$') > SCANNER_BYTES / 10
}

pub fn ruby(text: &str) -> bool {
    let widest = text.lines().map(heredoc_bytes).max().unwrap_or_default();
    widest > 250 || (interpolation_depth(text, b'#') + 1) * (widest + 5) > SCANNER_BYTES
}

/// What the scanner keeps for the here-documents that a line opens.
fn heredoc_bytes(line: &str) -> usize {
    let terminators = line.split("<<").skip(1).map(terminator_bytes);
    terminators.filter(|&it| it > 0).map(|it| it + 4).sum()
}

fn terminator_bytes(after_opener: &str) -> usize {
    let word = after_opener.trim_start_matches(['~', '-']);
    let length = match word.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => word[1..].find(quote),
        _ => word.find(|c: char| !c.is_alphanumeric() && c != '_'),
    };
    length.unwrap_or(word.len())
}

/// How deeply `${ }` nests, with `sign` in place of the dollar.
fn interpolation_depth(text: &str, sign: u8) -> usize {
    let bytes = text.as_bytes();
    let mut open = Vec::new();
    let mut depth = 0;
    let mut deepest = 0;
    for at in memchr::memchr2_iter(b'{', b'}', bytes) {
        if bytes[at] == b'{' {
            let interpolates = at > 0 && bytes[at - 1] == sign;
            open.push(interpolates);
            depth += usize::from(interpolates);
            deepest = deepest.max(depth);
        } else {
            depth -= usize::from(open.pop() == Some(true));
        }
    }
    deepest
}
