//! What counts as work on a file, and whose work it is.

use serde_json::Value;

use super::agent::{Agent, CLIENTS, Client, Counts, PARTS, Tool, read_once};

#[test]
fn each_way_to_reach_a_file_counts_once() {
    for agent in CLIENTS.map(Agent::new) {
        agent.read("src/a.py");
        for command in [
            "cat src/a.py",
            "sed -n 10,40p src/a.py",
            "(cd src && head ../src/a.py)",
        ] {
            agent.shell(command);
        }
        agent.edit("src/a.py");
        agent.shell("sed -i s/1/2/ src/a.py");
        agent.stop();
        assert_eq!(
            agent.files(),
            Counts::from([("src/a.py".into(), (4, 2))]),
            "{:?}",
            agent.client
        );
    }
}

#[test]
fn searches_mentions_and_missing_files_do_not_count() {
    for agent in CLIENTS.map(Agent::new) {
        for command in [
            "echo src/a.py",
            "grep -n step src/a.py",
            "rg -l step src",
            "cat src/a.py | wc -l",
            "ls src/*.py",
        ] {
            agent.call(Tool::Shell(command, 0, "src/a.py"));
        }
        agent.call(Tool::Shell("cat src/gone.py", 1, "No such file"));
        agent.read("../home/.gitconfig");
        agent.stop();
        assert_eq!(agent.files(), Counts::new(), "{:?}", agent.client);
    }
}

#[test]
fn a_failed_read_does_not_count_but_a_read_before_a_failure_does() {
    for agent in [Client::Claude, Client::Codex].map(Agent::new) {
        agent.call(Tool::Shell("cat src/a.py", 1, "Permission denied"));
        agent.call(Tool::Shell(
            "cat src/b.py && make && cat src/c.py",
            2,
            "No rule",
        ));
        agent.stop();
        assert_eq!(
            agent.files(),
            read_once(&["src/b.py"]),
            "{:?}",
            agent.client
        );
    }
}

#[test]
fn cursors_transcript_does_not_bring_back_a_failed_read() {
    let agent = Agent::new(Client::Cursor);
    agent.call(Tool::Shell("cat src/a.py", 1, "Permission denied"));
    agent.stop();
    assert_eq!(agent.files(), Counts::new());
}

#[test]
fn a_file_written_by_a_command_that_then_fails_counts() {
    for agent in CLIENTS.map(Agent::new) {
        agent.call(Tool::Shell(
            "cat > src/a.py <<'EOF'\nx = 1\nEOF\npython3 src/a.py",
            1,
            "Traceback",
        ));
        agent.stop();
        assert_eq!(
            agent.files(),
            Counts::from([("src/a.py".into(), (0, 1))]),
            "{:?}",
            agent.client
        );
    }
}

#[test]
fn ignored_files_do_not_count() {
    let agent = Agent::new(Client::Claude);
    agent
        .world
        .write(".coldstart/.coldstartignore", "legacy/\n!schema.json\n");
    for path in [
        "legacy/old.py",
        "dist/app.js",
        "data.json",
        ".env",
        "schema.json",
    ] {
        agent.world.write(path, "1\n");
        agent.read(path);
    }
    assert_eq!(agent.files(), read_once(&["schema.json"]));
}

#[test]
fn names_with_spaces_and_in_any_script_count() {
    let agent = Agent::new(Client::Codex);
    let names = ["src/示例模块.lua", "src/my café.py"];
    for name in names {
        agent.world.write(name, "x = 1\n");
    }
    agent.read_all(&names);
    assert_eq!(agent.files(), read_once(&names));
}

#[test]
fn subagents_keep_their_own_state() {
    for parent in CLIENTS.map(Agent::new) {
        let agents = [parent.subagent("first"), parent.subagent("second"), parent];
        for (agent, path) in agents.iter().zip(PARTS) {
            agent.read(path);
        }
        for agent in &agents[..2] {
            agent.send("SubagentStop", Value::Null);
        }
        agents[2].stop();
        for (agent, path) in agents.iter().zip(PARTS) {
            assert_eq!(agent.files(), read_once(&[path]), "{:?}", agent.client);
        }
    }
}
