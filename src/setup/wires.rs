//! Turns what an adapter says to install into edits, each of which knows our part of a file from
//! the user's and from the npm tool's.

use std::path::Path;

use serde_json::{Value, json};
use toml_edit::Table;

use super::npm_tool;
use super::wiring::{Edit, JsonEdit, JsonPart, MarkedBlock, OwnFile, TomlTable, Wire, Without};
use crate::clients::{
    Choices, Client, Install, InstallKind, Transport, fields_of, guide, items_of, read_settings,
};

/// A command that the user can invoke in the client.
struct SlashCommand {
    name: &'static str,
    description: &'static str,
    run: &'static str,
    then: &'static str,
}

const COMMANDS: [SlashCommand; 4] = [
    SlashCommand {
        name: "seed-notes",
        description: "Write a repository's first coldstart notes, from its history.",
        run: "coldstart capture --seed",
        then: "Do what its output asks, page by page, then list the titles that you saved.",
    },
    SlashCommand {
        name: "capture-notes",
        description: "Save what this session learned in the coldstart notebook.",
        run: "coldstart capture",
        then: "Do what its output asks, then say in one line what you saved.",
    },
    SlashCommand {
        name: "repair-notes",
        description: "Confirm or correct the coldstart notes that are broken, disputed or changed.",
        run: "coldstart kb repair",
        then: "Hold each note in its output against the code, and send the call that it shows. \
            Run it again until nothing is left.",
    },
    SlashCommand {
        name: "repair-aliases",
        description: "Review the search words of coldstart notes.",
        run: "coldstart kb repair-aliases",
        then: "Review each note in its output, and run it again until none is left.",
    },
];

/// `root` is the folder that is being set up.
pub fn of(installs: Vec<Install>, root: &Path, choices: Choices) -> Vec<Wire> {
    let installs = installs.into_iter();
    installs
        .flat_map(|it| wires_of(it, root, choices))
        .collect()
}

/// A wire to every file of a project that any choice writes to.
pub fn widest(client: &dyn Client, root: &Path) -> Vec<Wire> {
    of(client.installs(Choices::WIDEST), root, Choices::WIDEST)
}

/// How a client was last wired, by us or by the npm tool: whether its guide names our server, or a
/// file registers it. `installs` are those for MCP.
pub fn installed_transport(installs: Vec<Install>, root: &Path) -> Transport {
    for install in installs {
        let is_server = install.is_server();
        let text = read_settings(&root.join(&install.path));
        if guide::names_the_server(&text) || (!is_server && install.gives_server(&text)) {
            return Transport::Mcp;
        }
        if is_server
            && wires_of(install, root, Choices::WIDEST)
                .iter()
                .any(|it| is_in(it, &text))
        {
            return Transport::Mcp;
        }
    }
    Transport::Cli
}

fn is_in(wire: &Wire, text: &str) -> bool {
    wire.edit
        .remove(text, None)
        .is_ok_and(|rest| rest.as_deref() != Some(text))
}

fn wires_of(Install { path, kind }: Install, root: &Path, choices: Choices) -> Vec<Wire> {
    let path = path.as_str();
    let wants_server = choices.transport == Transport::Mcp;
    match kind {
        InstallKind::Hooks {
            template,
            command,
            windows_command,
            upgrades,
        } => {
            let table = hook_table(template, command, windows_command);
            vec![Wire::new(path, JsonEdit { upgrades, ..table })]
        }
        InstallKind::GuideFile { text } => {
            vec![Wire::new(
                path,
                OwnFile::new(path, text, npm_tool::is_guide),
            )]
        }
        InstallKind::Plugin { text } => vec![Wire::new(path, OwnFile::new(path, text, |_| false))],
        InstallKind::GuideSection {
            start,
            end,
            text,
            npm_heading,
        } => {
            let block = MarkedBlock {
                start: start.to_owned(),
                end: end.to_owned(),
                text,
                is_old: npm_tool::is_guide,
                old_heading: npm_heading,
            };
            vec![optional(path, block, choices.allows_section)]
        }
        InstallKind::Commands { template } => COMMANDS
            .iter()
            .map(|command| command.wire(path, template))
            .collect(),
        InstallKind::JsonServer { entry } => vec![optional(path, json_server(entry), wants_server)],
        InstallKind::TomlServer {
            keys,
            text,
            telltale_key,
        } => {
            vec![optional(
                path,
                toml_server(keys, text, telltale_key),
                wants_server,
            )]
        }
        InstallKind::NpmGuideImport { npm_heading } => {
            npm_tool::imported_guide(root, path, npm_heading)
        }
    }
}

