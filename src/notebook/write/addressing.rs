//! Brings the places where a lesson applies into the form in which they are stored.

use std::path::Path;

use super::{PLACEHOLDER, Problem};
use crate::notebook::address::{self, Address, WHOLE_REPOSITORY};
use crate::notebook::fold::unite;
use crate::notebook::record::Put;
use crate::notebook::{Checker, Note};
use crate::repo::{PathFilter, Repo, without_dots};
use crate::text;

/// Each costs every hook that reads the note.
const MAX_PATTERNS: usize = 100;
const EVERYTHING: [&str; 6] = ["/", "*", "**", "**/*", "./**", "the whole repository"];

/// Takes out the anchors that are folders or globs, and returns their paths.
pub fn take_places(put: &mut Put, repo: &Repo, cwd: &Path) -> Vec<String> {
    let is_place = |typed: &str| match repo.resolve(typed, cwd).map(|it| repo.absolute(&it)) {
        Ok(path) if path.exists() => path.is_dir(),
        _ => typed.contains(['*', '?', '{']) || typed.ends_with('/') || is_root(typed, repo),
    };
    let places = put.anchors.extract_if(.., |anchor| is_place(&anchor.path));
    places.map(|anchor| anchor.path).collect()
}

/// `places` are added to those that the put gives, or else to the note's.
pub fn normalise(
    put: &mut Put,
    places: Vec<String>,
    earlier: Option<&Note>,
    repo: &Repo,
    cwd: &Path,
) -> Result<(), Problem> {
    if put.applies_to.is_none() && places.is_empty() {
        return Ok(());
    }
    let mut stored = match (&put.applies_to, earlier) {
        (None, Some(note)) => note.applies_to.clone(),
        _ => Vec::new(),
    };
    for typed in put.applies_to.iter().flatten().chain(&places) {
        let pattern = pattern_of(typed.trim(), repo, cwd);
        unite(
            &mut stored,
            [pattern.map_err(|message| Problem::new("appliesTo", message))?],
        );
    }
    if stored.len() > MAX_PATTERNS {
        let message = format!("may have {MAX_PATTERNS} entries at most; use a folder or a glob");
        return Err(Problem::new("appliesTo", message));
    }
    if !stored.is_empty() && stored.iter().all(|it| it.starts_with('!')) {
        return Err(Problem::new(
            "appliesTo",
            "has only exceptions; add where it applies",
        ));
    }
    put.applies_to = Some(stored);
    Ok(())
}

/// So that a place which has gone can be told from one that is yet to come.
pub fn record_match(put: &mut Put, checker: &Checker, warnings: &mut Vec<String>) {
    let Some(patterns) = put.applies_to.as_ref().filter(|it| !it.is_empty()) else {
        return;
    };
    if patterns.iter().any(|it| it == WHOLE_REPOSITORY) {
        return;
    }
    put.matched = checker
        .first_match(&Address::new(patterns))
        .map(|it| it.as_str().to_owned());
    for pattern in patterns.iter().filter(|it| !it.starts_with('!')) {
        let alone = Address::new(std::slice::from_ref(pattern));
        let is_on_disk = checker.repo().root().join(pattern).exists();
        if !is_on_disk && checker.first_match(&alone).is_none() {
            let pattern = text::clip(pattern, 100);
            warnings.push(format!(
                "`appliesTo`: {pattern} matches no file yet; check it if it should"
            ));
        }
    }
}

fn pattern_of(typed: &str, repo: &Repo, cwd: &Path) -> Result<String, String> {
    if let Some(excepted) = typed.strip_prefix('!') {
        return Ok(format!(
            "!{}",
            pattern_of(excepted.trim_start_matches('!'), repo, cwd)?
        ));
    }
    if typed == PLACEHOLDER {
        return Err("is still …; give files, folders, globs, or . for the repository".to_owned());
    }
    if is_root(typed, repo) {
        return Ok(WHOLE_REPOSITORY.to_owned());
    }
    // As in `.gitignore`, a leading slash may stand for the root.
    let rooted = repo.root().join(typed.trim_start_matches('/'));
    let path = match repo.resolve(typed, cwd) {
        Ok(path) => path,
        Err(error) => {
            let path = repo.relative(&rooted).filter(|_| rooted.exists());
            path.ok_or_else(|| error.to_string())?
        }
    };
    let on_disk = repo.absolute(&path);
    if path.is_internal() {
        return Err(format!(
            "{path} is not part of the project; name one of its files or folders"
        ));
    }
    if address::is_glob(path.as_str()) && !on_disk.exists() {
        PathFilter::new(&[path.as_str()]).map_err(|error| error.to_string())?;
    }
    let is_phrase = typed.contains(' ') && !typed.contains(['/', '*']);
    if is_phrase && !on_disk.exists() {
        return Err(format!(
            "`{path}` is no file or folder; give files, folders, globs, or . for the repository"
        ));
    }
    let is_folder = on_disk.is_dir() || typed.ends_with('/');
    Ok([path.as_str(), if is_folder { "/" } else { "" }].concat())
}

fn is_root(typed: &str, repo: &Repo) -> bool {
    EVERYTHING.contains(&typed) || without_dots(&repo.root().join(typed)) == repo.root()
}
