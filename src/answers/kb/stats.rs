//! Whether the notebook earns its keep: how well it covers the busiest code, and what use it gets.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::answers::Workspace;
use crate::index::Role;
use crate::notebook::Report;
use crate::notebook::noise::Noise;
use crate::notebook::usage::Use;
use crate::repo::{CaptureFilter, Repo, RepoPath};
use crate::text::{count, one_line};

const COMMITS: usize = 500;
const BUSIEST_FILES: usize = 20;
const DAYS: i64 = 30;
const LISTED: usize = 5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NotebookStats {
    most_changed: Coverage,
    days: i64,
    recalls: Recalls,
    searches: Searches,
}

#[derive(Default, Serialize)]
struct Coverage {
    files: usize,
    noted: usize,
    /// Those that have none, with their commits.
    unnoted: Vec<NameCount>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Recalls {
    with_prompt: usize,
    with_file: usize,
    at_start: usize,
    with_failure: usize,
    most: Vec<NameCount>,
    /// Active notes.
    never_recalled: usize,
    /// Those that need more evidence at a prompt, with how often in a row they came in vain.
    noisy: Vec<NameCount>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Searches {
    total: usize,
    found_nothing: usize,
    missed: Vec<NameCount>,
}

#[derive(Serialize)]
struct NameCount {
    name: String,
    count: usize,
}

impl NotebookStats {
    /// `reports` are of the active notes.
    pub fn of(workspace: &Workspace, reports: &[Report]) -> NotebookStats {
        let uses = workspace.notebook.uses_within(DAYS);
        NotebookStats {
            most_changed: Coverage::of(workspace, reports),
            days: DAYS,
            recalls: Recalls::among(&uses, reports, &Noise::of(&workspace.notebook)),
            searches: Searches::among(&uses),
        }
    }
}

impl Coverage {
    fn of(workspace: &Workspace, reports: &[Report]) -> Coverage {
        let repo = workspace.repo();
        let filter = CaptureFilter::load(repo);
        let claims = reports.iter().flat_map(|report| &report.claims);
        let noted: BTreeSet<RepoPath> = claims.filter_map(|(_, verdict)| verdict.place()).collect();
        let history = workspace.history();
        let busiest = history
            .most_changed(COMMITS)
            .into_iter()
            .filter(|(path, _)| is_source(path, repo, &filter))
            .take(BUSIEST_FILES);
        let mut coverage = Coverage::default();
        for (path, commits) in busiest {
            coverage.files += 1;
            if noted.contains(&path) {
                coverage.noted += 1;
            } else if coverage.unnoted.len() < LISTED {
                coverage.unnoted.push(NameCount {
                    name: path.as_str().to_owned(),
                    count: commits,
                });
            }
        }
        coverage
    }
}

fn is_source(path: &RepoPath, repo: &Repo, filter: &CaptureFilter) -> bool {
    let role = Role::of(path, "");
    role.is_code && !role.is_secondary() && !filter.excludes(path) && repo.is_file(path)
}

impl Recalls {
    fn among(uses: &[Use], reports: &[Report], noise: &Noise) -> Recalls {
        let mut with_prompt = Vec::new();
        let mut with_file = Vec::new();
        let mut at_start = Vec::new();
        let mut with_failure = Vec::new();
        for used in uses {
            match used {
                Use::Prompt(ids) => with_prompt.extend(ids),
                Use::File(ids) => with_file.extend(ids),
                Use::Start(ids) => at_start.extend(ids),
                Use::Failure(ids) => with_failure.extend(ids),
                Use::Found | Use::NotFound(_) => {}
            }
        }
        let all = [&with_prompt, &with_file, &at_start, &with_failure];
        let recalled = count_each(all.into_iter().flatten().copied());
        let never_recalled = reports
            .iter()
            .filter(|report| !recalled.contains_key(&report.note.id))
            .count();
        let ids = reports.iter().map(|report| &report.note.id);
        let noisy = ids.filter(|id| noise.is_noisy(id));
        Recalls {
            noisy: most_frequent(noisy.map(|id| (id, noise.misses(id) as usize)).collect()),
            with_prompt: with_prompt.len(),
            with_file: with_file.len(),
            at_start: at_start.len(),
            with_failure: with_failure.len(),
            most: most_frequent(recalled),
            never_recalled,
        }
    }
}

impl Searches {
    fn among(uses: &[Use]) -> Searches {
        let mut found = 0;
        let mut missed = Vec::new();
        for used in uses {
            match used {
                Use::Found => found += 1,
                Use::NotFound(query) => missed.push(query),
                _ => {}
            }
        }
        Searches {
            total: found + missed.len(),
            found_nothing: missed.len(),
            missed: most_frequent(count_each(missed)),
        }
    }
}

fn count_each<'a>(names: impl IntoIterator<Item = &'a String>) -> BTreeMap<&'a String, usize> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

fn most_frequent(counts: BTreeMap<&String, usize>) -> Vec<NameCount> {
    let mut most = Vec::new();
    for (name, count) in counts {
        let name = name.clone();
        most.push(NameCount { name, count });
    }
    most.sort_by_key(|it| Reverse(it.count));
    most.truncate(LISTED);
    most
}

impl fmt::Display for NotebookStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Coverage: {}", self.most_changed)?;
        write!(f, "Recalled in {} days: {}", self.days, self.recalls)?;
        write!(f, "Searches in {} days: {}", self.days, self.searches)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.files == 0 {
            return writeln!(f, "git has no history here to say which files change most");
        }
        let noted = self.noted;
        let files = count(self.files, "file");
        write!(
            f,
            "a note is on {noted} of the {files} of source changed most"
        )?;
        if self.unnoted.is_empty() {
            return writeln!(f);
        }
        writeln!(f, ". Without one:")?;
        write_counts(f, &self.unnoted, "commit")
    }
}

impl fmt::Display for Recalls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let times = self.with_prompt + self.with_file + self.at_start + self.with_failure;
        if times == 0 {
            return writeln!(
                f,
                "nothing; `coldstart doctor` shows whether the hooks fire"
            );
        }
        writeln!(
            f,
            "{} ({} with a prompt, {} with a file, {} at a start, {} with a failure); \
             {} not at all. Most often:",
            count(times, "time"),
            self.with_prompt,
            self.with_file,
            self.at_start,
            self.with_failure,
            count(self.never_recalled, "note")
        )?;
        write_counts(f, &self.most, "time")?;
        if self.noisy.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "Noisy: these keep coming with tasks that touch none of their code. Narrow their titles and aliases:"
        )?;
        write_counts(f, &self.noisy, "task")
    }
}

impl fmt::Display for Searches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.total, self.found_nothing) {
            (0, _) => writeln!(f, "none")?,
            (total, 0) => writeln!(f, "{total}, each with a result")?,
            (total, missed) => writeln!(f, "{total}, of which {missed} found nothing:")?,
        }
        write_counts(f, &self.missed, "time")
    }
}

fn write_counts(f: &mut fmt::Formatter<'_>, counts: &[NameCount], unit: &str) -> fmt::Result {
    for it in counts {
        writeln!(f, "  {} ({})", one_line(&it.name), count(it.count, unit))?;
    }
    Ok(())
}
