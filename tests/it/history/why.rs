//! `why`.

use super::{BILLING, ORDERS, store};
use crate::world::{Output, World, column};

fn subjects(world: &World, target: &str) -> Vec<String> {
    let reasons = world.run(&format!("why {target} --json")).ok().json();
    column(&reasons["commits"], "subject")
}

#[test]
fn reverts_and_fixes_come_first_and_what_changed_no_code_is_passed_over() {
    let world = store();
    world.change(
        BILLING,
        "amount * 100",
        "round(amount * 100)",
        "Fix charges\n\nThe gateway refuses fractions.",
    );
    world.change(BILLING, "gateway(", "cached(", "Cache charges");
    world.change(
        BILLING,
        "cached(",
        "gateway(",
        "Revert \"Cache charges\"\n\nThis reverts commit 12ab.\nIt charged twice.",
    );
    world.change(BILLING, "-amount", "-abs(amount)", "Another symbol");
    world.change(
        BILLING,
        "(cents)",
        "(\n        cents,\n    )  # sent",
        "Reformat",
    );
    world.change(
        BILLING,
        "    cents =",
        "    \"\"\"Charges.\"\"\"\n    cents =",
        "Describe",
    );
    world.git(&["mv", BILLING, "src/payments.py"]);
    world.commit_as("Move");
    assert_eq!(
        subjects(&world, "payments.py charge_card"),
        [
            "Revert \"Cache charges\"",
            "Fix charges",
            "Cache charges",
            "Start the store"
        ]
    );
    world
        .run("why payments.py charge_card")
        .has("\"Cache charges\"\n  | It charged twice.\nFixed: ")
        .has("Fix charges\n  | The gateway refuses fractions.\n")
        .has("\nAdded: ");
    let of_file = subjects(&world, "payments.py");
    assert!(
        of_file.contains(&"Another symbol".to_owned()),
        "{of_file:?}"
    );
    assert!(
        !of_file.iter().any(|it| it == "Move" || it == "Reformat"),
        "{of_file:?}"
    );
}

#[test]
fn a_line_that_left_the_end_of_a_symbol_is_a_change() {
    let world = store();
    world.change(BILLING, "(cents)\n", "(cents)\n    log(cents)\n", "Log");
    world.change(BILLING, "    log(cents)\n", "", "Stop logging");
    assert_eq!(
        subjects(&world, "billing.py charge_card"),
        ["Stop logging", "Log", "Start the store"]
    );
}

#[test]
fn a_symbol_is_followed_through_a_new_name_and_into_another_file() {
    let world = store();
    world.change(BILLING, "100", "1000", "Use tenths of a cent");
    world.change(BILLING, "charge_card", "charge", "Rename");
    let text = world.read(BILLING);
    let (moved, rest) = text.split_at(text.find("def refund").unwrap());
    world.write(BILLING, rest);
    world.append(ORDERS, &format!("\n\n{moved}"));
    world.commit_as("Move");
    let expected = ["Use tenths of a cent", "Start the store"];
    assert_eq!(subjects(&world, "orders.py charge"), expected);
    world.replace(ORDERS, "def charge(", "def bill(");
    assert_eq!(subjects(&world, "orders.py bill"), expected);
    world.append(ORDERS, "def brand_new():\n    pass\n");
    world
        .run("why orders.py brand_new")
        .has("No commit has it yet.");
}

#[test]
fn a_change_on_a_merged_branch_is_found() {
    let world = store();
    world.git(&["checkout", "-qb", "side"]);
    world.change(BILLING, "100", "1000", "On the side");
    world.git(&["checkout", "-q", "main"]);
    world.change(BILLING, "-amount", "0", "On main");
    world.git(&["merge", "-q", "--no-edit", "side"]);
    assert_eq!(
        subjects(&world, "billing.py charge_card"),
        ["On the side", "Start the store"]
    );
}

