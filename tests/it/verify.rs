//! Dealing with stale notes: `check` finds them, `diff` shows why, and `verify` stamps them again.

use serde_json::json;

use crate::shop::*;
use crate::world::column;

const THE_CHANGE: &str =
    "@@ -1 +1 @@\n def charge_card(amount):\n-    return amount * 100\n+    return amount * 7\n";

#[test]
fn check_fails_until_stale_notes_are_verified() {
    let world = shop();
    world.put(json!([flow(), trap()]));
    world
        .run("kb check")
        .ok()
        .prints(&["kb check: 0 of 2 notes stale"]);
    world.replace(BILLING, "100", "7");
    assert_eq!(
        column(&world.run("kb check --json").exits(1).json()["stale"], "id"),
        [FLOW_ID]
    );
    world.run(&format!("kb verify {FLOW_ID}")).ok();
    world.run("kb check").ok();
}

#[test]
fn check_since_blames_a_branch_only_for_its_own_changes() {
    let world = shared_shop();
    world.put(json!([flow(), trap(), absence()]));
    world.commit();
    world.replace(BILLING, "-amount", "0");
    world.commit();
    world.git(&["checkout", "-qb", "feature"]);
    world.run("kb check --since main").ok();

    world.replace(BILLING, "100", "7");
    world.commit();
    world.write("deploy.sh", "retry_policy=3\n");
    let stale = |flags: &str| {
        column(
            &world
                .run(&format!("kb check --json {flags}"))
                .exits(1)
                .json()["stale"],
            "id",
        )
    };
    assert_eq!(
        stale("--since main"),
        [
            format!("{ABSENCE_ID}-23255b4e"),
            format!("{FLOW_ID}-3557763f")
        ]
    );
    assert_eq!(
        stale(""),
        [
            format!("{ABSENCE_ID}-23255b4e"),
            format!("{FLOW_ID}-3557763f"),
            format!("{TRAP_ID}-908af985")
        ]
    );
    world
        .run("kb check --since nowhere")
        .exits(1)
        .complains("git knows no commit `nowhere`");
}

#[test]
fn diff_shows_the_claims_own_code_even_if_it_was_never_committed() {
    let world = shop();
    world.append(BILLING, "# Not committed.\n");
    world.put(flow());
    world.replace(BILLING, "100", "7");
    world.replace(BILLING, "-amount", "0");
    let claims = &world.run(&format!("kb diff {FLOW_ID} --json")).ok().json()["claims"];
    let of_callee = format!("In {BILLING}:\n{THE_CHANGE}");
    assert_eq!(column(claims, "diff"), [&of_callee, THE_CHANGE]);
}

#[test]
fn diff_in_a_clone_finds_the_verified_text_in_git() {
    let world = shared_shop();
    world.append(BILLING, "# Committed after the note was written.\n");
    world.put(flow());
    world.commit();
    world.replace(BILLING, "100", "7");
    world.commit();
    world
        .clone_as("mate")
        .run(&format!("kb diff {FLOW_ID}"))
        .ok()
        .has(THE_CHANGE);
}

#[test]
fn diff_admits_when_the_verified_text_is_gone() {
    let world = shared_shop();
    world.replace(BILLING, "100", "50");
    world.put(flow());
    world.replace(BILLING, "50", "7");
    world.commit();
    world
        .clone_as("mate")
        .run(&format!("kb diff {FLOW_ID}"))
        .ok()
        .has("neither kept here nor in git")
        .lacks("@@");
}

#[test]
fn verify_stamps_only_the_chosen_claims() {
    let world = shop();
    world.put(json!([hub(), flow()]));
    world.replace(BILLING, "amount", "sum");
    world.replace(ORDERS, "cart", "basket");
    world
        .run(&format!("kb verify {BILLING_ID} --symbol refund_card"))
        .ok();
    world
        .run(&format!("kb verify {FLOW_ID} --path {ORDERS}"))
        .ok();
    assert_eq!(world.states(BILLING_ID), ["changed", "fresh"]);
    assert_eq!(world.states(FLOW_ID), ["fresh", "changed"]);
    world.run(&format!("kb verify {BILLING_ID}")).ok();
    assert_eq!(world.states(BILLING_ID), ["fresh", "fresh"]);
    world
        .run(&format!("kb verify {BILLING_ID} --symbol void_card"))
        .exits(1)
        .complains("void_card");
}

#[test]
fn verify_refuses_code_that_is_gone() {
    let world = shop();
    world.put(hub());
    world.write(BILLING, CHARGE);
    world
        .run(&format!("kb verify {BILLING_ID}"))
        .exits(1)
        .complains("nothing was verified");
    assert_eq!(world.note(BILLING_ID)["edits"], 1);
}

#[test]
fn verify_anchors_notes_to_a_renamed_file() {
    let world = shop();
    world.put(json!([trap(), hub(), flow()]));
    world.git(&["mv", BILLING, "src/pay.py"]);
    for id in [BILLING_ID, FLOW_ID, TRAP_ID] {
        world.run(&format!("kb verify {id}")).ok();
    }
    assert_eq!(
        column(&world.run("kb list --json").json()["notes"], "state"),
        ["fresh"; 3]
    );
    world
        .run("kb lookup src/pay.py")
        .has("[fresh] charge_card: Multiplies by 100.")
        .has("(trap, id")
        .lacks(BILLING);
    assert_eq!(
        column(&world.note(FLOW_ID)["steps"], "path"),
        [ORDERS, "src/pay.py"]
    );
    assert_eq!(world.note(BILLING_ID)["status"], "superseded");
    world.run("kb search card payments").has("src/pay.py (file");
}

#[test]
fn verify_takes_a_facet_along_with_its_symbol() {
    let world = shop();
    world.put(json!([trap(), hub()]));
    world.write(BILLING, CHARGE);
    world.write("src/refunds.py", REFUND);
    for id in [BILLING_ID, TRAP_ID] {
        world.run(&format!("kb verify {id}")).ok();
    }
    world
        .run("kb lookup src/billing.py")
        .has("[fresh] charge_card")
        .lacks("refund");
    world
        .run("kb lookup src/refunds.py")
        .has("[fresh] refund_card: Flips the sign.")
        .has("[fresh] Callers must not");
    assert_eq!(
        column(&world.run("kb list --json").json()["notes"], "state"),
        ["fresh"; 3]
    );
}
