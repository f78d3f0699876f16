//! `kb repair` and `kb prune`, and that what any page suggests is accepted.

use serde_json::{Value, json};

use crate::shop::*;
use crate::world::{BINARY, Output, World, column};

fn notes() -> Vec<Value> {
    let mut story = flow();
    story["summary"] = json!("charge_card takes the total times 100.");
    story["invariants"] = json!(["Never more than 100 times."]);
    let mut lesson = trap();
    lesson["title"] = json!("Refunds by refund_card, charges times 100");
    lesson["anchors"] = json!([
        {"path": BILLING, "symbols": ["charge_card", "refund_card"]},
        {"path": ORDERS},
    ]);
    let mut both = hub();
    both["summary"] = json!("Has charge_card.");
    vec![single("Times 100."), both, story, lesson]
}

type Change = fn(&World);

/// Gives `visit` each note after each change, and a word to fill any placeholder with.
fn for_each_change(visit: impl Fn(&World, &str)) {
    let changes: [(Change, &str); 7] = [
        (|it| it.replace(BILLING, "100", "100 + 0"), ""),
        (|it| it.replace(BILLING, "100", "7"), "Sevenfold."),
        (|it| it.replace(BILLING, "charge_card", "debit"), "debit"),
        (
            |it| it.replace(BILLING, CHARGE, "def bill():\n    pass\n"),
            "bill",
        ),
        (|it| it.remove(BILLING), "Gone."),
        (
            |it| {
                it.git(&["mv", BILLING, "src/pay.py"]);
                it.replace("src/pay.py", "100", "7");
            },
            "Sevenfold.",
        ),
        (
            |it| {
                it.replace(BILLING, CHARGE, "");
                it.write("src/charge.py", CHARGE.replace("100", "7"));
            },
            "Sevenfold.",
        ),
    ];
    for (number, (change, word)) in changes.into_iter().enumerate() {
        for note in notes() {
            let world = shop();
            world.put(note.clone());
            change(&world);
            println!("change {number} of {note}");
            visit(&world, word);
        }
    }
}

#[test]
fn the_call_that_repair_shows_settles_any_note_after_any_change() {
    for_each_change(|world, word| {
        let page = world.run("kb repair").ok().stdout;
        world.send_suggested(&page, word).ok();
        world.run("kb check").ok();
    });
}

#[test]
fn a_verification_that_diff_or_lint_suggests_is_accepted() {
    let suggested = std::cell::Cell::new(0);
    for_each_change(|world, _| {
        let diff = world
            .run(&format!("kb diff {}", world.ids()[0]))
            .ok()
            .stdout;
        let pages = diff + &world.run("kb lint").ok().stdout;
        if let Some((_, rest)) = pages.split_once("coldstart kb verify ") {
            let arguments = rest.split(['`', '\n']).next().unwrap();
            let line = format!("\"$0\" kb verify {arguments}");
            Output::of(world.command("sh").args(["-c", &line, BINARY]), "").ok();
            suggested.set(suggested.get() + 1);
        }
    });
    assert!(suggested.get() >= notes().len());
}

#[test]
fn repair_takes_the_most_recalled_first_a_page_at_a_time() {
    let world = shop();
    world.put(json!([hub(), flow(), trap()]));
    world.replace(BILLING, "100", "7");
    world.replace(BILLING, "-amount", "0 - amount");
    let order = |flags: &str| {
        column(
            &world.run(&format!("kb repair --json {flags}")).ok().json()["unsettled"],
            "note",
        )
    };
    assert_eq!(order(""), [BILLING_ID, FLOW_ID, TRAP_ID]);
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let recall = json!([now, {"prompt": [TRAP_ID]}]);
    world.write(
        &format!("{PRIVATE_STORE}/.local/usage.jsonl"),
        format!("{recall}\n"),
    );
    assert_eq!(order(""), [TRAP_ID, BILLING_ID, FLOW_ID]);
    assert_eq!(order("--offset 1 --limit 1"), [BILLING_ID]);
    assert_eq!(order(&format!("--path {ORDERS}")), [FLOW_ID]);
    assert_eq!(order(TRAP_ID), [TRAP_ID]);
    for _ in 0..3 {
        let page = world.run("kb repair --limit 1").ok().stdout;
        world.send_suggested(&page, "Sevenfold.").ok();
    }
    world
        .run("kb repair")
        .ok()
        .prints(&["kb repair: nothing to repair."]);
}

