//! Each language is tested in one way: a small source, and the facts it must give as text.

use std::fmt::Write;

use insta::assert_snapshot;

use super::*;
use crate::repo::testing::path;

fn facts_of(file: &str, source: &str) -> Facts {
    Language::of(&path(file)).unwrap().facts(source).unwrap()
}

fn describe(file: &str, source: &str) -> String {
    let facts = facts_of(file, source);
    let mut out = String::new();
    for symbol in &facts.symbols {
        let bases = symbol.bases.iter().map(|base| format!(" < {base}")).collect::<String>();
        writeln!(out, "{} {} {}{bases}", symbol.kind.name(), symbol.qualified, symbol.lines()).unwrap();
    }
    for import in &facts.imports {
        writeln!(out, "import {:?} {:?} as {:?}", import.module, import.members.join("."), import.binds).unwrap();
    }
    for call in &facts.calls {
        let within = call.within.map_or("the file", |index| &facts.symbols[index as usize].qualified);
        writeln!(out, "call L{} {} on {:?} in {within}", call.line, call.name, call.receiver).unwrap();
    }
    out
}

#[test]
fn every_query_compiles_and_names_only_known_kinds() {
    for language in LANGUAGES {
        let kinds = language.query().capture_names().iter().filter_map(|name| name.strip_prefix("definition."));
        kinds.for_each(|kind| assert!(Kind::from_name(kind).is_some(), "{kind}"));
    }
}

#[test]
fn python() {
    assert_snapshot!(describe("a.py", include_str!("python/sample.py.txt")));
}

#[test]
fn javascript() {
    assert_snapshot!(describe("a.jsx", include_str!("javascript/sample.jsx.txt")));
}

#[test]
fn typescript() {
    assert_snapshot!(describe("a.ts", include_str!("javascript/sample.ts.txt")));
}

#[test]
fn rust() {
    assert_snapshot!(describe("a.rs", include_str!("rust/sample.rs.txt")));
}

#[test]
fn deep_nesting_and_syntax_errors_leave_the_other_symbols() {
    let nested = format!("function good() {{}}\nx = {}1{};\nclass {{{{(", "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(facts_of("a.js", &nested).symbols[0].qualified, "good");
}

#[test]
fn symbols_answer_to_short_and_qualified_names() {
    let facts = facts_of("a.py", "class A:\n  def run(self): pass\n  def go(self): pass\ndef go(): pass\n");
    let named = |name| facts.symbols_named(name).iter().map(|it| it.qualified.clone()).collect::<Vec<_>>();
    assert_eq!(named("run"), ["A.run"]);
    assert_eq!(named("A::run()"), ["A.run"]);
    assert_eq!(named("A#go"), ["A.go"]);
    assert_eq!(named("go"), ["go"]);
    assert!(named("un").is_empty());
}
