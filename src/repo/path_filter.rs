//! Chooses files by patterns that read like those of `.gitignore`.

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::RepoPath;

/// Admits a file that matches a plain pattern, or any file if there is none, unless it matches a
/// `!` pattern.
pub struct PathFilter {
    wanted: Gitignore,
    unwanted: Gitignore,
    /// What the paths that each plain pattern matches start with.
    beginnings: Vec<String>,
}

impl PathFilter {
    pub fn new<S: AsRef<str>>(patterns: &[S]) -> Result<PathFilter> {
        let mut wanted = GitignoreBuilder::new("");
        let mut unwanted = GitignoreBuilder::new("");
        let mut beginnings = Vec::new();
        for pattern in patterns {
            let pattern = pattern.as_ref().trim();
            if !pattern.is_empty() && !pattern.starts_with('!') {
                beginnings.push(fixed_beginning(&as_ignore_line(pattern)));
            }
            let (builder, glob) = match pattern.strip_prefix('!') {
                Some(glob) => (&mut unwanted, glob),
                None => (&mut wanted, pattern),
            };
            builder
                .allow_unclosed_class(false)
                .add_line(None, &as_ignore_line(glob))
                .with_context(|| {
                    format!("`{pattern}` is not a usable glob; write it as in .gitignore")
                })?;
        }
        Ok(PathFilter {
            wanted: wanted.build()?,
            unwanted: unwanted.build()?,
            beginnings,
        })
    }

    /// The pattern that matches this one file.
    pub fn pattern_for(path: &str) -> String {
        let mut pattern = String::from("/");
        for c in path.chars() {
            if "\\*?[{ ".contains(c) {
                pattern.push('\\');
            }
            pattern.push(c);
        }
        pattern
    }

    /// Splits a comma list of patterns, leaving the commas of `{a,b}` alone.
    pub fn split(list: &str) -> Vec<&str> {
        let mut patterns = Vec::new();
        let mut start = 0;
        let mut depth = 0;
        for (at, c) in list.char_indices() {
            match c {
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' if depth <= 0 => {
                    patterns.push(&list[start..at]);
                    start = at + 1;
                }
                _ => {}
            }
        }
        patterns.push(&list[start..]);
        patterns
    }

    pub fn admits(&self, path: &RepoPath) -> bool {
        (self.wanted.is_empty() || matches(&self.wanted, path)) && !matches(&self.unwanted, path)
    }

    /// Whether a folder whose files are not known may have one that is admitted. It ends in `/`.
    pub fn may_admit_below(&self, folder: &str) -> bool {
        let mut beginnings = self.beginnings.iter();
        let is_wanted = self.wanted.is_empty()
            || beginnings.any(|it| it.starts_with(folder) || folder.starts_with(it.as_str()));
        let any_file = RepoPath::listed(format!("{folder}any"));
        is_wanted && !matches(&self.unwanted, &any_file)
    }
}

/// A line with no `/` before its end matches at any depth.
fn fixed_beginning(line: &str) -> String {
    if !line.trim_end_matches('/').contains('/') {
        return String::new();
    }
    let fixed = line
        .split(['*', '?', '[', '{', '\\'])
        .next()
        .unwrap_or_default();
    fixed.trim_start_matches('/').to_owned()
}

/// `.gitignore` has no `./`, and no name for the root.
fn as_ignore_line(glob: &str) -> String {
    if matches!(glob, "." | "./" | "/") {
        return "**".to_owned();
    }
    match glob.strip_prefix("./") {
        Some(from_root) => format!("/{from_root}"),
        None => glob.to_owned(),
    }
}

fn matches(patterns: &Gitignore, path: &RepoPath) -> bool {
    patterns
        .matched_path_or_any_parents(path.as_str(), false)
        .is_ignore()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::path;

    #[test]
    fn folders_globs_and_exclusions() {
        let admitted = |list: &str| {
            let filter = PathFilter::new(&PathFilter::split(list)).unwrap();
            ["a.py", "src/b.py", "src/c.ts", "src/gen/d.ts"]
                .into_iter()
                .filter(|file| filter.admits(&path(file)))
                .collect::<Vec<_>>()
        };
        assert_eq!(admitted("*.py"), ["a.py", "src/b.py"]);
        assert_eq!(admitted("./src,!gen"), ["src/b.py", "src/c.ts"]);
        assert_eq!(admitted("src/*.{py,ts}"), ["src/b.py", "src/c.ts"]);
        assert_eq!(admitted("!src/**"), ["a.py"]);
    }
}
