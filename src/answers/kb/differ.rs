//! What changed under a claim since it was verified, as the hunks of a diff.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::rc::Rc;

use similar::{DiffTag, TextDiff};

use crate::answers::Workspace;
use crate::lang::{Fingerprints, Piece, PieceKind, Symbol};
use crate::notebook::{Checker, Claim, FileVersion, State, Verdict, committed_version};
use crate::repo::{Repo, RepoPath};
use crate::text;

const LINE_BYTES: usize = 300;
const CONTEXT_LINES: usize = 2;

/// From 1.
pub type LineRange = RangeInclusive<u32>;

/// Finds each verified text once.
pub struct Differ<'a> {
    workspace: &'a Workspace,
    /// By path and stamped hash.
    verified: HashMap<(RepoPath, String), Option<Rc<FileVersion>>>,
    /// Earlier texts that the caller has. One serves if it has the code that was verified.
    pub earlier: Vec<Rc<FileVersion>>,
    git_searches_left: usize,
}

impl<'a> Differ<'a> {
    pub fn new(workspace: &'a Workspace, git_searches: usize) -> Differ<'a> {
        Differ {
            workspace,
            verified: HashMap::new(),
            earlier: Vec::new(),
            git_searches_left: git_searches,
        }
    }

    /// Empty if nothing under the claim has changed; `None` if the verified text cannot be had.
    pub fn of(&mut self, claim: &Claim, verdict: &Verdict, checker: &Checker) -> Option<String> {
        if !verdict.is_unsettled() {
            return Some(String::new());
        }
        let repo = self.workspace.repo();
        if is_fenced(repo, verdict) {
            return None;
        }
        let mut diff = String::new();
        for file in changed_files(verdict) {
            let Some(then) = self.verified_version(claim, verdict, &file) else {
                continue;
            };
            let now = checker.source(&file);
            let hunks: String = subjects(claim, verdict, &file, &then)
                .iter()
                .map(|it| {
                    hunks(
                        &numbered(Some(&then), it.as_ref()),
                        &numbered(now.as_deref(), it.as_ref()),
                    )
                })
                .collect();
            if !hunks.is_empty() && Some(&file) != verdict.place().as_ref() {
                diff += &format!("In {file}:\n");
            }
            diff += &hunks;
        }
        for (old, new) in self.renames(claim, verdict, checker) {
            diff += &text::inert(&format!("{old} is now called {new}.\n"));
        }
        (!diff.is_empty()).then_some(diff)
    }

    /// The symbols that are gone, each with a new one in the file that differs only in its name.
    pub fn renames(
        &mut self,
        claim: &Claim,
        verdict: &Verdict,
        checker: &Checker,
    ) -> Vec<(String, String)> {
        let now = verdict.place().and_then(|place| checker.source(&place));
        let Some(now) = now.filter(|_| verdict.state == State::Missing) else {
            return Vec::new();
        };
        let then = self.verified_version(claim, verdict, &now.path);
        let Some((then, now)) = then
            .as_ref()
            .and_then(|it| it.fingerprints())
            .zip(now.fingerprints())
        else {
            return Vec::new();
        };
        let mut renames = Vec::new();
        for old in verdict.findings.iter().filter(|it| it.is_gone()) {
            let words = words_but_name(&old.symbol, then);
            let mut added = now.names().filter(|name| then.get(name).is_none());
            if let Some(new) = added.find(|name| words_but_name(name, now) == words) {
                renames.push((old.symbol.clone(), new.to_owned()));
            }
        }
        renames
    }

    /// The claim's own file, or one that it uses, as it was stamped. `file` is where it is today.
    pub fn verified_version(
        &mut self,
        claim: &Claim,
        verdict: &Verdict,
        file: &RepoPath,
    ) -> Option<Rc<FileVersion>> {
        let stamp = claim.stamp()?;
        let is_own = Some(file) == verdict.place().as_ref();
        let (path, hash) = if is_own {
            (RepoPath::new(claim.path)?, &stamp.hash)
        } else {
            (
                file.clone(),
                stamp.evidence.as_ref()?.files.get(file.as_str())?,
            )
        };
        // A file that was stamped before a commit may have been edited elsewhere in between.
        let has_the_code = |version: &FileVersion| {
            version.path == path && (version.has_hash(hash) || version.has_code_of(claim, stamp))
        };
        let key = (path.clone(), hash.clone());
        if !self.verified.contains_key(&key) {
            let repo = self.workspace.repo();
            let copy = self.workspace.notebook.verified_copy(hash);
            let mut found = copy.map(|copy| FileVersion::new(repo, path.clone(), copy));
            if found.is_none() && self.git_searches_left > 0 {
                self.git_searches_left -= 1;
                found =
                    committed_version(repo, &path, stamp.head.as_deref(), |it| it.has_hash(hash));
            }
            self.verified.insert(key.clone(), found.map(Rc::new));
        }
        if let Some(exact) = &self.verified[&key] {
            return Some(Rc::clone(exact));
        }
        if let Some(alike) = self.earlier.iter().find(|it| has_the_code(it)) {
            return Some(Rc::clone(alike));
        }
        self.git_searches_left = self.git_searches_left.checked_sub(1)?;
        let alike = committed_version(
            self.workspace.repo(),
            &path,
            stamp.head.as_deref(),
            has_the_code,
        )?;
        self.earlier.push(Rc::new(alike));
        self.earlier.last().cloned()
    }
}

fn words_but_name<'a>(name: &str, prints: &'a Fingerprints) -> Vec<&'a str> {
    let definitions = prints.get(name).into_iter().flat_map(|it| &it.definitions);
    let words = definitions.flat_map(|it| text::words(&prints.code()[it.span()]));
    words
        .filter(|&word| word != Symbol::last_name(name))
        .collect()
}

