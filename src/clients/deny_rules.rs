//! The `Read(...)` rules in a client's permission settings, turned into lists of a fence.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Host, read_settings};
use crate::repo::{Fence, Repo, git, native_path};

/// A command that runs unasked cannot ask, so a file that the user wants to be asked about is
/// fenced off too.
const LISTS: [&str; 2] = ["deny", "ask"];

/// The folders from which a client reads the forms of a pattern.
pub struct Anchors<'a> {
    /// For `x` and `./x`.
    pub start: &'a Path,
    /// For `/x`. `None` if that is absolute, as `//x` always is.
    pub slash: Option<&'a Path>,
    /// For `~/x`.
    pub home: Option<&'a Path>,
}

/// The root and the repositories around it. A client that was started in any of them can reach the
/// root.
pub fn projects<'a>(repo: &'a Repo, host: &Host) -> Vec<&'a Path> {
    let above = repo
        .root()
        .ancestors()
        .skip(1)
        .take_while(|&it| Some(it) != host.environment.home.as_deref());
    [repo.root()]
        .into_iter()
        .chain(above.filter(|folder| git::is_top(folder)))
        .collect()
}

pub fn add(fence: &mut Fence, settings_file: &Path, anchors: &Anchors) {
    let text = read_settings(settings_file);
    if !text.contains("\"Read") {
        return;
    }
    // The client applies no rule of a file that it cannot parse either.
    let settings = crate::text::parse_json(&text).unwrap_or_default();
    for list in LISTS {
        let mut lines: BTreeMap<PathBuf, String> = BTreeMap::new();
        for rule in settings["permissions"][list]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
        {
            if let Some((folder, line)) =
                pattern_of(rule).and_then(|pattern| anchored(&pattern, anchors))
            {
                *lines.entry(folder).or_default() += &format!("{line}\n");
            }
        }
        for (folder, lines) in lines {
            fence.add(&folder, &lines);
        }
    }
}

fn pattern_of(rule: &str) -> Option<String> {
    let pattern = match rule.trim().strip_prefix("Read")? {
        "" | "()" => "*",
        rest => rest.strip_prefix('(')?.strip_suffix(')')?.trim(),
    };
    Some(pattern.replace("\\(", "(").replace("\\)", ")"))
}

/// The folder that the pattern applies from, and its line in the syntax of `.gitignore`.
fn anchored(pattern: &str, anchors: &Anchors) -> Option<(PathBuf, String)> {
    let (folder, rest) = if let Some(rest) = pattern.strip_prefix("//") {
        return Some(absolute(rest));
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (anchors.home?, rest)
    } else if let Some(rest) = pattern.strip_prefix('/') {
        let Some(folder) = anchors.slash else {
            return Some(absolute(rest));
        };
        (folder, rest)
    } else if pattern.starts_with("../") {
        (anchors.start, pattern)
    } else {
        return Some((anchors.start.to_owned(), relative_line(pattern)));
    };
    Some(below(folder, rest))
}

/// `./x/**` is read as `x`, which matches at any depth if it is one name.
fn relative_line(pattern: &str) -> String {
    let (sign, pattern) = pattern
        .strip_prefix('!')
        .map_or(("", pattern), |rest| ("!", rest));
    let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
    let pattern = pattern.strip_suffix("/**").unwrap_or(pattern);
    let escape = if pattern.starts_with('#') { "\\" } else { "" };
    [sign, escape, pattern].concat()
}

/// On Windows, `c/x` stands for `C:\x`.
fn absolute(pattern: &str) -> (PathBuf, String) {
    match pattern.split_once('/') {
        Some((drive, rest)) if cfg!(windows) => below(
            &native_path(&format!("{}:/", drive.trim_end_matches(':'))),
            rest,
        ),
        _ => below(Path::new("/"), pattern),
    }
}

/// The pattern's leading plain names go into the folder, where links among them can be resolved.
fn below(folder: &Path, pattern: &str) -> (PathBuf, String) {
    let plain = &pattern[..pattern
        .find(['*', '?', '[', '\\'])
        .unwrap_or(pattern.trim_end_matches('/').len())];
    let (names, rest) = pattern.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
    (folder.join(names), format!("/{rest}"))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_rule_applies_from_its_own_folder() {
        let anchors = Anchors {
            start: Path::new("/start"),
            slash: Some(Path::new("/top")),
            home: Some(Path::new("/me")),
        };
        for (rule, folder, line) in [
            ("Read(./private/**)", "/start", "private"),
            ("Read(*.pem)", "/start", "*.pem"),
            ("Read(!./public.pem)", "/start", "!public.pem"),
            ("Read", "/start", "*"),
            ("Read(./**)", "/start", "**"),
            ("Read(/db/dumps/*.sql)", "/top/db/dumps/", "/*.sql"),
            ("Read(~/work/a\\(1\\)/**)", "/me/work/a(1)/", "/**"),
            ("Read(//**/keys/)", "/", "/**/keys/"),
            ("Read(../other/x)", "/start/../other/", "/x"),
        ] {
            let read = anchored(&pattern_of(rule).unwrap(), &anchors);
            assert_eq!(
                read,
                Some((PathBuf::from(folder), line.to_owned())),
                "{rule}"
            );
        }
        assert_eq!(
            [pattern_of("ReadMcpResource"), pattern_of("Edit(x)")],
            [None, None]
        );
    }
}
