//! Who wrote each shared record. The notebook holds no names, so this is asked of git: the author
//! of the first commit that has the record, as a change file or as a line of a log.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::sharing;
use crate::repo::{Repo, git};

static TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""ts"\s*:\s*"([^"]+)""#).expect("it is valid"));

#[derive(Clone, Serialize)]
pub struct Authorship {
    /// `None` if the record is older than all that a shallow clone has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    pub commit: String,
}

/// By the time of the record. `None` if git cannot tell, as in a partial clone.
pub fn of_note(repo: &Repo, id: &str) -> Option<HashMap<String, Authorship>> {
    let git = repo.git()?;
    let mut authors = HashMap::new();
    if git.head().is_none() {
        return Some(authors);
    }
    let mut args = vec![
        "log",
        "--reverse",
        "--date-order",
        "--full-history",
        "--root",
    ];
    args.extend([
        "--patch",
        "--unified=0",
        "--text",
        "--no-renames",
        "--no-color",
    ]);
    args.extend(["--no-ext-diff", "--no-textconv", "--no-show-signature"]);
    args.extend(["--format=%x00%h%x09%p%x09%aN", "--"]);
    let pathspecs = sharing::pathspecs_of(id);
    args.extend(pathspecs.iter().map(String::as_str));
    let said = git::ask(repo, &args).ok()?;
    let is_shallow = git.common.join("shallow").exists();
    for entry in String::from_utf8_lossy(&said).split('\0') {
        let mut lines = entry.lines();
        let header: Vec<&str> = lines.next().unwrap_or_default().splitn(3, '\t').collect();
        let [commit, parents, author] = header[..] else {
            continue;
        };
        let is_cut_off = is_shallow && parents.is_empty();
        let authorship = Authorship {
            author: (!is_cut_off).then(|| author.to_owned()),
            commit: commit.to_owned(),
        };
        for line in lines.filter(|line| line.starts_with('+')) {
            for time in TIME.captures_iter(line) {
                authors
                    .entry(time[1].to_owned())
                    .or_insert_with(|| authorship.clone());
            }
        }
    }
    Some(authors)
}
