//! `graph`: the files of code, with their links and their notes, as one page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::reach::Reach;
use super::{Card, Header, PageFile, files_shown, html, now};
use crate::answers::kb::{main_text, with_rivals};
use crate::answers::{Answer, Workspace};
use crate::index::{FileId, Index, Progress};
use crate::links::Links;
use crate::notebook::sharing::Standing;
use crate::notebook::{Report, hiding};
use crate::repo::{ConfinedPath, Repo, RepoPath};
use crate::text::count;

/// Neighbours resolve much the same names, and what is remembered of them is let go after so many.
const FILES_AT_ONCE: usize = 128;
/// For each file, the others that were in most of its commits, and in at least so many.
const COMPANIONS: usize = 3;
const MIN_SHARED_COMMITS: usize = 2;
const GIST_BYTES: usize = 160;
const MAX_PAGE_BYTES: u64 = 1 << 30;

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
    #[serde(skip)]
    is_hidden: bool,
}

/// `templates/viewer/graph-data.js` states the same shape.
#[derive(Serialize)]
struct GraphData {
    #[serde(flatten)]
    header: Header,
    /// It was written under a name of the user's, so nothing keeps it current.
    copy: bool,
    #[serde(flatten)]
    drawing: Drawing,
    notes: Vec<GraphNote>,
}

/// The part that is slow to make, and is kept when only the notes are refreshed.
#[derive(Serialize, Deserialize)]
struct Drawing {
    drawn: String,
    files: Vec<String>,
    secondary: Vec<usize>,
    links: [Targets; 4],
}

/// For each file, those that it leads to, by their positions on the page.
type Targets = Vec<BTreeSet<usize>>;

#[derive(Serialize)]
struct GraphNote {
    #[serde(flatten)]
    card: Card,
    gist: String,
    #[serde(skip)]
    is_private: bool,
}

pub fn graph(
    workspace: &Workspace,
    out: Option<&Path>,
    progress: &dyn Progress,
) -> Result<GraphSummary> {
    let path = match out {
        Some(out) => ConfinedPath::chosen(&workspace.cwd.join(out)),
        None => PageFile::Graph.path(workspace),
    };
    ensure!(
        !path.path().is_dir(),
        "{} is a folder; give --out the name of a file",
        path.display()
    );
    let mark = PageFile::Graph.mark(workspace)?;
    let notes = notes_of(workspace)?;
    let drawing = Drawing::of(workspace, &notes, progress)?;
    let mut page = GraphData::new(workspace, drawing, notes);
    let mut summary = GraphSummary::of(&page, path.path().to_owned());
    if out.is_none() {
        PageFile::Graph.write(workspace, &mark, &html::GRAPH.filled(&page)?)?;
    } else {
        page.copy = true;
        page.header.other_page = None;
        summary.is_hidden = write_copy(workspace.repo(), &path, &page)
            .with_context(|| format!("cannot write {}; name another file", path.display()))?;
    }
    Ok(summary)
}

/// Returns whether it had to be hidden from git.
fn write_copy(repo: &Repo, path: &ConfinedPath, page: &GraphData) -> Result<bool> {
    path.parent().create_dir_all()?;
    let has_private = page.notes.iter().any(|note| note.is_private);
    let is_hidden = has_private && hiding::exclude_chosen_file(repo, path.path())?;
    path.write_disposable(html::GRAPH.filled(page)?.as_bytes())?;
    Ok(is_hidden)
}

/// Of the old page, only the data is used, since anyone may have written that file.
pub(super) fn refresh_notes(workspace: &Workspace) -> Result<()> {
    let mark = PageFile::Graph.mark(workspace)?;
    let old = PageFile::Graph.path(workspace).read(MAX_PAGE_BYTES)?;
    let old: Drawing = serde_json::from_slice(html::data_in(&old))?;
    let notes = notes_of(workspace)?;
    let drawing = old.carried_to(&GraphNodes::of(workspace.index()?, &notes));
    let page = GraphData::new(workspace, drawing, notes);
    PageFile::Graph.write(workspace, &mark, &html::GRAPH.filled(&page)?)
}

fn notes_of(workspace: &Workspace) -> Result<Vec<GraphNote>> {
    let checker = workspace.checker();
    let reach = Reach::new(workspace.index()?);
    let is_shared = Standing::of(workspace.repo()).shares();
    let mut notes = Vec::new();
    for note in workspace.notebook.load()?.active() {
        let report = checker.report(note);
        notes.push(GraphNote {
            card: Card::of(&report, workspace.repo(), &reach),
            gist: gist_of(&report),
            is_private: !is_shared || note.private.is_some(),
        });
    }
    Ok(notes)
}

