//! The notebook and git: privacy, `kb commit`, merges and worktrees.

use serde_json::{Value, json};

use crate::shop::*;
use crate::world::{World, column};

fn worktree(main: &World) -> World {
    main.git(&["worktree", "add", "-q", "../side"]);
    main.at("../side")
}

#[test]
fn a_notebook_is_private_without_any_set_up() {
    let world = shop();
    world.put(flow());
    world.run("find charge_card").ok();
    assert_eq!(world.git(&["status", "--porcelain", "-uall"]), "");
    world
        .run("kb commit")
        .exits(1)
        .complains("--commit-notebook");
    world.run("kb init").ok();
    assert_eq!(
        world.git(&["status", "--porcelain", "-uall", ".coldstart"]),
        ""
    );
}

#[test]
fn commit_publishes_the_notebook_and_its_merge_rule_and_nothing_else() {
    let world = shop();
    world.put(flow());
    world.run("kb init --commit-notebook").ok();
    world.append(ORDERS, "# Staged.\n");
    world.git(&["add", ORDERS]);
    world
        .run("kb commit -m Notes")
        .ok()
        .prints(&["kb commit: committed the notebook, with 1 note changed"]);
    assert_eq!(
        world
            .git(&["show", "--format=%s", "--name-only"])
            .split_whitespace()
            .collect::<Vec<_>>(),
        [
            "Notes",
            ".coldstart/.gitignore",
            ".coldstart/notebook/.gitattributes",
            ".coldstart/notebook/.gitignore",
            &log_of(FLOW_ID),
            ".coldstart/notebook/okf.yaml",
        ]
    );
    assert_eq!(
        world.git(&["status", "--porcelain", ".coldstart", "src"]),
        "M  src/orders.py\n"
    );
    world
        .run("kb commit")
        .ok()
        .prints(&["kb commit: nothing to commit"]);
}

#[test]
fn a_crlf_clone_reads_fresh_notes_and_stays_clean() {
    let world = shared_shop();
    world.put(json!([hub(), flow()]));
    world.run("kb commit").ok();
    world.git(&["clone", "-q", "-c", "core.autocrlf=true", ".", "../mate"]);
    let mate = world.at("../mate");
    assert!(mate.read(BILLING).contains('\r'));
    assert_eq!(
        column(&mate.run("kb list --json").json()["notes"], "state"),
        ["fresh"; 2]
    );
    mate.run("kb render").ok();
    mate.run("find charge_card").ok();
    assert_eq!(mate.git(&["status", "--porcelain", "-uall"]), "");
}

#[test]
fn branches_merge_to_the_same_notes_in_either_order() {
    let origin = shared_shop();
    origin.put(single("Base."));
    origin.run("kb commit").ok();
    let world = origin.clone_as("mate");
    for (branch, title) in [("a", "支付流程"), ("b", "订单导出")] {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.put(json!([
            {"id": BILLING_ID, "summary": branch, "identityAliases": [branch]},
            topic(title, branch),
        ]));
        world.run("kb commit").ok();
    }
    let merged = |ours: &str, theirs: &str| -> Vec<Value> {
        world.git(&["checkout", "-q", "--detach", ours]);
        world.git(&["merge", "-q", "--no-edit", theirs]);
        assert!(world.lint("malformed").is_empty());
        world.ids().iter().map(|id| world.note(id)).collect()
    };
    assert_eq!(merged("a", "b"), merged("b", "a"));
    assert_eq!(world.ids().len(), 3);
    let note = world.note(BILLING_ID);
    assert_eq!(
        (&note["summary"], &note["identityAliases"]),
        (&json!("b"), &json!(["card payments", "a", "b"]))
    );
}

#[test]
fn worktrees_share_a_private_notebook_and_judge_it_by_their_own_code() {
    let main = shop();
    main.put(single("Cents."));
    let side = worktree(&main);
    side.put(flow());
    side.replace(BILLING, "100", "7");
    assert_eq!(
        [main.states(BILLING_ID), side.states(BILLING_ID)],
        [["fresh"], ["changed"]]
    );
    side.git(&["checkout", BILLING]);
    main.git(&["worktree", "remove", "../side"]);
    assert_eq!(main.ids(), [FLOW_ID, BILLING_ID]);
}

#[test]
fn a_shared_notebook_goes_with_its_branch() {
    let main = shared_shop();
    let side = worktree(&main);
    side.put(flow());
    side.run("kb commit").ok();
    assert!(main.ids().is_empty());
    main.git(&["merge", "-q", "side"]);
    assert_eq!(main.ids(), [format!("{FLOW_ID}-3557763f")]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_worktree_keeps_its_notes_when_the_main_checkout_is_read_only() {
    use std::os::unix::fs::MetadataExt;

    use crate::world::{BINARY, Output};

    let main = shop();
    main.put(single("Cents."));
    let side = worktree(&main);
    let chmod =
        |mode: &str| Output::of(main.command("chmod").args(["-R", mode, ".coldstart"]), "").ok();
    // Permissions bind root only once it gives up the right to override them.
    let is_root = main.path(BILLING).metadata().unwrap().uid() == 0;
    let mut writer = side.command(if is_root { "setpriv" } else { "env" });
    writer.args(
        is_root
            .then_some(["--bounding-set=-dac_override", "--inh-caps=-dac_override"])
            .into_iter()
            .flatten(),
    );
    chmod("a-w");
    let written = Output::of(
        writer.args([BINARY, "kb", "write", "-"]),
        flow().to_string(),
    );
    chmod("u+w");

    written.ok();
    assert!(side.path(&log_of(FLOW_ID)).exists());
    assert_eq!(side.ids(), [FLOW_ID, BILLING_ID]);
    assert_eq!(side.git(&["status", "--porcelain", "-uall"]), "");
}

#[test]
fn a_private_note_survives_a_pull_of_a_newly_shared_notebook() {
    let world = shop();
    let mate = world.clone_as("mate");
    mate.put(single("Private finding."));
    world.run("kb init --commit-notebook").ok();
    world.put(single("Shared finding."));
    world.run("kb commit").ok();
    mate.git(&["pull", "-q"]);
    mate.run(&format!("kb log {BILLING_ID}"))
        .has("Shared finding.")
        .has("Private finding.");
}

#[test]
fn unrelated_notes_with_one_title_on_two_branches_stay_two_notes() {
    let world = shared_shop();
    for (branch, summary) in [
        ("a", "Prices are cached for an hour."),
        ("b", "Templates compile once."),
    ] {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.put(topic("Cache gotcha", summary));
        world.commit();
    }
    world.git(&["merge", "-q", "--no-edit", "a"]);
    assert_eq!(world.ids().len(), 2);
}

#[test]
fn sharing_from_a_worktree_keeps_the_private_notes_in_view() {
    let main = shop();
    main.put(flow());
    main.git(&["worktree", "add", "-q", "../side"]);
    let side = main.at("../side");
    side.run("kb init --commit-notebook")
        .exits(1)
        .complains("from the main checkout");
    assert_eq!(side.ids(), [FLOW_ID]);
}
