//! Private notes beside shared ones: what keeps them private, and what `kb share` publishes.

use super::*;

#[test]
fn a_private_note_is_marked_and_stays_private_through_corrections_and_moves() {
    let world = shared_shop();
    world
        .put_privately(json!([on_orders("Mine."), trap()]))
        .has("private: it stays out of git");
    world.lookup(ORDERS).has("(file, private, id");
    world
        .run(&format!("gs {ORDERS}"))
        .has("[fresh] [private] Mine.");
    assert_eq!(world.note(TRAP_ID)["private"], "wholly");

    world.put(json!([on_orders("Mine, corrected."), {"id": TRAP_ID, "identityAliases": ["sign"]}]));
    world.git(&["mv", ORDERS, "src/sales.py"]);
    for id in world.ids() {
        world.run(&format!("kb verify {id}")).ok();
    }
    world.lookup("src/sales.py").has("[fresh] Mine, corrected.");
    world
        .run("kb init --commit-notebook")
        .has("none of your 2 private notes");
    assert_eq!(world.run("kb status --json").json()["changeFiles"], 0);
}

#[test]
fn a_shared_write_to_the_same_note_copies_nothing_private() {
    let world = shared_shop();
    let mut mine = facet("refund_card", "MINE alone.");
    mine["summary"] = json!("MINE in sum.");
    mine["incidentAliases"] = json!(["MINE symptom"]);
    mine["anchors"] = json!([{"path": BILLING, "symbols": ["MINE_symbol"]}]);
    world.put_privately(json!([mine, topic("MINE flow", "Links lead here.")]));
    world.put(facet("charge_card", "For all.")).lacks("private");
    let mut linking = facet("audit", "Links.");
    linking["facets"][0]["flows"] = json!(["MINE flow"]);
    world.put(linking).has("private");
    world.put(
        json!({"op": "retract", "id": BILLING_ID, "target": {"kind": "facet", "key": "audit"}}),
    );

    world.replace(BILLING, "amount", "cents");
    world.run(&format!("kb verify {BILLING_ID}")).ok();
    assert_eq!(world.states(BILLING_ID), ["fresh"; 3]);
    world
        .lookup(BILLING)
        .has("[fresh] [private] refund_card")
        .has("[fresh] charge_card");
    assert!(!world.publishes("MINE") && !world.publishes("mine-"));
    let mate = world.clone_as("mate");
    assert_eq!(mate.states(BILLING_ID), ["fresh"]);

    world.put(retraction(BILLING_ID));
    world.lookup(BILLING).exits(2);
}

#[test]
fn share_publishes_the_note_as_it_reads_with_its_labels_and_none_of_its_drafts() {
    let world = shared_shop();
    let mut story = flow();
    story["summary"] = json!("DRAFT summary.");
    story["invariants"] = json!(["DRAFT rule.", "Once."]);
    story["steps"][0]["role"] = json!("DRAFT role");
    world.put_privately(json!([hub(), story, facet("audit", "DRAFT facet.")]));
    world.replace(BILLING, "100", "7");
    let retract =
        |id, kind, key| json!({"op": "retract", "id": id, "target": {"kind": kind, "key": key}});
    world.put(json!([
        {"id": BILLING_ID, "facets": [{"symbol": "refund_card", "detail": "Negates."}]},
        {"id": FLOW_ID, "summary": "Charged.", "steps": flow()["steps"]},
        retract(BILLING_ID, "facet", "audit"),
        retract(FLOW_ID, "invariant", "DRAFT rule."),
    ]));
    let pages = |world: &World| [BILLING_ID, FLOW_ID].map(|id| world.note(id)["page"].to_string());
    let private = pages(&world);

    world
        .run(&format!("kb share {BILLING_ID}"))
        .ok()
        .has("shared 1 note");
    world
        .run(&format!("kb share {BILLING_ID}"))
        .exits(1)
        .has("shared already");
    world.run("kb share --all").ok().has(FLOW_ID);
    world.run("kb share --all").ok().has("nothing is private");
    assert!(!world.publishes("DRAFT"));
    let expected = private.map(|page| page.replace("private, ", ""));
    assert_eq!(pages(&world), expected);
    assert_eq!(pages(&world.clone_as("mate")), expected);
    world
        .run(&format!("kb log {FLOW_ID}"))
        .has("DRAFT summary.");
}

