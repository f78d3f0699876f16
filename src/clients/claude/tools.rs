//! What Claude Code's tools do. Hook payloads and the transcript name them alike.

use serde::Deserialize;
use serde_json::Value;

use crate::session::{Access, Action, Output, ShellDir, Touch};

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
}

pub fn action(tool: &str, input: ToolInput, dir: ShellDir) -> Option<Action> {
    let access = match tool {
        "Bash" => {
            return Some(Action::Shell {
                command: input.command.as_str()?.to_owned(),
                dir,
            });
        }
        "Grep" | "Glob" => return Some(Action::Search),
        "mcp__coldstart__find" => return Some(Action::Find(input.query.as_str()?.to_owned())),
        "Read" => Access::read_from(input.offset.as_u64(), input.limit.as_u64()),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Access::Edit,
        _ => return None,
    };
    Some(Action::Files(vec![Touch {
        path: input.file_path.as_str()?.into(),
        access,
    }]))
}

pub fn output(response: &Value) -> Output {
    if response["stderr"].as_str().map(Output::of) == Some(Output::ReportsFailure) {
        return Output::ReportsFailure;
    }
    if let Some(printed) = response["stdout"].as_str() {
        return Output::of(printed);
    }
    let has_no_content = response["content"].as_str().is_none_or(str::is_empty);
    if response["numFiles"] == 0 && has_no_content {
        Output::Empty
    } else {
        Output::Other
    }
}
