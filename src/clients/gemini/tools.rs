//! What Gemini CLI's tools do.

use serde_json::Value;

use crate::clients::nested_hooks::Payload;
use crate::repo::native_path;
use crate::session::{Access, Action, Output, ShellDir, ToolCall, ToolOutcome};

/// `None` also for a tool that failed, since no reply to that is passed on.
pub fn call(payload: &Payload, raw: &Value) -> Option<ToolCall> {
    let input = &raw["tool_input"];
    let response = &raw["tool_response"];
    if !response["error"].is_null() {
        return None;
    }
    let mut outcome = ToolOutcome::Succeeded;
    let mut output = Output::default();
    let file = input["file_path"].as_str().map(native_path);
    let action = match payload.tool_name.as_str() {
        "run_shell_command" => {
            (outcome, output) = shell_result(response["llmContent"].as_str().unwrap_or_default());
            if input["is_background"] == true {
                outcome = ToolOutcome::Started;
            }
            let dir = native_path(input["dir_path"].as_str().unwrap_or_default());
            Action::shell(input["command"].as_str()?, ShellDir::StartedIn(dir))
        }
        "read_file" => {
            let lines =
                Access::read_between(input["start_line"].as_u64(), input["end_line"].as_u64());
            Action::file(file?, lines)
        }
        "replace" | "write_file" => Action::file(file?, Access::Edit),
        "grep_search" | "glob" => Action::Search(input["pattern"].as_str()?.to_owned()),
        "mcp_coldstart_find" => Action::Find(input["query"].as_str()?.to_owned()),
        _ => return None,
    };
    Some(ToolCall {
        id: None,
        action,
        outcome,
        output,
    })
}

/// What was printed follows `Output:`. Then come lines on the process, with an exit code unless it
/// is 0.
fn shell_result(content: &str) -> (ToolOutcome, Output) {
    let Some((_, rest)) = content.split_once("Output: ") else {
        return (ToolOutcome::Unknown, Output::default());
    };
    let mut lines: Vec<&str> = rest.lines().collect();
    let mut outcome = ToolOutcome::Succeeded;
    let closing = [
        "</untrusted_context>",
        "Process Group PGID: ",
        "Background PIDs: ",
    ];
    while let Some(last) = lines.last() {
        if last.starts_with("Exit Code: ") || last.starts_with("Signal: ") {
            outcome = ToolOutcome::Failed;
        } else if !closing.iter().any(|it| last.starts_with(it)) {
            break;
        }
        lines.pop();
    }
    if lines == ["(empty)"] {
        lines.clear();
    }
    (outcome, Output::of(&lines.join("\n")))
}
