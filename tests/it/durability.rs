//! No acknowledged note is lost to a race, a crash or a damaged log.

use std::collections::BTreeSet;
use std::process::Child;
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use crate::shop::*;
use crate::world::{BINARY, Output, World, column};

fn start_writer(world: &World, name: &str, spec: &Value, flags: &[&str]) -> Child {
    let file = format!("../{name}.json");
    world.write(&file, spec.to_string());
    world
        .command(BINARY)
        .args(["kb", "write", &file])
        .args(flags)
        .spawn()
        .unwrap()
}

/// Adds to a log that all writers share, and starts a note whose title they all want.
fn contested(name: &str) -> Value {
    json!([
        {"type": "file-single", "path": BILLING, "invariants": [name]},
        topic("Same title", name),
    ])
}

/// The writers whose part of `contested` is in the shared log, and those that have a note of their
/// own.
fn survivors(world: &World) -> [BTreeSet<String>; 2] {
    let flows = world
        .run("kb repair-aliases --limit 1000 --json")
        .ok()
        .json()["entries"]
        .take();
    let summaries = flows
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|entry| Some(entry["summary"].as_str()?.to_owned()));
    [
        serde_json::from_value(world.note(BILLING_ID)["invariants"].take()).unwrap(),
        summaries.collect(),
    ]
}

#[test]
fn thirty_two_parallel_writers_lose_nothing() {
    let world = shop();
    race_thirty_two_writers(&world);
    assert_eq!(world.git(&["status", "--porcelain", "-uall"]), "");
}

#[test]
fn nor_do_they_in_a_shared_notebook_that_is_compacted_meanwhile() {
    let world = shared_shop();
    thread::scope(|scope| {
        scope.spawn(|| {
            for _ in 0..8 {
                world.run("kb compact").ok();
            }
        });
        race_thirty_two_writers(&world);
    });
}

fn race_thirty_two_writers(world: &World) {
    let names: BTreeSet<String> = (0..32).map(|number| format!("writer{number}")).collect();
    let writers: Vec<Child> = names
        .iter()
        .map(|name| start_writer(world, name, &contested(name), &["--new"]))
        .collect();
    for writer in writers {
        Output::wait_for(writer).ok();
    }
    assert_eq!(survivors(world), [names.clone(), names]);
    assert!(world.lint("malformed").is_empty());
}

#[test]
fn the_gate_admits_one_of_many_parallel_duplicates() {
    let world = shop();
    let writers: Vec<Child> = (0..8)
        .map(|number| start_writer(&world, &number.to_string(), &flow(), &[]))
        .collect();
    let mut codes: Vec<i32> = writers
        .into_iter()
        .map(|writer| Output::wait_for(writer).code)
        .collect();
    codes.sort();
    assert_eq!(codes, [0, 3, 3, 3, 3, 3, 3, 3]);
    assert_eq!(world.ids(), [FLOW_ID]);
}

#[test]
fn killed_writers_lose_no_acknowledged_note() {
    kill_writers(shop());
}

#[test]
fn nor_a_shared_one() {
    kill_writers(shared_shop());
}

fn kill_writers(world: World) {
    let mut acknowledged = BTreeSet::new();
    let mut seed = 0x2545_f491_u32;
    for round in 0..30 {
        // A whole write shows that the last kill blocked nothing, and how long a write takes here.
        let whole = format!("whole{round}");
        let killed = format!("killed{round}");
        let started = Instant::now();
        Output::wait_for(start_writer(&world, &whole, &contested(&whole), &["--new"])).ok();
        let span = started.elapsed();
        acknowledged.insert(whole);

        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let mut writer = start_writer(&world, &killed, &contested(&killed), &["--new"]);
        thread::sleep(span * (seed >> 24) / 200);
        writer.kill().unwrap();
        if Output::wait_for(writer).stdout.contains("put → same-title") {
            acknowledged.insert(killed);
        }
    }
    for kept in survivors(&world) {
        assert_eq!(acknowledged.difference(&kept).next(), None);
    }
}

#[test]
fn a_killed_compaction_loses_and_repeats_nothing() {
    let [timed, world] = [shared_shop(), shared_shop()];
    let specs = (0..40).map(|number| topic(&format!("Topic {number}"), "Text."));
    let specs = Value::from_iter(specs);
    timed.try_put(specs.clone(), "--new").ok();
    let started = Instant::now();
    timed.run("kb compact").ok();
    let span = started.elapsed();

    world.try_put(specs, "--new").ok();
    let before = world.run("kb list --json").json();
    for step in 1..=12 {
        let mut compaction = world
            .command(BINARY)
            .args(["kb", "compact"])
            .spawn()
            .unwrap();
        thread::sleep(span * step / 16);
        compaction.kill().unwrap();
        compaction.wait().unwrap();
        assert_eq!(world.run("kb list --json").json(), before, "kill {step}");
    }
    world.run("kb compact").ok();
    for id in world.ids() {
        assert_eq!(world.read(&shared_log_of(&id)).lines().count(), 1, "{id}");
    }
}

#[test]
fn a_torn_line_costs_no_other_record_and_shows_in_lint() {
    let world = shop();
    world.put(single("First."));
    world.append(&log_of(BILLING_ID), r#"{"summary":"cut of"#);
    world.put(single("Second."));
    let history = world
        .run(&format!("kb log {BILLING_ID} --json"))
        .ok()
        .json();
    assert_eq!(
        column(&history["records"], "summary"),
        ["First.", "Second."]
    );
    assert_eq!(
        world.lint("malformed"),
        ["line 2: not valid JSON, as after a torn write; whole records found in it: 0"]
    );
}

#[test]
fn a_log_without_its_last_newline_is_not_damaged_by_a_write() {
    let world = shop();
    world.put(single("First."));
    world.replace(&log_of(BILLING_ID), "\n", "");
    world.put(single("Second."));
    assert_eq!(world.note(BILLING_ID)["edits"], 2);
    assert!(world.lint("malformed").is_empty());
}

#[test]
fn conflict_markers_cost_neither_side_and_show_in_lint() {
    let world = shop();
    world.put(json!([
        single("Base."),
        contested("ours")[0],
        contested("theirs")[0]
    ]));
    let log = world.read(&log_of(BILLING_ID));
    let [base, ours, theirs] = log.lines().collect::<Vec<_>>()[..] else {
        panic!("{log}")
    };
    world.write(
        &log_of(BILLING_ID),
        format!("{base}\n<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> side\n"),
    );
    assert_eq!(
        world.note(BILLING_ID)["invariants"],
        json!(["ours", "theirs"])
    );
    let marker = |line| {
        format!(
            "line {line}: merge conflict marker; both sides were read, so delete the marker lines"
        )
    };
    assert_eq!(world.lint("malformed"), [2, 4, 6].map(marker));
}