#[test]
fn a_part_that_went_and_came_back_is_shared_without_its_earlier_stamp_and_symbols() {
    let world = shared_shop();
    let steps = |role: &str| {
        let step = json!({"path": BILLING, "symbols": ["charge_card"], "role": role});
        json!({"id": FLOW_ID, "steps": [step]})
    };
    let anchor = json!({"kind": "anchor", "key": BILLING});
    world.put_privately(json!([
        flow(),
        steps("another"),
        steps("charges it"),
        trap(),
        {"op": "retract", "id": TRAP_ID, "target": anchor},
        {"id": TRAP_ID, "anchors": [{"path": BILLING, "symbols": ["charge_card"]}]},
    ]));
    let claims = |world: &World| [FLOW_ID, TRAP_ID].map(|id| world.note(id)["claims"].take());
    let private = claims(&world);
    assert_eq!(world.states(FLOW_ID), ["unverified", "fresh"]);
    world.run("kb share --all").ok();
    assert_eq!(claims(&world), private);
    assert_eq!(world.note(TRAP_ID)["kind"], "trap");
}

#[test]
fn a_private_correction_of_a_shared_text_replaces_it_for_the_team_once_shared() {
    let world = shared_shop();
    world.put(single("The team's."));
    world.put_privately(json!([single("DRAFT."), single("Better.")]));
    world.lookup(BILLING).has("Better.").lacks("team");
    world.replace(BILLING, "100", "7");
    world
        .run(&format!("kb verify {BILLING_ID}"))
        .has("1 privately");
    world.run("kb check").exits(1).has("as the team has it");
    world.run("kb share --all").ok();
    world.run("kb check").ok();
    assert!(!world.publishes("DRAFT"));
    let mate = world.clone_as("mate");
    mate.lookup(BILLING).has("[fresh] Better.").lacks("team");
}

#[test]
fn what_was_asked_to_be_private_is_shared_by_name_alone() {
    let world = shop();
    world.put_privately(topic("Layoffs", "Personal."));
    let mut linking = hub();
    linking["facets"][0]["flows"] = json!(["Layoffs"]);
    world.put(json!([linking, trap()]));
    world
        .run("kb init --commit-notebook")
        .has("with 1 note;")
        .has("stays private: it names the private note layoffs");
    assert!(!world.publishes("ayoffs"));
    world.run(&format!("kb share {BILLING_ID} layoffs")).ok();
    assert!(world.publishes("Personal."));
}

#[test]
fn share_refuses_what_it_cannot_do_and_changes_nothing() {
    let world = shop();
    world.put(json!([
        single("Uses PLACE today."),
        trap(),
        retraction(TRAP_ID)
    ]));
    world
        .run("kb share --all")
        .exits(1)
        .complains("--commit-notebook");
    world.run("kb share").exits(1);
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    world.replace(&log_of(BILLING_ID), "PLACE", &token);
    world
        .run("kb init --commit-notebook")
        .has("with 0 notes")
        .has("stays private: it holds what looks like");
    world.run("kb share nothing").exits(2);
    world
        .run(&format!("kb share {TRAP_ID}"))
        .exits(1)
        .has("retracted");
    assert!(!world.publishes(&token) && !world.publishes("negate"));
}

#[test]
fn no_tool_and_no_allow_rule_shares_compacts_or_forgets() {
    let world = shop();
    world.run("init --client claude --experience mcp").ok();
    let offered = world.read(".claude/settings.json") + include_str!("../../../src/mcp/tools.json");
    for verb in ["share", "compact", "forget"] {
        assert!(
            !offered.contains(&format!("kb {verb}")) && !offered.contains(&format!("kb_{verb}"))
        );
    }
}

#[test]
fn a_settlement_keeps_private_parts_private_and_corrects_the_teams() {
    let world = shared_shop();
    world.put(json!([facet("charge_card", "Times 100."), flow()]));
    world.put_privately(json!([
        facet("refund_card", "Walrus negates."),
        {"id": FLOW_ID, "invariants": ["Walrus times 100."]},
    ]));
    world.replace(BILLING, "100", "7");
    world.replace(BILLING, "refund_card", "give_back");
    world.put(json!([
        {"op": "settle", "id": BILLING_ID, "text": {"charge_card": "Sevenfold."},
            "symbols": {"refund_card": "give_back"}},
        {"op": "settle", "id": FLOW_ID, "text": {"invariant 1": "Walrus times 7.", "step 2": "septuples"}},
    ]));
    world.run("kb check").ok();
    world.lookup(BILLING).has("give_back: Walrus negates.");
    assert!(!world.publishes("Walrus"));
    assert!(world.publishes("Sevenfold.") && world.publishes("septuples"));
}
