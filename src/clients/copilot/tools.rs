//! What Copilot's tools do. The command line gives them Claude Code's names with inputs of its own,
//! and the editor has other names.

use std::path::Path;

use serde_json::Value;

use crate::clients::{first_text, items_of};
use crate::repo::native_path;
use crate::session::shell::Dialect;
use crate::session::{Access, Action, Output, ShellDir, ToolCall, ToolOutcome, Touch};

const PATH_KEYS: [&str; 2] = ["path", "filePath"];

pub fn call(payload: &Value, cwd: &Path) -> Option<ToolCall> {
    let action = action(payload["tool_name"].as_str()?, &payload["tool_input"], cwd)?;
    let result = payload["tool_result"]["text_result_for_llm"].as_str();
    let text = result.or(payload["tool_response"].as_str());
    let (outcome, printed) = match (&action, result) {
        _ if payload["hook_event_name"] == "PostToolUseFailure" => (ToolOutcome::NeverRan, None),
        // It counts as a success, though nothing is shown.
        (Action::Files(_), Some(result)) if result.starts_with("File too large to read") => {
            (ToolOutcome::NeverRan, None)
        }
        (Action::Shell { .. }, Some(result)) => shell_result(result),
        (Action::Shell { .. }, None) if payload["tool_input"]["isBackground"] == true => {
            (ToolOutcome::Started, None)
        }
        (Action::Shell { .. }, None) => (ToolOutcome::Unknown, text),
        _ => (ToolOutcome::Succeeded, text),
    };
    Some(ToolCall {
        id: None,
        action,
        outcome,
        output: printed.map(Output::of).unwrap_or_default(),
    })
}

fn action(tool: &str, input: &Value, cwd: &Path) -> Option<Action> {
    let dir = ShellDir::StartedIn(cwd.to_owned());
    let access = match tool {
        "Bash" | "run_in_terminal" => return Some(Action::shell(input["command"].as_str()?, dir)),
        "PowerShell" | "powershell" => {
            let command = input["command"].as_str()?.to_owned();
            let dialect = Dialect::PowerShell;
            return Some(Action::Shell {
                command,
                dir,
                dialect,
            });
        }
        "Grep" | "Glob" | "grep_search" | "file_search" => {
            let pattern = first_text(input, &["pattern", "query"]).unwrap_or_default();
            return Some(Action::Search(pattern.to_owned()));
        }
        "coldstart-find" | "mcp_coldstart_find" => {
            return Some(Action::Find(input["query"].as_str()?.to_owned()));
        }
        "Edit" if input.is_string() => return Some(Action::patch(input.as_str()?)),
        "apply_patch" => return Some(Action::patch(input.as_str().or(input["input"].as_str())?)),
        "multi_replace_string_in_file" => {
            let edits = items_of(&input["replacements"]).iter();
            return Some(Action::Files(edits.filter_map(edit_of).collect()));
        }
        // An end of -1 is that of the file.
        "Read" => Access::read_between(
            input["view_range"][0].as_u64(),
            input["view_range"][1].as_u64(),
        ),
        "read_file" => Access::read_between(input["startLine"].as_u64(), input["endLine"].as_u64()),
        "Edit"
        | "Write"
        | "create_file"
        | "replace_string_in_file"
        | "insert_edit_into_file"
        | "edit_notebook_file" => Access::Edit,
        _ => return None,
    };
    Some(Action::file(
        native_path(first_text(input, &PATH_KEYS)?),
        access,
    ))
}

fn edit_of(replacement: &Value) -> Option<Touch> {
    Some(Touch {
        path: native_path(first_text(replacement, &PATH_KEYS)?),
        access: Access::Edit,
    })
}

/// Its last line is `<shellId: 0 completed with exit code 1>`, unless the command is still running.
fn shell_result(result: &str) -> (ToolOutcome, Option<&str>) {
    let result = result.trim_end();
    let (printed, last_line) = result.rsplit_once('\n').unwrap_or(("", result));
    match last_line.rsplit_once("exit code ") {
        Some((_, "0>")) => (ToolOutcome::Succeeded, Some(printed)),
        Some(_) => (ToolOutcome::Failed, Some(printed)),
        None => (ToolOutcome::Started, None),
    }
}
