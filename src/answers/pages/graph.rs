//! `graph`: the files of code, with their links and their notes, as one page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::{html, name_of};
use crate::answers::kb::{main_text, short, with_rivals};
use crate::answers::{Answer, Workspace};
use crate::index::{FileId, Index, Progress};
use crate::links::Links;
use crate::notebook::{Checker, Note, Notes, hiding, layout};
use crate::repo::{ConfinedPath, Repo, RepoPath};
use crate::text::count;

/// Neighbours resolve much the same names, and what is remembered of them is let go after so many.
const FILES_AT_ONCE: usize = 128;
/// For each file, the others that were in most of its commits, and in at least so many.
const COMPANIONS: usize = 3;
const MIN_SHARED_COMMITS: usize = 2;
const GIST_BYTES: usize = 160;

/// The keys are those of the npm tool.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphSummary {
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
struct GraphData<'a> {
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
    repo.state_dir().join(layout::GRAPH).private()
}

pub fn graph(
    workspace: &Workspace,
    out: Option<&Path>,
    progress: &dyn Progress,
) -> Result<GraphSummary> {
    let path = match out {
        Some(out) => ConfinedPath::chosen(&workspace.cwd.join(out)),
        None => default_file(workspace.repo()),
    };
    ensure!(
        !path.path().is_dir(),
        "{} is a folder; give --out the name of a file",
        path.display()
    );
    let mut page = GraphData::gather(workspace, progress)?;
    if out.is_none() && layout::viewer_file(workspace.repo()).is_file() {
        page.notebook = Some("notebook/index.html");
    }
    let text = html::GRAPH.filled(&page)?;
    let prepared = match out {
        Some(_) => path.parent().create_dir_all(),
        None => hiding::make_room_for(workspace.repo(), &path),
    };
    prepared
        .and_then(|()| path.write_disposable(text.as_bytes()))
        .with_context(|| {
            format!(
                "cannot write {}; name another file with --out",
                path.display()
            )
        })?;
    Ok(GraphSummary::of(&page, path.path().to_owned()))
}

impl<'a> GraphData<'a> {
    fn gather(workspace: &'a Workspace, progress: &dyn Progress) -> Result<GraphData<'a>> {
        let index = workspace.index()?;
        let notes = workspace.notebook.load()?;
        let checker = workspace.checker();
        let nodes = GraphNodes::of(index, &notes);
        let notes: Vec<GraphNote> = notes
            .active()
            .map(|note| GraphNote::of(note, &checker, &nodes))
            .collect();
        let (imports, calls) = nodes.imports_and_calls(progress);
        let history = workspace.history();
        let pairs = history.pairs(COMPANIONS, MIN_SHARED_COMMITS);
        let edited = pairs
            .iter()
            .flat_map(|(own, others)| others.iter().map(move |(other, _)| (own, other)))
            .filter_map(|(a, b)| nodes.position(a).zip(nodes.position(b)));
        // A flow's files are joined in the order of its steps.
        let together = notes
            .iter()
            .flat_map(|note| note.files.windows(2).map(|pair| (pair[0], pair[1])));
        let files = &nodes.files;
        Ok(GraphData {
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
            notes,
            notebook: None,
        })
    }
}

/// The files on the page: the code, and whatever else has a note.
struct GraphNodes<'a> {
    index: &'a Index,
    files: Vec<FileId>,
    positions: BTreeMap<FileId, usize>,
}

impl<'a> GraphNodes<'a> {
    fn of(index: &'a Index, notes: &Notes) -> GraphNodes<'a> {
        let code = index.files().filter(|&file| index.role(file).is_code);
        let noted = notes
            .active()
            .flat_map(Note::paths)
            .filter_map(|path| index.find(&RepoPath::new(path)?));
        let mut files: Vec<FileId> = code.chain(noted).collect();
        files.sort_by_key(|&file| index.path_order(file));
        files.dedup();
        GraphNodes {
            index,
            positions: files.iter().copied().zip(0..).collect(),
            files,
        }
    }

    fn position(&self, path: &RepoPath) -> Option<usize> {
        self.positions.get(&self.index.find(path)?).copied()
    }

    fn positions_of(&self, files: &BTreeSet<FileId>) -> BTreeSet<usize> {
        files
            .iter()
            .filter_map(|file| self.positions.get(file).copied())
            .collect()
    }

    fn imports_and_calls(&self, progress: &dyn Progress) -> (Targets, Targets) {
        progress.start(self.files.len());
        let chunks = self.files.par_chunks(FILES_AT_ONCE).with_max_len(1);
        let both = chunks
            .flat_map_iter(|chunk| {
                let links = Links::new(self.index);
                let mut resolved = Vec::with_capacity(chunk.len());
                for &file in chunk {
                    progress.advance();
                    let imports = self.positions_of(&links.imports(file).files);
                    let calls = self.positions_of(&links.called_files(file));
                    resolved.push((imports, calls));
                }
                resolved
            })
            .unzip();
        progress.finish();
        both
    }
}

/// Each pair once, under its first file.
fn undirected(files: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Targets {
    let mut targets = vec![BTreeSet::new(); files];
    for (a, b) in pairs {
        if a != b {
            targets[a.min(b)].insert(a.max(b));
        }
    }
    targets
}

impl GraphNote {
    fn of(note: &Note, checker: &Checker, nodes: &GraphNodes) -> GraphNote {
        let report = checker.report(note);
        let mut files: Vec<usize> = report
            .claims
            .iter()
            .filter_map(|(_, verdict)| nodes.position(&verdict.place()?))
            .collect();
        files.dedup();
        let gist = match report.claims.first() {
            Some((claim, _)) if note.gist().is_none() => {
                with_rivals(claim.text, &claim.rivals, GIST_BYTES)
            }
            _ => main_text(note, GIST_BYTES),
        };
        let mut words = note.marks();
        let sort = note.sort_name();
        words.push(&sort);
        GraphNote {
            id: note.id.clone(),
            sort: words.join(", "),
            title: short(&note.title, GIST_BYTES),
            gist,
            is_stale: report.state().is_stale(),
            files,
        }
    }
}

impl GraphSummary {
    fn of(page: &GraphData, path: PathBuf) -> GraphSummary {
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
            for &to in targets {
                is_linked[from] = true;
                is_linked[to] = true;
            }
        }
        let folders: BTreeSet<_> = page.files.iter().map(|path| path.folder()).collect();
        GraphSummary {
            path,
            files: page.files.len(),
            clusters: folders.len(),
            edges: by_kind.iter().sum(),
            by_kind,
            isolated: is_linked.iter().filter(|is_linked| !**is_linked).count(),
            notes: page.notes.len(),
        }
    }
}

impl Answer for GraphSummary {}

impl fmt::Display for GraphSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = count(self.files, "file");
        let links = count(self.edges, "link");
        let notes = count(self.notes, "note");
        writeln!(
            f,
            "graph: {files}, {links} and {notes} in {}",
            self.path.display()
        )
    }
}
