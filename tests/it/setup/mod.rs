//! Setting clients up and taking them out again, and the two doors by which they reach us.

mod doctor;
mod edits;
mod global;
mod guide;
#[cfg(unix)]
mod hook_command;
mod hooks;
mod init;
mod mcp;
mod more_clients;
mod npm_tool;
mod powershell;
mod round_trip;
mod unwire;
mod worktrees;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::shop::{shop, single};
use crate::world::{Output, World};

const INIT_ALL: &str = "init --client claude,codex,cursor,other --experience mcp";
const INIT_SIX: &str = "init --client claude,codex,cursor,gemini,copilot,opencode --experience mcp";
const GUIDE: &str = "# coldstart: ";
const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const CLAUDE_PERSONAL: &str = ".claude/settings.local.json";
const CLAUDE_GUIDE: &str = ".claude/rules/coldstart.md";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CODEX_CONFIG: &str = ".codex/config.toml";
const CURSOR_HOOKS: &str = ".cursor/hooks.json";
const HOOK_FILES: [(&str, &str); 3] = [
    ("claude", CLAUDE_SETTINGS),
    ("codex", CODEX_HOOKS),
    ("cursor", CURSOR_HOOKS),
];

const NOTE: &str = "Converts to cents.";
/// A prompt that recalls the note.
const QUESTION: &str = "why does charge_card round";

/// The shop with one note, after an `init` command line.
fn wired_shop(init: &str) -> World {
    let world = shop();
    world.run(init).ok();
    world.put(single(NOTE));
    world
}

#[track_caller]
fn json_in(world: &World, path: &str) -> Value {
    serde_json::from_str(&world.read(path)).expect(path)
}

/// The snapshot without git's folder and ours.
fn project_files(world: &World) -> BTreeMap<String, String> {
    let mut files = world.snapshot();
    files.retain(|name, _| !name.starts_with(".git/") && !name.starts_with(".coldstart"));
    files
}

fn merged(mut object: Value, more: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    object
}

/// What `client` sends for an event. Each session is told a note only once.
fn payload(world: &World, client: &str, event: &str, session: &str, own_fields: Value) -> Value {
    let common = match client {
        "cursor" => {
            json!({"conversation_id": session, "generation_id": "g", "cursor_version": "3.9.16",
            "workspace_roots": [world.path("")]})
        }
        _ => json!({"session_id": session, "cwd": world.path("")}),
    };
    merged(
        merged(
            common,
            json!({"hook_event_name": event, "transcript_path": null}),
        ),
        own_fields,
    )
}

fn question(world: &World, client: &str, session: &str) -> Value {
    let event = if client == "cursor" {
        "beforeSubmitPrompt"
    } else {
        "UserPromptSubmit"
    };
    payload(world, client, event, session, json!({"prompt": QUESTION}))
}

fn start(world: &World, client: &str, session: &str) -> Value {
    let event = if client == "cursor" {
        "sessionStart"
    } else {
        "SessionStart"
    };
    payload(world, client, event, session, json!({"source": "startup"}))
}

/// The report of a tool call, in the form of Claude Code's.
fn used(world: &World, session: &str, tool: &str, input: Value) -> Value {
    let call = json!({"tool_name": tool, "tool_input": input});
    payload(world, "claude", "PostToolUse", session, call)
}

/// Runs a hook, which must always succeed and never complain.
#[track_caller]
fn fire(world: &World, client: &str, payload: &Value) -> Output {
    let output = world
        .pipe(&format!("hook {client}"), payload.to_string())
        .ok();
    assert_eq!(output.stderr, "");
    output
}

#[track_caller]
fn assert_silent(output: Output) {
    assert!(
        output.code == 0 && output.stdout.is_empty() && output.stderr.is_empty(),
        "{output}"
    );
}
