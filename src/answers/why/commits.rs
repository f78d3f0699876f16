//! Chooses the commits that best explain some code.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::follow::{End, Follower};
use crate::answers::room::Room;
use crate::history::lineage::FileCommit;
use crate::history::log::{self, Detail};
use crate::history::version::Version;
use crate::history::{self, Commit, CommitKind, History};
use crate::lang::Symbol;
use crate::repo::git::{self, Objects};
use crate::repo::{Repo, RepoPath};
use crate::text::clip;

const MAX_SHOWN: usize = 8;
/// The message of a larger commit is seldom about this code.
const FOCUSED_FILES: usize = 12;
const SUBJECT_BYTES: usize = 120;
/// Of a whole file: how many messages are read, and how many of the best commits are compared.
const MAX_MESSAGES: usize = 500;
const MAX_COMPARED: usize = 40;

const NO_GIT: &str = "There are no commits to read here.";
const SHALLOW: &str = "This clone is shallow, so earlier commits were not searched.";
const PARTIAL: &str = "This clone lacks some earlier versions, which were not searched.";
const MERGED: &str = "It came with a merge, and its commits before that were not found.";
const ENOUGH: &str = "Earlier commits were not searched.";

/// Those that changed the code, the most telling first.
#[derive(Default)]
pub struct Changes {
    commits: Vec<ShownCommit>,
    /// How many more there are, some of which may only have moved or reformatted it.
    unread: usize,
    pub limit: Option<&'static str>,
}

#[derive(Clone, Serialize)]
pub struct ShownCommit {
    #[serde(flatten)]
    commit: Commit,
    /// It brought the file or the symbol.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    added: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    explanation: String,
    /// From the latest.
    #[serde(skip)]
    place: usize,
    #[serde(skip)]
    is_about_formatting: bool,
}

impl Changes {
    pub fn of_symbol(repo: &Repo, history: &History, present: Version, name: &str) -> Changes {
        Changes::or_limit(repo, || {
            let mut follower = Follower::new(repo, history, name)?;
            let path = committed_path(repo, &present.path);
            let is_cut_short = follower.follow(&present, path).is_err() || follower.has_gaps;
            let trail = &follower.trail;
            let limit = match trail.end {
                _ if is_cut_short => Some(PARTIAL),
                End::Enough => Some(ENOUGH),
                End::Exhausted => Some(MERGED),
                End::Origin | End::Uncommitted => None,
            };
            let has_origin = trail.end == End::Origin;
            let mut commits = Vec::new();
            let mut objects = Objects::open(repo)?;
            for commit in ranked(repo, &trail.changes, has_origin, Symbol::last_name(name))? {
                let change = &trail.changes[commit.place];
                if !commit.is_about_formatting || changes_code(repo, change, &commit, &mut objects)?
                {
                    commits.push(commit);
                }
            }
            Ok(Changes {
                commits,
                unread: 0,
                limit,
            })
        })
    }

    pub fn of_file(repo: &Repo, history: &History, path: &RepoPath) -> Changes {
        Changes::or_limit(repo, || {
            let mut objects = Objects::open(repo)?;
            let path = &committed_path(repo, path);
            let mut all = history.commits_of(path, None);
            let mut has_origin = starts_with_last(&all, &mut objects)?;
            if !has_origin && all.len() < MAX_COMPARED {
                let name = all.last().map_or(path, |it| &it.earlier_path).clone();
                all.extend(history.older_commits_of(repo, &name, None)?);
                has_origin = starts_with_last(&all, &mut objects)?;
            }
            let latest = &all[..all.len().min(MAX_MESSAGES)];
            let has_origin = has_origin && latest.len() == all.len();
            let mut changes = Changes {
                unread: all.len(),
                ..Changes::default()
            };
            if all.is_empty() && git::has_file(repo, "HEAD", path) {
                changes.limit = Some(MERGED);
            }
            for commit in ranked(repo, latest, has_origin, path.name())?
                .into_iter()
                .take(MAX_COMPARED)
            {
                if changes.commits.len() == MAX_SHOWN {
                    break;
                }
                changes.unread -= 1;
                if changes_code(repo, &latest[commit.place], &commit, &mut objects)? {
                    changes.commits.push(commit);
                }
            }
            Ok(changes)
        })
    }

    fn or_limit(repo: &Repo, search: impl FnOnce() -> Result<Changes>) -> Changes {
        let mut changes = Changes::default();
        if repo.head().is_none() {
            changes.limit = Some(NO_GIT);
            return changes;
        }
        match search() {
            Ok(found) => changes = found,
            Err(_) if git::ask(repo, &["version"]).is_err() => changes.limit = Some(NO_GIT),
            Err(_) => changes.limit = Some(PARTIAL),
        }
        if repo.is_shallow() {
            changes.limit = Some(SHALLOW);
            // The first commit that it has seems to add everything.
            changes.commits.retain(|it| !it.added);
        }
        changes
    }

