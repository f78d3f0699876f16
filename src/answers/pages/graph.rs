//! `graph`: the files of code, with their links and their notes, as one page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::{html, name_of};
use crate::answers::kb::short;
use crate::answers::{Answer, Workspace};
use crate::history::History;
use crate::index::{FileId, Index, Progress};
use crate::links::Links;
use crate::notebook::{Checker, Note, layout, sharing};
use crate::repo::{ConfinedPath, Repo, RepoPath};
use crate::text::count;

const FILE: &str = "graph.html";
/// Neighbours resolve much the same names, and what is remembered of them is let go after so many.
const FILES_AT_ONCE: usize = 128;
/// For each file, the others that were in most of its commits, and in at least so many.
const COMPANIONS: usize = 3;
const MIN_SHARED_COMMITS: usize = 2;
const GIST_BYTES: usize = 160;

/// The keys are those of the npm tool.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Drawn {
    pub path: PathBuf,
    files: usize,
    /// Folders.
    clusters: usize,
    edges: usize,
    /// Imports, calls, edited together, and in one note.
    by_kind: [usize; 4],
    isolated: usize,
    notes: usize,
}

/// `templates/viewer/graph-data.js` states the same shape.
#[derive(Serialize)]
struct Page<'a> {
    name: String,
    files: Vec<&'a RepoPath>,
    secondary: Vec<usize>,
    links: [Targets; 4],
    notes: Vec<GraphNote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notebook: Option<&'static str>,
}

/// For each file, those that it leads to, by their positions on the page.
type Targets = Vec<BTreeSet<usize>>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GraphNote {
    id: String,
    sort: String,
    title: String,
    gist: String,
    is_stale: bool,
    files: Vec<usize>,
}

pub fn default_file(repo: &Repo) -> ConfinedPath {
    repo.state_dir().join(FILE).private()
}

pub fn graph(workspace: &Workspace, out: Option<&Path>, progress: &dyn Progress) -> Result<Drawn> {
    let path = match out {
        Some(out) => ConfinedPath::chosen(&workspace.cwd.join(out)),
        None => default_file(workspace.repo()),
    };
    ensure!(
        !path.path().is_dir(),
        "{} is a folder; give --out the name of a file",
        path.display()
    );
    let (index, notes, checker) = (
        workspace.index()?,
        workspace.notebook.load()?,
        workspace.checker(),
    );
    let noted = notes
        .active()
        .flat_map(Note::paths)
        .filter_map(|path| index.find(&RepoPath::new(path)?));
    let mut files: Vec<FileId> = index
        .files()
        .filter(|&file| index.role(file).is_code)
        .chain(noted)
        .collect();
    files.sort_by_key(|&file| index.path_order(file));
    files.dedup();
    let positions: BTreeMap<FileId, usize> = files.iter().copied().zip(0..).collect();
    let position = |path: &RepoPath| positions.get(&index.find(path)?).copied();

    let notes: Vec<GraphNote> = notes
        .active()
        .map(|note| GraphNote::of(note, &checker, position))
        .collect();
    let (imports, calls) = resolved(index, &files, &positions, progress);
    let history = History::updated(workspace.repo(), workspace.cache());
    let edited = history
        .pairs(COMPANIONS, MIN_SHARED_COMMITS)
        .filter_map(|(a, b)| position(a).zip(position(b)));
    // A flow's files are joined in the order of its steps.
    let together = notes
        .iter()
        .flat_map(|note| note.files.windows(2).map(|pair| (pair[0], pair[1])));
    let page = Page {
        name: name_of(workspace.repo()),
        files: files.iter().map(|&file| index.path(file)).collect(),
        secondary: (0..files.len())
            .filter(|&at| index.role(files[at]).is_secondary())
            .collect(),
        links: [
            imports,
            calls,
            undirected(files.len(), edited),
            undirected(files.len(), together),
        ],
        notebook: (out.is_none() && layout::viewer_file(workspace.repo()).is_file())
            .then_some("notebook/index.html"),
        notes,
    };
    let text = html::GRAPH.filled(&page)?;
    let prepared = match out {
        Some(_) => path.parent().create_dir_all(),
        None => sharing::hide_generated_file(workspace.repo(), FILE),
    };
    prepared
        .and_then(|()| path.write_disposable(text.as_bytes()))
        .with_context(|| {
            format!(
                "cannot write {}; name another file with --out",
                path.display()
            )
        })?;
    Ok(Drawn::of(&page, path.path().to_owned()))
}

/// Imports and calls.
fn resolved(
    index: &Index,
    files: &[FileId],
    positions: &BTreeMap<FileId, usize>,
    progress: &dyn Progress,
) -> (Targets, Targets) {
    let placed = |targets: BTreeSet<FileId>| {
        targets
            .iter()
            .filter_map(|file| positions.get(file).copied())
            .collect()
    };
    let of_chunk = |chunk: &[FileId]| {
        let links = Links::new(index);
        let of_file = |&file: &FileId| {
            progress.advance();
            (
                placed(links.imports(file).files),
                placed(links.called_files(file)),
            )
        };
        chunk
            .iter()
            .map(of_file)
            .collect::<Vec<(BTreeSet<usize>, BTreeSet<usize>)>>()
    };
    progress.start(files.len());
    let both = files
        .par_chunks(FILES_AT_ONCE)
        .with_max_len(1)
        .flat_map_iter(of_chunk)
        .unzip();
    progress.finish();
    both
}

/// Each pair once, under its first file.
fn undirected(files: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Targets {
    let mut targets = vec![BTreeSet::new(); files];
    pairs
        .filter(|(a, b)| a != b)
        .for_each(|(a, b)| _ = targets[a.min(b)].insert(a.max(b)));
    targets
}

impl GraphNote {
    fn of(
        note: &Note,
        checker: &Checker,
        position: impl Fn(&RepoPath) -> Option<usize>,
    ) -> GraphNote {
        let report = checker.report(note);
        let mut files: Vec<usize> = report
            .claims
            .iter()
            .filter_map(|(_, verdict)| position(&verdict.place()?))
            .collect();
        files.dedup();
        let first_claim = report.claims.first().map(|(claim, _)| claim.text);
        GraphNote {
            id: note.id.clone(),
            sort: note.sort_name(),
            title: short(&note.title, GIST_BYTES),
            gist: short(note.gist().or(first_claim).unwrap_or_default(), GIST_BYTES),
            is_stale: report.state().is_stale(),
            files,
        }
    }
}

impl Drawn {
    fn of(page: &Page, path: PathBuf) -> Drawn {
        let by_kind = page
            .links
            .each_ref()
            .map(|targets| targets.iter().map(BTreeSet::len).sum());
        let mut is_linked = vec![false; page.files.len()];
        for (from, targets) in page
            .links
            .iter()
            .flat_map(|targets| targets.iter().enumerate())
        {
            targets
                .iter()
                .for_each(|&to| (is_linked[from], is_linked[to]) = (true, true));
        }
        Drawn {
            path,
            files: page.files.len(),
            clusters: page
                .files
                .iter()
                .map(|path| path.folder())
                .collect::<BTreeSet<_>>()
                .len(),
            edges: by_kind.iter().sum(),
            by_kind,
            isolated: is_linked.iter().filter(|is_linked| !**is_linked).count(),
            notes: page.notes.len(),
        }
    }
}

impl Answer for Drawn {}

impl fmt::Display for Drawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (files, links, notes) = (
            count(self.files, "file"),
            count(self.edges, "link"),
            count(self.notes, "note"),
        );
        writeln!(
            f,
            "graph: {files}, {links} and {notes} in {}",
            self.path.display()
        )
    }
}
