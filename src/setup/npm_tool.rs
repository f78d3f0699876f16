//! Recognises the wiring of the npm tool, 2.3.2 and earlier, so that it can be replaced or removed.
//! A script counts only if it lies in that tool's own folder: a user's may have the same name.

use std::path::Path;

use serde_json::Value;

use super::wiring::{OldFile, OldLines, Wire};
use crate::clients::{self, guide, items_of, read_settings};

const SCRIPTS: [&str; 4] = [
    "find-preguard.mjs",
    "find-nudge.mjs",
    "kb-recall.mjs",
    "kb-elicit.mjs",
];
const PACKAGES: [&str; 3] = ["coldstart", "coldstart-mcp", "@cstart/coldstart"];
const MERGE_RULE: &str = ".coldstart/notebook/.raw/*.jsonl merge=union";

pub fn is_program(program: &Path) -> bool {
    let Ok(real) = dunce::canonicalize(program) else {
        return false;
    };
    match real.extension().and_then(|it| it.to_str()) {
        Some("js" | "mjs") => true,
        // On Windows, npm's batch file names the script that it starts.
        Some("cmd") => read_settings(&real).contains(".js\""),
        _ => false,
    }
}

pub fn is_hook(handler: &Value) -> bool {
    let command = handler["command"].as_str().unwrap_or_default();
    let Some(script) = command.strip_prefix("node ") else {
        return false;
    };
    let script = script.trim().trim_matches('"').replace('\\', "/");
    let Some((install, mut name)) = script.rsplit_once("/hooks/") else {
        return false;
    };
    for prefix in clients::all().filter_map(|client| client.npm_script_prefix()) {
        name = name.trim_start_matches(prefix);
    }
    is_install_folder(install) && SCRIPTS.contains(&name)
}

pub fn is_server(entry: &Value) -> bool {
    let arguments = items_of(&entry["args"]).iter().filter_map(Value::as_str);
    runs_server(entry["command"].as_str().unwrap_or_default(), arguments)
}

pub fn runs_server<'a>(command: &str, mut arguments: impl Iterator<Item = &'a str>) -> bool {
    match command.rsplit(['/', '\\']).next().unwrap_or_default() {
        "npx" | "npx.cmd" => arguments
            .find(|argument| !argument.starts_with('-'))
            .is_some_and(is_package),
        "node" | "node.exe" => arguments.next().is_some_and(is_entry_script),
        _ => false,
    }
}

/// With or without a version.
fn is_package(argument: &str) -> bool {
    PACKAGES
        .iter()
        .filter_map(|name| argument.strip_prefix(name))
        .any(|rest| rest.is_empty() || rest.starts_with('@'))
}

fn is_entry_script(argument: &str) -> bool {
    let script = argument.replace('\\', "/");
    script
        .strip_suffix("/dist/index.js")
        .is_some_and(is_install_folder)
}

fn is_install_folder(path: &str) -> bool {
    path.contains("/.coldstart/versions/")
        || path.ends_with("/coldstart")
        || path.ends_with("/coldstart-mcp")
}

pub fn is_guide(text: &str) -> bool {
    let names_its_commands =
        text.contains("coldstart find") || (text.contains("`find`") && text.contains("`gs`"));
    text.lines()
        .find(|line| line.starts_with("# "))
        .is_some_and(|heading| heading.starts_with("# coldstart —"))
        && names_its_commands
}

pub fn is_command(text: &str) -> bool {
    [
        "kb-elicit.mjs\" --manual",
        "index.js\" kb repair",
        "<!-- coldstart:capture-notes -->",
    ]
    .iter()
    .any(|sign| text.contains(sign))
}

/// Its guide at the root, and the line by which `importer` loads it.
pub fn imported_guide(root: &Path, importer: &str, heading: &'static str) -> Vec<Wire> {
    if !is_guide(&read_settings(&root.join(guide::ROOT_FILE))) {
        return Vec::new();
    }
    let import = OldLines {
        lines: &["@coldstart.md"],
        heading,
    };
    vec![
        Wire::new(importer, import),
        Wire::new(guide::ROOT_FILE, OldFile { is_old: is_guide }),
    ]
}

/// The lines by which it hides and merges the notebook. Without the merge rule, an ignore line is
/// the user's.
pub fn git_lines(root: &Path) -> Vec<Wire> {
    if !read_settings(&root.join(".gitattributes")).contains(MERGE_RULE) {
        return Vec::new();
    }
    let merge_rule = OldLines {
        lines: &[MERGE_RULE],
        heading: "",
    };
    let ignore_rule = OldLines {
        lines: &[".coldstart/"],
        heading: "",
    };
    vec![
        Wire::new(".gitattributes", merge_rule),
        Wire::new(".gitignore", ignore_rule),
    ]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn its_hooks_are_told_from_lookalikes() {
        for command in [
            r#"node "/usr/lib/node_modules/@cstart/coldstart/hooks/kb-recall.mjs""#,
            r#"node "C:\Jane Doe\npm\coldstart\hooks\kb-elicit.mjs""#,
            "node /home/a/.coldstart/versions/1.4.0/hooks/find-nudge.mjs",
        ] {
            assert!(is_hook(&json!({"command": command})), "{command}");
        }
        for prefix in clients::all().filter_map(|client| client.npm_script_prefix()) {
            let command = format!("node /x/coldstart/hooks/{prefix}kb-recall.mjs");
            assert!(is_hook(&json!({"command": command})), "{command}");
        }
        for command in [
            "node ./tools/hooks/kb-recall.mjs",
            "node /x/coldstart/hooks/my-kb-recall.mjs",
            "node /x/coldstart/hooks/kb-recall.mjs && echo mine",
        ] {
            assert!(!is_hook(&json!({"command": command})), "{command}");
        }
    }

    fn is_its_server(command: &str, args: &[&str]) -> bool {
        is_server(&json!({"command": command, "args": args}))
    }

    #[test]
    fn its_servers_are_told_from_lookalikes() {
        assert!(is_its_server(
            "npx",
            &["-y", "coldstart-mcp@latest", "--root", "/a"]
        ));
        assert!(is_its_server(
            "node",
            &["/n/@cstart/coldstart/dist/index.js"]
        ));
        assert!(!is_its_server("npx", &["-y", "coldstart-metrics"]));
        assert!(!is_its_server("npx", &["file-server", "coldstart"]));
    }
}
