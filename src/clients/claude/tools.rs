//! What Claude Code's tools do. Hook payloads and the transcript name them alike.

use serde::Deserialize;
use serde_json::Value;

use crate::repo::native_path;
use crate::session::shell::Dialect;
use crate::session::{Access, Action, Output, ShellDir, ToolOutcome};

/// Loosely typed, because other tools use these names for other things. File contents are never
/// copied.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolInput {
    #[serde(alias = "notebook_path")]
    file_path: Value,
    offset: Value,
    limit: Value,
    command: Value,
    query: Value,
    pattern: Value,
}

pub fn action(tool: &str, input: ToolInput, dir: ShellDir) -> Option<Action> {
    let access = match tool {
        "Bash" | "PowerShell" => {
            let command = input.command.as_str()?.to_owned();
            let dialect = if tool == "Bash" {
                Dialect::Posix
            } else {
                Dialect::PowerShell
            };
            return Some(Action::Shell {
                command,
                dir,
                dialect,
            });
        }
        "Grep" | "Glob" => {
            let pattern = input.pattern.as_str().unwrap_or_default();
            return Some(Action::Search(pattern.to_owned()));
        }
        "mcp__coldstart__find" => return Some(Action::Find(input.query.as_str()?.to_owned())),
        "Read" => Access::read_from(input.offset.as_u64(), input.limit.as_u64()),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Access::Edit,
        _ => return None,
    };
    Some(Action::file(native_path(input.file_path.as_str()?), access))
}

fn output(response: &Value) -> Output {
    if let Some(printed) = response["stdout"].as_str() {
        let complaints = response["stderr"].as_str().unwrap_or_default();
        return Output::of(&[printed, complaints].join("\n"));
    }
    let has_no_content = response["content"].as_str().is_none_or(str::is_empty);
    if response["numFiles"] == 0 && has_no_content {
        Output::of("")
    } else {
        Output::default()
    }
}

/// How the call of a hook's payload ended, and what it printed.
pub fn result(payload: &Value) -> (ToolOutcome, Output) {
    let response = &payload["tool_response"];
    if payload["hook_event_name"] == "PostToolUseFailure" {
        let error = payload["error"].as_str().unwrap_or_default();
        let is_shell = payload["tool_name"] == "Bash" || payload["tool_name"] == "PowerShell";
        let has_run = is_shell && payload["is_interrupt"] != true;
        let outcome = if has_run {
            ToolOutcome::Failed
        } else {
            ToolOutcome::NeverRan
        };
        return (outcome, Output::of(error));
    }
    // A command that takes too long is moved there unasked.
    if payload["tool_input"]["run_in_background"] == true
        || response["backgroundTaskId"].is_string()
    {
        return (ToolOutcome::Started, Output::default());
    }
    (ToolOutcome::Succeeded, output(response))
}
