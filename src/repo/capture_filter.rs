//! The files that are never worth a note: data, build output and the like, and whatever the user
//! lists.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Repo, RepoPath};

pub const CAPTURE_IGNORE_FILE: &str = ".coldstartignore";

const FOLDERS: &str = "dist build out coverage node_modules vendor .next __snapshots__";
const ENDINGS: &str = ".json .lock pnpm-lock.yaml go.sum .min.js .min.css .map .snap .png .jpg .jpeg .gif .svg .ico .webp \
    .woff .woff2 .ttf .eot .otf .pdf .zip .gz .tar .wasm .mo .po .pyc .class .jar .o .dylib .so .dll";

pub struct CaptureFilter {
    own_rules: Gitignore,
}

impl CaptureFilter {
    pub fn load(repo: &Repo) -> CaptureFilter {
        let mut rules = GitignoreBuilder::new("");
        for line in repo
            .state_dir()
            .join(CAPTURE_IGNORE_FILE)
            .read_text()
            .unwrap_or_default()
            .lines()
        {
            // Git, too, passes over a pattern that it cannot read.
            let _ = rules.add_line(None, line);
        }
        CaptureFilter {
            own_rules: rules.build().unwrap_or_else(|_| Gitignore::empty()),
        }
    }

    /// The user's rules come after the built-in ones, so `!` brings a file back.
    pub fn excludes(&self, path: &RepoPath) -> bool {
        let own_verdict = self
            .own_rules
            .matched_path_or_any_parents(path.as_str(), false);
        // Plain comparisons, because compiling globs would take longer than the rest of a hook.
        let by_default = || {
            path.folder()
                .split('/')
                .any(|name| FOLDERS.split(' ').any(|folder| folder == name))
                || ENDINGS
                    .split(' ')
                    .any(|ending| path.name().ends_with(ending))
        };
        path.is_internal()
            || path.holds_secrets()
            || own_verdict.is_ignore()
            || (own_verdict.is_none() && by_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::{path, repo_with};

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
