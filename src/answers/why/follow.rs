//! Follows one symbol back through the commits of its file, and on through renames and moves.

use std::collections::VecDeque;

use anyhow::Result;

use crate::history::lineage::FileCommit;
use crate::history::log::{self, Detail};
use crate::history::version::Version;
use crate::history::{CommitKind, History};
use crate::lang::{Symbol, family};
use crate::repo::git::{self, Objects};
use crate::repo::{Repo, RepoPath};

/// A page shows far fewer, and each costs a parse.
const MAX_CHANGES: usize = 30;
const MAX_FILES_SEARCHED_FOR_A_MOVE: usize = 100;
const REMEMBERED_STATES: usize = 3;

#[derive(Default)]
pub struct Trail {
    /// Latest first.
    pub changes: Vec<FileCommit>,
    pub end: End,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum End {
    /// There is no commit left to look at.
    #[default]
    Exhausted,
    /// The last of the changes brought the symbol.
    Origin,
    Enough,
    Uncommitted,
}

pub struct Follower<'a> {
    repo: &'a Repo,
    history: &'a History,
    objects: Objects,
    /// What the symbol was called at this point.
    name: String,
    /// Most commits leave the symbol alone, and their versions need not be parsed.
    known: VecDeque<KnownState>,
    pub trail: Trail,
    /// Some version could not be had.
    pub has_gaps: bool,
}

struct KnownState {
    /// The symbol with a line on either side, so that what was added to its ends shows.
    passage: String,
    ends_file: bool,
    print: Print,
}

/// Of one state of the symbol. Neither part shows layout or comments.
#[derive(Clone)]
struct Print {
    /// Blind to what formatters add, such as commas.
    tokens: String,
    /// Blind to docstrings.
    code: String,
}

enum Step {
    Onward,
    /// It came from this other file.
    Into(RepoPath),
    Stop(End),
}

