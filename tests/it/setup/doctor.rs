//! `doctor` tells wired from working, and names the fix for each problem.

use serde_json::json;

use super::*;
use crate::shop::{BILLING, BILLING_ID, log_of};
use crate::world::{BINARY, column};

#[test]
fn it_names_the_command_for_a_client_in_use() {
    let world = shop();
    world.write(".cursorrules", "");
    let report = world
        .run("doctor")
        .ok()
        .has("cursor: not wired")
        .has("`coldstart init --client cursor`");
    report.lacks("--client claude");
    let names = column(&world.run("doctor --json").ok().json()["sections"], "name");
    assert_eq!(
        names,
        [
            "program",
            "claude",
            "codex",
            "cursor",
            "gemini",
            "copilot",
            "opencode",
            "index",
            "notebook",
            "instructions"
        ]
    );
}

#[test]
fn a_hook_counts_as_working_only_once_it_has_fired() {
    let world = wired_shop("init --client claude,codex");
    world
        .run("doctor")
        .ok()
        .has("codex: wired, but never seen running");
    fire(&world, "codex", &question(&world, "codex", "s"));
    let report = world
        .run("doctor")
        .ok()
        .has("codex: wired; last fired: UserPromptSubmit 20");
    report.has("claude: wired, but never seen running");
}

#[test]
fn codex_approvals_are_read_from_its_own_home() {
    let world = wired_shop("init --client codex");
    let doctor = || {
        Output::of(
            world
                .command(BINARY)
                .arg("doctor")
                .env("CODEX_HOME", world.path("../codex")),
            "",
        )
        .ok()
    };
    doctor().has("trust the project").has("trust our 7 hooks");
    let root = dunce::canonicalize(world.path("")).unwrap();
    let hooks = root.join(".codex").join("hooks.json").display().to_string();
    let root = root.display();
    let approvals = format!(
        "[projects.'{root}']\ntrust_level = 'trusted'\n\
         [hooks.state.'{hooks}:stop:0:0']\ntrusted_hash = 'sha256:0'\n"
    );
    world.write("../codex/config.toml", approvals);
    doctor().lacks("trust the project").has("trust our 6 hooks");
}

#[test]
fn claudes_approvals_are_read_from_its_state() {
    let world = wired_shop("init --client claude --experience mcp");
    world
        .run("doctor")
        .ok()
        .has("trust the folder")
        .has("MCP server");
    let root = dunce::canonicalize(world.path("")).unwrap();
    let root = root.to_string_lossy().replace('\\', "/");
    let project = json!({"hasTrustDialogAccepted": true, "enabledMcpjsonServers": ["coldstart"]});
    world.home().write(
        ".claude.json",
        json!({"projects": {root: project}}).to_string(),
    );
    world
        .home()
        .write(CLAUDE_SETTINGS, r#"{"disableAllHooks": true}"#);
    world
        .run("doctor")
        .lacks("trust the folder")
        .lacks("MCP server")
        .has("disableAllHooks");
}

#[test]
fn a_program_that_is_off_the_path_is_a_problem() {
    let world = wired_shop("init --client claude");
    Output::of(
        world
            .command(BINARY)
            .arg("doctor")
            .env("PATH", world.path("src")),
        "",
    )
    .exits(1)
    .has("is not on PATH");
}

#[test]
fn broken_and_incomplete_hook_files_are_named() {
    let world = wired_shop("init --client claude,cursor");
    world.replace(CLAUDE_SETTINGS, "\"Stop\"", "\"Halt\"");
    world
        .run("doctor")
        .ok()
        .has("its wiring is older than this program");
    world.append(CURSOR_HOOKS, "}");
    world
        .run("doctor")
        .exits(1)
        .has(CURSOR_HOOKS)
        .has("not valid JSON");
}

#[test]
fn stale_and_damaged_notes_are_counted() {
    let world = wired_shop("init --client claude");
    world.replace(BILLING, "100", "1000");
    world
        .run("doctor")
        .ok()
        .has("notebook: 1 note, private")
        .has("1 stale");
    world.append(&log_of(BILLING_ID), "{\"torn\n");
    world
        .run("doctor")
        .exits(1)
        .has("1 damaged line")
        .has("kb lint");
}

#[test]
fn hooks_that_fire_in_a_worktree_are_reported_there() {
    let world = wired_shop("init --client claude");
    world.git(&["worktree", "add", "-q", "../tree"]);
    let tree = world.at("../tree");
    fire(&tree, "claude", &question(&tree, "claude", "s"));
    tree.run("doctor").ok().has("last fired: UserPromptSubmit");
}
