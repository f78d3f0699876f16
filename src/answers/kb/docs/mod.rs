//! `kb check --docs`: the paths and symbols that agents' instruction files name, and that the
//! repository once had and has lost. A name that it never had may be anybody's, and is left alone.

mod documents;
mod mentions;
mod page;
mod paths;
mod symbols;
mod tree;
mod undefined;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::check::FailOn;
use crate::answers::Workspace;
use crate::history::{Commit, History};
use crate::index::Role;
use crate::repo::{ChangeSet, Config, RepoPath};
use documents::Document;
use mentions::{Mention, MentionKind, Setting};
use paths::LostPaths;
use tree::Tree;
use undefined::{Presence, Presences, Undefined};

/// A line that was written later than this after a removal means something else by the name.
const MAX_COMMITS_UNNOTICED: usize = 50;
const NO_HISTORY: &str = "This clone lacks its history, so only uncommitted changes and those \
    since --since were searched; a full clone finds the rest.";
const NO_VERSIONS: &str = "This clone lacks earlier versions of some files, so symbols that \
    they had were not found; a clone without --filter finds them.";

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

/// One name in one document.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    file: RepoPath,
    line: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    later_lines: Vec<u32>,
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
        lost = record.findings(&documents, request.since.is_some(), &mut warnings)?;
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
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Finding>> {
        let lost_paths = LostPaths::of(self)?;
        let presences = Presences::of(documents, self.workspace)?;
        let undefined = documents.iter().flat_map(|it| presences.undefined_in(it));
        let mut losses = self.lost_symbols(undefined.collect(), &lost_paths, warnings)?;
        for document in documents {
            let is_about_other_code = presences.is_about_other_code(document);
            for mention in document
                .mentions
                .iter()
                .filter(|it| it.kind == MentionKind::Path)
            {
                // In a document about other code, the end of one of our paths is a coincidence.
                if let Some(loss) = lost_paths.named_by(mention, document)
                    && !(is_about_other_code && loss.was_in.is_some())
                {
                    losses.push((document, mention, loss));
                }
            }
        }
        losses.sort_by_key(|(document, mention, _)| (&document.path, mention.line));
        let mut findings: Vec<Finding> = Vec::new();
        for (document, mention, loss) in losses {
            if is_for_recent_changes
                && !loss.is_recent
                && document.named_before(mention, &self.recent)
            {
                continue;
            }
            let earlier = findings.iter_mut().find(|it| {
                it.file == document.path
                    && it.name.trim_start_matches("./") == mention.name.trim_start_matches("./")
            });
            match earlier {
                Some(earlier) => earlier.add_line(mention.line),
                None => findings.push(Finding {
                    file: document.path.clone(),
                    line: mention.line,
                    later_lines: Vec::new(),
                    kind: mention.kind,
                    name: mention.name.clone(),
                    loss,
                }),
            }
        }
        Ok(findings)
    }

    fn lost_symbols<'d>(
        &self,
        undefined: Vec<Undefined<'d>>,
        lost_paths: &LostPaths,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(&'d Document, &'d Mention, Loss)>> {
        let mut losses = Vec::new();
        if undefined.is_empty() {
            return Ok(losses);
        }
        let index = self.workspace.index()?;
        let lost = symbols::lost(self, index, &undefined, lost_paths)?;
        if lost.has_gaps {
            warnings.push(NO_VERSIONS.to_owned());
        }
        for it in undefined {
            if let Some(loss) = lost
                .losses
                .get(&it.mention.name)
                .filter(|loss| self.means(&it, loss))
            {
                losses.push((it.document, it.mention, loss.clone()));
            }
        }
        Ok(losses)
    }

    /// From the loss to the writing of the line. `None` if no known commit made the loss.
    fn commits_between(
        &self,
        loss: &Loss,
        document: &Document,
        mention: &Mention,
    ) -> Option<usize> {
        let lost = self.history.position_of(&loss.commit.as_ref()?.id)?;
        let origin = document.origin_of(mention.line, self.workspace.repo());
        let written = origin.and_then(|id| self.history.position_of(id));
        Some(lost.saturating_sub(written.unwrap_or(0)))
    }

    /// What was written after the loss may be about the loss, or about something else.
    fn means(&self, undefined: &Undefined, loss: &Loss) -> bool {
        let Undefined {
            document,
            mention,
            presence,
        } = *undefined;
        let is_related = loss.now.is_some()
            || self
                .commits_between(loss, document, mention)
                .is_none_or(|it| it <= MAX_COMMITS_UNNOTICED);
        if mention.is_plain_claim && presence == Presence::Absent && is_related {
            return true;
        }
        // Tests make up many names, and so do examples.
        let was_in_a_test = loss
            .was_in
            .as_ref()
            .is_some_and(|it| Role::of(it, "").is_test);
        if was_in_a_test && mention.setting == Setting::Block {
            return false;
        }
        match &loss.commit {
            Some(commit) => {
                document.was_written_without(mention.line, commit, self.workspace.repo())
            }
            None => document.named_before(mention, &self.recent),
        }
    }
}

impl Finding {
    fn add_line(&mut self, line: u32) {
        if line > *self.later_lines.last().unwrap_or(&self.line) {
            self.later_lines.push(line);
        }
    }
}
