//! Recall for the whole task: what the repository says of a prompt's words, which of a file's notes
//! fit, and which notes keep coming in vain.

use serde_json::{Value, json};

use super::agent::{Agent, CLIENTS, Client, PARTS, SESSIONS, Tool, assert_has, assert_lacks};
use crate::shop::*;

const SUBJECTS: [&str; 5] = [
    "currency exchange",
    "invoice numbering",
    "etag caching",
    "ledger locking",
    "coupon stacking",
];

fn lesson(kind: &str, title: &str, body: &str, anchor: Value) -> Value {
    json!({"type": "lesson", "kind": kind, "title": title, "body": body, "anchors": [anchor]})
}

/// With more notes on one file than a read has room for.
fn crowded(client: Client, kind: &str) -> Agent {
    let agent = Agent::new(client);
    let notes = SUBJECTS.map(|subject| {
        let body = format!("Mind the {subject}. {}", "So it is. ".repeat(12));
        lesson(kind, subject, &body, json!({"path": BILLING}))
    });
    agent.world.try_put(json!(notes), "--force").ok();
    agent
}

fn subjects_in(reply: &str) -> Vec<&'static str> {
    let mut subjects = SUBJECTS.to_vec();
    subjects.retain(|it| reply.contains(&format!("Mind the {it}")));
    subjects
}

/// Enough files for a word to be rare among them, each with the common ones.
fn add_files(agent: &Agent, common: &str) {
    for at in 0..40 {
        agent
            .world
            .write(&format!("lib/m{at}.py"), format!("# {common}\n"));
    }
    agent.world.run("index").ok();
}

fn explained(agent: &Agent, prompt: &str) -> Value {
    let command = format!("kb search --hook --explain --json {prompt}");
    agent.world.run(&command).json()["notes"][0].clone()
}

#[test]
fn a_file_brings_the_note_that_fits_and_counts_the_others_until_the_task_changes() {
    for agent in CLIENTS.map(|client| crowded(client, "rationale")) {
        assert_eq!(
            [agent.prompt("the etag is off"), agent.prompt("yes, go on")],
            ["", ""]
        );
        let reply = agent.read(BILLING);
        assert_eq!(subjects_in(&reply), ["etag caching"]);
        assert_has(&reply, "+4 more");
        assert_eq!(agent.read(BILLING), "");
        assert_eq!(agent.prompt("now the walrus coupon"), "");
        assert_eq!(subjects_in(&agent.read(BILLING)), ["coupon stacking"]);
        assert_eq!(agent.world.at(SESSIONS).files_holding("walrus"), [""; 0]);
    }
}

#[test]
fn notes_on_other_subjects_are_only_counted() {
    let agent = crowded(Client::Claude, "rationale");
    agent.world.put(lesson(
        "trap",
        "Parcel weights",
        "In grams.",
        json!({"path": ORDERS}),
    ));
    assert_has(&agent.prompt("parcel weights"), "In grams.");
    let expected = "<coldstart-notes>Held back, 5 notes on other subjects: coldstart kb lookup \
        src/billing.py</coldstart-notes>";
    assert_eq!([agent.read(BILLING), agent.read(BILLING)], [expected, ""]);
    // A task in other words than the notes' may be about any of them.
    assert_eq!(agent.prompt("Пользователей постоянно разлогинивает"), "");
    assert!(!subjects_in(&agent.read(BILLING)).is_empty());
}

#[test]
fn a_search_tells_of_the_task_too() {
    let searches: [fn(&Agent) -> String; 3] = [
        |agent| agent.shell("grep -rn -A 3 ledger ."),
        |agent| agent.shell("coldstart find ledger"),
        |agent| {
            let call = json!({"tool_name": "Grep", "tool_input": {"pattern": "ledger"}});
            agent.told("PostToolUse", call)
        },
    ];
    for search in searches {
        let agent = crowded(Client::Claude, "rationale");
        agent.prompt("the etag is off");
        assert_eq!(search(&agent), "");
        let reply = agent.read(BILLING);
        assert_lacks(&reply, "Mind the coupon");
        assert_has(&reply, "Mind the etag");
        let other = agent.in_session("two");
        search(&other);
        assert_has(&other.read(BILLING), "Mind the ledger");
    }
}

