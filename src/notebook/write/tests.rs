//! Each case sends specs through the gate, and reads its answers or the lines that it wrote.

use serde_json::{Value, json};

use super::*;
use crate::index::{LazyIndex, Patience, Quiet};
use crate::notebook::record::{PutStep, RetractTarget, TargetKind};
use crate::repo::testing::repo_with;

struct Sent {
    /// The answer to the last spec: its warnings, or why it was not written.
    answer: String,
    /// The log of the first note, without envelopes and stamps.
    log: Vec<Value>,
}

fn send(specs: &[Value]) -> Sent {
    let (_folder, repo) = repo_with(&[("pay.py", "def charge():\n    pass\n")]);
    let cache = repo.state_dir().join("cache");
    let index = LazyIndex::new(repo.clone(), cache, Patience::Wait(Box::new(Quiet)));
    let checker = Checker::new(&index);
    let notebook = Notebook::of(&repo);
    let mut writer = Writer::new(&notebook, &checker, repo.root()).unwrap();
    let mut answer = String::new();
    for spec in specs {
        answer = match writer.write(spec, &Reuse::default()).unwrap() {
            Outcome::Written { warnings, .. } => warnings.join("\n"),
            Outcome::Held { message, .. } | Outcome::Rejected { message, .. } => message,
        };
    }
    let mut log = Vec::new();
    if let Some(note) = writer.notes().all.first() {
        for mut record in notebook.history(note).records {
            for key in ["id", "type", "op", "v", "ts", "head", "anchors", "verified"] {
                record.fields.shift_remove(key);
            }
            if let Some(Value::Object(target)) = record.fields.get_mut("target") {
                target.shift_remove("seen");
            }
            record.fields.retain(|_, value| *value != json!({}));
            log.push(record.fields.into());
        }
    }
    Sent { answer, log }
}

fn flow() -> Value {
    json!({"type": "flow", "title": "Pay", "summary": "s", "invariants": ["Once."]})
}

#[test]
fn every_mistake_of_shape_is_named_at_once() {
    let sent = send(&[json!({"sumary": "s", "character": "big", "steps": [{"path": "a"}, 1]})]);
    assert_eq!(
        sent.answer,
        "`sumary`: is not a field; did you mean `summary`? \
         `character`: must be one of single, hub, not \"big\" \
         `steps[0].role`: is missing or empty; add it \
         `steps[1]`: must be an object like {\"path\": …, \"role\": …, \"symbols\": …}"
    );
    assert!(sent.log.is_empty());
}

#[test]
fn an_unknown_key_is_stored_but_a_spec_cannot_stamp() {
    let mut spec = flow();
    spec["reviewer"] = json!({"name": ["Ada"]});
    spec["anchors"] = json!([{"path": "pay.py", "evidence": {"v": 1}}]);
    let sent = send(&[spec]);
    assert_eq!(sent.log[0]["reviewer"], json!({"name": ["Ada"]}));
    assert!(
        sent.answer
            .contains("`anchors[0].evidence` is not a field that a spec sets")
    );
}

#[test]
fn a_field_of_another_type_or_op_is_refused() {
    let mut with_kind = flow();
    with_kind["kind"] = json!("trap");
    assert_eq!(
        send(&[with_kind]).answer,
        "`kind`: has no place in a flow put; write a lesson instead"
    );
    let retraction = json!({"op": "retract", "id": "pay", "target": {"kind": "note"}, "body": "b"});
    assert_eq!(
        send(&[flow(), retraction]).answer,
        "`body`: has no effect in a retract; leave it out, or write it with a put"
    );
}

#[test]
fn a_withdrawal_must_name_what_it_withdraws() {
    let unknown = Spec::retract("pay", RetractTarget::part(TargetKind::Invariant, "Twice."));
    assert_eq!(
        send(&[flow(), unknown.to_json()]).answer,
        "`target.key`: pay has no invariant `Twice.`; use one of `Once.`"
    );
    assert_eq!(
        send(&[flow(), json!({"op": "supersede", "id": "pay"})]).answer,
        "`by`: is missing; name the successor by its id"
    );
}

#[test]
fn a_retracted_note_starts_afresh() {
    let step = PutStep {
        path: "pay.py".to_owned(),
        symbols: Vec::new(),
        role: "r".to_owned(),
    };
    let restart = Put {
        steps: Some(vec![step]),
        ..Put::default()
    };
    let retraction = json!({"op": "retract", "id": "pay", "target": {"kind": "note"}});
    let sent = send(&[flow(), retraction, Spec::put("pay", restart).to_json()]);
    let expected = [
        json!({"target": {"kind": "note", "final": true}}),
        json!({"target": {"kind": "invariant", "key": "Once."}}),
        json!({"summary": "", "steps": [{"path": "pay.py", "role": "r"}]}),
    ];
    assert_eq!(sent.log[1..], expected);
}
