//! The claims that come with a file when it is read or edited, and the pointer that a subagent
//! starts with.

use serde_json::{Value, json};

use super::agent::{Agent, CLIENTS, Client, Tool, assert_has, assert_lacks};
use crate::shop::{BILLING, BILLING_ID, ORDERS, TRAP_ID, hub, single, trap};

#[test]
fn a_files_claims_come_once_to_each_context() {
    for agent in CLIENTS.map(Agent::new) {
        agent.world.put(single("Converts to cents."));
        agent.world.put(trap());
        assert_eq!(
            [
                agent.read(ORDERS),
                agent.shell("grep -n def src/billing.py")
            ],
            ["", ""]
        );
        let first = agent.read(BILLING);
        for part in [
            BILLING_ID,
            "[fresh] Converts to cents.",
            TRAP_ID,
            "must not negate again",
        ] {
            assert_has(&first, part);
        }
        assert_eq!(
            [agent.read(BILLING), agent.prompt("fix src/billing.py")],
            ["", ""]
        );
        assert_eq!(agent.subagent("helper").read(BILLING), first);
        agent.compact();
        assert_eq!(agent.read(BILLING).len(), first.len());
    }
}

#[test]
fn a_hub_gives_the_claims_in_the_range_read() {
    for agent in CLIENTS.map(Agent::new) {
        agent.world.put(hub());
        let end = agent.call(Tool::ReadLines(BILLING, 5, 2));
        assert_has(&end, "Flips the sign.");
        assert_lacks(&end, "Multiplies");
        let rest = agent.read(BILLING);
        assert_has(&rest, "Multiplies by 100.");
        assert_lacks(&rest, "Flips");
    }
}

fn with_large_hub() -> Agent {
    let agent = Agent::new(Client::Claude);
    agent.world.write(
        BILLING,
        (0..20)
            .map(|at| format!("def step_{at}():\n    return {at}\n"))
            .collect::<String>(),
    );
    let mut facets = Vec::new();
    for at in 0..20 {
        let detail = format!("Detail {at}. {}", "It is subtle. ".repeat(10));
        facets.push(json!({"symbol": format!("step_{at}"), "detail": detail}));
    }
    let mut note = hub();
    note["facets"] = json!(facets);
    agent.world.put(note);
    agent
}

#[test]
fn a_large_hub_is_cut_to_about_600_bytes() {
    let agent = with_large_hub();
    let reply = agent.read(BILLING);
    assert!(reply.len() <= 700, "{reply}");
    assert_has(
        &reply,
        &format!("+{} more", 20 - reply.matches("Detail").count()),
    );
    assert_eq!(agent.read(BILLING), "");
}

#[test]
fn a_claim_that_did_not_fit_comes_when_its_lines_are_read() {
    let agent = with_large_hub();
    assert_lacks(&agent.read(BILLING), "Detail 15.");
    assert_has(&agent.call(Tool::ReadLines(BILLING, 31, 2)), "Detail 15.");
}

#[test]
fn a_broken_claim_is_a_warning_at_a_read_and_at_a_prompt() {
    for agent in CLIENTS.map(Agent::new) {
        agent.world.put(hub());
        agent.world.replace(BILLING, "100", "7");
        let other = agent.in_session("two");
        for reply in [
            agent.read(BILLING),
            other.prompt("why does charge_card multiply?"),
        ] {
            assert_has(
                &reply,
                "[broken: 100 is gone] Its facet charge_card is withheld",
            );
            assert_has(&reply, &format!("coldstart kb repair {BILLING_ID}\n"));
            assert_lacks(&reply, "Multiplies");
        }
    }
}

#[test]
fn a_subagent_starts_with_a_two_line_pointer() {
    for agent in [Client::Claude, Client::Codex].map(Agent::new) {
        let pointer = agent.subagent("helper").told("SubagentStart", Value::Null);
        assert_eq!(pointer.lines().count(), 2);
        assert_has(&pointer, "coldstart find");
        assert_has(&pointer, "coldstart kb search");
    }
}
