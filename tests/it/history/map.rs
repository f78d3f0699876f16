//! `gs` of a folder.

use super::store;
use crate::world::column;

#[test]
fn a_map_has_the_parts_with_their_most_used_symbols_and_their_notes() {
    let world = store();
    world.write("README.md", "# Store\n");
    world.write_notes(
        "rule: Run make first\napplies to: .\nAlways.\n\n\
         trap: Cents are whole\nanchor: src/billing.py charge_card\nRound.",
    );
    world
        .run("gs .")
        .ok()
        .has("Run make first")
        .has("\nsrc/ (3): charge_card, place_order, refund_card\n  Lesson: [fresh] Cents are whole")
        .has("Also: README.md\n");
    world
        .at("src")
        .run("gs .")
        .has("\nbilling.py: charge_card, refund_card\n  Lesson: ")
        .lacks("Run make first");
    let map = world.run("gs src/ --match refund --json").ok().json();
    assert_eq!(
        column(&map["parts"], "path"),
        ["src/billing.py", "src/orders.py", "src/panel.py"]
    );
    assert_eq!(
        map["parts"][0]["symbols"],
        serde_json::json!(["refund_card"])
    );
}

#[test]
fn a_folder_with_most_of_the_source_is_opened_and_the_page_keeps_to_its_budget() {
    let world = store();
    for number in 0..300 {
        let code = format!("def a_long_name_for_step_{number}():\n    pass\n");
        world.write(&format!("src/steps/deep/step_{number}.py"), code);
    }
    world
        .run("gs .")
        .has("\nsrc/* (3): charge_card")
        .has("\nsrc/steps/deep/ (300): ");
    let page = world.run("gs src/steps/deep").ok().has(" more)\n").stdout;
    assert!(page.len() <= 4000, "{}", page.len());
}
