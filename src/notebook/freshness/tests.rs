//! Each case writes a note, changes the tree, and reads the labels.

use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::index::{Patience, Quiet};
use crate::notebook::Notebook;
use crate::notebook::write::{Outcome, Reuse, Writer};
use crate::repo::testing::{path, repo_with, write};

const CHARGE: &str = "def charge(amount):\n    return to_cents(amount) + 1\n";
const TO_CENTS: &str = "def to_cents(amount):\n    return amount * 100\n";
const REFUND: &str = "def refund(amount):\n    return -amount\n";

struct Noted {
    repo: Repo,
    _folder: tempfile::TempDir,
}

impl Noted {
    fn with(other_files: &[(&str, &str)], spec: Value) -> Noted {
        let (_folder, repo) = repo_with(other_files);
        write(&repo, "pay.py", &billing());
        let noted = Noted { repo, _folder };
        noted.put(spec);
        noted
    }

    fn check<T>(&self, work: impl FnOnce(&Checker, &Notebook) -> T) -> T {
        let index = LazyIndex::new(
            self.repo.clone(),
            self.repo.state_dir().join("cache"),
            Patience::Wait(Box::new(Quiet)),
        );
        work(&Checker::new(&index), &Notebook::of(&self.repo))
    }

    fn put(&self, spec: Value) {
        let outcome = self.check(|checker, notebook| {
            Writer::new(notebook, checker, self.repo.root())?.write(&spec, &Reuse::default())
        });
        assert!(
            matches!(outcome, Ok(Outcome::Written { .. })),
            "{outcome:?}"
        );
    }

    /// Empty text deletes a file.
    fn labels_after(&self, changes: &[(&str, &str)]) -> Vec<String> {
        for &(file, text) in changes {
            if text.is_empty() {
                fs::remove_file(self.repo.root().join(file)).unwrap()
            } else {
                write(&self.repo, file, text)
            }
        }
        self.check(|checker, notebook| {
            checker
                .report(&notebook.load().unwrap().all[0])
                .claims
                .iter()
                .map(|(_, it)| it.to_string())
                .collect()
        })
    }

    fn note_label(&self) -> String {
        self.check(|checker, notebook| checker.report(&notebook.load().unwrap().all[0]).label())
    }
}

fn edited(from: &str, to: &str) -> String {
    billing().replace(from, to)
}

fn billing() -> String {
    [CHARGE, TO_CENTS, REFUND].concat()
}

fn facet(symbol: &str) -> Value {
    json!({"type": "file-hub", "path": "pay.py", "facets": [{"symbol": symbol, "detail": "d"}]})
}

fn summary() -> Value {
    json!({"type": "file-single", "path": "pay.py", "summary": "s"})
}

#[track_caller]
fn check(spec: Value, changes: &[(&str, &str)], expected: &str) {
    assert_eq!(Noted::with(&[], spec).labels_after(changes), [expected]);
}

#[test]
fn a_facet_rests_on_its_own_symbol() {
    check(
        facet("charge"),
        &[("pay.py", &edited("\n", "\r\n"))],
        "[fresh]",
    );
    check(
        facet("charge"),
        &[("pay.py", &edited("-amount", "0"))],
        "[intact: file edited, this code was not]",
    );
    check(
        facet("charge"),
        &[("pay.py", &edited("100", "7"))],
        "[intact: same code, but it uses edited to_cents L3-4]",
    );
    check(
        facet("charge"),
        &[("pay.py", &format!("\n\n{}", edited("+ 1", "+ 2")))],
        "[evidence changed: pay.py] (charge L3-4)",
    );
    check(
        facet("charge"),
        &[("pay.py", &edited(CHARGE, "x = charge\n"))],
        "[anchor missing: pay.py] (charge is gone)",
    );
    check(
        facet("invented"),
        &[],
        "[anchor missing: pay.py] (invented is gone)",
    );
}

#[test]
fn a_summary_rests_on_the_whole_file_and_names_what_changed() {
    check(
        summary(),
        &[("pay.py", &billing().replace(" * ", "*"))],
        "[intact: file edited, this code was not]",
    );
    check(
        summary(),
        &[("pay.py", &format!("import os\n{}", billing()))],
        "[evidence changed: pay.py]",
    );
    let reworked = [CHARGE, &TO_CENTS.replace("100", "7"), "def void(): pass\n"].concat();
    check(
        summary(),
        &[("pay.py", &reworked)],
        "[evidence changed: pay.py] (to_cents L3-4, void L5, refund is gone)",
    );
    check(summary(), &[("pay.py", "")], "[anchor missing: pay.py]");
}

#[test]
fn a_syntax_error_is_a_change_not_a_loss() {
    let labels = Noted::with(&[], facet("charge"))
        .labels_after(&[("pay.py", &billing().replace("def charge(", "def charge(("))]);
    assert!(
        labels[0].starts_with("[evidence changed: pay.py]"),
        "{labels:?}"
    );
}

#[test]
fn a_type_includes_methods_that_are_defined_beside_it() {
    let source = "struct Till;\nimpl Till {\n    fn open() -> u8 { 1 }\n}\n";
    let noted = Noted::with(
        &[("a.rs", source)],
        json!({"type": "file-hub", "path": "a.rs", "facets": [{"symbol": "Till", "detail": "d"}]}),
    );
    assert_eq!(
        noted.labels_after(&[("a.rs", &source.replace('1', "2"))]),
        ["[evidence changed: a.rs] (Till.open L3)"]
    );
}

#[test]
fn a_change_among_bytes_that_are_not_text_counts() {
    let noted = Noted::with(&[], summary());
    fs::write(noted.repo.root().join("pay.py"), b"x = '\xe9'").unwrap();
    noted.put(summary());
    fs::write(noted.repo.root().join("pay.py"), b"x = '\xe8'").unwrap();
    assert_eq!(
        noted.note_label(),
        "[evidence changed: pay.py] (it is not valid UTF-8, so only its bytes were compared)"
    );
}

