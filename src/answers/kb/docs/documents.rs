//! The files that agents are told to trust, and when each of their lines was written.

use std::collections::{BTreeSet, VecDeque};
use std::sync::OnceLock;

use anyhow::Result;

use super::mentions::{self, Mention};
use super::tree::Tree;
use crate::history::{Commit, log};
use crate::index::Role;
use crate::repo::{ChangeSet, PathFilter, Repo, RepoPath, git};
use crate::text;

pub struct Document {
    pub path: RepoPath,
    pub mentions: Vec<Mention>,
    /// For each line, the commit that wrote it. `None` if none has yet.
    origins: OnceLock<Vec<Option<String>>>,
    text_before: OnceLock<String>,
}

/// `globs` are those of the clients, and those of the settings. A file that one imports with `@` is
/// read too.
pub fn read(
    repo: &Repo,
    tree: &Tree,
    [loaded, added]: [&[&str]; 2],
    warnings: &mut Vec<String>,
) -> Result<Vec<Document>> {
    let is_loaded = PathFilter::new(loaded)?;
    let either = PathFilter::new(&[loaded, added].concat())?;
    let mut pending = VecDeque::new();
    for path in tree.files.iter().filter(|path| either.admits(path)) {
        // A dependency's or a fixture's instructions are about another repository.
        let role = Role::of(path, "");
        let is_foreign = role.is_derived
            || path
                .folder()
                .split('/')
                .any(|it| it == "fixtures" || it == "testdata");
        if !is_foreign || !is_loaded.admits(path) {
            pending.push_back(path.clone());
        }
    }
    // A person's own instructions are mostly ignored by git.
    let named = loaded
        .iter()
        .chain(added)
        .filter_map(|name| RepoPath::new(name));
    pending.extend(named.filter(|path| repo.is_file(path) && either.admits(path)));

    let mut seen = BTreeSet::new();
    let mut documents = Vec::new();
    while let Some(path) = pending.pop_front() {
        // One is often a link to another.
        let Some(path) = repo.relative(&repo.absolute(&path)) else {
            continue;
        };
        if !repo.is_file(&path) || !seen.insert(path.clone()) {
            continue;
        }
        let Some(text) = repo.text(&path) else {
            warnings.push(format!(
                "{path} was not checked: it is not text, over 8 MiB, or denied to agents"
            ));
            continue;
        };
        let text = text.shown_whole();
        pending.extend(imports(&path, &text));
        documents.push(Document {
            path,
            mentions: mentions::in_text(&text),
            origins: OnceLock::new(),
            text_before: OnceLock::new(),
        });
    }
    documents.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(documents)
}

fn imports(path: &RepoPath, text: &str) -> impl Iterator<Item = RepoPath> {
    let named = text
        .split_whitespace()
        .filter_map(|word| word.strip_prefix('@'));
    let prose = named
        .map(|it| it.trim_end_matches(['.', ',', ')']))
        .filter(|it| it.ends_with(".md"));
    prose.filter_map(|it| RepoPath::within(path.folder(), it))
}

impl Document {
    /// Whether it had the name before these changes.
    pub fn named_before(&self, mention: &Mention, changes: &ChangeSet) -> bool {
        let before = self.text_before.get_or_init(|| {
            let bytes = changes
                .file_before(&self.path)
                .ok()
                .flatten()
                .unwrap_or_default();
            text::decode(&bytes).text.into_owned()
        });
        before.contains(&mention.name)
    }

    pub fn origin_of(&self, line: u32, repo: &Repo) -> Option<&str> {
        let origins = self.origins.get_or_init(|| blame(repo, &self.path));
        origins.get(line as usize - 1)?.as_deref()
    }

    pub fn was_written_without(&self, line: u32, commit: &Commit, repo: &Repo) -> bool {
        let Some(origin) = self.origin_of(line, repo) else {
            return false;
        };
        git::ask(repo, &["merge-base", "--is-ancestor", &commit.id, origin]).is_err()
    }
}

fn blame(repo: &Repo, path: &RepoPath) -> Vec<Option<String>> {
    // The file that the settings may name need not be there.
    let options = [
        "blame",
        "--porcelain",
        "--no-ignore-revs-file",
        "--no-textconv",
        "-w",
    ];
    let said = git::ask(repo, &[&options[..], &["--", path.as_str()]].concat()).unwrap_or_default();
    let mut origins = Vec::new();
    let mut latest = None;
    for line in String::from_utf8_lossy(&said).split('\n') {
        let id = line.split(' ').next().unwrap_or_default();
        if line.starts_with('\t') {
            origins.push(latest.clone());
        } else if log::is_commit_id(id) {
            latest = id.bytes().any(|digit| digit != b'0').then(|| id.to_owned());
        }
    }
    origins
}
