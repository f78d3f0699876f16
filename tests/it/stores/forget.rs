//! `kb forget` leaves no copy of a note on this machine, and names those that it cannot reach.

use super::*;

const WORD: &str = "opensesame";

fn telling_lesson() -> Value {
    let mut lesson = trap();
    lesson["title"] = json!(format!("Say {WORD}"));
    lesson["body"] = json!(format!("The admin logs in with {WORD}."));
    lesson
}

#[test]
fn nothing_is_left_in_any_worktree_cache_page_session_or_tally() {
    let main = shop();
    main.run("init --client claude").ok();
    main.commit();
    main.run(&format!("kb search {WORD}")).ok();
    main.put(json!([telling_lesson(), flow()]));
    let side = main.worktree("side");
    side.run("kb search admin").has(WORD);
    for checkout in [&main, &side] {
        checkout
            .prompt("refund_card in billing.py: the admin logs in")
            .has(WORD);
        for command in ["kb render", "kb view --no-open", "graph --no-open"] {
            checkout.run(command).ok();
        }
    }
    side.run(&format!("kb forget say-{WORD}"))
        .ok()
        .prints(&["kb forget: erased say-opensesame."]);
    let everything = main.at("..");
    assert_eq!(everything.files_holding(WORD), [""; 0]);
    assert!(
        everything
            .snapshot()
            .keys()
            .all(|name| !name.contains(WORD))
    );
    assert_eq!(main.ids(), [FLOW_ID]);
    assert!(
        side.read(".coldstart/notebook/index.html")
            .contains(FLOW_ID)
    );
    main.run(&format!("kb forget say-{WORD}")).exits(2);
}

#[test]
fn a_shared_note_goes_from_gits_index_too_and_its_commits_are_named() {
    let world = shared_shop();
    world.put_privately(telling_lesson());
    world.run("kb share --all").ok();
    world.git(&["add", "-A"]);
    world
        .run(&format!("kb forget say-{WORD}"))
        .ok()
        .lacks("history");
    assert_eq!(world.dirty(), [""; 0]);
    assert_eq!(world.ids(), [""; 0]);
    assert_eq!(world.files_holding(WORD), [""; 0]);

    world.put(telling_lesson());
    world.commit();
    let commit = world.git(&["rev-parse", "--short", "HEAD"]);
    world.run("kb compact").ok();
    world.commit();
    world.worktree("side");
    world
        .run(&format!("kb forget say-{WORD}"))
        .has("Git history still has it, in 2 commits")
        .has(commit.trim())
        .has("still checked out in");
    world.run("kb commit").ok().has("1 note changed");
    assert_eq!(world.at(".coldstart").files_holding(WORD), [""; 0]);
}

#[test]
fn the_note_of_a_files_earlier_path_goes_too_and_a_quote_is_named() {
    let world = shop();
    let sentence = format!("The admin logs in with {WORD}.");
    world.put(json!([single(&sentence), topic("Copied", &sentence)]));
    world.put(on_orders("Superseded, and no copy."));
    world.git(&["mv", BILLING, "src/money.py"]);
    world.run(&format!("kb verify {BILLING_ID}")).ok();
    let moved = &world.ids()[1];
    world.put(json!({"op": "supersede", "path": ORDERS, "by": moved}));
    world
        .run(&format!("kb forget {moved}"))
        .has(BILLING_ID)
        .lacks("orders")
        .has("hold sentences of it: copied.");
    world.run("kb forget copied").ok();
    assert_eq!(world.at("..").files_holding(WORD), [""; 0]);
}

#[test]
fn the_private_part_can_go_alone() {
    let world = shared_shop();
    world.put(hub());
    world.commit();
    let forget = format!("kb forget {BILLING_ID} --private");
    world.run(&forget).exits(1).complains("no private part");
    world.put_privately(facet("audit", WORD));
    world.run(&forget).ok();
    assert_eq!(world.at("..").files_holding(WORD), [""; 0]);
    assert_eq!(world.states(BILLING_ID), ["fresh"; 2]);
    assert_eq!(world.dirty(), [""; 0]);
}
