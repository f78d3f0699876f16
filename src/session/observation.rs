//! What one tool call did, for the parts that answer it.

use std::collections::BTreeSet;
use std::time::SystemTime;

use super::event::ToolOutcome;
use super::evidence::RepoTouch;
use super::output::Output;
use super::shell::Effects;
use crate::repo::{Repo, RepoPath};
use crate::text;

const MAX_QUERY_BYTES: usize = 500;

pub struct Observation {
    /// Of existing files, whether or not they are worth a note.
    pub touches: Vec<RepoTouch>,
    /// Those of their files that were not as the agent had last seen them.
    pub new_texts: BTreeSet<RepoPath>,
    /// The files and folders that it has deleted or moved away.
    pub removed: Vec<RepoPath>,
    pub effects: Effects,
    pub is_shell_command: bool,
    /// It has changed the code, and not only a log or a local setting.
    pub has_edits: bool,
    pub outcome: ToolOutcome,
    pub output: Output,
    /// It ran after this.
    pub since: Option<SystemTime>,
}

pub fn is_written_since(repo: &Repo, path: &RepoPath, since: Option<SystemTime>) -> bool {
    let Some((since, metadata)) = since.zip(repo.absolute(path).metadata().ok()) else {
        return false;
    };
    metadata.is_file() && metadata.modified().is_ok_and(|time| time > since)
}

impl Observation {
    /// Whether the file changed while a program of unknown effect ran. What git brings is not the
    /// agent's own work.
    pub fn may_have_written(&self, repo: &Repo, path: &RepoPath) -> bool {
        let effects = &self.effects;
        effects.runs_unknown && !effects.runs_git && is_written_since(repo, path, self.since)
    }

    /// Agents often read the code that they will edit as the context of a search.
    pub fn searched_files(&self, repo: &Repo) -> Vec<RepoPath> {
        let named = self.effects.searched.iter().filter(|it| it.is_file());
        named.filter_map(|it| repo.relative(it)).collect()
    }

    /// Those that it searched, removed or swept, and so did not show.
    pub fn files_passed_over(&self, repo: &Repo) -> Vec<RepoPath> {
        let mut files = self.searched_files(repo);
        files.extend(self.removed.iter().cloned());
        files.extend(self.effects.swept.iter().filter_map(|it| repo.relative(it)));
        files
    }

    /// What it searched for.
    pub fn query(&self) -> Option<String> {
        let all = self.effects.finds.iter().chain(&self.effects.patterns);
        let query = all.cloned().collect::<Vec<_>>().join(". ");
        (!query.is_empty()).then(|| text::clip(&query, MAX_QUERY_BYTES).into_owned())
    }

    pub fn tests_passed(&self) -> bool {
        self.effects.runs_tests && self.has_worked()
    }

    /// By its exit code, and where another program's stands in for that, by what it printed.
    pub fn has_failed(&self) -> bool {
        let is_hidden = self.effects.hides_status || self.outcome == ToolOutcome::Unknown;
        let has_ended = matches!(self.outcome, ToolOutcome::Succeeded | ToolOutcome::Unknown);
        if !has_ended {
            return self.outcome == ToolOutcome::Failed;
        }
        let runs_tests = self.effects.runs_tests;
        ((is_hidden || runs_tests) && self.output.reports_failure())
            || (is_hidden && runs_tests && self.output.counts_failed_tests())
    }

    pub fn has_worked(&self) -> bool {
        self.outcome == ToolOutcome::Succeeded && !self.has_failed()
    }

    /// Whether its output may be that of a failure. What only shows or searches files is none.
    pub fn may_have_failed(&self) -> bool {
        let effects = &self.effects;
        let only_searches = effects.searches && !effects.runs_unknown && !effects.runs_tests;
        if effects.touches_before_failure.is_none() || only_searches || effects.shows_notes {
            return false;
        }
        let is_hidden = effects.hides_status || self.outcome == ToolOutcome::Unknown;
        self.has_failed() || (is_hidden && !self.output.reports_passes())
    }

    pub fn is_empty_search(&self) -> bool {
        self.effects.searches && self.output.is_empty()
    }
}
