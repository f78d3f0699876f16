//! Rules about the source itself, which the compiler does not hold.

use std::fs;
use std::path::Path;

/// From the top down. A module imports only from the layers after its own.
const LAYERS: [&[&str]; 14] = [
    &["cli", "fuzzing"],
    &["mcp", "keeper"],
    &["setup"],
    &["clients"],
    &["session"],
    &["answers"],
    &["notebook"],
    &["rank", "links"],
    &["history"],
    &["index"],
    &["store"],
    &["lang"],
    &["repo"],
    &["text"],
];

/// Each Rust file below `folder`, as its path from there and its text.
fn sources(folder: &str) -> Vec<(String, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut files = Vec::new();
    let mut folders = vec![top.clone()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path
                    .strip_prefix(&top)
                    .unwrap()
                    .to_string_lossy()
                    .replace('\\', "/");
                files.push((name, fs::read_to_string(path).unwrap()));
            }
        }
    }
    files
}

fn modules() -> impl Iterator<Item = (String, String)> {
    sources("src")
        .into_iter()
        .filter(|(path, _)| path != "lib.rs" && path != "main.rs")
}

fn first_word(text: &str) -> &str {
    text.trim_start()
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .unwrap()
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The modules named after `crate::`, alone or in a group.
fn imports(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in text.split("crate::").skip(1) {
        names.push(first_word(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(first_word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| layer(name).is_some());
    names
}

#[test]
fn imports_are_read_from_groups_too() {
    assert_eq!(
        imports("use crate::{cli::{a, lang}, repo};\ncrate::text::clip(a, index)"),
        ["cli", "repo", "text"]
    );
}

#[test]
fn a_module_imports_only_from_layers_below_it() {
    for (path, text) in modules() {
        let own = first_word(&path);
        assert!(layer(own).is_some(), "give src/{own} a place in LAYERS");
        for import in imports(&text) {
            assert!(
                import == own || layer(import) > layer(own),
                "src/{path} imports {import}, which is not below it"
            );
        }
    }
}

/// A tree-sitter cursor is `cursor` or part of a longer name; the product is a word, a string or a
/// folder.
fn names_a_client(line: &str) -> bool {
    let lowercase = line.to_lowercase();
    let mut words = line.split(|c: char| !c.is_alphanumeric());
    [
        "claude",
        "codex",
        "copilot",
        "gemini",
        "opencode",
        "\"cursor\"",
        ".cursor/",
    ]
    .iter()
    .any(|name| lowercase.contains(name))
        || (words.any(|word| word == "Cursor") && !line.contains("io::Cursor"))
}

/// The adapters' folders and their list may, and so may the command line, for its help's examples.
fn may_name_a_client(path: &str) -> bool {
    match path.strip_prefix("clients/") {
        Some(inner) => inner == "mod.rs" || inner.contains('/'),
        None => path.starts_with("cli/"),
    }
}

#[test]
fn no_client_is_named_outside_its_adapter() {
    for (path, text) in modules().filter(|(path, _)| !may_name_a_client(path)) {
        assert_eq!(
            text.lines().find(|line| names_a_client(line)),
            None,
            "src/{path}"
        );
    }
}

#[test]
fn every_file_opens_with_why_it_exists() {
    for folder in ["src", "tests/it"] {
        for (path, text) in sources(folder) {
            assert!(
                text.starts_with("//! "),
                "{folder}/{path} needs an opening `//!` comment"
            );
        }
    }
}
