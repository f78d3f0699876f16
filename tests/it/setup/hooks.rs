//! `coldstart hook`: the exact reply to each client and event, and silence whatever goes wrong.

use std::fs::File;
use std::io::Write;

use serde_json::json;

use super::*;
use crate::shop::{BILLING, ORDERS};
use crate::world::BINARY;

/// The whole reply, with its one text for the model replaced by `TEXT` if it holds `expected`.
#[track_caller]
fn shape(output: Output, expected: &str) -> Value {
    let mut reply = output.has(expected).json();
    for pointer in [
        "/hookSpecificOutput/additionalContext",
        "/additional_context",
        "/reason",
        "/followup_message",
    ] {
        if let Some(text) = reply.pointer_mut(pointer) {
            *text = json!("TEXT");
        }
    }
    reply
}

#[test]
fn claude_and_codex_get_context_or_nothing() {
    let read = json!({
        "tool_name": "Bash",
        "tool_input": {"command": format!("cat {BILLING}")},
        "tool_response": "x",
    });
    let events = [
        ("SessionStart", json!({"source": "startup"}), None),
        ("UserPromptSubmit", json!({"prompt": QUESTION}), Some(NOTE)),
        ("PreToolUse", read.clone(), None),
        ("PostToolUse", read, Some(NOTE)),
        (
            "SubagentStart",
            json!({"agent_id": "a"}),
            Some("coldstart find"),
        ),
        ("SubagentStop", json!({"agent_id": "a"}), None),
        ("Stop", json!({"stop_hook_active": false}), None),
        ("SessionEnd", json!({"reason": "other"}), None),
        ("NotYetInvented", json!({}), None),
    ];
    for client in ["claude", "codex"] {
        let world = wired_shop(&format!("init --client {client}"));
        for (event, fields, expected) in events.clone() {
            let output = fire(
                &world,
                client,
                &payload(&world, client, event, &format!("{client}{event}"), fields),
            );
            let context = json!({
                "hookSpecificOutput": {"hookEventName": event, "additionalContext": "TEXT"},
            });
            match expected {
                Some(text) => assert_eq!(shape(output, text), context),
                None => assert_silent(output),
            }
        }
    }
}

