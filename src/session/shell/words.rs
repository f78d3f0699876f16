//! Expands shell words as far as the command's own text allows: quotes, escapes, variables, braces
//! and globs.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use tree_sitter::Node;

/// Bounds what braces, loops and globs may multiply into.
const MAX_EXPANSIONS: usize = 64;
/// A variable that is doubled again and again must not fill the memory.
const MAX_WORD_BYTES: usize = 64 << 10;
const MAX_LISTED_ENTRIES: usize = 5000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ShellWord {
    pub text: String,
    pub is_glob: bool,
    /// Part of it is only known when the command runs.
    is_partial: bool,
}

impl ShellWord {
    pub fn literal(text: &str) -> ShellWord {
        ShellWord {
            text: text.to_owned(),
            ..ShellWord::default()
        }
    }

    fn unknown() -> ShellWord {
        ShellWord {
            is_partial: true,
            ..ShellWord::default()
        }
    }

    fn followed_by(&self, end: &ShellWord) -> ShellWord {
        ShellWord {
            text: [self.text.as_str(), &end.text].concat(),
            is_glob: self.is_glob || end.is_glob,
            is_partial: self.is_partial || end.is_partial,
        }
    }

    pub fn known(&self) -> Option<&str> {
        (!self.is_partial).then_some(&self.text)
    }
}

pub fn expand(
    node: Node,
    text: &str,
    variables: &HashMap<String, Vec<ShellWord>>,
) -> Vec<ShellWord> {
    let written = &text[node.byte_range()];
    let is_bare = !written.contains(['"', '\'', '\\']);
    let words = pieces(node, text, variables, 0);
    if is_bare {
        words
            .into_iter()
            .flat_map(with_braces_expanded)
            .take(MAX_EXPANSIONS)
            .collect()
    } else {
        words
    }
}

fn pieces(
    node: Node,
    text: &str,
    variables: &HashMap<String, Vec<ShellWord>>,
    depth: usize,
) -> Vec<ShellWord> {
    let written = &text[node.byte_range()];
    match node.kind() {
        "word" | "number" => {
            vec![ShellWord {
                text: unescaped(written, |_| true),
                is_glob: written.contains(['*', '?', '[']),
                is_partial: written.starts_with('~'),
            }]
        }
        "raw_string" => vec![ShellWord::literal(written.trim_matches('\''))],
        "simple_expansion" | "expansion" => {
            match variables.get(written.trim_matches(['$', '{', '}'])) {
                Some(words) => words.clone(),
                None => vec![ShellWord::unknown()],
            }
        }
        "command_name" | "concatenation" | "string" if depth < 4 => {
            let quote = usize::from(node.kind() == "string");
            let mut words = vec![ShellWord::default()];
            let mut done = node.start_byte() + quote;
            for part in node.named_children(&mut node.walk()) {
                if part.kind() == "string_content" {
                    continue;
                }
                words = joined(&words, &[quoted_text(text, done, part.start_byte())]);
                words = joined(&words, &pieces(part, text, variables, depth + 1));
                done = part.end_byte();
            }
            let end = node.end_byte().saturating_sub(quote);
            joined(&words, &[quoted_text(text, done, end)])
        }
        _ => vec![ShellWord::unknown()],
    }
}

/// A stretch of `text` as it reads between double quotes.
fn quoted_text(text: &str, start: usize, end: usize) -> ShellWord {
    let written = text.get(start..end).unwrap_or_default();
    ShellWord::literal(&unescaped(written, |c| "\"\\$`".contains(c)))
}

/// Each start with each end.
fn joined(starts: &[ShellWord], ends: &[ShellWord]) -> Vec<ShellWord> {
    starts
        .iter()
        .flat_map(|start| ends.iter().map(|end| start.followed_by(end)))
        .take(MAX_EXPANSIONS)
        .filter(|word| word.text.len() <= MAX_WORD_BYTES)
        .collect()
}

fn unescaped(written: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let mut plain = String::new();
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\\'
            && let Some(escaped) = chars.next_if(|&next| is_escapable(next))
        {
            plain.push(escaped);
        } else {
            plain.push(c);
        }
    }
    plain
}

/// `a.{x,y}` is `a.x` and `a.y`.
fn with_braces_expanded(word: ShellWord) -> Vec<ShellWord> {
    if let Some((before, rest)) = word.text.split_once('{')
        && let Some((choices, after)) = rest.split_once('}')
        && choices.contains(',')
    {
        let words = choices.split(',').map(|choice| ShellWord {
            text: [before, choice, after].concat(),
            ..word
        });
        return words.collect();
    }
    vec![word]
}

/// The paths that an absolute pattern matches, one folder level at a time, as a shell does it.
pub fn files_matching(pattern: &Path) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in pattern.iter() {
        if let Some(glob) = glob_in(part) {
            found = entries_matching(&found, &glob);
        } else {
            for path in &mut found {
                path.push(part);
            }
        }
    }
    found.retain(|path| path.exists());
    found.sort();
    found
}

fn glob_in(part: &OsStr) -> Option<GlobMatcher> {
    let part = part.to_str()?;
    if !part.contains(['*', '?', '[']) {
        return None;
    }
    Some(Glob::new(part).ok()?.compile_matcher())
}

fn entries_matching(folders: &[PathBuf], glob: &GlobMatcher) -> Vec<PathBuf> {
    let listings = folders
        .iter()
        .filter_map(|folder| fs::read_dir(folder).ok());
    let entries = listings.flatten().take(MAX_LISTED_ENTRIES);
    let mut matching = Vec::new();
    for entry in entries.filter_map(Result::ok) {
        let name = entry.file_name();
        if glob.is_match(&name) && !name.as_encoded_bytes().starts_with(b".") {
            matching.push(entry.path());
            if matching.len() == MAX_EXPANSIONS {
                break;
            }
        }
    }
    matching
}
