//! Reads Cursor's transcript, which has neither the ids of calls nor their results.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::clients::mentions;
use crate::session::{Logged, Output, ToolCall, ToolOutcome};

#[derive(Deserialize)]
struct TranscriptLine {
    message: TranscriptMessage,
}

#[derive(Deserialize)]
struct TranscriptMessage {
    content: Vec<ContentBlock>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContentBlock {
    r#type: String,
    name: String,
    input: Value,
}

pub fn read_line(bytes: &[u8]) -> Vec<Logged> {
    if !mentions(bytes, &["\"tool_use\""]) {
        return Vec::new();
    }
    let Ok(line) = serde_json::from_slice::<TranscriptLine>(bytes) else {
        return Vec::new();
    };
    let mut logged = Vec::new();
    for block in line.message.content {
        if block.r#type == "tool_use"
            && let Some(action) = tools::action(&block.name, &block.input, Path::new(""))
        {
            logged.push(Logged::Whole(ToolCall {
                id: None,
                action,
                outcome: ToolOutcome::Unknown,
                output: Output::default(),
            }));
        }
    }
    logged
}
