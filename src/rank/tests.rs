//! The index against small trees: that it follows every change.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::index::Quiet;
use crate::index::testing::Indexed;
use crate::repo::ConfinedPath;
use crate::repo::testing::write;

fn scores(index: &Index, query: &str) -> Vec<(String, f32)> {
    let search = Search {
        query: &Query::parse(query),
        standing: Standing::TestsLower,
        admits: &|_| true,
        wanted: usize::MAX,
        noted: &[],
    };
    let ranking = Ranking::new(index, &search);
    ranking
        .matches
        .iter()
        .map(|found| (index.path(found.file).to_string(), found.score))
        .collect()
}

fn ranked(index: &Index, query: &str) -> Vec<String> {
    scores(index, query)
        .into_iter()
        .map(|(path, _)| path)
        .collect()
}

#[test]
fn a_definition_outranks_a_mention_and_source_outranks_tests_and_docs() {
    let world = Indexed::new(&[
        ("docs/guide.md", "charge_card charge_card"),
        ("src/a.py", "charge_card()"),
        ("src/b.py", "def charge_card(): pass"),
        ("src/unrelated.py", "pass"),
        ("tests/c.py", "charge_card()"),
    ]);
    assert_eq!(
        ranked(&world.open(), "chargeCard"),
        ["src/b.py", "src/a.py", "docs/guide.md", "tests/c.py"]
    );
}

#[test]
fn only_changed_files_are_indexed_again() {
    let world = Indexed::new(&[("a.py", "alpha"), ("b.py", "beta")]);
    assert_eq!(world.open().refresh.files_indexed, 2);
    write(&world.repo, "a.py", "gamma");
    write(&world.repo, "b.py", "beta");
    let index = world.open();
    assert_eq!(index.refresh.files_indexed, 1);
    assert_eq!(ranked(&index, "gamma"), ["a.py"]);
    assert!(ranked(&index, "alpha").is_empty());
}

#[test]
fn many_edits_leave_few_segments() {
    let world = Indexed::new(&[]);
    for number in 0..40 {
        write(&world.repo, &format!("f{number}.txt"), "alpha");
        world.open();
        assert!(world.cache_files().len() <= 12);
    }
    assert_eq!(ranked(&world.open(), "alpha").len(), 40);
}

#[test]
fn any_damaged_cache_file_is_rebuilt() {
    let world = Indexed::new(&[("a.py", "def alpha(): pass")]);
    let expected = scores(&world.open(), "alpha");
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(40).for_each(|byte| *byte ^= 1),
    ];
    for (damage, ending) in damages
        .iter()
        .flat_map(|damage| [(damage, "manifest"), (damage, "segment")])
    {
        let file = world
            .cache_files()
            .into_iter()
            .find(|file| file.extension().is_some_and(|it| it == ending))
            .unwrap();
        let mut bytes = fs::read(&file).unwrap();
        damage(&mut bytes);
        fs::write(file, bytes).unwrap();
        assert_eq!(scores(&world.open(), "alpha"), expected);
    }
}

#[test]
fn with_nowhere_to_save_it_still_answers() {
    let world = Indexed::new(&[("a.py", "alpha")]);
    let index = Index::open(
        &world.repo,
        &ConfinedPath::trusting(world.repo.root()).join("a.py/cache"),
        &Quiet,
    )
    .unwrap();
    assert_eq!(ranked(&index, "alpha"), ["a.py"]);
    assert!(index.refresh.save_error.is_some());
}

#[test]
fn a_hurried_caller_gets_small_changes_but_never_a_build() {
    let world = Indexed::new(&[("a.py", "alpha")]);
    assert!(Index::open_if_quick(&world.repo, &world.cache()).is_none());
    world.open();
    write(&world.repo, "b.py", "beta");
    assert_eq!(
        ranked(
            &Index::open_if_quick(&world.repo, &world.cache()).unwrap(),
            "beta"
        ),
        ["b.py"]
    );
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn after_any_changes_scores_equal_a_fresh_builds(steps in prop::collection::vec((0..4, 0..5usize, 0..5usize), 1..14)) {
        const FILES: [&str; 5] = ["a.py", "src/b.py", "src/deep/c.txt", "tests/d.py", "src/e.py"];
        const TEXTS: [&str; 5] = ["def alpha(): pass", "def gamma(): pass", "alpha beta beta", "", "\0beta"];
        let world = Indexed::new(&FILES.map(|file| (file, "beta")));
        let at = |file: usize| world.repo.root().join(FILES[file]);
        for (action, first, second) in steps {
            match action {
                0 => write(&world.repo, FILES[first], TEXTS[second]),
                1 => drop(fs::remove_file(at(first))),
                2 => drop(fs::rename(at(first), at(second))),
                _ => write(&world.repo, ".gitignore", ["src/", "*.py", "deep", "", "/a.py"][first]),
            }
            let fresh = Index::open(&world.repo, &ConfinedPath::trusting(tempfile::tempdir().unwrap().path()), &Quiet).unwrap();
            prop_assert_eq!(scores(&world.open(), "alpha beta gamma"), scores(&fresh, "alpha beta gamma"));
        }
    }
}
