//! Reads Cursor's transcript, which has neither the ids of calls nor their results.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::clients::mentions;
use crate::session::{Call, Logged, Outcome, Output};

#[derive(Deserialize)]
struct Line {
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    r#type: String,
    name: String,
    input: Value,
}

pub fn read_line(line: &[u8]) -> Vec<Logged> {
    let line = mentions(line, &["\"tool_use\""])
        .then(|| serde_json::from_slice::<Line>(line).ok())
        .flatten();
    let blocks = line
        .into_iter()
        .flat_map(|line| line.message.content)
        .filter(|block| block.r#type == "tool_use");
    let actions =
        blocks.filter_map(|block| tools::action(&block.name, &block.input, Path::new("")));
    actions
        .map(|action| {
            Logged::Whole(Call {
                id: None,
                action,
                outcome: Outcome::Unknown,
                output: Output::Other,
            })
        })
        .collect()
}
