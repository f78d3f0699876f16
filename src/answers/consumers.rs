//! `consumers`: how many files use each of some files. It never starts a first build.

use std::fmt;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{Answer, Workspace};
use crate::links::Links;
use crate::text;

#[derive(Serialize)]
pub struct Consumers {
    paths: Vec<ConsumerCount>,
    #[serde(skip)]
    has_index: bool,
}

#[derive(Serialize)]
struct ConsumerCount {
    /// As it was typed.
    path: String,
    consumers: Option<usize>,
}

pub fn consumers(workspace: &Workspace, paths: Vec<String>) -> Result<Consumers> {
    ensure!(
        !paths.is_empty(),
        "name at least one file, as in `coldstart consumers src/app.py`"
    );
    let index = workspace.index_if_built()?;
    let links = index.map(Links::new);
    let mut counts = Vec::new();
    for path in paths {
        let mut consumers = None;
        if let Some(index) = index
            && let Some(links) = &links
            && let Ok(resolved) = workspace.resolve(&path)
            && let Some(file) = index.find(&resolved)
        {
            consumers = Some(links.importers(file).files.len());
        }
        counts.push(ConsumerCount { path, consumers });
    }
    Ok(Consumers {
        paths: counts,
        has_index: index.is_some(),
    })
}

impl fmt::Display for Consumers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ConsumerCount { path, consumers } in &self.paths {
            let path = text::one_line(path);
            match consumers {
                Some(count) => writeln!(f, "{path}: {count}")?,
                None => writeln!(f, "{path}: not indexed")?,
            }
        }
        if !self.has_index {
            writeln!(f, "There is no index yet; `coldstart index` builds it.")?;
        }
        Ok(())
    }
}

impl Answer for Consumers {}
