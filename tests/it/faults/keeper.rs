//! The keeper starts only where it is wanted, takes little, and ends without a trace.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::project::*;
use crate::world::{BINARY, Output, World};

fn project() -> World {
    let world = World::with_keepers();
    populate(&world, 4);
    world
}

fn status(world: &World) -> Value {
    world.run("status --json").ok().json()
}

/// Of a keeper that has caught up.
fn settled_pid(world: &World) -> i32 {
    world.settle();
    status(world)["keeper"]["pid"].as_i64().unwrap() as i32
}

fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

/// Every keeper and refresher that works for this repository.
fn processes(world: &World) -> Vec<i32> {
    let wanted = format!(
        "\0--root\0{}\0",
        world.path("").components().as_path().display()
    );
    let pids = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.filter(|pid| {
        fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|it| it.contains(&wanted))
    })
    .collect()
}

#[track_caller]
fn all_end(world: &World) {
    eventually("no keeper is left", || processes(world).is_empty());
}

/// A process drops out of the list a moment before the system frees its lock.
#[track_caller]
fn all_end_and_unlock(world: &World) {
    all_end(world);
    eventually("the lock is free", || status(world)["keeper"].is_null());
}

fn query(command: &mut Command) {
    Output::of(command.args(["find", "settle"]), "")
        .ok()
        .has(CORE);
}

#[test]
fn none_starts_for_a_small_tree_or_when_turned_off() {
    let world = project();
    query(
        world
            .command(BINARY)
            .env_remove("COLDSTART_KEEPER_MIN_FILES"),
    );
    query(world.command(BINARY).env("COLDSTART_NO_KEEPER", "1"));
    world.run("status").ok().has("keeper: none");
    assert!(processes(&world).is_empty());
}

#[test]
fn many_queries_start_one_and_status_shows_it() {
    let world = project();
    let queries: Vec<Child> = (0..8)
        .map(|_| {
            world
                .command(BINARY)
                .args(["find", "settle"])
                .spawn()
                .unwrap()
        })
        .collect();
    for query in queries {
        Output::wait_for(query).ok();
    }
    let pid = settled_pid(&world);
    eventually("it is alone", || processes(&world) == [pid]);
    world
        .run("status")
        .ok()
        .has(&format!("keeper: process {pid}"));
}

#[test]
fn it_indexes_an_edit_before_anyone_asks() {
    let world = project();
    world.settle();
    let cache = world.cache_folder();
    let before = files_in(&cache);
    world.write("fresh/late.py", "lantern = 1\n");
    eventually("the cache changes", || files_in(&cache) != before);
    assert_eq!(world.holders("lantern"), ["fresh/late.py"]);
}

#[test]
fn stop_and_restart_end_one_or_all() {
    let world = project();
    let other = world.at(&world
        .clone_as("other")
        .path("")
        .canonicalize()
        .unwrap()
        .to_string_lossy());
    for line in ["stop", "restart"] {
        let kept = [&world, &other].map(settled_pid)[1];
        other
            .run(&format!("{line} --root ../repo"))
            .ok()
            .has("Stopped 1 keeper.");
        all_end(&world);
        assert_eq!(status(&other)["keeper"]["pid"], kept);
        world.settle();
        world
            .home()
            .run(&format!("{line} --all"))
            .ok()
            .has("Stopped 2 keepers.");
        all_end(&world);
        all_end(&other);
        world.run(line).ok().has("No keeper is running.");
    }
}

#[test]
fn it_ends_when_idle() {
    let world = project();
    query(
        world
            .command(BINARY)
            .env("COLDSTART_KEEPER_IDLE_SECONDS", "1"),
    );
    assert!(world.cache_folder().join("keeper/pid").exists());
    all_end(&world);
}

#[test]
fn it_ends_when_the_repository_or_the_cache_goes() {
    let world = project();
    let cache = world.cache_folder();
    for folder in [cache.clone(), world.path("")] {
        world.settle();
        eventually("it is deleted", || fs::remove_dir_all(&folder).is_ok());
        all_end(&world);
        assert!(!folder.exists());
    }
}

#[test]
fn it_ends_when_the_program_is_replaced() {
    let world = project();
    let program = "../tmp/coldstart";
    let install = || Output::of(world.command("install").args([BINARY, program]), "").ok();
    install();
    query(&mut world.command(world.path(program)));
    let pid = settled_pid(&world);
    assert!(
        fs::read_link(format!("/proc/{pid}/exe"))
            .unwrap()
            .ends_with("tmp/coldstart")
    );
    install();
    all_end(&world);
}

#[test]
fn a_killed_or_frozen_keeper_changes_no_answer() {
    let world = project();
    for (round, delay) in [0, 100, 170, 220].into_iter().enumerate() {
        let pid = settled_pid(&world);
        world.write(&module_path(10 + round), module(10 + round));
        std::thread::sleep(std::time::Duration::from_millis(delay));
        signal(pid, Signal::KILL);
        world.answers_as(&world.fresh_answers(), &format!("a kill after {delay} ms"));
    }
    let pid = settled_pid(&world);
    signal(pid, Signal::STOP);
    world.write("late.py", "lantern = 1\n");
    let found = world.holders("lantern");
    signal(pid, Signal::KILL);
    assert_eq!(found, ["late.py"]);
    all_end(&world);
    world.recovers();
}

