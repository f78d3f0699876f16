//! Reads Claude Code's transcript. Lines are chosen by their top-level type, because others repeat
//! whole messages.

use std::path::PathBuf;

use serde::Deserialize;

use super::tools;
use crate::clients::mentions;
use crate::session::{Access, Action, Call, Logged, Outcome, Output, ShellDir, Touch};

#[derive(Deserialize)]
struct Line {
    r#type: String,
    uuid: Option<String>,
    cwd: Option<PathBuf>,
    message: Option<Message>,
    attachment: Option<Attachment>,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    r#type: String,
    id: String,
    name: String,
    input: tools::Input,
    tool_use_id: String,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
struct Attachment {
    r#type: String,
    filename: Option<PathBuf>,
}

pub fn read_line(bytes: &[u8]) -> Vec<Logged> {
    let line = mentions(bytes, &["\"tool_use", "\"filename\""])
        .then(|| serde_json::from_slice::<Line>(bytes).ok());
    let Some(line) = line.flatten() else {
        return Vec::new();
    };
    // An `@path` in a prompt reads the file with no tool call.
    if let Some(path) = line
        .attachment
        .filter(|it| line.r#type == "attachment" && it.r#type == "file")
        .and_then(|it| it.filename)
    {
        let action = Action::Files(vec![Touch {
            path,
            access: Access::Read(None),
        }]);
        return vec![Logged::Whole(Call {
            id: line.uuid,
            action,
            outcome: Outcome::Succeeded,
            output: Output::Other,
        })];
    }
    let dir = ShellDir::StartedIn(line.cwd.unwrap_or_default());
    let logged = |block: Block| match (line.r#type.as_str(), block.r#type.as_str()) {
        ("assistant", "tool_use") => Some(Logged::Begun {
            action: tools::action(&block.name, block.input, dir.clone())?,
            id: block.id,
        }),
        ("user", "tool_result") => {
            let outcome = match block.is_error {
                Some(true) if mentions(bytes, &["\"Exit code "]) => Outcome::Failed,
                Some(true) => Outcome::NeverRan,
                _ => Outcome::Succeeded,
            };
            Some(Logged::Ended {
                id: block.tool_use_id,
                outcome,
            })
        }
        _ => None,
    };
    line.message
        .into_iter()
        .flat_map(|message| message.content)
        .filter_map(logged)
        .collect()
}
