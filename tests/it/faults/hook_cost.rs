//! A hook's cost is what it opens, and that is never an ignored folder, an old session or every
//! note.

use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use serde_json::json;

use super::project::*;
use crate::shop::{log_of, topic};
use crate::world::World;

scenarios!(
    hooks_open_no_ignored_folder_old_session_or_unrelated_note,
    a_log_edited_in_place_is_searched_at_once
);

struct Spy(OwnedFd);

impl Spy {
    fn on(world: &World, paths: &[String]) -> Spy {
        let spy = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
        for path in paths.iter() {
            _ = inotify::add_watch(&spy, world.path(path), WatchFlags::OPEN).expect(path)
        }
        Spy(spy)
    }

    fn saw_an_open(&self) -> bool {
        inotify::Reader::new(&self.0, &mut [MaybeUninit::uninit(); 4096])
            .next()
            .is_ok()
    }
}

/// What the hooks of one turn said.
fn turn(world: &World, session: &str) -> String {
    let reply = |event: &str| {
        let payload = json!({
            "hook_event_name": event,
            "session_id": session,
            "cwd": world.path(""),
            "source": "startup",
            "transcript_path": null,
            "prompt": "explain core.py",
            "stop_hook_active": false,
            "tool_name": "Read",
            "tool_use_id": "one",
            "tool_input": {"file_path": world.path(CORE)},
            "tool_response": {},
        });
        world.pipe("hook claude", payload.to_string()).ok().stdout
    };
    ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"]
        .map(reply)
        .concat()
}

fn hooks_open_no_ignored_folder_old_session_or_unrelated_note(world: &World) {
    world.write(".gitignore", "build/\n");
    world.write("build/deep/made.py", module(9));
    populate(world, 3);
    world.run("init --client claude --experience cli").ok();
    world.put(json!({
        "type": "file-single",
        "path": CORE,
        "summary": "Settles.",
        "identityAliases": ["settling"],
    }));
    world.put(topic("Other", "Of no concern."));
    turn(world, "old");
    let mut unneeded: Vec<String> = world.snapshot().into_keys().collect();
    unneeded
        .retain(|name| name.starts_with(".coldstart/local/sessions/") && name.ends_with(".json"));
    assert!(!unneeded.is_empty());
    unneeded.extend(["build".to_owned(), "build/deep".to_owned(), log_of("other")]);
    // A file's stamp proves nothing until it is some milliseconds old.
    eventually("a turn opens none of them", || {
        let spy = Spy::on(world, &unneeded);
        turn(world, "warm");
        !spy.saw_an_open()
    });

    let spy = Spy::on(world, &unneeded);
    world.append(CORE, "limit = 1\n");
    assert!(turn(world, "new").contains("Settles."));
    assert!(!spy.saw_an_open());
    world.read("build/deep/made.py");
    assert!(spy.saw_an_open());
}

fn a_log_edited_in_place_is_searched_at_once(world: &World) {
    world.put(topic("First", "Mentions walrus."));
    world.run("kb search walrus").ok().has("first");
    world.replace(&log_of("first"), "walrus", "badger");
    world.run("kb search badger").ok().has("first");
    world.run("kb search walrus").lacks("Mentions");
}
