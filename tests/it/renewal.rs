//! A write renews the steps, anchors and invariants that its writer checked, and no others.

use serde_json::json;

use crate::shop::*;
use crate::world::{World, column};

const ID: &str = "pay-and-refund";

/// Two steps on one file, both of which have changed.
fn with_stale_steps() -> World {
    let world = shop();
    world.put(
        json!({"type": "flow", "title": "Pay and refund", "verified": [BILLING], "steps": [
        {"path": BILLING, "symbols": ["charge_card"], "role": "scales"},
        {"path": BILLING, "symbols": ["refund_card"], "role": "negates"}]}),
    );
    world.replace(BILLING, "100", "7");
    world.replace(BILLING, "-amount", "0 - amount");
    world
}

#[test]
fn one_step_is_renewed_alone_in_each_of_three_ways() {
    let ways: [fn(&World); 3] = [
        |it| drop(it.run(&format!("kb verify {ID} --symbol refund_card")).ok()),
        |it| drop(it.put(json!({"op": "settle", "id": ID, "only": ["step 2"]}))),
        |it| {
            it.put(json!({"id": ID, "verified": [BILLING], "steps": [
                {"path": BILLING, "symbols": ["charge_card"], "role": "scales"},
                {"path": BILLING, "symbols": ["refund_card"], "role": "subtracts"}]}))
                .has("still stale: step 1");
        },
    ];
    for renew in ways {
        let world = with_stale_steps();
        renew(&world);
        assert_eq!(world.states(ID), ["changed", "fresh"]);
    }
}

#[test]
fn a_new_summary_leaves_an_old_invariant_stale_until_it_is_settled() {
    let world = shop();
    let mut note = single("Charges.");
    note["invariants"] = json!(["Refunds are negative."]);
    world.put(note);
    world.replace(BILLING, "-amount", "0");
    world
        .put(single("Charges in cents."))
        .has("still stale: invariant 1");
    assert_eq!(world.states(BILLING_ID), ["fresh", "changed"]);
    let page = world.run(&format!("kb show {BILLING_ID}")).stdout;
    assert_eq!(page.matches("Refunds are negative.").count(), 1);
    world.put(json!({"op": "settle", "id": BILLING_ID, "text": {"invariant 1": "No refunds."}}));
    assert_eq!(world.note(BILLING_ID)["invariants"], json!(["No refunds."]));
    assert_eq!(world.states(BILLING_ID), ["fresh"]);
}

#[test]
fn a_lesson_that_lists_what_was_read_leaves_its_other_anchors_stale() {
    let world = shop();
    let mut lesson = trap();
    lesson["anchors"] = json!([{"path": BILLING}, {"path": ORDERS}]);
    world.put(lesson);
    world.replace(BILLING, "100", "7");
    world.put(json!({"id": TRAP_ID, "body": "Negate once.", "verified": [ORDERS]}));
    assert_eq!(world.states(TRAP_ID), ["changed", "fresh"]);
}

#[test]
fn a_facet_is_corrected_by_its_bare_symbol_too() {
    let world = shop();
    world.put(hub());
    world.put(json!({"op": "settle", "id": BILLING_ID, "text": {"refund_card": "Negates."}}));
    assert_eq!(world.note(BILLING_ID)["facets"][1]["detail"], "Negates.");
}

#[test]
fn a_step_whose_symbols_have_parted_becomes_one_for_each_file() {
    let world = shop();
    world.put(
        json!({"type": "flow", "title": "Pay and refund", "verified": [BILLING], "steps": [
        {"path": BILLING, "symbols": ["charge_card", "refund_card"], "role": "moves money"}]}),
    );
    world.replace(BILLING, REFUND, "");
    world.write("src/refunds.py", REFUND);
    world.put(json!({"op": "settle", "id": ID}));
    assert_eq!(
        column(&world.note(ID)["steps"], "path"),
        [BILLING, "src/refunds.py"]
    );
    assert_eq!(world.states(ID), ["fresh", "fresh"]);
}

