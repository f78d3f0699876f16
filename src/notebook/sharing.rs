//! A notebook is private until someone shares it. Sharing is git's work: the logs are committed,
//! and a merge rule beside them makes branches unite their lines.

use anyhow::{Context, Result, bail};

use super::{Notebook, layout, safe_copies};
use crate::repo::{CAPTURE_IGNORE_FILE, ConfinedPath, Repo, git};

const MERGE_RULE: &str = ".raw/*.jsonl merge=union";
/// What stays out of git once the notebook is shared, besides the folders that ignore themselves.
const PERSONAL_FILES: [&str; 1] = [CAPTURE_IGNORE_FILE];
const NOTEBOOK: &str = ".coldstart/notebook";
const PUBLISHED: [&str; 4] = [
    layout::LOGS_FOLDER,
    layout::FORMAT_FILE,
    ".gitignore",
    ".gitattributes",
];

/// Creates the notebook if there is none, and shares it if asked. Returns a sentence on how it
/// stands.
pub fn start(repo: &Repo, share: bool) -> Result<String> {
    let notebook = Notebook::of(repo);
    if share
        && *notebook.folder() != layout::notebook_folder(repo)
        && !notebook.load()?.all.is_empty()
    {
        bail!(
            "the notes are in {}; share them from the main checkout, then merge that branch \
             here",
            notebook.folder().display()
        );
    }
    let folder = if share {
        layout::notebook_folder(repo)
    } else {
        notebook.folder().to_owned()
    };
    layout::create(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    if share {
        stop_hiding(repo).with_context(|| {
            format!(
                "cannot write in {}; check the permissions",
                folder.display()
            )
        })?;
    }
    Ok(standing(repo, &folder))
}

fn standing(repo: &Repo, folder: &ConfinedPath) -> String {
    if !layout::is_shared(folder) {
        return "The notebook is private; `coldstart kb init --commit-notebook` shares it \
                through git."
            .to_owned();
    }
    match hiding_rule(repo) {
        None => "The notebook is shared; `coldstart kb commit` publishes new notes.".to_owned(),
        Some(rule) => format!(
            "The notebook stays private while git ignores it by {rule}; remove that rule to \
             share it."
        ),
    }
}

fn stop_hiding(repo: &Repo) -> std::io::Result<()> {
    let folder = layout::notebook_folder(repo);
    layout::add_lines(&folder.join(".gitattributes"), &[MERGE_RULE])?;
    if !layout::is_shared(&folder) {
        safe_copies::discard_all(&folder);
    }
    let privacy_file = layout::privacy_file(&folder);
    layout::add_lines(&privacy_file, &PERSONAL_FILES)?;
    layout::remove_lines(&privacy_file, &[layout::HIDE_EVERYTHING])?;
    layout::remove_lines(
        &ConfinedPath::trusting(repo.root()).join(".gitignore"),
        &layout::NPM_TOOL_PRIVACY_RULES,
    )
}

/// A notebook that came from a clone or from the npm tool may lack the rule for these.
pub fn hide_personal_files(repo: &Repo) -> std::io::Result<()> {
    let privacy_file = layout::privacy_file(&layout::notebook_folder(repo));
    if privacy_file.exists() {
        Ok(())
    } else {
        layout::add_lines(
            &privacy_file,
            &[&PERSONAL_FILES[..], &["/.gitignore"]].concat(),
        )
    }
}

/// Makes the state folder if need be, with a rule that keeps a file in it out of git.
pub fn hide_generated_file(repo: &Repo, name: &str) -> std::io::Result<()> {
    let folder = layout::notebook_folder(repo);
    if !folder.exists() {
        return repo.state_dir().create_ignored_dir();
    }
    hide_personal_files(repo)?;
    layout::add_lines(&layout::privacy_file(&folder), &[name])
}

/// The ignore rule, as `file:line:pattern`, that would keep a new log out of git.
fn hiding_rule(repo: &Repo) -> Option<String> {
    let probe = format!("{NOTEBOOK}/.raw/any{}", layout::LOG_ENDING);
    let said = git::ask(repo, &["check-ignore", "--verbose", "--no-index", &probe]).ok()?;
    let rule = String::from_utf8_lossy(&said)
        .split('\t')
        .next()?
        .to_owned();
    (!rule.contains(":!")).then_some(rule)
}

pub fn is_tracked(repo: &Repo) -> bool {
    git::paths(repo, &["ls-files", "-z", "--", NOTEBOOK]).is_ok_and(|paths| !paths.is_empty())
}

/// Commits the notebook and nothing else; other staged work stays staged. Returns how many logs
/// changed.
pub fn commit(repo: &Repo, message: &str) -> Result<Option<usize>> {
    if repo.git().is_none() {
        bail!(
            "{} is not in a git repository; run `git init` first",
            repo.root().display()
        );
    }
    let folder = layout::notebook_folder(repo);
    if !layout::is_shared(&folder) {
        bail!("the notebook is private; share it first with `coldstart kb init --commit-notebook`");
    }
    if let Some(rule) = hiding_rule(repo) {
        bail!("git ignores the notebook by {rule}; remove that rule to share it");
    }
    layout::create(&folder)?;
    layout::add_lines(&folder.join(".gitattributes"), &[MERGE_RULE])?;
    let published = PUBLISHED.map(|name| format!("{NOTEBOOK}/{name}"));
    let mut paths: Vec<&str> = published.iter().map(String::as_str).collect();
    paths.push(".coldstart/.gitignore");
    // Git refuses a path that matches no file, as an empty `.raw` does.
    let list = [
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ];
    let listed = git::paths(repo, &limited_to(&paths, &list))?;
    paths.retain(|path| listed.iter().any(|file| file.as_str().starts_with(path)));
    git::run(repo, &limited_to(&paths, &["add", "--all"]))?;
    let diff = ["diff", "--cached", "--name-only", "--no-renames", "-z"];
    let changed = git::paths(repo, &limited_to(&paths, &diff))?;
    if changed.is_empty() {
        return Ok(None);
    }
    let commit = ["commit", "--quiet", "--only", "--message", message];
    git::run(repo, &limited_to(&paths, &commit))?;
    let logs = changed
        .iter()
        .filter(|path| path.as_str().ends_with(layout::LOG_ENDING));
    Ok(Some(logs.count()))
}

/// The arguments of a git command that acts on `paths` alone.
fn limited_to<'a>(paths: &[&'a str], command: &[&'a str]) -> Vec<&'a str> {
    [command, &["--"], paths].concat()
}
