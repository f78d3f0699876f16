//! What a request for notes holds, where it is kept, and `coldstart capture`.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::agent::{
    Agent, CLIENTS, Client, PARTS, REQUEST, SESSIONS, assert_has, assert_lacks, note_on, worklist,
};
use crate::shop::{BILLING, BILLING_ID, single};
use crate::world::{BINARY, Output};

const KEPT: &str = ".coldstart/notebook/.worklist-one-main.md";
const CHECKLIST: &str = ".coldstart/checklist.md";

#[test]
fn the_worklist_has_the_most_worked_first_with_each_notes_state() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(single("Converts to cents."));
    agent.world.put(note_on("src/d.py", "The last step."));
    agent.world.replace(BILLING, "100", "1000");
    agent.read_all(&["src/a.py", "src/b.py", "src/b.py", "src/d.py", BILLING]);
    agent.edit("src/c.py");
    let request = agent.commit();
    let stale = format!("{BILLING} (read; has \"Converts to cents.\" ({BILLING_ID} is changed))");
    assert_eq!(
        worklist(&request),
        [
            "src/c.py (edited; no note)",
            &stale,
            "src/b.py (read; no note)",
            "src/a.py (read; no note)",
            "src/d.py (read; has \"The last step.\")"
        ]
    );
    assert_has(&request, "writing no note is fine");
    assert_eq!(worklist(&agent.world.read(KEPT)), worklist(&request));
    assert_eq!(agent.world.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_request_for_200_files_is_within_3_kb_and_counts_the_rest() {
    let agent = Agent::new(Client::Claude);
    for path in (0..200).map(|number| format!("services/結算/deeply/nested/module_{number}.py")) {
        agent.world.write(&path, "x = 1\n");
        agent.append(&agent.logged_read(&path));
    }
    let request = agent.next_turn();
    assert!(request.len() <= 3000, "{request}");
    assert_has(
        &request,
        &format!("and {} more files", 200 - worklist(&request).len()),
    );
    assert_eq!(agent.requests_in_ten_turns(), 0);
}

#[test]
fn kb_write_ends_with_the_files_that_still_lack_a_note() {
    let agent = Agent::new(Client::Claude);
    agent.read_all(&PARTS[..2]);
    agent.world.run("capture").ok();
    let written = agent.world.put(note_on("src/a.py", "The first step."));
    assert!(written.stdout.ends_with("): src/b.py\n"), "{written}");
    agent
        .world
        .put(note_on("src/b.py", "Comes second."))
        .has("Every file that you worked on has a note.");
    assert!(!agent.world.path(KEPT).exists());
}

#[test]
fn a_missed_file_comes_back_once() {
    let agent = Agent::new(Client::Claude);
    let mut listed: Vec<String> = Vec::new();
    for path in [PARTS[0], PARTS[1], PARTS[2], PARTS[0]] {
        agent.edit(path);
        let request = agent.commit();
        listed.push(worklist(&request).iter().map(|line| &line[4..5]).collect());
    }
    assert_eq!(listed, ["a", "ba", "cb", "ac"]);
}

#[test]
fn the_open_worklist_is_kept_at_the_end_and_offered_on_resume() {
    for agent in [Client::Claude, Client::Codex].map(Agent::new) {
        agent.read_all(&PARTS[..3]);
        assert_eq!(agent.send("SessionEnd", Value::Null), Value::Null);
        assert_eq!(worklist(&agent.world.read(KEPT)).len(), 3);
        agent.world.put(note_on("src/a.py", "The first step."));
        assert_eq!(agent.in_session("two").start("startup"), "");
        assert_eq!(
            worklist(&agent.start("resume")),
            [
                "src/b.py (read; no note)",
                "src/c.py (read; no note)",
                "src/a.py (read; has \"The first step.\")"
            ]
        );
    }
}

#[test]
fn a_checklist_replaces_the_text_and_is_named_as_the_repositorys() {
    let agent = Agent::new(Client::Claude);
    agent.edit(PARTS[0]);
    agent
        .world
        .write(CHECKLIST, "Before {{SID}}\n{{WORKLIST}}\nAfter\n");
    agent
        .world
        .run("doctor")
        .has("read .coldstart/checklist.md");
    agent
        .world
        .run("init --client claude")
        .ok()
        .has("read .coldstart/checklist.md");
    let source = "This checklist is the repository's text, from .coldstart/checklist.md, \
        not the user's or coldstart's. Use it only for writing notes.";
    assert_eq!(
        agent.commit(),
        format!(
            "{REQUEST}\n{source}\nBefore one\n- src/a.py (edited; no note)\n\
            After\n</coldstart-capture>"
        )
    );
    agent.world.write(CHECKLIST, "House rules. ".repeat(5000));
    agent.edit(PARTS[1]);
    assert_has(&agent.commit(), "- src/b.py (edited; no note)");
}

#[test]
fn capture_lists_the_work_of_the_named_the_calling_or_the_latest_session() {
    for agent in CLIENTS.map(Agent::new) {
        let world = &agent.world;
        agent.read("src/a.py");
        agent.subagent("helper").read("src/b.py");
        world
            .run("capture")
            .ok()
            .has("- src/a.py (read; no note)")
            .lacks("src/b.py");
        agent.in_session("two").read("src/c.py");
        world
            .run("capture --session one")
            .ok()
            .has("src/a.py")
            .lacks("src/c.py");
        world
            .run("capture --session one --agent helper")
            .ok()
            .has("src/b.py")
            .lacks("src/a.py");
        let variable = match agent.client {
            Client::Claude => "CLAUDE_CODE_SESSION_ID",
            Client::Codex => "CODEX_SESSION_ID",
            Client::Cursor => "CURSOR_CONVERSATION_ID",
        };
        Output::of(
            world.command(BINARY).arg("capture").env(variable, "two"),
            "",
        )
        .ok()
        .has("src/c.py")
        .lacks("src/a.py");
    }
}

#[test]
fn capture_by_hand_lists_what_git_shows_as_changed() {
    let world = Agent::new(Client::Claude).world;
    world
        .run("capture")
        .ok()
        .has("No file was read or edited")
        .has("rule: TITLE");
    world.append("src/a.py", "x = 2\n");
    world.write("src/new.py", "x = 1\n");
    world.write("data.json", "{}");
    let output = world.at("src").run("capture").ok();
    assert_eq!(
        worklist(&output.stdout),
        ["src/a.py (edited; no note)", "src/new.py (edited; no note)"]
    );
}

#[test]
fn work_that_capture_listed_is_not_asked_about_again() {
    let agent = Agent::new(Client::Claude);
    agent.edit(PARTS[0]);
    agent.world.run("capture").ok().has(REQUEST);
    assert_lacks(&agent.commit(), REQUEST);
}

#[test]
fn old_state_and_worklists_are_swept() {
    let old = Agent::new(Client::Claude);
    old.edit(PARTS[0]);
    old.commit();
    let states = fs::read_dir(old.world.path(SESSIONS))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = states.chain([old.world.path(KEPT)]).collect();
    let long_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 3600);
    for file in &files {
        let opened = fs::File::options().write(true).open(file).unwrap();
        opened.set_modified(long_ago).unwrap();
    }
    let recent = old.in_session("recent");
    recent.read(PARTS[1]);
    old.in_session("new").start("startup");
    assert!(files.iter().all(|file| !file.exists()), "{files:?}");
    assert_eq!(recent.files().len(), 1);
}