impl<'a> Follower<'a> {
    pub fn new(repo: &'a Repo, history: &'a History, name: &str) -> Result<Follower<'a>> {
        Ok(Follower {
            repo,
            history,
            objects: Objects::open(repo)?,
            name: name.to_owned(),
            known: VecDeque::new(),
            trail: Trail::default(),
            has_gaps: false,
        })
    }

    /// `path` is the one that `HEAD` has the file under.
    pub fn follow(&mut self, present: &Version, mut path: RepoPath) -> Result<()> {
        let committed = self.version("HEAD", &path)?;
        let is_committed = committed
            .as_ref()
            .is_some_and(|it| self.print_in(it).is_some());
        if !is_committed {
            let earlier = committed
                .as_ref()
                .and_then(|it| present.counterpart(&self.name, it));
            let Some(earlier) = earlier else {
                self.trail.end = End::Uncommitted;
                return Ok(());
            };
            self.rename(earlier);
        }
        let mut commits = VecDeque::from(self.history.commits_of(&path, None));
        let mut below = None;
        let mut has_asked_git = false;
        loop {
            if commits.is_empty() && !has_asked_git {
                has_asked_git = true;
                commits = self
                    .history
                    .older_commits_of(self.repo, &path, below.as_deref())?
                    .into();
            }
            let Some(commit) = commits.pop_front() else {
                return Ok(());
            };
            path = commit.earlier_path.clone();
            match self.step(&commit)? {
                Step::Onward => {}
                Step::Into(source) => {
                    commits = self.history.commits_of(&source, Some(&commit.id)).into();
                    has_asked_git = false;
                    path = source;
                }
                Step::Stop(end) => {
                    self.trail.end = end;
                    return Ok(());
                }
            }
            below = Some(commit.id);
        }
    }

    fn step(&mut self, commit: &FileCommit) -> Result<Step> {
        let after = self.version(&commit.id, &commit.path)?;
        let before = self.version(&format!("{}^", commit.id), &commit.earlier_path)?;
        // A partial clone has the commit and lacks the version.
        if after.is_none() && git::has_file(self.repo, &commit.id, &commit.path) {
            self.has_gaps = true;
            return Ok(Step::Stop(End::Exhausted));
        }
        let new_print = after.as_ref().and_then(|it| self.print_in(it));
        let old_print = before.as_ref().and_then(|it| self.print_in(it));
        if let (Some(after), Some(_), None) = (&after, &new_print, &old_print) {
            return self.step_at_appearance(commit, after, before.as_ref());
        }
        let is_changed = match (new_print, old_print) {
            (Some(new), Some(old)) => new.tokens != old.tokens && new.code != old.code,
            (new, old) => new.is_some() != old.is_some(),
        };
        if is_changed {
            self.trail.changes.push(commit.clone());
        }
        if self.trail.changes.len() >= MAX_CHANGES {
            return Ok(Step::Stop(End::Enough));
        }
        Ok(Step::Onward)
    }

    /// The file had no symbol of this name before the commit.
    fn step_at_appearance(
        &mut self,
        commit: &FileCommit,
        after: &Version,
        before: Option<&Version>,
    ) -> Result<Step> {
        if let Some(before) = before
            && let Some(earlier) = after.counterpart(&self.name, before)
        {
            self.pass_to(commit, after, before, earlier);
            return Ok(Step::Onward);
        }
        let logged = log::of_ids(self.repo, &[&commit.id], Detail::PlainRenames)?;
        let Some(logged) = logged.first() else {
            return Ok(Step::Stop(End::Exhausted));
        };
        let had_file = logged
            .changes
            .iter()
            .any(|it| it.path == commit.path && it.before.is_some());
        if before.is_none() && had_file {
            // What it did to the symbol is not known.
            self.has_gaps = true;
            return Ok(Step::Stop(End::Exhausted));
        }
        let others = logged.changes.iter().filter(|it| {
            it.path != commit.path
                && family(&it.path) == family(&commit.path)
                && it.before.is_some()
        });
        for change in others.take(MAX_FILES_SEARCHED_FOR_A_MOVE) {
            if let Some((source, earlier)) = self.lost_by(change, after)? {
                self.pass_to(commit, after, &source, &earlier);
                return Ok(Step::Into(source.path));
            }
        }
        self.trail.changes.push(commit.clone());
        // What a revert brings back has an earlier life.
        if logged.message().kind() == CommitKind::Revert {
            return Ok(Step::Onward);
        }
        Ok(Step::Stop(End::Origin))
    }

    /// The other file as it was and the symbol's name there, if the symbol has moved from it.
    fn lost_by(
        &mut self,
        change: &log::Change,
        arrived_in: &Version,
    ) -> Result<Option<(Version, String)>> {
        let bare = Symbol::last_name(&self.name).to_owned();
        let before = self.content(change.before.as_deref(), change.earlier_path())?;
        let Some(before) = before.filter(|it| it.text.contains(&bare)) else {
            return Ok(None);
        };
        let is_namesake = before
            .prints()
            .is_some_and(|it| it.get(&self.name).is_some());
        let earlier = if is_namesake {
            Some(self.name.as_str())
        } else {
            arrived_in.counterpart(&self.name, &before)
        };
        let Some(earlier) = earlier.map(str::to_owned) else {
            return Ok(None);
        };
        let after = self.content(change.after.as_deref(), &change.path)?;
        let is_still_there =
            after.is_some_and(|it| it.prints().is_some_and(|it| it.get(&earlier).is_some()));
        Ok((!is_still_there).then_some((before, earlier)))
    }

    /// A rename or a move counts only if the code changed with it.
    fn pass_to(&mut self, commit: &FileCommit, after: &Version, before: &Version, earlier: &str) {
        if !after.has_body_of(&self.name, before, earlier) {
            self.trail.changes.push(commit.clone());
        }
        self.rename(earlier);
    }

    fn rename(&mut self, earlier: &str) {
        self.name = earlier.to_owned();
        self.known.clear();
    }

    fn print_in(&mut self, version: &Version) -> Option<Print> {
        let text: &str = &version.text;
        if let Some(state) = self.known.iter().find(|it| it.is_in(text)) {
            return Some(state.print.clone());
        }
        if !text.contains(Symbol::last_name(&self.name)) {
            return None;
        }
        let prints = version.prints()?;
        let symbol = prints.get(&self.name)?;
        let start = symbol.definitions.iter().map(|it| it.span().start).min()?;
        let end = symbol.definitions.iter().map(|it| it.span().end).max()?;
        let lines = prints.code().get(start..end)?.lines();
        let print = Print {
            tokens: symbol.print.clone(),
            code: lines
                .map(str::trim_end)
                .filter(|it| !it.is_empty())
                .collect(),
        };
        self.known.truncate(REMEMBERED_STATES - 1);
        self.known
            .push_front(KnownState::around(text, start, end, &print)?);
        Some(print)
    }

    fn version(&mut self, commit: &str, path: &RepoPath) -> Result<Option<Version>> {
        let bytes = self.objects.file_at(commit, path)?;
        Ok(bytes.and_then(|it| Version::new(self.repo, path, &it)))
    }

    fn content(&mut self, id: Option<&str>, path: &RepoPath) -> Result<Option<Version>> {
        let Some(id) = id else {
            return Ok(None);
        };
        Ok(self
            .objects
            .read(id)?
            .and_then(|it| Version::new(self.repo, path, &it)))
    }
}

impl KnownState {
    fn around(text: &str, start: usize, end: usize, print: &Print) -> Option<KnownState> {
        let above = text.get(..start)?.trim_end();
        let from = above.rfind('\n').map_or(0, |at| at + 1);
        let below = text.get(end..)?.trim_start();
        let to = text.len() - below.len() + below.find('\n').unwrap_or(below.len());
        Some(KnownState {
            passage: text[from..to].to_owned(),
            ends_file: to == text.len(),
            print: print.clone(),
        })
    }

    fn is_in(&self, text: &str) -> bool {
        if self.ends_file {
            return text.ends_with(&self.passage);
        }
        memchr::memmem::find(text.as_bytes(), self.passage.as_bytes()).is_some()
    }
}
