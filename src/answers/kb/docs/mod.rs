//! `kb check --docs`: the paths and symbols that agents' instruction files name, and that the
//! repository once had and has lost. A name that it never had may be anybody's, and is left alone.

mod documents;
mod mentions;
mod page;
mod paths;
mod symbols;
mod tree;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::check::FailOn;
use crate::answers::Workspace;
use crate::history::{Commit, History};
use crate::repo::{ChangeSet, Config, RepoPath};
use documents::Document;
use mentions::{Mention, MentionKind};
use paths::LostPaths;
use tree::Tree;

const NO_HISTORY: &str = "This clone lacks its history, so only uncommitted changes and those \
    since --since were searched; a full clone finds the rest.";

pub struct Request {
    /// Globs of the files that clients load.
    pub instruction_files: Vec<&'static str>,
    pub since: Option<String>,
    pub fail_on: FailOn,
}

#[derive(Serialize)]
pub struct CheckedDocs {
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<String>,
    pub checked: Vec<RepoPath>,
    pub lost: Vec<Finding>,
    /// What could not be searched or read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip)]
    fail_on: FailOn,
}

#[derive(Serialize)]
pub struct Finding {
    file: RepoPath,
    line: u32,
    kind: MentionKind,
    name: String,
    #[serde(flatten)]
    loss: Loss,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Loss {
    /// The file that defined a symbol, or the whole of a path that is named by its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    was_in: Option<RepoPath>,
    /// Its present path or name.
    #[serde(skip_serializing_if = "Option::is_none")]
    now: Option<String>,
    /// `None` if no commit that this clone can read has lost it.
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<Commit>,
    /// It happened within the changes that are checked: the uncommitted ones, or those since a ref.
    #[serde(skip)]
    is_recent: bool,
}

/// What the repository has and had.
struct Record<'a> {
    workspace: &'a Workspace,
    history: History,
    recent: ChangeSet<'a>,
    tree: Tree,
}

pub fn check(workspace: &Workspace, request: &Request) -> Result<CheckedDocs> {
    let repo = workspace.repo();
    ensure!(
        repo.git().is_some(),
        "{} is not in a git repository, so nothing tells what it once had; `git init` starts one",
        repo.root().display()
    );
    let config = Config::load(repo);
    let recent = ChangeSet::since(repo, request.since.as_deref().unwrap_or("HEAD"))?;
    let tree = Tree::list(&recent)?;
    let mut warnings = config.problems;
    let globs = [
        &request.instruction_files[..],
        &Vec::from_iter(config.checked_docs.iter().map(String::as_str)),
    ];
    let documents = documents::read(repo, &tree, globs, &mut warnings)?;
    let mut lost = Vec::new();
    if !documents.is_empty() && recent.base().is_some() {
        let record = Record {
            workspace,
            history: workspace.history(),
            recent,
            tree,
        };
        if record.history.is_empty() {
            warnings.push(NO_HISTORY.to_owned());
        }
        lost = record.findings(&documents, request.since.is_some())?;
    }
    Ok(CheckedDocs {
        since: request.since.clone(),
        checked: documents.into_iter().map(|it| it.path).collect(),
        lost,
        warnings,
        fail_on: request.fail_on,
    })
}

impl Record<'_> {
    fn findings(
        &self,
        documents: &[Document],
        is_for_recent_changes: bool,
    ) -> Result<Vec<Finding>> {
        let lost_paths = LostPaths::of(self)?;
        let lost_symbols = symbols::lost(self, documents, &lost_paths)?;
        let mut findings = Vec::new();
        for document in documents {
            let mut reported = BTreeSet::new();
            for mention in &document.mentions {
                let found = match mention.kind {
                    MentionKind::Path => lost_paths.named_by(mention, &document.path),
                    MentionKind::Symbol => lost_symbols.get(&mention.name).cloned(),
                };
                let Some(Suspect {
                    loss,
                    needs_to_predate,
                }) = found
                else {
                    continue;
                };
                let is_old = !loss.is_recent && document.named_before(mention, &self.recent);
                if (is_for_recent_changes && is_old)
                    || reported.contains(&(&mention.name, mention.line))
                {
                    continue;
                }
                // What was written after the loss may be about the loss, or about something else.
                let stands_alone = mention.is_plain_claim && !needs_to_predate;
                if stands_alone || self.predates(document, mention, &loss) {
                    reported.insert((&mention.name, mention.line));
                    findings.push(Finding {
                        file: document.path.clone(),
                        line: mention.line,
                        kind: mention.kind,
                        name: mention.name.clone(),
                        loss,
                    });
                }
            }
        }
        Ok(findings)
    }

    /// Whether the line was written before the loss.
    fn predates(&self, document: &Document, mention: &Mention, loss: &Loss) -> bool {
        match &loss.commit {
            Some(commit) => {
                document.was_written_without(mention.line, commit, self.workspace.repo())
            }
            None => document.named_before(mention, &self.recent),
        }
    }
}

#[derive(Clone)]
struct Suspect {
    loss: Loss,
    /// Something else goes by the name too, so only a line that is older than the loss means this.
    needs_to_predate: bool,
}
