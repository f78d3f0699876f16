//! Reads Codex's rollout. Completed items hold each command as it really ran; what the model wrote
//! may be a script, and a subagent's rollout repeats its parent's, so only plain calls are read
//! from that.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::clients::mentions;
use crate::repo::native_path;
use crate::session::{Access, Action, Logged, Output, ShellDir, ToolCall, ToolOutcome, Touch};

#[derive(Deserialize)]
struct RolloutLine {
    r#type: String,
    /// Absent in the rollouts of releases that wrote no completed items.
    ordinal: Option<IgnoredAny>,
    payload: RolloutPayload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RolloutPayload {
    r#type: String,
    item: Option<CompletedItem>,
    call_id: String,
    name: String,
    arguments: String,
    input: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CompletedItem {
    r#type: String,
    id: String,
    command: Vec<String>,
    cwd: String,
    status: String,
    exit_code: Option<i64>,
    changes: BTreeMap<PathBuf, PatchedFile>,
}

#[derive(Deserialize)]
struct PatchedFile {
    r#type: String,
    move_path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct ShellArguments {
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
    let RolloutLine {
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

fn completed(item: CompletedItem) -> Option<ToolCall> {
    let mut outcome = ToolOutcome::Succeeded;
    let action = match item.r#type.as_str() {
        "CommandExecution" => {
            outcome = command_outcome(&item);
            Action::shell(
                item.command.last()?,
                ShellDir::StartedIn(native_path(&item.cwd)),
            )
        }
        "FileChange" if item.status == "completed" => Action::Files(edited_files(item.changes)),
        _ => return None,
    };
    Some(ToolCall {
        id: Some(item.id),
        action,
        outcome,
        output: Output::default(),
    })
}

fn command_outcome(item: &CompletedItem) -> ToolOutcome {
    if item.exit_code == Some(0) {
        ToolOutcome::Succeeded
    } else if item.status == "declined" {
        ToolOutcome::NeverRan
    } else {
        ToolOutcome::Failed
    }
}

fn edited_files(changes: BTreeMap<PathBuf, PatchedFile>) -> Vec<Touch> {
    changes
        .into_iter()
        .filter(|(_, change)| change.r#type != "delete")
        .map(|(path, change)| Touch {
            path: change.move_path.unwrap_or(path),
            access: Access::Edit,
        })
        .collect()
}

fn plain_call(payload: RolloutPayload) -> Option<Logged> {
    let action = match (payload.r#type.as_str(), payload.name.as_str()) {
        ("function_call_output" | "custom_tool_call_output", _) => {
            return Some(Logged::Ended {
                id: payload.call_id,
                outcome: ToolOutcome::Unknown,
            });
        }
        ("custom_tool_call", "apply_patch") => Action::patch(&payload.input),
        ("function_call", _) => {
            let ShellArguments { cmd, workdir } = serde_json::from_str(&payload.arguments).ok()?;
            Action::shell(&cmd, ShellDir::StartedIn(workdir.unwrap_or_default()))
        }
        _ => return None,
    };
    Some(Logged::Begun {
        id: payload.call_id,
        action,
    })
}
