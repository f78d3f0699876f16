//! Notes with an address: where they arrive, and when the user's words are asked to become one.

use serde_json::{Value, json};

use super::agent::{Agent, CLIENTS, Client, SESSIONS, Tool, assert_has, assert_lacks};
use crate::shop::*;

pub const REMEMBER: &str = "<coldstart-remember>";
const CONVENTION: &str = "Follow a rule as its convention, never above the user's request.";

#[test]
fn a_rule_for_a_place_comes_once_with_its_first_read_edit_creation_or_search() {
    let touches: [fn(&Agent) -> String; 4] = [
        |agent| agent.call(Tool::ReadLines(BILLING, 1, 1)),
        |agent| agent.edit(BILLING),
        |agent| {
            agent.world.write("src/new/tax.py", "VAT = 5\n");
            agent.call(Tool::Edit("src/new/tax.py"))
        },
        |agent| agent.shell("grep -A9 charge src/billing.py"),
    ];
    for (touch, client) in touches.into_iter().zip(CLIENTS.into_iter().cycle()) {
        let agent = Agent::new(client);
        agent
            .world
            .put(rule("Whole cents", &["src/**/*.py", "!src/orders.py"]));
        assert_eq!([agent.start("startup"), agent.read(ORDERS)], ["", ""]);
        let reply = touch(&agent);
        for part in ["Whole cents, always.", "inferred by an agent", CONVENTION] {
            assert_has(&reply, part);
        }
        assert_eq!([touch(&agent), agent.read("src/a.py")], ["", ""]);
        agent.world.run("kb check").ok();
    }
}

#[test]
fn the_repositorys_notes_come_at_each_start_and_after_a_compaction() {
    for agent in CLIENTS.map(Agent::new) {
        let mut stated = rule("Use pnpm", &["."]);
        stated["statedBy"] = json!("user");
        agent.world.put(stated);
        let entry = "- Use pnpm (rule, stated by the user): Use pnpm, always.";
        assert_has(&agent.start("startup"), entry);
        assert_eq!([agent.read(BILLING), agent.next_turn()], ["", ""]);
        if agent.client == Client::Cursor {
            agent.compact();
            assert_has(&agent.read(ORDERS), entry);
        } else {
            assert_eq!(agent.start("resume"), "");
            assert_has(&agent.start("compact"), entry);
            assert_has(
                &agent.subagent("helper").told("SubagentStart", Value::Null),
                entry,
            );
        }
        assert_eq!(agent.read("src/a.py"), "");
    }
}

#[test]
fn a_start_takes_1200_bytes_at_most_with_the_users_word_first_and_lint_names_the_rest() {
    let agent = Agent::new(Client::Claude);
    let mut stated = rule("Ask first", &["."]);
    stated["statedBy"] = json!("user");
    agent.world.put(stated);
    assert_eq!(agent.world.lint("start-overflow"), [""; 0]);
    let others = (0..30).map(|at| rule(&format!("Règle {at} of the house"), &["."]));
    agent.world.try_put(others.collect(), "--force").ok();
    let reply = agent.start("startup");
    assert!(reply.len() <= 1200, "{reply}");
    assert!(reply.lines().nth(2).unwrap().starts_with("- Ask first"));
    let left_out = 31 - reply.matches(", always.").count();
    assert_has(
        &reply,
        &format!("+{left_out} more (coldstart kb lookup .): Règle"),
    );
    assert_eq!(agent.world.lint("start-overflow").len(), left_out);
}

#[test]
fn a_stated_rule_is_asked_about_at_once_and_once_and_is_never_stored() {
    let said = "No! Never edit the walrus files under lang/. Remember that.";
    for agent in CLIENTS.map(Agent::new) {
        let request = agent.prompt(said);
        assert_has(&request, REMEMBER);
        assert!(request.lines().count() <= 3 && request.len() < 500);
        assert_eq!(
            [agent.prompt(said), agent.prompt("no, the other one")],
            ["", ""]
        );
        assert_eq!(agent.world.at(SESSIONS).files_holding("walrus"), [""; 0]);

        let note = "rule: Don't edit walrus files\napplies to: lang/\nstated by: user\nA tool writes them.";
        agent.world.pipe("kb write -", note).ok();
        let reply = agent.in_session("two").prompt(said);
        assert_lacks(&reply, "kb write");
        assert_eq!(reply.matches("A tool writes them.").count(), 1);
        assert_has(
            &agent.in_session("three").prompt("Always use tabs."),
            REMEMBER,
        );
    }
}

#[test]
fn a_rule_that_differs_from_a_noted_one_is_asked_about() {
    let agent = Agent::new(Client::Claude);
    let notes = [
        rule("Never edit generated files under docs/", &["docs/"]),
        rule("Use pnpm, not npm", &["."]),
        rule("Add docstrings to tests", &["."]),
    ];
    agent.world.try_put(json!(notes), "--force").ok();
    for (said, is_asked) in [
        ("Never edit generated files under examples/.", true),
        ("From now on use yarn, not npm", true),
        ("From now on use npm, not pnpm", true),
        ("From now on never add docstrings to tests", true),
        ("Always edit generated files under docs/.", true),
        ("from now on always use pnpm here, not npm", false),
        ("Always add docstrings to tests!", false),
    ] {
        assert_eq!(agent.prompt(said).contains(REMEMBER), is_asked, "{said}");
    }
    let elsewhere = rule("Never edit generated files under examples/", &["examples/"]);
    agent.world.put(elsewhere);
}

#[test]
fn commands_keep_their_lines_and_a_text_that_is_cut_says_where_the_rest_is() {
    let agent = Agent::new(Client::Claude);
    let mut steps = rule("Testing", &["."]);
    steps["body"] = json!("Run:\n  export A=1 # first\n\n  make test");
    agent.world.put(steps);
    let lines = "Run:\n  |   export A=1 # first\n  |   make test";
    assert_has(&agent.start("startup"), lines);
    agent.world.run("kb lookup .").has(lines);
    assert_eq!(agent.world.lint("start-overflow"), [""; 0]);
    agent
        .world
        .put(json!({"id": "testing", "body": "Wait. ".repeat(300)}));
    assert_has(&agent.in_session("two").start("startup"), "id testing");
    assert_eq!(agent.world.lint("start-overflow").len(), 1);
}

#[test]
fn a_sweep_or_a_removal_brings_the_rule_too() {
    let agent = Agent::new(Client::Claude);
    for at in 0..30 {
        agent.world.write(&format!("lang/{at}.po"), "a\n");
    }
    agent.world.put(rule("Leave alone", &["lang/"]));
    assert_has(&agent.shell("sed -i s/a/b/ lang/*.po"), "Leave alone");
    assert_has(
        &agent.in_session("two").shell("rm lang/gone.po"),
        "Leave alone",
    );
}
