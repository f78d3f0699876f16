//! `kb status`: the notebook in counts, or the notes on given files with their states.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::stats::{Worth, worth};
use crate::answers::{Answer, Workspace};
use crate::notebook::{Note, NoteType, State, Status};
use crate::repo::{Config, RepoPath};
use crate::text::{count, one_line};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Overview {
    #[serde(rename_all = "camelCase")]
    Counts {
        total: usize,
        by_type: ByType,
        flagged: usize,
        superseded: usize,
        warnings: usize,
        shared: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        config_problems: Vec<String>,
        #[serde(flatten)]
        worth: Box<Worth>,
    },
    Paths {
        paths: Vec<PathNotes>,
    },
    /// The shape that callers of the npm tool expect when there is no notebook.
    Empty {
        notes: [(); 0],
        paths: [(); 0],
    },
}

#[derive(Serialize)]
pub struct ByType {
    file: usize,
    flow: usize,
    lesson: usize,
}

#[derive(Serialize)]
pub struct PathNotes {
    path: RepoPath,
    notes: Vec<NoteState>,
}

#[derive(Serialize)]
struct NoteState {
    id: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    title: String,
    status: Status,
    state: State,
    #[serde(skip)]
    label: String,
}

/// Of the whole notebook if no path is given.
pub fn status(workspace: &Workspace, paths: &[String]) -> Result<Overview> {
    if paths.is_empty() {
        counts(workspace)
    } else {
        of_paths(workspace, paths)
    }
}

/// The same, except that having no notebook is no error.
pub fn for_programs(workspace: &Workspace, paths: &[String]) -> Result<Overview> {
    if workspace.notebook.exists() {
        status(workspace, paths)
    } else {
        Ok(Overview::Empty {
            notes: [],
            paths: [],
        })
    }
}

fn counts(workspace: &Workspace) -> Result<Overview> {
    let (notes, checker) = (workspace.notes()?, workspace.checker());
    let of_type = |wanted| {
        notes
            .all
            .iter()
            .filter(|note| note.note_type == wanted)
            .count()
    };
    let reports: Vec<_> = notes.active().map(|note| checker.report(note)).collect();
    Ok(Overview::Counts {
        total: notes.all.len(),
        by_type: ByType {
            file: of_type(NoteType::File),
            flow: of_type(NoteType::Flow),
            lesson: of_type(NoteType::Lesson),
        },
        flagged: reports
            .iter()
            .filter(|report| report.state().is_stale())
            .count(),
        superseded: notes.all.len() - notes.active().count(),
        warnings: notes.problems.len(),
        shared: workspace.notebook.is_shared(),
        config_problems: Config::load(workspace.repo()).problems,
        worth: worth(workspace, &reports).into(),
    })
}

fn of_paths(workspace: &Workspace, typed: &[String]) -> Result<Overview> {
    let (notes, checker) = (workspace.notes()?, workspace.checker());
    let state_on = |note: &Note, path: &RepoPath| {
        let weakest = checker
            .claims_on(note, path)
            .into_iter()
            .map(|(_, verdict)| verdict)
            .max_by_key(|verdict| verdict.state)?;
        let label = super::excerpt::withdrawal(note).unwrap_or_else(|| weakest.to_string());
        Some(NoteState {
            id: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            status: note.status,
            state: weakest.state,
            label,
        })
    };
    let of_path = |typed: &String| {
        let path = workspace.resolve(typed)?;
        Ok(PathNotes {
            notes: notes
                .all
                .iter()
                .filter_map(|note| state_on(note, &path))
                .collect(),
            path,
        })
    };
    Ok(Overview::Paths {
        paths: typed.iter().map(of_path).collect::<Result<_>>()?,
    })
}

impl Answer for Overview {}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Overview::Counts {
                total,
                by_type: ByType { file, flow, lesson },
                flagged,
                superseded,
                warnings,
                shared,
                config_problems,
                worth,
            } => {
                let sharing = if *shared { "shared" } else { "private" };
                writeln!(
                    f,
                    "{} ({file} file, {flow} flow, {lesson} lesson), {sharing}",
                    count(*total, "note")
                )?;
                let rows = [
                    (flagged, "stale: `coldstart kb check` lists them"),
                    (superseded, "retracted or superseded"),
                    (
                        warnings,
                        "unreadable in the logs: `coldstart kb lint` lists them",
                    ),
                ];
                rows.iter()
                    .filter(|(number, _)| **number > 0)
                    .try_for_each(|(number, what)| writeln!(f, "{number} {what}"))?;
                for problem in config_problems {
                    writeln!(f, "{}", one_line(problem))?;
                }
                write!(f, "{worth}")
            }
            Overview::Paths { paths } => paths.iter().try_for_each(|PathNotes { path, notes }| {
                writeln!(f, "{path}: {}", count(notes.len(), "note"))?;
                notes
                    .iter()
                    .try_for_each(|note| writeln!(f, "  {} {}", note.id, one_line(&note.label)))
            }),
            Overview::Empty { .. } => writeln!(f, "There is no notebook yet."),
        }
    }
}