#[test]
fn cursor_gets_replies_of_its_own_form() {
    let world = wired_shop("init --client cursor");
    let send = |event: &str, fields| {
        fire(
            &world,
            "cursor",
            &payload(&world, "cursor", event, event, fields),
        )
    };
    let reply = send(
        "beforeSubmitPrompt",
        json!({"prompt": QUESTION, "attachments": []}),
    );
    assert_eq!(
        shape(reply, NOTE),
        json!({"continue": true, "additional_context": "TEXT"})
    );
    let shell = json!({"tool_name": "Shell", "tool_input": {"command": format!("cat {BILLING}")},
        "tool_output": r#"{"output":"x","exitCode":0}"#});
    assert_eq!(
        shape(send("postToolUse", shell), NOTE),
        json!({"additional_context": "TEXT"})
    );
    for event in [
        "sessionStart",
        "preToolUse",
        "preCompact",
        "subagentStop",
        "stop",
        "sessionEnd",
    ] {
        assert_silent(send(event, json!({"status": "completed", "loop_count": 0})));
    }
}

#[test]
fn a_request_at_the_end_of_a_turn_takes_each_clients_form() {
    let world = wired_shop(INIT_ALL);
    world.write(".coldstart/config.toml", "capture.at_stop = true\n");
    let edit = json!({"tool_name": "Write", "tool_input": {"file_path": world.path(ORDERS)}});
    let patch = format!("*** Begin Patch\n*** Update File: {ORDERS}\n*** End Patch\n");
    let patch = json!({"tool_name": "apply_patch", "tool_input": {"command": patch}});
    let block = json!({"decision": "block", "reason": "TEXT"});
    let turns = [
        ("claude", ["PostToolUse", "Stop"], &edit, &block),
        ("codex", ["PostToolUse", "Stop"], &patch, &block),
        (
            "cursor",
            ["postToolUse", "stop"],
            &edit,
            &json!({"followup_message": "TEXT"}),
        ),
    ];
    world.append(ORDERS, "\n\ndef cancel():\n    pass\n");
    for (client, [tool_used, stop], call, expected) in turns {
        fire(
            &world,
            client,
            &payload(&world, client, tool_used, client, call.clone()),
        );
        let reply = fire(
            &world,
            client,
            &payload(&world, client, stop, client, json!({})),
        );
        assert_eq!(shape(reply, ORDERS), *expected);
    }
}

#[test]
fn cursor_may_send_backslashes_and_an_empty_directory() {
    let world = wired_shop("init --client cursor");
    let backslashed = |path: &str| world.path(path).display().to_string().replace('/', "\\");
    for (session, file) in [
        ("absolute", backslashed(BILLING)),
        ("relative", r"src\billing.py".to_owned()),
    ] {
        let read = json!({"cwd": "", "workspace_roots": [backslashed("")], "tool_name": "Read",
            "tool_input": {"file_path": file}, "tool_output": "{}"});
        fire(
            &world.home(),
            "cursor",
            &payload(&world, "cursor", "postToolUse", session, read),
        )
        .has(NOTE);
    }
}

#[test]
fn byte_order_marks_are_skipped() {
    let world = wired_shop("init --client cursor");
    for marks in 0..=2 {
        let sent = question(&world, "cursor", &marks.to_string());
        world
            .pipe(
                "hook cursor",
                format!("{}{sent}\r\n", "\u{feff}".repeat(marks)),
            )
            .ok()
            .has(NOTE);
    }
}

#[test]
fn cursor_is_answered_once_although_it_runs_claudes_hooks_too() {
    let world = wired_shop("init --client claude");
    let reply = fire(&world, "claude", &question(&world, "cursor", "alone"));
    assert_eq!(
        shape(reply, NOTE),
        json!({"continue": true, "additional_context": "TEXT"})
    );

    world.run("init --client cursor").ok();
    assert_silent(fire(&world, "claude", &question(&world, "cursor", "both")));
    fire(&world, "cursor", &question(&world, "cursor", "both")).has(NOTE);
}

#[test]
fn copilot_is_known_by_its_variables() {
    let world = wired_shop("init --client claude");
    let from_copilot = |sent: Value| {
        let mut hook = world.command(crate::world::BINARY);
        Output::of(
            hook.args(["hook", "claude"]).env("COPILOT_CLI", "1"),
            sent.to_string(),
        )
    };
    assert!(from_copilot(question(&world, "claude", "s")).json()["additionalContext"].is_string());
    let started_from_its_shell = json!({"transcript_path": world.path("../one.jsonl")});
    from_copilot(merged(
        question(&world, "claude", "one"),
        started_from_its_shell,
    ))
    .has(r#"{"hookSpecificOutput":"#)
    .has(NOTE);
}

#[test]
fn a_new_key_in_a_payload_changes_nothing() {
    for client in ["claude", "codex", "cursor"] {
        let world = wired_shop(&format!("init --client {client}"));
        let new_keys = json!({
            "timestamp": "2026-01-01T00:00:00Z",
            "cursor_version": "1",
            "later": {"a": [1]},
        });
        let plain = fire(&world, client, &question(&world, client, "one")).has(NOTE);
        assert_eq!(
            fire(
                &world,
                client,
                &merged(question(&world, client, "two"), new_keys)
            )
            .stdout,
            plain.stdout
        );
    }
}

#[test]
fn doctor_shows_a_payload_that_went_unanswered_without_its_values() {
    let world = wired_shop("init --client claude");
    assert_silent(fire(
        &world,
        "claude",
        &json!({"sessionId": "s", "prompt": QUESTION}),
    ));
    world
        .run("doctor")
        .exits(1)
        .has("no form that this release knows (no event name; keys: sessionId, prompt)");
    assert_eq!(world.files_holding(QUESTION), [""; 0]);
    fire(&world, "claude", &question(&world, "claude", "s")).has(NOTE);
    assert_silent(fire(
        &world,
        "claude",
        &payload(&world, "claude", "PromptSent", "s", json!({})),
    ));
    world
        .run("doctor")
        .ok()
        .has("this release does not know the event (PromptSent;");
}

#[test]
fn hooks_answer_from_a_subdirectory_and_a_worktree() {
    let world = wired_shop("init --client claude");
    world.git(&["worktree", "add", "-q", "../tree"]);
    for (session, place) in [("below", world.at("src")), ("beside", world.at("../tree"))] {
        fire(&place, "claude", &question(&place, "claude", session)).has(NOTE);
    }
}

#[test]
fn unknown_arguments_never_fail() {
    let world = wired_shop("init --client claude");
    let sent = payload(&world, "claude", "Stop", "s", json!({})).to_string();
    for line in [
        "hook",
        "hook other",
        "hook gemini",
        "hook --later",
        "hook claude --later",
        "hook claude stop now",
    ] {
        assert_silent(world.pipe(line, &sent));
    }
}

#[test]
fn unusable_input_is_met_with_silence_and_shown_by_doctor() {
    let inputs = [
        ("", "no whole JSON"),
        (r#"{"cwd": "/a", "pro"#, "no whole JSON"),
        (r#"{"hook_event_name": "Stop"}"#, "client's payload"),
    ];
    for (input, cause) in inputs {
        let world = wired_shop("init --client claude");
        assert_silent(world.pipe("hook claude", input));
        world.run("doctor").exits(1).has("last error").has(cause);
    }
}

#[test]
fn input_that_is_never_closed_is_not_waited_for() {
    let world = wired_shop("init --client claude");
    let with_open_input = |text: &str| {
        let mut child = world
            .command(BINARY)
            .args(["hook", "claude"])
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(text.as_bytes()).unwrap();
        Output::wait_for(child)
    };
    with_open_input(&question(&world, "claude", "s").to_string())
        .ok()
        .has(NOTE);
    assert_silent(with_open_input("{"));
    world.run("doctor").exits(1).has("no whole JSON");
}

#[test]
fn a_corrupt_or_locked_index_does_not_stop_recall() {
    let world = wired_shop("init --client claude");
    let cache = world.at(".coldstart/cache");
    for file in cache
        .snapshot()
        .keys()
        .filter(|it| cache.path(it).is_file())
    {
        cache.write(file, "junk");
    }
    fire(&world, "claude", &question(&world, "claude", "corrupt")).has(NOTE);
    let lock = File::open(world.path(".coldstart/cache/index.lock")).unwrap();
    lock.lock().unwrap();
    fire(&world, "claude", &question(&world, "claude", "locked")).has(NOTE);
}

#[test]
fn a_held_session_lock_is_given_up_on_and_shown_by_doctor() {
    let world = wired_shop("init --client claude");
    fire(
        &world,
        "claude",
        &payload(&world, "claude", "SessionStart", "s", json!({})),
    );
    let is_lock = |name: &String| name.contains("sessions") && name.ends_with(".lock");
    let lock =
        File::open(world.path(&world.snapshot().into_keys().find(is_lock).unwrap())).unwrap();
    lock.lock().unwrap();
    fire(&world, "claude", &question(&world, "claude", "s")).has(NOTE);
    world.run("doctor").exits(1).has("last error");
}

#[test]
fn cursor_may_send_null_for_a_field() {
    let world = wired_shop("init --client cursor");
    fire(
        &world,
        "cursor",
        &merged(question(&world, "cursor", "s"), json!({"loop_count": null})),
    )
    .has(NOTE);
}