#[test]
fn every_trap_comes_with_an_edit_of_its_code_whatever_the_task() {
    let agent = crowded(Client::Claude, "trap");
    agent.prompt("the etag is off");
    assert_eq!(subjects_in(&agent.read(BILLING)).len(), 1);
    assert_eq!(subjects_in(&agent.edit(BILLING)).len(), 4);
    assert_eq!(subjects_in(&agent.edit(BILLING)), [""; 0]);
}

#[test]
fn a_near_miss_comes_with_a_file_beside_its_own() {
    let agent = Agent::new(Client::Claude);
    agent.world.write("docs/a.md", "Hello.\n");
    agent.world.put(lesson(
        "trap",
        "Parcel weights",
        "In grams.",
        json!({"path": ORDERS}),
    ));
    assert_eq!(
        [
            agent.prompt(
                "the parcel is late and its blue label lacks the date, street, town, country, postcode, barcode, sender, phone, logo, price, colour, stamp, courier, depot, route and grams"
            ),
            agent.read("docs/a.md")
        ],
        ["", ""]
    );
    assert_has(&agent.read(BILLING), "In grams.");
    assert_eq!(agent.read(ORDERS), "");
}

#[test]
fn a_hub_gives_the_facet_that_was_asked_about_first() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(hub());
    assert_eq!(agent.prompt("the sign is off"), "");
    let reply = agent.read(BILLING);
    assert_has(reply.lines().nth(4).unwrap(), "Flips the sign.");
    assert_eq!(reply.matches("[fresh]").count(), 1);
}

#[test]
fn a_prompt_brings_the_part_that_answers_with_one_label() {
    let agent = Agent::new(Client::Claude);
    let mut story = flow();
    story["summary"] = json!("A long story.");
    story["invariants"] = json!([
        "A voucher is redeemed once.",
        "A voucher is redeemed late.",
        "Tax is last."
    ]);
    agent.world.put(story);
    let reply = agent.prompt("can a voucher be redeemed twice?");
    assert_eq!(reply.matches("A voucher is redeemed").count(), 2);
    assert_eq!(reply.matches('[').count(), 1, "{reply}");
    for other in ["A long story.", "Tax is last."] {
        assert_lacks(&reply, other);
    }
    let follow_up = "is the tax last when an order is paid?";
    assert_has(&agent.prompt(follow_up), "Tax is last.");
    assert_eq!(agent.prompt(follow_up), "");
}

#[test]
fn a_fact_that_several_notes_state_comes_once_and_its_opposite_comes_too() {
    let agent = Agent::new(Client::Claude);
    let anchor = json!({"path": BILLING, "symbols": ["charge_card"]});
    let notes = [
        "Pass dollars, since it multiplies by 100 itself.",
        "It multiplies by 100 itself, so pass it dollars.",
        "Pass dollars: it multiplies by 100.",
        "Do not pass dollars, since it multiplies by 100.",
    ];
    let notes = notes.map(|body| {
        lesson(
            "trap",
            &format!("Units {}", body.len()),
            body,
            anchor.clone(),
        )
    });
    agent.world.try_put(json!(notes), "--force").ok();
    for reply in [
        agent.prompt("change charge_card"),
        agent.in_session("two").read(BILLING),
    ] {
        assert_eq!(reply.matches("multiplies").count(), 2, "{reply}");
        assert_has(&reply, "Do not pass");
    }
    assert_eq!(agent.read(BILLING), "");
}

#[test]
fn a_word_counts_by_how_rare_it_is_in_the_code_and_the_history() {
    let agent = Agent::new(Client::Claude);
    agent.world.write("src/sync.py", "# Kerberos handler\n");
    agent.world.put(lesson(
        "trap",
        "Kerberos handler",
        "It hangs.",
        json!({"path": "src/sync.py"}),
    ));
    add_files(&agent, "handler");
    assert_eq!(agent.prompt("fix the handler"), "");
    assert_has(&agent.prompt("fix kerberos"), "It hangs.");

    let before = explained(&agent, "kerberos")["score"].as_f64();
    for number in 0..100 {
        agent.world.write("count.txt", number.to_string());
        agent.world.commit_as("Kerberos\n\nwalrus");
    }
    agent.world.run("index").ok();
    let after = explained(&agent, "kerberos");
    assert!(after["score"].as_f64() < before && after["passed"] == false);
    assert_eq!(
        agent.world.at(".coldstart").files_holding("walrus"),
        [""; 0]
    );
}

