//! What a change touches: the symbols whose code differs from a commit's, what surrounds each, the
//! notes that it makes stale, and the files that are usually edited along.

mod differences;
mod files;
mod lost_routes;
mod page;

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::around::{SymbolLinks, TreeWidth, WIDTHS};
use super::tracer::{QuotedLine, Tracer, distinct_paths};
use crate::answers::Workspace;
use crate::answers::kb::check::{FlaggedNote, stale_notes};
use crate::index::{Field, Index};
use crate::lang::{self, Symbol, Usage};
use crate::links::SymbolId;
use crate::links::flow::{Extent, Node};
use crate::notebook::FileVersion;
use crate::repo::{ChangeSet, Receipt, Repo, RepoPath};
use differences::{EditedDefinition, differences};
pub use files::renames;
use files::{CoChange, Rename};

const MAX_FILES: usize = 200;
const MAX_TRACED: usize = 40;
/// In the unit of the graph's work, shared among the symbols.
const WORK: usize = 12_000;
const MAX_LEFTOVER_CALLS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    since: String,
    files: Vec<RepoPath>,
    /// The nearest first.
    test_files: Vec<RepoPath>,
    symbols: Vec<TracedSymbol>,
    /// Changed too, but past the limit.
    untraced: Vec<String>,
    removed: Vec<RemovedSymbol>,
    /// Those for a path that has gone or changed, which reach no route now.
    unanswered_requests: Vec<QuotedLine>,
    /// With no other change.
    renamed: Vec<Rename>,
    /// In which no symbol changed, or which were past the limit.
    other_files: Vec<RepoPath>,
    stale_notes: Vec<FlaggedNote>,
    edited_together: Vec<CoChange>,
    #[serde(skip)]
    width: TreeWidth,
    #[serde(skip)]
    symbols_shown: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TracedSymbol {
    is_new: bool,
    #[serde(flatten)]
    links: SymbolLinks,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RemovedSymbol {
    name: String,
    path: RepoPath,
    /// Calls of its name that now reach nothing.
    still_called_at: Vec<QuotedLine>,
}

struct EditedSymbol {
    node: Node,
    is_new: bool,
}

/// What differs, before any of it is traced.
#[derive(Default)]
struct SymbolChanges {
    edited: Vec<EditedSymbol>,
    removed: Vec<RemovedSymbol>,
    lost_url_words: BTreeSet<String>,
}

pub fn changes(
    workspace: &Workspace,
    tracer: &Tracer,
    since: &str,
    depth: usize,
    budget: usize,
) -> Result<Changes> {
    let repo = workspace.repo();
    let set = ChangeSet::since(repo, since)?;
    let files = changed_files(repo, tracer.index, &set);
    let renamed = files::renames(repo, &set, &files)?;
    let mut found = SymbolChanges::default();
    let mut other_files = Vec::new();
    for (at, path) in files.iter().enumerate() {
        if renamed.iter().any(|it| it.from == *path || it.to == *path) {
            continue;
        }
        let known = found.count();
        if at < MAX_FILES && may_be_code(tracer.index, path) {
            found.add_file(repo, tracer, &set, path)?;
        }
        if found.count() == known {
            other_files.push(path.clone());
        }
    }
    let SymbolChanges {
        mut edited,
        mut removed,
        lost_url_words,
    } = found;
    edited.sort_by_key(|it| (tracer.flow.is_test(it.node), it.is_new));
    let (traced, untraced) = edited.split_at(edited.len().min(MAX_TRACED));
    let symbols = trace_each(tracer, traced, depth);
    let untraced = untraced
        .iter()
        .map(|it| tracer.place(it.node).to_string())
        .collect();
    for symbol in removed.iter_mut().take(MAX_TRACED) {
        symbol.still_called_at = leftover_calls(tracer, &symbol.path, &symbol.name);
    }
    let notes = workspace.notebook.load().unwrap_or_default();
    let unanswered_requests = lost_routes::unanswered(tracer, &lost_url_words);
    let mut changes = Changes {
        since: since.to_owned(),
        files,
        test_files: tests_to_run(tracer, traced, &symbols, &unanswered_requests),
        symbols,
        untraced,
        removed,
        unanswered_requests,
        renamed,
        other_files,
        stale_notes: stale_notes(workspace, &notes, &set)?,
        edited_together: files::co_changes(workspace, &set),
        width: WIDTHS[0],
        symbols_shown: MAX_TRACED,
    };
    changes.shrink_to(budget);
    Ok(changes)
}

/// Source comes before tests and the like.
fn changed_files(repo: &Repo, index: &Index, set: &ChangeSet) -> Vec<RepoPath> {
    let receipt = Receipt::load(&repo.local_dir());
    let mut files: Vec<RepoPath> = set.paths.iter().cloned().collect();
    files.retain(|it| !it.is_internal() && !files::is_only_wired(repo, set, &receipt, it));
    files.sort_by_key(|path| {
        index
            .find(path)
            .is_some_and(|file| index.role(file).is_secondary())
    });
    files
}

fn may_be_code(index: &Index, path: &RepoPath) -> bool {
    lang::family(path).is_some() || (index.find(path).is_some() && path.extension().is_empty())
}

impl SymbolChanges {
    fn count(&self) -> usize {
        self.edited.len() + self.removed.len()
    }

    fn add_file(
        &mut self,
        repo: &Repo,
        tracer: &Tracer,
        set: &ChangeSet,
        path: &RepoPath,
    ) -> Result<()> {
        let before = set.file_before(path)?;
        let before = before.map(|bytes| FileVersion::new(repo, path.clone(), bytes));
        let now = repo.read(path).ok();
        let now = now.map(|bytes| FileVersion::new(repo, path.clone(), bytes));
        let prints_before = before.as_ref().and_then(FileVersion::fingerprints);
        let prints_now = now.as_ref().and_then(FileVersion::fingerprints);
        let found = differences(prints_before, prints_now);
        for definition in &found.edited {
            if let Some(id) = indexed_symbol(tracer, path, definition) {
                let is_new = definition.is_new;
                self.edited.push(EditedSymbol {
                    node: id.into(),
                    is_new,
                });
            }
        }
        let code_before = prints_before.map_or("", |it| it.code());
        if let Some(now) = prints_now {
            self.edited
                .extend(edited_closures(tracer, path, code_before, now.code()));
        }
        // A file that no longer parses has lost nothing.
        if prints_now.is_none() && repo.is_file(path) {
            return Ok(());
        }
        self.lost_url_words
            .extend(lost_routes::words_lost(path, before.as_ref(), now.as_ref()));
        for name in found.gone {
            self.removed.push(RemovedSymbol {
                name: name.to_owned(),
                path: path.clone(),
                still_called_at: Vec::new(),
            });
        }
        Ok(())
    }
}

/// The handlers of routes that are in no symbol, and whose code the file did not have.
fn edited_closures(tracer: &Tracer, path: &RepoPath, before: &str, now: &str) -> Vec<EditedSymbol> {
    let links = tracer.flow.links();
    let declared = tracer
        .index
        .find(path)
        .map(|it| links.routes_declared_in(it));
    let mut edited: Vec<EditedSymbol> = Vec::new();
    let Some(declared @ [_, ..]) = declared else {
        return edited;
    };
    let before: String = before.split_whitespace().collect();
    let lines: Vec<&str> = now.lines().collect();
    for route in declared {
        let node = links.handler(route, None);
        let Extent::Closure(first, last) = node.extent else {
            continue;
        };
        let own = lines
            .get(first as usize - 1..last as usize)
            .unwrap_or_default();
        let code: String = own.iter().flat_map(|it| it.split_whitespace()).collect();
        if node.symbol.is_none()
            && !before.contains(&code)
            && edited.iter().all(|it| it.node != node)
        {
            edited.push(EditedSymbol {
                node,
                is_new: before.is_empty(),
            });
        }
    }
    edited
}

/// The files of the tests that were changed, then of those that reach a change, nearest first.
fn tests_to_run(
    tracer: &Tracer,
    edited: &[EditedSymbol],
    traced: &[TracedSymbol],
    unanswered: &[QuotedLine],
) -> Vec<RepoPath> {
    let mut tests = Vec::new();
    for (edit, symbol) in edited.iter().zip(traced) {
        if tracer.flow.is_test(edit.node) && symbol.links.tests.is_empty() {
            tests.push((0, &symbol.links.place));
        }
        tests.extend(symbol.links.tests.iter().map(|it| (it.distance, &it.place)));
    }
    tests.sort_by_key(|&(distance, _)| distance);
    let places = tests.into_iter().map(|(_, place)| place);
    let mut files: Vec<RepoPath> = distinct_paths(places).into_iter().cloned().collect();
    for QuotedLine { path, .. } in unanswered {
        let file = tracer.index.find(path);
        if file.is_some_and(|it| tracer.index.role(it).is_test) && !files.contains(path) {
            files.push(path.clone());
        }
    }
    files
}

fn indexed_symbol(tracer: &Tracer, path: &RepoPath, edited: &EditedDefinition) -> Option<SymbolId> {
    let file = tracer.index.find(path)?;
    let facts = tracer.facts(file);
    let mut namesakes = facts.defining(edited.name);
    let (number, _) = namesakes.find(|(_, it)| it.first_line == edited.first_line)?;
    Some(SymbolId { file, number })
}

fn trace_each(tracer: &Tracer, edited: &[EditedSymbol], depth: usize) -> Vec<TracedSymbol> {
    let work = WORK / edited.len().max(2);
    let mut traced = Vec::new();
    let places: Vec<_> = edited.iter().map(|it| tracer.place(it.node)).collect();
    for &EditedSymbol { node, is_new } in edited {
        let mut links = SymbolLinks::of(tracer, node, depth, work);
        links.show_only_callees_among(&places);
        traced.push(TracedSymbol { is_new, links });
    }
    traced
}

/// The calls of a removed symbol's name that now reach nothing.
fn leftover_calls(tracer: &Tracer, path: &RepoPath, qualified: &str) -> Vec<QuotedLine> {
    let index = tracer.index;
    let name = Symbol::last_name(qualified);
    let is_common = lang::vocabulary(path).is_common_method(name);
    let files = index
        .files_with(Field::Calls, name)
        .filter(|&file| lang::family(index.path(file)) == lang::family(path));
    let mut found = Vec::new();
    for file in files.take(MAX_FILES) {
        let facts = tracer.facts(file);
        let named = facts.calls.iter().filter(|call| {
            let is_telling = !is_common || (call.on.is_none() && name == qualified);
            call.usage == Usage::Call && call.name == name && is_telling
        });
        let lost = named.filter(|call| tracer.flow.links().callees(file, call).symbols.is_empty());
        for call in lost.take(MAX_LEFTOVER_CALLS) {
            found.push(tracer.site(file, call.line));
        }
        if found.len() >= MAX_LEFTOVER_CALLS {
            break;
        }
    }
    found.truncate(MAX_LEFTOVER_CALLS);
    found
}

impl Changes {
    /// Narrows the trees first, and only then leaves symbols out.
    fn shrink_to(&mut self, budget: usize) {
        for width in WIDTHS {
            self.width = width;
            if self.to_string().len() <= budget {
                return;
            }
        }
        for shown in (0..MAX_TRACED).rev() {
            self.symbols_shown = shown;
            if self.to_string().len() <= budget {
                return;
            }
        }
    }
}
