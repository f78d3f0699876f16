//! The settings that decide what git ignores. Only git knows all their sources, so it is asked, and
//! its answer is kept with the stamps of the files that it came from.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::FileStamp;
use super::git;
use super::git_dirs::GitDirs;

const EXCLUDES_FILE: &str = "core.excludesfile";
const IGNORE_CASE: &str = "core.ignorecase";
/// Git expands a `~` in the values of these.
const PATH_KEYS: &str = r"^(core\.excludesfile|include\.path|includeif\..*\.path)$";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GitSettings {
    /// Not a `PathBuf`, which can be stored only if it is UTF-8.
    pub excludes_file: Option<OsString>,
    pub ignores_case: bool,
    /// The files that git read, or would read if they existed. Empty until it has answered.
    sources: Vec<(OsString, FileStamp)>,
    environment: u64,
}

struct GitSetting {
    /// `None` for a value from the environment.
    file: Option<PathBuf>,
    key: String,
    value: String,
}

impl GitSettings {
    /// For the tree at `top`, which need not be a repository: the user's own rules apply to any.
    pub fn ask(top: &Path, git: Option<&GitDirs>) -> Result<GitSettings> {
        let before_asking = SystemTime::now();
        let git_dir = git.map_or_else(|| top.join(".git"), |git| git.own.clone());
        let all = ask_for(top, &git_dir, &["--list"])?;
        let mut sources = BTreeSet::from_iter(usual_sources(git));
        sources.extend(all.iter().filter_map(|it| it.file.clone()));
        let mut settings = GitSettings {
            excludes_file: user_folder().map(|folder| folder.join("ignore").into()),
            environment: environment(),
            ..GitSettings::default()
        };
        if all
            .iter()
            .any(|it| it.key == EXCLUDES_FILE || it.is_include())
        {
            for path in ask_for(top, &git_dir, &["--type=path", "--get-regexp", PATH_KEYS])? {
                if path.is_include() {
                    let folder = path.file.as_deref().and_then(Path::parent);
                    sources.insert(folder.unwrap_or(top).join(&path.value));
                } else if path.value.is_empty() {
                    settings.excludes_file = None;
                } else {
                    settings.excludes_file = Some(top.join(&path.value).into());
                }
            }
        }
        if all.iter().any(|it| it.key == IGNORE_CASE) {
            let answer = ask_for(top, &git_dir, &["--type=bool", "--get-regexp", IGNORE_CASE])?;
            let last = answer.iter().rfind(|it| it.key == IGNORE_CASE);
            settings.ignores_case = last.is_some_and(|it| it.value == "true");
        }
        if all
            .iter()
            .any(|it| it.key.starts_with("includeif.onbranch:"))
        {
            sources.extend(["HEAD", "reftable/tables.list"].map(|name| git_dir.join(name)));
        }
        for file in sources {
            let stamp = FileStamp::of_path(&file, before_asking);
            settings.sources.push((file.into(), stamp));
        }
        Ok(settings)
    }

    /// Whether git would give the same answer now.
    pub fn are_current(&self, now: SystemTime) -> bool {
        !self.sources.is_empty()
            && self.environment == environment()
            && self.sources.iter().all(|(file, earlier)| {
                FileStamp::of_path(file.as_ref(), now).proves_same_as(*earlier)
            })
    }

    pub fn ignore_alike(&self, other: &GitSettings) -> bool {
        self.excludes_file == other.excludes_file && self.ignores_case == other.ignores_case
    }
}

impl GitSetting {
    fn is_include(&self) -> bool {
        self.key == "include.path"
            || (self.key.starts_with("includeif.") && self.key.ends_with(".path"))
    }
}

/// Git prints an origin, a NUL, a key, a line feed, a value and a NUL.
fn ask_for(top: &Path, git_dir: &Path, args: &[&str]) -> Result<Vec<GitSetting>> {
    let listing = git::config(top, git_dir, args)?;
    let listing = String::from_utf8_lossy(&listing);
    let mut fields = listing.split('\0');
    let mut settings = Vec::new();
    while let (Some(origin), Some(setting)) = (fields.next(), fields.next()) {
        let (key, value) = setting.split_once('\n').unwrap_or((setting, ""));
        let file = origin.strip_prefix("file:").map(|file| top.join(file));
        settings.push(GitSetting {
            file,
            key: key.to_owned(),
            value: value.to_owned(),
        });
    }
    Ok(settings)
}

/// Git does not list a file that is empty or absent, and either may gain a setting.
fn usual_sources(git: Option<&GitDirs>) -> Vec<PathBuf> {
    let mut files = vec![variable("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".into())];
    files.extend(variable("GIT_CONFIG_GLOBAL"));
    files.extend(env::home_dir().map(|home| home.join(".gitconfig")));
    files.extend(user_folder().map(|folder| folder.join("config")));
    if let Some(git) = git {
        files.extend([git.common.join("config"), git.own.join("config.worktree")]);
    }
    files
}

fn user_folder() -> Option<PathBuf> {
    let config = match variable("XDG_CONFIG_HOME") {
        Some(folder) => folder,
        None => env::home_dir()?.join(".config"),
    };
    Some(config.join("git"))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// A hash of the variables that can change git's answer. A client's shell passes git other settings
/// than its hooks do, and those must not make each of them ask again.
fn environment() -> u64 {
    let mut names = [
        "HOME",
        "XDG_CONFIG_HOME",
        "GIT_CONFIG_GLOBAL",
        "GIT_CONFIG_SYSTEM",
        "GIT_CONFIG_NOSYSTEM",
    ]
    .map(str::to_owned)
    .to_vec();
    if sets_ours("GIT_CONFIG_PARAMETERS") {
        names.push("GIT_CONFIG_PARAMETERS".to_owned());
    }
    let count = env::var("GIT_CONFIG_COUNT")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(0u16);
    for number in 0..count {
        let key = format!("GIT_CONFIG_KEY_{number}");
        if sets_ours(&key) {
            names.extend([key, format!("GIT_CONFIG_VALUE_{number}")]);
        }
    }
    let values: Vec<_> = names.iter().map(env::var_os).collect();
    foldhash::quality::FixedState::default().hash_one(values)
}

fn sets_ours(variable: &str) -> bool {
    let given = env::var(variable).unwrap_or_default().to_lowercase();
    [EXCLUDES_FILE, IGNORE_CASE, "include"]
        .iter()
        .any(|key| given.contains(key))
}
