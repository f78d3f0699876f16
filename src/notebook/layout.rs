//! Where the notebook's files are, and how a new notebook is laid out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::repo::{STATE_DIR, disk};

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

pub fn notebook_folder(root: &Path) -> PathBuf {
    root.join(STATE_DIR).join("notebook")
}

pub fn logs_folder(notebook: &Path) -> PathBuf {
    notebook.join(".raw")
}

pub fn log_file(notebook: &Path, id: &str) -> PathBuf {
    logs_folder(notebook).join([id, LOG_ENDING].concat())
}

pub fn rendered_folder(notebook: &Path) -> PathBuf {
    notebook.join("notes")
}

pub fn rendered_file(notebook: &Path, id: &str) -> PathBuf {
    rendered_folder(notebook).join(format!("{id}.md"))
}

/// In the checkout itself, since its labels are about that checkout's code.
pub fn viewer_file(root: &Path) -> PathBuf {
    notebook_folder(root).join(VIEWER)
}

/// The rule is added only now, and in the npm tool's words, so that no write dirties a shared notebook.
pub fn make_room_for_viewer(root: &Path) -> io::Result<()> {
    create(&notebook_folder(root))?;
    add_lines(&notebook_folder(root).join(".gitignore"), &[VIEWER])
}

/// For what belongs to this copy of the notebook alone. It ignores itself.
pub fn local_folder(notebook: &Path) -> PathBuf {
    notebook.join(".local")
}

/// Creates what is missing of a notebook. A new one is hidden from git until someone shares it.
pub fn create(notebook: &Path) -> io::Result<()> {
    // Checking out a branch from before the notebook was shared leaves its folder behind, empty of notes.
    if !notebook.join(FORMAT_FILE).exists() && !logs_folder(notebook).exists() {
        fs::create_dir_all(notebook.parent().unwrap_or(notebook))?;
        add_lines(&privacy_file(notebook), &[HIDE_EVERYTHING])?;
    }
    fs::create_dir_all(logs_folder(notebook))?;
    disk::create_ignored_folder(&local_folder(notebook))?;
    if !notebook.join(FORMAT_FILE).exists() {
        disk::write_durably(&notebook.join(FORMAT_FILE), FORMAT_TEXT.as_bytes())?;
    }
    add_lines(&notebook.join(".gitignore"), &DERIVED_FILES)
}

/// The ignore file beside the notebook. While it hides everything, itself included, the notebook is private.
pub fn privacy_file(notebook: &Path) -> PathBuf {
    notebook.with_file_name(".gitignore")
}

pub fn is_shared(notebook: &Path) -> bool {
    let has_any = |file: &Path, rules: &[&str]| {
        fs::read_to_string(file).is_ok_and(|text| text.lines().any(|line| rules.contains(&line.trim())))
    };
    let is_hidden_from_root =
        notebook.ancestors().nth(2).is_some_and(|root| has_any(&root.join(".gitignore"), &NPM_TOOL_PRIVACY_RULES));
    notebook.join(FORMAT_FILE).exists() && !has_any(&privacy_file(notebook), &[HIDE_EVERYTHING]) && !is_hidden_from_root
}

/// Appends those of `lines` that the file lacks.
pub fn add_lines(file: &Path, lines: &[&str]) -> io::Result<()> {
    let mut text = disk::if_found(fs::read_to_string(file))?.unwrap_or_default();
    let missing: Vec<&str> = lines.iter().copied().filter(|&line| text.lines().all(|had| had.trim() != line)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    disk::write_durably(file, format!("{text}{}\n", missing.join("\n")).as_bytes())
}

pub fn remove_lines(file: &Path, lines: &[&str]) -> io::Result<()> {
    let text = disk::if_found(fs::read(file))?.unwrap_or_default();
    let is_kept = |had: &&[u8]| lines.iter().all(|line| had.trim_ascii() != line.as_bytes());
    let kept = text.split_inclusive(|&byte| byte == b'\n').filter(is_kept).collect::<Vec<_>>().concat();
    if kept == text { Ok(()) } else { disk::write_durably(&dunce::canonicalize(file)?, &kept) }
}
