//! Wiring left by the npm tool is replaced, with a backup, or removed.

use serde_json::json;

use super::*;

const INSTALL: &str = "/opt/node/lib/node_modules/@cstart/coldstart";
const OLD_GUIDE: &str =
    "# coldstart — an earlier guide\n\nUse `coldstart find`, `coldstart gs` and `coldstart kb`.\n";

/// Each file carries only the marks by which that tool's wiring is known, beside something of the
/// user's.
fn old_files() -> Vec<(&'static str, String)> {
    let script = |name: &str| format!("node \"{INSTALL}/hooks/{name}.mjs\"");
    let nested = |event: &str, command: String| {
        let handlers =
            [command, "make lint".to_owned()].map(|it| json!({"type": "command", "command": it}));
        json!({"hooks": {event: [{"hooks": handlers}]}}).to_string()
    };
    let node_server =
        json!({"command": "node", "args": [format!("{INSTALL}/dist/index.js"), "--root", "/a"]});
    let npx_server = json!({"command": "npx", "args": ["-y", "coldstart-mcp"]});
    vec![
        (
            CLAUDE_SETTINGS,
            nested("PreToolUse", script("find-preguard")),
        ),
        (
            CODEX_HOOKS,
            nested(
                "Stop",
                "node /home/a/.coldstart/versions/1.4.0/hooks/kb-elicit.mjs".to_owned(),
            ),
        ),
        (
            CURSOR_HOOKS,
            json!({"version": 1, "hooks": {"stop": [{"command": script("cursor-kb-elicit")}]}})
                .to_string(),
        ),
        (
            ".mcp.json",
            json!({"mcpServers": {"coldstart": node_server}}).to_string(),
        ),
        (
            ".cursor/mcp.json",
            json!({"mcpServers": {"coldstart": npx_server}}).to_string(),
        ),
        (
            CODEX_CONFIG,
            "model = \"m\"\n\n[mcp_servers.coldstart]\ncommand = \"npx\"\nargs = [\"coldstart\"]\n"
                .into(),
        ),
        (
            ".claude/commands/capture-notes.md",
            format!("{} --manual\n", script("kb-elicit")),
        ),
        (
            ".cursor/rules/coldstart.mdc",
            format!("---\nalwaysApply: true\n---\n{OLD_GUIDE}"),
        ),
        (
            "AGENTS.md",
            format!("# AGENTS.md\n\n<!-- coldstart:start -->\n{OLD_GUIDE}<!-- coldstart:end -->\n"),
        ),
        ("CLAUDE.md", "Be brief.\n@coldstart.md\n".to_owned()),
        ("coldstart.md", OLD_GUIDE.to_owned()),
    ]
}

fn old_shop() -> World {
    let world = shop();
    for (path, text) in old_files().iter() {
        world.write(path, text);
    }
    world
}

#[track_caller]
fn assert_only_the_users_parts_remain(world: &World) {
    for mark in [".mjs", "index.js", "npx", "an earlier guide"] {
        let holders = world.files_holding(mark);
        assert!(
            holders
                .iter()
                .all(|path| path.starts_with(".coldstart") || path.starts_with(".git")),
            "{holders:?}"
        );
    }
    assert_eq!(world.read("CLAUDE.md"), "Be brief.\n");
    assert!(
        [CLAUDE_SETTINGS, CODEX_HOOKS]
            .iter()
            .all(|file| world.read(file).contains("make lint"))
    );
    assert!(world.read(CODEX_CONFIG).starts_with("model = \"m\"\n"));
}

#[test]
fn init_replaces_it_and_keeps_a_backup_out_of_git() {
    let world = old_shop();
    world
        .run("doctor")
        .exits(1)
        .has("the npm tool's wiring is still there");
    world
        .run("init --client claude,codex,cursor")
        .ok()
        .has("Replaced the npm tool's wiring");
    assert_only_the_users_parts_remain(&world);
    for (path, text) in old_files() {
        assert_eq!(world.read(&format!(".coldstart/backup/{path}.bak1")), text);
    }
    assert!(
        !world
            .git(&["status", "--porcelain", "-uall"])
            .contains("backup")
    );
    assert_eq!(
        json_in(&world, ".mcp.json")["mcpServers"]["coldstart"],
        json!({"command": "coldstart", "args": ["mcp"]})
    );
    world.run("doctor").ok();
}

#[test]
fn unwire_removes_it_whether_or_not_init_came_between() {
    for between in [INIT_ALL, "status"] {
        let world = old_shop();
        world.run(between).ok();
        world.run("unwire").ok();
        assert_only_the_users_parts_remain(&world);
        for gone in ["AGENTS.md", "coldstart.md", ".mcp.json", CURSOR_HOOKS] {
            assert!(!world.path(gone).exists(), "{gone} after {between}");
        }
    }
}

#[test]
fn a_claude_md_that_only_imported_its_guide_goes() {
    let world = old_shop();
    world.write("CLAUDE.md", "# Project guidance\n\n@coldstart.md\n");
    world
        .run("init --client claude")
        .ok()
        .has("removed CLAUDE.md");
}

#[test]
fn its_git_lines_go_only_with_the_notebook() {
    let world = old_shop();
    world.write(".gitignore", "target/\n.coldstart/\n");
    world.write(
        ".gitattributes",
        ".coldstart/notebook/.raw/*.jsonl merge=union\n",
    );
    world.run("unwire").ok().lacks(".gitignore");
    world
        .run("unwire --purge")
        .ok()
        .has("removed .gitattributes");
    assert_eq!(world.read(".gitignore"), "target/\n");
}

#[test]
fn the_blank_line_before_its_import_goes_too() {
    let world = shop();
    world.write("coldstart.md", OLD_GUIDE);
    world.write("CLAUDE.md", "# Mine\n\n@coldstart.md\n");
    world.run("unwire").ok();
    assert_eq!(world.read("CLAUDE.md"), "# Mine\n");
}

#[test]
fn a_second_run_after_replacing_its_server_changes_nothing() {
    let world = shop();
    world.write(
        ".mcp.json",
        r#"{"mcpServers": {"coldstart": {"command": "npx", "args": ["coldstart-mcp"]}}}"#,
    );
    world.run("init --client claude").ok();
    world
        .run("init --client claude")
        .ok()
        .has("No client file needed a change.");
}
