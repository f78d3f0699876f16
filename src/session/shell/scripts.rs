//! The files named in text that a command hands to another program: a patch, or an inline script.

use std::sync::LazyLock;

use regex::Regex;

use super::programs::ShellEffect;
use super::words::Word;

/// The files that a patch in the `*** Begin Patch` format leaves with new content.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    let header = |line| {
        ["*** Update File:", "*** Add File:", "*** Move to:"]
            .iter()
            .find_map(|start| str::strip_prefix(line, start))
    };
    patch.lines().filter_map(header).map(str::trim)
}

/// What a Python, JavaScript or Ruby script does with the files that it names by a literal,
/// directly or through a variable.
pub fn deeds(script: &str) -> Vec<ShellEffect> {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"([A-Za-z_][A-Za-z0-9_]*) *= *(?:(?:pathlib\.)?Path\()?["']([^"'\n]+)["']"#)
    });
    static ACCESS: LazyLock<Regex> = LazyLock::new(|| {
        let file = r#"["'][^"'\n]+["']|[A-Za-z_][A-Za-z0-9_]*"#;
        let function = format!(
            r#"(open|(?:read|write|append)File(?:Sync)?|File\.(?:read|write))\( *({file}) *(?:, *(?:mode *= *)?["']([a-z+]{{1,3}})["'])?"#
        );
        regex(&format!(
            r"{function}|({file})\)?\.((?:read|write)_(?:text|bytes))\("
        ))
    });
    let file_named = |written: &str| match written.strip_prefix(['"', '\'']) {
        Some(quoted) => Some(Word::literal(&quoted[..quoted.len() - 1])),
        None => ASSIGNMENT
            .captures_iter(script)
            .find(|found| &found[1] == written)
            .map(|found| Word::literal(&found[2])),
    };
    let deed = |found: regex::Captures| {
        let (verb, file) = (
            found.get(1).or(found.get(5))?.as_str(),
            found.get(2).or(found.get(4))?.as_str(),
        );
        let opens_to_write = verb == "open"
            && found
                .get(3)
                .is_some_and(|mode| mode.as_str().contains(['w', 'a', 'x', '+']));
        let files = vec![file_named(file)?];
        Some(
            if opens_to_write || verb.contains("write") || verb.contains("append") {
                ShellEffect::Changes(files)
            } else {
                ShellEffect::Shows(files, None)
            },
        )
    };
    if script.is_empty() {
        Vec::new()
    } else {
        ACCESS
            .captures_iter(script)
            .take(super::MAX_FILES_PER_PROGRAM)
            .filter_map(deed)
            .collect()
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a test runs every pattern")
}