    /// Those that fit, reverts and fixes first, and how many are left.
    pub fn choose(&self, room: &mut Room) -> (Vec<ShownCommit>, usize) {
        let fitting = self.commits.iter().filter(|it| room.take(it));
        let mut shown: Vec<ShownCommit> = fitting.take(MAX_SHOWN).cloned().collect();
        shown.sort_by_key(|it| (it.added, it.commit.kind, it.place));
        let omitted = self.commits.len() + self.unread - shown.len();
        (shown, omitted)
    }
}

/// A file that has just been moved has its commits under its old path.
fn committed_path(repo: &Repo, path: &RepoPath) -> RepoPath {
    if git::has_file(repo, "HEAD", path) {
        return path.clone();
    }
    let changes = log::changes_since(repo, "HEAD", Detail::EditedRenames).unwrap_or_default();
    let own = changes.iter().find(|it| it.path == *path);
    own.map_or(path, log::Change::earlier_path).clone()
}

/// Whether the last of the commits brought the file.
fn starts_with_last(commits: &[FileCommit], objects: &mut Objects) -> Result<bool> {
    let Some(last) = commits.last() else {
        return Ok(false);
    };
    let before = objects.file_at(&format!("{}^", last.id), &last.earlier_path)?;
    Ok(before.is_none() && objects.file_at(&last.id, &last.path)?.is_some())
}

/// What cannot be compared is taken to have.
fn changes_code(
    repo: &Repo,
    commit: &FileCommit,
    shown: &ShownCommit,
    objects: &mut Objects,
) -> Result<bool> {
    let before = objects.file_at(&format!("{}^", commit.id), &commit.earlier_path)?;
    let after = objects.file_at(&commit.id, &commit.path)?;
    let before = before.and_then(|it| Version::new(repo, &commit.earlier_path, &it));
    let after = after.and_then(|it| Version::new(repo, &commit.path, &it));
    let Some((before, after)) = before.zip(after) else {
        return Ok(true);
    };
    let is_reformatted = shown.is_about_formatting && after.sorted_words() == before.sorted_words();
    Ok(!is_reformatted && !after.has_code_of(&before))
}

/// The sorts take turns, so that many bare fixes do not crowd out a change that explains itself.
fn ranked(
    repo: &Repo,
    commits: &[FileCommit],
    has_origin: bool,
    topic: &str,
) -> Result<Vec<ShownCommit>> {
    let ids: Vec<&str> = commits.iter().map(|it| it.id.as_str()).collect();
    let mut ranked = Vec::new();
    let mut messages = BTreeSet::new();
    let mut next_turn = NextTurns::default();
    for logged in log::of_ids(repo, &ids, Detail::MessagesOnly)? {
        let Some(place) = ids.iter().position(|&id| id == logged.id) else {
            continue;
        };
        let message = logged.message();
        let shown = ShownCommit {
            commit: Commit {
                id: history::short_id(&logged.id),
                kind: message.kind(),
                subject: clip(&message.subject, SUBJECT_BYTES).into_owned(),
                date: logged.date,
            },
            added: has_origin && place + 1 == commits.len(),
            explanation: message.explanation(topic),
            place,
            is_about_formatting: message.is_about_formatting(),
        };
        // One change often lands on two branches.
        let is_new = messages.insert(shown.commit.subject.clone() + &shown.explanation);
        let turn = if is_new || shown.added {
            next_turn.take(&shown, commits[place].files.unwrap_or(1))
        } else {
            usize::MAX
        };
        ranked.push((turn, shown));
    }
    ranked.sort_by_key(|&(turn, _)| turn);
    Ok(ranked.into_iter().map(|(_, shown)| shown).collect())
}

/// When the next commit of each sort comes.
struct NextTurns {
    explained_fix: usize,
    explained_change: usize,
    bare_fix: usize,
    bare_change: usize,
}

impl Default for NextTurns {
    fn default() -> NextTurns {
        NextTurns {
            explained_fix: 1,
            explained_change: 2,
            bare_fix: 3,
            bare_change: 5,
        }
    }
}

impl NextTurns {
    fn take(&mut self, shown: &ShownCommit, files: usize) -> usize {
        let next = match (shown.commit.kind, shown.explanation.is_empty()) {
            _ if shown.added => return 2,
            (CommitKind::Revert, _) => return 0,
            _ if files > FOCUSED_FILES => return MAX_SHOWN + files,
            (CommitKind::Fix, false) => &mut self.explained_fix,
            (CommitKind::Change, false) => &mut self.explained_change,
            (CommitKind::Fix, true) => &mut self.bare_fix,
            (CommitKind::Change, true) => &mut self.bare_change,
        };
        *next += 1;
        *next - 1
    }
}

impl fmt::Display for ShownCommit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.commit.kind {
            _ if self.added => "Added",
            CommitKind::Revert => "Reverted",
            CommitKind::Fix => "Fixed",
            CommitKind::Change => "Changed",
        };
        writeln!(f, "{what}: {}", self.commit)?;
        if !self.explanation.is_empty() {
            writeln!(f, "  | {}", self.explanation)?;
        }
        Ok(())
    }
}