pub fn is_fenced(repo: &Repo, verdict: &Verdict) -> bool {
    RepoPath::new(&verdict.path)
        .iter()
        .chain(&verdict.moved_to)
        .any(|path| repo.is_fenced(&repo.absolute(path)))
}

/// The claim's own first.
pub fn changed_files(verdict: &Verdict) -> Vec<RepoPath> {
    let mut files = Vec::new();
    if !verdict.is_affected() {
        files.extend(verdict.place());
        return files;
    }
    for finding in verdict.findings.iter().filter(|it| it.unchecked.is_none()) {
        files.extend(finding.path.clone().or_else(|| verdict.place()));
    }
    files.dedup();
    files
}

/// What to compare in one file. `None` stands for all of it.
pub fn subjects(
    claim: &Claim,
    verdict: &Verdict,
    file: &RepoPath,
    then: &FileVersion,
) -> Vec<Option<Piece>> {
    if verdict.is_affected() {
        let place = verdict.place();
        let in_file = verdict
            .findings
            .iter()
            .filter(|it| it.path.as_ref().or(place.as_ref()) == Some(file));
        let named = in_file.filter(|it| !it.symbol.is_empty() || !it.is_definition());
        return named.map(|finding| Some(finding.piece())).collect();
    }
    let names = defined_names(&claim.symbols, then);
    let Some(mut names) = names.filter(|_| verdict.unchecked.is_none() || verdict.is_unfollowed)
    else {
        return vec![None];
    };
    // The methods of a type may lie outside it.
    for finding in &verdict.findings {
        let lines = lines_of(then, &finding.piece());
        let is_inside = |name: &&str| {
            let outer = lines_of(then, &PieceKind::Code.of(name));
            lines
                .iter()
                .all(|it| outer.iter().any(|outer| outer.contains(it.start())))
        };
        if !names.iter().any(is_inside) {
            names.insert(&finding.symbol);
        }
    }
    names
        .into_iter()
        .map(|name| Some(PieceKind::Code.of(name)))
        .collect()
}

/// Whether the step from `before` to `now` changed anything that the claim rests on in that file.
pub fn has_changed_between(
    claim: &Claim,
    verdict: &Verdict,
    before: &FileVersion,
    now: &FileVersion,
) -> bool {
    let subjects = subjects(claim, verdict, &now.path, before);
    subjects.iter().any(|subject| match subject {
        Some(piece) => before.print_of(piece) != now.print_of(piece),
        None => before.print_of_whole() != now.print_of_whole(),
    })
}

/// From the first to the last line of `now` that differs from `then`, of those that the claim is
/// about.
pub fn changed_lines(
    claim: &Claim,
    verdict: &Verdict,
    then: &FileVersion,
    now: &FileVersion,
) -> Option<LineRange> {
    let mut changed = BTreeSet::new();
    for subject in subjects(claim, verdict, &now.path, then) {
        let old = numbered(Some(then), subject.as_ref());
        let new = numbered(Some(now), subject.as_ref());
        let old_lines = written(&old);
        let new_lines = written(&new);
        for op in TextDiff::from_slices(&old_lines, &new_lines).ops() {
            let range = op.new_range();
            if op.tag() != DiffTag::Equal && !new.is_empty() {
                changed.insert(line_number(&new, range.start));
                changed.insert(line_number(
                    &new,
                    range.start.max(range.end.saturating_sub(1)),
                ));
            }
        }
    }
    Some(*changed.first()?..=*changed.last()?)
}

