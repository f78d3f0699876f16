//! `capture --seed`, and what `init` says of it.

use super::{BILLING, ORDERS, store};
use crate::world::World;

const SEED: &str = "capture --seed";

fn eventful() -> World {
    let world = store();
    world.write("Makefile", "test:\n");
    world.write("src/schema.py", "");
    world.write("web/form.js", "");
    for number in 0..3 {
        for path in [BILLING, ORDERS] {
            world.append(path, "x = 1\n");
        }
        world.commit_as(&format!("Fix rounding {number}"));
        for path in ["src/schema.py", "web/form.js"] {
            world.append(path, "x = 1\n");
        }
        world.commit_as("Add a field");
    }
    world.change(
        "src/panel.py",
        "1",
        "2",
        "Revert \"Narrow the panel\"\n\nIt hid the total.",
    );
    world
}

#[test]
fn the_worklist_has_each_sort_of_item_until_a_note_covers_it() {
    let world = eventful();
    let items = [
        (
            "See Makefile.",
            "trap: Tests need a database\napplies to: .\nStart it first.",
        ),
        (
            "src/billing.py was fixed 3 times",
            "trap: Cents\nanchor: src/billing.py charge_card\nRound.",
        ),
        (
            "src/orders.py was fixed 3 times",
            "rule: Carts\napplies to: src/orders.py\nNever empty.",
        ),
        (
            "  | It hid the total.",
            "rationale: Wide\nanchor: src/panel.py\nThe total must show.",
        ),
        (
            "src/schema.py changed with web/form.js in 4 of",
            "rule: Fields\napplies to: src/schema.py\nAlso edit form.js.",
        ),
    ];
    world
        .run(SEED)
        .lacks("billing.py changed with")
        .lacks("orders.py changed with")
        .has("the last page");
    world.write_notes("rule: Never log the latest card\napplies to: .\nIt is secret.");
    for (item, note) in items {
        world.run(SEED).ok().has(item);
        world.write_notes(note);
        world.run(SEED).ok().lacks(item);
    }
    world.run(SEED).has("Nothing is left to seed.");
}

#[test]
fn an_item_keeps_its_page_while_others_are_noted() {
    let world = store();
    for name in ["a", "b", "c", "d"] {
        for number in 0..3 {
            world.write(&format!("src/{name}.py"), format!("x = {number}\n"));
            world.commit_as("Fix a crash");
        }
    }
    world
        .run(SEED)
        .lacks("src/d.py")
        .has("coldstart capture --seed --page 2\n");
    world.write_notes("rule: Careful\napplies to: src/a.py\nIt crashes.");
    world
        .run(&format!("{SEED} --page 2"))
        .has("- src/d.py")
        .lacks("src/c.py");
}

#[test]
fn init_ends_with_what_it_found_and_installs_the_command() {
    let world = eventful();
    let report = world.run("init --client claude").ok().stdout;
    let last: Vec<&str> = report.lines().rev().take(2).collect();
    assert_eq!(
        last[1],
        "Read 8 commits, and found 2 files that are often fixed, 1 revert with its reason, \
         1 pair of files that change together."
    );
    assert!(last[0].contains("/seed-notes"), "{report}");
    assert!(
        world
            .read(".claude/commands/seed-notes.md")
            .contains("coldstart capture --seed")
    );
}
