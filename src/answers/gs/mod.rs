//! `gs`: one file's structure. Its symbols and their callers, what it imports, and who imports it.
//! Of a folder, a map.

mod locate;
mod map;
mod name_filter;
mod outline;
mod page;
mod related;
mod symbols;

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::kb::{FileSummary, NoteMention};
use super::routes::ShownRoute;
use super::{Answer, Workspace};
use crate::index::{FileId, Index};
use crate::lang::{Facts, Language};
use crate::links::{Callers, Importers, Imports, Links};
use crate::repo::RepoPath;
pub(super) use locate::file as locate_file;
use name_filter::NameFilter;
use related::{Related, SharedTokens};
use symbols::{ShownSymbol, SymbolDescriber, UseSearch};

const MAX_NOTES: usize = 4;
const MAX_COMPANIONS: usize = 3;
/// From so many files of code on, the default page limits its search.
const LARGE_TREE_FILES: usize = 5000;
const BUDGET_FOR_IMPORTERS: usize = 2000;
const BUDGET_FOR_CALLERS: usize = 5000;

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum View {
    #[default]
    Full,
    Symbols,
    Imports,
    Importers,
    Callers,
}

#[derive(Default)]
pub struct Request {
    pub file: String,
    /// Show the bodies of these, and nothing of the rest.
    pub symbols: Vec<String>,
    /// Part of a name, `a|b`, or `/regex/`.
    pub matching: Option<String>,
    pub view: View,
    /// A page shows only a few callers of each symbol, so in a large tree not all need be found.
    pub is_for_a_page: bool,
}

impl Request {
    fn shows(&self, view: View) -> bool {
        self.view == View::Full || self.view == view
    }

    fn use_search(&self) -> UseSearch {
        if !self.shows(View::Callers) {
            UseSearch::None
        } else if !self.is_for_whole_file() || self.matching.is_some() {
            UseSearch::All
        } else if self.is_for_a_page {
            UseSearch::UncalledOnThePage
        } else {
            UseSearch::Uncalled
        }
    }

