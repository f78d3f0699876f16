//! `gs`: a file's symbols and its links to other files.

use serde_json::json;

use crate::shop::*;
use crate::world::World;

#[test]
fn it_shows_symbols_callers_imports_and_importers() {
    let world = shop();
    world.run("gs src/billing.py").ok().prints(&[
        "src/billing.py: 6 lines",
        "Symbols (← callers):",
        "function charge_card [L1-2] (amount) ← src/orders.py:6",
        "function refund_card [L5-6] (amount)",
        "Imports: none",
        "Importers: src/orders.py",
    ]);
    world.at("src").run("gs orders.py").ok().prints(&[
        "src/orders.py: 6 lines",
        "Symbols:",
        "class Order [L4-6]",
        "  method place [L5-6] (self, cart)",
        "Imports: src/billing.py",
        "Importers: none",
    ]);
}

#[test]
fn typescript_and_rust_are_linked_too() {
    let world = World::new();
    world.write(
        "web/tax.ts",
        "export function vat(n: number) {\n  return n / 5;\n}\n",
    );
    world.write(
        "web/cart.js",
        "import { vat } from './tax';\nexport function total() { return vat(1); }\n",
    );
    world.write("Cargo.toml", "[package]\nname = \"shop\"\n");
    world.write("src/tax.rs", "pub fn vat(n: u32) -> u32 {\n    n / 5\n}\n");
    world.write(
        "src/lib.rs",
        "mod tax;\npub fn total() -> u32 { tax::vat(1) }\n",
    );
    for (file, user, signature) in [
        ("web/tax.ts", "web/cart.js", "function vat(n: number)"),
        ("src/tax.rs", "src/lib.rs", "pub fn vat(n: u32) -> u32"),
    ] {
        let answer = world.run(&format!("gs {file} --json")).ok().json();
        let callers = json!([{"path": user, "line": 2, "within": "total", "guess": false}]);
        let vat = json!({
            "name": "vat",
            "kind": "function",
            "signature": signature,
            "firstLine": 1,
            "lastLine": 3,
            "callers": callers,
        });
        assert_eq!(
            (&answer["symbols"], &answer["importers"]),
            (&json!([vat]), &json!([user]))
        );
    }
}

#[test]
fn in_a_large_tree_the_page_says_which_callers_it_has_not_all_read() {
    let world = World::new();
    world.write(
        "hub.py",
        "def common():\n    pass\n\ndef seldom():\n    pass\n\ndef unused():\n    pass\n",
    );
    world.write("z_last.py", "from hub import seldom\nseldom()\n");
    for number in 0..1000 {
        world.write(
            &format!("user{number}.py"),
            "from hub import common\ncommon()\n",
        )
    }
    world
        .run("gs hub.py")
        .ok()
        .has("(+997 more)\n")
        .lacks("…")
        .lacks("not read");

    for number in 0..4000 {
        world.write(&format!("filler/empty{number}.py"), "");
    }
    let page = world
        .run("gs hub.py")
        .ok()
        .has("function seldom [L4-5] ← z_last.py:2\nfunction unused [L7-8]\n");
    page.has(" more) …\n")
        .has("not read: --match NAME or --view callers reads all")
        .has("--view importers reads all");
    for narrowed in ["--view callers", "--match common", "--symbol common"] {
        world
            .run(&format!("gs hub.py {narrowed}"))
            .ok()
            .has("(+9")
            .lacks("…");
    }
    let all = world.run("gs hub.py --json").ok().json();
    assert_eq!(
        [&all["symbols"][0]["callers"], &all["importers"]].map(|it| it.as_array().unwrap().len()),
        [1000, 1001]
    );
}

#[test]
fn a_nullable_parameter_is_no_guess() {
    let world = World::new();
    world.write(
        "a.php",
        "<?php\nfunction greet(int $a, ?string $b) {}\ngreet(1, null);\n",
    );
    world
        .run("gs a.php")
        .ok()
        .has("Symbols (← callers):")
        .has(", ?string $b) ← L3");
}

