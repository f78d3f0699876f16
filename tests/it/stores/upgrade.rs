//! Notebooks of release 3.0.0 and of the npm tool open whole, and private ones move to their store.

use std::collections::BTreeMap;
use std::time::Instant;
use std::{fs, thread};

use serde::Deserialize;

use super::*;
use crate::world::BINARY;

const PAY_ID: &str = "pay-py-1e67e15b";

#[derive(Deserialize)]
struct Released {
    files: BTreeMap<String, String>,
    /// What `kb show` printed, by id.
    pages: BTreeMap<String, String>,
}

impl Released {
    /// `private` or `shared`.
    fn load(kind: &str) -> Released {
        let text = include_str!("../../fixtures/notebook-3.0.0.json");
        let mut all: BTreeMap<String, Released> = serde_json::from_str(text).unwrap();
        all.remove(kind).unwrap()
    }

    fn restore(&self, world: &World) {
        for (path, text) in &self.files {
            world.write(path, text);
        }
    }

    fn in_new_world(&self) -> World {
        let world = World::new();
        self.restore(&world);
        world.commit();
        world
    }

    #[track_caller]
    fn assert_shown(&self, world: &World) {
        for (id, page) in &self.pages {
            let shown = world.run(&format!("kb show {id}")).ok().stdout;
            // A share may reorder facets, and `init` adds files for an absence to search.
            let lines = |page: &str| {
                let page = page.replace("private, ", "");
                let mut lines = Vec::from_iter(page.lines().map(|line| {
                    let count = line.strip_prefix("[absence holds: ");
                    count
                        .map_or(line, |it| it.trim_start_matches(char::is_numeric))
                        .to_owned()
                }));
                lines.sort();
                lines
            };
            assert_eq!(lines(&shown), lines(page));
        }
    }
}

fn logs_in_tree(world: &World) -> usize {
    let logs = fs::read_dir(world.path(SHARED_STORE).join(".raw"));
    logs.map_or(0, Iterator::count)
}

#[test]
fn a_private_notebook_moves_by_migrate_a_write_or_a_hook_and_not_by_a_read() {
    let released = Released::load("private");
    let movers: [fn(&World); 3] = [
        |world| drop(world.run("kb migrate").ok().has("moved 6 private notes")),
        |world| drop(world.put(topic("New", "A first write."))),
        |world| {
            world.write(".coldstart/local/.gitignore", "*\n");
            world
                .prompt("why does charge in pay.py multiply")
                .has("Multiplies by 100.");
        },
    ];
    for mover in movers {
        let world = released.in_new_world();
        let side = world.worktree("side");
        released.assert_shown(&world);
        released.assert_shown(&side);
        world.run("kb status").has("6 where git could delete them");
        assert_eq!(logs_in_tree(&world), 6);

        mover(&world);
        assert_eq!(logs_in_tree(&world), 0);
        assert_eq!(world.dirty(), [""; 0]);
        world.git(&["clean", "-xdfq"]);
        released.assert_shown(&world);
        released.assert_shown(&side);
        assert_eq!(
            world.read(&log_of(PAY_ID)),
            released.files[&shared_log_of(PAY_ID)]
        );
        world
            .run(&format!("kb diff {PAY_ID}"))
            .has("-    return amount * 100");
        world.run("kb migrate").ok().has("nothing to do");
    }
}

#[test]
fn sharing_it_publishes_the_stamps_and_no_withdrawn_text() {
    let mut released = Released::load("private");
    let world = released.in_new_world();
    world.run("kb init --commit-notebook").has("with 5 notes");
    for withdrawn in ["first draft", "A withdrawn", "superseded story"] {
        assert!(!world.publishes(withdrawn), "{withdrawn}");
    }
    released
        .pages
        .retain(|id, _| !["old-way", "aux", "paying"].contains(&id.as_str()));
    let mate = world.clone_as("mate");
    released.assert_shown(&mate);
    // Its first step is back at the code of its first stamp, and published stamps add up.
    assert_eq!(mate.states("paying"), ["fresh", "changed", "unverified"]);
    mate.run("kb show aux").has("id aux-").has("[intact");
}

