//! The three steps together, on small trees.

use super::*;
use crate::index::testing::Indexed;
use crate::repo::testing::write;

fn scores(index: &Index, query: &str) -> Vec<(String, f32)> {
    let search = Search {
        routed: &[],
        is_a_url: false,
        query: &Query::parse(query),
        standing: Standing::TestsLower,
        admits: &|_| true,
        wanted: usize::MAX,
        noted: &[],
        messages: &MessageMatches::default(),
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
fn scores_do_not_depend_on_how_the_index_came_to_be() {
    let world = Indexed::new(&[("src/b.py", "beta"), ("tests/d.py", "alpha beta")]);
    for (file, text) in [
        ("src/deep/c.txt", "alpha beta beta"),
        ("a.py", "def alpha(): pass"),
        ("src/b.py", "def gamma(): pass"),
    ] {
        world.open();
        write(&world.repo, file, text);
        let query = "alpha beta gamma";
        assert_eq!(
            scores(&world.open(), query),
            scores(&world.build_afresh(), query)
        );
    }
}

#[test]
fn a_demoted_file_is_read_even_behind_many_better_ones() {
    let world = Indexed::new(&[("tests/a.py", "alpha")]);
    for number in 0..30 {
        write(&world.repo, &format!("src/f{number}.py"), "alpha");
    }
    let index = world.open();
    let search = Search {
        routed: &[],
        is_a_url: false,
        query: &Query::parse("alpha"),
        standing: Standing::TestsLower,
        admits: &|file| index.path(file).as_str() != "src/f0.py",
        wanted: usize::MAX,
        noted: &[],
        messages: &MessageMatches::default(),
    };
    let ranking = Ranking::new(&index, &search);
    assert_eq!(ranking.matching, 30);
    assert_eq!(ranking.left_out, 1);
    assert_eq!(ranking.matches.len(), 30);
    assert_eq!(ranking.readings.len(), 21);
    assert!(
        ranking
            .readings
            .keys()
            .any(|&file| index.role(file).is_test)
    );
}
