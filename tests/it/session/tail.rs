//! Work that only the transcript shows is found, once, whatever happens to that file.

use std::fs;

use serde_json::json;

use super::agent::{Agent, CLIENTS, Client, PARTS, read_once};

fn talk(bytes: usize) -> String {
    format!(
        "{{\"type\":\"assistant\",\"message\":{{\"content\":[\
        {{\"type\":\"text\",\"text\":\"{}\"}}]}}}}\n",
        "x".repeat(bytes)
    )
}

#[test]
fn a_half_written_line_waits_until_it_is_whole() {
    for agent in CLIENTS.map(Agent::new) {
        let lines = agent.logged_read(PARTS[0]) + &agent.logged_read(PARTS[1]);
        let (written, rest) = lines.split_at(lines.len() - 20);
        agent.append(written);
        agent.stop();
        assert_eq!(agent.files(), read_once(&PARTS[..1]));
        agent.append(rest);
        agent.stop();
        assert_eq!(agent.files(), read_once(&PARTS[..2]));
    }
}

#[test]
fn a_20_mb_line_and_broken_lines_hide_nothing() {
    let agent = Agent::new(Client::Claude);
    agent.append(
        &[
            agent.logged_read(PARTS[0]),
            talk(20 << 20),
            "\n{\"tool_use\"\n".into(),
            agent.logged_read(PARTS[1]),
        ]
        .concat(),
    );
    // On a busy machine the first hook may run out of time.
    for _ in 0..3 {
        agent.stop();
    }
    assert_eq!(agent.files(), read_once(&PARTS[..2]));
}

#[test]
fn a_shorter_replaced_or_regrown_transcript_is_read_again() {
    for agent in CLIENTS.map(Agent::new) {
        let file = agent.transcript.clone().unwrap();
        let spare = agent.world.home().path("spare");
        let [a, b, c, d] = PARTS.map(|path| agent.logged_read(path));
        fs::write(&file, a.clone() + &talk(20_000)).unwrap();
        stop_and_expect_reads(&agent, 1);
        fs::write(&file, [b.as_str(), &a].concat()).unwrap();
        stop_and_expect_reads(&agent, 2);
        fs::write(&spare, [c.as_str(), &a].concat()).unwrap();
        fs::rename(&spare, &file).unwrap();
        stop_and_expect_reads(&agent, 3);
        fs::write(&file, [d, b, talk(20_000), a].concat()).unwrap();
        stop_and_expect_reads(&agent, 4);
    }
}

#[test]
fn without_a_transcript_the_tool_events_suffice() {
    for mut agent in CLIENTS.map(Agent::new) {
        agent.transcript = None;
        agent.read_all(&PARTS);
        assert_eq!(
            (agent.requests_in_ten_turns(), agent.files()),
            (1, read_once(&PARTS))
        );
    }
}

#[test]
fn a_resumed_session_goes_on_counting() {
    for agent in CLIENTS.map(Agent::new) {
        agent.read(PARTS[0]);
        agent.send("SessionEnd", json!({"reason": "other"}));
        agent.start("resume");
        agent.append(&agent.logged_read(PARTS[1]));
        agent.stop();
        assert_eq!(agent.files(), read_once(&PARTS[..2]));
    }
}

#[test]
fn a_fork_does_not_count_the_history_that_it_copied() {
    let parent = Agent::new(Client::Claude);
    parent.read(PARTS[0]);
    let fork = parent.in_session("fork");
    fork.start("fork");
    fork.append(
        &(fs::read_to_string(parent.transcript.as_ref().unwrap()).unwrap()
            + &fork.logged_read(PARTS[1])),
    );
    fork.stop();
    assert_eq!(
        [parent.files(), fork.files()],
        [read_once(&PARTS[..1]), read_once(&PARTS[1..2])]
    );
}

#[test]
fn a_long_first_turn_is_read_from_its_start() {
    for agent in CLIENTS.map(Agent::new) {
        agent.append(
            &[
                agent.logged_read(PARTS[0]),
                talk(20).repeat(2000),
                agent.logged_read(PARTS[1]),
            ]
            .concat(),
        );
        agent.stop();
        assert_eq!(agent.files(), read_once(&PARTS[..2]));
    }
}

/// Of the first `count` parts.
#[track_caller]
fn stop_and_expect_reads(agent: &Agent, count: usize) {
    agent.stop();
    assert_eq!(
        agent.files(),
        read_once(&PARTS[..count]),
        "{:?}",
        agent.client
    );
}