#[test]
fn a_shared_notebook_stays_as_it_is_and_gains_only_files() {
    let released = Released::load("shared");
    let world = released.in_new_world();
    released.assert_shown(&world);
    world.put(topic("New", "A first write."));
    released.assert_shown(&world);
    world.put(json!({"id": PAY_ID, "summary": "Corrected."}));
    world.run("kb verify aux").ok();
    world
        .lookup("pay.py")
        .has("[fresh] Corrected.")
        .lacks("disputed");
    assert!(
        world
            .dirty()
            .iter()
            .all(|it| it.starts_with(&format!("?? {CHANGES}/")))
    );
    world.run("kb compact").ok();
}

#[test]
fn its_stamp_can_be_the_base_of_two_verified_branches() {
    let world = Released::load("shared").in_new_world().clone_as("mate");
    let id = "cart-py-5d534205";
    for (branch, old, new) in [
        ("a", "def total", "X = 1\nY = 2\ndef total"),
        ("b", "(items)\n", "(items) + 1\n"),
    ] {
        world.on_branch(branch, || {
            world.replace("cart.py", old, new);
            world.run(&format!("kb verify {id}")).ok();
        });
    }
    world.merge("a");
    assert_eq!(world.states(id), ["unverified"]);
}

#[test]
fn private_logs_that_git_has_exposed_replaced_or_removed_are_saved() {
    let private = Released::load("private");
    let team = World::new();
    team.write("pay.py", &private.files["pay.py"]);
    team.commit();
    let clones = ["pulled", "looked"].map(|name| team.clone_as(name));
    team.run("kb init --commit-notebook").ok();
    team.put(json!({"type": "file-hub", "path": "pay.py", "summary": "The team's."}));
    team.run("kb compact").ok();
    team.run("kb commit").ok();
    for (me, last) in clones.iter().zip(["origin/main", "main"]) {
        private.restore(me);
        me.git(&["fetch", "-q"]);
        me.git(&["checkout", "-q", "origin/main"]);
        me.git(&["checkout", "-q", last]);
        me.lookup("pay.py")
            .has("Money is in cents.")
            .has("Do not negate");
        assert!(!me.publishes("Money is in") && !me.publishes("negate"));
        me.git(&["clean", "-xdfq"]);
        me.lookup("pay.py")
            .has("Money is in cents.")
            .has("Do not negate");
    }
}

#[test]
fn a_log_that_was_deleted_by_hand_stays_deleted() {
    let world = Released::load("private").in_new_world();
    world.remove(&shared_log_of("aux"));
    world.run("kb migrate").ok().has("moved 5");
    world.run("kb show aux").exits(2);
    assert!(!world.path(SHARED_STORE).join(".local/logs").exists());
}

/// A notebook as the npm tool keeps it, with `rule` in the file `rules`.
fn hidden_by(rules: &str, rule: &str, notes: usize) -> World {
    let world = shop();
    world.write(rules, rule);
    world.commit();
    world.write(&format!("{SHARED_STORE}/okf.yaml"), "coldstart_kb: 1\n");
    for number in 0..notes {
        let record = json!({
            "v": 1, "ts": "2025-01-01T00:00:00.000Z", "op": "put", "type": "flow",
            "summary": "Old.",
        });
        let log = format!("{record}\n{{\"torn\n");
        world.write(&shared_log_of(&format!("note-{number}")), log);
    }
    world
}

#[test]
fn the_npm_tools_notebook_moves_whatever_rule_hides_it_with_its_damaged_lines() {
    for (rules, rule) in [
        (".gitignore", ".coldstart/\r\n"),
        (".gitignore", "/.cold*\n"),
        (".git/info/exclude", ".coldstart\n"),
    ] {
        let world = hidden_by(rules, rule, 2);
        // As when the npm tool has written again since an earlier move.
        let newer = r#"{"v":2,"ts":"2026","op":"put","type":"flow"}"#;
        world.write(&log_of("note-0"), newer);
        let problems = world.lint("malformed").len();
        world.put(single("New."));
        world.git(&["clean", "-xdfq"]);
        assert_eq!(world.ids(), ["note-0", "note-1", BILLING_ID], "{rule}");
        assert_eq!(world.lint("malformed").len(), problems);
    }
}

