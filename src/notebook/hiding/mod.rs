//! The ignore rules that keep from git what is not shared.

mod derived;
mod lines;

use std::io;

use super::layout;
use crate::repo::{CAPTURE_IGNORE_FILE, ConfinedPath, GitUse, Repo, STATE_DIR, git, tracked_below};
use derived::exclude_derived_files;
pub use derived::{
    derived_files, exclude_chosen_file, exclude_derived_files_if_any, exclude_pages_if_any,
    make_room_for, unhide_derived_files,
};
pub use lines::add_lines;
use lines::{has_any_rule, remove_lines};

const HIDE_EVERYTHING: &str = "*";
const RULES_FILE: &str = ".gitignore";
/// How the npm tool keeps a notebook private, in the root `.gitignore`.
const NPM_TOOL_RULES: [&str; 2] = [".coldstart/", ".coldstart"];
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

/// The ignore file beside a notebook in the working tree.
pub fn rules_file(state_dir: &ConfinedPath) -> ConfinedPath {
    state_dir.join(RULES_FILE)
}

pub fn hides_everything(state_dir: &ConfinedPath) -> bool {
    has_any_rule(&rules_file(state_dir), &[HIDE_EVERYTHING])
}

/// Whether the working tree has a notebook that neither tool hides from git.
pub fn is_exposed(notebook: &ConfinedPath) -> bool {
    notebook.join(layout::FORMAT_FILE).exists() && !is_hidden(notebook)
}

pub fn is_hidden(notebook: &ConfinedPath) -> bool {
    let state_dir = notebook.parent();
    let root = state_dir.path().parent().unwrap_or(state_dir.path());
    let root_rules = ConfinedPath::trusting(root).join(RULES_FILE);
    hides_everything(&state_dir) || has_any_rule(&root_rules, &NPM_TOOL_RULES)
}

/// The rule, as `file:line:pattern`, by which git would ignore a shared write.
pub fn rule_against_sharing(repo: &Repo) -> Option<String> {
    let probe = [layout::SHARED_FOLDER, layout::CHANGES_FOLDER, "any.note"].join("/");
    let said = git::ask(repo, &["check-ignore", "--verbose", "--no-index", &probe]).ok()?;
    let rule = String::from_utf8_lossy(&said)
        .split('\t')
        .next()?
        .to_owned();
    (!rule.contains(":!")).then_some(rule)
}

/// Hides the state folder of a checkout that does not share. It also keeps a notebook that the npm
/// tool may start there from passing for a shared one.
pub fn hide_state_dir(repo: &Repo) -> io::Result<()> {
    let has_shared_writes = layout::changes_folder(&layout::notebook_folder(repo)).exists();
    if has_shared_writes || rules_file(&repo.state_dir()).exists() || are_rules_tracked(repo) {
        return Ok(());
    }
    repo.state_dir().create_ignored_dir()
}

/// For a store that lives in the working tree, in the format that the npm tool reads.
pub fn hide_store(notebook: &ConfinedPath) -> io::Result<()> {
    notebook.create_dir_all()?;
    add_lines(&rules_file(&notebook.parent()), &[HIDE_EVERYTHING])
}

/// A notebook that came from a clone or from the npm tool may lack the rule for these.
pub fn hide_personal_files(repo: &Repo) -> io::Result<()> {
    let rules = rules_file(&repo.state_dir());
    if rules.exists() {
        Ok(())
    } else if are_rules_tracked(repo) {
        exclude_derived_files(repo)
    } else {
        add_lines(&rules, &[CAPTURE_IGNORE_FILE, "/.gitignore"])
    }
}

/// For a checkout that has pulled a notebook which brought no rules of its own.
pub fn hide_only_personal_files(repo: &Repo) -> io::Result<()> {
    if !hides_everything(&repo.state_dir()) || are_rules_tracked(repo) {
        return Ok(());
    }
    let rules = rules_file(&repo.state_dir());
    add_lines(&rules, &[CAPTURE_IGNORE_FILE, "/.gitignore"])?;
    remove_lines(&rules, &[HIDE_EVERYTHING])
}

/// Takes away the rules of both tools, and leaves those that a shared notebook needs.
pub fn stop_hiding(repo: &Repo) -> io::Result<()> {
    let rules = rules_file(&repo.state_dir());
    repo.state_dir().create_dir_all()?;
    add_lines(&rules, &[CAPTURE_IGNORE_FILE])?;
    remove_lines(&rules, &[HIDE_EVERYTHING])?;
    let root_rules = ConfinedPath::trusting(repo.root()).join(RULES_FILE);
    remove_lines(&root_rules, &NPM_TOOL_RULES)
}

pub fn ignore_npm_tools_files(notebook: &ConfinedPath) -> io::Result<()> {
    add_lines(&notebook.join(RULES_FILE), &DERIVED_FILES)
}

/// As they are in a sparse checkout, where writing the file would replace the team's.
fn are_rules_tracked(repo: &Repo) -> bool {
    repo.git().is_some()
        && tracked_below(repo.root(), STATE_DIR, GitUse::Ask)
            .is_none_or(|tracked| tracked.contains(RULES_FILE))
}
