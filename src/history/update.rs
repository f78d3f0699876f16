//! Brings the stored history to another `HEAD`. Only commits that it lacks are read, and the rows
//! end in git's own order, so that the outcome is that of a first build.

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::columns::{Columns, ColumnsWriter, Header, NewRow};
use super::log::{self, Detail, LoggedCommit};
use super::words::{self, MessageWords};
use super::{CommitKind, MAX_COMMITS, MAX_FILES_IN_A_COMMIT};
use crate::repo::{ConfinedPath, Repo, git};
use crate::text::{self, Tokeniser};

const SUBJECT_BYTES: usize = 120;

/// Where a row of the new history comes from.
enum Source {
    Stored(usize),
    /// With its id.
    Git(String),
}

pub fn up_to(head: &str, stored: &Columns, repo: &Repo, cache: &ConfinedPath) -> Result<Columns> {
    if stored.len() > 0
        && let Ok(columns) = extend(head, stored, repo, cache)
    {
        return Ok(columns);
    }
    build(head, Detail::EditedRenames, repo, cache)
        .or_else(|_| build(head, Detail::PlainRenames, repo, cache))
}

fn build(head: &str, detail: Detail, repo: &Repo, cache: &ConfinedPath) -> Result<Columns> {
    let commits = log::latest(repo, head, MAX_COMMITS, detail)?;
    let nothing = Columns::default();
    let mut writer = ColumnsWriter::after(&nothing);
    for row in &rows_of(&commits) {
        writer.add(row);
    }
    let columns = writer.store(head, detail == Detail::EditedRenames, cache);
    MessageWords::default().store_with(&columns, 0..columns.len(), cache);
    Ok(columns)
}

fn extend(head: &str, stored: &Columns, repo: &Repo, cache: &ConfinedPath) -> Result<Columns> {
    let sources = match straight_above(head, stored, repo) {
        Some(sources) => sources,
        None => listed_anew(head, stored, repo)?,
    };
    let mut unread = Vec::new();
    let mut new_positions = Vec::new();
    for (position, source) in sources.iter().enumerate() {
        if let Source::Git(id) = source {
            unread.push(id.as_str());
            new_positions.push(position);
        }
    }
    let detail = if stored.has_edited_renames {
        Detail::EditedRenames
    } else {
        Detail::PlainRenames
    };
    let commits = log::of_ids(repo, &unread, detail)?;
    let mut rows = rows_of(&commits).into_iter();
    let mut writer = ColumnsWriter::after(stored);
    for source in &sources {
        match source {
            Source::Stored(position) => writer.copy(*position),
            Source::Git(_) => writer.add(&rows.next().context("git left a commit out")?),
        }
    }
    let columns = writer.store(head, stored.has_edited_renames, cache);
    match MessageWords::stored(cache) {
        Some(words) => words.store_with(&columns, new_positions.into_iter(), cache),
        None => MessageWords::default().store_with(&columns, 0..columns.len(), cache),
    }
    Ok(columns)
}

/// Where new commits stand in one line on the stored ones, git need not walk those again.
fn straight_above(head: &str, stored: &Columns, repo: &Repo) -> Option<Vec<Source>> {
    if !log::is_commit_id(&stored.head) {
        return None;
    }
    let limit = format!("--max-count={MAX_COMMITS}");
    let range = format!("{}..{head}", stored.head);
    let said = git::ask(repo, &["rev-list", "--parents", &limit, &range, "--"]).ok()?;
    let mut sources = Vec::new();
    let mut expected = head;
    for line in str::from_utf8(&said).ok()?.lines() {
        let (id, parents) = line.split_once(' ')?;
        if id != expected {
            return None;
        }
        sources.push(Source::Git(id.to_owned()));
        expected = parents;
    }
    if expected != stored.head {
        return None;
    }
    sources.extend((0..stored.len()).map(Source::Stored));
    sources.truncate(MAX_COMMITS);
    Some(sources)
}

/// After a merge, a rebase or a change of branch.
fn listed_anew(head: &str, stored: &Columns, repo: &Repo) -> Result<Vec<Source>> {
    let limit = format!("--max-count={MAX_COMMITS}");
    let said = git::ask(repo, &["rev-list", "--no-merges", &limit, head, "--"])?;
    let positions: HashMap<&str, usize> = (0..stored.len()).map(|it| (stored.id(it), it)).collect();
    let sources = str::from_utf8(&said)?
        .lines()
        .map(|id| match positions.get(id) {
            Some(&position) => Source::Stored(position),
            None => Source::Git(id.to_owned()),
        });
    Ok(sources.collect())
}

fn rows_of(commits: &[LoggedCommit]) -> Vec<NewRow<'_>> {
    let mut tokeniser = Tokeniser::default();
    commits
        .iter()
        .map(|it| row_of(&mut tokeniser, it))
        .collect()
}

fn row_of<'a>(tokeniser: &mut Tokeniser, commit: &'a LoggedCommit) -> NewRow<'a> {
    let message = commit.message();
    // Notes that were committed with the code are not what the message is about.
    let changes: Vec<_> = commit
        .changes
        .iter()
        .filter(|it| !it.path.is_internal())
        .collect();
    let mut terms = Vec::new();
    if (1..=MAX_FILES_IN_A_COMMIT).contains(&changes.len()) {
        terms = words::hashes_of(&message, tokeniser);
    }
    let mut header = Header {
        date: commit.date.clone(),
        kind: message.kind(),
        subject: text::clip(&message.subject, SUBJECT_BYTES).into_owned(),
        reason: String::new(),
    };
    if header.kind == CommitKind::Revert {
        header.reason = message.explanation("");
    }
    NewRow {
        id: &commit.id,
        header,
        terms,
        changes,
    }
}
