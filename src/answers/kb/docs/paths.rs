//! The files that the repository has lost, where they went, and which of them a name means.

use std::collections::BTreeMap;

use anyhow::Result;

use super::documents::Document;
use super::mentions::{Mention, Setting};
use super::tree::end_within;
use super::{Loss, Record};
use crate::answers::trace;
use crate::history::log::{self, Detail};
use crate::index::Role;
use crate::repo::{ChangeSet, RepoPath, git};

pub struct LostPaths<'a> {
    record: &'a Record<'a>,
    files: BTreeMap<RepoPath, LostFile>,
}

#[derive(Default)]
struct LostFile {
    /// Of the commit that lost it. `None`, which sorts as the latest, if no known commit did.
    position: Option<usize>,
    /// The last name that it had, which may be gone too.
    last_path: Option<RepoPath>,
    is_recent: bool,
}

impl<'a> LostPaths<'a> {
    pub fn of(record: &'a Record<'a>) -> Result<LostPaths<'a>> {
        let repo = record.workspace.repo();
        let is_gone = |path: &RepoPath| !record.tree.files.contains(path);
        let mut files = BTreeMap::new();
        for (path, fate) in record.history.fates() {
            if is_gone(&path) {
                let lost = LostFile {
                    position: Some(fate.position),
                    last_path: Some(fate.last_path),
                    is_recent: false,
                };
                files.insert(path, lost);
            }
        }
        // Their last commit is not the one that lost them.
        for path in git::changed_since(repo, "HEAD")?
            .into_iter()
            .filter(is_gone)
        {
            files.insert(path, LostFile::default());
        }
        for path in record.recent.paths.iter().filter(|it| is_gone(it)) {
            files.entry(path.clone()).or_default().is_recent = true;
        }
        let renames = recent_renames(&record.recent);
        for (path, lost) in &mut files {
            let last = lost.last_path.as_ref();
            if let Some(to) = renames.get(path).or(last.and_then(|it| renames.get(it))) {
                lost.last_path = Some(to.clone());
            }
        }
        Ok(LostPaths { record, files })
    }

    /// What a file of any earlier commit was called last.
    pub fn last_name_of<'p>(&'p self, path: &'p RepoPath) -> &'p RepoPath {
        let renamed = self.files.get(path).and_then(|it| it.last_path.as_ref());
        renamed.unwrap_or(path)
    }

    /// A path is read from the document's folder, from the root, or else as the end of a longer
    /// one. Unless it can mean nothing else, it must have been there when its line was written.
    pub fn named_by(&self, mention: &Mention, document: &Document) -> Option<Loss> {
        let repo = self.record.workspace.repo();
        let tree = &self.record.tree;
        let mut readings = Vec::new();
        for folder in [document.path.folder(), ""] {
            readings.extend(RepoPath::within(folder, &mention.name));
        }
        if readings
            .iter()
            .any(|it| tree.has(it) || repo.absolute(it).symlink_metadata().is_ok())
        {
            return None;
        }
        let is_folder = mention.name.ends_with('/');
        let ending = mention.name.trim_start_matches("./").trim_matches('/');
        let exact = readings
            .iter()
            .find(|it| self.at_or_below(it, is_folder).next().is_some());
        // One folder's name says little, outside a listing or backticks.
        let is_vague = is_folder && !ending.contains('/') && mention.setting == Setting::Prose;
        let path = match exact {
            Some(path) => path.clone(),
            None if is_vague || mention.name.starts_with('/') => return None,
            None => self.latest_ending_in(ending, is_folder)?,
        };
        let is_elsewhere = tree.has_somewhere(ending);
        // A bare name stays true when its file moves.
        if is_elsewhere && (exact.is_none() || !ending.contains('/')) {
            return None;
        }
        let is_foreign =
            RepoPath::within(path.as_str(), "_").is_some_and(|it| Role::of(&it, "").is_derived);
        if (exact.is_none() && is_foreign) || self.is_ignored(&path) {
            return None;
        }
        let mut loss = self.loss_of(&path, is_folder)?;
        // A subtree's commits, and a file that a merge dropped, end with the file still there.
        let is_dropped = loss
            .commit
            .as_ref()
            .is_some_and(|it| git::has_path(repo, &it.id, &path));
        let is_certain =
            !is_elsewhere && !is_dropped && (exact.is_some() || mention.setting != Setting::Block);
        let origin = document.origin_of(mention.line, repo);
        let is_named = match &loss.commit {
            // Whoever wrote the line while removing the path knew of that.
            Some(commit)
                if loss.now.is_none() && origin.is_some_and(|it| it.starts_with(&commit.id)) =>
            {
                false
            }
            _ if mention.is_plain_claim && is_certain => true,
            Some(_) => origin.is_some_and(|it| git::has_path(repo, it, &path)),
            None => document.named_before(mention, &self.record.recent),
        };
        if exact.is_none() {
            loss.was_in = Some(path);
        }
        is_named.then_some(loss)
    }

    fn at_or_below(
        &self,
        path: &RepoPath,
        is_folder: bool,
    ) -> impl Iterator<Item = (&RepoPath, &LostFile)> {
        let from_there = self.files.range(path..);
        let sharing = from_there.take_while(|(file, _)| file.as_str().starts_with(path.as_str()));
        sharing.filter(move |(file, _)| {
            let rest = &file.as_str()[path.as_str().len()..];
            rest.starts_with('/') || (rest.is_empty() && !is_folder)
        })
    }

    fn latest_ending_in(&self, ending: &str, is_folder: bool) -> Option<RepoPath> {
        let mut found = Vec::new();
        for (file, lost) in &self.files {
            let Some(end) = end_within(file, ending) else {
                continue;
            };
            let (path, rest) = file.as_str().split_at(end);
            if rest.starts_with('/') || (rest.is_empty() && !is_folder) {
                found.push((lost.position, path));
            }
        }
        RepoPath::new(found.into_iter().min()?.1)
    }

    /// Output and personal settings that were once committed are still made.
    fn is_ignored(&self, path: &RepoPath) -> bool {
        let repo = self.record.workspace.repo();
        if path.name().split('.').skip(1).any(|it| it == "local") {
            return true;
        }
        let as_file = format!("./{}", path.as_str());
        let as_folder = format!("{as_file}/");
        git::ask(
            repo,
            &["check-ignore", "--no-index", "--", &as_file, &as_folder],
        )
        .is_ok()
    }

    /// A folder was lost with the last of its files, and went where most of those did.
    fn loss_of(&self, path: &RepoPath, is_folder: bool) -> Option<Loss> {
        let position = self
            .at_or_below(path, is_folder)
            .map(|(_, it)| it.position)
            .min()?;
        let mut last: Vec<_> = self.at_or_below(path, is_folder).collect();
        last.retain(|(_, lost)| lost.position == position);
        let mut destinations: BTreeMap<&str, usize> = BTreeMap::new();
        for (file, lost) in &last {
            let within = &file.as_str()[path.as_str().len()..];
            let present = lost
                .last_path
                .as_ref()
                .filter(|it| self.record.tree.files.contains(it));
            if let Some(destination) = present.and_then(|it| it.as_str().strip_suffix(within)) {
                *destinations.entry(destination).or_default() += 1;
            }
        }
        let usual = destinations
            .into_iter()
            .find(|&(_, files)| 2 * files > last.len());
        Some(Loss {
            was_in: None,
            now: usual.map(|(destination, _)| destination.to_owned()),
            commit: position.map(|it| self.record.history.commit(it)),
            is_recent: last.iter().any(|(_, lost)| lost.is_recent),
        })
    }
}

/// Git pairs the tracked files. An untracked one is paired by its text.
fn recent_renames(recent: &ChangeSet) -> BTreeMap<RepoPath, RepoPath> {
    let mut renames = BTreeMap::new();
    let paths = Vec::from_iter(recent.paths.iter().cloned());
    for rename in trace::renames(recent.repo, recent, &paths).unwrap_or_default() {
        renames.insert(rename.from, rename.to);
    }
    let base = recent.base().unwrap_or("HEAD");
    for change in log::changes_since(recent.repo, base, Detail::EditedRenames).unwrap_or_default() {
        if let Some(from) = change.renamed_from {
            renames.insert(from, change.path);
        }
    }
    renames
}
