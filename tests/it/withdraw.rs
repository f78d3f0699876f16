//! Retracting and superseding: withdrawn text is shown by `kb log` alone, and never comes back.

use serde_json::json;

use crate::shop::*;
use crate::world::{World, column};

#[track_caller]
fn assert_never_shown(world: &World, id: &str, text: &str) {
    let about_the_note = [format!("kb show {id}"), format!("kb diff {id}")];
    let others = "find charge_card,gs billing.py,kb search card checkout cents,kb search \
        charge_card --hook,kb lookup src/billing.py,kb list --all,kb status --paths \
        src/billing.py,kb repair,kb repair-aliases";
    for line in others
        .split(',')
        .chain(about_the_note.iter().map(String::as_str))
    {
        world.run(line).lacks(text).lacks("Usage:");
        world.run(&format!("{line} --json")).lacks(text);
    }
    assert_eq!(
        world.at(".coldstart/notebook/notes").files_holding(text),
        [""; 0]
    );
    world
        .run(&format!("kb log {id}"))
        .ok()
        .has("This is not the current text")
        .has(text);
}

#[test]
fn a_retracted_note_is_not_shown() {
    let world = shop();
    world.put(json!([single("Works in florins."), retraction(BILLING_ID)]));
    world
        .run(&format!("kb show {BILLING_ID}"))
        .has("[RETRACTED]");
    assert_never_shown(&world, BILLING_ID, "florins");
}

#[test]
fn a_retracted_facet_leaves_the_others() {
    let world = shop();
    world.put(hub());
    world.put(json!({
        "op": "retract",
        "id": BILLING_ID,
        "target": {"kind": "facet", "key": "charge_card"},
    }));
    assert_eq!(
        column(&world.note(BILLING_ID)["facets"], "symbol"),
        ["refund_card"]
    );
    assert_never_shown(&world, BILLING_ID, "Multiplies");
}

#[test]
fn a_superseded_note_points_to_its_successor_and_takes_no_writes() {
    let world = shop();
    world.put(json!([flow(), trap(), {"op": "supersede", "id": FLOW_ID, "by": TRAP_ID}]));
    world
        .run(&format!("kb show {FLOW_ID}"))
        .has("SUPERSEDED")
        .has(TRAP_ID);
    assert_never_shown(&world, FLOW_ID, "cart total");
    world
        .try_put(json!({"id": FLOW_ID, "summary": "New."}), "")
        .exits(1)
        .has(TRAP_ID);
}

#[test]
fn nothing_revives_retracted_text() {
    let world = shop();
    world.put(json!([hub(), retraction(BILLING_ID)]));
    world
        .try_put(json!({"id": BILLING_ID, "identityAliases": ["money"]}), "")
        .exits(1);
    world
        .try_put(json!({"id": BILLING_ID, "aliasesVerified": true}), "")
        .exits(1);
    world.run(&format!("kb verify {BILLING_ID}")).exits(1);
    assert!(world.ids().is_empty());

    world.put(single("Starts afresh."));
    world
        .run("kb lookup src/billing.py")
        .has("[fresh] Starts afresh.");
    assert_never_shown(&world, BILLING_ID, "Multiplies");
}

#[test]
fn a_withdrawal_that_matches_nothing_is_rejected() {
    let world = shop();
    world.put(hub());
    for kind in ["facet", "alias", "invariant", "anchor"] {
        let spec =
            json!({"op": "retract", "id": BILLING_ID, "target": {"kind": kind, "key": "nothing"}});
        world
            .try_put(spec, "")
            .exits(1)
            .has(&format!("has no {kind} `nothing`"));
    }
    world.try_put(retraction("no-such-note"), "").exits(1);
    for by in ["no-such-note", BILLING_ID] {
        world
            .try_put(json!({"op": "supersede", "id": BILLING_ID, "by": by}), "")
            .exits(1)
            .has("`by`");
    }
    assert_eq!(world.note(BILLING_ID)["edits"], 1);
}

#[test]
fn an_alias_from_another_branch_does_not_revive_a_retracted_note() {
    let world = shared_shop();
    world.put(single("Works in florins."));
    world.commit();
    world.git(&["checkout", "-qb", "side"]);
    world.put(retraction(BILLING_ID));
    world.commit();
    world.git(&["checkout", "-q", "main"]);
    world.put(json!({"id": BILLING_ID, "identityAliases": ["money"]}));
    world.commit();
    world.git(&["merge", "-q", "--no-edit", "side"]);
    world.run("kb lookup src/billing.py").lacks("florins");
}