#[test]
fn a_body_is_printed_from_where_it_is_now() {
    let world = shop();
    world.run("index").ok();
    world.write(BILLING, format!("{REFUND}\n\n{CHARGE}"));
    world
        .run("gs billing.py --symbol charge_card")
        .ok()
        .has("5\tdef charge_card(amount):\n6\t    return amount * 100\n");
}

#[test]
fn a_view_or_a_match_narrows_the_page() {
    let world = shop();
    world
        .run("gs billing.py --view importers")
        .prints(&["src/billing.py: 6 lines", "Importers: src/orders.py"]);
    for pattern in ["REFUND", "refund|void", "/^re.*d$/"] {
        world
            .run(&format!("gs billing.py --view symbols --match {pattern}"))
            .has("refund_card")
            .lacks("charge_card");
    }
}

#[test]
fn an_unknown_or_ambiguous_name_is_never_guessed() {
    let world = shop();
    world.write("legacy/billing.py", CHARGE);
    world
        .run("gs billing.py")
        .exits(2)
        .complains("legacy/billing.py")
        .complains(BILLING);
    world
        .run("gs src/billing.py --symbol void_card")
        .exits(2)
        .complains("does not define `void_card`");
    assert!(world.run("gs nowhere.py --json").exits(2).json()["error"].is_string());
}

#[test]
fn related_files_share_a_rare_token_and_no_link() {
    let world = shop();
    world.write(
        "src/events.py",
        "def announce(bus):\n    bus.send('order_was_shipped')\n",
    );
    world.write("web/listen.js", "socket.on('order_was_shipped', show);\n");
    world.write("web/alike.js", "socket.on('orderWasShipped', show);\n");
    world
        .run("gs src/events.py")
        .ok()
        .has("Related: web/listen.js (order_was_shipped)\n");
}

#[test]
fn a_very_large_file_keeps_what_is_called_and_counts_the_rest() {
    let world = World::new();
    world.write(
        "big.py",
        (0..3000)
            .map(|n| format!("def step_{n}(a, b): pass\n"))
            .collect::<String>(),
    );
    world.write("use.py", "from big import step_2999\nstep_2999(1, 2)\n");
    let page = world
        .run("gs big.py")
        .ok()
        .has("step_2999 [L3000] ← use.py:2")
        .has("more symbols: --match");
    assert!(page.stdout.len() < 6500);
}

#[test]
fn an_environment_file_shows_its_names_and_never_a_value() {
    let world = World::new();
    world.write(
        ".env.example",
        "# Where to connect\nSTORE_URL=https://store.example\n",
    );
    world.run("gs .env.example").ok().has("key STORE_URL [L2]");
    world
        .run("gs .env.example --symbol STORE_URL --json")
        .ok()
        .lacks("store.example");
}

#[test]
fn a_file_that_cannot_be_parsed_says_so_and_costs_no_other() {
    let world = shop();
    world.write("deep.kt", format!("val a = {}", "\"${".repeat(2000)));
    world.write(
        "deep.ts",
        format!("function good() {{}}\n{}", "{".repeat(100_000)),
    );
    world.run("gs deep.kt").ok().has("too tangled to parse");
    world.run("gs billing.py").ok().has("charge_card");
}

#[test]
fn consumers_counts_importers_and_never_starts_a_build() {
    let world = shop();
    world
        .run("consumers src/billing.py")
        .ok()
        .has("src/billing.py: not indexed")
        .has("coldstart index");
    world.run("index").ok();
    let counted = world
        .run("consumers --paths src/billing.py,nowhere.py src/orders.py --json")
        .ok()
        .json();
    let row = |path, consumers: Option<u32>| json!({"path": path, "consumers": consumers});
    assert_eq!(
        counted,
        json!({
            "paths": [
                row(BILLING, Some(1)),
                row("nowhere.py", None),
                row("src/orders.py", Some(0)),
            ],
        })
    );
    world
        .run("consumers")
        .exits(1)
        .complains("at least one file");
}
