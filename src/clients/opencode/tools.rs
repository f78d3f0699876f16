//! What OpenCode's tools do. One that fails has no event.

use serde_json::Value;

use crate::repo::native_path;
use crate::session::{Access, Action, Output, ShellDir, ToolCall, ToolOutcome};

pub fn call(tool: &str, payload: &Value) -> Option<ToolCall> {
    let input = &payload["tool_input"];
    let response = &payload["tool_response"];
    let file = input["filePath"].as_str().map(native_path);
    let mut outcome = ToolOutcome::Succeeded;
    let action = match tool {
        "bash" => {
            outcome = match response["exit"].as_i64() {
                Some(0) => ToolOutcome::Succeeded,
                Some(_) => ToolOutcome::Failed,
                None => ToolOutcome::Unknown,
            };
            let dir = native_path(input["workdir"].as_str().unwrap_or_default());
            Action::shell(input["command"].as_str()?, ShellDir::StartedIn(dir))
        }
        "read" => {
            let lines = Access::read_from(input["offset"].as_u64(), input["limit"].as_u64());
            Action::file(file?, lines)
        }
        "edit" | "multiedit" | "write" => Action::file(file?, Access::Edit),
        "apply_patch" => Action::patch(input["patchText"].as_str()?),
        "grep" | "glob" => Action::Search(input["pattern"].as_str()?.to_owned()),
        "coldstart_find" => Action::Find(input["query"].as_str()?.to_owned()),
        _ => return None,
    };
    let output = response["output"].as_str().map(Output::of);
    Some(ToolCall {
        id: None,
        action,
        outcome,
        output: output.unwrap_or_default(),
    })
}
