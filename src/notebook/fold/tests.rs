//! The fold against a notebook that the npm tool wrote and folded, and against reordered logs.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::super::{Note, log, record};

fn fold_text(id: &str, text: &str) -> Option<Note> {
    let mut problems = Vec::new();
    let records = record::in_fold_order(log::parse(text, id, &mut problems));
    super::fold(id, &records, &mut problems)
}

#[test]
fn a_notebook_of_the_npm_tool_folds_to_its_expected_state() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/notebook-2.3.2");
    let read = |name: &str| std::fs::read_to_string(fixture.join(name)).unwrap();
    let expected: Value = serde_json::from_str(&read("expected.json")).unwrap();
    let ids = log::ids_in(&crate::repo::ConfinedPath::trusting(&fixture).join("logs")).unwrap();
    assert_eq!(ids.len(), expected["notes"].as_object().unwrap().len());
    for id in ids {
        assert_eq!(
            json!(fold_text(&id, &read(&format!("logs/{id}.jsonl")))),
            expected["notes"][&id],
            "{id}"
        );
    }
}

#[test]
fn a_write_vouches_only_for_its_own_claims_and_a_bare_verification_for_all() {
    let put = |time: &str, claims: Value| {
        let mut record = json!({"v": 1, "ts": time, "op": "put", "type": "file", "anchors": [{"path": "a.py", "hash": time}]});
        record
            .as_object_mut()
            .unwrap()
            .extend(claims.as_object().unwrap().clone());
        format!("{record}\n")
    };
    let hashes = |log: &str| -> Vec<String> {
        fold_text("n", log)
            .unwrap()
            .claims()
            .iter()
            .map(|claim| claim.stamp.unwrap().hash.clone())
            .collect()
    };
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
        let mut record = match shape {
            0 => json!({"op": "put", "summary": word, "incidentAliases": [key]}),
            1 => json!({"op": "put", "title": word, "identityAliases": [key]}),
            2 => json!({"op": "put", "facets": [{"symbol": key, "detail": word}], "anchors": [{"path": "p", "hash": word}]}),
            3 => json!({"op": "put", "steps": [{"path": key, "role": word}], "invariants": [word]}),
            4 => json!({"op": "put", "anchors": [{"path": key, "symbols": [word]}], "aliasesVerified": true}),
            5 => json!({"op": "retract", "target": {"kind": "note"}}),
            6 => json!({"op": "retract", "target": {"kind": "facet", "key": key}}),
            7 => json!({"op": "retract", "target": {"kind": "alias", "key": key}}),
            _ => json!({"op": "supersede", "by": word}),
        };
        record.as_object_mut().unwrap().extend([("v".into(), json!(1)), ("type".into(), json!("file")), ("ts".into(), json!(time.to_string()))]);
        record.to_string()
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn line_order_and_repeated_lines_do_not_matter(
        (lines, shuffled) in prop::collection::vec(any_line(), 1..12).prop_flat_map(|lines| {
            let repeated = prop::sample::subsequence(lines.clone(), 0..=lines.len());
            let original = lines.clone();
            (Just(original), repeated.prop_map(move |repeated| [lines.clone(), repeated].concat()).prop_shuffle())
        })
    ) {
        prop_assert_eq!(fold_text("n", &lines.join("\n")), fold_text("n", &shuffled.join("\n")));
    }
}