#[test]
fn a_damaged_index_costs_no_note() {
    let agent = crowded(Client::Claude, "trap");
    add_files(&agent, "etag caching");
    let cache = std::fs::read_dir(agent.world.path(".coldstart/cache")).unwrap();
    let mut files = cache.map(|it| it.unwrap().path());
    let manifest = files.find(|it| it.ends_with("index.manifest")).unwrap();
    let whole = std::fs::read(&manifest).unwrap();
    for at in (0..whole.len()).step_by(whole.len() / 40) {
        let mut damaged = whole.clone();
        damaged[at..]
            .iter_mut()
            .take(64)
            .for_each(|byte| *byte = 0xfe);
        std::fs::write(&manifest, damaged).unwrap();
        let reply = agent
            .in_session(&format!("s{at}"))
            .prompt("etag caching in src/billing.py");
        assert_has(&reply, "Mind the etag");
    }
}

#[test]
fn what_was_pasted_counts_for_less_than_what_was_asked() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(lesson(
        "trap",
        "Mail",
        "SMTP_PORT is ignored.",
        json!({"path": ORDERS}),
    ));
    let settings = "The login page is blank.\n```\nDEBUG=1\nSMTP_PORT=25\nLOG_LEVEL=info\n```";
    assert_eq!(agent.prompt(settings), "");
    assert_has(&agent.prompt("why is SMTP_PORT unused?"), "is ignored");
}

#[test]
fn a_note_that_keeps_coming_in_vain_needs_more_until_a_task_touches_its_code() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(lesson(
        "trap",
        "Parcel weights",
        "In grams.",
        json!({"path": ORDERS}),
    ));
    let weak = "show the weights of the parcel on the blue label, beside the address and the date";
    let task = |session: &str, prompt: &str, files: &[&str]| {
        let agent = agent.in_session(session);
        let has_come = agent.prompt(prompt).contains("In grams.");
        for file in files {
            agent.call(Tool::ReadLines(file, 1, 1));
        }
        has_come
    };
    for at in 0..4 {
        assert!(task(&format!("answered{at}"), weak, &[]));
        assert!(task(&format!("late{at}"), weak, &[PARTS[0], ORDERS]));
    }
    let comings = (0..9).filter(|at| task(&format!("vain{at}"), weak, &PARTS[..2]));
    let comings = comings.count();
    assert!((3..9).contains(&comings), "{comings}");
    assert_eq!(explained(&agent, weak)["misses"], comings);
    let status = agent.world.run("kb status");
    status.has(&format!("parcel-weights ({comings} tasks)"));

    assert!(task("clear", "parcel weights, in grams", &[ORDERS]));
    assert!(task("again", weak, &[]));
    agent.world.run("kb status").lacks("Noisy");
}

#[test]
fn one_other_word_or_another_symbol_makes_another_fact() {
    let agent = Agent::new(Client::Claude);
    let notes = [
        (
            "A",
            "charge_card",
            "Teardown functions run first, in order, always.",
        ),
        (
            "B",
            "charge_card",
            "Teardown signals run first, in order, always.",
        ),
        (
            "C",
            "refund_card",
            "Teardown signals run first, in order, always.",
        ),
    ];
    let notes = notes.map(|(title, symbol, body)| {
        lesson(
            "trap",
            &format!("Order {title}"),
            body,
            json!({"path": BILLING, "symbols": [symbol]}),
        )
    });
    agent.world.try_put(json!(notes), "--force").ok();
    let reply = agent.read(BILLING);
    assert_eq!(reply.matches("Teardown").count(), 3, "{reply}");
}

#[test]
fn a_note_that_was_asked_for_or_whose_code_any_agent_opened_did_not_come_in_vain() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(lesson(
        "trap",
        "Parcel weights",
        "In grams.",
        json!({"path": ORDERS}),
    ));
    for at in 0..4 {
        let named = agent.in_session(&format!("named{at}"));
        assert_has(&named.prompt("test src/orders.py"), "In grams.");
        named.read(PARTS[0]);
        named.prompt("thanks");
    }
    for at in 0..4 {
        let parent = agent.in_session(&format!("delegated{at}"));
        assert_has(&parent.prompt("parcel weights"), "In grams.");
        parent.read(PARTS[0]);
        let helper = parent.subagent("helper");
        helper.read(ORDERS);
        helper.send("SubagentStop", Value::Null);
    }
    for at in 0..4 {
        let answered = agent.in_session(&format!("answered{at}"));
        assert_has(&answered.prompt("parcel weights"), "In grams.");
        answered.prompt("now bump the version");
        answered.read(PARTS[0]);
    }
    agent.world.run("kb status").lacks("Noisy");
}
