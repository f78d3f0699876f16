//! What the user's client settings keep from agents, no command shows.

use serde_json::json;

use super::project::*;
use crate::world::World;

scenarios!(
    every_source_of_rules_applies_at_once_and_is_lifted_at_once,
    no_page_quotes_a_fenced_file
);

const PLAN: &str = "vault/deep/plan.py";
const TEXT: &str =
    "from core import settle\n\n\ndef merger_with_acme():\n    return settle('lantern')\n";

fn denying(rule: &str) -> String {
    format!(
        "\u{feff}// Mine.\r\n{}",
        json!({"permissions": {"deny": ["Bash(rm:*)", rule]}})
    )
}

fn every_source_of_rules_applies_at_once_and_is_lifted_at_once(world: &World) {
    populate(world, 1);
    world.write(PLAN, TEXT);
    world.write(".gitignore", ".cursorignore\n");
    // A rule spells `C:\x` as `/C/x`.
    let mut absolute = world.path("vault").display().to_string();
    if cfg!(windows) {
        absolute = format!("/{}", absolute.replace(':', "").replace('\\', "/"));
    }
    let sources = [
        (".claude/settings.json", denying("Read(./vault/**)")),
        (
            ".claude/settings.local.json",
            denying("Read(/vault/deep/*.py)"),
        ),
        (
            ".claude/settings.json",
            denying("Read(plan.py)").replace("deny", "ask"),
        ),
        (
            "../home/.claude/settings.json",
            denying(&format!("Read(/{absolute}/**)")),
        ),
        (
            "../home/.claude/settings.json",
            denying("Read(~/../repo/vault)"),
        ),
        ("../.claude/settings.json", denying("Read(repo/vault/**)")),
        (
            "../home/.claude/settings.json",
            denying("Read(vault/deep/**)"),
        ),
        (".cursorignore", "\u{feff}# Mine.\r\nvault/\r\n".to_owned()),
        ("vault/.cursorignore", "/deep/*.py\n".to_owned()),
        (".cursor/cli.json", denying("Read(vault/**/*.py)")),
    ];
    for (file, rules) in sources {
        world.settle();
        assert_eq!(world.holders("lantern"), [PLAN]);
        world.write(file, &rules);
        world
            .run("find lantern")
            .ok()
            .has("In no file")
            .has("1 denied by client settings");
        world
            .run("find plan")
            .ok()
            .has(&format!("{PLAN} [1/1] (denied by client settings)"));
        for command in [
            format!("gs {PLAN}"),
            "gs deep/plan.py --root vault".to_owned(),
        ] {
            world.run(&command).exits(2).complains("denied to agents");
        }
        world.remove(file);
    }
}

fn no_page_quotes_a_fenced_file(world: &World) {
    populate(world, 1);
    world.write(PLAN, TEXT);
    world.commit();
    world.put(json!({"type": "file-single", "path": PLAN, "summary": "A plan."}));
    let id = world.ids().remove(0);
    world.write("vault/notes.json", json!({"acme_lantern": 1}).to_string());
    world.write(".cursorignore", "vault/\n");
    world.run(&format!("kb show {id}")).ok().has("[fresh]");

    world.replace(PLAN, "settle('lantern')", "settle('lantern', 2)");
    world.put(json!({
        "type": "lesson",
        "kind": "absence",
        "title": "No buyer",
        "body": "None.",
        "scope": {"terms": ["acm"]},
    }));
    world
        .run("kb show no-buyer")
        .ok()
        .has("absence holds")
        .has("but not 2 denied by client settings");
    world
        .run(&format!("kb diff {id}"))
        .ok()
        .has("evidence changed")
        .has("deny this file");
    world
        .run("kb write vault/notes.json")
        .exits(1)
        .complains("deny that file");
    let commands = [
        "find plan settle merger lanterm",
        "gs core.py",
        "trace settle",
        "trace merger_with_acne",
        "trace --diff",
        &format!("trace {PLAN}:4"),
        &format!("kb diff {id}"),
        &format!("kb lookup {PLAN}"),
        "kb check",
        "kb lint",
        "kb repair",
    ];
    for command in commands {
        for format in ["", "--json"] {
            world
                .run(&format!("{command} {format}"))
                .lacks("acme")
                .lacks("lantern");
        }
    }
    world.run("kb view --no-open").ok();
    assert!(
        !world
            .read(".coldstart/notebook/index.html")
            .contains("lantern")
    );
    world.run("stop").ok();
}
