//! Any text may be in a source file. Its symbols must lie in it, and it must read the same every
//! time. The first line of the input is the file's path, which picks the language and a framework's
//! conventions.
#![no_main]

use std::ops::Range;

use coldstart::fuzzing::{Language, RepoPath};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let Some((path, text)) = input.split_once('\n') else {
        return;
    };
    let Some(path) = RepoPath::new(path) else {
        return;
    };
    let Some(language) = Language::of(&path, text) else {
        return;
    };
    check_facts(language, &path, text);
    assert_eq!(
        prints(language, &path, text),
        prints(language, &path, text),
        "two runs differ"
    );
});

fn check_facts(language: Language, path: &RepoPath, text: &str) {
    let facts = language.facts(path, text);
    assert_eq!(facts, language.facts(path, text), "two runs differ");
    let line_count = text.lines().count().max(1) as u32;
    for symbol in facts.unwrap_or_default().symbols {
        assert!(lies_in(text, &symbol.bytes), "bytes: {symbol:?}");
        assert!(lies_in(text, &symbol.header), "header: {symbol:?}");
        assert!(
            text.is_char_boundary(symbol.name_end as usize),
            "name: {symbol:?}"
        );
        assert!(
            (1..=symbol.last_line).contains(&symbol.first_line),
            "first line: {symbol:?}"
        );
        assert!(symbol.last_line <= line_count, "last line: {symbol:?}");
    }
}

fn lies_in(text: &str, bytes: &Range<u32>) -> bool {
    text.get(bytes.start as usize..bytes.end as usize).is_some()
}

/// The fingerprint of the file, then that of each symbol.
fn prints(language: Language, path: &RepoPath, text: &str) -> Vec<String> {
    let Some(prints) = language.fingerprints(path, text) else {
        return Vec::new();
    };
    let mut all = vec![prints.file.clone().unwrap_or_default()];
    for name in prints.names() {
        all.push(format!("{name} {}", prints.get(name).unwrap().print));
    }
    all
}