    fn is_for_whole_file(&self) -> bool {
        self.view == View::Full && self.symbols.is_empty()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Structure {
    path: RepoPath,
    lines: usize,
    /// Whether its symbols could be read.
    parsed: bool,
    /// Some of its bytes did not decode.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_utf8: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<FileSummary>,
    /// Flows and lessons.
    notes: Vec<NoteMention>,
    symbols: Vec<ShownSymbol>,
    /// Those that it declares.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routes: Vec<ShownRoute>,
    imports: Vec<RepoPath>,
    external_imports: Vec<String>,
    importers: Vec<RepoPath>,
    related: Vec<Related>,
    edited_together: Vec<Companion>,
    /// Why a symbol that was asked for is not shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_found: Vec<String>,
    /// How many files were not looked into.
    #[serde(skip)]
    unread_importers: usize,
    #[serde(skip)]
    unread_callers: usize,
    #[serde(skip)]
    further_notes: usize,
    #[serde(skip)]
    language: Option<Language>,
    #[serde(skip)]
    request: Request,
}

#[derive(Serialize)]
struct Companion {
    path: RepoPath,
    /// How many commits changed both files.
    commits: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Shown {
    File(Box<Structure>),
    Folder(map::Map),
}

pub fn gs(workspace: &Workspace, request: Request) -> Result<Shown> {
    let filter = NameFilter::new(request.matching.as_deref())?;
    let is_whole = request.symbols.is_empty() && matches!(request.view, View::Full | View::Symbols);
    let typed = match request.file.trim() {
        "." => "./",
        ".." => "../",
        typed => typed,
    };
    let folder = workspace.resolve(typed).ok();
    let folder = folder.filter(|it| workspace.repo().absolute(it).is_dir());
    let is_root = !typed.is_empty() && workspace.is_root(typed);
    if is_whole && (is_root || folder.is_some()) {
        return Ok(Shown::Folder(map::map(
            workspace,
            folder.as_ref(),
            &filter,
        )?));
    }
    Ok(Shown::File(Box::new(structure(
        workspace, request, &filter,
    )?)))
}

fn structure(workspace: &Workspace, request: Request, filter: &NameFilter) -> Result<Structure> {
    let index = workspace.index_for_query()?;
    let file = locate_file(workspace, index, &request.file)?;
    let path = index.path(file);
    let links = &Links::new(index);
    let facts = &links.facts(file);
    let text = &index.text(file);
    let (mut chosen, not_found) = symbols::chosen(facts, &request.symbols, path)?;
    chosen.retain(|&number| filter.admits(&facts.symbol(number).qualified));

    let mut ties = Connections::find(index, links, file, text, &chosen, &request);
    ties.related
        .retain(|it| filter.admits(&it.token) || filter.admits(it.path.as_str()));
    ties.imports.external.retain(|name| filter.admits(name));
    let mut describer = SymbolDescriber {
        index,
        links,
        file,
        path,
        facts,
        text,
        callers: &mut ties.callers,
        search: request.use_search(),
        max_files: symbols::files_for_each_of(chosen.len()),
    };
    let symbols = if request.symbols.is_empty() {
        chosen.iter().map(|&it| describer.describe(it)).collect()
    } else {
        chosen.iter().map(|&it| describer.with_body(it)).collect()
    };

    let checker = workspace.checker();
    let notes = workspace.notes_on([path], &checker);
    let applying = workspace
        .catalog()
        .map(|it| it.notes_applying_at(path))
        .unwrap_or_default();
    let mut about = NoteMention::about(path, &notes, &checker);
    about.retain(|note| !note.applies_at(path));
    about.splice(..0, &applying);
    let mentioned = about.iter().take(MAX_NOTES);
    Ok(Structure {
        path: path.clone(),
        lines: text.lines().count(),
        parsed: index.language(file).is_some_and(Language::has_symbols) && !facts.is_unread,
        not_utf8: text.had_errors,
        note: FileSummary::of(path, &notes, &checker, None),
        notes: mentioned.map(|it| NoteMention::of(it, &checker)).collect(),
        symbols,
        routes: if request.shows(View::Symbols) && request.symbols.is_empty() {
            declared_routes(links, file, filter)
        } else {
            Vec::new()
        },
        imports: listed_paths(index, &ties.imports.files, filter),
        external_imports: ties.imports.external.into_iter().collect(),
        unread_importers: ties.importers.unread.len(),
        unread_callers: ties.callers.unread_files,
        importers: listed_paths(index, &ties.importers.files, filter),
        related: ties.related,
        edited_together: if request.is_for_whole_file() {
            companions(workspace, path)
        } else {
            Vec::new()
        },
        not_found,
        further_notes: about.len().saturating_sub(MAX_NOTES),
        language: index.language(file),
        request,
    })
}

/// What ties a file to others. What the request does not show stays empty.
struct Connections {
    imports: Imports,
    importers: Importers,
    callers: Callers,
    related: Vec<Related>,
}

impl Connections {
    fn find(
        index: &Index,
        links: &Links,
        file: FileId,
        text: &str,
        symbols: &[u32],
        request: &Request,
    ) -> Connections {
        let is_hurried = request.is_for_whole_file()
            && request.is_for_a_page
            && request.matching.is_none()
            && index.count_files(|role, _| role.is_code) >= LARGE_TREE_FILES;
        let facts: &Facts = &links.facts(file);
        let mut imports = Imports::default();
        let mut shared = SharedTokens::new();
        let mut importers = Importers::default();
        let mut callers = Callers::default();
        rayon::in_place_scope(|scope| {
            if request.shows(View::Imports) {
                scope.spawn(|_| imports = Links::new(index).imports(file));
            }
            if request.is_for_whole_file() {
                scope.spawn(|_| shared = related::shared_tokens(index, facts, text));
            }
            if request.shows(View::Importers) || request.shows(View::Callers) {
                links
                    .budget
                    .allow(is_hurried.then_some(BUDGET_FOR_IMPORTERS));
                importers = links.importers(file);
            }
            if request.shows(View::Callers) {
                links.budget.allow(is_hurried.then_some(BUDGET_FOR_CALLERS));
                callers = links.callers(file, symbols, &importers);
            }
        });
        let mut linked = BTreeSet::from([file]);
        linked.extend(callers.of.values().flatten().map(|caller| caller.file));
        linked.extend(&importers.files);
        linked.extend(&importers.unread);
        linked.extend(&imports.files);
        Connections {
            imports,
            importers,
            callers,
            related: related::related(index, shared, &linked),
        }
    }
}

fn declared_routes(links: &Links, file: FileId, filter: &NameFilter) -> Vec<ShownRoute> {
    let declared = links.routes_declared_in(file).iter();
    let admitted = declared.filter(|it| filter.admits(&it.to_string()));
    admitted
        .map(|it| ShownRoute::new(links.index(), it.into()))
        .collect()
}

/// Source before tests and documents.
fn listed_paths(index: &Index, files: &BTreeSet<FileId>, filter: &NameFilter) -> Vec<RepoPath> {
    let mut files: Vec<FileId> = files.iter().copied().collect();
    files.retain(|&file| filter.admits(index.path(file).as_str()));
    files.sort_by_key(|&file| (index.role(file).is_secondary(), index.path(file)));
    files.iter().map(|&file| index.path(file).clone()).collect()
}

fn companions(workspace: &Workspace, path: &RepoPath) -> Vec<Companion> {
    let history = workspace.history();
    let (_, others) = history.edited_with(path);
    others
        .into_iter()
        .filter(|(other, commits)| *commits > 1 && workspace.repo().is_file(other))
        .take(MAX_COMPANIONS)
        .map(|(path, commits)| Companion { path, commits })
        .collect()
}

impl Answer for Shown {}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shown::File(structure) => structure.fmt(f),
            Shown::Folder(map) => map.fmt(f),
        }
    }
}
