//! The two HTML pages for people: the notebook's viewer and the repository's graph.

pub mod graph;
mod html;
mod notes;
pub mod view;

use crate::repo::Repo;

fn name_of(repo: &Repo) -> String {
    repo.root()
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
