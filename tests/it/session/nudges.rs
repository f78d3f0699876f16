//! Advice after a tool call, which is rare and stops nothing.

use super::agent::{Agent, CLIENTS, Client, PARTS, Tool, assert_has};

#[test]
fn a_repeated_find_is_pointed_out_once() {
    for agent in CLIENTS.map(Agent::new) {
        assert_eq!(
            [
                agent.shell("coldstart find charge card"),
                agent.shell("coldstart find refund")
            ],
            ["", ""]
        );
        assert_has(&agent.shell("coldstart find card charge"), "same find");
        assert_eq!(agent.shell("coldstart find charge card"), "");
    }
}

#[test]
fn a_find_may_be_repeated_after_an_edit_or_a_compaction() {
    let agent = Agent::new(Client::Claude);
    agent.shell("coldstart find step");
    agent.edit(PARTS[0]);
    assert_eq!(agent.shell("coldstart find step"), "");
    agent.compact();
    assert_eq!(agent.shell("coldstart find step"), "");
}

#[test]
fn the_third_empty_search_in_a_row_suggests_find() {
    for agent in CLIENTS.map(Agent::new) {
        assert_eq!(
            [
                search_in_vain(&agent),
                search_in_vain(&agent),
                agent.shell("rg step src"),
                search_in_vain(&agent),
                search_in_vain(&agent)
            ],
            [""; 5]
        );
        assert_has(&search_in_vain(&agent), "coldstart find");
        assert_eq!(search_in_vain(&agent), "");
    }
}

#[test]
fn no_nudge_of_one_kind_comes_more_than_three_times() {
    let agent = Agent::new(Client::Claude);
    let replies = (0..12).map(|number| agent.shell(&format!("coldstart find term{}", number / 2)));
    assert_eq!(replies.filter(|reply| !reply.is_empty()).count(), 3);
}

#[test]
fn an_edit_names_the_files_usually_edited_with_it() {
    let agent = Agent::new(Client::Claude);
    for _ in 0..4 {
        for path in &PARTS[..2] {
            agent.world.append(path, "x = 1\n");
        }
        agent.world.commit();
    }
    agent.world.run("index").ok();
    assert_has(
        &agent.edit("src/a.py"),
        "src/a.py is usually edited together with src/b.py",
    );
    assert_eq!(
        ["src/a.py", "src/b.py", "src/c.py"].map(|path| agent.edit(path)),
        [""; 3]
    );
}

fn search_in_vain(agent: &Agent) -> String {
    // Claude Code reports a search without a match as a success.
    let code = i32::from(agent.client != Client::Claude);
    agent.call(Tool::Shell("rg absent src", code, ""))
}
