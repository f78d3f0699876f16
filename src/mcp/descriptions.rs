//! The list of tools that a client is given, made from `tools.json`.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::json;

use crate::clients;

#[derive(Deserialize)]
struct Description {
    name: String,
    description: String,
    #[serde(default)]
    required: Vec<String>,
    parameters: JsonObject,
    #[serde(default)]
    writes: bool,
}

/// `peer` is the name that the client gives itself.
pub fn list(peer: &str) -> Vec<Tool> {
    let descriptions: Vec<Description> =
        serde_json::from_str(include_str!("tools.json")).expect("a test lists the tools");
    let metadata = clients::all().find_map(|client| client.tool_metadata(peer));
    let mut tools = Vec::new();
    for description in descriptions {
        let mut tool = description.into_tool();
        tool.meta = metadata.clone().map(Into::into);
        tools.push(tool);
    }
    tools
}

impl Description {
    fn into_tool(self) -> Tool {
        let mut schema = JsonObject::new();
        schema.insert("type".to_owned(), json!("object"));
        schema.insert("properties".to_owned(), json!(self.parameters));
        if !self.required.is_empty() {
            schema.insert("required".to_owned(), json!(self.required));
        }
        let mut annotations = ToolAnnotations::new()
            .read_only(!self.writes)
            .open_world(false);
        if self.writes {
            // A write only ever appends, so even a retraction destroys nothing.
            annotations = annotations.destructive(false);
        }
        Tool::new(self.name, self.description, schema).with_annotations(annotations)
    }
}
