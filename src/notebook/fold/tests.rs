//! The fold against a notebook that the npm tool wrote and folded, and against reordered logs.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::super::{Note, log, record};

fn fold_text(id: &str, text: &str) -> Option<Note> {
    let mut problems = Vec::new();
    let records = record::in_fold_order(log::parse(
        text,
        id,
        record::Origin::SharedLog,
        &mut problems,
    ));
    super::fold(id, &records, &mut problems)
}

#[test]
fn a_notebook_of_the_npm_tool_folds_to_its_expected_state() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/notebook-2.3.2");
    let expected = std::fs::read_to_string(fixture.join("expected.json")).unwrap();
    let expected: Value = serde_json::from_str(&expected).unwrap();
    let ids = log::ids_in(&crate::repo::ConfinedPath::trusting(&fixture).join("logs")).unwrap();
    assert_eq!(ids.len(), expected["notes"].as_object().unwrap().len());
    for id in ids {
        let log = std::fs::read_to_string(fixture.join(format!("logs/{id}.jsonl"))).unwrap();
        assert_eq!(json!(fold_text(&id, &log)), expected["notes"][&id], "{id}");
    }
}

fn line(time: &str, op: &str, mut fields: Value) -> String {
    fields["v"] = json!(1);
    fields["ts"] = json!(time);
    fields["op"] = json!(op);
    fields["type"] = json!("file");
    format!("{fields}\n")
}

/// A put whose stamp has its time for a hash.
fn put(time: &str, mut claims: Value) -> String {
    claims["anchors"] = json!([{"path": "a.py", "hash": time}]);
    line(time, "put", claims)
}

fn hashes(log: &str) -> Vec<String> {
    let note = fold_text("n", log).unwrap();
    note.claims()
        .iter()
        .map(|claim| claim.stamp().unwrap().hash.clone())
        .collect()
}

#[test]
fn a_write_vouches_only_for_its_own_claims_and_a_bare_verification_for_all() {
    let mut log = put(
        "1",
        json!({"summary": "s", "facets": [{"symbol": "a", "detail": "d"}]}),
    );
    log += &put("2", json!({"facets": [{"symbol": "b", "detail": "d"}]}));
    assert_eq!(hashes(&log), ["1", "1", "2"]);
    log += &put("3", json!({"summary": "t"}));
    assert_eq!(hashes(&log), ["3", "1", "2"]);
    log += &put("4", json!({}));
    assert_eq!(hashes(&log), ["4", "4", "4"]);
}

/// Few distinct times and words, so that ties and overwrites are common.
fn any_line() -> impl Strategy<Value = String> {
    (0..3u8, 0..9u8, "[ab]", "[xy]").prop_map(|(time, shape, key, word)| {
        let fields = match shape {
            0 => json!({"summary": word, "incidentAliases": [key]}),
            1 => json!({"title": word, "identityAliases": [key]}),
            2 => json!({
                "facets": [{"symbol": key, "detail": word}],
                "anchors": [{"path": "p", "hash": word}],
            }),
            3 => json!({"steps": [{"path": key, "role": word}], "invariants": [word]}),
            4 => json!({"anchors": [{"path": key, "symbols": [word]}], "aliasesVerified": true}),
            5 => json!({"target": {"kind": "note"}}),
            6 => json!({"target": {"kind": "facet", "key": key}}),
            7 => json!({"target": {"kind": "alias", "key": key}}),
            _ => json!({"by": word}),
        };
        let op = match shape {
            0..=4 => "put",
            5..=7 => "retract",
            _ => "supersede",
        };
        line(&time.to_string(), op, fields)
    })
}

/// Some lines, and the same lines shuffled with some of them repeated.
fn any_log_and_a_merge() -> impl Strategy<Value = (Vec<String>, Vec<String>)> {
    prop::collection::vec(any_line(), 1..12).prop_flat_map(|lines| {
        let original = Just(lines.clone());
        let repeated = prop::sample::subsequence(lines.clone(), 0..=lines.len());
        let merged = repeated.prop_map(move |repeated| [lines.clone(), repeated].concat());
        (original, merged.prop_shuffle())
    })
}

fn repeatable() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn line_order_and_repeated_lines_do_not_matter((lines, merged) in any_log_and_a_merge()) {
        prop_assert_eq!(fold_text("n", &lines.concat()), fold_text("n", &merged.concat()));
    }
}
