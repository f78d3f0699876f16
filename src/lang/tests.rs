//! Each language is tested in one way: a small source beside its queries, and the facts it must
//! give as text.

use std::fs;

use super::*;
use crate::repo::testing::path;

/// Each `sample.EXTENSION.txt` in a language's folder, as a file name and its text.
pub fn samples() -> Vec<(RepoPath, String)> {
    let mut samples = Vec::new();
    for folder in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/lang")).unwrap() {
        let Ok(files) = fs::read_dir(folder.unwrap().path()) else {
            continue;
        };
        for file in files.flatten() {
            if let Some(name) = file.file_name().to_string_lossy().strip_suffix(".txt") {
                samples.push((path(name), fs::read_to_string(file.path()).unwrap()));
            }
        }
    }
    samples
}

fn facts_of(file: &RepoPath, source: &str) -> Option<Facts> {
    Language::of(file, source).unwrap().facts(file, source)
}

fn describe(file: &RepoPath, source: &str) -> String {
    let facts = facts_of(file, source).unwrap();
    let mut lines = Vec::new();
    for package in &facts.packages {
        lines.push(format!("package {package}"));
    }
    for symbol in &facts.symbols {
        lines.push(describe_symbol(symbol, source));
    }
    for it in &facts.bases {
        lines.push(format!("base {} < {}", it.of, it.base));
    }
    for it in &facts.variables {
        lines.push(format!("holder {} = {}", it.qualified, it.value));
    }
    for it in &facts.imports {
        let members = it.members.join(".");
        lines.push(format!(
            "import {:?} {members:?} as {:?} by {:?}",
            it.module, it.binds, it.by
        ));
    }
    let mut mentions = Vec::new();
    for call in &facts.calls {
        let written = match &call.on {
            Some(on) => format!("{on} .{}", call.name),
            None => call.name.clone(),
        };
        if call.usage == Usage::Mention {
            mentions.push(written);
        } else {
            let scope = facts.scope_of(call);
            lines.push(format!(
                "{:?} L{} {written} in {scope:?}",
                call.usage, call.line
            ));
        }
    }
    for it in &facts.handovers {
        lines.push(format!(
            "handover L{} {:?} to {}",
            it.line,
            it.what,
            it.to.name()
        ));
    }
    for it in &facts.triggers {
        lines.push(format!("trigger L{} {}", it.line, it.of.name()));
    }
    lines.push(format!("mentions: {}", mentions.join(", ")));
    lines.join("\n")
}

fn describe_symbol(symbol: &Symbol, source: &str) -> String {
    let mut line = format!(
        "{} {} {}",
        symbol.kind.name(),
        symbol.qualified,
        symbol.lines()
    );
    if symbol.is_private {
        line += " private";
    }
    if !symbol.has_body {
        line += " declared";
    }
    line += &format!(" `{}`", symbol.header_in(source));
    if let Some(value) = &symbol.returns {
        line += &format!(" gives {value}");
    }
    line
}

fn family_of(file: &str, text: &str) -> Option<&'static str> {
    Some(Language::of(&path(file), text)?.grammar()?.family)
}

fn prints_of(file: &RepoPath, source: &str) -> Fingerprints {
    let language = Language::of(file, source).unwrap();
    language.fingerprints(file, source).unwrap()
}

fn print_of<'a>(symbol: &Symbol, prints: &'a Fingerprints) -> Option<&'a str> {
    Some(&prints.get(&symbol.qualified)?.print)
}

#[test]
fn each_sample_gives_its_facts() {
    for (file, source) in samples() {
        insta::assert_snapshot!(file.extension(), describe(&file, &source), file.as_str());
    }
}

#[test]
fn each_language_with_symbols_has_a_sample() {
    let covered: Vec<_> = samples()
        .iter()
        .map(|(file, source)| Language::of(file, source).unwrap())
        .collect();
    for (number, (keys, _)) in LANGUAGES.iter().enumerate() {
        let language = Language(number as u8);
        assert!(
            covered.contains(&language) || !language.has_symbols(),
            "{keys}"
        );
    }
}

