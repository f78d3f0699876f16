//! Each language is tested in one way: a small source beside its queries, and the facts it must
//! give as text.

use std::fmt::Write;
use std::fs;

use super::*;
use crate::repo::testing::path;

/// Each `sample.EXTENSION.txt` in a language's folder, as a file name and its text.
pub fn samples() -> Vec<(RepoPath, String)> {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/lang"))
        .unwrap()
        .flatten();
    let files = folders
        .filter_map(|folder| fs::read_dir(folder.path()).ok())
        .flatten()
        .flatten();
    let sample = |file: fs::DirEntry| {
        let name = file
            .file_name()
            .into_string()
            .ok()?
            .strip_suffix(".txt")?
            .to_owned();
        Some((path(&name), fs::read_to_string(file.path()).unwrap()))
    };
    files.filter_map(sample).collect()
}

fn facts_of(file: &RepoPath, source: &str) -> Option<Facts> {
    Language::of(file, source).unwrap().facts(file, source)
}

fn describe(file: &RepoPath, source: &str) -> String {
    let facts = facts_of(file, source).unwrap();
    let mut out = facts
        .packages
        .iter()
        .map(|package| format!("package {package}\n"))
        .collect::<String>();
    for symbol in &facts.symbols {
        let marks = [
            (symbol.is_private, " private"),
            (!symbol.has_body, " declared"),
        ];
        let marks: String = marks
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, mark)| *mark)
            .collect();
        let returns = symbol
            .returns
            .as_ref()
            .map(|value| format!(" gives {value}"))
            .unwrap_or_default();
        let (kind, name, lines) = (symbol.kind.name(), &symbol.qualified, symbol.lines());
        writeln!(
            out,
            "{kind} {name} {lines}{marks} `{}`{returns}",
            symbol.header_in(source)
        )
        .unwrap();
    }
    facts
        .bases
        .iter()
        .for_each(|it| writeln!(out, "base {} < {}", it.of, it.base).unwrap());
    facts
        .variables
        .iter()
        .for_each(|it| writeln!(out, "holder {} = {}", it.qualified, it.value).unwrap());
    for it in &facts.imports {
        writeln!(
            out,
            "import {:?} {:?} as {:?} by {:?}",
            it.module,
            it.members.join("."),
            it.binds,
            it.by
        )
        .unwrap();
    }
    let (mentions, calls): (Vec<&Call>, _) = facts
        .calls
        .iter()
        .partition(|call| call.usage == Usage::Mention);
    let written = |call: &Call| {
        call.on
            .as_ref()
            .map_or(call.name.clone(), |on| format!("{on} .{}", call.name))
    };
    for call in calls {
        writeln!(
            out,
            "{:?} L{} {} in {:?}",
            call.usage,
            call.line,
            written(call),
            facts.scope_of(call)
        )
        .unwrap();
    }
    for it in &facts.handovers {
        writeln!(
            out,
            "handover L{} {:?} to {}",
            it.line,
            it.what,
            it.to.name()
        )
        .unwrap();
    }
    facts
        .triggers
        .iter()
        .for_each(|it| writeln!(out, "trigger L{} {}", it.line, it.of.name()).unwrap());
    out + &format!(
        "mentions: {}",
        mentions
            .into_iter()
            .map(written)
            .collect::<Vec<_>>()
            .join(", ")
    )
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
    let family = |file, text| {
        Language::of(&path(file), text)
            .and_then(Language::grammar)
            .map(|it| it.family)
    };
    assert_eq!(family("bin/deploy", "#!/usr/bin/env bash\n"), Some("shell"));
    assert_eq!(
        family("bin/tool", "#!/usr/bin/python3.11\n"),
        Some("python")
    );
    assert_eq!(family("Rakefile", ""), Some("ruby"));
    assert_eq!(family("A.JAVA", ""), Some("jvm"));
    assert_eq!(family("go", ""), None);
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
        let prints = |text: &str| {
            Language::of(&file, text)
                .unwrap()
                .fingerprints(&file, text)
                .unwrap()
        };
        let (before, symbols) = (prints(&source), facts_of(&file, &source).unwrap().symbols);
        assert!(before.file.is_some(), "{file} has a syntax error");
        let moved = prints(&source.replacen('\n', "\n\n", 1));
        for symbol in &symbols {
            let print =
                |prints: &Fingerprints| prints.get(&symbol.qualified).map(|it| it.print.clone());
            assert_eq!(
                print(&moved),
                print(&before),
                "{file}: {}",
                symbol.qualified
            );
            let span = symbol.bytes.start as usize..symbol.bytes.end as usize;
            let last_letter = span.start + source[span].rfind(char::is_alphanumeric).unwrap();
            let edited = prints(&format!(
                "{}7{}",
                &source[..last_letter],
                &source[last_letter..]
            ));
            assert_ne!(
                print(&edited),
                print(&before),
                "{file}: {}",
                symbol.qualified
            );
        }
    }
}

#[test]
fn symbols_answer_to_short_and_qualified_names() {
    let named = |name| Symbol::meant_by(name, ["A.run", "A.go", "go"].into_iter());
    assert_eq!(named("run"), ["A.run"]);
    assert_eq!(named("A::run()"), ["A.run"]);
    assert_eq!(named("A#go"), ["A.go"]);
    assert_eq!(named("go"), ["go"]);
    assert!(named("un").is_empty());
}