#[test]
fn a_write_through_a_hard_link_is_seen_whenever_the_link_was_made() {
    let world = project();
    let link = |path: &str, name: &str| fs::hard_link(world.path(path), world.path(name)).unwrap();
    link(CORE, "../early.py");
    world.settle();
    world.append("../early.py", "lantern = 1\n");
    assert_eq!(world.holders("lantern"), [CORE]);

    // An editor replaces a file, and so ends the watch on it.
    let replaced = module_path(2);
    world.write("../draft.py", module(2));
    fs::rename(world.path("../draft.py"), world.path(&replaced)).unwrap();
    for (path, word) in [(module_path(1), "beacon"), (replaced, "candle")] {
        world.settle();
        link(&path, &format!("../{word}.py"));
        world.append(&format!("../{word}.py"), &format!("{word} = 1\n"));
        assert_eq!(world.holders(word), [path]);
    }
}

#[test]
fn it_watches_no_ignored_folder() {
    let world = project();
    world.write("build/deep/made.py", module(9));
    let is_watched = |folder: &str| {
        let inode = format!(" ino:{:x} ", world.path(folder).metadata().unwrap().ino());
        let files = fs::read_dir(format!("/proc/{}/fdinfo", settled_pid(&world))).unwrap();
        files
            .flatten()
            .any(|file| fs::read_to_string(file.path()).is_ok_and(|it| it.contains(&inode)))
    };
    assert_eq!(
        ["pkg0", "build", "build/deep", ".git"].map(is_watched),
        [true, true, true, false]
    );
    world.write(".gitignore", "build/\n");
    eventually("the watches go", || {
        ["pkg0", "build", "build/deep"].map(is_watched) == [true, false, false]
    });
}

#[test]
fn it_steps_aside_when_its_events_overflow() {
    let world = project();
    let pid = settled_pid(&world);
    let room: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    signal(pid, Signal::STOP);
    // The kernel merges an event with an equal one just before it.
    let mut files = ["a.log", "b.log"].map(|name| fs::File::create(world.path(name)).unwrap());
    // A signal stops a thread a moment later, and until then the keeper empties the queue.
    for turn in 0..room * 4 {
        files[turn % 2].write_all(b" ").unwrap();
    }
    world.replace(CORE, "ledger", "lantern");
    signal(pid, Signal::CONT);
    assert_eq!(world.holders("lantern"), [CORE]);
    all_end_and_unlock(&world);
    world
        .run("status")
        .ok()
        .has("keeper: stepped aside (the queue of events overflowed)");
    world.run("restart").ok();
    world.settle();
}

#[test]
fn it_steps_aside_at_the_watch_limit_and_on_an_unknown_file_system() {
    let few_watches =
        "echo 4 > ../limit; mount --bind ../limit /proc/sys/fs/inotify/max_user_watches";
    for (set_up, reason) in [
        (few_watches, "over half of the 4 watches"),
        ("mount -t ramfs ramfs pkg0", "local disk"),
    ] {
        let world = project();
        super::disk::after(&world, set_up, "find settle")
            .ok()
            .has(CORE);
        all_end_and_unlock(&world);
        world.answers_as(&world.fresh_answers(), reason);
        world
            .run("status")
            .ok()
            .has("keeper: stepped aside")
            .has(reason);
        assert!(processes(&world).is_empty());
    }
}

#[test]
fn twenty_sessions_leave_nothing_when_their_clients_die() {
    let world = project();
    world.run("init --client claude --experience cli").ok();
    world.run("index").ok();
    let start = json!({
        "hook_event_name": "SessionStart",
        "session_id": "one",
        "cwd": world.path(""),
        "source": "startup",
        "transcript_path": null,
    });
    world.write("../start.json", start.to_string());
    // Named unlike a shell, as a client is.
    let client = world.path("../tmp/client");
    std::os::unix::fs::symlink(Path::new("/bin/sh"), &client).unwrap();
    let session = || {
        world
            .command(&client)
            .args(["-c", "coldstart hook claude < ../start.json; read it"])
            .spawn()
            .unwrap()
    };
    let end = |mut client: Child| {
        client
            .kill()
            .and_then(|()| client.wait())
            .map(drop)
            .unwrap()
    };

    let first = session();
    eventually("the hook has started a keeper", || {
        !processes(&world).is_empty()
    });
    let others: Vec<Child> = (1..20).map(|_| session()).collect();
    end(first);
    for other in others {
        end(other);
    }
    all_end(&world);
}

#[test]
fn a_keeper_ends_with_the_server_that_started_it() {
    let world = project();
    let mut server = world.command(BINARY).arg("mcp").spawn().unwrap();
    let hello = json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    });
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({
            "jsonrpc": "2.0",
            "id": 2,
            "method": "tools/call",
            "params": {"name": "find", "arguments": {"query": "settle"}},
        }),
    ];
    for message in messages.iter() {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    eventually("the server has started a keeper", || {
        !processes(&world).is_empty()
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    all_end(&world);
}
