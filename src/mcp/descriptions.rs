//! The list of tools that a client is given, made from `tools.json`.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::json;

use crate::clients::{self, fields_of};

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

pub fn list() -> Vec<Tool> {
    let descriptions: Vec<Description> =
        serde_json::from_str(include_str!("tools.json")).expect("a test lists the tools");
    descriptions
        .into_iter()
        .map(Description::into_tool)
        .collect()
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
        let mut metadata = JsonObject::new();
        for wanted in clients::all().map(|client| client.tool_metadata()) {
            metadata.extend(fields_of(&wanted).map(|(key, it)| (key.clone(), it.clone())));
        }
        Tool::new(self.name, self.description, schema)
            .with_annotations(annotations)
            .with_meta(metadata.into())
    }
}
