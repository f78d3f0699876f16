//! Agents that work in several checkouts, or in several repositories.

use super::mcp::Server;
use super::*;
use crate::shop::BILLING;
use crate::world::BINARY;

/// The main checkout, and a worktree inside it in which the noted code has changed.
fn with_worktree() -> (World, World) {
    let world = wired_shop(INIT_ALL);
    world.commit();
    world.git(&["worktree", "add", "-q", ".claude/worktrees/a"]);
    let worktree = world.at(".claude/worktrees/a");
    worktree.replace(BILLING, "100", "999");
    (world, worktree)
}

fn lookup(path: &str, meta: Value) -> Value {
    json!({"name": "kb_lookup", "arguments": {"path": path}, "_meta": meta})
}

#[track_caller]
fn is_fresh(result: Value) -> bool {
    let page = result["content"][0]["text"].as_str().expect("a page");
    assert!(page.contains(NOTE), "{page}");
    page.contains("[fresh]")
}

#[test]
fn a_tool_answers_for_the_worktree_that_a_hook_saw_its_caller_in() {
    let (world, worktree) = with_worktree();
    let mut server = Server::of(&world);
    let call = json!({"tool_name": "mcp__coldstart__kb_lookup", "tool_use_id": "1"});
    assert_silent(fire(
        &worktree,
        "claude",
        &payload(&worktree, "claude", "PreToolUse", "s", call),
    ));
    fire(
        &worktree,
        "codex",
        &used(&worktree, "t", "Bash", json!({"command": "ls"})),
    );
    for (meta, expected) in [
        (json!({"claudecode/toolUseId": "1"}), false),
        (json!({"claudecode/toolUseId": "2"}), true),
        (json!({"threadId": "t"}), false),
        (json!({"threadId": "u"}), true),
    ] {
        assert_eq!(
            is_fresh(server.ask("tools/call", lookup(BILLING, meta))),
            expected
        );
    }
    let path = worktree.path(BILLING);
    assert!(!is_fresh(
        server.ask("tools/call", lookup(path.to_str().unwrap(), json!({})))
    ));

    let write = json!({"name": "kb_write", "arguments": {"spec": single(NOTE)}, "_meta": {"threadId": "t"}});
    server.ask("tools/call", write);
    worktree.run("kb check").ok();
}

#[test]
fn any_path_in_a_worktree_takes_its_call_there() {
    let (world, worktree) = with_worktree();
    worktree.write("src/new.py", "def only_here():\n    return 1\n");
    let root = worktree
        .path("")
        .components()
        .collect::<std::path::PathBuf>();
    let root = root.to_str().unwrap();
    let file = ".claude/worktrees/a/src/new.py";
    let mut server = Server::of(&world);
    for (tool, arguments, expected) in [
        (
            "find",
            json!({"query": "only_here", "path": root}),
            "▸ src/new.py",
        ),
        (
            "find",
            json!({"query": "only_here", "path": format!("{root}/src/**")}),
            "▸ src/new.py",
        ),
        ("gs", json!({"file_path": format!("{root}/src")}), "new.py"),
        (
            "trace",
            json!({"symbols": [format!("{file}:only_here")]}),
            "only_here src/new.py:1",
        ),
        (
            "kb_write",
            json!({"notes": format!("file: {root}/src/new.py\nReturns one.")}),
            "\"src-new-py-",
        ),
        ("kb_status", json!({"paths": [file]}), "\"fresh\""),
    ] {
        let result = server.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let page = result["content"][0]["text"].as_str().unwrap();
        assert!(page.contains(expected), "{tool}: {page}");
        assert_eq!(
            result["content"][1]["text"],
            format!("(In the checkout at {root})")
        );
    }
    let at_home = server.ask("tools/call", lookup(BILLING, json!({})));
    assert_eq!(at_home["content"].as_array().unwrap().len(), 1);
}

#[test]
fn doctor_knows_which_clients_bring_their_hooks_to_a_worktree() {
    let world = shop();
    world.run("init --local --client claude,gemini").ok();
    world.git(&["worktree", "add", "-q", "../worktree"]);
    world
        .at("../worktree")
        .run("doctor")
        .has("claude: wired")
        .has("gemini: not wired");
}

#[test]
fn a_client_without_a_handshake_is_asked_for_its_roots() {
    let (world, worktree) = with_worktree();
    let mut server = Server::spawn(world.command(BINARY).arg("mcp"));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "claude-code", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"roots": {}},
    });
    let tools = server.ask("tools/list", json!({"_meta": meta}))["tools"].take();
    assert_eq!(tools[0]["_meta"]["anthropic/alwaysLoad"], true);
    let mut call = lookup(BILLING, meta);
    let question = server.ask("tools/call", call.clone());
    assert_eq!(question["inputRequests"]["roots"]["method"], "roots/list");
    let root = format!("file://{}", worktree.path("").display());
    call["inputResponses"] = json!({"roots": {"roots": [{"uri": root}]}});
    assert!(!is_fresh(server.ask("tools/call", call)));
}

#[test]
fn a_new_worktree_parses_only_what_differs_and_answers_as_a_fresh_build() {
    let world = shop();
    world.git(&["worktree", "add", "-q", "../worktree"]);
    let worktree = world.at("../worktree");
    let clone = world.clone_as("clone");
    world.write("only_here.py", "def charge_card(): pass\n");
    world.commit();
    world.run("init --client other").ok();
    for checkout in [&worktree, &clone] {
        checkout.replace(BILLING, "100", "999");
        checkout.write("new.py", "from src.billing import charge_card\n");
    }
    assert_eq!(
        worktree.run("index --json").json()["index"]["justIndexed"],
        2
    );
    for query in [
        "find charge_card",
        "gs src/billing.py",
        "why src/billing.py",
    ] {
        assert_eq!(worktree.run(query).stdout, clone.run(query).stdout);
    }
    std::fs::remove_dir_all(world.path(".coldstart/cache")).unwrap();
    assert_eq!(
        worktree.run("index --json").json()["index"]["justIndexed"],
        0
    );
}

#[test]
fn a_file_in_a_second_repository_brings_that_ones_notes() {
    let world = wired_shop(INIT_ALL);
    world
        .pipe("kb write -", "rule: No tox\napplies to: .\nNever run it.")
        .ok();
    let first = world.at("../first");
    first.write("a.py", "");
    first.git(&["init", "-q"]);
    let read = json!({"file_path": world.path(BILLING)});
    fire(&first, "claude", &used(&first, "1", "Read", read)).has(NOTE);

    first.run("init --client claude").ok();
    let command = json!({"command": format!("cat a.py ../repo/{BILLING}")});
    let event = used(&first, "2", "Bash", command);
    fire(&first, "claude", &event)
        .has("From the repository at")
        .has("Never run it.")
        .has(NOTE);
    assert_silent(fire(&first, "claude", &event));
}
