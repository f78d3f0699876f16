//! A disk that is full or read-only. Modes do not bind root, so these use mounts and limits of one
//! process.

use std::fs;

use super::project::*;
use crate::shop::topic;
use crate::world::{Output, World};

scenarios!(
    a_full_disk_stops_the_saving_but_no_query,
    writes_that_fail_or_die_half_way_leave_a_sound_index,
    a_note_cut_short_is_reported_and_costs_no_other,
    a_read_only_home_and_git_folder_stop_nothing,
    a_read_only_repository_stops_notes_but_no_query,
    a_prompt_recalls_from_a_disk_that_takes_no_write,
);

/// Runs coldstart after the shell commands in `set_up`, whose mounts no other process sees.
pub fn after(world: &World, set_up: &str, line: &str) -> Output {
    let script = format!("set -e; {set_up}; cd \"$PWD\"; exec coldstart {line}");
    Output::of(
        world
            .command("unshare")
            .args(["--map-root-user", "--mount", "sh", "-c", &script]),
        "",
    )
}

fn read_only(folders: &[&str]) -> String {
    folders
        .iter()
        .map(|folder| format!("mount --bind -o ro {folder} {folder}"))
        .collect::<Vec<_>>()
        .join("; ")
}

/// Leaves the stored index behind the tree.
fn outdate(world: &World) {
    world.run("index").ok();
    world.remove(&module_path(1));
    world.write(&module_path(50), module(50));
}

fn a_full_disk_stops_the_saving_but_no_query(world: &World) {
    populate(world, 4);
    outdate(world);
    world.write("../note.json", topic("Lost", "No room.").to_string());
    let expected = world.fresh_answers();
    // The whole world moves to a small disk, which is then filled.
    let full = "cp -a ../repo ../home ../tmp; for it in repo home; do mount -t tmpfs -o size=2m \
        tmpfs ../$it; cp -a ../tmp/$it ..; cat /dev/zero > ../$it/filler.zip 2> /dev/null || \
        true; done; cd \"$PWD\"; mv filler.zip .git";
    assert_eq!(answers(|query| after(world, full, query)), expected);
    after(world, full, "index")
        .exits(1)
        .complains("No space left")
        .complains("free some space");
    let write = after(world, full, "kb write ../note.json").exits(1);
    assert!(write.to_string().contains("free space"), "{write}");
}

fn writes_that_fail_or_die_half_way_leave_a_sound_index(world: &World) {
    populate(world, 12);
    world.run("index").ok();
    let expected = world.fresh_answers();
    let cache = world.cache_folder();
    for blocks in [0, 1, 4] {
        let limit = format!("ulimit -c 0; ulimit -f {blocks}");
        fs::remove_dir_all(&cache).unwrap();
        assert_eq!(
            answers(|query| after(world, &format!("trap '' XFSZ; {limit}"), query)),
            expected
        );
        // Unless it is ignored, the limit kills the builder in the middle of a write.
        after(world, &limit, "index").exits(-1);
        world.answers_as(&expected, &limit);
    }
    world.recovers();
}

fn a_note_cut_short_is_reported_and_costs_no_other(world: &World) {
    world.put(topic("First", "Kept."));
    let update = serde_json::json!({"id": "first", "summary": "Too long. ".repeat(300)});
    world.write("../note.json", update.to_string());
    let write = after(world, "trap '' XFSZ; ulimit -f 1", "kb write ../note.json").exits(1);
    assert!(write.to_string().contains("first was not saved"), "{write}");
    assert_eq!(world.note("first")["summary"], "Kept.");
    world.put(serde_json::json!({"id": "first", "summary": "Newer."}));
    assert_eq!(world.note("first")["summary"], "Newer.");
}

fn a_read_only_home_and_git_folder_stop_nothing(world: &World) {
    populate(world, 4);
    let sandbox = read_only(&["../home", ".git"]);
    let expected = world.fresh_answers();
    assert_eq!(answers(|query| after(world, &sandbox, query)), expected);
    after(world, &sandbox, "index")
        .exits(1)
        .complains("Read-only")
        .complains("--cache-dir");
    world.write("../note.json", topic("First", "Kept.").to_string());
    after(world, &sandbox, "kb write ../note.json").ok();
    assert_eq!(world.ids(), ["first"]);

    outdate(world);
    assert_eq!(
        answers(|query| after(world, &sandbox, query)),
        world.fresh_answers()
    );
    after(world, &sandbox, "trace --diff").ok().has("step_50");
}

fn a_read_only_repository_stops_notes_but_no_query(world: &World) {
    populate(world, 4);
    world.run("init --client claude --experience cli").ok();
    world.put(topic("First", "Kept."));
    outdate(world);
    let sandbox = read_only(&["../home", "../repo"]);
    assert_eq!(
        answers(|query| after(world, &sandbox, query)),
        world.fresh_answers()
    );
    after(world, &sandbox, "kb show first").ok().has("Kept.");
    world.write("../note.json", topic("Second", "Lost.").to_string());
    after(world, &sandbox, "kb write ../note.json")
        .exits(1)
        .complains("cannot write to");
    let prompt = serde_json::json!({
        "hook_event_name": "UserPromptSubmit",
        "session_id": "one",
        "cwd": world.path(""),
        "transcript_path": null,
        "prompt": "carry on",
    });
    world.write("../prompt.json", prompt.to_string());
    assert_eq!(
        after(world, &sandbox, "hook claude < ../prompt.json")
            .ok()
            .stderr,
        ""
    );
    world.recovers();
}

fn a_prompt_recalls_from_a_disk_that_takes_no_write(world: &World) {
    populate(world, 1);
    world.run("init --client claude --commit-notebook").ok();
    world.put(
        serde_json::json!({"type": "file-single", "path": CORE, "summary": "Settles in cents."}),
    );
    world.commit();
    let full = "cp -a . ../tmp/all; mount -t tmpfs -o size=2m tmpfs \"$PWD\"; cp -a ../tmp/all/. \
        \"$PWD\"; rm -rf ../tmp/all; cat /dev/zero > \"$PWD/.git/filler\" 2> /dev/null || true";
    // The clone has never run a hook.
    for world in [world, &world.clone_as("clone")] {
        let prompt = serde_json::json!({"hook_event_name": "UserPromptSubmit", "session_id": "one",
            "cwd": world.path(""), "prompt": "what does core.py settle?"});
        world.write("../prompt.json", prompt.to_string());
        for disk in [&read_only(&["../home", "\"$PWD\""]), full] {
            after(world, disk, "hook claude < ../prompt.json")
                .ok()
                .has("Settles in cents.");
        }
    }
}