#[test]
fn an_absence_that_only_a_document_names_is_narrowed() {
    let world = shop();
    world.put(absence());
    world.write("README.md", "There is no retry_policy.\n");
    world.run("kb check --fail-on broken").ok();
    let page = world.run("kb repair").ok().stdout;
    world.send_suggested(&page, "…").exits(1);
    world.send_suggested(&page, "src/**").ok();
    world.run("kb check").ok();
}

#[test]
fn list_has_the_stale_notes_alone_on_request() {
    let world = shop();
    world.put(json!([hub(), trap()]));
    world.replace(BILLING, "100", "7");
    let listed = world.run("kb list --stale --json").ok().json();
    assert_eq!(column(&listed["notes"], "id"), [BILLING_ID]);
    assert_eq!(listed["total"], 1);
}

#[test]
fn prune_retracts_only_what_has_lost_all_its_code_and_only_when_told() {
    let world = shop();
    world.put(json!([
        hub(),
        flow(),
        trap(),
        absence(),
        topic("Money", "It is round.")
    ]));
    world.replace(BILLING, REFUND, "");
    let gone = |flags: &str| {
        column(
            &world.run(&format!("kb prune --json {flags}")).ok().json()["notes"],
            "id",
        )
    };
    assert_eq!(gone(""), [TRAP_ID]);
    world.append(BILLING, &REFUND.replace("refund_card", "give_back"));
    assert_eq!(gone(""), [""; 0]);
    world
        .run("kb repair")
        .has("refund_card is now called give_back.");
    world.remove(BILLING);
    assert_eq!(gone(""), [TRAP_ID, BILLING_ID]);
    assert_eq!(world.ids().len(), 5);
    assert_eq!(gone("--yes"), [TRAP_ID, BILLING_ID]);
    assert_eq!(world.ids(), [FLOW_ID, "money", ABSENCE_ID]);
}

#[test]
fn prune_keeps_notes_on_code_that_has_moved_or_has_yet_to_be_merged() {
    let world = shop();
    world.put(hub());
    world.git(&["checkout", "-qb", "feature"]);
    world.write("src/tax.py", "def vat(amount):\n    return amount // 5\n");
    world.put(facet_on("src/tax.py", "vat", "Rounds down."));
    world.commit();
    world.git(&["checkout", "-q", "main"]);
    world.git(&["worktree", "add", "-q", "../other"]);
    let other = world.at("../other");
    other.write("src/tips.py", "def tip(bill):\n    return bill / 9\n");
    other.put(facet_on("src/tips.py", "tip", "A ninth."));
    world.git(&["mv", BILLING, "src/pay.py"]);
    world
        .run("kb prune --yes")
        .ok()
        .has("retracted 0 notes")
        .has("Kept: 2 other notes");
    assert_eq!(world.ids().len(), 3);
}

#[test]
fn prune_on_a_branch_keeps_the_private_notes_on_what_the_main_branch_has() {
    let world = shop();
    world.put(hub());
    world.git(&["checkout", "-qb", "feature"]);
    world.remove(BILLING);
    world.commit();
    world.run("kb prune --yes").ok().has("retracted 0 notes");
    world.git(&["checkout", "-q", "main"]);
    world.git(&["merge", "-q", "feature"]);
    world.run("kb prune --yes").ok().has("retracted 1 note");
}
