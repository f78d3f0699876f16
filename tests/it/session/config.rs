//! Each switch in `.coldstart/config.toml` silences its own surface and no other.

use serde_json::Value;

use super::agent::{Agent, CONFIG, Client, PARTS};
use crate::shop::{BILLING, single};

const SWITCHES: [&str; 5] = [
    "recall.prompt",
    "recall.touch",
    "recall.subagent",
    "nudges.enabled",
    "capture.enabled",
];

/// The switches whose surfaces say nothing in a new session.
fn silent(agent: &Agent, config: &str) -> Vec<&'static str> {
    agent.world.write(CONFIG, config);
    let other = agent.in_session(&format!("other {config}"));
    let agent = agent.in_session(config);
    agent.edit(PARTS[0]);
    agent.shell("coldstart find step");
    let replies = [
        other.prompt("why does charge_card round?"),
        agent.read(BILLING),
        agent.subagent("helper").told("SubagentStart", Value::Null),
        agent.shell("coldstart find step"),
        agent.commit(),
    ];
    SWITCHES
        .into_iter()
        .zip(replies)
        .filter(|(_, reply)| reply.is_empty())
        .map(|(switch, _)| switch)
        .collect()
}

#[test]
fn each_switch_silences_one_surface() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(single("Converts to cents."));
    assert_eq!(silent(&agent, "# Nothing is set"), [""; 0]);
    for switch in SWITCHES {
        assert_eq!(silent(&agent, &format!("{switch} = false")), [switch]);
    }
}

#[test]
fn with_capture_off_nothing_is_asked_at_stop_but_the_command_works() {
    let agent = Agent::new(Client::Claude);
    agent
        .world
        .write(CONFIG, "[capture]\nenabled = false\nat_stop = true\n");
    agent.edit(PARTS[0]);
    agent.stop();
    agent.world.run("capture").ok().has(PARTS[0]);
}

#[test]
fn a_mistake_costs_its_own_key_and_is_reported() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(single("Converts to cents."));
    assert_eq!(
        silent(
            &agent,
            "recall.promt = false\nrecall.touch = false\n[later]\nkey = 3"
        ),
        ["recall.touch"]
    );
    for report in ["doctor", "status", "kb status"] {
        agent
            .world
            .run(report)
            .has("did you mean `recall.prompt`?")
            .has("`later.key` is not a setting");
    }
    assert_eq!(silent(&agent, "[recall"), [""; 0]);
    agent.world.run("doctor").exits(1).has("line 1 is not TOML");
}
