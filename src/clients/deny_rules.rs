//! The `Read(...)` rules in a client's permission settings, turned into lists of a fence.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Host, items_of, read_settings};
use crate::repo::{Fence, Repo, git, native_path};

/// A command that runs unasked cannot ask, so a file that the user wants to be asked about is
/// fenced off too.
const LISTS: [&str; 2] = ["deny", "ask"];

/// The folders from which a client reads the forms of a pattern.
pub struct PatternBases<'a> {
    /// For `x` and `./x`.
    pub start: &'a Path,
    /// For `/x`. `None` if that is absolute, as `//x` always is.
    pub slash: Option<&'a Path>,
    /// For `~/x`.
    pub home: Option<&'a Path>,
}

/// A line in the syntax of `.gitignore`, and the folder that it applies from.
struct IgnoreLine {
    folder: PathBuf,
    line: String,
}

/// The root and the repositories around it. A client that was started in any of them can reach the
/// root.
pub fn projects<'a>(repo: &'a Repo, host: &Host) -> Vec<&'a Path> {
    let home = host.environment.home.as_deref();
    let mut projects = vec![repo.root()];
    for folder in repo.root().ancestors().skip(1) {
        if Some(folder) == home {
            break;
        }
        if git::is_top(folder) {
            projects.push(folder);
        }
    }
    projects
}

pub fn add(fence: &mut Fence, settings_file: &Path, bases: &PatternBases) {
    let text = read_settings(settings_file);
    if !text.contains("\"Read") {
        return;
    }
    // The client applies no rule of a file that it cannot parse either.
    let settings = crate::text::parse_json(&text).unwrap_or_default();
    for list in LISTS {
        let mut lines: BTreeMap<PathBuf, String> = BTreeMap::new();
        let rules = items_of(&settings["permissions"][list]);
        for pattern in rules
            .iter()
            .filter_map(Value::as_str)
            .filter_map(pattern_of)
        {
            if let Some(IgnoreLine { folder, line }) = ignore_line(&pattern, bases) {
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

fn ignore_line(pattern: &str, bases: &PatternBases) -> Option<IgnoreLine> {
    if let Some(rest) = pattern.strip_prefix("//") {
        return Some(absolute(rest));
    }
    if let Some(rest) = pattern.strip_prefix("~/") {
        return Some(below(bases.home?, rest));
    }
    if let Some(rest) = pattern.strip_prefix('/') {
        return Some(match bases.slash {
            Some(folder) => below(folder, rest),
            None => absolute(rest),
        });
    }
    if pattern.starts_with("../") {
        return Some(below(bases.start, pattern));
    }
    Some(IgnoreLine {
        folder: bases.start.to_owned(),
        line: relative_line(pattern),
    })
}

/// `./x/**` is read as `x`, which matches at any depth if it is one name.
fn relative_line(pattern: &str) -> String {
    let sign = if pattern.starts_with('!') { "!" } else { "" };
    let pattern = &pattern[sign.len()..];
    let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
    let pattern = pattern.strip_suffix("/**").unwrap_or(pattern);
    let escape = if pattern.starts_with('#') { "\\" } else { "" };
    [sign, escape, pattern].concat()
}

/// On Windows, `c/x` stands for `C:\x`.
fn absolute(pattern: &str) -> IgnoreLine {
    match pattern.split_once('/') {
        Some((drive, rest)) if cfg!(windows) => below(
            &native_path(&format!("{}:/", drive.trim_end_matches(':'))),
            rest,
        ),
        _ => below(Path::new("/"), pattern),
    }
}

/// The pattern's leading plain names go into the folder, where links among them can be resolved.
fn below(folder: &Path, pattern: &str) -> IgnoreLine {
    let plain_end = pattern
        .find(['*', '?', '[', '\\'])
        .unwrap_or(pattern.trim_end_matches('/').len());
    let names_end = pattern[..plain_end].rfind('/').map_or(0, |slash| slash + 1);
    let (names, rest) = pattern.split_at(names_end);
    IgnoreLine {
        folder: folder.join(names),
        line: format!("/{rest}"),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_rule_applies_from_its_own_folder() {
        let bases = PatternBases {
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
            let read = ignore_line(&pattern_of(rule).unwrap(), &bases).unwrap();
            assert_eq!(read.folder, Path::new(folder), "{rule}");
            assert_eq!(read.line, line, "{rule}");
        }
        assert_eq!(pattern_of("ReadMcpResource"), None);
        assert_eq!(pattern_of("Edit(x)"), None);
    }
}
