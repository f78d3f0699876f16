//! `find` with each kind of query that an agent has: names, paths, messages, traces and prose.

use serde_json::json;

use crate::shop::*;
use crate::world::{World, column};

/// A file that repeats every word of the others, and so wins on words alone.
fn crowded() -> World {
    let world = shop();
    let noise = "if card: charge(card, order, refund, declined, billing, bank, test, the, was, \
        by, setup, guide)\n";
    world.write(
        "src/card_charge.py",
        format!(
            "{}charge_card(order.place)\ntest_refund_twice\n",
            noise.repeat(30)
        ),
    );
    world.write(
        "src/bank.py",
        "def ask(card):\n    raise Refused(f'the card {card} was declined by the bank')\n",
    );
    world.write("tests/test_misc.py", "def test_refund_twice():\n    pass\n");
    world.write("docs/start.md", "# Billing setup\n\nAsk the bank.\n");
    world
}

#[track_caller]
fn first(world: &World, query: &str) -> String {
    column(
        &world.pipe("find - --json", query).ok().json()["ranked"],
        "path",
    )
    .swap_remove(0)
}

#[test]
fn a_symbol_puts_its_definition_first_however_it_is_written() {
    let world = crowded();
    for name in [
        "charge_card",
        "chargeCard",
        "charge_card()",
        "`charge_card`",
        "billing.charge_card",
    ] {
        assert_eq!(first(&world, name), BILLING, "{name}");
    }
    for name in ["Order.place", "Order::place", "Order#place"] {
        assert_eq!(first(&world, name), ORDERS, "{name}");
    }
}

#[test]
fn a_path_puts_its_file_first() {
    let world = crowded();
    for path in [
        "billing.py",
        "src/billing.py:2",
        "./src/billing",
        "C:\\shop\\src\\billing.py",
    ] {
        assert_eq!(first(&world, path), BILLING, "{path}");
    }
}

#[test]
fn a_message_finds_its_source_across_the_values_in_it() {
    assert_eq!(
        first(&crowded(), "the card 4242 was declined by the bank"),
        "src/bank.py"
    );
}

#[test]
fn a_stack_trace_puts_its_innermost_frame_first_and_shows_the_line() {
    let world = crowded();
    let python = "Traceback (most recent call last):\n  File \"/srv/src/orders.py\", line 6, in \
                  place\n  File \"/srv/src/billing.py\", line 6, in refund_card\n  File \
        \"/usr/lib/json/bank.py\", line 1, in x\n";
    assert_eq!(first(&world, python), BILLING);
    world.pipe("find -", python).ok().has("\n  L6: ");
    world.write("java/shop/Till.java", "package shop; class Till {}");
    world.write(
        "java/shop/Door.java",
        "package shop; class Door { Till till; void open() {} }",
    );
    assert_eq!(
        first(
            &world,
            "Error\n\tat shop.Till.open(Till.java:1)\n\tat shop.Door.open(Door.java:1)\n"
        ),
        "java/shop/Till.java"
    );
}

#[test]
fn tests_and_documents_are_found_when_they_are_meant() {
    let world = crowded();
    assert_eq!(first(&world, "test_refund_twice"), "tests/test_misc.py");
    assert_eq!(first(&world, "Billing setup"), "docs/start.md");
    assert_eq!(first(&world, "docs billing setup"), "docs/start.md");
}

#[test]
fn a_slip_is_called_absent_and_offered_near_spellings() {
    let page = shop()
        .run("find refund_crad amonut")
        .ok()
        .has("In no file as a whole word: refund_crad, amonut");
    page.has("Close to refund_crad: refund_card\n")
        .has("Close to amonut: amount\n");
}

#[test]
fn notes_lend_their_names_and_appear_on_the_page() {
    let world = shop();
    world.put(json!({
        "type": "file-single",
        "path": BILLING,
        "summary": "Takes money.",
        "aliases": ["payment gateway"],
    }));
    assert_eq!(first(&world, "payment gateway"), BILLING);
    let title = flow()["title"].as_str().unwrap().to_owned();
    world.put(flow());
    world
        .pipe("find -", &title)
        .ok()
        .has(&format!("Flow: [fresh] {title}"));
    world.run("find refund_card").ok().lacks("Flow:");
    world
        .run("gs billing.py")
        .ok()
        .has(&format!("Flow: [fresh] {title}"));
}

#[test]
fn words_of_any_script_are_found_in_any_case() {
    let world = shop();
    world.write("src/ru.py", "# Проверка Заказа\n");
    world.write("src/zh.py", "# 检查订单状态\n");
    world
        .pipe("find -", "заказа")
        .ok()
        .has("▸ src/ru.py")
        .has("L1: # Проверка Заказа");
    world
        .pipe("find -", "订单")
        .ok()
        .has("▸ src/zh.py")
        .has("L1: # 检查订单状态");
}

#[test]
fn a_piped_page_has_no_colour_and_an_oversized_query_is_refused() {
    let world = shop();
    world.run("find charge_card").ok().lacks("\x1b");
    world
        .pipe("find -", "a ".repeat(600_000))
        .exits(1)
        .complains("over 1 MiB");
}
