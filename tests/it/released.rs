//! What release 3.0.0 stored opens as it did.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::world::World;

/// Each maps paths to texts. `tests/fixtures/README.md` says how they were made.
#[derive(Deserialize)]
struct Stored {
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
}

fn restored() -> (World, Stored) {
    let stored: Stored =
        serde_json::from_str(include_str!("../fixtures/release-3.0.0.json")).unwrap();
    let world = World::new();
    for (path, text) in &stored.after {
        world.write(path, text);
    }
    (world, stored)
}

#[test]
fn its_stamps_still_tell_one_symbol_from_another() {
    let (world, _) = restored();
    let states = || {
        world
            .ids()
            .iter()
            .map(|id| world.states(id).join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(states(), ["fresh fresh", "fresh fresh", "fresh fresh"]);
    world.replace("app.yml", "workers: 2", "workers: 3");
    world.replace("billing.py", "* 100", "* 1000");
    world.replace("windows.cs", "return 1", "return 2");
    assert_eq!(
        states(),
        ["changed intact", "changed intact", "changed intact"]
    );
}

#[test]
fn its_stamps_say_nothing_of_what_they_did_not_record() {
    let (world, _) = restored();
    world.write(
        "billing.py",
        format!("import os\n{}", world.read("billing.py")),
    );
    assert_eq!(
        world.label_on("billing.py"),
        "[intact: file edited, this code was not]"
    );
    world.replace("billing.py", "* 100", "* 7");
    world.run("kb check").exits(1);
    world.run("kb check --fail-on broken").ok();
}

#[test]
fn its_wiring_is_upgraded_and_then_undone_byte_for_byte() {
    let (world, stored) = restored();
    world.run("doctor").has("permission rules are missing");
    world.run("init --client claude").ok();
    assert!(
        world
            .read(".claude/settings.json")
            .contains("Bash(coldstart *--root*)")
    );
    #[cfg(unix)]
    for copies in [
        ".coldstart/local",
        ".git/coldstart/notebook/.local/verified",
        ".coldstart/notebook/notes",
    ] {
        let mode = std::os::unix::fs::MetadataExt::mode(&world.path(copies).metadata().unwrap());
        assert_eq!(mode & 0o777, 0o700, "{copies}");
    }
    world.run("unwire --purge").ok();
    let files = world
        .snapshot()
        .into_keys()
        .filter(|path| !path.starts_with(".git/") && world.path(path).is_file());
    assert_eq!(
        files
            .map(|path| (path.clone(), world.read(&path)))
            .collect::<BTreeMap<_, _>>(),
        stored.before
    );
}
