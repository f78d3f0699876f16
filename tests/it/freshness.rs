//! Each claim is labelled by what its own code says now.

use serde_json::json;

use crate::shop::*;

#[test]
fn an_edit_touches_only_the_claims_on_it_and_a_revert_heals_them() {
    let world = shop();
    world.put(hub());
    world.write(
        BILLING,
        format!("import os\n\n{}", world.read(BILLING).replace("100", "7")),
    );
    world.run("kb lookup src/billing.py").prints(&[
        "src/billing.py (file, id src-billing-py-004a1f78)",
        "  [broken: 100 is gone] [evidence changed: src/billing.py] (charge_card L3-4) charge_card: Multiplies by 100.",
        "  [intact: file edited, this code was not] refund_card: Flips the sign.",
    ]);
    world.git(&["checkout", BILLING]);
    assert_eq!(world.states(BILLING_ID), ["fresh", "fresh"]);
}

#[test]
fn line_endings_and_formatting_raise_no_alarm() {
    let world = shop();
    world.put(single("Cents."));
    world.replace(BILLING, "\n", "\r\n");
    assert_eq!(world.states(BILLING_ID), ["fresh"]);
    world.replace(BILLING, "amount * 100", "amount*100");
    assert_eq!(world.states(BILLING_ID), ["intact"]);
}

#[test]
fn writing_one_claim_never_certifies_another() {
    let world = shop();
    world.put(hub());
    world.replace(BILLING, "100", "7");
    world.put(
        json!({"id": BILLING_ID, "facets": [{"symbol": "refund_card", "detail": "Negates."}]}),
    );
    world.put(json!({"id": BILLING_ID, "identityAliases": ["money"]}));
    assert_eq!(world.states(BILLING_ID), ["changed", "fresh"]);
}

#[test]
fn a_flow_is_as_fresh_as_its_weakest_step() {
    let world = shop();
    let mut spec = flow();
    spec["verified"] = json!([BILLING]);
    world
        .put(spec)
        .has("will read as never verified: src/orders.py");
    assert_eq!(world.note(FLOW_ID)["state"], "unverified");
    world.replace(BILLING, "100", "7");
    assert_eq!(world.states(FLOW_ID), ["unverified", "changed"]);
    assert_eq!(world.note(FLOW_ID)["state"], "changed");
}

#[test]
fn a_renamed_file_is_followed_on_every_surface() {
    let world = shop();
    world.put(single("Works in cents."));
    world.git(&["mv", BILLING, "src/pay.py"]);
    let surfaces = "find refund_card,gs pay.py,kb search cents,kb lookup src/pay.py,kb lookup \
        src/billing.py,kb list,kb status --paths src/pay.py";
    for line in surfaces.split(',') {
        world.run(line).ok().has("[moved → src/pay.py]");
    }
    world.replace("src/pay.py", "100", "7");
    world.commit();
    for line in surfaces.split(',') {
        world.run(line).ok().has("[evidence changed: src/pay.py]");
    }
}

#[test]
fn a_moved_symbol_is_followed_unless_that_is_a_guess() {
    let world = shop();
    world.put(hub());
    world.write(BILLING, CHARGE);
    assert_eq!(world.states(BILLING_ID), ["intact", "missing"]);
    world.write("src/refunds.py", REFUND);
    world
        .run("kb lookup src/refunds.py refund_card")
        .has("[moved → src/refunds.py] refund_card: Flips the sign.");
    world.write("src/returns.py", REFUND);
    assert_eq!(world.states(BILLING_ID), ["intact", "missing"]);
}

#[test]
fn an_absence_is_searched_for_on_every_read() {
    let world = shop();
    world.put(absence());
    world
        .run("kb search retry_policy")
        .has("[absence holds: 2 files searched just now]");
    world.write("deploy.sh", "retry_policy=3\n");
    world
        .run("kb search retry_policy")
        .has("[absence STALE")
        .has("deploy.sh");
    world.run(&format!("kb verify {ABSENCE_ID}")).exits(1);
    assert_eq!(world.lint("absence-stale").len(), 1);
    world.remove("deploy.sh");
    world.run("kb search retry_policy").has("[absence holds");
}

#[test]
fn a_put_that_renews_stale_claims_says_so() {
    let world = shop();
    world.put(hub());
    world.replace(BILLING, "100", "7");
    world
        .try_put(
            json!({"id": BILLING_ID, "identityAliases": ["money"], "verified": [BILLING]}),
            "",
        )
        .has("also renewed these stale claims")
        .has("facet charge_card");
}

#[test]
fn a_corrected_lesson_is_not_vouched_for_by_the_old_code() {
    let world = shop();
    world.put(trap());
    world.replace(BILLING, "-amount", "0");
    world.put(json!({"id": TRAP_ID, "body": "Refunds are always zero."}));
    world.git(&["checkout", BILLING]);
    assert_ne!(world.states(TRAP_ID), ["fresh"]);
}
