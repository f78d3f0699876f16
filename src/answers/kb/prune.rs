//! `kb prune`: the notes whose code is all gone. It retracts them only when told to.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, bail};
use serde::Serialize;

use super::differ::Differ;
use super::excerpt::{Identity, heading};
use super::unsettled::note_retraction;
use crate::answers::{Answer, Workspace};
use crate::notebook::sharing::Standing;
use crate::notebook::write::{Outcome, Reuse, Writer};
use crate::notebook::{Checker, FileVersion, Note, Notes, Privacy, Report};
use crate::repo::{Repo, RepoPath, git};
use crate::text::{count, one_line};

const NOTES_SHOWN: usize = 50;

#[derive(Serialize)]
pub struct Pruned {
    retracted: bool,
    notes: Vec<GoneNote>,
    /// They are private, and another branch or worktree has their code.
    elsewhere: Vec<GoneNote>,
}

#[derive(Serialize)]
struct GoneNote {
    #[serde(flatten)]
    identity: Identity,
    paths: Vec<String>,
    #[serde(skip)]
    id: String,
    #[serde(skip)]
    line: String,
}

pub fn list(workspace: &Workspace) -> Result<Pruned> {
    Ok(find(workspace, &workspace.notes()?, &workspace.checker()))
}

pub fn retract(workspace: &Workspace) -> Result<Pruned> {
    workspace.notes()?;
    let checker = workspace.checker();
    let mut writer = Writer::new(&workspace.notebook, &checker, workspace.repo().root())?;
    let mut pruned = find(workspace, writer.notes(), &checker);
    for GoneNote { id, .. } in &pruned.notes {
        if let Outcome::Rejected { message, .. } =
            writer.write(&note_retraction(id), &Reuse::default())?
        {
            bail!("cannot retract {id}: {message}; those listed before it were retracted");
        }
    }
    writer.finish();
    pruned.retracted = true;
    Ok(pruned)
}

fn find(workspace: &Workspace, notes: &Notes, checker: &Checker) -> Pruned {
    let mut pruned = Pruned {
        retracted: false,
        notes: Vec::new(),
        elsewhere: Vec::new(),
    };
    let mut differ = Differ::new(workspace, usize::MAX);
    let is_sharing = Standing::of(workspace.repo()).shares();
    for note in notes.active() {
        let report = checker.report(note);
        if !report.has_lost_all_code() {
            continue;
        }
        let mut claims = report.claims.iter();
        if claims.any(|(claim, verdict)| !differ.renames(claim, verdict, checker).is_empty()) {
            continue;
        }
        // The retraction of a shared note stays on its branch.
        let is_private = !is_sharing || note.private == Some(Privacy::Wholly);
        if is_private && is_elsewhere(&report, workspace, checker) {
            pruned.elsewhere.push(GoneNote::of(note, &report));
        } else {
            pruned.notes.push(GoneNote::of(note, &report));
        }
    }
    pruned
}

/// Every branch reads the private notes. Their code may be work that has yet to reach this one, or
/// this one may be deleting what the main branch still has.
fn is_elsewhere(report: &Report, workspace: &Workspace, checker: &Checker) -> bool {
    let repo = workspace.repo();
    let main = other_main_branch(repo);
    let matched = report.note.matched.as_deref().and_then(RepoPath::new);
    if matched.is_some_and(|path| {
        main.as_ref()
            .is_some_and(|it| git::has_file(repo, it, &path))
            || !was_deleted_here(repo, &path)
    }) {
        return true;
    }
    report.claims.iter().any(|(claim, _)| {
        let Some(path) = RepoPath::new(claim.path) else {
            return false;
        };
        let has_code = |bytes: Vec<u8>| {
            let version = FileVersion::new(repo, path.clone(), bytes);
            !checker.verdict_in(claim, &version).is_gone
        };
        let mut commits = unmerged_tips(repo, &path).into_iter();
        let is_on_a_branch = commits.any(|commit| {
            let base = git::ask(repo, &["merge-base", "HEAD", &commit]).unwrap_or_default();
            let base = String::from_utf8_lossy(&base);
            git::file_at(repo, &commit, &path).is_some_and(has_code)
                && !git::file_at(repo, base.trim(), &path).is_some_and(has_code)
        });
        let on_main = main
            .as_ref()
            .and_then(|main| git::file_at(repo, main, &path));
        is_on_a_branch
            || on_main.is_some_and(has_code)
            || is_uncommitted_elsewhere(&path, workspace, has_code)
    })
}

