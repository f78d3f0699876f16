//! The index against small trees: that it follows every change.

use std::fmt::Write;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::testing::Indexed;
use super::*;
use crate::repo::testing::write;
use crate::text::Tokeniser;

fn holders(index: &Index, word: &str) -> Vec<String> {
    let files = index.files_with(Field::Text, &Tokeniser::default().whole_term(word));
    files.map(|file| index.path(file).to_string()).collect()
}

/// All that a search for the fixtures' words can learn from the index.
fn contents(index: &Index) -> String {
    let census = &index.manifest.head.census;
    let mut text = format!("{} terms in {census:?}\n", index.total_length());
    for file in index.files() {
        let entry = ManifestEntry {
            location: None,
            ..index.entry(file)
        };
        writeln!(
            text,
            "{}: {entry:?} {:?}",
            index.path(file),
            index.symbols(file)
        )
        .unwrap();
    }
    for word in ["alpha", "beta", "gamma", "src", "b"] {
        let term = Tokeniser::default().whole_term(word);
        for field in [
            Field::Text,
            Field::Name,
            Field::Path,
            Field::Defines,
            Field::Symbols,
        ] {
            for (file, count) in index.postings(field, &term) {
                writeln!(text, "{field:?} {term}: {} {count}", index.path(file)).unwrap();
            }
        }
    }
    text
}

#[test]
fn only_changed_files_are_indexed_again() {
    let world = Indexed::new(&[("a.py", "alpha"), ("b.py", "beta")]);
    assert_eq!(world.open().refresh.files_indexed, 2);
    write(&world.repo, "a.py", "gamma");
    write(&world.repo, "b.py", "beta");
    let index = world.open();
    assert_eq!(index.refresh.files_indexed, 1);
    assert_eq!(holders(&index, "gamma"), ["a.py"]);
    assert!(holders(&index, "alpha").is_empty());
}

#[test]
fn many_edits_leave_few_segments() {
    let world = Indexed::new(&[]);
    for number in 0..40 {
        write(&world.repo, &format!("f{number}.txt"), "alpha");
        world.open();
        assert!(world.cache_files().len() <= 12);
    }
    assert_eq!(holders(&world.open(), "alpha").len(), 40);
}

fn cut_in_half(bytes: &mut Vec<u8>) {
    bytes.truncate(bytes.len() / 2);
}

#[test]
fn any_damaged_cache_file_is_rebuilt() {
    let world = Indexed::new(&[("a.py", "def alpha(): pass")]);
    let expected = contents(&world.open());
    let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, cut_in_half, |bytes| {
        for byte in bytes.iter_mut().skip(40) {
            *byte ^= 1;
        }
    }];
    for damage in damages {
        for ending in ["manifest", "segment"] {
            let file = world
                .cache_files()
                .into_iter()
                .find(|file| file.extension().is_some_and(|it| it == ending))
                .unwrap();
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
            assert_eq!(contents(&world.open()), expected);
        }
    }
}

#[test]
fn with_nowhere_to_save_it_still_answers() {
    let world = Indexed::new(&[("a.py", "alpha")]);
    let cache = ConfinedPath::trusting(world.repo.root()).join("a.py/cache");
    let index = Index::open(&world.repo, &cache, &Quiet).unwrap();
    assert_eq!(holders(&index, "alpha"), ["a.py"]);
    assert!(index.refresh.save_error.is_some());
}

#[test]
fn a_hurried_caller_gets_small_changes_but_never_a_build() {
    let world = Indexed::new(&[("a.py", "alpha")]);
    assert!(Index::open_if_quick(&world.repo, &world.cache()).is_none());
    world.open();
    write(&world.repo, "b.py", "beta");
    let index = Index::open_if_quick(&world.repo, &world.cache()).unwrap();
    assert_eq!(holders(&index, "beta"), ["b.py"]);
}

/// Each step is an action, and two numbers that pick its files or its text.
fn check_against_fresh_builds(steps: &[(u8, usize, usize)]) {
    const FILES: [&str; 5] = [
        "a.py",
        "src/b.py",
        "src/deep/c.txt",
        "tests/d.py",
        "src/e.py",
    ];
    const TEXTS: [&str; 5] = [
        "def alpha(): pass",
        "def gamma(): pass",
        "alpha beta beta",
        "",
        "\0beta",
    ];
    const IGNORED: [&str; 5] = ["src/", "*.py", "deep", "", "/a.py"];
    let world = Indexed::new(&FILES.map(|file| (file, "beta")));
    let on_disk = FILES.map(|file| world.repo.root().join(file));
    for &(action, first, second) in steps {
        match action {
            0 => write(&world.repo, FILES[first], TEXTS[second]),
            1 => drop(fs::remove_file(&on_disk[first])),
            2 => drop(fs::rename(&on_disk[first], &on_disk[second])),
            _ => write(&world.repo, ".gitignore", IGNORED[first]),
        }
        assert_eq!(contents(&world.open()), contents(&world.build_afresh()));
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn after_any_changes_it_equals_a_fresh_build(
        steps in prop::collection::vec((0..4u8, 0..5usize, 0..5usize), 1..14)
    ) {
        check_against_fresh_builds(&steps);
    }
}
