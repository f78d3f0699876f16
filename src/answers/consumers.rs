//! `consumers`: how many files use each of some files. It never starts a first build.

use std::fmt;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{Answer, Workspace};
use crate::links::Links;
use crate::text;

#[derive(Serialize)]
pub struct Consumers {
    paths: Vec<Counted>,
    #[serde(skip)]
    has_index: bool,
}

#[derive(Serialize)]
struct Counted {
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
    let count = |typed: &str| {
        Some(
            links
                .as_ref()?
                .importers(index?.find(&workspace.resolve(typed).ok()?)?)
                .files
                .len(),
        )
    };
    let paths = paths
        .into_iter()
        .map(|path| Counted {
            consumers: count(&path),
            path,
        })
        .collect();
    Ok(Consumers {
        paths,
        has_index: index.is_some(),
    })
}

impl fmt::Display for Consumers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Counted { path, consumers } in &self.paths {
            writeln!(
                f,
                "{}: {}",
                text::one_line(path),
                consumers.map_or("not indexed".to_owned(), |it| it.to_string())
            )?;
        }
        if self.has_index {
            Ok(())
        } else {
            writeln!(f, "There is no index yet; `coldstart index` builds it.")
        }
    }
}

impl Answer for Consumers {}
