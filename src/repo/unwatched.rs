//! What the list of a tree's files rests on, yet a watch on its folders does not cover. It is little,
//! so each reader checks it for itself.

use serde::{Deserialize, Serialize};

use super::git::GitDirs;
use super::ignore_rules::IgnoreRules;
use super::tracked::GitIndex;
use super::{Repo, Stamp, Stamper};

#[derive(Default, Serialize, Deserialize)]
pub struct Unwatched {
    pub(super) git_index: GitIndex,
    /// The root and each repository in it, with the stamps of its rule files, the nearest first.
    pub(super) repositories: Vec<(String, Vec<Stamp>)>,
    /// Tracked although they are ignored.
    pub(super) files: Vec<(String, Stamp)>,
}

impl Unwatched {
    pub fn is_unchanged(&self, repo: &Repo) -> bool {
        let stamper = Stamper::new(repo.root());
        let has_same_rules = |(path, stamps): &(String, Vec<Stamp>)| {
            let folder = repo.root().join(path);
            let git = if path.is_empty() { repo.git().cloned() } else { GitDirs::at(&folder) };
            let mut rules = IgnoreRules::above(&folder, git.as_ref());
            if folder.join(".gitignore").exists() {
                rules = rules.with_gitignore_of(&folder);
            }
            let now: Vec<Stamp> = rules.files().map(|file| Stamp::of_path(file, stamper.now)).collect();
            now == *stamps && !now.contains(&Stamp::Unproven)
        };
        let stamps = stamper.distant_files(self.files.iter().map(|(path, _)| path.as_str()));
        self.git_index.has_same_names(repo, &stamper)
            && self.repositories.iter().all(has_same_rules)
            && self.files.iter().zip(stamps).all(|((_, earlier), stamp)| stamp.proves_same_as(*earlier))
    }
}