#[test]
fn migrate_moves_the_npm_tools_notes_from_every_worktree() {
    let main = hidden_by(".gitignore", ".coldstart/\n", 1);
    let side = main.worktree("side");
    side.write(
        &shared_log_of("of-side"),
        main.read(&shared_log_of("note-0")),
    );
    main.run("kb migrate").has("moved 2 private notes");
    main.git(&["worktree", "remove", "../side"]);
    assert_eq!(main.ids(), ["note-0", "of-side"]);
}

#[test]
fn a_pulled_notebook_of_the_npm_tool_is_shared_although_ours_was_hidden() {
    let team = hidden_by("README", "", 0);
    team.git(&["clean", "-fdq"]);
    let me = team.clone_as("me");
    me.put(on_orders("Mine."));
    team.write(&format!("{SHARED_STORE}/okf.yaml"), "coldstart_kb: 1\n");
    team.commit();
    me.git(&["pull", "-q"]);
    me.put(single("For all."));
    assert!(me.publishes("For all.") && !me.publishes("Mine."));
}

#[test]
fn the_npm_tools_private_logs_stay_private_when_a_pull_takes_their_rule_away() {
    let team = hidden_by(".gitignore", ".coldstart/\n", 1);
    let me = team.clone_as("me");
    let log = team.read(&shared_log_of("note-0"));
    me.write(&shared_log_of("mine"), log.replace("Old.", "Mine."));
    me.write(&format!("{SHARED_STORE}/.metrics/.gitignore"), "*\n");
    team.run("kb init --commit-notebook").ok();
    team.commit();
    me.git(&["pull", "-q"]);
    me.write(&shared_log_of("later"), log.replace("Old.", "For all."));
    me.run("kb commit").ok();
    assert!(me.publishes("For all.") && !me.publishes("Mine."));
    assert_eq!(me.ids(), ["later", "mine", "note-0"]);
}

#[test]
fn a_tracked_log_is_never_moved_even_if_it_is_ignored() {
    let world = hidden_by(".gitignore", ".coldstart/\n", 1);
    world.git(&["add", "-f", ".coldstart"]);
    world.commit();
    world.git(&["update-index", "--split-index"]);
    world.write(".coldstart/local/.gitignore", "*\n");
    world.prompt("carry on");
    world.run("kb migrate").ok();
    assert_eq!(world.dirty(), [""; 0]);
}

#[test]
fn a_move_that_is_killed_at_any_point_loses_nothing() {
    const NOTES: usize = 60;
    let timed = hidden_by(".gitignore", ".coldstart/\n", NOTES);
    let started = Instant::now();
    timed.run("kb migrate").ok();
    let span = started.elapsed();

    let world = hidden_by(".gitignore", ".coldstart/\n", NOTES);
    // Half of the logs cannot simply be linked.
    for number in (0..NOTES).step_by(2) {
        world.write(&log_of(&format!("note-{number}")), "\n");
    }
    let whole = |world: &World| {
        let status = world.run("kb status --json").json();
        (
            world.run("kb list --limit 99").stdout,
            status["total"].clone(),
        )
    };
    let before = whole(&world);
    for tenth in 1..=12 {
        let mut mover = world
            .command(BINARY)
            .args(["kb", "migrate"])
            .spawn()
            .unwrap();
        thread::sleep(span * tenth / 16);
        mover.kill().unwrap();
        mover.wait().unwrap();
        assert_eq!(whole(&world), before, "after kill {tenth}");
    }
    world.run("kb migrate").ok();
    world.git(&["clean", "-xdfq"]);
    assert_eq!(whole(&world), before);
    assert_eq!(world.lint("malformed").len(), NOTES);
}
