//! Readers, builders, hooks and git run side by side, and none spoils another's work.

use std::fs::{self, File};
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde_json::json;

use super::project::*;
use crate::world::{BINARY, Output, World};

scenarios!(
    sixteen_readers_see_their_own_edits_among_others,
    sixteen_first_queries_share_one_build,
    a_killed_builder_costs_only_its_work,
    two_hundred_commits_succeed_beside_running_hooks,
    no_question_to_git_rewrites_its_index,
);

/// Repeats `background` for as long as `work` runs, and at least once.
fn beside(background: impl Fn(usize) + Sync, work: impl FnOnce() + Send) {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            for round in 0.. {
                background(round);
                if is_done.load(Ordering::Relaxed) {
                    break;
                }
            }
        });
        let outcome = scope.spawn(work).join();
        is_done.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
}

fn sixteen_readers_see_their_own_edits_among_others(world: &World) {
    populate(world, 6);
    let body = world.run("gs core.py --symbol settle").ok().stdout;
    world.settle();
    let churn = |round: usize| {
        world.write(
            &format!("busy/file{}.py", round % 5),
            "busy = 1\n".repeat(round % 7),
        );
        if round % 8 == 7 {
            fs::remove_dir_all(world.path("busy")).unwrap();
        }
        thread::sleep(Duration::from_millis(5));
    };
    let read = |reader: u8| {
        let letter = char::from(b'a' + reader);
        for round in ['x', 'y', 'z'] {
            let path = format!("own/{letter}.py");
            let word = format!("mark{letter}{round}q");
            world.write(&path, format!("{word} = 1\n"));
            assert_eq!(world.holders(&word), [path]);
        }
        assert_eq!(world.run("gs core.py --symbol settle").ok().stdout, body);
    };
    beside(churn, || {
        thread::scope(|scope| {
            for reader in 0..16 {
                scope.spawn(move || read(reader));
            }
        })
    });
    world.answers_as(&world.fresh_answers(), "the edits");
    world.recovers();
}

fn sixteen_first_queries_share_one_build(world: &World) {
    populate(world, 40);
    let builders: Vec<Child> = (0..16)
        .map(|_| {
            world
                .command(BINARY)
                .args(["index", "--json"])
                .spawn()
                .unwrap()
        })
        .collect();
    let mut indexed = 0;
    for builder in builders {
        let index = Output::wait_for(builder).ok().json()["index"].take();
        assert_eq!(index["files"], 41);
        indexed += index["justIndexed"].as_u64().unwrap();
    }
    assert!(indexed <= 41, "41 files were indexed {indexed} times");
}

fn a_killed_builder_costs_only_its_work(world: &World) {
    const POINTS: u32 = 8;
    populate(world, 30);
    let started = Instant::now();
    world.run("index").ok();
    let whole = started.elapsed();
    let cache = world.cache_folder();
    let expected = world.fresh_answers();
    for point in 0..POINTS {
        // A first build, and then an update of an index that describes other text.
        if point % 2 == 0 {
            eventually("the cache is deleted", || {
                fs::remove_dir_all(&cache).is_ok()
            });
        } else {
            for number in 0..30 {
                world.replace(&module_path(number), "settle", "rattle");
            }
            world.run("index").ok();
            for number in 0..30 {
                world.replace(&module_path(number), "rattle", "settle");
            }
        }
        let mut builder = world.command(BINARY).arg("index").spawn().unwrap();
        thread::sleep(whole * (point + 1) / (POINTS + 1));
        builder.kill().unwrap();
        builder.wait().unwrap();
        world.answers_as(&expected, &format!("kill {point}"));
    }
    world.recovers();
}

fn two_hundred_commits_succeed_beside_running_hooks(world: &World) {
    populate(world, 3);
    world.run("init --client claude --experience cli").ok();
    world.put(json!({
        "type": "file-single",
        "path": CORE,
        "summary": "Settles.",
        "identityAliases": ["settling"],
    }));
    let hook = |round: usize| {
        let event = ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"][round % 4];
        let payload = json!({
            "hook_event_name": event,
            "session_id": "one",
            "cwd": world.path(""),
            "source": "startup",
            "transcript_path": null,
            "prompt": "explain core.py",
            "stop_hook_active": false,
            "tool_name": "Bash",
            "tool_use_id": round.to_string(),
            "tool_input": {"command": "cat core.py && git commit -am Work"},
            "tool_response": {"stdout": "done"},
        });
        let reply = world.pipe("hook claude", payload.to_string()).ok();
        assert!(round != 1 || reply.stdout.contains("Settles."), "{reply}");
    };
    beside(hook, || {
        for number in 0..200 {
            world.write("counter.txt", number.to_string());
            if number == 0 {
                world.commit()
            } else {
                drop(world.git(&["commit", "-qam", "Count"]))
            }
        }
    });
    assert_eq!(
        world
            .git(&["rev-list", "--count", "HEAD", "--", "counter.txt"])
            .trim(),
        "200"
    );
}

/// Git rewrites its index under a lock, which fails any commit made at that moment.
fn no_question_to_git_rewrites_its_index(world: &World) {
    populate(world, 3);
    world.put(json!({
        "type": "file-single",
        "path": CORE,
        "summary": "Settles.",
        "identityAliases": ["settling"],
    }));
    world.append(CORE, "limit = 1\n");
    let touched = File::options()
        .write(true)
        .open(world.path(&module_path(1)))
        .unwrap();
    touched
        .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30))
        .unwrap();
    let before = fs::read(world.path(".git/index")).unwrap();
    for line in
        QUERIES
            .into_iter()
            .chain(["trace --diff", "capture", "kb check", "kb status", "status"])
    {
        let said = world.run(line);
        assert!(
            fs::read(world.path(".git/index")).unwrap() == before,
            "{line}: {said}"
        );
    }
    assert_eq!(
        world.run("trace --diff --json").ok().json()["files"],
        json!([CORE])
    );

    // A staged edit that the working tree takes back is no change.
    world.git(&["add", CORE]);
    world.replace(CORE, "limit = 1\n", "");
    assert_eq!(
        world.run("trace --diff --json").ok().json()["files"],
        json!([])
    );
}
