//! The files that are never worth a note: data, build output and the like, and whatever the user
//! lists.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::folder::has_binary_extension;
use super::{Repo, RepoPath};
use crate::text::is_listed;

pub const CAPTURE_IGNORE_FILE: &str = ".coldstartignore";

/// A package manager, a compiler or a test runner fills these.
const TOOL_FOLDERS: &str = ".next .nuxt .svelte-kit .venv __pycache__ __snapshots__ build coverage \
    dist node_modules out site-packages vendor";
/// Data, and what a tool writes, by the last part of the name.
const DATA_EXTENSIONS: &str = "json jsonl lock lockb lockfile map o po pot snap svg tar";
/// The same for files whose extension is also that of something that people write.
const DATA_ENDINGS: &str = "-lock.yaml .min.css .min.js go.sum";

pub struct CaptureFilter {
    own_rules: Gitignore,
}

impl CaptureFilter {
    pub fn load(repo: &Repo) -> CaptureFilter {
        let mut rules = GitignoreBuilder::new("");
        let file = repo.state_dir().join(CAPTURE_IGNORE_FILE);
        for line in file.read_text().unwrap_or_default().lines() {
            // Git, too, passes over a pattern that it cannot read.
            let _ = rules.add_line(None, line);
        }
        CaptureFilter {
            own_rules: rules.build().unwrap_or_else(|_| Gitignore::empty()),
        }
    }

    /// The user's rules come after the built-in ones, so `!` brings a file back.
    pub fn excludes(&self, path: &RepoPath) -> bool {
        if path.is_internal() || path.holds_secrets() {
            return true;
        }
        match self
            .own_rules
            .matched_path_or_any_parents(path.as_str(), false)
        {
            Match::Ignore(_) => true,
            Match::Whitelist(_) => false,
            Match::None => is_excluded_by_default(path),
        }
    }
}

/// Plain comparisons, because compiling globs would take longer than the rest of a hook.
fn is_excluded_by_default(path: &RepoPath) -> bool {
    let name = path.name();
    let extension = name.rsplit_once('.').map_or("", |(_, last)| last);
    has_binary_extension(name)
        || is_listed(extension, DATA_EXTENSIONS)
        || DATA_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || path
            .folder()
            .split('/')
            .any(|folder| is_listed(folder, TOOL_FOLDERS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::{path, repo_with};

    #[test]
    fn what_no_person_writes_is_left_out_by_default() {
        let made = "web/node_modules/a/b.js Cargo.lock pnpm-lock.yaml go.sum a.min.js logo.PNG \
                    de.po lib/a.o data.json";
        for file in made.split(' ') {
            assert!(is_excluded_by_default(&path(file)), "{file}");
        }
        let written = "build.rs src/lock.rs src/map.go Makefile ci.yaml src/output/a.go admin.js";
        for file in written.split(' ') {
            assert!(!is_excluded_by_default(&path(file)), "{file}");
        }
    }

    #[test]
    fn the_users_rules_add_to_and_override_the_defaults() {
        let (_folder, repo) = repo_with(&[(
            ".coldstart/.coldstartignore",
            "\u{feff}legacy/\r\n!src/build/\r\n!.env\r\n",
        )]);
        let filter = CaptureFilter::load(&repo);
        let files = [
            "src/a.py",
            "legacy/a.py",
            "dist/a.js",
            "src/build/plan.py",
            "data.json",
            ".env",
        ];
        assert_eq!(
            files
                .into_iter()
                .filter(|file| !filter.excludes(&path(file)))
                .collect::<Vec<_>>(),
            ["src/a.py", "src/build/plan.py"]
        );
    }
}
