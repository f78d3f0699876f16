//! Reads Claude Code's transcript. Lines are chosen by their top-level type, because others repeat
//! whole messages.

use std::path::PathBuf;

use serde::Deserialize;

use super::tools;
use crate::clients::mentions;
use crate::session::{Access, Action, Logged, Output, ShellDir, ToolCall, ToolOutcome, Touch};

#[derive(Deserialize)]
struct TranscriptLine {
    r#type: String,
    uuid: Option<String>,
    cwd: Option<PathBuf>,
    message: Option<TranscriptMessage>,
    attachment: Option<Attachment>,
}

#[derive(Deserialize)]
struct TranscriptMessage {
    content: Vec<ContentBlock>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContentBlock {
    r#type: String,
    id: String,
    name: String,
    input: tools::ToolInput,
    tool_use_id: String,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
struct Attachment {
    r#type: String,
    filename: Option<PathBuf>,
}

pub fn read_line(bytes: &[u8]) -> Vec<Logged> {
    if !mentions(bytes, &["\"tool_use", "\"filename\""]) {
        return Vec::new();
    }
    let Ok(line) = serde_json::from_slice::<TranscriptLine>(bytes) else {
        return Vec::new();
    };
    // An `@path` in a prompt reads the file with no tool call.
    if line.r#type == "attachment"
        && let Some(attachment) = line.attachment
        && attachment.r#type == "file"
        && let Some(path) = attachment.filename
    {
        return vec![attached_file(line.uuid, path)];
    }
    let Some(message) = line.message else {
        return Vec::new();
    };
    let dir = ShellDir::StartedIn(line.cwd.unwrap_or_default());
    let mut logged = Vec::new();
    for block in message.content {
        match (line.r#type.as_str(), block.r#type.as_str()) {
            ("assistant", "tool_use") => {
                if let Some(action) = tools::action(&block.name, block.input, dir.clone()) {
                    logged.push(Logged::Begun {
                        id: block.id,
                        action,
                    });
                }
            }
            ("user", "tool_result") => logged.push(Logged::Ended {
                outcome: outcome(&block, bytes),
                id: block.tool_use_id,
            }),
            _ => {}
        }
    }
    logged
}

fn attached_file(id: Option<String>, path: PathBuf) -> Logged {
    let touch = Touch {
        path,
        access: Access::Read(None),
    };
    Logged::Whole(ToolCall {
        id,
        action: Action::Files(vec![touch]),
        outcome: ToolOutcome::Succeeded,
        output: Output::default(),
    })
}

fn outcome(result: &ContentBlock, line: &[u8]) -> ToolOutcome {
    if result.is_error != Some(true) {
        ToolOutcome::Succeeded
    } else if mentions(line, &["\"Exit code "]) {
        ToolOutcome::Failed
    } else {
        ToolOutcome::NeverRan
    }
}
