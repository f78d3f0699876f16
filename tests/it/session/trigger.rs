//! When notes are asked for, and when they are not.

use serde_json::{Value, json};

use super::agent::{
    Agent, CLIENTS, CONFIG, Client, PARTS, REQUEST, Tool, assert_has, assert_lacks, note_on,
};

fn read_many(agent: &Agent, count: usize) {
    for path in (0..count).map(|number| format!("lib/m{number}.py")) {
        agent.world.write(&path, "x = 1\n");
        agent.append(&agent.logged_read(&path));
    }
}

#[test]
fn the_commit_of_an_edit_asks_at_once_and_only_once() {
    for agent in CLIENTS.map(Agent::new) {
        agent.prompt("fix it");
        assert_eq!(agent.edit(PARTS[0]), "");
        assert_eq!(
            agent.call(Tool::Shell("git commit -am Work", 1, "refused")),
            ""
        );
        assert_has(&agent.commit(), REQUEST);
        assert_eq!([agent.commit(), agent.shell("pytest")], ["", ""]);
        assert_eq!(agent.requests_in_ten_turns(), 0);
    }
}

#[test]
fn a_commit_from_outside_asks_on_the_next_prompt() {
    let agent = Agent::new(Client::Claude);
    agent.read_all(&PARTS[..2]);
    assert_eq!(agent.next_turn(), "");
    agent.world.commit();
    assert_has(&agent.next_turn(), REQUEST);
}

#[test]
fn passing_tests_ask_and_failing_ones_do_not() {
    for agent in CLIENTS.map(Agent::new) {
        agent.read(PARTS[0]);
        agent.edit(PARTS[0]);
        assert_eq!(agent.call(Tool::Shell("pytest -q", 1, "1 failed")), "");
        assert_has(
            &agent.call(Tool::Shell("pytest -q", 0, "1 passed")),
            REQUEST,
        );
        agent.edit(PARTS[0]);
        assert_eq!(agent.call(Tool::Shell("pytest -q", 0, "1 passed")), "");
    }
}

#[test]
fn failing_tests_behind_a_pipe_do_not_ask() {
    for agent in CLIENTS.map(Agent::new) {
        agent.read(PARTS[0]);
        agent.edit(PARTS[0]);
        assert_eq!(
            agent.call(Tool::Shell(
                "pytest -q 2>&1 | tail -5",
                0,
                "FAILED test_a.py::test_step\n1 failed in 0.1s"
            )),
            ""
        );
    }
}

#[test]
fn a_new_branch_is_not_a_commit() {
    let agent = Agent::new(Client::Claude);
    agent.edit(PARTS[0]);
    agent.world.git(&["checkout", "-qb", "topic"]);
    assert_eq!(agent.shell("git checkout -b topic"), "");
}

#[test]
fn three_reads_are_asked_about_once_they_have_settled() {
    for agent in CLIENTS.map(Agent::new) {
        agent.prompt("look around");
        agent.read_all(&PARTS[..3]);
        assert_eq!(agent.next_turn(), "");
        assert_eq!(agent.requests_in_ten_turns(), 1);
    }
}

#[test]
fn a_backlog_asks_on_the_next_prompt() {
    let agent = Agent::new(Client::Codex);
    read_many(&agent, 12);
    assert_has(&agent.next_turn(), REQUEST);
}

#[test]
fn a_trivial_conversation_is_never_asked() {
    let agent = Agent::new(Client::Claude);
    agent.world.write(CONFIG, "capture.at_stop = true");
    agent.read_all(&[PARTS[0]; 5]);
    assert_eq!(
        [agent.shell("pytest"), agent.commit(), agent.start("resume")],
        ["", "", ""]
    );
    assert_eq!(agent.requests_in_ten_turns(), 0);
}

#[test]
fn files_with_fresh_notes_add_nothing() {
    let agent = Agent::new(Client::Claude);
    for path in &PARTS[1..] {
        agent.world.put(note_on(path, &format!("About {path}")));
    }
    agent.read_all(&PARTS);
    assert_lacks(&agent.commit(), REQUEST);
    assert_eq!(agent.requests_in_ten_turns(), 0);
}

#[test]
fn at_stop_asks_once_in_twenty_stops() {
    for agent in CLIENTS.map(Agent::new) {
        agent.world.write(CONFIG, "[capture]\nat_stop = true\n");
        agent.edit(PARTS[0]);
        assert_eq!(
            agent.send("Stop", json!({"stop_hook_active": true, "loop_count": 1})),
            Value::Null
        );
        let reply = agent.send("Stop", json!({"stop_hook_active": false}));
        let text = &reply[if agent.client == Client::Cursor {
            "followup_message"
        } else {
            "reason"
        }];
        assert_has(text.as_str().unwrap(), "- src/a.py (edited; no note)");
        assert_eq!(reply["decision"] == "block", agent.client != Client::Cursor);
        for _ in 1..20 {
            agent.stop();
        }
    }
}

#[test]
fn a_subagents_end_is_always_silent() {
    for parent in CLIENTS.map(Agent::new) {
        parent.world.write(CONFIG, "capture.at_stop = true");
        let agent = parent.subagent("helper");
        read_many(&agent, 30);
        assert_eq!(
            agent.send("SubagentStop", json!({"stop_hook_active": false})),
            Value::Null
        );
        assert_eq!(agent.files().len(), 30);
    }
}
