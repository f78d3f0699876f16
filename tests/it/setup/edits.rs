//! The user's files keep their form and their content, or are refused by name.

use std::fs;

use serde_json::json;

use super::*;

#[test]
fn settings_keep_their_form() {
    let world = shop();
    let head = "\u{feff}{\r\n\t// Why opus.\r\n\t\"model\": \"opus\", /* for now */\r\n\t\"id\": \
        12345678901234567890123,\r\n\t\"city\": \"K\\u00f6ln\",\r\n\t\"amount\": 1.50";
    world.write(CLAUDE_SETTINGS, format!("{head}\r\n}}\r\n"));
    world.run("init --client claude").ok();
    let text = world.read(CLAUDE_SETTINGS);
    assert!(
        text.starts_with(&format!("{head},\r\n\t\"hooks\": {{\r\n\t\t\"")),
        "{text}"
    );
    assert!(
        !text.replace("\r\n", "").contains('\n') && !text.contains("\n "),
        "{text}"
    );
}

#[test]
fn toml_and_markdown_are_only_appended_to() {
    let world = shop();
    let files = [
        (
            CODEX_CONFIG,
            "\u{feff}# Mine\r\nnotes = \"\"\"a\r\n\r\n\r\nb\"\"\"\r\n\
             [mcp_servers.z]\r\n  command='z' # odd",
        ),
        ("AGENTS.md", "\u{feff}# Rules\r\n\r\n\r\nBe brief.  \r\n"),
    ];
    for (path, text) in files.iter() {
        world.write(path, text);
    }
    world.run("init --client codex --experience mcp").ok();
    for (path, original) in files {
        let text = world.read(path);
        assert!(
            text.strip_prefix(original)
                .is_some_and(|added| added.contains("coldstart")),
            "{text}"
        );
        assert!(!text.replace("\r\n", "").contains('\n'), "{text:?}");
    }
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let world = shop();
    world.write(".claude/team.json", "{}\n");
    world.write("CLAUDE.md", "# Rules\n");
    fs::set_permissions(
        world.path(".claude/team.json"),
        fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    symlink("team.json", world.path(CLAUDE_SETTINGS)).unwrap();
    symlink("CLAUDE.md", world.path("AGENTS.md")).unwrap();
    let before = world.snapshot();

    world.run(INIT_ALL).ok();
    assert!(world.path(CLAUDE_SETTINGS).is_symlink() && world.path("AGENTS.md").is_symlink());
    assert!(world.read(".claude/team.json").contains("coldstart hook"));
    assert_eq!(
        world
            .path(".claude/team.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    world.run("unwire").ok();
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_file_that_cannot_be_understood_stops_everything() {
    let files: [(&str, &[u8], &str); 5] = [
        (
            CURSOR_HOOKS,
            b"{\n  \"version\": 1\n  \"hooks\": {}\n}\n",
            "line 2",
        ),
        (CODEX_CONFIG, b"model = \"a\"\n\nsandbox = \n", "line 3"),
        (
            CODEX_CONFIG,
            b"mcp_servers = { z = { command = \"z\" } }\n",
            "written inline",
        ),
        (
            CLAUDE_SETTINGS,
            b"{\"hooks\": []}",
            "`hooks` must be an object",
        ),
        ("AGENTS.md", b"caf\xe9\n", "UTF-8"),
    ];
    for (path, content, cause) in files {
        let world = shop();
        world.write(path, content);
        let before = world.snapshot();
        world
            .run(INIT_ALL)
            .exits(1)
            .complains(path)
            .complains(cause)
            .complains("nothing was changed");
        assert_eq!(world.snapshot(), before);
    }
}

#[test]
fn a_read_only_file_stops_everything() {
    let world = shop();
    world.write(CURSOR_HOOKS, "{}\n");
    let mut permissions = world.path(CURSOR_HOOKS).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(world.path(CURSOR_HOOKS), permissions).unwrap();
    let before = world.snapshot();
    world
        .run(INIT_ALL)
        .exits(1)
        .complains(CURSOR_HOOKS)
        .complains("read-only");
    assert_eq!(world.snapshot(), before);
}

#[test]
fn hooks_that_resemble_ours_stay_in_their_places() {
    let world = shop();
    let commands = [
        "coldstart hook claude",
        "./coldstart-timer.sh",
        "node ./tools/hooks/kb-recall.mjs",
    ];
    let theirs =
        commands.map(|command| json!({"hooks": [{"type": "command", "command": command}]}));
    world.write(
        CLAUDE_SETTINGS,
        json!({"hooks": {"Stop": theirs, "Notification": theirs}}).to_string(),
    );
    let before = world.snapshot();

    world.run(INIT_ALL).ok().lacks("npm");
    let hooks = json_in(&world, CLAUDE_SETTINGS)["hooks"].take();
    assert_eq!(
        hooks["Stop"].as_array().unwrap().split_last().unwrap().1,
        theirs
    );
    assert_eq!(hooks["Notification"], json!(theirs));
    world.run("unwire").ok();
    assert_eq!(world.snapshot(), before);
}

#[test]
fn servers_and_files_with_our_names_stay_the_users() {
    let world = shop();
    let files = [
        (
            ".mcp.json",
            r#"{"mcpServers": {"coldstart": {"command": "./measure-cold-starts"}}}"#,
        ),
        (
            CODEX_CONFIG,
            "[mcp_servers.coldstart]\ncommand = \"npx\"\nargs = [\"coldstart-metrics\"]\n",
        ),
        (".claude/commands/capture-notes.md", "Take the minutes.\n"),
        ("coldstart.md", "# Cold starts of our lambdas\n"),
    ];
    for (path, text) in files.iter() {
        world.write(path, text);
    }
    let before = world.snapshot();
    world.run("unwire").ok();
    assert_eq!(world.snapshot(), before);

    let report = world.run(INIT_ALL).ok();
    for (path, text) in files {
        assert!(
            report.stdout.contains(&format!("skipped {path}")),
            "{report}"
        );
        assert_eq!(world.read(path), text);
    }
    world.run("unwire --purge").ok();
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_lost_end_marker_costs_the_user_no_text() {
    let world = shop();
    world.run("init --client codex").ok();
    world.replace("AGENTS.md", "<!-- coldstart:end -->", "Never force-push.");
    world.run("init --client codex").ok();
    world.run("unwire").ok();
    assert_eq!(world.read("AGENTS.md"), "Never force-push.\n");
}

#[test]
fn markers_quoted_in_a_code_fence_are_the_users_text() {
    let world = shop();
    let text = "```\n<!-- coldstart:start -->\nAn example.\n<!-- coldstart:end -->\n```\n";
    world.write("AGENTS.md", text);
    world.run("init --client codex").ok();
    assert!(world.read("AGENTS.md").starts_with(text));
}

#[test]
fn what_the_user_has_tuned_is_not_reset() {
    let world = shop();
    world.run("init --client claude").ok();
    world.replace(CLAUDE_SETTINGS, "\"timeout\": 10", "\"timeout\": 30");
    world.append(CLAUDE_GUIDE, "Prefer gs.\n");
    let before = project_files(&world);
    world.run("init --client claude").ok();
    assert_eq!(project_files(&world), before);
}

#[test]
fn a_file_that_is_only_headed_like_the_npm_tools_guide_stays() {
    let world = shop();
    world.write(
        "coldstart.md",
        "# coldstart — notes on our lambdas\nMine.\n",
    );
    let before = world.snapshot();
    world.run("unwire").ok();
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_repeated_key_is_wired_where_clients_read_it_or_refused() {
    let world = shop();
    world.write(CLAUDE_SETTINGS, r#"{"hooks": {}, "hooks": {"Stop": []}}"#);
    let is_refused = world
        .run("init --client claude")
        .stderr
        .contains(CLAUDE_SETTINGS);
    assert!(is_refused || json_in(&world, CLAUDE_SETTINGS)["hooks"]["SessionStart"].is_array());
}

#[test]
fn an_unclosed_code_fence_does_not_double_the_guide() {
    let world = shop();
    world.write("AGENTS.md", "```\nopen\n");
    world.run("init --client codex").ok();
    world.run("init --client codex --experience mcp").ok();
    assert_eq!(
        world.read("AGENTS.md").matches("coldstart:start").count(),
        1
    );
}