#[test]
fn an_empty_file_is_never_followed() {
    let noted = Noted::with(
        &[("a/__init__.py", "")],
        json!({"type": "file-single", "path": "a/__init__.py", "summary": "s"}),
    );
    write(&noted.repo, "b/__init__.py", "");
    assert_eq!(
        noted.labels_after(&[("a/__init__.py", "")]),
        ["[anchor missing: a/__init__.py]"]
    );
}

#[test]
fn a_revert_heals() {
    let noted = Noted::with(&[], summary());
    assert_ne!(noted.labels_after(&[("pay.py", "x = 1")]), ["[fresh]"]);
    assert_eq!(noted.labels_after(&[("pay.py", &billing())]), ["[fresh]"]);
}

#[test]
fn writing_one_facet_does_not_vouch_for_another() {
    let noted = Noted::with(&[], facet("charge"));
    write(&noted.repo, "pay.py", &billing().replace("+ 1", "+ 2"));
    noted.put(facet("refund"));
    assert_eq!(
        noted.labels_after(&[]),
        ["[evidence changed: pay.py] (charge L1-2)", "[fresh]"]
    );
}

#[test]
fn a_renamed_file_is_followed_even_when_edited() {
    let edited = billing().replace("-amount", "0 - amount");
    check(
        summary(),
        &[("pay.py", ""), ("lib/bill.py", &billing())],
        "[moved → lib/bill.py]",
    );
    check(
        summary(),
        &[("pay.py", ""), ("bill.py", &edited)],
        "[evidence changed: bill.py] (refund L5-6; moved from pay.py)",
    );
    check(
        facet("charge"),
        &[("pay.py", ""), ("bill.py", &edited)],
        "[moved → bill.py]",
    );
}

#[test]
fn a_moved_symbol_is_followed_and_found_from_its_new_file() {
    let rest = [TO_CENTS, REFUND].concat();
    let noted = Noted::with(&[], facet("charge"));
    assert_eq!(
        noted.labels_after(&[("pay.py", &rest), ("till.py", CHARGE)]),
        ["[moved → till.py]"]
    );
    assert_eq!(
        noted.check(|checker, notebook| checker
            .claims_on(&notebook.load().unwrap().all[0], &path("till.py"))
            .len()),
        1
    );
    let edited = CHARGE.replace("+ 1", "+ 2");
    assert_eq!(
        noted.labels_after(&[("till.py", &edited)]),
        ["[evidence changed: till.py] (charge L1-2; moved from pay.py)"]
    );
}

#[test]
fn ambiguous_and_earlier_copies_are_not_followed() {
    check(
        summary(),
        &[("pay.py", ""), ("a.py", &billing()), ("b.py", &billing())],
        "[anchor missing: pay.py]",
    );
    check(
        facet("refund"),
        &[("pay.py", CHARGE), ("a.py", REFUND), ("b.py", REFUND)],
        "[anchor missing: pay.py] (refund is gone)",
    );
    assert_eq!(
        Noted::with(&[("old.py", &billing())], summary()).labels_after(&[("pay.py", "")]),
        ["[anchor missing: pay.py]"]
    );
    let labels =
        Noted::with(&[("old.py", REFUND)], facet("refund")).labels_after(&[("pay.py", CHARGE)]);
    assert_eq!(labels, ["[anchor missing: pay.py] (refund is gone)"]);
}

#[test]
fn without_a_grammar_the_bytes_decide() {
    let script = "deploy() {\n  upload --all\n  restart --now\n}\n";
    let noted = Noted::with(
        &[("run.fish", script)],
        json!({
            "type": "file-hub", "path": "run.fish",
            "facets": [{"symbol": "deploy", "detail": "d"}],
        }),
    );
    assert_eq!(
        noted.labels_after(&[("run.fish", &format!("{script}\n"))]),
        ["[evidence changed: run.fish]"]
    );
    assert_eq!(
        noted.labels_after(&[
            ("run.fish", ""),
            ("go.fish", &script.replace("--now", "--later"))
        ]),
        ["[evidence changed: go.fish] (moved from run.fish)"]
    );
}

#[test]
fn a_flow_is_as_fresh_as_its_weakest_step() {
    let steps = json!([
        {"path": "pay.py", "symbols": ["charge"], "role": "r"},
        {"path": "b.py", "symbols": ["ship"], "role": "r"},
    ]);
    let flow = json!({"type": "flow", "title": "t", "steps": steps, "verified": ["pay.py"]});
    let noted = Noted::with(&[("b.py", "def ship(): pass")], flow);
    assert_eq!(noted.note_label(), "[never verified: b.py]");
    write(&noted.repo, "pay.py", &billing().replace("+ 1", "+ 2"));
    assert_eq!(
        noted.note_label(),
        "[evidence changed: pay.py] (charge L1-2)"
    );
}

#[test]
fn an_absence_is_searched_for_again_within_its_scope() {
    let scope = json!({"terms": ["retry_policy"], "globs": ["!docs"]});
    let noted = Noted::with(
        &[("docs/a.md", "retry_policy")],
        json!({"type": "lesson", "kind": "absence", "title": "t", "body": "b", "scope": scope}),
    );
    assert_eq!(
        noted.note_label(),
        "[absence holds: 1 file searched just now]"
    );
    write(&noted.repo, ".env", "A=retry_policy");
    write(&noted.repo, "deploy.sh", "MAXRETRY_POLICY=3");
    assert_eq!(
        noted.note_label(),
        "[absence STALE: now in deploy.sh, .env]"
    );
}
