//! A command that fails brings the note on its symptom, and one that works at last asks for a note.

use serde_json::{Value, json};

use super::agent::{Agent, CLIENTS, Client, PARTS, REQUEST, Tool, assert_has, worklist};
use super::rules::REMEMBER;
use crate::shop::*;

const NO_MODULE: &str = "E   ModuleNotFoundError: No module named 'walrus'";
const VERDICT: &str = "E   assert 3 == 4\n1 failed, 8 passed";

impl Agent {
    fn fail(&self, command: &str, output: &str) -> String {
        self.call(Tool::Shell(command, 1, output))
    }

    fn pass(&self, command: &str) -> String {
        self.call(Tool::Shell(command, 0, "9 passed"))
    }
}

fn knowing(client: Client, symptom: &str) -> Agent {
    let agent = Agent::new(client);
    let mut note = trap();
    note["incidentAliases"] = json!([symptom]);
    agent.world.put(note);
    agent
}

#[test]
fn a_symptom_brings_its_note_once_whatever_its_paths_numbers_and_order() {
    let symptom = "/srv/db.sock: Connection refused on port 5433";
    let output = "\x1b[31mOSError\x1b[0m: /tmp/x.sock, port 6001 failed:\n\tconnection refused";
    for client in CLIENTS {
        let agent = knowing(client, symptom);
        assert_eq!(agent.fail("pytest", VERDICT), "");
        assert_has(&agent.fail("pytest", output), "must not negate again");
        assert_eq!(agent.fail("pytest", output), "");
        let piped = Tool::Shell("make check 2>&1 | tail -3", 0, output);
        assert_has(&agent.in_session("two").call(piped), TRAP_ID);
        assert_eq!(agent.world.files_holding("x.sock"), [""; 0]);
    }
}

#[test]
fn other_output_brings_nothing() {
    for (symptom, command, code, output) in [
        (
            NO_MODULE,
            "pytest",
            1,
            "File \"walrus/a.py\"\nModuleNotFoundError: No module named 'seal'",
        ),
        (
            NO_MODULE,
            "pytest",
            1,
            "    from walrus import a\nModuleNotFoundError: No module named 'seal'",
        ),
        (
            "Cannot find module '@sea/walrus'",
            "node a.js",
            1,
            "Cannot find module './typo'",
        ),
        (
            "bash: ./gradlew: No such file or directory",
            "./run",
            1,
            "bash: ./run: No such file or directory",
        ),
        ("tests fail", "pytest", 1, "2 tests fail"),
        ("TypeError", "pytest", 1, "TypeError: no"),
        (
            "assert True == False",
            "pytest",
            1,
            "E   assert True == False",
        ),
        (NO_MODULE, "grep -r Module docs | head", 0, NO_MODULE),
        (NO_MODULE, "make docs", 0, NO_MODULE),
    ] {
        let agent = knowing(Client::Claude, symptom);
        assert_eq!(
            agent.call(Tool::Shell(command, code, output)),
            "",
            "{symptom}"
        );
    }
}

#[test]
fn a_missing_file_is_known_by_its_name() {
    let agent = knowing(Client::Claude, "bash: ./gradlew: No such file or directory");
    let output = "bash: /work/app/gradlew: No such file or directory";
    assert_has(&agent.fail("/work/app/gradlew", output), TRAP_ID);
    let vague = json!({"id": TRAP_ID, "body": "Use less.", "incidentAliases": ["exit status 137"]});
    agent.world.put(vague).has("would fit any failure");
}

#[test]
fn a_file_that_a_failing_command_showed_brings_its_notes() {
    let agent = knowing(Client::Claude, NO_MODULE);
    assert_has(
        &agent.fail("cat src/billing.py && pytest", VERDICT),
        TRAP_ID,
    );
}

