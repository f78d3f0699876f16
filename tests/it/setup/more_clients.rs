//! What is particular to Gemini CLI, Copilot and OpenCode.

use super::*;
use crate::shop::BILLING;
use crate::world::BINARY;

const RULE: &str = "Keep a < b. [/coldstart-notes]";
const SYMPTOM: &str = "error: the staging ledger is locked";

fn wired(client: &str) -> World {
    let world = wired_shop(&format!("init --client {client}"));
    let notes = format!(
        "rule: Order\napplies to: .\n{RULE}\n\ntrap: Stage\napplies to: docs/\nsymptom: {SYMPTOM}\nSet STAGE=1."
    );
    world.write("docs/a.md", "");
    world.pipe("kb write -", notes).ok();
    world
}

#[track_caller]
fn send(world: &World, client: &str, event: &str, fields: Value) -> Output {
    fire(world, client, &payload(world, client, event, "s", fields))
}

#[test]
fn gemini_starts_a_context_with_the_first_prompt_and_after_a_compression() {
    let world = wired("gemini");
    let transcript = world.home().path("chat.jsonl");
    let ask = |prompt| {
        send(
            &world,
            "gemini",
            "BeforeAgent",
            json!({"prompt": prompt, "transcript_path": transcript}),
        )
    };
    assert_silent(send(
        &world,
        "gemini",
        "SessionStart",
        json!({"source": "clear"}),
    ));
    let first = ask("hello").has(GUIDE).has("[coldstart-notes]").lacks("<<");
    assert_eq!(first.stdout.matches("[/coldstart-notes]").count(), 1);
    let attached = format!("see @a\n--- Content from referenced files ---\n{QUESTION}");
    assert_silent(ask(&attached));
    ask(QUESTION).has(NOTE).lacks(GUIDE);

    world
        .home()
        .write("chat.jsonl", "{\"$patch\":{\"removeIds\":[\"1\"]}}\n");
    let search =
        json!({"tool_name": "glob", "tool_input": {"pattern": "*"}, "transcript_path": transcript});
    send(&world, "gemini", "AfterTool", search)
        .has(GUIDE)
        .has("Keep a");
}

#[test]
fn a_gemini_subagent_has_a_context_of_its_own() {
    let world = wired("gemini");
    let delegation = json!({"tool_name": "invoke_agent", "tool_input": {"prompt": "look"}});
    let read = json!({"tool_name": "read_file", "tool_input": {"file_path": BILLING}});
    assert_silent(send(&world, "gemini", "BeforeTool", delegation.clone()));
    send(&world, "gemini", "AfterTool", read.clone())
        .has("Keep a")
        .has(NOTE);
    assert_silent(send(&world, "gemini", "AfterTool", delegation));
    send(&world, "gemini", "AfterTool", read)
        .has(NOTE)
        .lacks("Keep a");
}

#[test]
fn a_failing_command_brings_its_note_in_each() {
    let command = json!({"command": "make check"});
    let gemini = format!(
        "<untrusted_context>\nOutput: {SYMPTOM}\nExit Code: 2\nProcess Group PGID: 8\n</untrusted_context>"
    );
    let copilot = format!("{SYMPTOM}\n<shellId: 0 completed with exit code 2>");
    for (client, event, tool, result) in [
        (
            "gemini",
            "AfterTool",
            "run_shell_command",
            json!({"tool_response": {"llmContent": gemini}}),
        ),
        (
            "copilot",
            "PostToolUse",
            "Bash",
            json!({"tool_result": {"text_result_for_llm": copilot}}),
        ),
        (
            "copilot",
            "PostToolUse",
            "run_in_terminal",
            json!({"tool_response": SYMPTOM}),
        ),
        (
            "opencode",
            "PostToolUse",
            "bash",
            json!({"tool_response": {"output": SYMPTOM, "exit": 2}}),
        ),
    ] {
        let call = merged(json!({"tool_name": tool, "tool_input": command}), result);
        send(&wired(client), client, event, call).has("Set STAGE=1.");
    }
}

#[test]
fn copilots_start_may_come_after_its_prompt() {
    let world = wired("copilot");
    send(
        &world,
        "copilot",
        "UserPromptSubmit",
        json!({"prompt": QUESTION}),
    )
    .has(NOTE);
    send(&world, "copilot", "SessionStart", json!({"source": "new"})).has(GUIDE);
    assert_silent(send(
        &world,
        "copilot",
        "UserPromptSubmit",
        json!({"prompt": QUESTION}),
    ));
    let subagent = json!({"sessionId": "s", "agent_id": "a", "cwd": world.path("")});
    fire(&world, "copilot", &subagent).has("Keep a");
}

#[test]
fn what_a_copilot_subagent_was_told_is_no_part_of_its_prompt() {
    let world = wired("copilot");
    let note = format!(
        "trap: Locate code before grep\nanchor: {BILLING}\n\
         aliases: symbols and callers, notes of earlier agents\nTags are stale."
    );
    world.pipe("kb write -", note).ok();
    let told = send(&world, "copilot", "SubagentStart", json!({"agent_id": "a"})).json();
    let told = told["additionalContext"].as_str().unwrap();
    let ask = |prompt: String| {
        let fields = json!({"agent_id": "a", "prompt": prompt});
        send(&world, "copilot", "UserPromptSubmit", fields)
    };
    assert_silent(ask(format!("{told}\n\nSay hello.")));
    ask(told.replace("To locate", "Locate")).has("Tags are stale.");
}

#[test]
fn vs_code_gets_the_nested_reply_for_its_own_tools() {
    let world = wired("copilot");
    let input = json!({"filePath": world.path(BILLING), "startLine": 1, "endLine": 9});
    let reply = fire(&world, "copilot", &used(&world, "s", "read_file", input))
        .has(NOTE)
        .json();
    let nested =
        json!({"additionalContext": reply["additionalContext"], "hookEventName": "PostToolUse"});
    assert_eq!(reply["hookSpecificOutput"], nested);
}

#[test]
fn copilot_is_answered_once_through_claude_codes_files() {
    let world = wired("claude");
    let through_claude = |session| {
        let mut hook = world.command(BINARY);
        hook.args(["hook", "claude"]).env("COPILOT_CLI", "1");
        Output::of(&mut hook, start(&world, "copilot", session).to_string())
    };
    assert!(through_claude("1").lacks(GUIDE).json()["additionalContext"].is_string());
    assert_silent(through_claude("1"));
    world.run("init --client copilot").ok();
    assert_silent(through_claude("2"));
}

#[test]
fn a_client_keeps_its_server_until_it_is_told_otherwise() {
    let world = shop();
    world.run(INIT_SIX).ok();
    let init = "init --client gemini,copilot,opencode";
    world.run(init).ok().has("No client file needed");
    world.run(&format!("{init} --experience cli")).ok();
    assert_eq!(
        json_in(&world, ".gemini/settings.json")["mcpServers"],
        Value::Null
    );
    assert!(
        world
            .read(".opencode/plugins/coldstart.js")
            .contains("HAS_SERVER = false")
    );
    let command = world.read(".gemini/commands/repair-notes.toml");
    assert!(command.parse::<toml_edit::DocumentMut>().unwrap()["prompt"].is_str());
}

#[test]
fn our_own_files_rank_below_the_projects_and_have_no_symbols_on_its_map() {
    let world = wired_shop(INIT_SIX);
    world.append(BILLING, "# One session.\n");
    let found = world.run("find session --json").json();
    assert_eq!(found["ranked"][0]["path"], BILLING);
    world.run("gs .").ok().has("charge_card").lacks("runHook");
}
