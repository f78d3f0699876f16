//! The agent that edits the code is asked to settle the notes on it.

use serde_json::json;

use super::agent::{Agent, CLIENTS, CONFIG, Client, REQUEST, Tool, assert_has, assert_lacks};
use crate::shop::*;

const SETTLE: &str = "<coldstart-settle>";
const THE_CHANGE: &str = "    -    return -amount\n    +    return 0 - amount\n";

impl Agent {
    fn change(&self, path: &str, old: &str, new: &str) -> String {
        self.world.replace(path, old, new);
        self.call(Tool::Edit(path))
    }

    /// Reads the billing file, and changes the refund without contradicting a note.
    fn rewrite_refund(&self) {
        self.read(BILLING);
        assert_eq!(self.change(BILLING, "-amount", "0 - amount"), "");
    }
}

fn with_hub() -> Agent {
    let agent = Agent::new(Client::Claude);
    agent.world.put(hub());
    agent
}

#[test]
fn an_edit_that_breaks_a_claim_is_answered_at_once_and_one_call_corrects_it() {
    for agent in CLIENTS.map(Agent::new) {
        agent.world.put(hub());
        assert_has(&agent.read(BILLING), "Multiplies by 100.");
        let reply = agent.change(BILLING, "100", "7");
        assert_has(&reply, "facet charge_card: [broken: 100 is gone]");
        assert_lacks(&reply, "Flips");
        assert_eq!(agent.change(BILLING, "* 7", "* 8"), "");

        agent
            .world
            .send_suggested(&reply, "…")
            .exits(1)
            .has("is still …");
        agent.world.send_suggested(&reply, "Multiplies by 8.").ok();
        assert_eq!(
            agent.world.note(BILLING_ID)["facets"][0]["detail"],
            "Multiplies by 8."
        );
        agent.world.run("kb check").ok();
        assert_lacks(&agent.next_turn(), SETTLE);
        assert_has(&agent.change(BILLING, "* 8", "* 9"), "[broken: 8 is gone]");
    }
}

#[test]
fn an_edit_by_a_script_or_an_unknown_program_is_known_by_its_effect() {
    let script = "python3 - <<'P'\ndef ed(p):\n    open(p, 'w')\ned('src/billing.py')\nP";
    for (command, was_read, is_answered) in [
        (script, false, true),
        ("codemod --fix src/billing.py", false, true),
        ("./migrate_all.sh", true, true),
        ("git stash pop", true, false),
    ] {
        let agent = with_hub();
        agent.read(if was_read { BILLING } else { ORDERS });
        assert_eq!(agent.shell(command), "");
        // A file's time is coarser than the clock.
        std::thread::sleep(std::time::Duration::from_millis(20));
        agent.world.replace(BILLING, "100", "7");
        assert_eq!(
            agent.shell(command).contains(SETTLE),
            is_answered,
            "{command}"
        );
    }
}

#[test]
fn a_claim_that_stays_broken_gets_one_reminder() {
    let agent = with_hub();
    agent.change(BILLING, "100", "7");
    assert_has(
        &agent.next_turn(),
        &format!("`coldstart kb repair {BILLING_ID}`"),
    );
    agent.change(BILLING, "* 7", "* 8");
    assert_lacks(&agent.next_turn(), SETTLE);
}

#[test]
fn changed_claims_come_once_at_any_pause_and_one_call_confirms_them() {
    let pauses: [fn(&Agent) -> String; 5] = [
        Agent::next_turn,
        Agent::commit,
        |agent| agent.shell("pytest"),
        |agent| agent.shell("git diff --stat"),
        |agent| agent.start("resume"),
    ];
    for pause in pauses {
        let agent = with_hub();
        agent.world.put(trap());
        agent.rewrite_refund();
        assert_eq!(agent.shell("ls"), "");
        let reply = pause(&agent);
        for part in [
            "Flips the sign.",
            "Callers must not negate again.",
            THE_CHANGE,
        ] {
            assert_eq!(reply.matches(part).count(), 1, "{part} in {reply}");
        }
        assert_lacks(&reply, "Multiplies");
        assert_lacks(&reply, REQUEST);
        agent.change(BILLING, "0 - amount", "0 - (amount)");
        assert_lacks(&pause(&agent), SETTLE);
        agent.world.send_suggested(&reply, "").ok();
        agent.world.run("kb check").ok();
    }
}

#[test]
fn a_stop_asks_only_where_the_user_chose_to_be_stopped() {
    let agent = with_hub();
    agent.world.write(CONFIG, "[capture]\nat_stop = true\n");
    agent.rewrite_refund();
    let reply = agent.send("Stop", json!({"stop_hook_active": false}));
    assert_has(reply["reason"].as_str().unwrap(), THE_CHANGE);
}

#[test]
fn nothing_is_asked_where_capture_is_off() {
    let agent = with_hub();
    agent.world.write(CONFIG, "[capture]\nenabled = false\n");
    agent.read(BILLING);
    assert_eq!(
        [agent.change(BILLING, "100", "7"), agent.next_turn()],
        ["", ""]
    );
}

#[test]
fn what_was_stale_before_the_agent_came_is_neither_asked_about_nor_confirmed() {
    let agent = with_hub();
    agent.world.replace(BILLING, "100", "7");
    agent.rewrite_refund();
    let reply = agent.next_turn();
    assert_lacks(&reply, "charge_card");
    agent
        .world
        .send_suggested(&reply, "")
        .ok()
        .has("still stale: facet charge_card");
    assert_eq!(agent.world.states(BILLING_ID), ["changed", "fresh"]);
}