#[test]
fn a_name_or_a_first_line_tells_the_language() {
    assert_eq!(
        family_of("bin/deploy", "#!/usr/bin/env bash\n"),
        Some("shell")
    );
    assert_eq!(
        family_of("bin/tool", "#!/usr/bin/python3.11\n"),
        Some("python")
    );
    assert_eq!(family_of("Rakefile", ""), Some("ruby"));
    assert_eq!(family_of("A.JAVA", ""), Some("jvm"));
    assert_eq!(family_of("go", ""), None);
    assert_ne!(
        Language::of(&path("a.h"), "class A;"),
        Language::of(&path("a.h"), "struct a;")
    );
}

#[test]
fn deep_nesting_costs_only_what_lies_in_it() {
    let nested = format!(
        "function good() {{}}\nx = {}1{};\nclass {{{{(",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    assert_eq!(
        facts_of(&path("a.js"), &nested).unwrap().symbols[0].qualified,
        "good"
    );
}

#[test]
fn a_symbol_beyond_the_last_numbered_package_is_not_put_into_another() {
    let packages: String = (0..=u16::MAX)
        .map(|number| format!("namespace a{number}{{}}\n"))
        .collect();
    let facts = facts_of(
        &path("a.cs"),
        &format!("{packages}namespace z {{ class Last {{}} }}"),
    )
    .unwrap();
    assert_eq!(facts.full_name(facts.symbols.last().unwrap()), "Last");
}

/// A grammar may give up on such text, but nothing may crash, and what is reported must lie in the
/// file.
#[test]
fn every_language_survives_nesting_and_damage() {
    for (file, source) in samples() {
        let openers = [
            "(", "[", "{", "<a>", "\"${", "\"#{", "\"${)}", "a.b(", "> ", "do\n", "<<A\n", "<<AB,",
        ];
        let stairs = (0..600)
            .map(|depth| format!("{}if 'a':\n", " ".repeat(depth)))
            .collect();
        let tails = openers
            .map(|opener| opener.repeat(700))
            .into_iter()
            .chain([stairs, format!("a <<{}", "A".repeat(300))]);
        let nested = tails.map(|tail| format!("{source}\n{tail}"));
        let cuts = (1..12).map(|part| source.floor_char_boundary(source.len() * part / 12));
        let damaged = cuts.flat_map(|cut| {
            [
                source[..cut].to_owned(),
                format!("{}é\"{}", &source[..cut], &source[cut..]),
            ]
        });
        for text in nested.chain(damaged) {
            for symbol in facts_of(&file, &text).unwrap_or_default().symbols {
                assert!(
                    text.get(symbol.bytes.start as usize..symbol.bytes.end as usize)
                        .is_some(),
                    "{file}"
                );
                assert!(
                    (1..=symbol.last_line).contains(&symbol.first_line),
                    "{file}: {symbol:?}"
                );
            }
        }
    }
}

/// Whatever the language, an edit inside a symbol changes its fingerprint, and a line added above
/// changes none.
#[test]
fn every_language_has_fingerprints_by_symbol() {
    for (file, source) in samples() {
        let before = prints_of(&file, &source);
        assert!(before.file.is_some(), "{file} has a syntax error");
        let moved = prints_of(&file, &source.replacen('\n', "\n\n", 1));
        for symbol in &facts_of(&file, &source).unwrap().symbols {
            let name = &symbol.qualified;
            let print = print_of(symbol, &before);
            assert_eq!(print_of(symbol, &moved), print, "{file}: {name}");

            let span = symbol.bytes.start as usize..symbol.bytes.end as usize;
            let last_letter = span.start + source[span].rfind(char::is_alphanumeric).unwrap();
            let mut edited = source.clone();
            edited.insert(last_letter, '7');
            let edited = prints_of(&file, &edited);
            assert_ne!(print_of(symbol, &edited), print, "{file}: {name}");
        }
    }
}

#[test]
fn symbols_answer_to_short_and_qualified_names() {
    let all = ["A.run", "A.go", "go"];
    for (name, meant) in [
        ("run", "A.run"),
        ("A::run()", "A.run"),
        ("A#go", "A.go"),
        ("go", "go"),
    ] {
        assert_eq!(Symbol::meant_by(name, all.into_iter()), [meant]);
    }
    assert!(Symbol::meant_by("un", all.into_iter()).is_empty());
}
