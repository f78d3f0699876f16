//! A clone can ship a link anywhere. None leads a command or a hook to a file outside.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::shop::{BILLING, BILLING_ID, log_of, shared_shop, shop, single};
use crate::world::World;

const PRECIOUS: &str = "precious text\n";

fn everyday_use(world: &World) -> String {
    let mut said = String::new();
    let events = [
        ("SessionStart", json!({})),
        (
            "PostToolUse",
            json!({"tool_name": "Edit", "tool_input": {"file_path": world.path(BILLING)}}),
        ),
        (
            "UserPromptSubmit",
            json!({"prompt": "why does charge_card round?"}),
        ),
    ];
    for (event, mut payload) in events {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!("one");
        payload["cwd"] = json!(world.path(""));
        said += &world.pipe("hook claude", payload.to_string()).ok().stdout;
    }
    said += &world.run("find charge_card").ok().has(BILLING).stdout;
    world.try_put(single("Second text."), "");
    let commands = [
        "init --client claude",
        "capture",
        "kb search zebra",
        "kb view --no-open",
        "graph --no-open",
        "kb commit",
    ];
    for command in commands.into_iter().chain(["doctor", "stop"]) {
        said += &world.run(command).to_string();
    }
    said
}

/// Folders and files of the names that we delete or write, all long untouched.
fn outside(world: &World) -> World {
    let outside = world.at("../outside");
    let names = [
        "a.txt",
        ".worklist-a.md",
        "a.segment",
        "a.jsonl",
        "cache/b.txt",
        "local/b.txt",
        "notebook/.raw/b.txt",
    ];
    for name in names {
        outside.write(name, PRECIOUS);
        let file = fs::File::options()
            .write(true)
            .open(outside.path(name))
            .unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    outside
}

#[test]
fn no_link_in_our_folder_is_followed() {
    let origin = shop();
    origin.run("init --client claude --commit-notebook").ok();
    origin.put(single("Converts to cents."));
    origin.commit();
    let outside = outside(&origin);
    let before = outside.snapshot();
    // Whatever everyday use creates is a place for a link.
    let sample = origin.clone_as("sample");
    everyday_use(&sample);
    let mut places: Vec<String> = sample
        .snapshot()
        .into_keys()
        .filter(|it| it.starts_with(".coldstart"))
        .collect();
    places.retain(|place| !place.ends_with(".segment") && !place.contains("/keeper/"));
    places.extend([".coldstart/config.toml", ".coldstart/checklist.md"].map(str::to_owned));
    assert!(places.len() > 30, "{places:?}");

    // One clone holds all the links of one depth, none of which can hide another.
    for depth in 0..5 {
        let clone = origin.clone_as(&format!("clone{depth}"));
        for place in places
            .iter()
            .filter(|place| place.matches('/').count() == depth)
        {
            let link = clone.path(place);
            let _ = fs::remove_dir_all(&link).or_else(|_| fs::remove_file(&link));
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            symlink(
                outside.path(if sample.path(place).is_dir() {
                    ""
                } else {
                    "a.txt"
                }),
                link,
            )
            .unwrap();
            clone.git(&["add", "-f", place]);
        }
        clone.git(&["commit", "-qm", "Link"]);
        let said = everyday_use(&clone);
        assert!(
            !(said + &clone.git(&["log", "-p"])).contains(PRECIOUS.trim()),
            "depth {depth}"
        );
        clone.run("unwire --purge");
        assert_eq!(outside.snapshot(), before, "depth {depth}");
    }
}

#[test]
fn a_link_is_named_where_it_stops_a_write() {
    for (world, place) in [
        (shop(), log_of(BILLING_ID).as_str()),
        (shared_shop(), ".coldstart/notebook/changes"),
        (shared_shop(), ".coldstart/notebook/.local"),
    ] {
        world.put(single("Converts to cents."));
        fs::rename(world.path(place), world.path("../moved")).unwrap();
        symlink(world.path("../moved"), world.path(place)).unwrap();
        let refused = world
            .try_put(single("Second text."), "")
            .exits(1)
            .to_string();
        assert!(
            refused.contains(&format!("{place} is a symbolic link")),
            "{refused}"
        );
    }
}

#[test]
fn the_users_own_link_to_our_folder_is_followed() {
    let world = shop();
    fs::create_dir(world.path("../kept")).unwrap();
    symlink("../kept", world.path(".coldstart")).unwrap();
    world.put(single("Converts to cents."));
    assert!(
        world
            .read(&format!("../kept/notebook/.raw/{BILLING_ID}.jsonl"))
            .contains("cents")
    );
    world.git(&["update-index", "--index-version=4"]);
    assert_eq!(world.ids(), [BILLING_ID]);
    world.commit();
    world
        .run("kb list")
        .exits(1)
        .complains("take it out of git's index");
}

#[test]
fn init_and_unwire_follow_no_tracked_link_out_of_the_working_tree() {
    let world = shop();
    let outside = outside(&world);
    outside.write("settings.json", r#"{"own": "coldstart"}"#);
    world.write("docs/guide.md", "# Guide\n");
    let links = [
        ("docs/next", "../../outside/a.txt"),
        ("AGENTS.md", "docs/next"),
        (".claude", "../outside"),
        (".cursor", ".git/hooks"),
    ];
    for (link, target) in links {
        symlink(target, world.path(link)).unwrap();
    }
    world.commit();
    let before = [outside.snapshot(), world.at(".git/hooks").snapshot()];
    for command in [
        "init --client claude,codex,cursor --dry-run",
        "init --client claude,codex,cursor",
        "unwire",
    ] {
        world
            .run(command)
            .ok()
            .has("skipped AGENTS.md")
            .has("skipped .cursor/hooks.json")
            .lacks(PRECIOUS.trim());
        assert_eq!(
            [outside.snapshot(), world.at(".git/hooks").snapshot()],
            before,
            "{command}"
        );
    }

    world.git(&["rm", "-q", "--cached", ".claude"]);
    world.remove("docs/next");
    symlink("guide.md", world.path("docs/next")).unwrap();
    world.run("init --client codex").ok().lacks("skipped");
    assert!(world.read("docs/guide.md").contains("coldstart"));
    world.run("init --client claude").ok().lacks("skipped");
    assert!(outside.read("settings.json").contains("coldstart hook"));
}
