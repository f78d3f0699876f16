//! Where the notebook's files are, and how a new notebook is laid out.

use std::io;

use crate::repo::{ConfinedPath, MAX_FILE_BYTES, Repo, disk};

pub const FOLDER: &str = "notebook";
pub const LOGS_FOLDER: &str = ".raw";
pub const LOG_ENDING: &str = ".jsonl";
pub const HIDE_EVERYTHING: &str = "*";
/// How the npm tool keeps a notebook private, in the root `.gitignore`.
pub const NPM_TOOL_PRIVACY_RULES: [&str; 2] = [".coldstart/", ".coldstart"];
pub const FORMAT_FILE: &str = "okf.yaml";
const VIEWER: &str = "index.html";
const FORMAT_TEXT: &str = "okf_version: \"0.1\"\ncoldstart_kb: 1\n";
/// The same lines as the npm tool's, so that neither tool dirties a shared notebook for the other.
const DERIVED_FILES: [&str; 7] = [
    "notes/",
    ".metrics/",
    ".worklist.md",
    ".worklist.json",
    ".worklist-*.md",
    ".worklist-*.json",
    ".capture-instructions.md",
];

pub fn notebook_folder(repo: &Repo) -> ConfinedPath {
    repo.state_dir().join(FOLDER)
}

pub fn logs_folder(notebook: &ConfinedPath) -> ConfinedPath {
    notebook.join(LOGS_FOLDER)
}

pub fn log_file(notebook: &ConfinedPath, id: &str) -> ConfinedPath {
    logs_folder(notebook).join([id, LOG_ENDING].concat())
}

pub fn rendered_folder(notebook: &ConfinedPath) -> ConfinedPath {
    notebook.join("notes").private()
}

pub fn rendered_file(notebook: &ConfinedPath, id: &str) -> ConfinedPath {
    rendered_folder(notebook).join(format!("{id}.md"))
}

/// In the checkout itself, since its labels are about that checkout's code. It quotes that code
/// too.
pub fn viewer_file(repo: &Repo) -> ConfinedPath {
    notebook_folder(repo).join(VIEWER).private()
}

/// The rule is added only now, and in the npm tool's words, so that no write dirties a shared
/// notebook.
pub fn make_room_for_viewer(repo: &Repo) -> io::Result<()> {
    create(&notebook_folder(repo))?;
    add_lines(&notebook_folder(repo).join(".gitignore"), &[VIEWER])
}

/// For what belongs to this copy of the notebook alone. It ignores itself.
pub fn local_folder(notebook: &ConfinedPath) -> ConfinedPath {
    notebook.join(".local")
}

pub fn copies_folder(notebook: &ConfinedPath) -> ConfinedPath {
    local_folder(notebook).join("verified").private()
}

/// Creates what is missing of a notebook. A new one is hidden from git until someone shares it.
pub fn create(notebook: &ConfinedPath) -> io::Result<()> {
    // Checking out a branch from before the notebook was shared leaves its folder behind, empty of
    // notes.
    if !notebook.join(FORMAT_FILE).exists() && !logs_folder(notebook).exists() {
        notebook.parent().create_dir_all()?;
        add_lines(&privacy_file(notebook), &[HIDE_EVERYTHING])?;
    }
    logs_folder(notebook).create_dir_all()?;
    local_folder(notebook).create_ignored_dir()?;
    if !notebook.join(FORMAT_FILE).exists() {
        notebook
            .join(FORMAT_FILE)
            .write_durably(FORMAT_TEXT.as_bytes())?;
    }
    add_lines(&notebook.join(".gitignore"), &DERIVED_FILES)
}

/// The ignore file beside the notebook. While it hides everything, itself included, the notebook is
/// private.
pub fn privacy_file(notebook: &ConfinedPath) -> ConfinedPath {
    notebook.parent().join(".gitignore")
}

pub fn is_shared(notebook: &ConfinedPath) -> bool {
    let is_hidden_from_root = notebook.path().ancestors().nth(2).is_some_and(|root| {
        has_any_rule(
            &ConfinedPath::trusting(root).join(".gitignore"),
            &NPM_TOOL_PRIVACY_RULES,
        )
    });
    notebook.join(FORMAT_FILE).exists()
        && !has_any_rule(&privacy_file(notebook), &[HIDE_EVERYTHING])
        && !is_hidden_from_root
}

fn has_any_rule(file: &ConfinedPath, rules: &[&str]) -> bool {
    file.read_text()
        .is_ok_and(|text| text.lines().any(|line| rules.contains(&line.trim())))
}

/// Appends those of `lines` that the file lacks.
pub fn add_lines(file: &ConfinedPath, lines: &[&str]) -> io::Result<()> {
    let mut bytes = disk::if_found(file.read(MAX_FILE_BYTES))?.unwrap_or_default();
    let text = crate::text::decode(&bytes).text;
    let missing: Vec<&str> = lines
        .iter()
        .copied()
        .filter(|&line| text.lines().all(|had| had.trim() != line))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    if !bytes.is_empty() && !bytes.ends_with(b"\n") {
        bytes.push(b'\n');
    }
    bytes.extend(format!("{}\n", missing.join("\n")).as_bytes());
    file.write_durably(&bytes)
}

/// Git reads no rules from a link, so one is left alone.
pub fn remove_lines(file: &ConfinedPath, lines: &[&str]) -> io::Result<()> {
    if !file.is_file() {
        return Ok(());
    }
    let text = file.read(MAX_FILE_BYTES)?;
    let mut kept = Vec::new();
    for had in text.split_inclusive(|&byte| byte == b'\n') {
        if lines.iter().all(|line| had.trim_ascii() != line.as_bytes()) {
            kept.extend_from_slice(had);
        }
    }
    if kept == text {
        Ok(())
    } else {
        file.write_durably(&kept)
    }
}
