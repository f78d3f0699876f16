//! The recordings of real clients in `transcripts/` replay to exactly the files that were read and
//! edited.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::agent::{Counts, hook_named, note_on, work_by_agent};
use crate::world::World;

const RECORDED_ROOT: &str = "/home/dev/project";
/// The last two were missing in the recordings. Here they exist, so that only the failure can rule
/// their reads out.
const MODULES: &str =
    "auth billing cache db email flags graph http_util index jobs new missing nope";

fn recordings(client: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("transcripts")
        .join(client)
}

fn project(client: &str) -> World {
    let world = World::new();
    world.write("README.md", "# Project\n");
    for name in MODULES.split(' ') {
        world.write(
            &format!("src/{name}.py"),
            format!("def {name}_1():\n    return 1\n"),
        );
    }
    world
        .run(&format!("init --client {client} --experience cli"))
        .ok();
    world.put(note_on("src/auth.py", "Tokens last an hour."));
    world.commit();
    world
}

/// As if it had been recorded in this world.
fn read_recording(world: &World, file: PathBuf) -> String {
    let root = json!(world.path("").components().collect::<PathBuf>()).to_string();
    let recorded = fs::read_to_string(file).unwrap();
    recorded.replace(RECORDED_ROOT, root.trim_matches('"'))
}

fn replay(client: &str, folder: &Path, has_tool_events: bool) {
    let world = project(client);
    for line in read_recording(&world, folder.join("hooks.jsonl")).lines() {
        let mut call: Value = serde_json::from_str(line).unwrap();
        let mut payload = call["payload"].take();
        // Copilot does not name the start of a subagent.
        let event = payload["hook_event_name"]
            .as_str()
            .unwrap_or("SubagentStart")
            .to_owned();
        if event.contains("Tool") && !has_tool_events {
            continue;
        }
        for key in ["transcript_path", "agent_transcript_path"] {
            let Some(name) = payload[key]
                .as_str()
                .and_then(|path| path.rsplit('/').next())
            else {
                continue;
            };
            if let Some(lines) = call["lines_on_disk"][key].as_u64() {
                let whole = read_recording(&world, folder.join("transcripts").join(name));
                world.home().write(
                    name,
                    whole
                        .split_inclusive('\n')
                        .take(lines as usize)
                        .collect::<String>(),
                );
            }
            payload[key] = json!(world.home().path(name));
        }
        let reply = hook_named(&world, client, &payload.to_string());
        assert!(
            reply.get("decision").is_none() && (reply.is_null() || !event.ends_with("Stop")),
            "{event}: {reply}"
        );
    }
    let expected: Value =
        serde_json::from_str(&read_recording(&world, folder.join("expected.json"))).unwrap();
    let agents = expected["agents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| has_tool_events || it["ephemeral"] != true);
    let work = work_by_agent(&world);
    let expected = agents
        .map(|agent| (key_of(agent, &work), counts(agent)))
        .collect();
    assert_eq!(
        work,
        expected,
        "{}, tool events: {has_tool_events}",
        folder.display()
    );
}

/// A subagent that the client gave no id has the one that we made up.
fn key_of(agent: &Value, work: &BTreeMap<String, Counts>) -> String {
    if agent["agent"] != "*" {
        return json!([agent["session"], agent["agent"]]).to_string();
    }
    let opening = format!("[{},\"", agent["session"]);
    let subagent = work.keys().find(|key| key.starts_with(&opening));
    subagent.expect("a subagent").clone()
}

fn counts(agent: &Value) -> Counts {
    let paths = ["read", "edited"]
        .into_iter()
        .flat_map(|verb| agent[verb].as_object().unwrap().keys());
    let mut counts = Counts::new();
    for path in paths {
        let reads = agent["read"][path].as_u64().unwrap_or_default();
        let edits = agent["edited"][path].as_u64().unwrap_or_default();
        counts.insert(path.clone(), (reads, edits));
    }
    counts
}

fn replay_all(client: &str, has_tool_events: bool) {
    let folders: Vec<PathBuf> = fs::read_dir(recordings(client))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!folders.is_empty());
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        replay(client, folder, has_tool_events);
    }
}

#[test]
fn claude_code_with_every_event() {
    replay_all("claude", true);
}

#[test]
fn claude_code_from_its_transcripts_alone() {
    replay_all("claude", false);
}

#[test]
fn codex_with_every_event() {
    replay_all("codex", true);
}

#[test]
fn codex_from_its_transcripts_alone() {
    replay_all("codex", false);
}

#[test]
fn gemini_cli() {
    replay_all("gemini", true);
}

#[test]
fn copilot_cli() {
    replay_all("copilot", true);
}

#[test]
fn opencode() {
    replay_all("opencode", true);
}
