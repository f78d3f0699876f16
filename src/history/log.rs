//! Asks git for commits with their messages and changed files, whatever its settings for `log` are.

use anyhow::Result;

use super::Message;
use crate::repo::{Repo, RepoPath, git};

pub struct LoggedCommit {
    pub id: String,
    pub date: String,
    pub changes: Vec<Change>,
    author: String,
    text: String,
}

pub struct Change {
    pub path: RepoPath,
    pub renamed_from: Option<RepoPath>,
    /// The ids of its content. `None` where the file is not there, or not yet staged.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    MessagesOnly,
    /// Needs no file's content, which a partial clone may lack.
    PlainRenames,
    EditedRenames,
}

/// The latest commits that `start` reaches.
pub fn latest(repo: &Repo, start: &str, most: usize, detail: Detail) -> Result<Vec<LoggedCommit>> {
    let limit = format!("--max-count={most}");
    let arguments = arguments(detail, &[&limit, "--no-merges", start, "--"]);
    Ok(parse(&git::ask(repo, &arguments)?, detail))
}

/// The same for those that changed one file, under any of its names.
pub fn of_file(
    repo: &Repo,
    start: &str,
    path: &RepoPath,
    most: usize,
) -> Result<Vec<LoggedCommit>> {
    let limit = format!("--max-count={most}");
    let own = [
        &limit,
        "--no-merges",
        "--follow",
        start,
        "--",
        path.as_str(),
    ];
    let arguments = arguments(Detail::EditedRenames, &own);
    Ok(parse(&git::ask(repo, &arguments)?, Detail::EditedRenames))
}

/// In the order given.
pub fn of_ids(repo: &Repo, ids: &[&str], detail: Detail) -> Result<Vec<LoggedCommit>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let arguments = arguments(detail, &["--no-walk=unsorted", "--stdin"]);
    let said = git::ask_with_input(repo, &arguments, &(ids.join("\n") + "\n"))?;
    Ok(parse(&said, detail))
}

/// How the tracked files of the working tree differ from a commit's.
pub fn changes_since(repo: &Repo, commit: &str, detail: Detail) -> Result<Vec<Change>> {
    let arguments = [
        &["diff-index", "-z"],
        &change_options(detail)[..],
        &[commit, "--"],
    ]
    .concat();
    let said = git::ask(repo, &arguments)?;
    let mut fields = said.split(|&byte| byte == 0).map(String::from_utf8_lossy);
    let mut changes = Vec::new();
    while let Some(field) = fields.next() {
        let next = || fields.next().unwrap_or_default().into_owned();
        changes.extend(Change::parse(&field, next));
    }
    Ok(changes)
}

/// What is in the cache is not trusted as an argument for git.
pub fn is_commit_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn arguments<'a>(detail: Detail, own: &[&'a str]) -> Vec<&'a str> {
    let mut arguments = vec![
        "--literal-pathspecs",
        "log",
        "--no-show-signature",
        "--no-color",
    ];
    arguments.extend(["--encoding=UTF-8", "-z", "--format=%H%x00%as%x00%an%x00%B"]);
    if detail != Detail::MessagesOnly {
        arguments.push("--root");
        arguments.extend(change_options(detail));
    }
    arguments.extend(own);
    arguments
}

fn change_options(detail: Detail) -> [&'static str; 5] {
    let is_plain = detail == Detail::PlainRenames;
    let renames = if is_plain { "-M100%" } else { "-M" };
    ["--raw", "--no-abbrev", "--relative", "-l500", renames]
}

/// Every field ends in a NUL, which no message holds. A change is a field that starts with a colon,
/// and then its paths.
fn parse(log: &[u8], detail: Detail) -> Vec<LoggedCommit> {
    let mut commits: Vec<LoggedCommit> = Vec::new();
    let mut fields = log.split(|&byte| byte == 0).map(String::from_utf8_lossy);
    while let Some(field) = fields.next() {
        let field = field.trim_start();
        let mut next = || fields.next().unwrap_or_default().into_owned();
        if is_commit_id(field) {
            commits.push(LoggedCommit {
                id: field.to_owned(),
                date: next(),
                author: next(),
                text: next(),
                changes: Vec::new(),
            });
        } else if let Some(commit) = commits.last_mut() {
            commit.changes.extend(Change::parse(field, next));
        }
    }
    if detail == Detail::PlainRenames {
        for commit in &mut commits {
            pair_namesakes(&mut commit.changes);
        }
    }
    commits
}

impl Change {
    fn parse(line: &str, mut next_field: impl FnMut() -> String) -> Option<Change> {
        let mut words = line.strip_prefix(':')?.split(' ').skip(2);
        let before = content_id(words.next()?);
        let after = content_id(words.next()?);
        let mut renamed_from = None;
        if words.next()?.starts_with(['R', 'C']) {
            renamed_from = RepoPath::new(&next_field());
        }
        Some(Change {
            path: RepoPath::new(&next_field())?,
            renamed_from,
            before,
            after,
        })
    }

    pub fn earlier_path(&self) -> &RepoPath {
        self.renamed_from.as_ref().unwrap_or(&self.path)
    }
}

fn content_id(id: &str) -> Option<String> {
    id.bytes().any(|digit| digit != b'0').then(|| id.to_owned())
}

/// Without their content, the one deleted and the one added file of a name are taken for a move.
fn pair_namesakes(changes: &mut Vec<Change>) {
    let mut by_name: foldhash::HashMap<String, Vec<usize>> = Default::default();
    for (at, change) in changes.iter().enumerate() {
        if change.before.is_none() || change.after.is_none() {
            by_name
                .entry(change.path.name().to_owned())
                .or_default()
                .push(at);
        }
    }
    for places in by_name.values() {
        let deleted = places.iter().find(|&&at| changes[at].after.is_none());
        let added = places.iter().find(|&&at| changes[at].before.is_none());
        if let (Some(&deleted), Some(&added), 2) = (deleted, added, places.len()) {
            changes[added].renamed_from = Some(changes[deleted].path.clone());
            changes[added].before = changes[deleted].before.take();
        }
    }
    changes.retain(|change| change.before.is_some() || change.after.is_some());
}

impl LoggedCommit {
    /// The text is given out in no other form.
    pub fn message(&self) -> Message {
        Message::new(&self.text, &self.author)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(raw: &str, detail: Detail) -> Vec<String> {
        let log = format!("ab12|2020-01-02|A|Move\n\n:1 1 2 3 M\n|\n{raw}").replace('|', "\0");
        let commits = parse(log.as_bytes(), detail);
        assert_eq!(commits.len(), 1);
        let changes = commits[0].changes.iter();
        changes
            .map(|it| format!("{}>{}", it.earlier_path(), it.path))
            .collect()
    }

    #[test]
    fn neither_a_message_nor_a_path_passes_for_anything_else() {
        let raw = ":1 1 aa bb M|beef|:1 1 aa bb R090|:a|b|";
        assert_eq!(changes(raw, Detail::EditedRenames), ["beef>beef", ":a>b"]);
    }

    #[test]
    fn without_content_only_a_name_that_is_unique_makes_a_move() {
        let raw =
            ":1 0 aa 00 D|a/x|:0 1 00 bb A|b/x|:1 0 cc 00 D|a/y|:0 1 00 dd A|b/y|:0 1 00 ee A|c/y|";
        assert_eq!(
            changes(raw, Detail::PlainRenames),
            ["a/x>b/x", "a/y>a/y", "b/y>b/y", "c/y>c/y"]
        );
    }
}
