//! The verbs that look after a notebook: `lint`, `repair`, `repair-aliases`, `render` and the small
//! ones.

use serde_json::{Value, json};

use crate::shop::*;
use crate::world::{World, column};

/// A notebook with every gap that `repair` knows.
fn neglected_shop() -> World {
    let world = shop();
    let mut unverified = flow();
    unverified["verified"] = json!([]);
    let stepless = json!({"type": "flow", "title": "Nightly export", "summary": "Writes tables.", "verified": [ORDERS]});
    world.put(json!([{"type": "file-single", "path": BILLING, "summary": "Cents."}, unverified, stepless]));
    let unscoped = json!({"v": 1, "ts": "2025-01-01T00:00:00.000Z", "id": "old", "op": "put", "type": "lesson",
        "kind": "absence", "title": "No coupons", "body": "None."});
    world.write(&log_of("old"), format!("{unscoped}\n"));
    world
}

#[test]
fn repair_writes_nothing_and_write_accepts_all_that_it_prints() {
    let world = neglected_shop();
    let before = world.snapshot();
    let findings = &world.run("kb repair --json").ok().json()["findings"];
    let page = world.run("kb repair").ok().stdout;
    assert_eq!(world.snapshot(), before);

    let mut checks = column(findings, "check");
    checks.sort();
    checks.dedup();
    assert_eq!(
        checks,
        [
            "file-no-symbols",
            "flow-no-steps",
            "flow-steps-unanchored",
            "missing-identity-aliases",
            "missing-scope-terms"
        ]
    );
    let printed: Vec<&str> = page
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with('{'))
        .collect();
    assert_eq!(printed, column(findings, "fix"));
    world
        .pipe("kb write -", format!("[{}]", printed.join(",")))
        .ok();
    // The steps that were just added are the only thing left to verify.
    assert_eq!(
        column(&world.run("kb repair --json").json()["findings"], "check"),
        ["flow-steps-unanchored"]
    );
}

#[test]
fn a_repair_does_not_certify_a_stale_summary() {
    let world = neglected_shop();
    world.replace(BILLING, "100", "7");
    for fix in column(&world.run("kb repair --json").json()["findings"], "fix") {
        world.pipe("kb write -", fix).ok();
    }
    assert_eq!(world.states(BILLING_ID), ["changed"]);
}

#[test]
fn repair_aliases_pages_through_the_notes_not_yet_reviewed() {
    let world = neglected_shop();
    let review = |flags: &str| {
        world
            .run(&format!("kb repair-aliases --json {flags}"))
            .ok()
            .json()
    };
    let first = review("--limit 2");
    assert_eq!(
        column(&first["entries"], "note"),
        [FLOW_ID, "nightly-export"]
    );
    assert_eq!(
        (&first["total"], &first["more"]),
        (&json!(3), &json!({"remaining": 1, "nextOffset": 2}))
    );
    assert_eq!(
        column(&review("--offset 2")["entries"], "note"),
        [BILLING_ID]
    );

    world.put(Value::from_iter(
        [FLOW_ID, BILLING_ID].map(|id| json!({"id": id, "aliasesVerified": true})),
    ));
    assert_eq!(column(&review("")["entries"], "note"), ["nightly-export"]);
    world.put(single("Edited since."));
    assert_eq!(review("")["total"], 2);
}

#[test]
fn a_note_file_that_we_point_to_exists_and_is_current() {
    let world = shared_shop();
    world.put(single("Old claim."));
    world.commit();
    let mate = world.clone_as("mate");
    let pointed_to = || {
        mate.read(
            &column(
                &mate.run("kb repair-aliases --json").json()["entries"],
                "notePath",
            )[0],
        )
    };
    assert!(pointed_to().contains("Old claim."));
    mate.run("kb render").ok();
    world.put(single("Corrected claim."));
    world.commit();
    mate.git(&["pull", "-q"]);
    assert!(pointed_to().contains("Corrected claim."));
}

#[test]
fn render_restores_the_markdown_files() {
    let world = shop();
    world.put(json!([single("Cents."), flow()]));
    let notes = world.at(".coldstart/notebook/notes");
    let (before, file) = (notes.snapshot(), format!("{FLOW_ID}.md"));
    assert!(notes.read(&file).starts_with("---\nid: "));
    notes.remove(&file);
    notes.write(&format!("{BILLING_ID}.md"), "Edited by hand.");
    world
        .run(&format!("kb render --id {FLOW_ID}"))
        .ok()
        .has("1 note");
    assert_eq!(notes.snapshot()[&file], before[&file]);
    world.run("kb render").ok().has("2 notes");
    assert_eq!(notes.snapshot(), before);
}

#[test]
fn lint_reports_loose_notes_and_still_succeeds() {
    let world = shop();
    world.put(json!([
        single("See [[how-an-order-is-paid]] and [[nowhere]]."),
        flow()
    ]));
    world.try_put(flow(), "--new").ok();
    world.remove(ORDERS);
    let findings = &world.run("kb lint --json").ok().json()["findings"];
    assert_eq!(
        column(findings, "check"),
        [
            "dead-anchor",
            "dead-anchor",
            "duplicate-flows",
            "dangling-link"
        ]
    );
}

#[test]
fn lint_finds_a_secret_for_as_long_as_a_log_holds_it() {
    let world = shop();
    world.put(single("Uses PLACE today."));
    assert_eq!(world.lint("secret"), [""; 0]);
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    world.replace(&log_of(BILLING_ID), "PLACE", &token);
    assert_eq!(world.lint("secret").len(), 1);
    world.put(single("Reads its token from the environment."));
    assert_eq!(world.lint("secret").len(), 1);
    world.put(retraction(BILLING_ID));
    world.run("kb lint").ok().has("kb forget").lacks(&token);
}

#[test]
fn migrate_changes_nothing() {
    let world = shop();
    world.put(flow());
    let before = world.snapshot();
    world
        .run("kb migrate")
        .ok()
        .prints(&["kb migrate: nothing to do; 1 note at format 1"]);
    assert_eq!(world.snapshot(), before);
}
