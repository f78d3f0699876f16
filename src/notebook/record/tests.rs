//! Typed records against their lines, and the time of a new record.

use serde_json::{Value, json};

use super::*;
use crate::notebook::LessonKind;

fn record(op: &str, mut fields: Value) -> Record {
    fields["id"] = json!("n");
    fields["type"] = json!("file");
    fields["op"] = json!(op);
    fields["v"] = json!(1);
    fields["ts"] = json!("t");
    Record::new(fields, "n", Origin::SharedLog).unwrap()
}

/// The put that `fields` are read as, and what was wrong with them.
fn read_put(fields: Value) -> (Put, Vec<String>) {
    let mut problems = Vec::new();
    match record("put", fields).edit(&mut problems) {
        Ok(NoteEdit::Put(put)) => (put, problems),
        other => panic!("not a put: {other:?}"),
    }
}

#[test]
fn a_typed_record_is_written_as_it_was_read_with_its_unknown_keys() {
    let put = json!({
        "character": "hub", "kind": "absence", "title": "t", "summary": "", "body": "b",
        "identityAliases": [], "incidentAliases": ["i"], "aliases": ["a"], "aliasesVerified": false,
        "facets": [{"symbol": "s", "detail": "d", "flows": ["f"]}],
        "steps": [{"path": "p", "symbols": ["s"], "role": "r"}],
        "invariants": ["once"],
        "scope": {"terms": ["x"], "globs": ["*.py"]},
        "behaviors": [{"symbols": [], "detail": "d", "concept_id": "c"}],
        "features": [{"role": "r", "concept_id": "c"}],
        "anchors": [{
            "path": "p", "hash": "h", "head": "abc",
            "evidence": {"v": 1, "text": "t", "bytes": 1, "lines": ""},
        }],
        "verified": ["p"],
        "zeta": {"b": [1, {"c": null}], "a": 2.5}, "alpha": true,
    });
    let retract = json!({"target": {"kind": "note", "final": true}, "why": ["wrong"]});
    let supersede = json!({"character": "single", "by": "other", "why": {"a": 1}});
    for (op, fields) in [("put", put), ("retract", retract), ("supersede", supersede)] {
        let stored = record(op, fields);
        let edit = stored.edit(&mut Vec::new()).unwrap();
        let rewritten = Record::of(
            &edit,
            "n",
            NoteType::File,
            "t".to_owned(),
            None,
            stored.origin,
        );
        assert_eq!(rewritten.to_line(), stored.to_line());
    }
}

#[test]
fn a_line_keeps_unknown_keys_at_every_depth() {
    let stored = record(
        "put",
        json!({"anchors": [{"path": "p", "later": {"x": [1]}}]}),
    );
    assert!(
        stored
            .to_line()
            .contains(r#"{"path":"p","later":{"x":[1]}}"#)
    );
}

#[test]
fn a_malformed_field_costs_that_field_only() {
    let (put, problems) = read_put(json!({
        "character": "big", "title": 7, "summary": "kept", "invariants": [1, "kept"],
        "steps": [{"path": "no role"}, "text", {"path": "p", "role": "r", "symbols": 3}],
        "anchors": [{"path": "p", "hash": "h", "evidence": {"v": 2}}],
    }));
    let expected = json!({
        "summary": "kept", "steps": [{"path": "p", "role": "r"}], "invariants": ["kept"],
        "anchors": [{"path": "p", "hash": "h"}],
    });
    assert_eq!(Value::from(NoteEdit::Put(put).to_json()), expected);
    assert_eq!(problems, [r#"the unknown character "big" was ignored"#]);
}

#[test]
fn a_kind_in_an_anchor_counts_where_the_record_has_none() {
    let anchors = json!([{"path": "a"}, {"path": "b", "lessonKind": "trap"}]);
    let (nested, _) = read_put(json!({"anchors": anchors}));
    assert_eq!(nested.kind, Some(LessonKind::Trap));
    let (stated, _) = read_put(json!({"kind": "absence", "anchors": anchors}));
    assert_eq!(stated.kind, Some(LessonKind::Absence));
}

#[test]
fn a_withdrawal_that_names_nothing_is_skipped() {
    let unknown = record("retract", json!({"target": {"kind": "step"}}));
    assert_eq!(
        unknown.edit(&mut Vec::new()),
        Err("it retracts an unknown kind of thing")
    );
    let nameless = record("supersede", json!({"by": 1}));
    assert_eq!(
        nameless.edit(&mut Vec::new()),
        Err("it supersedes without `by`")
    );
}

#[test]
fn a_new_record_always_sorts_last() {
    let now = "2026-01-02T03:04:05.678Z".parse().unwrap();
    for (latest, expected) in [
        ("2020-01-01T00:00:00.000Z", "2026-01-02T03:04:05.678Z"),
        ("2026-01-02T03:04:05.678Z", "2026-01-02T03:04:05.679Z"),
        ("2099-12-31T23:59:59.999Z", "2100-01-01T00:00:00.678Z"),
        ("+262142-12-31T23:59:59.999Z", "2026-01-02T03:04:05.678Z"),
        ("tomorrow", "tomorrow0"),
    ] {
        assert_eq!(time_after(Some(latest), now), expected);
    }
}
