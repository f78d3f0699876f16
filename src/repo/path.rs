//! A path that is known to stay inside the repository.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Relative to the root, separated by `/`, never empty, and without `.` or `..` parts.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoPath(String);

impl RepoPath {
    /// Normalises `path`; `None` if it is absolute, empty or climbs out of the root.
    pub fn new(path: &str) -> Option<RepoPath> {
        if path.starts_with('/')
            || path.contains('\0')
            || (cfg!(windows) && path.contains([':', '\\']))
        {
            return None;
        }
        let mut parts = Vec::new();
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        (!parts.is_empty()).then(|| RepoPath(parts.join("/")))
    }

    /// `rest`, read from `folder`, where the empty folder is the root.
    pub fn within(folder: &str, rest: &str) -> Option<RepoPath> {
        RepoPath::new(&format!("./{folder}/{rest}"))
    }

    /// For names that came from listing the tree and need no check.
    pub fn listed(path: String) -> RepoPath {
        RepoPath(path)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folder that holds this path; empty at the root.
    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// Every folder above this path, nearest first, ending with the root.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0
            .rmatch_indices('/')
            .map(|(at, _)| &self.0[..at])
            .chain([""])
    }

    pub fn name(&self) -> &str {
        file_name(&self.0)
    }

    /// The name without its last extension.
    pub fn stem(&self) -> &str {
        self.split_name().0
    }

    /// Empty when there is none. A leading dot does not start one.
    pub fn extension(&self) -> &str {
        self.split_name().1
    }

    fn split_name(&self) -> (&str, &str) {
        let name = self.name();
        name.rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())
            .unwrap_or((name, ""))
    }

    /// Whether the path lies in our own folder or in git's.
    pub fn is_internal(&self) -> bool {
        self.0
            .split('/')
            .any(|part| part == super::STATE_DIR || part == ".git")
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

impl TryFrom<String> for RepoPath {
    type Error = String;

    fn try_from(path: String) -> Result<RepoPath, String> {
        RepoPath::new(&path).ok_or_else(|| format!("`{path}` is not a path inside the repository"))
    }
}

/// Hidden characters are escaped, so that a file name cannot add lines to a page.
impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::text::escaped(&self.0))
    }
}

/// Whether `ending` is all of `path` or its last parts.
pub fn ends_with_parts(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalises_or_refuses() {
        assert_eq!(RepoPath::new("./a//b/../c.py").unwrap().as_str(), "a/c.py");
        for outside in ["", ".", "/etc/passwd", "../a", "a/../../b"] {
            assert_eq!(RepoPath::new(outside), None, "{outside}");
        }
    }

    #[test]
    fn parts() {
        let path = RepoPath::new("a/b/c.test.ts").unwrap();
        assert_eq!(
            (path.folder(), path.stem(), path.extension()),
            ("a/b", "c.test", "ts")
        );
        assert_eq!(path.folders().collect::<Vec<_>>(), ["a/b", "a", ""]);
        assert_eq!(RepoPath::new(".env").unwrap().extension(), "");
    }
}