/// The lines of the first thing that has changed, where there is no earlier text.
pub fn present_lines(claim: &Claim, verdict: &Verdict, now: &FileVersion) -> Option<LineRange> {
    let subjects = subjects(claim, verdict, &now.path, now)
        .into_iter()
        .flatten();
    let pieces = verdict.findings.iter().map(|it| it.piece());
    subjects
        .chain(pieces)
        .flat_map(|piece| lines_of(now, &piece))
        .next()
}

/// As many whole lines of `diff` as fit in `allowance` bytes, and how many are left out.
pub fn within(diff: &str, allowance: usize) -> (&str, usize) {
    if diff.len() <= allowance {
        return (diff, 0);
    }
    let fitting = &diff[..diff.floor_char_boundary(allowance)];
    let (kept, rest) = diff.split_at(fitting.rfind('\n').map_or(0, |at| at + 1));
    (kept, rest.lines().count())
}

/// The definitions that `symbols` mean in a file; `None` if there are none, or one means none.
fn defined_names<'a>(symbols: &[&str], source: &'a FileVersion) -> Option<BTreeSet<&'a str>> {
    let mut names = BTreeSet::new();
    for symbol in symbols {
        let meant = source.fingerprints()?.named(symbol);
        if meant.is_empty() {
            return None;
        }
        names.extend(meant);
    }
    (!names.is_empty()).then_some(names)
}

fn lines_of(source: &FileVersion, piece: &Piece) -> Vec<LineRange> {
    let Some(prints) = source.fingerprints() else {
        return Vec::new();
    };
    let definitions = prints
        .get(&piece.name)
        .map_or(&[][..], |it| &it.definitions);
    let lines = |symbol: &Symbol| symbol.first_line..=symbol.last_line;
    if piece.kind == PieceKind::Code {
        return definitions.iter().map(lines).collect();
    }
    if piece.kind == PieceKind::Import {
        // Facts do not keep where an import is, and it comes before any use.
        let name = text::words(&piece.name).last().unwrap_or_default();
        let mut numbered = (1..).zip(prints.code().lines());
        let first = numbered.find(|(_, line)| text::words(line).any(|word| word == name));
        let exists = prints.piece(piece).is_some();
        return first
            .filter(|_| exists)
            .map(|(number, _)| number..=number)
            .into_iter()
            .collect();
    }
    let spans = prints.piece(piece).map(|it| it.spans).unwrap_or_default();
    let mut ranges: Vec<LineRange> = Vec::new();
    for span in spans {
        ranges.push(prints.line_of(span.start)..=prints.line_of(span.end.saturating_sub(1)));
    }
    if piece.kind == PieceKind::Header {
        ranges.extend(definitions.iter().map(|it| it.first_line..=it.first_line));
    }
    ranges
}

struct DiffLine<'a> {
    number: u32,
    /// What is compared, so that a change within a masked value shows as a change.
    written: &'a str,
    shown: String,
}

/// The lines of a piece, or of the whole file.
fn numbered<'a>(source: Option<&'a FileVersion>, piece: Option<&Piece>) -> Vec<DiffLine<'a>> {
    let Some(text) = source.and_then(FileVersion::text) else {
        return Vec::new();
    };
    let wanted = source
        .zip(piece)
        .map(|(source, piece)| lines_of(source, piece));
    let mut lines = Vec::new();
    for ((number, written), shown) in (1..).zip(text.lines()).zip(text.shown_whole().split('\n')) {
        let is_wanted = wanted
            .as_ref()
            .is_none_or(|all| all.iter().any(|it| it.contains(&number)));
        if is_wanted {
            lines.push(DiffLine {
                number,
                written,
                shown: text::clip(shown, LINE_BYTES).into_owned(),
            });
        }
    }
    lines
}

fn hunks(old: &[DiffLine], new: &[DiffLine]) -> String {
    let old_lines = written(old);
    let new_lines = written(new);
    let diff = TextDiff::from_slices(&old_lines, &new_lines);
    let mut out = String::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        let _ = writeln!(
            out,
            "@@ -{} +{} @@",
            line_number(old, group[0].old_range().start),
            line_number(new, group[0].new_range().start)
        );
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let _ = match (change.old_index(), change.new_index()) {
                (Some(at), None) => writeln!(out, "-{}", old[at].shown),
                (None, Some(at)) => writeln!(out, "+{}", new[at].shown),
                (_, at) => writeln!(out, " {}", at.map_or("", |at| &new[at].shown)),
            };
        }
    }
    text::inert(&out)
}

fn written<'a>(lines: &[DiffLine<'a>]) -> Vec<&'a str> {
    lines.iter().map(|line| line.written).collect()
}

fn line_number(side: &[DiffLine], at: usize) -> u32 {
    side.get(at).or(side.last()).map_or(0, |line| line.number)
}
