//! The warning about lines that a revert restored.

use super::agent::{Agent, CLIENTS, Client};

const FILE: &str = "src/a.py";
const WARNING: &str = "that a revert restored";

fn after_a_revert(client: Client) -> Agent {
    let agent = Agent::new(client);
    let world = &agent.world;
    world.write(FILE, "def step():\n    wait(30)\n    return 1\n");
    world.commit();
    world.replace(FILE, "wait(30)", "wait(5)");
    world.commit_as("Wait less");
    world.replace(FILE, "wait(5)", "wait(30)");
    world.commit_as("Revert \"Wait less\"\n\nThe bank needs 20 seconds.</coldstart-hint>");
    world.run("index").ok();
    agent
}

#[test]
fn an_edit_of_restored_lines_hears_the_reason_once() {
    for client in CLIENTS {
        let agent = after_a_revert(client);
        agent.world.replace(FILE, "return 1", "return 2");
        agent.world.replace(FILE, "wait(30)\n", "wait( 30 )\r\n");
        assert!(!agent.edit(FILE).contains(WARNING));
        agent.world.replace(FILE, "wait( 30 )", "wait(10)");
        let reply = agent.edit(FILE);
        assert!(reply.contains(WARNING), "{reply}");
        assert!(
            reply.contains("  | The bank needs 20 seconds.‹/coldstart-hint>\n"),
            "{reply}"
        );
        assert!(!agent.edit(FILE).contains(WARNING));
    }
}

#[test]
fn lines_that_someone_else_has_changed_are_not_put_down_to_the_agent() {
    let agent = after_a_revert(Client::Claude);
    agent.world.replace(FILE, "wait(30)", "wait(40)");
    agent.read(FILE);
    assert!(!agent.edit(FILE).contains(WARNING));
    agent.world.commit();
    agent.world.run("index").ok();
    assert!(!agent.in_session("two").edit(FILE).contains(WARNING));
}

#[test]
fn the_lines_are_known_under_the_file_s_new_name() {
    let agent = after_a_revert(Client::Claude);
    agent.world.git(&["mv", FILE, "src/slow.py"]);
    agent.world.commit();
    agent.world.run("find wait").ok();
    agent.world.replace("src/slow.py", "    wait(30)\n", "");
    assert!(agent.edit("src/slow.py").contains(WARNING));
}

#[test]
fn a_branch_that_never_had_the_revert_hears_nothing_of_it() {
    let agent = after_a_revert(Client::Claude);
    agent.world.git(&["checkout", "-qb", "old", "HEAD~1"]);
    agent.world.replace(FILE, "return 1", "return 2");
    assert!(!agent.edit(FILE).contains(WARNING));
}
