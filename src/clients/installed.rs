//! What every client gets in some form: the guide, the commands that a user can invoke, the hook
//! table and the MCP entry.

use serde_json::{Value, json};

use super::{Transport, npm_tool};
use crate::wiring::{Edit, JsonEdit, JsonPart, OwnFile, Wire, Without};

const GUIDE: &str = include_str!("../../templates/guide.md");
const GUIDE_FOR_MCP: &str = include_str!("../../templates/guide-mcp.md");

/// Name, description, what to run, and what to do next.
const COMMANDS: [[&str; 4]; 3] = [
    [
        "capture-notes",
        "Save what this session learned in the coldstart notebook.",
        "coldstart capture",
        "Do what its output asks, then say in one line what you saved.",
    ],
    [
        "repair-notes",
        "Complete coldstart notes that cannot be found or checked.",
        "coldstart kb repair",
        "Work through each finding in its output, reading the code before you write.",
    ],
    [
        "repair-aliases",
        "Review the search words of coldstart notes.",
        "coldstart kb repair-aliases",
        "Review each note in its output, and run it again until none is left.",
    ],
];

pub fn guide(experience: Transport) -> String {
    [
        GUIDE,
        if experience == Transport::Mcp {
            GUIDE_FOR_MCP
        } else {
            ""
        },
    ]
    .concat()
}

pub fn names_the_server(guide: &str) -> bool {
    guide.contains(GUIDE_FOR_MCP.trim())
}

pub fn guide_file(path: &str, text: String) -> Wire {
    Wire::new(
        path,
        OwnFile {
            text,
            is_old: npm_tool::is_guide,
        },
    )
}

/// `path` and `template` hold placeholders for a command's name and texts.
pub fn commands(path: &str, template: &str) -> impl Iterator<Item = Wire> {
    COMMANDS.into_iter().map(move |values| {
        let fill = |text: &str| {
            let placeholders = ["{{NAME}}", "{{DESCRIPTION}}", "{{COMMAND}}", "{{THEN}}"]
                .into_iter()
                .zip(values);
            placeholders.fold(text.to_owned(), |text, (placeholder, value)| {
                text.replace(placeholder, value)
            })
        };
        Wire::new(
            fill(path),
            OwnFile {
                text: fill(template),
                is_old: npm_tool::is_command,
            },
        )
    })
}

/// The edit that merges `template` into a file. `commands` fill its placeholders.
pub fn hook_table(
    template: &str,
    commands: &[(&str, String)],
    is_ours: fn(&Value) -> bool,
) -> JsonEdit {
    let filled = commands
        .iter()
        .fold(template.to_owned(), |text, (name, command)| {
            text.replace(&format!("\"{name}\""), &json!(command).to_string())
        });
    let table: Value = serde_json::from_str(&filled).expect("a test installs every table");
    let mut parts = Vec::new();
    for (key, section) in table.as_object().into_iter().flatten() {
        parts.extend(
            (!section.is_object()).then(|| JsonPart::Preamble(key.clone(), section.clone())),
        );
        for (name, items) in section.as_object().into_iter().flatten() {
            let part = if key == "hooks" {
                JsonPart::Item
            } else {
                JsonPart::PlainItem
            };
            parts.extend(
                items
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|item| part(vec![key.clone(), name.clone()], item.clone())),
            );
        }
    }
    JsonEdit {
        parts,
        is_ours,
        is_old: npm_tool::is_hook,
    }
}

/// The entry of our MCP server in a JSON file of servers.
pub fn server_entry(
    path: &str,
    entry: Value,
    is_ours: fn(&Value) -> bool,
    experience: Transport,
) -> Wire {
    let parts = vec![JsonPart::Entry(
        vec!["mcpServers".to_owned(), "coldstart".to_owned()],
        entry,
    )];
    server(
        path,
        JsonEdit {
            parts,
            is_ours,
            is_old: npm_tool::is_server,
        },
        experience,
    )
}

pub fn server(path: &str, registration: impl Edit + 'static, experience: Transport) -> Wire {
    match experience {
        Transport::Mcp => Wire::new(path, registration),
        Transport::Cli => Wire::new(path, Without(registration)),
    }
}

pub fn plain_server() -> Value {
    json!({"command": "coldstart", "args": ["mcp"]})
}
