//! `init --global`, which serves every git repository from the user's own settings.

use super::*;
use crate::world::BINARY;

const CLIENTS: [&str; 6] = ["claude", "codex", "cursor", "gemini", "copilot", "opencode"];

fn wired_globally() -> World {
    let world = shop();
    world.home().run(&format!("{INIT_SIX} --global")).ok();
    world
}

#[test]
fn a_repository_gets_the_guide_and_its_notes_and_git_sees_nothing() {
    let world = wired_globally();
    for client in ["claude", "codex", "cursor", "copilot", "opencode"] {
        fire(&world, client, &start(&world, client, client))
            .has(GUIDE)
            .has("MCP server");
    }
    world.put(single(NOTE));
    world.run("find charge_card").ok();
    fire(&world, "claude", &question(&world, "claude", "s")).has(NOTE);
    assert_eq!(world.git(&["status", "--porcelain", "-uall"]), "");
    world
        .run("doctor")
        .ok()
        .has("claude: wired in your own settings; last fired");
}

#[test]
fn a_folder_that_is_no_repository_is_left_alone() {
    let world = wired_globally();
    let folder = world.at("../loose");
    folder.write("a.py", "");
    let before = folder.snapshot();
    for client in CLIENTS {
        assert_silent(fire(&folder, client, &start(&folder, client, "s")));
    }
    assert_eq!(folder.snapshot(), before);
    folder
        .run("doctor")
        .has("claude: wired in your own settings, but this is no git repository");
    folder.run("status").has("not wired");
    world.run("status").has("hooks:  wired");
}

#[cfg(unix)]
#[test]
fn a_repository_of_dotfiles_does_not_edit_the_settings_that_link_to_it() {
    let world = shop();
    world.write(".claude/settings.json", "{}\n");
    std::os::unix::fs::symlink(world.path(".claude"), world.home().path(".claude")).unwrap();
    world.run("init --global --client claude").ok();
    let before = world.at(".claude").snapshot();
    for line in ["init --client claude", "unwire"] {
        world.run(line).ok().has("which only --global edits");
        assert_eq!(world.at(".claude").snapshot(), before);
    }
}

#[test]
fn an_opted_out_repository_is_not_served_by_the_one_around_it() {
    let world = wired_globally();
    let inner = world.at("inner");
    inner.write("a.py", "");
    inner.git(&["init", "-q"]);
    inner.run("unwire").ok();
    assert_silent(fire(&inner, "claude", &start(&inner, "claude", "s")));
    world.home().run("unwire --global").ok();
    inner.run("doctor").has("until `coldstart kb init`");
}

#[test]
fn a_branch_from_before_the_wiring_gets_the_guide_from_the_hook() {
    let world = wired_globally();
    world.git(&["branch", "old"]);
    world.run("init --client claude").ok();
    world.commit();
    world.git(&["checkout", "-q", "old"]);
    fire(&world, "claude", &start(&world, "claude", "s")).has(GUIDE);
}

#[test]
fn doctor_reads_the_users_settings() {
    let world = wired_globally();
    let home = world.home();
    home.replace(
        ".claude/settings.json",
        "\"hooks\": {",
        "\"disableAllHooks\": true, \"hooks\": {",
    );
    world.run("doctor").has("remove `disableAllHooks`");
    home.replace(".gemini/settings.json", "\"hooks\": {", ",,\"hooks\": {");
    world
        .run("doctor")
        .exits(1)
        .has(".gemini/settings.json")
        .has("correct the file");
}

#[test]
fn a_relative_folder_is_refused() {
    let world = shop();
    let mut command = world.command(BINARY);
    command.args(["init", "--global", "--client", "codex"]);
    Output::of(command.env("CODEX_HOME", "~/codex"), "")
        .exits(1)
        .complains("set it to an absolute path");
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}

#[test]
fn unwire_opts_every_checkout_out_until_kb_init() {
    let world = wired_globally();
    world.put(single(NOTE));
    world.git(&["worktree", "add", "-q", "../other"]);
    let other = world.at("../other");
    fire(&other, "claude", &question(&other, "claude", "1")).has(NOTE);

    world.run("unwire").ok().has("leave this repository alone");
    let before = world.snapshot();
    for checkout in [&world, &other] {
        assert_silent(fire(checkout, "claude", &question(checkout, "claude", "2")));
    }
    assert_eq!(world.snapshot(), before);
    world.run("doctor").has("opted out");

    world.run("kb init").ok();
    fire(&world, "claude", &question(&world, "claude", "3")).has(NOTE);
    assert_eq!(world.git(&["status", "--porcelain", "-uall"]), "");
}

#[test]
fn beside_a_projects_hooks_an_event_is_answered_once() {
    let world = wired_globally();
    world.run("init --client codex,copilot,cursor --local").ok();
    world
        .pipe("kb write -", "rule: No tox\napplies to: .\nNever run it.")
        .ok();
    for client in ["codex", "copilot", "cursor"] {
        let event = start(&world, client, client);
        fire(&world, client, &event).has("Never run it.");
        assert_silent(fire(&world, client, &event));
    }
    // Cursor also runs the user's hooks for Claude Code.
    assert_silent(fire(&world, "claude", &start(&world, "cursor", "later")));
}

#[test]
fn each_clients_variable_names_its_folder_and_unwire_needs_none() {
    let world = World::new();
    let elsewhere = world.at("../elsewhere");
    elsewhere.write("kept", "");
    let before = (elsewhere.snapshot(), world.home().snapshot());
    let places = [
        ("CLAUDE_CONFIG_DIR", "settings.json"),
        ("CODEX_HOME", "hooks.json"),
        ("CURSOR_CONFIG_DIR", "hooks.json"),
        ("GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("COPILOT_HOME", "hooks/coldstart.json"),
        ("XDG_CONFIG_HOME", "opencode/plugins/coldstart.js"),
    ];
    let mut init = world.command(BINARY);
    init.args(INIT_SIX.split(' ')).arg("--global");
    init.envs(places.map(|(name, _)| (name, elsewhere.path(name))));
    Output::of(&mut init, "").ok();
    for (name, file) in places {
        assert!(
            elsewhere
                .read(&format!("{name}/{file}"))
                .contains("coldstart hook")
        );
    }
    assert!(elsewhere.path("CLAUDE_CONFIG_DIR/.claude.json").exists());

    world.run("unwire --global").ok();
    assert_eq!((elsewhere.snapshot(), world.home().snapshot()), before);
}

#[cfg(unix)]
#[test]
fn a_clone_cannot_reach_the_users_settings() {
    let world = wired_globally();
    for link in [".coldstart", ".claude"] {
        std::os::unix::fs::symlink("../home/.claude", world.path(link)).unwrap();
    }
    world.commit();
    let settings = world.at("../home/.claude");
    let before = settings.snapshot();
    fire(&world, "claude", &start(&world, "claude", "s"));
    world.run("init --client claude");
    world.run("unwire --purge");
    assert_eq!(settings.snapshot(), before);
}

#[cfg(unix)]
#[test]
fn the_link_stays_for_a_project_that_needs_it() {
    let world = wired_globally();
    let link = world.home().path(".coldstart/bin/coldstart");
    let was_linked = link.exists();
    world.run("init --client claude").ok();
    world.run("unwire --global").ok();
    assert_eq!(link.exists(), was_linked);
}