#[test]
fn an_edit_that_is_undone_asks_nothing() {
    let agent = with_hub();
    agent.rewrite_refund();
    agent.change(BILLING, "0 - amount", "-amount");
    assert_lacks(&agent.next_turn(), SETTLE);
    assert_lacks(&agent.in_session("two").read(BILLING), SETTLE);
}

#[test]
fn the_diff_needs_no_copy_from_the_clone_that_wrote_the_note() {
    for look in ["cat src/billing.py", "grep -A3 'def refund' src/billing.py"] {
        let agent = with_hub();
        let copies = agent
            .world
            .path(&format!("{PRIVATE_STORE}/.local/verified"));
        std::fs::remove_dir_all(copies).unwrap();
        agent.world.append(BILLING, "LATER = 1\n");
        agent.shell(look);
        agent.change(BILLING, "-amount", "0 - amount");
        assert_has(&agent.next_turn(), THE_CHANGE);
    }
}

#[test]
fn what_a_session_leaves_is_offered_to_the_next_that_opens_the_file() {
    for agent in CLIENTS.map(Agent::new) {
        agent.world.put(hub());
        agent.rewrite_refund();
        assert_lacks(&agent.subagent("helper").read(BILLING), SETTLE);
        let next = agent.in_session("two");
        assert_eq!(next.read(ORDERS), "");
        let reply = next.read(BILLING);
        assert_has(&reply, THE_CHANGE);
        assert_eq!(reply.matches("Flips the sign.").count(), 1);
        assert_eq!(next.read(BILLING), "");
        next.world.send_suggested(&reply, "").ok();
        assert_lacks(&agent.in_session("three").read(BILLING), SETTLE);
    }
}

#[test]
fn a_change_that_no_session_made_is_only_labelled() {
    let agent = with_hub();
    agent.world.replace(BILLING, "-amount", "0 - amount");
    let reply = agent.read(BILLING);
    assert_has(&reply, "[evidence changed");
    assert_lacks(&[reply, agent.next_turn()].concat(), SETTLE);
}

#[test]
fn a_change_to_a_helper_is_asked_about_where_it_bears_on_the_words() {
    for (detail, is_asked) in [("Sends 100 times the total.", true), ("Sums first.", false)] {
        let agent = Agent::new(Client::Claude);
        agent.world.put(facet_on(ORDERS, "Order.place", detail));
        agent.read(BILLING);
        assert_eq!(agent.change(BILLING, "100", "7"), "");
        assert_eq!(agent.next_turn().contains(detail), is_asked, "{detail}");
    }
}

#[test]
fn removing_a_file_or_its_folder_is_answered_and_moving_it_is_not() {
    for command in ["rm src/billing.py", "git rm -r src"] {
        let agent = with_hub();
        agent.world.git(&["rm", "-qr", "src"]);
        let reply = agent.shell(command);
        agent.world.send_suggested(&reply, "").ok().has("retract");
        assert!(agent.world.ids().is_empty());
    }
    let agent = with_hub();
    agent.world.git(&["mv", BILLING, "src/pay.py"]);
    assert_lacks(&agent.shell("git mv src/billing.py src/pay.py"), SETTLE);
}

#[test]
fn a_symbol_that_leaves_is_answered_even_with_no_index_to_look_for_it() {
    let agent = with_hub();
    std::fs::remove_dir_all(agent.world.path(".coldstart/cache")).unwrap();
    agent.read(BILLING);
    let reply = agent.change(BILLING, REFUND, "");
    assert_has(&reply, "no longer has refund_card, which may have moved");
    assert_has(&reply, &format!("coldstart kb repair {BILLING_ID}"));
}

#[test]
fn an_edit_that_adds_what_an_absence_denies_is_answered() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(absence());
    assert_eq!(
        agent.change(BILLING, "-amount", "-amount  # No retry_policy."),
        ""
    );
    let reply = agent.change(ORDERS, "sum(cart)", "sum(cart), retry_policy");
    assert_has(&reply, "A failure is final.");
    agent.world.send_suggested(&reply, "").ok();
    assert!(agent.world.ids().is_empty());
}

#[test]
fn a_large_request_is_cut_and_confirms_only_what_it_shows() {
    let agent = Agent::new(Client::Claude);
    let steps = (0..30).map(|at| format!("def step_{at}():\n    return one\n"));
    agent.world.write(BILLING, steps.collect::<String>());
    let detail = "It is subtle. ".repeat(20);
    let facets = (0..30).map(|at| json!({"symbol": format!("step_{at}"), "detail": detail}));
    let mut note = hub();
    note["facets"] = facets.collect();
    agent.world.put(note);
    agent.change(BILLING, "one", "two");
    let reply = agent.next_turn();
    assert!(reply.len() < 4200, "{reply}");
    assert_has(
        &reply,
        &format!("did not fit: coldstart kb repair {BILLING_ID}"),
    );
    agent.world.send_suggested(&reply, "").ok();
    let states = agent.world.states(BILLING_ID);
    let confirmed = states.iter().filter(|state| *state == "fresh").count();
    assert_eq!(confirmed, reply.matches("[evidence changed").count());
}

#[test]
fn a_note_on_a_file_that_changed_since_it_was_read_is_not_stamped() {
    let agent = Agent::new(Client::Claude);
    agent.read(BILLING);
    agent.world.replace(BILLING, "100", "7");
    let write = || {
        agent
            .world
            .try_put(single("Multiplies by 100."), "--session one")
            .ok()
    };
    write().has("has changed since you read it, so it was not stamped");
    assert_eq!(agent.world.states(BILLING_ID), ["unverified"]);
    agent.read(BILLING);
    write().lacks("warning");
    assert_eq!(agent.world.states(BILLING_ID), ["fresh"]);
}