#[test]
fn a_bad_settlement_names_its_fault_and_writes_nothing() {
    let world = with_stale_steps();
    let before = world.read(&log_of(ID));
    for (fields, complaint) in [
        (json!({"only": ["step 3"]}), "it has `step 1`, `step 2`"),
        (
            json!({"text": {"step 1": "New.", "facet x": "New."}}),
            "has no `facet x`",
        ),
        (
            json!({"symbols": {"nothing": "x"}}),
            "names no symbol `nothing`",
        ),
        (json!({"text": {"title": ""}}), "cannot be empty"),
        (
            json!({"role": "x"}),
            "may have `only`, `text` and `symbols`",
        ),
    ] {
        let mut spec = fields;
        spec["op"] = json!("settle");
        spec["id"] = json!(ID);
        world.try_put(spec, "").exits(1).has(complaint);
    }
    world
        .try_put(json!({"op": "settle", "id": ID}), "--dry-run")
        .ok();
    assert_eq!(world.read(&log_of(ID)), before);
}

#[test]
fn a_note_with_no_stamp_is_never_fresh() {
    let world = shop();
    let mut unread = flow();
    unread["verified"] = json!([]);
    world.put(json!([
        unread,
        topic("Money", "It is round like a cart wheel.")
    ]));
    for command in [
        "kb search cart",
        "kb list",
        "kb lookup src/orders.py",
        "kb show money",
    ] {
        world
            .run(&format!("{command} --json"))
            .ok()
            .has("unverified")
            .lacks("\"fresh\"");
    }
}

#[test]
fn two_suggested_calls_each_reach_their_own_invariant_and_nothing_unshown() {
    let world = shop();
    let mut story = flow();
    story["invariants"] = json!(["Times 100.", "It calls sum().", "Once."]);
    world.replace(ORDERS, "charge_card(sum(cart))", "sum(cart)");
    world.put(story);
    world.replace(BILLING, "100", "7");
    let first = world.run("kb repair").has("[broken: 100 is gone]").stdout;
    world.replace(BILLING, "7", "100");
    world.replace(ORDERS, "sum", "max");
    let second = world.run("kb repair").stdout;
    world.replace(BILLING, "100", "7");
    world.send_suggested(&first, "Times 7.").ok();
    world
        .run("kb check --fail-on broken")
        .exits(1)
        .has("sum is gone");
    world.send_suggested(&second, "It calls max().").ok();
    let invariants = json!(["Once.", "Times 7.", "It calls max()."]);
    assert_eq!(world.note(FLOW_ID)["invariants"], invariants);
    world.run("kb check --fail-on broken").ok().lacks(BILLING);
    world
        .send_suggested(&first, "Times 8.")
        .exits(1)
        .has("has been rewritten since");
}

#[test]
fn confirming_a_broken_claim_says_so() {
    let world = shop();
    world.put(hub());
    world.replace(BILLING, "100", "7");
    let warning =
        "confirmed unchanged; correct it if need be: facet charge_card [broken: 100 is gone]";
    world
        .try_put(json!({"op": "settle", "id": BILLING_ID}), "--dry-run")
        .ok()
        .has(warning);
    world
        .run(&format!("kb verify {BILLING_ID}"))
        .ok()
        .has(warning);
}

#[test]
fn a_rename_overwrites_no_facet_and_reaches_a_file_notes_anchor() {
    let world = shop();
    world.put(hub());
    let rename =
        |new: &str| json!({"op": "settle", "id": BILLING_ID, "symbols": {"charge_card": new}});
    world
        .try_put(rename("refund_card"), "")
        .exits(1)
        .has("has a facet on `refund_card` already");
    let world = shop();
    world.put(single("Cents."));
    world.replace(BILLING, "charge_card", "debit");
    world.put(rename("debit"));
    assert_eq!(world.note(BILLING_ID)["anchors"][0]["symbols"][1], "debit");
    world.run("kb check").ok();
}
