//! Whether the notebook earns its keep: how well it covers the busiest code, and what use it gets.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::answers::Workspace;
use crate::history::History;
use crate::index::Role;
use crate::notebook::Report;
use crate::notebook::usage::Use;
use crate::repo::{CaptureFilter, RepoPath};
use crate::text::{count, one_line};

const COMMITS: usize = 500;
const BUSIEST_FILES: usize = 20;
const DAYS: i64 = 30;
const LISTED: usize = 5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Worth {
    most_changed: Coverage,
    days: i64,
    recalls: Recalls,
    searches: Searches,
}

#[derive(Serialize)]
struct Coverage {
    files: usize,
    noted: usize,
    /// Those that have none, with their commits.
    unnoted: Vec<Counted>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Recalls {
    with_prompt: usize,
    with_file: usize,
    most: Vec<Counted>,
    /// Active notes.
    never_recalled: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Searches {
    total: usize,
    found_nothing: usize,
    missed: Vec<Counted>,
}

#[derive(Serialize)]
struct Counted {
    name: String,
    count: usize,
}

/// `reports` are of the active notes.
pub fn worth(workspace: &Workspace, reports: &[Report]) -> Worth {
    let (mut with_prompt, mut with_file, mut found, mut missed) =
        (Vec::new(), Vec::new(), 0, Vec::new());
    for used in workspace.notebook.uses_within(DAYS) {
        match used {
            Use::Prompt(ids) => with_prompt.extend(ids),
            Use::File(ids) => with_file.extend(ids),
            Use::Found => found += 1,
            Use::NotFound(query) => missed.push(query),
        }
    }
    let recalled: BTreeSet<&String> = with_prompt.iter().chain(&with_file).collect();
    Worth {
        most_changed: coverage(workspace, reports),
        days: DAYS,
        recalls: Recalls {
            with_prompt: with_prompt.len(),
            with_file: with_file.len(),
            most: most_frequent(with_prompt.iter().chain(&with_file)),
            never_recalled: reports
                .iter()
                .filter(|report| !recalled.contains(&report.note.id))
                .count(),
        },
        searches: Searches {
            total: found + missed.len(),
            found_nothing: missed.len(),
            missed: most_frequent(missed.iter()),
        },
    }
}

fn coverage(workspace: &Workspace, reports: &[Report]) -> Coverage {
    let (repo, filter) = (workspace.repo(), CaptureFilter::load(workspace.repo()));
    let claims = reports.iter().flat_map(|report| &report.claims);
    let noted: BTreeSet<RepoPath> = claims.filter_map(|(_, verdict)| verdict.place()).collect();
    let is_source = |path: &RepoPath| {
        let role = Role::of(path, "");
        role.is_code && !role.is_secondary() && !filter.excludes(path) && repo.is_file(path)
    };
    let history = History::updated(repo, workspace.cache());
    let busiest = history
        .most_changed(COMMITS)
        .into_iter()
        .filter(|(path, _)| is_source(path))
        .take(BUSIEST_FILES);
    let (with, without): (Vec<_>, Vec<_>) = busiest.partition(|(path, _)| noted.contains(path));
    let counted = |&(path, count): &(&RepoPath, usize)| Counted {
        name: path.as_str().to_owned(),
        count,
    };
    Coverage {
        files: with.len() + without.len(),
        noted: with.len(),
        unnoted: without.iter().take(LISTED).map(counted).collect(),
    }
}

fn most_frequent<'a>(names: impl Iterator<Item = &'a String>) -> Vec<Counted> {
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
        .into_iter()
        .take(LISTED)
        .map(|(name, count)| Counted {
            name: name.clone(),
            count,
        })
        .collect()
}

impl fmt::Display for Worth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Worth {
            most_changed:
                Coverage {
                    files,
                    noted,
                    unnoted,
                },
            days,
            recalls,
            searches,
        } = self;
        let list = |f: &mut fmt::Formatter<'_>, items: &[Counted], unit: &str| {
            items.iter().try_for_each(|it| {
                writeln!(f, "  {} ({})", one_line(&it.name), count(it.count, unit))
            })
        };
        match files {
            0 => writeln!(
                f,
                "Coverage: git has no history here to say which files change most"
            )?,
            _ => {
                let lead = if unnoted.is_empty() {
                    ""
                } else {
                    ". Without one:"
                };
                writeln!(
                    f,
                    "Coverage: a note is on {noted} of the {} of source changed most{lead}",
                    count(*files, "file")
                )?;
            }
        }
        list(f, unnoted, "commit")?;
        let Recalls {
            with_prompt,
            with_file,
            most,
            never_recalled,
        } = recalls;
        match with_prompt + with_file {
            0 => writeln!(
                f,
                "Recalled in {days} days: nothing; `coldstart doctor` shows whether the hooks fire"
            )?,
            times => writeln!(
                f,
                "Recalled in {days} days: {} ({with_prompt} with a prompt, {with_file} with a file); {} not at all. Most often:",
                count(times, "time"),
                count(*never_recalled, "note")
            )?,
        }
        list(f, most, "time")?;
        match (searches.total, searches.found_nothing) {
            (0, _) => writeln!(f, "Searches in {days} days: none")?,
            (total, 0) => writeln!(f, "Searches in {days} days: {total}, each with a result")?,
            (total, missed) => writeln!(
                f,
                "Searches in {days} days: {total}, of which {missed} found nothing:"
            )?,
        }
        list(f, &searches.missed, "time")
    }
}
