//! Whichever clients are wired, each sees the guide once and keeps the user's instructions.

use super::*;

#[track_caller]
fn gets_guide_from_hook(world: &World, client: &str) -> bool {
    let session = format!("{client}{:?}", std::time::SystemTime::now());
    let reply = fire(world, client, &start(world, client, &session));
    reply.stdout.contains(GUIDE)
}

#[test]
fn a_rule_file_takes_the_place_of_the_section() {
    let world = shop();
    world.write("AGENTS.md", "Be brief.");
    world.run("init --client codex,copilot,opencode").ok();
    assert!(world.read("AGENTS.md").contains(GUIDE));
    for client in ["codex", "copilot", "opencode"] {
        assert!(!gets_guide_from_hook(&world, client), "{client}");
    }

    world.run("init --client claude").ok();
    assert_eq!(world.read("AGENTS.md"), "Be brief.");
    for (client, is_sent) in [
        ("claude", false),
        ("copilot", false),
        ("codex", true),
        ("opencode", true),
    ] {
        assert_eq!(gets_guide_from_hook(&world, client), is_sent, "{client}");
    }
    world
        .run("init --client codex")
        .ok()
        .has("No client file needed");
}

#[test]
fn no_file_is_made_that_would_turn_the_users_off() {
    for fallback in ["CLAUDE.md", "TEAM.md"] {
        let world = World::with(&[(fallback, "Ours.\n")]);
        let settings = "project_doc_fallback_filenames = ['TEAM.md']\n";
        world.home().write(CODEX_CONFIG, settings);
        world.run("init --client codex").ok();
        assert!(!world.path("AGENTS.md").exists());
        assert!(gets_guide_from_hook(&world, "codex"));
    }
}

#[test]
fn the_hook_brings_a_section_that_codex_would_not_load() {
    let world = shop();
    world.run("init --client codex").ok();
    world.write("AGENTS.override.md", "Mine.\n");
    assert!(gets_guide_from_hook(&world, "codex"));
    world.remove("AGENTS.override.md");

    let long = "- A rule.\n".repeat(3300);
    world.write("AGENTS.md", long.clone() + &world.read("AGENTS.md"));
    assert!(gets_guide_from_hook(&world, "codex"));
    world
        .home()
        .write(CODEX_CONFIG, "project_doc_max_bytes = 65536\n");
    assert!(!gets_guide_from_hook(&world, "codex"));
    world.home().remove(CODEX_CONFIG);
    world.run("init --client codex").ok();
    assert!(world.read("AGENTS.md") == long);
}
