//! `find`: always current, with evidence, and with nothing left behind.

use std::fs::File;

use serde_json::json;

use crate::shop::*;
use crate::world::{World, column};

#[track_caller]
fn found(world: &World, query: &str) -> Vec<String> {
    column(
        &world.run(&format!("find {query} --json")).ok().json()["ranked"],
        "path",
    )
}

#[test]
fn it_works_from_a_subdirectory_with_no_set_up_and_no_litter() {
    let world = shop();
    let before = world.snapshot();
    let output = world.at("src").run("find charge_card").ok().prints(&[
        "find charge_card",
        "",
        "▸ src/billing.py [1/1]",
        "  Defines: charge_card [L1-2]",
        "  Read: L1-2",
        "  Wired: used by orders.py",
        "  L1: def charge_card(amount):",
        "",
        "▸ src/orders.py [1/1]",
        "  Read: Order.place [L5-6]",
        "  Wired: uses billing.py",
        "  L6: return charge_card(sum(cart))",
    ]);
    assert_eq!(output.stderr, "", "no progress bar without a terminal");
    assert_eq!(world.snapshot(), before);
}

#[test]
fn new_edited_renamed_and_deleted_files_are_seen_at_once() {
    let world = shop();
    assert!(found(&world, "zebra").is_empty());
    world.write("src/new/zoo.py", "zebra = 1\n");
    assert_eq!(found(&world, "zebra"), ["src/new/zoo.py"]);
    world.append(ORDERS, "# zebra\n");
    world.remove("src/new/zoo.py");
    assert_eq!(found(&world, "zebra"), [ORDERS]);
    world.git(&["mv", ORDERS, "src/carts.py"]);
    assert_eq!(found(&world, "zebra"), ["src/carts.py"]);
}

#[test]
#[cfg_attr(windows, ignore = "a stamp there has no time of the last change")]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let world = shop();
    let modified = world.path(BILLING).metadata().unwrap().modified().unwrap();
    for (old, new) in [
        ("refund", "revoke"),
        ("revoke", "cancel"),
        ("cancel", "refund"),
    ] {
        assert_eq!(found(&world, old), [BILLING]);
        world.replace(BILLING, old, new);
        File::options()
            .write(true)
            .open(world.path(BILLING))
            .unwrap()
            .set_modified(modified)
            .unwrap();
        assert_eq!(found(&world, new), [BILLING]);
        assert!(found(&world, old).is_empty());
    }
}

#[test]
fn an_updated_index_answers_as_a_new_one_does() {
    let world = shop();
    for round in 0..4 {
        world.write(
            &format!("src/extra_{}.py", round % 2),
            "card = amount\n".repeat(round + 1),
        );
        world.run("index").ok();
    }
    world.remove("src/extra_0.py");
    let query = "find card amount --json";
    assert_eq!(
        world.run(query).ok().json(),
        world
            .run(&format!("{query} --cache-dir ../new"))
            .ok()
            .json()
    );
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let world = shop();
    let query = "find charge_card --cache-dir ../cache";
    let answer = world.run(query).ok().stdout;
    let cache = world.at("../cache");
    for name in cache
        .snapshot()
        .into_keys()
        .filter(|name| cache.path(name).is_file())
    {
        cache.write(&name, "damaged");
    }
    assert_eq!(world.run(query).ok().stdout, answer);
}

#[test]
fn a_noted_file_has_a_labelled_summary() {
    let world = shop();
    world.put(single("Works in cents."));
    world
        .run("find charge_card")
        .has("\n  Summary: [fresh] Works in cents.\n");
    world.replace(BILLING, "100", "7");
    world.run("find charge_card").has(
        "\n  Summary: [evidence changed: src/billing.py] (charge_card L1-2) Works in cents.\n",
    );
}

#[test]
fn paths_narrow_and_pages_divide_the_results() {
    let world = shop();
    assert_eq!(found(&world, "charge_card --path src/orders.py"), [ORDERS]);
    assert_eq!(
        found(&world, "charge_card --path src/**,!**/orders.py"),
        [BILLING]
    );
    assert_eq!(found(&world, "charge_card --max 1"), [BILLING]);
    assert_eq!(found(&world, "charge_card --max 1 --page 2"), [ORDERS]);
    world
        .run("find charge_card --max 1")
        .has("+1 weaker: --page 2");
    world
        .run("find charge_card --page 9")
        .ok()
        .has("The last page is 1.");
    world.run("find charge_card --max 0").exits(1);
}

