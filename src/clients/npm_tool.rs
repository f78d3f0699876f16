//! Recognises the wiring of the npm tool, 2.3.2 and earlier, so that it can be replaced or removed.
//! A script counts only if it lies in that tool's own folder: a user's may have the same name.

use serde_json::Value;

use super::read_settings;
use crate::repo::Repo;
use crate::wiring::{OldFile, OldLines, Wire};

const SCRIPTS: [&str; 4] = [
    "find-preguard.mjs",
    "find-nudge.mjs",
    "kb-recall.mjs",
    "kb-elicit.mjs",
];
const PACKAGES: [&str; 3] = ["coldstart", "coldstart-mcp", "@cstart/coldstart"];
const MERGE_RULE: &str = ".coldstart/notebook/.raw/*.jsonl merge=union";
pub const GUIDE_FILE: &str = "coldstart.md";

pub fn is_hook(handler: &Value) -> bool {
    let script = handler["command"]
        .as_str()
        .and_then(|command| command.strip_prefix("node "))
        .unwrap_or_default();
    let script = script.trim().trim_matches('"').replace('\\', "/");
    script
        .rsplit_once("/hooks/")
        .is_some_and(|(install, name)| {
            is_install_folder(install)
                && SCRIPTS.contains(
                    &name
                        .trim_start_matches("codex-")
                        .trim_start_matches("cursor-"),
                )
        })
}

pub fn is_server(entry: &Value) -> bool {
    let arguments = entry["args"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    runs_server(entry["command"].as_str().unwrap_or_default(), arguments)
}

pub fn runs_server<'a>(command: &str, mut arguments: impl Iterator<Item = &'a str>) -> bool {
    let is_package = |argument: &str| {
        PACKAGES.iter().any(|name| {
            argument
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('@'))
        })
    };
    let is_entry_script = |argument: &str| {
        argument
            .replace('\\', "/")
            .strip_suffix("/dist/index.js")
            .is_some_and(is_install_folder)
    };
    match command.rsplit(['/', '\\']).next().unwrap_or_default() {
        "npx" | "npx.cmd" => arguments
            .find(|argument| !argument.starts_with('-'))
            .is_some_and(is_package),
        "node" | "node.exe" => arguments.next().is_some_and(is_entry_script),
        _ => false,
    }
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
pub fn imported_guide(repo: &Repo, importer: &str, heading: &'static str) -> Vec<Wire> {
    if !is_guide(&read_settings(&repo.root().join(GUIDE_FILE))) {
        return Vec::new();
    }
    vec![
        Wire::new(
            importer,
            OldLines {
                lines: &["@coldstart.md"],
                heading,
            },
        ),
        Wire::new(GUIDE_FILE, OldFile(is_guide)),
    ]
}

/// The lines by which it hides and merges the notebook. Without the merge rule, an ignore line is
/// the user's.
pub fn git_lines(repo: &Repo) -> Vec<Wire> {
    if !read_settings(&repo.root().join(".gitattributes")).contains(MERGE_RULE) {
        return Vec::new();
    }
    vec![
        Wire::new(
            ".gitattributes",
            OldLines {
                lines: &[MERGE_RULE],
                heading: "",
            },
        ),
        Wire::new(
            ".gitignore",
            OldLines {
                lines: &[".coldstart/"],
                heading: "",
            },
        ),
    ]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn its_hooks_are_told_from_lookalikes() {
        let is_its = |command: &str| is_hook(&json!({"command": command}));
        assert!(is_its(
            r#"node "/usr/lib/node_modules/@cstart/coldstart/hooks/codex-kb-recall.mjs""#
        ));
        assert!(is_its(
            r#"node "C:\Jane Doe\npm\coldstart\hooks\kb-elicit.mjs""#
        ));
        assert!(is_its(
            "node /home/a/.coldstart/versions/1.4.0/hooks/find-nudge.mjs"
        ));
        assert!(!is_its("node ./tools/hooks/kb-recall.mjs"));
        assert!(!is_its(
            "node /x/coldstart/hooks/kb-recall.mjs && echo mine"
        ));
    }

    #[test]
    fn its_servers_are_told_from_lookalikes() {
        let is_its =
            |command: &str, args: &[&str]| is_server(&json!({"command": command, "args": args}));
        assert!(is_its(
            "npx",
            &["-y", "coldstart-mcp@latest", "--root", "/a"]
        ));
        assert!(is_its("node", &["/n/@cstart/coldstart/dist/index.js"]));
        assert!(!is_its("npx", &["-y", "coldstart-metrics"]));
        assert!(!is_its("npx", &["file-server", "coldstart"]));
    }
}
