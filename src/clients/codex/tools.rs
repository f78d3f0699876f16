//! What Codex's tools do, as its hook payloads tell it.

use serde_json::Value;

use crate::clients::nested_hooks::Payload;
use crate::session::{Action, Output, ShellDir, ToolCall, ToolOutcome};

/// `raw` is the payload as it came, with the fields that differ from tool to tool.
pub fn call(payload: &Payload, raw: &Value) -> Option<ToolCall> {
    let input = &raw["tool_input"];
    let mut id = payload.tool_use_id.as_deref();
    let mut outcome = ToolOutcome::Succeeded;
    let action = match payload.tool_name.as_str() {
        "Bash" => {
            // The event fires for failures too and has no exit code; the transcript has it.
            outcome = ToolOutcome::Unknown;
            let dir = ShellDir::StartedIn(payload.cwd.clone());
            Action::shell(input["command"].as_str()?, dir)
        }
        "apply_patch" => {
            // A patch that is applied through the shell is logged under the id of the shell call.
            id = raw["parent_tool_use_id"].as_str().or(id);
            Action::patch(input["command"].as_str()?)
        }
        "mcp__coldstart__find" => Action::Find(input["query"].as_str()?.to_owned()),
        _ => return None,
    };
    let response = raw["tool_response"].as_str();
    Some(ToolCall {
        id: id.map(str::to_owned),
        action,
        outcome,
        output: response.map(Output::of).unwrap_or_default(),
    })
}