#[test]
fn tests_rank_below_source_unless_asked_for() {
    let world = World::new();
    world.write(
        "src/ledger.py",
        "def post(entry):\n    return rounding(entry) + other(entry)\n",
    );
    world.write(
        "tests/test_ledger.py",
        "def check():\n    rounding(rounding(1))\n",
    );
    assert_eq!(
        found(&world, "rounding"),
        ["src/ledger.py", "tests/test_ledger.py"]
    );
    assert_eq!(
        found(&world, "rounding --tests"),
        ["tests/test_ledger.py", "src/ledger.py"]
    );
}

#[test]
fn json_has_the_fields_of_the_npm_tool_even_when_nothing_matches() {
    let world = shop();
    let answer = world.run("find refund_card billing --json").ok().json();
    assert_eq!(
        (&answer["terms"], &answer["nFiles"]),
        (&json!(["refund_card", "billing"]), &json!(2))
    );
    assert!(
        answer["rareTerms"].is_array()
            && answer["discTerms"].is_array()
            && answer["idf"]["billing"].is_f64()
    );
    let first = &answer["ranked"][0];
    assert_eq!(
        (&first["path"], &first["coverage"]),
        (&json!(BILLING), &json!(2))
    );
    assert_eq!(
        (&first["defines"], &first["inPath"]),
        (&json!(["refund_card"]), &json!(["billing"]))
    );
    assert!(first["score"].is_f64() && first["definesDiscriminating"].is_array());

    let nothing = world.run("find zebra --json").ok().json();
    assert_eq!(
        (&nothing["ranked"], &nothing["absentTerms"]),
        (&json!([]), &json!(["zebra"]))
    );
}

#[test]
fn every_text_file_that_git_would_track_is_findable() {
    let world = World::new();
    let mut visible = vec![
        ".github/workflows/ci.yml",
        "App.swift",
        "deploy.sh",
        "src/build/plan.py",
    ];
    for path in visible
        .iter()
        .chain(&["scratch/copy.py", "scratch/kept.py"])
    {
        world.write(path, "needle\n");
    }
    world.write(".gitignore", "scratch/\n");
    let sorted = || {
        found(&world, "needle")
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(Vec::from_iter(sorted()), visible);
    assert_eq!(found(&world, "src/build/plan.py")[0], "src/build/plan.py");

    world.git(&["add", "--force", "scratch/kept.py"]);
    visible.insert(3, "scratch/kept.py");
    assert_eq!(Vec::from_iter(sorted()), visible);
}

#[test]
fn values_in_env_files_are_never_shown_or_stored() {
    let world = shop();
    world.write(".env", "PAYMENT_TOKEN=swordfish\n");
    world
        .run("find PAYMENT_TOKEN")
        .has("▸ .env")
        .lacks("swordfish");
    for line in ["find PAYMENT_TOKEN --json", "gs .env", "gs .env --json"] {
        world.run(line).ok().lacks("swordfish");
    }
    assert!(found(&world, "swordfish").is_empty());
    assert_eq!(world.at("..").files_holding("swordfish"), ["repo/.env"]);
}

fn first_of(world: &World, query: &str) -> String {
    let found = world.run(&format!("find {query} --json")).ok().json();
    found["ranked"][0]["path"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn a_plural_or_an_agent_noun_finds_the_word_that_it_comes_from() {
    let world = World::with(&[
        ("aliases.py", "def resolve(aliases): pass\n"),
        ("formatter.py", "class Formatter: pass\n"),
    ]);
    assert_eq!(first_of(&world, "alias"), "aliases.py");
    world.run("find formatting").has("Defines: Formatter [L1]");
}

#[test]
fn an_old_copy_and_a_module_that_exports_a_name_come_after_its_home() {
    let rules = "def check_discount(order):\n    if order.discount: pass\n";
    let world = World::with(&[
        ("shop/v2/rules.py", rules),
        ("shop/v1/rules.py", &format!("# check discount\n{rules}")),
        (
            "shop/discount/__init__.py",
            "from shop.v2.rules import check_discount\n__all__ = ['check_discount']\n",
        ),
    ]);
    assert_eq!(first_of(&world, "check discount"), "shop/v2/rules.py");
    assert_eq!(first_of(&world, "v1 check discount"), "shop/v1/rules.py");
}

#[test]
fn filler_words_neither_win_nor_are_shown() {
    let world = World::with(&[
        (
            "ledger.py",
            "def settle_voucher(voucher):\n    if voucher.expired: return voucher\n\ndef value_of(item): pass\n",
        ),
        (
            "value.py",
            "# What happens when the value is wrong for the item\n",
        ),
    ]);
    for number in 0..12 {
        world.write(
            &format!("other{number}.py"),
            "# happens: a wrong value or item\n",
        );
    }
    let query = "what happens when the value is wrong for the item of an expired voucher to settle";
    assert_eq!(first_of(&world, query), "ledger.py");
    world
        .run(&format!("find {query}"))
        .has("Defines: settle_voucher [L1-2]\n")
        .lacks("value_of");
}
