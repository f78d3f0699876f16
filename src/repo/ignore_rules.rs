//! Git's ignore rules as a chain from a folder up to the top of its repository. A rule file is only
//! parsed when a folder below it has to be listed, which an unchanged tree never needs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::git_dirs::GitDirs;
use super::git_settings::GitSettings;
use super::patterns::{Case, Patterns, relative_to};

#[derive(Clone, Default)]
pub struct IgnoreRules {
    nearest: Option<Arc<RuleFile>>,
    case: Case,
}

struct RuleFile {
    folder: PathBuf,
    file: PathBuf,
    patterns: OnceLock<Patterns>,
    outer: Option<Arc<RuleFile>>,
}

impl IgnoreRules {
    /// The rules that apply to `folder` from outside it: the user's, the clone's, and those of
    /// folders above.
    pub fn above(folder: &Path, git: Option<&GitDirs>, settings: &GitSettings) -> IgnoreRules {
        let case = if settings.ignores_case {
            Case::Fold
        } else {
            Case::Sensitive
        };
        let mut rules = IgnoreRules {
            nearest: None,
            case,
        };
        let top = git.map_or(folder, |git| &git.top);
        let exclude_files = [
            settings.excludes_file.as_ref().map(PathBuf::from),
            git.map(|git| git.common.join("info/exclude")),
        ];
        for file in exclude_files.into_iter().flatten() {
            rules = rules.with_file(top, file);
        }
        let parents: Vec<&Path> = folder
            .ancestors()
            .skip(1)
            .take_while(|parent| parent.starts_with(top))
            .collect();
        for parent in parents.into_iter().rev() {
            rules = rules.with_gitignore_of(parent);
        }
        rules
    }

    pub fn with_gitignore_of(&self, folder: &Path) -> IgnoreRules {
        self.with_file(folder, folder.join(".gitignore"))
    }

    fn with_file(&self, folder: &Path, file: PathBuf) -> IgnoreRules {
        let link = RuleFile {
            folder: folder.to_owned(),
            file,
            patterns: OnceLock::new(),
            outer: self.nearest.clone(),
        };
        IgnoreRules {
            nearest: Some(Arc::new(link)),
            case: self.case,
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.rule_files().map(|link| link.file.as_path())
    }

    /// The rules as they apply to what is in `folder`.
    pub fn within(&self, folder: &Path) -> FolderRules<'_> {
        let mut lists = Vec::new();
        for link in self.rule_files().filter(|link| !link.patterns().is_empty()) {
            let mut way = relative_to(&link.folder, folder).unwrap_or_default();
            if !way.is_empty() {
                way = format!("{}/", way.trim_end_matches('/'));
            }
            lists.push((way, link.patterns()));
        }
        FolderRules {
            lists,
            case: self.case,
        }
    }

    fn rule_files(&self) -> impl Iterator<Item = &RuleFile> {
        std::iter::successors(self.nearest.as_deref(), |link| link.outer.as_deref())
    }
}

pub struct FolderRules<'a> {
    /// The nearest first, each with the way from its own folder to this one.
    lists: Vec<(String, &'a Patterns)>,
    case: Case,
}

impl FolderRules<'_> {
    pub fn ignores(&self, name: &str, is_dir: bool) -> bool {
        for (way, patterns) in &self.lists {
            if let Some(is_ignored) = patterns.verdict(&[way, name].concat(), is_dir, self.case) {
                return is_ignored;
            }
        }
        false
    }
}

impl RuleFile {
    fn patterns(&self) -> &Patterns {
        self.patterns.get_or_init(|| {
            // Git does not follow a `.gitignore` that is a link, unless the settings name it.
            let is_unfollowed =
                self.outer.is_some() && self.file.ends_with(".gitignore") && self.file.is_symlink();
            if is_unfollowed {
                return Patterns::default();
            }
            Patterns::parse(
                &super::disk::read_limited(&self.file, super::MAX_FILE_BYTES).unwrap_or_default(),
            )
        })
    }
}
