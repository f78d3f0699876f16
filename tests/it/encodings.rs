//! However a file was saved, the answers are the same, or they say why they cannot be.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::world::{BINARY, Output, World};

#[derive(Debug, Clone, Copy)]
enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

/// The line ends are used in turn.
fn saved(text: &str, ends: &[&str], encoding: Encoding) -> Vec<u8> {
    let text: String = text
        .lines()
        .zip(ends.iter().cycle())
        .flat_map(|(line, end)| [line, end])
        .collect();
    let marked = format!("\u{feff}{text}");
    match encoding {
        Encoding::Utf8 => text.into_bytes(),
        Encoding::Utf8WithMark => marked.into_bytes(),
        Encoding::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Every language's sample, by the name that it has in a project.
fn samples() -> Vec<(String, String)> {
    let mut samples = Vec::new();
    for language in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lang"))
        .unwrap()
        .flatten()
    {
        for file in fs::read_dir(language.path())
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = file.file_name().into_string().unwrap();
            if let Some(name) = name
                .strip_suffix(".txt")
                .filter(|name| name.starts_with("sample."))
            {
                samples.push((name.to_owned(), fs::read_to_string(file.path()).unwrap()));
            }
        }
    }
    samples.sort();
    samples
}

fn project(ends: &[&str], encoding: Encoding) -> World {
    let world = World::new();
    for (name, text) in samples() {
        world.write(&name, saved(&text, ends, encoding));
    }
    world
}

fn answer(world: &World, query: &[String]) -> Value {
    Output::of(world.command(BINARY).args(query).arg("--json"), "")
        .ok()
        .json()
}

/// For each file: its outline, its bodies, a search for its names, and a trace of a function and of
/// a call.
fn queries(world: &World) -> Vec<Vec<String>> {
    let mut queries: Vec<Vec<String>> = Vec::new();
    for (file, _) in samples() {
        let outline = vec!["gs".to_owned(), file.clone()];
        let symbols = answer(world, &outline)["symbols"]
            .as_array()
            .unwrap()
            .clone();
        queries.push(outline);
        let name = |symbol: &Value| symbol["name"].as_str().unwrap().to_owned();
        let names: Vec<String> = symbols
            .iter()
            .map(name)
            .filter(|name| !name.contains(','))
            .collect();
        if !names.is_empty() {
            queries.push(vec![
                "gs".into(),
                file.clone(),
                format!("--symbol={}", names.join(",")),
            ]);
            queries.push(vec![
                "find".into(),
                names.join(" "),
                format!("--path={file}"),
            ]);
        }
        let is_function =
            |symbol: &&Value| symbol["kind"] == "function" || symbol["kind"] == "method";
        if let Some(function) = symbols.iter().rfind(is_function) {
            queries.push(vec![
                "trace".into(),
                format!("{file}:{}", function["firstLine"]),
            ]);
        }
        let is_called_here = |symbol: &&Value| {
            symbol["callers"][0]["path"] == file && symbol["callers"][0]["within"].is_string()
        };
        if let Some(callee) = symbols.iter().find(is_called_here) {
            let ends = [&callee["callers"][0]["line"], &callee["firstLine"]]
                .map(|line| format!("{file}:{line}"));
            queries.push(["trace".into()].into_iter().chain(ends).collect());
        }
    }
    queries
}

#[test]
fn every_language_gives_the_same_json_however_its_files_are_saved() {
    let plain = project(&["\n"], Encoding::Utf8);
    let queries = queries(&plain);
    assert!(
        samples().len() >= 30 && queries.iter().filter(|query| query[0] == "trace").count() >= 25
    );
    let expected: Vec<Value> = queries.iter().map(|query| answer(&plain, query)).collect();
    let check = |ends: &[&str], encoding: Encoding| {
        let world = project(ends, encoding);
        for (query, expected) in queries.iter().zip(&expected) {
            assert_eq!(
                answer(&world, query),
                *expected,
                "{query:?} with {ends:?} in {encoding:?}"
            );
        }
    };
    check(&["\r\n"], Encoding::Utf8);
    check(&["\r"], Encoding::Utf8);
    check(&["\n"], Encoding::Utf8WithMark);
    check(&["\r\n"], Encoding::Utf16Le);

    let mixed = prop::collection::vec(prop::sample::select(&["\n", "\r\n"][..]), 5..40);
    let encodings = [
        Encoding::Utf8,
        Encoding::Utf8WithMark,
        Encoding::Utf16Le,
        Encoding::Utf16Be,
    ];
    let config = Config {
        cases: 2,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let any_form = (mixed, prop::sample::select(encodings.to_vec()));
    let outcome = TestRunner::new(config).run(&any_form, |(ends, encoding)| {
        check(&ends, encoding);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_file_that_does_not_decode_is_named_wherever_it_could_hide_something() {
    let world = World::new();
    world.write(
        "fees.py",
        b"# Geb\xfchren\ndef fee_total():\n    return 1\n",
    );
    world.write("clean.py", "def other():\n    return '\u{fffd}'\n");
    let named = "not UTF-8, so read only in part: fees.py";
    world.run("find Gebühren").ok().has("In no file").has(named);
    world.run("status").ok().has(named).lacks("clean.py");
    world.run("trace größe").exits(2).complains(named);
    world
        .run("gs fees.py")
        .ok()
        .has("Not UTF-8")
        .has("fee_total");
    assert_eq!(world.run("gs fees.py --json").ok().json()["notUtf8"], true);
    world.run("gs clean.py").ok().lacks("UTF-8");

    for (term, label) in [
        ("Gebühren", "not re-verified: not UTF-8: fees.py"),
        ("discount", "absence holds"),
    ] {
        let lesson = json!({
            "type": "lesson",
            "kind": "absence",
            "title": term,
            "body": "None.",
            "scope": {"terms": [term]},
        });
        let id = world.try_put(lesson, "--new --json").ok().json()["results"][0]["id"].take();
        world
            .run(&format!("kb show {}", id.as_str().unwrap()))
            .ok()
            .has(label);
    }
    world.write("fees.py", "# Gebühren\n");
    world.run("status").ok().lacks("UTF-8");
}

#[test]
fn source_with_a_stray_nul_is_source() {
    let world = World::new();
    world.write(
        "keys.py",
        "def pair_key(a, b):\n    return a + '\0' + b\n\n\n\
         def later():\n    return pair_key(1, 2)\n",
    );
    world
        .run("gs keys.py")
        .ok()
        .has("pair_key [L1-2] (a, b) ← L6");
    world
        .run("gs keys.py --symbol pair_key")
        .ok()
        .has("a + '␀' + b");
}
