//! What Cursor's tools do. Its hooks and its transcript use different names for tools and for their
//! inputs.

use std::path::Path;

use serde_json::Value;

use crate::clients::first_text;
use crate::repo::native_path;
use crate::session::{Access, Action, Output, ShellDir, ToolCall, ToolOutcome};

/// It gets no id, since the transcript has none to match it with.
pub fn call(tool: &str, input: &Value, output: &Value, cwd: &Path) -> Option<ToolCall> {
    let result: Value = output
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or_else(|| output.clone());
    let outcome = match (result["exitCode"].as_i64(), tool) {
        (None, "Shell") => ToolOutcome::Unknown,
        (Some(0) | None, _) => ToolOutcome::Succeeded,
        (Some(_), _) => ToolOutcome::Failed,
    };
    let output = result["output"]
        .as_str()
        .or(result["stdout"].as_str())
        .or(result.as_str())
        .map(Output::of)
        .unwrap_or_default();
    Some(ToolCall {
        id: None,
        action: action(tool, input, cwd)?,
        outcome,
        output,
    })
}

pub fn action(tool: &str, input: &Value, cwd: &Path) -> Option<Action> {
    let access = match tool {
        "Shell" => {
            let dir = first_text(input, &["working_directory", "cwd"])
                .map_or(cwd.to_owned(), |folder| cwd.join(native_path(folder)));
            let command = first_text(input, &["command"])?;
            return Some(Action::shell(command, ShellDir::StartedIn(dir)));
        }
        "ApplyPatch" => return Some(Action::patch(input.as_str()?)),
        "Grep" | "Glob" => {
            let pattern = first_text(input, &["pattern", "glob_pattern"]).unwrap_or_default();
            return Some(Action::Search(pattern.to_owned()));
        }
        "MCP:find" => return Some(Action::Find(first_text(input, &["query"])?.to_owned())),
        "Read" | "ReadFile" => Access::read_from(input["offset"].as_u64(), input["limit"].as_u64()),
        "Write" | "Edit" | "MultiEdit" | "StrReplace" | "SearchReplace" => Access::Edit,
        _ => return None,
    };
    let path = native_path(first_text(input, &["file_path", "path"])?);
    Some(Action::file(path, access))
}
