//! `unwire` takes out what `init` put in, and nothing else.

use serde_json::json;

use super::*;
use crate::shop::{BILLING_ID, log_of};

const OWN_FILES: [(&str, &str); 5] = [
    (
        CLAUDE_SETTINGS,
        "{\n  // Mine.\n  \"model\": \"opus\",\n  \"permissions\": {\"allow\": [\"Read\"]}\n}\n",
    ),
    (
        ".mcp.json",
        "{\n    \"mcpServers\": {\n        \"x\": {\"command\": \"x\"}\n    }\n}",
    ),
    (CODEX_CONFIG, "# Mine.\r\nmodel = \"opus\"\r\n"),
    (CODEX_HOOKS, "{\n\t\"description\": \"opus\"\n}\n"),
    ("AGENTS.md", "# Rules\n\nAsk opus.\n"),
];

fn configured_shop() -> World {
    let world = shop();
    for (path, text) in OWN_FILES.iter() {
        world.write(path, text);
    }
    world.commit();
    world
}

#[test]
fn untouched_files_return_byte_for_byte() {
    for world in [shop(), configured_shop()] {
        let before = world.snapshot();
        for line in ["init --client claude,codex", INIT_ALL, "unwire"] {
            world.run(line).ok();
        }
        assert_eq!(world.snapshot(), before);
        world
            .run("unwire")
            .ok()
            .prints(&["No client file needed a change."]);
    }
}

#[test]
fn from_files_edited_since_only_our_parts_go() {
    let world = configured_shop();
    world.run(INIT_ALL).ok();
    for (path, _) in OWN_FILES {
        world.write(path, world.read(path).replace("opus", "haiku"));
    }
    world.append(CLAUDE_GUIDE, "Prefer gs.\n");
    world.replace(
        CURSOR_HOOKS,
        "\"stop\": [",
        "\"stop\": [{\"command\": \"make lint\"},",
    );
    world.run("unwire").ok();
    for (path, text) in OWN_FILES {
        assert_eq!(world.read(path), text.replace("opus", "haiku"));
    }
    assert!(world.read(CLAUDE_GUIDE).ends_with("Prefer gs.\n"));
    assert_eq!(
        json_in(&world, CURSOR_HOOKS),
        json!({"version": 1, "hooks": {"stop": [{"command": "make lint"}]}})
    );
}

#[test]
fn a_rule_that_the_user_had_already_stays() {
    let world = shop();
    world.write(
        CLAUDE_SETTINGS,
        r#"{"model": "opus", "permissions": {"allow": ["Bash(coldstart find:*)"]}}"#,
    );
    world.run("init --client claude").ok();
    world.replace(CLAUDE_SETTINGS, "opus", "haiku");
    world.run("unwire").ok();
    let expected = json!({"model": "haiku", "permissions": {"allow": ["Bash(coldstart find:*)"]}});
    assert_eq!(json_in(&world, CLAUDE_SETTINGS), expected);
}

#[test]
fn a_clone_needs_no_receipt() {
    let world = configured_shop();
    let before = project_files(&world);
    world.run(INIT_ALL).ok();
    world.commit();
    let clone = world.clone_as("clone");
    clone.run("unwire").ok();
    assert_eq!(project_files(&clone), before);
}

#[test]
fn the_notebook_stays_unless_purged() {
    let world = wired_shop(INIT_ALL);
    let before = world.snapshot();
    world
        .run("unwire --purge --dry-run")
        .ok()
        .has("--- a/.claude/settings.json")
        .has("would be deleted, with 1 note");
    assert_eq!(world.snapshot(), before);

    world
        .run("unwire")
        .ok()
        .has("The notebook stays, with 1 note");
    assert!(world.path(&log_of(BILLING_ID)).is_file());
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    world
        .run("unwire --purge")
        .ok()
        .has("Deleted the notebook, with 1 note");
    assert!(!world.path(".coldstart").exists());
}

#[test]
fn hooks_that_fire_afterwards_recreate_nothing() {
    let world = wired_shop(INIT_ALL);
    for line in ["unwire", "unwire --purge"] {
        world.run(line).ok();
        let before = world.snapshot();
        for (client, _) in HOOK_FILES {
            assert_silent(fire(&world, client, &question(&world, client, "s")));
            assert_silent(world.pipe(&format!("hook {client}"), "{"));
        }
        assert_eq!(world.snapshot(), before);
    }
}

#[test]
fn a_deleted_notebook_does_not_come_back() {
    let world = wired_shop("init --client claude");
    for folder in [".coldstart", ".git/coldstart"] {
        std::fs::remove_dir_all(world.path(folder)).unwrap();
    }
    assert_silent(fire(&world, "claude", &question(&world, "claude", "s")));
    assert!(!world.path(".coldstart").exists());
    world
        .run("doctor")
        .exits(1)
        .has("this checkout has no notebook");
}

#[test]
fn a_broken_file_that_holds_nothing_of_ours_is_no_obstacle() {
    let world = wired_shop("init --client claude");
    world.write(CODEX_CONFIG, "x = [\n");
    world.write("AGENTS.md", b"caf\xe9\n");
    world
        .run("unwire")
        .ok()
        .has("removed .claude/settings.json");
}
