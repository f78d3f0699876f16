//! The commits that changed the code under a claim since it was verified.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use serde::Serialize;

use super::differ::{changed_files, subjects};
use super::excerpt::short;
use crate::lang::Piece;
use crate::notebook::{Checker, Claim, FileVersion, Verdict};
use crate::repo::{Repo, RepoPath, git};
use crate::text;

const COMMITS_SEARCHED: usize = 60;
const SUBJECT_BYTES: usize = 100;
/// Starts each commit in the log. No subject holds it.
const SEPARATOR: char = '\u{1}';

#[derive(Clone, PartialEq, Serialize)]
pub struct Commit {
    id: String,
    date: String,
    subject: String,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Causes {
    /// Latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<Commit>,
    /// The search ended before it came to the verified code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub earlier_commits: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub uncommitted: bool,
}

/// What one commit did to one file.
struct FileChange {
    commit: Commit,
    /// The ids of the file's content.
    before: String,
    after: String,
}

/// Reads each file's log, and each of its versions, once.
pub struct CommitFinder<'a> {
    repo: &'a Repo,
    logs: HashMap<RepoPath, Rc<[FileChange]>>,
    versions: HashMap<(RepoPath, String), Option<Rc<FileVersion>>>,
}

impl<'a> CommitFinder<'a> {
    pub fn new(repo: &'a Repo) -> CommitFinder<'a> {
        CommitFinder {
            repo,
            logs: HashMap::new(),
            versions: HashMap::new(),
        }
    }

    /// `verified` gives a file as it was stamped, where that is known.
    pub fn causes(
        &mut self,
        claim: &Claim,
        verdict: &Verdict,
        checker: &Checker,
        mut verified: impl FnMut(&RepoPath) -> Option<Rc<FileVersion>>,
    ) -> Causes {
        let mut causes = Causes::default();
        if !verdict.is_unsettled() || self.repo.git().is_none() {
            return causes;
        }
        for file in changed_files(verdict) {
            let now = checker.source(&file);
            let then = verified(&file);
            let Some(any) = then.as_ref().or(now.as_ref()) else {
                continue;
            };
            let subjects = subjects(claim, verdict, &file, any);
            let stamped = then.map(|it| digest(Some(&it), &subjects));
            let present = digest(now.as_deref(), &subjects);
            let head = claim.stamp().and_then(|stamp| stamp.head.as_deref());
            let search = Search {
                file: &file,
                subjects: &subjects,
                stamped,
                present,
                head,
            };
            self.walk(&search, &mut causes);
        }
        causes
    }

    fn walk(&mut self, search: &Search, causes: &mut Causes) {
        let Search { file, subjects, .. } = *search;
        let committed = git::file_at(self.repo, "HEAD", file);
        let committed = committed.map(|bytes| FileVersion::new(self.repo, file.clone(), bytes));
        causes.uncommitted |= digest(committed.as_ref(), subjects) != search.present;
        let since = search.head.and_then(|head| self.commits_since(head, file));
        let log = self.log(file);
        for change in log.iter() {
            let is_later = since.as_ref().map(|ids| ids.contains(&change.commit.id));
            let after = digest(self.version(file, &change.after).as_deref(), subjects);
            if Some(&after) == search.stamped.as_ref() {
                return;
            }
            if is_later == Some(false) || (is_later.is_none() && search.stamped.is_none()) {
                continue;
            }
            let before = digest(self.version(file, &change.before).as_deref(), subjects);
            if before != after && !causes.commits.contains(&change.commit) {
                causes.commits.push(change.commit.clone());
            }
        }
        let last = log.last().filter(|_| log.len() == COMMITS_SEARCHED);
        causes.earlier_commits |=
            last.is_some_and(|it| since.is_none_or(|ids| ids.contains(&it.commit.id)));
    }

    /// The ids of the file's commits that `head` did not have. `None` if git does not know it.
    fn commits_since(&self, head: &str, file: &RepoPath) -> Option<String> {
        if !head.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let range = format!("{head}..HEAD");
        self.ask_log(file, &["--format=%h", &range])
    }

    fn log(&mut self, file: &RepoPath) -> Rc<[FileChange]> {
        if !self.logs.contains_key(file) {
            let format = "--format=%x01%h %as %s";
            let said = self
                .ask_log(file, &[format, "--raw", "--abbrev=12"])
                .unwrap_or_default();
            let changes = said.split(SEPARATOR).filter_map(FileChange::parse);
            self.logs.insert(file.clone(), changes.collect());
        }
        Rc::clone(&self.logs[file])
    }

    fn ask_log(&self, file: &RepoPath, options: &[&str]) -> Option<String> {
        let limit = format!("--max-count={COMMITS_SEARCHED}");
        let common = [
            "--literal-pathspecs",
            "log",
            "--no-show-signature",
            "--no-merges",
            "--follow",
            "--abbrev=12",
            &limit,
        ];
        let args = [&common[..], options, &["--", file.as_str()]].concat();
        let said = git::ask(self.repo, &args).ok()?;
        Some(String::from_utf8_lossy(&said).into_owned())
    }

    fn version(&mut self, file: &RepoPath, id: &str) -> Option<Rc<FileVersion>> {
        let repo = self.repo;
        let entry = self.versions.entry((file.clone(), id.to_owned()));
        let version = entry.or_insert_with(|| {
            let bytes = git::ask(repo, &["cat-file", "blob", id]).ok()?;
            Some(Rc::new(FileVersion::new(repo, file.clone(), bytes)))
        });
        version.clone()
    }
}

/// What is looked for in one file's log.
struct Search<'a> {
    file: &'a RepoPath,
    subjects: &'a [Option<Piece>],
    stamped: Option<Digest>,
    present: Digest,
    /// The commit that was checked out at the stamp.
    head: Option<&'a str>,
}

/// The fingerprint of each subject that a version has.
type Digest = Vec<Option<String>>;

fn digest(version: Option<&FileVersion>, subjects: &[Option<Piece>]) -> Digest {
    let print_of = |subject: &Option<Piece>| match subject {
        Some(piece) => version?.print_of(piece),
        None => Some(version?.print_of_whole()),
    };
    subjects.iter().map(print_of).collect()
}

impl FileChange {
    /// From a commit's line and the `--raw` line of its file.
    fn parse(entry: &str) -> Option<FileChange> {
        let mut lines = entry.lines();
        let (id, rest) = lines.next()?.split_once(' ')?;
        let (date, subject) = rest.split_once(' ')?;
        let mut raw = lines.find(|line| line.starts_with(':'))?.split(' ').skip(2);
        Some(FileChange {
            commit: Commit {
                id: id.to_owned(),
                date: date.to_owned(),
                subject: short(&text::redact(subject), SUBJECT_BYTES),
            },
            before: raw.next()?.to_owned(),
            after: raw.next()?.to_owned(),
        })
    }
}

impl Causes {
    /// A line for each of the latest `max`.
    pub fn lines(&self, max: usize) -> String {
        let mut lines = String::new();
        if self.uncommitted && !self.commits.is_empty() {
            lines += "Changed by edits that are not committed\n";
        }
        for commit in self.commits.iter().take(max) {
            lines += &format!("Changed by {commit}\n");
        }
        let more = self.commits.len().saturating_sub(max);
        if self.earlier_commits {
            lines += "Changed by earlier commits too, perhaps\n";
        } else if more > 0 {
            lines += &format!("Changed by {}\n", text::count(more, "earlier commit"));
        }
        lines
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.id, self.date, self.subject)
    }
}