/// `None` if it is the one that is checked out.
fn other_main_branch(repo: &Repo) -> Option<String> {
    let name_of = |reference: &str| {
        let said = git::ask(repo, &["rev-parse", "--abbrev-ref", reference, "--"]).ok()?;
        Some(String::from_utf8_lossy(&said).lines().next()?.to_owned())
    };
    let main = ["origin/HEAD", "main", "master"]
        .into_iter()
        .find_map(name_of)?;
    (name_of("HEAD")? != main.trim_start_matches("origin/")).then_some(main)
}

fn was_deleted_here(repo: &Repo, path: &RepoPath) -> bool {
    let pathspec = format!(":(literal){}", path.as_str());
    let listed = git::ask(
        repo,
        &["rev-list", "--max-count=1", "HEAD", "--", &pathspec],
    );
    listed.is_ok_and(|it| !it.is_empty()) || unmerged_tips(repo, path).is_empty()
}

/// The commits that last changed the file on the branches and stashes that `HEAD` does not have.
fn unmerged_tips(repo: &Repo, path: &RepoPath) -> BTreeSet<String> {
    let pathspec = format!(":(literal){}", path.as_str());
    let arguments = [
        "rev-list",
        "--max-count=20",
        "--all",
        "--not",
        "HEAD",
        "--",
        &pathspec,
    ];
    let listed = git::ask(repo, &arguments).unwrap_or_default();
    String::from_utf8_lossy(&listed)
        .lines()
        .map(str::to_owned)
        .collect()
}

fn is_uncommitted_elsewhere(
    path: &RepoPath,
    workspace: &Workspace,
    has_code: impl Fn(Vec<u8>) -> bool,
) -> bool {
    workspace.checkouts().iter().any(|(checkout, _)| {
        checkout.root() != workspace.repo().root()
            && checkout.read(path).is_ok_and(&has_code)
            && !git::file_at(checkout, "HEAD", path).is_some_and(&has_code)
    })
}

impl GoneNote {
    fn of(note: &Note, report: &Report) -> GoneNote {
        GoneNote {
            identity: Identity::of(note),
            paths: note.paths().into_iter().map(str::to_owned).collect(),
            id: note.id.clone(),
            line: one_line(&format!("{} {}", heading(note), report.label())),
        }
    }
}

impl Answer for Pruned {}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let notes = count(self.notes.len(), "note");
        let verb = if self.retracted { "retracted " } else { "" };
        writeln!(f, "kb prune: {verb}{notes} whose code is all gone")?;
        for note in self.notes.iter().take(NOTES_SHOWN) {
            writeln!(f, "{}", note.line)?;
        }
        if self.notes.len() > NOTES_SHOWN {
            writeln!(
                f,
                "+{} more: --json has them all",
                self.notes.len() - NOTES_SHOWN
            )?;
        }
        if !self.elsewhere.is_empty() {
            let kept = count(self.elsewhere.len(), "other note");
            writeln!(f, "Kept: {kept} whose code another branch or worktree has.")?;
        }
        if !self.retracted && !self.notes.is_empty() {
            writeln!(
                f,
                "`coldstart kb prune --yes` retracts them, and `kb log ID` keeps what they said. \
                 For code that was rewritten elsewhere, use `coldstart kb repair ID`."
            )?;
        }
        Ok(())
    }
}
