//! The symbols that documents name and that earlier commits defined. Reading every version of every
//! file would take minutes, so the commits that wrote the documents' lines are searched, and a few
//! more at growing distances.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use regex::bytes::Regex;

use super::documents::Document;
use super::mentions::MentionKind;
use super::paths::LostPaths;
use super::{Loss, Record, Suspect};
use crate::history::log::{self, Detail};
use crate::history::version::Version;
use crate::index::{Field, FileId, Index, Role};
use crate::lang::{self, Symbol};
use crate::repo::RepoPath;
use crate::repo::git::Objects;
use crate::text::{self, Tokeniser};

const MAX_NAMES: usize = 2000;
const MAX_WRITING_COMMITS: usize = 40;
const MAX_BYTES_READ: usize = 256 << 20;
const DISTANCE_FACTOR: usize = 4;
const COMMENT_STARTS: [&str; 5] = ["# ", "//", "* ", "/*", "-- "];

/// A name that nothing defines now.
struct Wanted {
    /// Code still holds it, as it would a library's.
    is_still_used: bool,
    is_plain_claim: bool,
    /// The commits that wrote the lines with it.
    origins: BTreeSet<String>,
}

struct Search<'a> {
    record: &'a Record<'a>,
    paths: &'a LostPaths<'a>,
    index: &'a Index,
    objects: Objects,
    wanted: BTreeMap<&'a str, Wanted>,
    found: BTreeMap<String, Suspect>,
    /// The ids of the contents that have been read.
    seen: BTreeSet<String>,
    bytes_read: usize,
}

pub fn lost(
    record: &Record,
    documents: &[Document],
    paths: &LostPaths,
) -> Result<BTreeMap<String, Suspect>> {
    let mut mentions = documents.iter().flat_map(|it| &it.mentions);
    if !mentions.any(|it| it.kind == MentionKind::Symbol) {
        return Ok(BTreeMap::new());
    }
    let index = record.workspace.index()?;
    let mut search = Search {
        record,
        paths,
        index,
        objects: Objects::open(record.workspace.repo())?,
        wanted: undefined(record, index, documents),
        found: BTreeMap::new(),
        seen: BTreeSet::new(),
        bytes_read: 0,
    };
    for commit in search.writing_commits() {
        search.look_into(&commit)?;
    }
    // Further back, only a line that was wrong when it was written can be found.
    search
        .wanted
        .retain(|_, it| it.is_plain_claim && !it.is_still_used);
    let history = &record.history;
    let distances = std::iter::successors(Some(1), |it| Some(it * DISTANCE_FACTOR));
    let positions = distances.take_while(|&it| it < history.len());
    for position in positions.chain(history.len().checked_sub(1)) {
        search.look_into(&history.commit(position).id)?;
    }
    Ok(search.found)
}

fn undefined<'d>(
    record: &Record,
    index: &Index,
    documents: &'d [Document],
) -> BTreeMap<&'d str, Wanted> {
    let is_code = |file: FileId| {
        let path = index.path(file);
        let is_prose = index.role(file).is_doc && !index.role(file).is_code;
        !is_prose && documents.binary_search_by(|it| it.path.cmp(path)).is_err()
    };
    let mut uses: BTreeMap<&str, Option<bool>> = BTreeMap::new();
    let mut wanted: BTreeMap<&str, Wanted> = BTreeMap::new();
    for document in documents {
        for mention in document
            .mentions
            .iter()
            .filter(|it| it.kind == MentionKind::Symbol)
        {
            let name = mention.name.as_str();
            let is_used = *uses.entry(name).or_insert_with(|| {
                let is_defined = index.files_with(Field::Symbols, name).any(is_code);
                let term = Tokeniser::default().whole_term(name);
                let mut holders = index
                    .files_with(Field::Text, &term)
                    .filter(|&it| is_code(it));
                (!is_defined).then(|| holders.any(|file| is_in_code(name, &index.text(file))))
            });
            let Some(is_still_used) = is_used.filter(|&it| !it || mention.is_plain_claim) else {
                continue;
            };
            if wanted.len() == MAX_NAMES && !wanted.contains_key(name) {
                continue;
            }
            let entry = wanted.entry(name).or_insert(Wanted {
                is_still_used,
                is_plain_claim: false,
                origins: BTreeSet::new(),
            });
            entry.is_plain_claim |= mention.is_plain_claim;
            let origin = document.origin_of(mention.line, record.workspace.repo());
            entry.origins.extend(origin.map(str::to_owned));
        }
    }
    wanted
}

