//! Chooses files by patterns that read like those of `.gitignore`.

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::RepoPath;

/// Admits a file that matches a plain pattern, or any file if there is none, unless it matches a
/// `!` pattern.
pub struct PathFilter {
    wanted: Gitignore,
    unwanted: Gitignore,
}

impl PathFilter {
    pub fn new<S: AsRef<str>>(patterns: &[S]) -> Result<PathFilter> {
        let (mut wanted, mut unwanted) = (GitignoreBuilder::new(""), GitignoreBuilder::new(""));
        for pattern in patterns.iter().map(|pattern| pattern.as_ref().trim()) {
            let (builder, glob) = pattern
                .strip_prefix('!')
                .map_or((&mut wanted, pattern), |glob| (&mut unwanted, glob));
            let glob = glob
                .strip_prefix("./")
                .map_or(glob.to_owned(), |from_root| format!("/{from_root}"));
            let glob = if glob == "." || glob == "/" {
                "**"
            } else {
                &glob
            };
            builder
                .allow_unclosed_class(false)
                .add_line(None, glob)
                .with_context(|| {
                    format!("`{pattern}` is not a usable glob; write it as in .gitignore")
                })?;
        }
        Ok(PathFilter {
            wanted: wanted.build()?,
            unwanted: unwanted.build()?,
        })
    }

    /// Splits a comma list of patterns, leaving the commas of `{a,b}` alone.
    pub fn split(list: &str) -> Vec<&str> {
        let mut depth = 0;
        let ends_pattern = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth <= 0
        };
        list.split(ends_pattern).collect()
    }

    pub fn admits(&self, path: &RepoPath) -> bool {
        let matches = |patterns: &Gitignore| {
            patterns
                .matched_path_or_any_parents(path.as_str(), false)
                .is_ignore()
        };
        (self.wanted.is_empty() || matches(&self.wanted)) && !matches(&self.unwanted)
    }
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
