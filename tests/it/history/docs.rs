//! `kb check --docs`.

use super::{BILLING, ORDERS, store};
use crate::world::{World, column};

const CHECK: &str = "kb check --docs";

/// Each as `file:name>now`.
fn lost(world: &World, options: &str) -> Vec<String> {
    let checked = world.run(&format!("{CHECK} --json {options}")).json();
    let findings = checked["lost"].as_array().unwrap().iter();
    let parts =
        findings.map(|it| ["file", "name", "now"].map(|key| it[key].as_str().unwrap_or("")));
    parts
        .map(|[file, name, now]| format!("{file}:{name}>{now}"))
        .collect()
}

fn documented(text: &str) -> World {
    let world = store();
    world.write("AGENTS.md", text);
    world.commit();
    world
}

#[test]
fn a_lost_path_or_symbol_is_named_with_where_it_went_before_and_after_its_commit() {
    let world = documented(
        "See src/panel.py.\nOrders start at `place_order()`, refunds at `refund_card`.\n\
         Run `pytest -q`, use `os.path`, name tests `test_foo.py`.\nAgain: `src/panel.py`\n",
    );
    world
        .run(CHECK)
        .ok()
        .prints(&["kb check --docs: 0 lost names in 1 instruction file"]);
    world.write("src/side.py", world.read("src/panel.py"));
    world.remove("src/panel.py");
    world.replace(ORDERS, "place_order", "submit_order");
    world.replace(
        BILLING,
        "def refund_card(amount):\n    return -amount",
        "# refund_card has left",
    );
    let expected = [
        "AGENTS.md:src/panel.py>src/side.py",
        "AGENTS.md:place_order>submit_order",
        "AGENTS.md:refund_card>",
    ];
    assert_eq!(lost(&world, ""), expected);
    world.commit_as("Rework");
    let before = world.snapshot();
    assert_eq!(lost(&world, ""), expected);
    world
        .run(CHECK)
        .exits(1)
        .has("AGENTS.md:1: `src/panel.py` is now `src/side.py`, since ")
        .has(" Rework; also at L4\n")
        .has("AGENTS.md:2: `refund_card` of src/billing.py is gone, since ");
    world.run(&format!("{CHECK} --fail-on never")).ok();
    world
        .run(&format!("{CHECK} --format github"))
        .exits(1)
        .has("::error file=AGENTS.md,line=2,endLine=2,title=");
    assert_eq!(world.snapshot(), before);
    world
        .run("doctor")
        .has("instructions: 1 file\n  to do: 3 lost names;");
}

#[test]
fn a_rename_is_seen_although_a_caller_was_left_behind() {
    let world = documented("Use `charge_card`.\n");
    world.change(BILLING, "charge_card", "charge", "Rename");
    assert_eq!(lost(&world, ""), ["AGENTS.md:charge_card>charge"]);
}

#[test]
fn a_folder_is_followed_and_a_name_that_still_holds_is_left_alone() {
    let world =
        documented("Code is in `src/`, as `src/*.py`; see `billing.py` and `charge_card`.\n");
    world.git(&["mv", "src", "lib"]);
    world.commit();
    assert_eq!(lost(&world, ""), ["AGENTS.md:src/>lib"]);
}

#[test]
fn what_is_written_after_a_loss_counts_only_if_it_takes_the_thing_to_be_there() {
    let world = store();
    world.write("dist/app.js", "x\n");
    world.commit();
    world.git(&["rm", "-rq", "dist", "src/panel.py", ORDERS]);
    world.write(".gitignore", "dist/\n");
    world.commit();
    world.write(
        "AGENTS.md",
        "`src/panel.py` was removed. Do not bring `place_order` back.\nOutput goes to `dist/app.js`.\n",
    );
    world.write(
        "GEMINI.md",
        "Edit `src/panel.py`, and call `place_order`.\n",
    );
    world.commit();
    assert_eq!(
        lost(&world, ""),
        ["GEMINI.md:place_order>", "GEMINI.md:src/panel.py>"]
    );
}

