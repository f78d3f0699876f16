//! What holds for the command line as a whole: help, exit codes, and the commands about the index.

use serde_json::json;

use crate::shop::*;
use crate::world::World;

/// Every command, found by walking the help, so that a new one is covered without being listed.
pub fn commands(world: &World, parent: &str) -> Vec<String> {
    let help = world.run(&format!("{parent} --help")).ok().stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let children = names.filter(|name| !["", "help"].contains(name));
    let below = children.flat_map(|name| commands(world, format!("{parent} {name}").trim()));
    [parent.to_owned()].into_iter().chain(below).collect()
}

#[test]
fn every_help_has_an_example_and_changes_nothing() {
    let world = shop();
    let before = world.at("..").snapshot();
    let commands = commands(&world, "");
    assert!(
        commands.contains(&"kb repair-aliases".to_owned()),
        "{commands:?}"
    );
    for command in commands {
        let help = world.run(&format!("{command} --help")).ok().stdout;
        let example = help
            .split_once("Example:\n")
            .map_or("", |(_, example)| example);
        let example = example.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            example.contains(&format!("coldstart {command}")),
            "no example for `{command}`:\n{help}"
        );
    }
    assert_eq!(world.at("..").snapshot(), before);
}

#[test]
fn an_unknown_flag_is_an_error_that_changes_nothing() {
    let world = shop();
    world.put(single("Cents."));
    let before = world.at("..").snapshot();
    for command in commands(&world, "")
        .iter()
        .filter(|command| *command != "hook")
    {
        world
            .run(&format!("{command} --bogus"))
            .exits(1)
            .prints(&[])
            .complains("--bogus");
    }
    world.try_put(flow(), "--bogus").exits(1);
    assert_eq!(world.at("..").snapshot(), before);
}

#[test]
fn the_version_is_printed_bare() {
    let world = World::new();
    for flag in ["--version", "-v"] {
        world.run(flag).ok().prints(&[env!("CARGO_PKG_VERSION")]);
    }
}

#[test]
fn exit_codes_are_those_of_the_npm_tool() {
    let world = shop();
    let cases = [
        (
            0,
            &[
                "find nothing_has_this",
                "restart",
                "restart --all",
                "stop",
                "kb write",
                "kb search cents",
            ][..],
        ),
        (
            1,
            &["find", "gs", "kb", "kb bogus", "kb search", "kb lookup"],
        ),
        (2, &["bogus", "gs nowhere.py"]),
    ];
    for (code, lines) in cases {
        for line in lines {
            assert_eq!(world.run(line).code, code, "{line}");
        }
    }
}

#[test]
fn reading_verbs_do_not_start_a_notebook() {
    let world = shop();
    let before = world.snapshot();
    for verb in "status,lookup src/billing.py,show x,list,log x,diff x,verify x,check,lint,repair,repair-aliases,render,commit,migrate".split(',') {
        world.run(&format!("kb {verb}")).exits(2).complains("has no notebook yet");
    }
    world.run("kb search cents").ok().has("has no notebook yet");
    assert_eq!(
        world.run("kb status --json").ok().json(),
        json!({"notes": [], "paths": []})
    );
    assert_eq!(world.snapshot(), before);
}

#[test]
fn index_and_status_count_files_and_notes() {
    let world = shop();
    world.write("README.md", "A shop.\n");
    world.write("logo.png", b"\x89PNG\0\0\0\0");
    assert_eq!(
        world.run("index --json").ok().json()["index"],
        json!({"files": 3, "filesWithSymbols": 3, "justIndexed": 3, "skipped": {"binary": 1, "tooLarge": 0, 
            "fenced": 0, "other": 0, "notUtf8": 0, "notUtf8Files": [], "gitRefused": false,
            "ignoredFolders": []}})
    );
    world.put(single("Cents."));
    let status = world.run("status --json").ok().json();
    assert_eq!(
        (
            &status["index"]["files"],
            &status["notes"],
            &status["wired"]
        ),
        (&json!(3), &json!(1), &json!(false))
    );
}

#[test]
fn the_root_and_the_cache_can_be_named() {
    let world = shop();
    let home = world.home().snapshot();
    world
        .at("..")
        .run("find refund_card --root repo --cache-dir elsewhere")
        .ok()
        .has("▸ src/billing.py");
    assert_eq!(world.home().snapshot(), home);
    assert!(!world.at("../elsewhere").snapshot().is_empty());
}

#[test]
fn the_example_of_write_is_not_wrapped() {
    shop().run("kb write --help").has("| coldstart kb write -");
}
