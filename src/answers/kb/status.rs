//! `kb status`: the notebook in counts, or the notes on given files with their states.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{Marks, withdrawal};
use super::stats::NotebookStats;
use crate::answers::{Answer, Workspace};
use crate::notebook::compact::WORTH_COMPACTING;
use crate::notebook::sharing::Standing;
use crate::notebook::{Checker, Condition, Note, NoteType, Status, Verdict};
use crate::repo::{Config, RepoPath};
use crate::text::{count, one_line};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Overview {
    Counts(Box<NotebookCounts>),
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
#[serde(rename_all = "camelCase")]
pub struct NotebookCounts {
    total: usize,
    by_type: ByType,
    flagged: usize,
    superseded: usize,
    warnings: usize,
    shared: bool,
    /// In a notebook that is shared: the notes that are private, wholly or in part.
    private: usize,
    disputed: usize,
    /// The shared writes that `kb compact` would fold.
    change_files: usize,
    /// The private notes that `kb migrate` would move.
    to_migrate: usize,
    #[serde(skip)]
    standing: Standing,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    config_problems: Vec<String>,
    #[serde(flatten)]
    stats: NotebookStats,
}

#[derive(Default, Serialize)]
struct ByType {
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
    #[serde(flatten)]
    condition: Condition,
    #[serde(flatten)]
    marks: Marks,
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
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let mut by_type = ByType::default();
    for note in &notes.all {
        match note.note_type {
            NoteType::File => by_type.file += 1,
            NoteType::Flow => by_type.flow += 1,
            NoteType::Lesson => by_type.lesson += 1,
        }
    }
    let reports: Vec<_> = notes.active().map(|note| checker.report(note)).collect();
    let stale = reports.iter().filter(|report| report.state().is_stale());
    let standing = Standing::of(workspace.repo());
    Ok(Overview::Counts(Box::new(NotebookCounts {
        total: notes.all.len(),
        by_type,
        flagged: stale.count(),
        superseded: notes.all.len() - reports.len(),
        warnings: notes.problems.len(),
        shared: standing.shares(),
        private: notes.active().filter(|it| it.private.is_some()).count(),
        disputed: notes.active().filter(|it| it.is_disputed()).count(),
        change_files: notes.all.iter().map(|it| it.change_files.len()).sum(),
        to_migrate: workspace.notebook.count_strays(),
        standing,
        config_problems: Config::load(workspace.repo()).problems,
        stats: NotebookStats::of(workspace, &reports),
    })))
}

fn of_paths(workspace: &Workspace, typed_paths: &[String]) -> Result<Overview> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let mut paths = Vec::new();
    for typed in typed_paths {
        let path = workspace.resolve(typed)?;
        let states = notes
            .all
            .iter()
            .filter_map(|note| NoteState::on(&path, note, &checker))
            .collect();
        paths.push(PathNotes {
            path,
            notes: states,
        });
    }
    Ok(Overview::Paths { paths })
}

impl NoteState {
    /// That of the note's weakest claim on the file. `None` if it has no claim there.
    fn on(path: &RepoPath, note: &Note, checker: &Checker) -> Option<NoteState> {
        if note.applies_at(path) {
            let report = checker.report(note);
            return Some(NoteState::of(note, report.condition(), report.label()));
        }
        let weakest = checker
            .claims_on(note, path)
            .into_iter()
            .map(|(_, verdict)| verdict)
            .max_by_key(Verdict::weakness)?;
        Some(NoteState::of(
            note,
            Condition::of([&weakest]),
            weakest.to_string(),
        ))
    }

    fn of(note: &Note, condition: Condition, label: String) -> NoteState {
        let mut label = withdrawal(note).unwrap_or(label);
        for mark in note.marks() {
            label += &format!(" [{mark}]");
        }
        NoteState {
            id: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            status: note.status,
            condition,
            marks: Marks::of(note),
            label,
        }
    }
}

impl Answer for Overview {}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Overview::Counts(counts) => write!(f, "{counts}"),
            Overview::Paths { paths } => {
                for path in paths {
                    write!(f, "{path}")?;
                }
                Ok(())
            }
            Overview::Empty { .. } => writeln!(f, "There is no notebook yet."),
        }
    }
}

impl fmt::Display for NotebookCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = count(self.total, "note");
        let ByType { file, flow, lesson } = self.by_type;
        let sharing = if self.shared { "shared" } else { "private" };
        writeln!(
            f,
            "{total} ({file} file, {flow} flow, {lesson} lesson), {sharing}"
        )?;
        let rows = [
            (self.flagged, "stale: `coldstart kb check` lists them"),
            (self.disputed, "disputed: `coldstart kb lint` lists them"),
            (self.private, "private: `coldstart kb list` marks them"),
            (
                self.to_migrate,
                "where git could delete them: `coldstart kb migrate` moves them",
            ),
            (self.superseded, "retracted or superseded"),
            (
                self.warnings,
                "unreadable in the logs: `coldstart kb lint` lists them",
            ),
        ];
        for (number, what) in rows {
            if number > 0 {
                writeln!(f, "{number} {what}")?;
            }
        }
        if self.change_files >= WORTH_COMPACTING {
            writeln!(
                f,
                "{} change files: it is worth a person's running `coldstart kb compact` on the \
                 main branch",
                self.change_files
            )?;
        }
        if self.standing != Standing::Private
            && let Err(reason) = self.standing.require_shared()
        {
            writeln!(f, "{}", one_line(&reason.to_string()))?;
        }
        for problem in &self.config_problems {
            writeln!(f, "{}", one_line(problem))?;
        }
        write!(f, "{}", self.stats)
    }
}

impl fmt::Display for PathNotes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.path, count(self.notes.len(), "note"))?;
        for note in &self.notes {
            writeln!(f, "  {} {}", note.id, one_line(&note.label))?;
        }
        Ok(())
    }
}
