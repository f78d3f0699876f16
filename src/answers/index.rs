//! `index` and `status`: bring the index up to date, and say what it holds and where it is.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::{Answer, Workspace, keeper};
use crate::index::Skipped;
use crate::index::keeper_protocol::KeeperFolder;
use crate::lang::Language;
use crate::repo::Config;
use crate::text::{count, one_line};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IndexState {
    root: PathBuf,
    cache: PathBuf,
    wired: bool,
    /// The hooks in the user's own settings will wire it.
    #[serde(skip)]
    pub is_served_globally: bool,
    /// `None` until a first query or `index` has built it.
    index: Option<Contents>,
    notes: usize,
    keeper: Option<keeper::Running>,
    /// Why the last keeper stepped aside, while that keeps another from starting.
    #[serde(skip_serializing_if = "Option::is_none")]
    keeper_aside: Option<String>,
    /// What was passed over in `config.toml`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    config_problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Contents {
    files: usize,
    files_with_symbols: usize,
    just_indexed: usize,
    skipped: Skipped,
    #[serde(skip_serializing_if = "Option::is_none")]
    save_error: Option<String>,
}

pub fn build(workspace: &Workspace) -> Result<IndexState> {
    let (index, ()) = workspace.index_beside_history(Workspace::index, drop)?;
    if let Some(error) = &index.refresh.save_error {
        bail!(
            "cannot save the index in {}: {error}; free some space, or pass --cache-dir",
            workspace.cache().display()
        );
    }
    status(workspace)
}

/// Never starts a first build.
pub fn status(workspace: &Workspace) -> Result<IndexState> {
    let index = workspace.index_if_built()?;
    Ok(IndexState {
        root: workspace.repo().root().to_owned(),
        cache: workspace.cache().path().to_owned(),
        wired: workspace.repo().is_wired(),
        is_served_globally: false,
        index: index.map(|index| Contents {
            files: index.count_files(|_, _| true),
            files_with_symbols: index
                .count_files(|_, language| language.is_some_and(Language::has_symbols)),
            just_indexed: index.refresh.files_indexed,
            skipped: index.skipped(),
            save_error: index.refresh.save_error.clone(),
        }),
        notes: workspace.notebook.load()?.active().count(),
        keeper: keeper::running(workspace.cache()),
        keeper_aside: KeeperFolder::of(workspace.cache()).reason_aside(),
        config_problems: Config::load(workspace.repo()).problems,
    })
}

impl IndexState {
    pub fn files(&self) -> usize {
        self.index.as_ref().map_or(0, |contents| contents.files)
    }

    pub fn save_error(&self) -> Option<&str> {
        self.index.as_ref()?.save_error.as_deref()
    }

    pub fn summary(&self) -> String {
        let Some(contents) = &self.index else {
            return "not built yet; the first query or `coldstart index` builds it".to_owned();
        };
        format!(
            "{}, {} with symbols, {} indexed just now{}",
            count(contents.files, "file"),
            contents.files_with_symbols,
            contents.just_indexed,
            contents.skipped
        )
    }

    fn keeper_summary(&self) -> String {
        match (&self.keeper, &self.keeper_aside) {
            (Some(keeper), _) if keeper.current => format!("process {}, watching", keeper.pid),
            (Some(keeper), _) => format!("process {}, catching up", keeper.pid),
            (None, Some(reason)) => format!(
                "stepped aside ({}); `coldstart restart` tries again",
                one_line(reason)
            ),
            (None, None) => "none, so each query checks the tree itself".to_owned(),
        }
    }
}

impl Answer for IndexState {}

impl fmt::Display for IndexState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "root:   {}", self.root.display())?;
        writeln!(f, "index:  {}", self.summary())?;
        write!(f, "cache:  {}", self.cache.display())?;
        if let Some(error) = self.save_error() {
            write!(f, " (cannot be saved: {error})")?;
        }
        writeln!(f)?;
        writeln!(f, "keeper: {}", self.keeper_summary())?;
        writeln!(f, "notes:  {}", self.notes)?;
        for problem in &self.config_problems {
            writeln!(f, "config: {}", one_line(problem))?;
        }
        let hooks = if self.wired || self.is_served_globally {
            "wired; `coldstart doctor` shows whether they fire"
        } else {
            "not wired; `coldstart init` wires them"
        };
        writeln!(f, "hooks:  {hooks}")
    }
}
