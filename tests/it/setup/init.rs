//! What `init` writes for each client, and how its flags change that.

use serde_json::json;

use super::*;

fn untracked(world: &World) -> Vec<String> {
    world
        .git(&["ls-files", "--others", "--exclude-standard"])
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn each_client_gets_its_own_files_and_no_others() {
    let commands = |path: &str| {
        [
            "capture-notes",
            "repair-aliases",
            "repair-notes",
            "seed-notes",
        ]
        .map(|it| path.replace('*', it))
    };
    let clients = [
        (
            "claude",
            ".claude/commands/*.md",
            [CLAUDE_GUIDE, CLAUDE_SETTINGS],
            ".mcp.json",
        ),
        (
            "codex",
            ".agents/skills/*/SKILL.md",
            [CODEX_HOOKS, "AGENTS.md"],
            CODEX_CONFIG,
        ),
        (
            "cursor",
            ".cursor/commands/*.md",
            [CURSOR_HOOKS, ".cursor/rules/coldstart.mdc"],
            ".cursor/mcp.json",
        ),
    ];
    for (client, command_files, files, server_file) in clients {
        let world = shop();
        let report = world
            .run(&format!("init --client {client}"))
            .ok()
            .has(&format!("- {client}: "));
        let mut expected = [&commands(command_files)[..], &files.map(str::to_owned)].concat();
        assert_eq!(untracked(&world), expected);
        assert!(
            expected
                .iter()
                .all(|file| report.stdout.contains(&format!("created {file}\n"))),
            "{report}"
        );

        world
            .run(&format!("init --client {client} --experience mcp"))
            .ok()
            .has(&format!("created {server_file}"));
        expected.push(server_file.to_owned());
        expected.sort();
        assert_eq!(untracked(&world), expected);
    }
}

#[test]
fn another_client_gets_a_guide_and_is_shown_the_server() {
    let world = shop();
    world
        .run("init --client other --experience mcp")
        .ok()
        .has(r#"{"command":"coldstart","args":["mcp"]}"#);
    assert_eq!(untracked(&world), ["coldstart.md"]);
}

#[test]
fn several_at_once_equal_one_after_another() {
    let together = shop();
    let apart = shop();
    together.run(INIT_ALL).ok();
    for client in ["other", "cursor", "claude", "codex"] {
        apart
            .at("src")
            .run(&format!("init --client {client} --experience mcp"))
            .ok();
    }
    assert_eq!(project_files(&together), project_files(&apart));
}

#[test]
fn the_notebook_and_the_index_are_made_ready() {
    let world = shop();
    world
        .run("init --client claude")
        .ok()
        .has("The notebook is private")
        .has("Indexed ");
    assert!(
        world.path(".coldstart/.coldstartignore").is_file()
            && world.path(".coldstart/notebook").is_dir()
    );
    world.run("doctor").ok().lacks("not built yet");
}

#[test]
fn without_a_terminal_it_wires_the_clients_that_it_sees() {
    let world = shop();
    world.write(".cursorrules", "Be brief.\n");
    world.home().write(".codex/config.toml", "");
    world
        .run("init")
        .ok()
        .has("created .cursor/hooks.json")
        .has("created .codex/hooks.json")
        .lacks(".claude");
}

#[test]
fn with_no_client_or_a_misspelt_one_it_fails_and_writes_nothing() {
    let world = shop();
    let before = world.snapshot();
    world.run("init").exits(1).complains("--client");
    world
        .run("init --client claude,cluade")
        .exits(1)
        .complains("`cluade` is not a client");
    world
        .run("init --client claude --local --commit-notebook")
        .exits(1);
    assert_eq!(world.snapshot(), before);
}

#[test]
fn a_dry_run_prints_a_patch_that_makes_the_real_change() {
    let [patched, wired] = [shop(), shop()];
    for world in [&patched, &wired] {
        world.write(CLAUDE_SETTINGS, "{\r\n\t\"model\": \"opus\"\r\n}");
        world.write("AGENTS.md", "\u{feff}# Rules\nBe brief.");
    }
    let before = (patched.snapshot(), patched.home().snapshot());
    let patch = patched.run(&format!("{INIT_ALL} --dry-run")).ok().stdout;
    assert_eq!((patched.snapshot(), patched.home().snapshot()), before);

    Output::of(
        patched.command("git").args(["apply", "--exclude=.git/*"]),
        patch,
    )
    .ok();
    wired.run(INIT_ALL).ok();
    assert_eq!(project_files(&patched), project_files(&wired));
}

#[test]
fn a_second_run_changes_nothing() {
    let world = shop();
    world.run(INIT_ALL).ok();
    let lasting = || {
        world
            .snapshot()
            .into_iter()
            .filter(|(name, _)| !name.contains("cache"))
            .collect::<Vec<_>>()
    };
    let before = lasting();
    world
        .run(INIT_ALL)
        .ok()
        .has("No client file needed a change.");
    assert_eq!(lasting(), before);
}

#[test]
fn local_wiring_is_invisible_to_git() {
    let world = shop();
    for (path, text) in [
        (CLAUDE_SETTINGS, "{}\n"),
        (".mcp.json", "{}\n"),
        ("AGENTS.md", "# Rules\n"),
    ] {
        world.write(path, text);
    }
    world.commit();
    let before = world.snapshot();
    world
        .run(&format!("{INIT_ALL} --local"))
        .ok()
        .has("skipped .mcp.json");
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert!(
        world
            .read(CLAUDE_PERSONAL)
            .contains("coldstart hook claude")
    );

    // Codex's guide cannot go into `AGENTS.md`, so its hook hands it over.
    let start = payload(
        &world,
        "codex",
        "SessionStart",
        "s",
        json!({"source": "startup"}),
    );
    fire(&world, "codex", &start).has("coldstart find");
    world.run("unwire").ok();
    assert_eq!(world.snapshot(), before);
}

#[test]
fn every_guide_is_short() {
    let world = shop();
    for (client, guide) in [
        ("codex", "AGENTS.md"),
        ("claude", CLAUDE_GUIDE),
        ("cursor", ".cursor/rules/coldstart.mdc"),
        ("other", "coldstart.md"),
    ] {
        world
            .run(&format!("init --client {client} --experience mcp"))
            .ok();
        let text = world.read(guide);
        assert!(
            text.len() <= 2500 && text.contains("coldstart find"),
            "{guide}: {text}"
        );
    }
}

#[test]
fn nothing_committable_names_this_machine() {
    let world = wired_shop(&format!("{INIT_ALL} --commit-notebook"));
    let places = [world.path(""), crate::world::BINARY.into()]
        .map(|it| it.parent().unwrap().display().to_string());
    for file in untracked(&world) {
        assert!(
            !places.iter().any(|place| world.read(&file).contains(place)),
            "{file}"
        );
    }
}

#[test]
fn claude_md_is_neither_created_nor_edited() {
    let world = shop();
    world.run(INIT_ALL).ok();
    assert!(!world.path("CLAUDE.md").exists());
    world.write("CLAUDE.md", "# Mine\n");
    world.run(INIT_ALL).ok();
    assert_eq!(world.read("CLAUDE.md"), "# Mine\n");
}

#[test]
fn claude_may_run_only_the_safe_commands_unasked() {
    let world = shop();
    world.run("init --client claude").ok();
    // Started in a subdirectory, the client loads only the personal file.
    assert_eq!(world.read(CLAUDE_SETTINGS), world.read(CLAUDE_PERSONAL));
    let rules = json_in(&world, CLAUDE_SETTINGS)["permissions"]["allow"].take();
    let prefixes: Vec<&str> = (rules.as_array().unwrap().iter())
        .filter_map(|rule| rule.as_str()?.strip_prefix("Bash(")?.strip_suffix(":*)"))
        .collect();
    let is_allowed = |verb: &str| {
        prefixes
            .iter()
            .any(|prefix| format!("coldstart {verb}").starts_with(prefix))
    };
    assert!(
        ["find", "gs", "capture", "kb search", "kb write"]
            .into_iter()
            .all(is_allowed)
    );
    assert!(
        !["kb commit", "kb view", "kb init", "init", "unwire"]
            .into_iter()
            .any(is_allowed)
    );
}

#[test]
fn without_the_flag_the_experience_stays_as_it_is() {
    let world = shop();
    world
        .run("init --client claude,codex --experience mcp")
        .ok();
    world
        .run("init --client claude,codex")
        .ok()
        .has("No client file needed a change.");
}

#[test]
fn a_skipped_server_is_not_left_to_approve() {
    let world = shop();
    world.write(".mcp.json", "{}\n");
    world.commit();
    world
        .run("init --client claude --experience mcp --local")
        .ok()
        .lacks("answer yes");
}

#[test]
fn a_return_to_shell_commands_lasts() {
    let world = shop();
    world.run("init --client claude --experience mcp").ok();
    world.run("init --client claude --experience cli").ok();
    world
        .run("init --client claude")
        .ok()
        .has("No client file needed a change.");
}
