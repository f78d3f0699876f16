//! Which of the undefined names earlier commits defined. Reading every version of every file would
//! take minutes, so the commits that wrote the documents' lines are searched, and a few more at
//! growing distances.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::paths::LostPaths;
use super::undefined::{Presence, Undefined, is_in_code};
use super::{Loss, Record};
use crate::history::log::{self, Detail};
use crate::history::version::Version;
use crate::index::{Index, Role};
use crate::lang::{self, Symbol};
use crate::repo::RepoPath;
use crate::repo::git::Objects;

const MAX_WRITING_COMMITS: usize = 8;
/// How many commits back from `HEAD`.
const NEAR: [usize; 3] = [1, 4, 16];
const FAR: [usize; 5] = [64, 256, 1024, 4096, usize::MAX];
const MAX_RENAMES: usize = 5;
const MAX_BYTES_READ: usize = 256 << 20;

#[derive(Default)]
pub struct LostSymbols {
    pub(super) losses: BTreeMap<String, Loss>,
    /// Some earlier version could not be had.
    pub has_gaps: bool,
}

struct Search<'a> {
    record: &'a Record<'a>,
    paths: &'a LostPaths<'a>,
    index: &'a Index,
    objects: Objects,
    wanted: BTreeMap<&'a str, Presence>,
    found: LostSymbols,
    /// The ids of the contents that have been read.
    seen: BTreeSet<String>,
    bytes_read: usize,
}

pub fn lost(
    record: &Record,
    index: &Index,
    undefined: &[Undefined],
    paths: &LostPaths,
) -> Result<LostSymbols> {
    let mut search = Search {
        record,
        paths,
        index,
        objects: Objects::open(record.workspace.repo())?,
        wanted: undefined
            .iter()
            .map(|it| (it.mention.name.as_str(), it.presence))
            .collect(),
        found: LostSymbols::default(),
        seen: BTreeSet::new(),
        bytes_read: 0,
    };
    search.look_into("HEAD")?;
    search.look_into(record.recent.base().unwrap_or("HEAD"))?;
    search.look_back(&NEAR)?;
    // A name that has long been in use without a definition is a library's.
    search
        .wanted
        .retain(|_, presence| *presence == Presence::Absent);
    for commit in search.writing_commits(undefined) {
        search.look_into(commit)?;
    }
    let claims = undefined.iter().filter(|it| it.mention.is_plain_claim);
    let claimed: BTreeSet<&str> = claims.map(|it| it.mention.name.as_str()).collect();
    search.wanted.retain(|name, _| claimed.contains(name));
    search.look_back(&FAR)?;
    Ok(search.found)
}

/// Its qualified name, if others can use it.
fn definition<'v>(name: &str, version: &'v Version) -> Option<&'v str> {
    if !version.text.contains(Symbol::last_name(name)) {
        return None;
    }
    let prints = version.prints()?;
    prints.names().find(|&qualified| {
        let mut definitions = prints
            .get(qualified)
            .into_iter()
            .flat_map(|it| &it.definitions);
        Symbol::ends_with_name(qualified, name) && definitions.any(|it| it.local_to.is_none())
    })
}