impl SlashCommand {
    fn wire(&self, path: &str, template: &str) -> Wire {
        let file = OwnFile::new(path, self.fill(template), npm_tool::is_command);
        Wire::new(self.fill(path), file)
    }

    fn fill(&self, template: &str) -> String {
        template
            .replace("{{NAME}}", self.name)
            .replace("{{DESCRIPTION}}", self.description)
            .replace("{{COMMAND}}", self.run)
            .replace("{{THEN}}", self.then)
    }
}

fn hook_table(template: &str, command: String, windows_command: Option<String>) -> JsonEdit {
    let mut filled = template.replace(r#""{{HOOK}}""#, &json!(command).to_string());
    if let Some(command) = windows_command {
        filled = filled.replace(r#""{{WINDOWS_HOOK}}""#, &json!(command).to_string());
    }
    let table: Value = serde_json::from_str(&filled).expect("a test installs every table");
    JsonEdit {
        parts: parts_of(&table),
        is_ours: Box::new(move |handler| handler["command"] == command),
        is_old: npm_tool::is_hook,
        upgrades: Vec::new(),
    }
}

fn parts_of(hook_table: &Value) -> Vec<JsonPart> {
    let mut parts = Vec::new();
    for (key, section) in fields_of(hook_table) {
        if !section.is_object() {
            parts.push(JsonPart::Preamble(key.clone(), section.clone()));
        }
        for (name, list) in fields_of(section) {
            for item in items_of(list) {
                let keys = vec![key.clone(), name.clone()];
                if key == "hooks" {
                    parts.push(JsonPart::Item(keys, item.clone()));
                } else {
                    parts.push(JsonPart::PlainItem(keys, item.clone()));
                }
            }
        }
    }
    parts
}

fn optional(path: &str, edit: impl Edit + 'static, is_wanted: bool) -> Wire {
    if is_wanted {
        Wire::new(path, edit)
    } else {
        Wire::new(path, Without(edit))
    }
}

fn json_server(entry: Value) -> JsonEdit {
    let keys = vec!["mcpServers".to_owned(), "coldstart".to_owned()];
    JsonEdit {
        parts: vec![JsonPart::Entry(keys, entry.clone())],
        is_ours: Box::new(move |found| *found == entry),
        is_old: npm_tool::is_server,
        upgrades: Vec::new(),
    }
}

fn toml_server(
    keys: [&'static str; 2],
    text: &'static str,
    telltale_key: &'static str,
) -> TomlTable {
    TomlTable {
        keys,
        text,
        is_ours: Box::new(move |table| {
            command_of(table) == "coldstart"
                && arguments_of(table).eq(["mcp"])
                && table.contains_key(telltale_key)
        }),
        is_old: |table| npm_tool::runs_server(command_of(table), arguments_of(table)),
    }
}

fn command_of(server: &Table) -> &str {
    server
        .get("command")
        .and_then(|command| command.as_str())
        .unwrap_or_default()
}

fn arguments_of(server: &Table) -> impl Iterator<Item = &str> {
    let list = server.get("args").and_then(|list| list.as_array());
    list.into_iter()
        .flatten()
        .filter_map(|argument| argument.as_str())
}