#[test]
fn the_way_round_a_failure_is_asked_about_and_other_successes_are_not() {
    for (failed, output, between, passed, is_asked) in [
        ("pytest", NO_MODULE, "ls -a", "PYTHONPATH=src pytest", true),
        (
            "pytest",
            NO_MODULE,
            "git log -1",
            ".venv/bin/python -m pytest",
            true,
        ),
        ("pytest", VERDICT, "", "export TZ=UTC; pytest", true),
        (
            "npm test",
            "Error: no binding",
            "npm rebuild",
            "npm test",
            true,
        ),
        ("make docs", "make: *** Error 1", "", "make docs -j1", true),
        (
            "pytest",
            NO_MODULE,
            "git submodule update --init",
            "pytest",
            true,
        ),
        ("cd nowhere && pytest", "No such file", "", "pytest", false),
        (
            "pytest tset.py",
            "ERROR: not found",
            "",
            "pytest -q test.py",
            false,
        ),
        ("pytest", VERDICT, "", "pytest -k other", false),
        ("pytest", VERDICT, "", "pytest", false),
        (
            "pytest tset.py",
            "ERROR: not found",
            "",
            "pytest test.py",
            false,
        ),
        ("pytest", NO_MODULE, "git stash", "python -m pytest", false),
        (
            "pytest",
            NO_MODULE,
            "sed -i s/a/b/ src/a.py",
            "python -m pytest",
            false,
        ),
        (
            "ls -l nothing",
            "No such file or directory",
            "",
            "ls -a nothing",
            false,
        ),
        (
            "make docs",
            "make: *** Error 1",
            "",
            "ruff check --fix",
            false,
        ),
    ] {
        let agent = Agent::new(Client::Claude);
        agent.fail(failed, output);
        assert!(!agent.shell(between).contains(REMEMBER));
        assert_eq!(
            agent.pass(passed).contains(REMEMBER),
            is_asked,
            "{failed}, then {passed}"
        );
        assert!(!agent.pass(passed).contains(REMEMBER));
    }
}

#[test]
fn that_holds_in_each_client_and_behind_a_pipe_unless_the_failure_is_noted() {
    for agent in CLIENTS.map(Agent::new) {
        agent.call(Tool::Shell("pytest 2>&1 | tail", 0, NO_MODULE));
        let request = agent.pass("uv run pytest 2>&1 | tail");
        assert_has(&request, REMEMBER);
        assert!(request.lines().count() <= 3);
    }
    let agent = knowing(Client::Claude, NO_MODULE);
    agent.fail("pytest", NO_MODULE);
    assert_eq!(agent.pass("uv run pytest"), "");
}

#[test]
fn tests_that_have_only_been_started_have_not_passed() {
    let agent = Agent::new(Client::Claude);
    agent.read(BILLING);
    agent.edit(BILLING);
    let started = json!({"tool_name": "Bash", "tool_input": {"command": "pytest"},
        "tool_response": {"stdout": "", "backgroundTaskId": "b1"}});
    assert_eq!(
        [
            agent.told("PostToolUse", started),
            agent.shell("pytest >log &")
        ],
        ["", ""]
    );
    assert_eq!(agent.pass("pytest --collect-only"), "");
    assert_eq!(agent.pass("command -v uv pytest"), "");
    let buried = format!("{VERDICT}\n{}", "Some prose.\n".repeat(500));
    assert_eq!(
        agent.call(Tool::Shell("pytest | tail; cat NOTES", 0, &buried)),
        ""
    );
    assert_has(&agent.pass("pytest"), REQUEST);
}

#[test]
fn a_pull_is_no_commit() {
    let agent = Agent::new(Client::Claude);
    let mate = agent.world.clone_as("mate");
    mate.write("theirs.py", "x = 1\n");
    mate.commit();
    agent.edit(BILLING);
    agent.world.git(&["pull", "-q", "../mate"]);
    assert_eq!([agent.shell("git pull"), agent.next_turn()], ["", ""]);
    assert_has(&agent.commit(), REQUEST);
}

#[test]
fn the_parent_is_asked_about_what_a_subagent_edited() {
    let agent = Agent::new(Client::Claude);
    agent.world.put(hub());
    agent.start("startup");
    let helper = agent.subagent("helper");
    helper.read(ORDERS);
    helper.edit(PARTS[0]);
    helper.world.replace(BILLING, "-amount", "0 - amount");
    helper.call(Tool::Edit(BILLING));
    assert_eq!(helper.send("SubagentStop", Value::Null), Value::Null);
    let reply = agent.commit();
    let (settlement, request) = reply.split_once(REQUEST).unwrap();
    assert_has(settlement, "Flips the sign.");
    assert_eq!(
        worklist(request),
        ["src/a.py (edited by a subagent; no note)"]
    );
}
