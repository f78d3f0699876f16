//! The ignore rules that keep from git what is not shared.

use std::io;

use super::layout;
use crate::repo::{CAPTURE_IGNORE_FILE, ConfinedPath, GitUse, MAX_FILE_BYTES, Repo};
use crate::repo::{STATE_DIR, disk, git, tracked_below};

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
/// What may quote or name a private note, and what is personal. Checking out a branch replaces or
/// removes the rules in the working tree, and cannot reach these.
const EXCLUDED: [&str; 6] = [
    "**/.coldstart/.coldstartignore",
    "**/.coldstart/graph.html",
    "**/.coldstart/notebook/index.html",
    "**/.coldstart/notebook/notes/",
    "**/.coldstart/notebook/.metrics/",
    "**/.coldstart/notebook/.worklist*",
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

/// Called before the viewer, the graph or a worklist is written. In a sandbox, a rule in the working
/// tree has to do until the next hook.
pub fn make_room_for(repo: &Repo, file: &ConfinedPath) -> io::Result<()> {
    if repo.git().is_none() || exclude_derived_files(repo).is_err() {
        hide_pages_in_tree(&repo.state_dir())?;
    }
    file.parent().create_dir_all()
}

fn hide_pages_in_tree(state_dir: &ConfinedPath) -> io::Result<()> {
    if !state_dir.exists() {
        return state_dir.create_ignored_dir();
    }
    if hides_everything(state_dir) {
        return Ok(());
    }
    let viewer = format!("{}/{}", layout::FOLDER, layout::VIEWER);
    add_lines(&rules_file(state_dir), &[layout::GRAPH, &viewer])
}

/// For those that a sandbox or an earlier release wrote.
pub fn exclude_pages_if_any(repo: &Repo) -> io::Result<()> {
    if layout::viewer_file(repo).exists() || repo.state_dir().join(layout::GRAPH).exists() {
        exclude_derived_files(repo)?;
    }
    Ok(())
}

/// The same for all that an earlier release or the npm tool wrote beside its private notes.
pub fn exclude_derived_files_if_any(repo: &Repo, notebook: &ConfinedPath) -> io::Result<()> {
    if layout::rendered_folder(notebook).exists() || !derived_files(notebook)?.is_empty() {
        exclude_derived_files(repo)?;
    }
    Ok(())
}

fn exclude_derived_files(repo: &Repo) -> io::Result<()> {
    let Some(exclude) = exclude_file(repo) else {
        return Ok(());
    };
    exclude.parent().create_dir_all()?;
    add_lines(&exclude, &EXCLUDED)
}

/// The viewer, the graph, the worklists and the npm tool's metrics. They may name any note.
pub fn derived_files(notebook: &ConfinedPath) -> io::Result<Vec<ConfinedPath>> {
    let mut files = vec![
        notebook.join(layout::VIEWER),
        notebook.parent().join(layout::GRAPH),
    ];
    for name in notebook.list()? {
        if name.starts_with(".worklist") {
            files.push(notebook.join(name));
        }
    }
    let metrics = notebook.join(layout::METRICS_FOLDER);
    for name in metrics.list().unwrap_or_default() {
        files.push(metrics.join(name));
    }
    files.retain(ConfinedPath::is_file);
    Ok(files)
}

/// Once there is nothing left to hide. Worktrees share the rules, so they stay while there are any.
pub fn unhide_derived_files(repo: &Repo) -> io::Result<()> {
    match (repo.git(), exclude_file(repo)) {
        (Some(git), Some(exclude)) if git.linked_worktrees().is_empty() => {
            remove_lines(&exclude, &EXCLUDED)
        }
        _ => Ok(()),
    }
}

/// The user may have linked it to a file of their own.
fn exclude_file(repo: &Repo) -> Option<ConfinedPath> {
    let file = repo.git()?.common.join("info/exclude");
    let real = dunce::canonicalize(&file).unwrap_or(file);
    Some(ConfinedPath::chosen(&real))
}

/// As they are in a sparse checkout, where writing the file would replace the team's.
fn are_rules_tracked(repo: &Repo) -> bool {
    repo.git().is_some()
        && tracked_below(repo.root(), STATE_DIR, GitUse::Ask)
            .is_none_or(|tracked| tracked.contains(RULES_FILE))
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
fn remove_lines(file: &ConfinedPath, lines: &[&str]) -> io::Result<()> {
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
