//! What a change touches: the symbols whose code differs from a commit's, what surrounds each, the
//! notes that it makes stale, and the files that are usually edited along.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::around::{Around, WIDTHS};
use super::places::{Places, Site};
use crate::answers::Workspace;
use crate::answers::kb::check::{StaleNote, stale_notes};
use crate::history::History;
use crate::index::{ContentHash, Field};
use crate::lang::{self, Call, Fingerprints, Symbol, Usage};
use crate::links::SymbolId;
use crate::notebook::Source;
use crate::repo::{ChangeSet, Repo, RepoPath};
use crate::text::{self, count, list_some, one_line};

const MAX_FILES: usize = 200;
const MAX_TRACED: usize = 40;
/// In the unit of the graph's work, shared among the symbols.
const WORK: usize = 12_000;
const MAX_LEFTOVER_CALLS: usize = 10;
const MAX_COMPANIONS: usize = 6;
const LISTED: usize = 12;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    since: String,
    files: Vec<RepoPath>,
    symbols: Vec<Changed>,
    /// Changed too, but past the limit.
    untraced: Vec<String>,
    removed: Vec<Removed>,
    /// With no other change.
    renamed: Vec<Rename>,
    /// In which no symbol changed, or which were past the limit.
    other_files: Vec<RepoPath>,
    stale_notes: Vec<StaleNote>,
    edited_together: Vec<Companion>,
    #[serde(skip)]
    width: (usize, usize),
    #[serde(skip)]
    symbols_shown: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Changed {
    is_new: bool,
    #[serde(flatten)]
    around: Around,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Removed {
    name: String,
    path: RepoPath,
    /// Calls of its name that now reach nothing.
    still_called_at: Vec<Site>,
}

#[derive(Serialize)]
struct Rename {
    from: RepoPath,
    to: RepoPath,
}

#[derive(Serialize)]
struct Companion {
    path: RepoPath,
    /// The changed file that it goes with, and how many of that one's commits changed both.
    with: RepoPath,
    commits: usize,
    of: usize,
}

pub fn changes(
    workspace: &Workspace,
    places: &Places,
    since: &str,
    depth: usize,
    budget: usize,
) -> Result<Changes> {
    let (repo, index) = (workspace.repo(), places.index);
    let set = ChangeSet::since(repo, since)?;
    let mut files: Vec<RepoPath> = set
        .paths
        .iter()
        .filter(|path| !path.is_internal())
        .cloned()
        .collect();
    files.sort_by_key(|path| {
        index
            .find(path)
            .is_some_and(|file| index.role(file).is_secondary())
    });
    let (mut changed, mut removed, mut other_files) = (Vec::new(), Vec::new(), Vec::new());
    let renamed = renames(repo, &set, &files)?;
    let is_renamed = |path: &RepoPath| renamed.iter().any(|it| it.from == *path || it.to == *path);
    for (at, path) in files
        .iter()
        .enumerate()
        .filter(|(_, path)| !is_renamed(path))
    {
        let known = (changed.len(), removed.len());
        let may_be_code = lang::family(path).is_some()
            || (index.find(path).is_some() && path.extension().is_empty());
        if at < MAX_FILES && may_be_code {
            let source = |bytes: Option<Vec<u8>>| Some(Source::new(repo, path.clone(), bytes?));
            let (before, now) = (source(set.file_before(path)?), source(repo.read(path).ok()));
            let (before, now) = (
                before.as_ref().and_then(Source::fingerprints),
                now.as_ref().and_then(Source::fingerprints),
            );
            let (differing, gone) = differences(before, now);
            changed.extend(differing.iter().flat_map(|&(name, line, is_new)| {
                Some((symbol_at(places, path, name, line)?, is_new))
            }));
            // A file that no longer parses has lost nothing.
            let is_gone = now.is_some() || !repo.is_file(path);
            removed.extend(
                gone.into_iter()
                    .filter(|_| is_gone)
                    .map(|name| (path.clone(), name.to_owned())),
            );
        }
        other_files.extend((known == (changed.len(), removed.len())).then(|| path.clone()));
    }
    changed
        .sort_by_key(|&(id, is_new): &(SymbolId, bool)| (places.flow.is_test(id.into()), is_new));
    let work = WORK / changed.len().clamp(2, MAX_TRACED);
    let trace = |&(id, is_new): &(SymbolId, bool)| Changed {
        is_new,
        around: Around::of(places, id, depth, work),
    };
    let mut all = Changes {
        since: since.to_owned(),
        symbols: changed.iter().take(MAX_TRACED).map(trace).collect(),
        untraced: changed
            .iter()
            .skip(MAX_TRACED)
            .map(|&(id, _)| places.place(id).to_string())
            .collect(),
        removed: removed
            .into_iter()
            .enumerate()
            .map(|(at, (path, name))| Removed::new(places, path, name, at < MAX_TRACED))
            .collect(),
        other_files,
        renamed,
        stale_notes: stale_notes(
            workspace,
            &workspace.notebook.load().unwrap_or_default(),
            Some(&set),
        )?,
        edited_together: companions(workspace, &set),
        files,
        width: WIDTHS[0],
        symbols_shown: MAX_TRACED,
    };
    let narrower = WIDTHS.into_iter().map(|width| (width, MAX_TRACED));
    for (width, shown) in narrower.chain(
        (0..MAX_TRACED)
            .rev()
            .map(|shown| (WIDTHS[WIDTHS.len() - 1], shown)),
    ) {
        (all.width, all.symbols_shown) = (width, shown);
        if all.to_string().len() <= budget {
            break;
        }
    }
    Ok(all)
}

/// The name, first line and newness of each definition that differs, and the names that are gone. A
/// type differs only if no member accounts for it, and members come and go with their owner.
fn differences<'a>(
    before: Option<&'a Fingerprints>,
    now: Option<&'a Fingerprints>,
) -> (Vec<(&'a str, u32, bool)>, Vec<&'a str>) {
    let names = |prints: Option<&'a Fingerprints>| prints.into_iter().flat_map(Fingerprints::names);
    let print = |prints: Option<&'a Fingerprints>, name: &str| prints?.get(name);
    let differs = |name: &&str| {
        print(before, name).map(|it| &it.print) != print(now, name).map(|it| &it.print)
    };
    let differing: BTreeSet<&str> = names(before).chain(names(now)).filter(differs).collect();
    let has_differing_member = |name: &str| {
        let prefix = format!("{name}.");
        differing
            .range(prefix.as_str()..)
            .next()
            .is_some_and(|it| it.starts_with(&prefix))
    };
    let (mut changed, mut gone) = (Vec::new(), Vec::new());
    for &name in &differing {
        let owner = name.rsplit_once('.').map(|(owner, _)| owner);
        let (Some(current), earlier) = (print(now, name), print(before, name)) else {
            gone.extend(
                owner
                    .is_none_or(|it| print(now, it).is_some() || print(before, it).is_none())
                    .then_some(name),
            );
            continue;
        };
        let is_in_a_function =
            current.definitions.iter().all(|it| it.local_to.is_some()) && earlier.is_none();
        let is_function = current.definitions.iter().all(|it| it.kind.is_callable());
        if !is_in_a_function && (is_function || !has_differing_member(name)) {
            let is_edited =
                |at: &usize| earlier.is_none_or(|it| !it.each.contains(&current.each[*at]));
            let edited = (0..current.definitions.len())
                .filter(is_edited)
                .map(|at| current.definitions[at].first_line);
            let lines: Vec<u32> = edited.collect();
            let lines = if lines.is_empty() {
                vec![current.definitions[0].first_line]
            } else {
                lines
            };
            changed.extend(
                lines
                    .into_iter()
                    .map(|line| (name, line, earlier.is_none())),
            );
        }
    }
    changed.sort_by_key(|&(_, line, _)| line);
    (changed, gone)
}

fn renames(repo: &Repo, set: &ChangeSet, files: &[RepoPath]) -> Result<Vec<Rename>> {
    let (here, gone): (Vec<&RepoPath>, Vec<_>) = files
        .iter()
        .take(MAX_FILES)
        .partition(|path| repo.is_file(path));
    let hash = |bytes: Vec<u8>| Some(ContentHash::of(&text::decode_source(&bytes)?.text));
    let mut unmatched = Vec::new();
    for path in gone {
        unmatched.extend(
            set.file_before(path)?
                .and_then(hash)
                .map(|before| (path, before)),
        );
    }
    let mut renames = Vec::new();
    for to in here {
        if unmatched.is_empty() {
            break;
        }
        let now = repo.read(to).ok().and_then(hash);
        if let Some(at) = unmatched
            .iter()
            .position(|&(_, before)| Some(before) == now)
            && set.file_before(to)?.is_none()
        {
            renames.push(Rename {
                from: unmatched.remove(at).0.clone(),
                to: to.clone(),
            });
        }
    }
    Ok(renames)
}

fn symbol_at(places: &Places, path: &RepoPath, name: &str, line: u32) -> Option<SymbolId> {
    let file = places.index.find(path)?;
    let number = places
        .facts(file)
        .defining(name)
        .find(|(_, it)| it.first_line == line)?
        .0;
    Some(SymbolId { file, number })
}

impl Removed {
    fn new(places: &Places, path: RepoPath, name: String, is_traced: bool) -> Removed {
        let (index, last) = (places.index, Symbol::last_name(&name));
        let is_telling = |call: &Call| {
            !lang::vocabulary(&path).is_common_method(last) || (call.on.is_none() && last == name)
        };
        let is_kin = |&file: &_| is_traced && lang::family(index.path(file)) == lang::family(&path);
        let in_file = |file| {
            let facts = places.facts(file);
            let calls = facts
                .calls
                .iter()
                .filter(|call| call.usage == Usage::Call && call.name == last && is_telling(call));
            let lost =
                calls.filter(|call| places.flow.links().callees(file, call).symbols.is_empty());
            lost.map(|call| places.site(file, call.line))
                .take(MAX_LEFTOVER_CALLS)
                .collect::<Vec<_>>()
        };
        let files = index
            .files_with(Field::Calls, last)
            .filter(is_kin)
            .take(MAX_FILES);
        let still_called_at = files.flat_map(in_file).take(MAX_LEFTOVER_CALLS).collect();
        Removed {
            name,
            path,
            still_called_at,
        }
    }
}

/// The unchanged files that were in several of a changed file's commits, and in at least a fifth of
/// them.
fn companions(workspace: &Workspace, set: &ChangeSet) -> Vec<Companion> {
    let history = History::updated(workspace.repo(), workspace.cache());
    let mut best: BTreeMap<&RepoPath, Companion> = BTreeMap::new();
    for changed in set.paths.iter().take(MAX_FILES) {
        let (of, others) = history.edited_with(changed);
        let is_usual = |&(path, commits): &(&RepoPath, usize)| {
            commits > 1
                && commits * 5 >= of
                && !set.paths.contains(path)
                && workspace.repo().is_file(path)
        };
        for (path, commits) in others.into_iter().filter(is_usual) {
            if best.get(path).is_none_or(|known| known.commits < commits) {
                best.insert(
                    path,
                    Companion {
                        path: path.clone(),
                        with: changed.clone(),
                        commits,
                        of,
                    },
                );
            }
        }
    }
    let mut ranked: Vec<Companion> = best.into_values().collect();
    ranked.sort_by_key(|it| std::cmp::Reverse(it.commits));
    ranked.truncate(MAX_COMPANIONS);
    ranked
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let since = one_line(&self.since);
        if self.files.is_empty() {
            return writeln!(f, "Nothing has changed since {since}.");
        }
        let symbols = count(
            self.symbols.len() + self.untraced.len() + self.removed.len(),
            "symbol",
        );
        writeln!(
            f,
            "Changed since {since}: {symbols} in {}",
            count(self.files.len(), "file")
        )?;
        let mut list = |title: &str, items: Vec<String>| match items.is_empty() {
            true => Ok(()),
            false => writeln!(f, "{title}: {}", list_some(items, LISTED)),
        };
        let (broken, unused): (Vec<&Removed>, _) = self
            .removed
            .iter()
            .partition(|it| !it.still_called_at.is_empty());
        for Removed {
            name,
            path,
            still_called_at,
        } in broken.into_iter().take(LISTED)
        {
            let sites = still_called_at
                .iter()
                .map(|it| format!("{}:{}", it.path, it.line));
            list(
                &format!(
                    "Removed {} from {path}; its name is still called at",
                    one_line(name)
                ),
                sites.collect(),
            )?;
        }
        list(
            "Removed",
            unused
                .iter()
                .map(|it| format!("{} {}", one_line(&it.name), it.path))
                .collect(),
        )?;
        list(
            "Renamed",
            self.renamed
                .iter()
                .map(|it| format!("{} → {}", it.from, it.to))
                .collect(),
        )?;
        list(
            "Other changed files",
            self.other_files.iter().map(RepoPath::to_string).collect(),
        )?;
        let companion = |it: &Companion| {
            format!(
                "{} ({} of {} commits of {})",
                it.path,
                it.commits,
                it.of,
                text::escaped(it.with.name())
            )
        };
        list(
            "Usually edited along, and not yet",
            self.edited_together.iter().map(companion).collect(),
        )?;
        if !self.stale_notes.is_empty() {
            writeln!(
                f,
                "Notes made stale (kb diff ID, then kb verify ID or correct it):"
            )?;
            self.stale_notes
                .iter()
                .take(LISTED / 2)
                .try_for_each(|note| write!(f, "{note}"))?;
        }
        if self.stale_notes.len() > LISTED / 2 {
            writeln!(
                f,
                "+{} more: kb check --since {since}",
                self.stale_notes.len() - LISTED / 2
            )?;
        }
        for Changed { is_new, around } in self.symbols.iter().take(self.symbols_shown) {
            writeln!(
                f,
                "\n{}{}",
                around.place,
                if *is_new { " (new)" } else { "" }
            )?;
            around.write(f, self.width)?;
        }
        let unshown = self
            .symbols
            .iter()
            .skip(self.symbols_shown)
            .map(|it| it.around.place.to_string());
        let rest: Vec<String> = unshown.chain(self.untraced.iter().cloned()).collect();
        if rest.is_empty() {
            Ok(())
        } else {
            writeln!(
                f,
                "\nAlso changed, for `trace NAME`: {}",
                list_some(rest, LISTED)
            )
        }
    }
}