fn gist_of(report: &Report) -> String {
    match report.claims.first() {
        Some((claim, _)) if report.note.gist().is_none() => {
            with_rivals(claim.text, &claim.rivals, GIST_BYTES)
        }
        _ => main_text(report.note, GIST_BYTES),
    }
}

impl GraphData {
    fn new(workspace: &Workspace, mut drawing: Drawing, notes: Vec<GraphNote>) -> GraphData {
        let positions: BTreeMap<&String, usize> = drawing.files.iter().zip(0..).collect();
        let mut pairs = Vec::new();
        for note in &notes {
            // A flow's files are joined in the order of its steps.
            let places = note.card.places.iter();
            let files: Vec<usize> = places.filter_map(|it| positions.get(it).copied()).collect();
            pairs.extend(files.windows(2).map(|pair| (pair[0], pair[1])));
        }
        let [.., in_one_note] = &mut drawing.links;
        *in_one_note = undirected(drawing.files.len(), pairs.into_iter());
        GraphData {
            header: Header::new(workspace, PageFile::Graph.link_to_other(workspace)),
            copy: false,
            drawing,
            notes,
        }
    }
}

impl Drawing {
    fn of(workspace: &Workspace, notes: &[GraphNote], progress: &dyn Progress) -> Result<Drawing> {
        let index = workspace.index()?;
        let nodes = GraphNodes::of(index, notes);
        let (imports, calls) = nodes.imports_and_calls(progress);
        let history = workspace.history();
        let pairs = history.pairs(COMPANIONS, MIN_SHARED_COMMITS);
        let edited = pairs
            .iter()
            .flat_map(|(own, others)| others.iter().map(move |(other, _)| (own, other)))
            .filter_map(|(a, b)| nodes.position(a).zip(nodes.position(b)));
        let edited = undirected(nodes.files.len(), edited);
        Ok(nodes.drawing(now(), [imports, calls, edited, Vec::new()]))
    }

    /// The same links among today's files. A new file has none.
    fn carried_to(self, nodes: &GraphNodes) -> Drawing {
        let paths = self.files.iter().map(|path| RepoPath::new(path));
        let positions: Vec<Option<usize>> = paths.map(|it| nodes.position(&it?)).collect();
        let links = self.links.map(|old| {
            let mut carried = vec![BTreeSet::new(); nodes.files.len()];
            for (from, targets) in positions.iter().zip(old) {
                if let Some(from) = *from {
                    carried[from].extend(targets.iter().filter_map(|&to| *positions.get(to)?));
                }
            }
            carried
        });
        nodes.drawing(self.drawn, links)
    }
}

/// The files on the page.
struct GraphNodes<'a> {
    index: &'a Index,
    files: Vec<FileId>,
    positions: BTreeMap<FileId, usize>,
}

impl<'a> GraphNodes<'a> {
    fn of(index: &'a Index, notes: &[GraphNote]) -> GraphNodes<'a> {
        let files = files_shown(index, notes.iter().map(|note| &note.card));
        GraphNodes {
            index,
            positions: files.iter().copied().zip(0..).collect(),
            files,
        }
    }

    fn drawing(&self, drawn: String, links: [Targets; 4]) -> Drawing {
        let paths = self.files.iter().map(|&file| self.index.path(file));
        let is_secondary = |&at: &usize| self.index.role(self.files[at]).is_secondary();
        Drawing {
            drawn,
            files: paths.map(|path| path.as_str().to_owned()).collect(),
            secondary: (0..self.files.len()).filter(is_secondary).collect(),
            links,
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

impl GraphSummary {
    fn of(page: &GraphData, path: PathBuf) -> GraphSummary {
        let Drawing { files, links, .. } = &page.drawing;
        let by_kind = links
            .each_ref()
            .map(|targets| targets.iter().map(BTreeSet::len).sum());
        let mut is_linked = vec![false; files.len()];
        for (from, targets) in links.iter().flat_map(|targets| targets.iter().enumerate()) {
            for &to in targets {
                is_linked[from] = true;
                is_linked[to] = true;
            }
        }
        let folders: BTreeSet<_> = files.iter().map(|it| Path::new(it).parent()).collect();
        GraphSummary {
            path,
            files: files.len(),
            clusters: folders.len(),
            edges: by_kind.iter().sum(),
            by_kind,
            isolated: is_linked.iter().filter(|is_linked| !**is_linked).count(),
            notes: page.notes.len(),
            is_hidden: false,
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
        )?;
        if self.is_hidden {
            writeln!(f, "It quotes private notes, so .git/info/exclude hides it.")?;
        }
        Ok(())
    }
}
