//! Reads Codex's rollout. Completed items hold each command as it really ran; what the model wrote
//! may be a script, and a subagent's rollout repeats its parent's, so only plain calls are read
//! from that.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::clients::mentions;
use crate::repo::native_path;
use crate::session::{Access, Action, Call, Logged, Outcome, Output, ShellDir, Touch};

#[derive(Deserialize)]
struct Line {
    r#type: String,
    /// Absent in the rollouts of releases that wrote no completed items.
    ordinal: Option<IgnoredAny>,
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    r#type: String,
    item: Option<Item>,
    call_id: String,
    name: String,
    arguments: String,
    input: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    r#type: String,
    id: String,
    command: Vec<String>,
    cwd: String,
    status: String,
    exit_code: Option<i64>,
    changes: BTreeMap<PathBuf, Change>,
}

#[derive(Deserialize)]
struct Change {
    r#type: String,
    move_path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Arguments {
    cmd: String,
    workdir: Option<PathBuf>,
}

pub fn read_line(bytes: &[u8]) -> Option<Logged> {
    if !mentions(
        bytes,
        &["\"CommandExecution\"", "\"FileChange\"", "\"call_id\""],
    ) {
        return None;
    }
    let Line {
        r#type,
        ordinal,
        payload,
    } = serde_json::from_slice(bytes).ok()?;
    match (r#type.as_str(), payload.r#type.as_str()) {
        ("event_msg", "item_completed") => completed(payload.item?).map(Logged::Whole),
        ("response_item", _) if ordinal.is_none() => plain_call(payload),
        _ => None,
    }
}

fn completed(mut item: Item) -> Option<Call> {
    let (action, outcome) = match (item.r#type.as_str(), item.exit_code) {
        ("CommandExecution", code) => {
            let outcome = match code {
                Some(0) => Outcome::Succeeded,
                _ if item.status == "declined" => Outcome::NeverRan,
                _ => Outcome::Failed,
            };
            (
                Action::Shell {
                    command: item.command.pop()?,
                    dir: ShellDir::StartedIn(native_path(&item.cwd)),
                },
                outcome,
            )
        }
        ("FileChange", _) if item.status == "completed" => {
            let kept = item
                .changes
                .into_iter()
                .filter(|(_, change)| change.r#type != "delete");
            let touches = kept.map(|(path, change)| Touch {
                path: change.move_path.unwrap_or(path),
                access: Access::Edit,
            });
            (Action::Files(touches.collect()), Outcome::Succeeded)
        }
        _ => return None,
    };
    Some(Call {
        id: Some(item.id),
        action,
        outcome,
        output: Output::Other,
    })
}

fn plain_call(payload: Payload) -> Option<Logged> {
    let action = match (payload.r#type.as_str(), payload.name.as_str()) {
        ("function_call_output" | "custom_tool_call_output", _) => {
            return Some(Logged::Ended {
                id: payload.call_id,
                outcome: Outcome::Unknown,
            });
        }
        ("custom_tool_call", "apply_patch") => Action::patch(&payload.input),
        ("function_call", _) => {
            let Arguments { cmd, workdir } = serde_json::from_str(&payload.arguments).ok()?;
            Action::Shell {
                command: cmd,
                dir: ShellDir::StartedIn(workdir.unwrap_or_default()),
            }
        }
        _ => return None,
    };
    Some(Logged::Begun {
        id: payload.call_id,
        action,
    })
}