#[test]
fn notes_rules_and_the_sections_that_name_it_are_shown_decisions_first() {
    let world = store();
    world.write(
        "README.md",
        "# Store\n\nIntro.\n\n## Paying\n\nFirst. Call `charge_card`\nonce.\n\nOther.\n",
    );
    world.write(
        "docs/adr/0002-cents.rst",
        "\u{feff}Use cents\r\n=========\r\n\r\nDecision\r\n--------\r\n\r\nsrc/billing.py counts in cents.\r\n",
    );
    world.write(
        "docs/other.md",
        "# Other\n\nlib/billing.py and recharge_card are not ours.\n",
    );
    world.write_notes(
        "rule: No floats\napplies to: src\nMoney is whole.\n\n\
         trap: Refunds are negative\nanchor: src/billing.py refund_card\nMind the sign.",
    );
    world
        .run("why src/billing.py charge_card")
        .has("Money is whole.")
        .lacks("Mind the sign")
        .has(
            "Doc: docs/adr/0002-cents.rst:7 Use cents › Decision\n  | src/billing.py counts in cents.\n\
             Doc: README.md:7 Store › Paying\n  | Call `charge_card` once.\n",
        )
        .lacks("other.md");
    world
        .run("why src/billing.py")
        .has("Mind the sign")
        .lacks("README");
}

#[test]
fn the_page_keeps_to_its_budget_and_counts_the_rest() {
    let world = store();
    let long = "Because the 网关 says so, again and again. ".repeat(30);
    for number in 0..12 {
        world.write(
            &format!("docs/adr/{number}.md"),
            format!("# {long}\n\n`charge_card`: {long}"),
        );
        let message = format!("Fix {number} {long}\n\n{long}");
        world.change(
            BILLING,
            "amount *",
            &format!("amount * {number} *"),
            &message,
        );
        let rule = format!("rule: Rule {number}\napplies to: src\n{long}");
        world.pipe("kb write - --new", rule).ok();
    }
    let page = world.run("why src/billing.py charge_card").ok();
    assert!(page.stdout.len() <= 2500, "{}", page.stdout.len());
    page.has(" notes: coldstart kb lookup")
        .has(" documents naming it")
        .has("Fixed: ")
        .has(" commits: git log");
}

#[test]
fn what_cannot_be_answered_names_the_next_step() {
    let world = store();
    world
        .run("why src/billing.py charge_crd")
        .exits(2)
        .complains("did you mean charge_card?");
    world
        .run("why src/nothing.py")
        .exits(2)
        .complains("no file is called");
    world.run("why src").exits(2).complains("is a folder");
    let plain = world.at("../plain");
    plain.write("a.py", "def a(): pass\n");
    plain
        .run("why a.py a")
        .ok()
        .has("There are no commits to read here.");
}

#[test]
fn a_fix_made_beside_a_move_follows_the_file_and_a_new_file_at_its_path_has_its_own_past() {
    let world = store();
    world.write("AGENTS.md", "See `src/billing.py`\n");
    world.commit();
    world.git(&["branch", "side"]);
    world.git(&["mv", BILLING, "src/payments.py"]);
    assert_eq!(
        subjects(&world, "payments.py charge_card"),
        ["Start the store"]
    );
    world.commit_as("Move");
    world.git(&["checkout", "-q", "side"]);
    world.replace(BILLING, "100", "1000");
    let mut later = world.command("git");
    later.env("GIT_COMMITTER_DATE", "2099-01-01T00:00:00");
    Output::of(later.args(["commit", "-qam", "Fix zebra"]), "").ok();
    world.git(&["checkout", "-q", "main"]);
    world.git(&["merge", "-q", "--no-edit", "side"]);
    assert_eq!(
        subjects(&world, "payments.py charge_card"),
        ["Fix zebra", "Start the store"]
    );
    world.run("find zebra").has("src/payments.py");
    world
        .run("kb check --docs")
        .has("is now `src/payments.py`")
        .has(" Move\n");
    world.write(BILLING, "OTHER = 1\n");
    world.commit_as("Another file");
    assert_eq!(subjects(&world, BILLING), ["Another file"]);
}

#[test]
fn a_formatter_s_new_order_is_no_change_and_a_person_s_is() {
    let world = store();
    world.change(
        ORDERS,
        "from billing",
        "import b\nimport a\nfrom billing",
        "Import",
    );
    world.change(
        ORDERS,
        "import b\nimport a",
        "import a\nimport b",
        "style: sort",
    );
    world.change(
        ORDERS,
        "import a\nimport b",
        "import b\nimport a",
        "Load b first",
    );
    assert_eq!(
        subjects(&world, ORDERS),
        ["Load b first", "Import", "Start the store"]
    );
}
