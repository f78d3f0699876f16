//! `kb compact` changes no note, and no open branch conflicts with it.

use super::*;

fn pages(world: &World) -> Vec<Value> {
    world.ids().iter().map(|id| world.note(id)).collect()
}

fn change_files(world: &World) -> Value {
    world.run("kb status --json").json()["changeFiles"].take()
}

#[test]
fn it_leaves_the_same_notes_in_logs_and_nothing_private() {
    let world = shared_shop();
    world.put(json!([hub(), flow(), trap(), retraction(TRAP_ID)]));
    world.run(&format!("kb verify {BILLING_ID}")).ok();
    world.put_privately(facet("audit", "Mine."));
    let before = pages(&world);
    world
        .run("kb compact")
        .ok()
        .has("folded 5 change files into the logs of 3 notes");
    assert_eq!(pages(&world), before);
    assert_eq!(change_files(&world), 0);
    assert_eq!(world.read(&shared_log_of(BILLING_ID)).lines().count(), 2);
    assert!(!world.publishes("Mine."));
    world.run("kb compact").ok().has("nothing to do");
}

#[test]
fn status_says_when_it_is_worth_running() {
    let world = shared_shop();
    world.put(single("One."));
    world.run("kb status").lacks("compact");
    world.put((0..199).map(|n| single(&n.to_string())).collect());
    world
        .run("kb status")
        .has("200 change files")
        .has("kb compact");
}

#[test]
fn an_open_branch_merges_after_it_even_one_that_was_squashed_or_reverts() {
    let world = shared_shop().without_merge_drivers();
    world.put(hub());
    world.commit();
    world.run(&format!("kb verify {BILLING_ID}")).ok();
    world.commit();
    world.on_branch("reverts", || {
        world.git(&["revert", "--no-edit", "HEAD"]);
        world.run(&format!("kb verify {BILLING_ID}")).ok();
    });
    world.on_branch("squashed", || drop(world.put(on_orders("Squashed."))));
    world.git(&["checkout", "-q", "main"]);
    world.git(&["merge", "-q", "--squash", "squashed"]);
    world.commit();
    world.run("kb compact").ok();
    world.run(&format!("kb verify {BILLING_ID}")).ok();
    world.commit();

    world.merge("reverts");
    world.merge("squashed");
    let merged = pages(&world);
    world.run("kb compact").ok();
    assert_eq!(pages(&world), merged);
    let log = world.read(&shared_log_of("src-orders-py-5b0cbed4"));
    assert_eq!(log.matches("Squashed.").count(), 1);
}

#[test]
fn a_damaged_file_stays_and_so_does_one_that_the_npm_tools_write_would_hide() {
    let world = shared_shop();
    world.put(json!([single("Ours."), on_orders("Whole.")]));
    world.write(&format!("{CHANGES}/torn_1.note"), "{\"summary\": \"cut of");
    let theirs = json!({
        "v": 1, "ts": "2999-01-01T00:00:00.000Z", "op": "put", "type": "file", "summary": "Theirs.",
    });
    world.write(&shared_log_of(BILLING_ID), format!("{theirs}\n"));
    world
        .run("kb compact")
        .exits(1)
        .has("folded 1 change file")
        .has("left files of torn")
        .has("a write by the npm tool disputes it");
    world.lookup(BILLING).has("Ours.").has("Theirs.");

    world.put(single("Settled."));
    world.remove(&format!("{CHANGES}/torn_1.note"));
    world.run("kb compact").ok();
    world.lookup(BILLING).has("Settled.").lacks("disputed");
}