impl Search<'_> {
    /// Those that wrote the most names that are still wanted, latest first.
    fn writing_commits<'d>(&self, undefined: &[Undefined<'d>]) -> Vec<&'d str> {
        let repo = self.record.workspace.repo();
        let wanted = &self.wanted;
        let open = undefined
            .par_iter()
            .filter(|it| wanted.contains_key(it.mention.name.as_str()));
        let written: BTreeSet<(&str, &str)> = open
            .filter_map(|it| {
                Some((
                    it.document.origin_of(it.mention.line, repo)?,
                    it.mention.name.as_str(),
                ))
            })
            .collect();
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for (commit, _) in written {
            *counts.entry(commit).or_default() += 1;
        }
        let mut commits: Vec<&str> = counts.keys().copied().collect();
        commits.sort_by_key(|it| Reverse(counts[it]));
        commits.truncate(MAX_WRITING_COMMITS);
        commits.sort_by_cached_key(|id| self.record.history.position_of(id).unwrap_or(usize::MAX));
        commits
    }

    fn look_back(&mut self, distances: &[usize]) -> Result<()> {
        let history = &self.record.history;
        let Some(oldest) = history.len().checked_sub(1) else {
            return Ok(());
        };
        let positions: BTreeSet<usize> = distances.iter().map(|&it| it.min(oldest)).collect();
        for position in positions {
            self.look_into(&history.commit(position).id)?;
        }
        Ok(())
    }

    fn look_into(&mut self, commit: &str) -> Result<()> {
        if self.wanted.is_empty() {
            return Ok(());
        }
        let repo = self.record.workspace.repo();
        let any_name = self.any_wanted_name()?;
        for change in log::changes_since(repo, commit, Detail::PlainRenames).unwrap_or_default() {
            let path = change.earlier_path();
            let role = Role::of(path, "");
            let is_source = lang::family(path).is_some() && !role.is_derived && !role.is_doc;
            let Some(id) = change.before.as_ref().filter(|_| is_source) else {
                continue;
            };
            if self.bytes_read > MAX_BYTES_READ || !self.seen.insert(id.clone()) {
                continue;
            }
            let Some(bytes) = self.objects.read(id)? else {
                self.found.has_gaps = true;
                continue;
            };
            self.bytes_read += bytes.len();
            let Some(version) = Version::new(repo, path, &bytes) else {
                continue;
            };
            let names: BTreeSet<&str> = any_name
                .find_iter(&version.text)
                .map(|it| it.as_str())
                .collect();
            if !names.is_empty() {
                self.compare_with_present(commit, &version, names)?;
            }
        }
        Ok(())
    }

    fn any_wanted_name(&self) -> Result<Regex> {
        let mut names: Vec<String> = self
            .wanted
            .keys()
            .map(|it| regex::escape(Symbol::last_name(it)))
            .collect();
        // The first that matches is taken, and one name may start another.
        names.sort_by_key(|it| Reverse(it.len()));
        Ok(RegexBuilder::new(&names.join("|"))
            .size_limit(usize::MAX)
            .build()?)
    }

    fn compare_with_present(
        &mut self,
        commit: &str,
        earlier: &Version,
        names: BTreeSet<&str>,
    ) -> Result<()> {
        let path = self.paths.last_name_of(&earlier.path);
        let text = self.index.find(path).map(|it| self.index.text(it));
        let present = Version::of_text(path, text.unwrap_or_default());
        let mut wanted = self.wanted.clone();
        wanted.retain(|name, _| names.contains(Symbol::last_name(name)));
        for (name, presence) in wanted {
            let has_left = if name.contains('.') {
                definition(name, &present).is_none()
            } else {
                is_in_code(name, &earlier.text) && !is_in_code(name, &present.text)
            };
            if !has_left || definition(name, earlier).is_none() {
                continue;
            }
            let mut loss = match self.losing_commit(name, path, commit)? {
                Some(loss) => loss,
                None => loss_between(name, earlier, Some(&present)),
            };
            loss.now = self.present_name(loss.now, &present, commit)?;
            loss.is_recent = commit == "HEAD" || Some(commit) == self.record.recent.base();
            // Only a rename shows that the uses which are left were meant for it.
            if presence == Presence::Absent || loss.now.is_some() {
                self.wanted.remove(name);
                self.found.losses.insert(name.to_owned(), loss);
            }
        }
        Ok(())
    }

    /// It may have been renamed again.
    fn present_name(
        &mut self,
        mut next: Option<String>,
        present: &Version,
        found_in: &str,
    ) -> Result<Option<String>> {
        for _ in 0..MAX_RENAMES {
            match next {
                Some(name) if definition(&name, present).is_none() => {
                    next = self
                        .losing_commit(&name, &present.path, found_in)?
                        .and_then(|it| it.now);
                }
                _ => return Ok(next),
            }
        }
        Ok(None)
    }

    /// By the latest commit of the file before which it was defined.
    fn losing_commit(
        &mut self,
        name: &str,
        path: &RepoPath,
        found_in: &str,
    ) -> Result<Option<Loss>> {
        if found_in == "HEAD" {
            return Ok(None);
        }
        let history = &self.record.history;
        for commit in history.commits_of(path, None) {
            let before = self.version(&format!("{}^", commit.id), &commit.earlier_path)?;
            if let Some(before) = before.filter(|it| definition(name, it).is_some()) {
                let after = self.version(&commit.id, &commit.path)?;
                let mut loss = loss_between(name, &before, after.as_ref());
                loss.commit = history.position_of(&commit.id).map(|it| history.commit(it));
                return Ok(Some(loss));
            }
        }
        Ok(None)
    }

    fn version(&mut self, commit: &str, path: &RepoPath) -> Result<Option<Version>> {
        let bytes = self.objects.file_at(commit, path)?;
        Ok(bytes.and_then(|it| Version::new(self.record.workspace.repo(), path, &it)))
    }
}

fn loss_between(name: &str, before: &Version, after: Option<&Version>) -> Loss {
    let renamed = definition(name, before).zip(after);
    let renamed = renamed.and_then(|(qualified, after)| before.counterpart(qualified, after));
    Loss {
        was_in: Some(before.path.clone()),
        now: renamed.map(|it| Symbol::last_name(it).to_owned()),
        ..Loss::default()
    }
}