fn is_in_code(name: &str, text: &str) -> bool {
    let lines = text.lines().filter(|line| line.contains(name));
    let mut code = lines.filter(|line| {
        !COMMENT_STARTS
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    });
    code.any(|line| text::words(line).any(|word| word == name))
}

/// Its qualified name, if others can use it.
fn definition<'v>(name: &str, version: &'v Version) -> Option<&'v str> {
    if !version.text.contains(name) {
        return None;
    }
    let prints = version.prints()?;
    prints.names().find(|&qualified| {
        let mut definitions = prints
            .get(qualified)
            .into_iter()
            .flat_map(|it| &it.definitions);
        Symbol::last_name(qualified) == name && definitions.any(|it| it.local_to.is_none())
    })
}

impl Search<'_> {
    /// Latest first, after those that the checked changes start from.
    fn writing_commits(&self) -> Vec<String> {
        let origins: BTreeSet<&String> = self.wanted.values().flat_map(|it| &it.origins).collect();
        let mut commits: Vec<String> = origins.into_iter().cloned().collect();
        commits.sort_by_cached_key(|id| self.record.history.position_of(id).unwrap_or(usize::MAX));
        commits.truncate(MAX_WRITING_COMMITS);
        commits.splice(..0, self.record.recent.base().map(str::to_owned));
        commits.insert(0, "HEAD".to_owned());
        commits
    }

    fn look_into(&mut self, commit: &str) -> Result<()> {
        if self.wanted.is_empty() {
            return Ok(());
        }
        let repo = self.record.workspace.repo();
        let names: Vec<String> = self.wanted.keys().map(|it| regex::escape(it)).collect();
        let any_name = Regex::new(&names.join("|"))?;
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
            let bytes = self.objects.read(id)?.unwrap_or_default();
            self.bytes_read += bytes.len();
            // Text in another encoding shows its names only when it is decoded.
            if (any_name.is_match(&bytes) || bytes.contains(&0))
                && let Some(version) = Version::new(repo, path, &bytes)
            {
                self.compare_with_present(commit, &version)?;
            }
        }
        Ok(())
    }

    fn compare_with_present(&mut self, commit: &str, earlier: &Version) -> Result<()> {
        let words: BTreeSet<&str> = text::words(&earlier.text).collect();
        let names: Vec<&str> = self
            .wanted
            .keys()
            .copied()
            .filter(|it| words.contains(it))
            .collect();
        let path = self.paths.last_name_of(&earlier.path);
        let text = self
            .index
            .find(path)
            .map(|it| self.index.text(it))
            .unwrap_or_default();
        let present = Version::of_text(path, text);
        for name in names {
            if is_in_code(name, &present.text) || definition(name, earlier).is_none() {
                continue;
            }
            let mut loss = match self.losing_commit(name, path, commit)? {
                Some(loss) => loss,
                None => loss_between(name, earlier, Some(&present)),
            };
            loss.now = loss.now.filter(|it| definition(it, &present).is_some());
            loss.is_recent = commit == "HEAD" || Some(commit) == self.record.recent.base();
            // Only a rename shows that the uses which are left were meant for it.
            if self.wanted[name].is_still_used && loss.now.is_none() {
                continue;
            }
            let needs_to_predate = self.wanted.remove(name).is_some_and(|it| it.is_still_used);
            self.found.insert(
                name.to_owned(),
                Suspect {
                    loss,
                    needs_to_predate,
                },
            );
        }
        Ok(())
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
