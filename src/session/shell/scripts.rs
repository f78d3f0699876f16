//! What a Python, JavaScript or Ruby script in a command does with the files that it names by a
//! literal, directly or through a variable.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::effect::{MAX_FILES_PER_PROGRAM, ShellEffect};
use super::words::ShellWord;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"([A-Za-z_][A-Za-z0-9_]*) *= *(?:(?:pathlib\.)?Path\()?["']([^"'\n]+)["']"#)
});
/// Captures a function, its file and any mode; or else a file and the method called on it.
static ACCESS: LazyLock<Regex> = LazyLock::new(|| {
    let file = r#"["'][^"'\n]+["']|[A-Za-z_][A-Za-z0-9_]*"#;
    let function = r"open|(?:read|write|append)File(?:Sync)?|File\.(?:read|write)";
    let mode = r#", *(?:mode *= *)?["']([a-z+]{1,3})["']"#;
    let method = "(?:read|write)_(?:text|bytes)";
    regex(&format!(
        r"({function})\( *({file}) *(?:{mode})?|({file})\)?\.({method})\("
    ))
});

pub fn effects_of(script: &str) -> Vec<ShellEffect> {
    // It spares compiling the patterns.
    if script.is_empty() {
        return Vec::new();
    }
    let mut effects: Vec<ShellEffect> = ACCESS
        .captures_iter(script)
        .take(MAX_FILES_PER_PROGRAM)
        .filter_map(|access| effect_of(&access, script))
        .collect();
    effects.push(ShellEffect::Unknown(possible_paths(script)));
    effects
}

/// A script often hands its files to a function of its own.
fn possible_paths(script: &str) -> Vec<ShellWord> {
    let is_like_a_path = |text: &&str| {
        text.contains(['.', '/']) && !text.contains(['\n', '(', ',', '=']) && !text.starts_with(' ')
    };
    let quoted = script.split(['"', '\'']).filter(is_like_a_path);
    quoted.map(ShellWord::literal).collect()
}

fn effect_of(access: &Captures, script: &str) -> Option<ShellEffect> {
    let verb = access.get(1).or(access.get(5))?.as_str();
    let file = access.get(2).or(access.get(4))?.as_str();
    let mode = access.get(3).map_or("", |mode| mode.as_str());
    let opens_to_write = verb == "open" && mode.contains(['w', 'a', 'x', '+']);
    let files = vec![file_named(file, script)?];
    if opens_to_write || verb.contains("write") || verb.contains("append") {
        Some(ShellEffect::Changes(files))
    } else {
        Some(ShellEffect::Shows(files, None))
    }
}

/// `written` is a literal with its quotes, or a variable.
fn file_named(written: &str, script: &str) -> Option<ShellWord> {
    if let Some(quoted) = written.strip_prefix(['"', '\'']) {
        return Some(ShellWord::literal(&quoted[..quoted.len() - 1]));
    }
    let assignment = ASSIGNMENT
        .captures_iter(script)
        .find(|found| &found[1] == written)?;
    Some(ShellWord::literal(&assignment[2]))
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a test runs every pattern")
}