#[test]
fn since_keeps_to_what_those_changes_lost_or_wrote_also_in_a_shallow_clone() {
    let world = documented("`src/panel.py` and `src/orders.py`\n");
    world.remove("src/panel.py");
    world.commit();
    world.git(&["mv", ORDERS, "src/carts.py"]);
    world.commit();
    let expected = ["AGENTS.md:src/orders.py>src/carts.py"];
    assert_eq!(lost(&world, "--since HEAD~1"), expected);
    let shallow = world.clone_with("--depth=2");
    assert_eq!(lost(&shallow, "--since HEAD~1"), expected);
    shallow
        .run(CHECK)
        .ok()
        .has("warning: This clone lacks its history");
    world.write("GEMINI.md", "See `src/panel.py`\n");
    assert_eq!(lost(&world, "--since HEAD"), ["GEMINI.md:src/panel.py>"]);
    world
        .run(&format!("{CHECK} --since nowhere"))
        .exits(1)
        .complains("git knows no commit");
}

#[test]
fn every_client_s_files_are_read_with_their_imports_and_those_of_the_settings() {
    let world = store();
    let files = [
        ".claude/skills/pay/SKILL.md",
        ".cursor/rules/pay.mdc",
        ".github/copilot-instructions.md",
        "CLAUDE.local.md",
        "docs/added.md",
        "docs/imported.md",
        "src/CLAUDE.md",
    ];
    for file in files.iter().chain(&["README.md", "vendor/x/AGENTS.md"]) {
        world.write(file, "\u{feff}# 规则\r\n请看 `src/panel.py`。\r\n");
    }
    world.append("src/CLAUDE.md", "@../docs/imported.md\n");
    world.write(".gitignore", "CLAUDE.local.md\n");
    world.write(
        ".coldstart/config.toml",
        "[check]\ndocs = ['docs/add*.md', 3]\n",
    );
    world.commit();
    world.remove("src/panel.py");
    let output = world.run(&format!("{CHECK} --json")).exits(1);
    assert_eq!(column(&output.json()["lost"], "file"), files);
    output.has("`check.docs` must be a list of globs");
}

#[test]
fn the_manual_of_a_library_shares_names_only_by_chance() {
    let calls: String = (0..12)
        .map(|number| format!("their_call{number}()\n"))
        .collect();
    let world = documented(&format!("```\n{calls}refund_card()\n```\n"));
    world.write("GEMINI.md", "```\ncharge_card()\nrefund_card()\n```\n");
    world.commit();
    world.change(BILLING, "refund_card", "refund", "Rename");
    assert_eq!(lost(&world, ""), ["GEMINI.md:refund_card>refund"]);
}

#[test]
fn members_second_renames_and_other_ways_to_write_a_name_are_followed() {
    let world = documented(
        "`Cart.add_item`\n`src/orders.py::place_order`\n`Dockerfile`\n[it](docs/my%20file.md)\n",
    );
    let member = "    def add_item(self):\n        pass\n";
    world.write(
        "src/cart.py",
        format!("class Cart:\n    x = 1\n{member}\nclass List:\n{member}"),
    );
    world.write("Dockerfile", "FROM x\n");
    world.write("docs/my file.md", "# It\n");
    world.commit();
    world.append("AGENTS.md", "`Dockerfile`\n");
    world.commit();
    world.git(&["rm", "-q", "Dockerfile", "docs/my file.md"]);
    world.change(
        "src/cart.py",
        &format!("x = 1\n{member}"),
        "x = 1\n",
        "Drop",
    );
    world.change(ORDERS, "place_order", "send_order", "Rename");
    world.change(ORDERS, "send_order", "submit_order", "Rename again");
    assert_eq!(
        lost(&world, ""),
        [
            "AGENTS.md:Cart.add_item>",
            "AGENTS.md:place_order>submit_order",
            "AGENTS.md:docs/my file.md>",
            "AGENTS.md:Dockerfile>"
        ]
    );
    world
        .clone_with("--filter=blob:none")
        .run(CHECK)
        .has("warning: This clone lacks earlier versions");
}
