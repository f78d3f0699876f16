//! Expands shell words as far as the command's own text allows: quotes, escapes, variables, braces
//! and globs.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use globset::Glob;
use tree_sitter::Node;

/// Bounds what braces, loops and globs may multiply into.
const MAX_EXPANSIONS: usize = 64;
const MAX_LISTED_ENTRIES: usize = 5000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    pub text: String,
    pub is_glob: bool,
    /// Part of it is only known when the command runs.
    is_partial: bool,
}

impl Word {
    pub fn literal(text: &str) -> Word {
        Word {
            text: text.to_owned(),
            ..Word::default()
        }
    }

    pub fn known(&self) -> Option<&str> {
        (!self.is_partial).then_some(&self.text)
    }
}

pub fn expand(node: Node, text: &str, variables: &HashMap<String, Vec<Word>>) -> Vec<Word> {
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
    variables: &HashMap<String, Vec<Word>>,
    depth: usize,
) -> Vec<Word> {
    let written = &text[node.byte_range()];
    let unknown = || {
        vec![Word {
            is_partial: true,
            ..Word::default()
        }]
    };
    match node.kind() {
        "word" | "number" => {
            vec![Word {
                text: unescaped(written, |_| true),
                is_glob: written.contains(['*', '?', '[']),
                is_partial: written.starts_with('~'),
            }]
        }
        "raw_string" => vec![Word::literal(written.trim_matches('\''))],
        "simple_expansion" | "expansion" => variables
            .get(written.trim_matches(['$', '{', '}']))
            .cloned()
            .unwrap_or_else(unknown),
        "command_name" | "concatenation" | "string" if depth < 4 => {
            let quote = usize::from(node.kind() == "string");
            let between = |from, to| {
                vec![Word::literal(&unescaped(
                    text.get(from..to).unwrap_or_default(),
                    |c| "\"\\$`".contains(c),
                ))]
            };
            let (mut words, mut done) = (vec![Word::default()], node.start_byte() + quote);
            for part in node
                .named_children(&mut node.walk())
                .filter(|part| part.kind() != "string_content")
            {
                words = joined(
                    &joined(&words, &between(done, part.start_byte())),
                    &pieces(part, text, variables, depth + 1),
                );
                done = part.end_byte();
            }
            joined(
                &words,
                &between(done, node.end_byte().saturating_sub(quote)),
            )
        }
        _ => unknown(),
    }
}

fn joined(starts: &[Word], ends: &[Word]) -> Vec<Word> {
    let join = |start: &Word, end: &Word| Word {
        text: [start.text.as_str(), &end.text].concat(),
        is_glob: start.is_glob || end.is_glob,
        is_partial: start.is_partial || end.is_partial,
    };
    let all = starts
        .iter()
        .flat_map(|start| ends.iter().map(move |end| join(start, end)));
    // A variable that is doubled again and again must not fill the memory.
    all.take(MAX_EXPANSIONS)
        .filter(|word| word.text.len() <= super::MAX_COMMAND_BYTES / 4)
        .collect()
}

fn unescaped(written: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let mut chars = written.chars().peekable();
    std::iter::from_fn(|| {
        chars.next().map(|c| {
            if c == '\\' {
                chars.next_if(|&next| is_escapable(next)).unwrap_or(c)
            } else {
                c
            }
        })
    })
    .collect()
}

/// `a.{x,y}` is `a.x` and `a.y`.
fn with_braces_expanded(word: Word) -> Vec<Word> {
    let parts = word
        .text
        .split_once('{')
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match parts.filter(|(_, (choices, _))| choices.contains(',')) {
        Some((before, (choices, after))) => choices
            .split(',')
            .map(|choice| Word {
                text: [before, choice, after].concat(),
                ..word.clone()
            })
            .collect(),
        None => vec![word],
    }
}

/// The paths that an absolute pattern matches, one folder level at a time, as a shell does it.
pub fn files_matching(pattern: &Path) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in pattern.iter() {
        let matcher = part
            .to_str()
            .filter(|part| part.contains(['*', '?', '[']))
            .and_then(|part| Glob::new(part).ok());
        let Some(matcher) = matcher.map(|glob| glob.compile_matcher()) else {
            found.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let entries = found
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .take(MAX_LISTED_ENTRIES)
            .flatten();
        let is_match = |entry: &fs::DirEntry| {
            matcher.is_match(entry.file_name())
                && !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        found = entries
            .filter(is_match)
            .map(|entry| entry.path())
            .take(MAX_EXPANSIONS)
            .collect();
    }
    found.retain(|path| path.exists());
    found.sort();
    found
}
