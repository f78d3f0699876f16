//! The files that a template extends, includes or loads.

use std::sync::LazyLock;

use regex::Regex;

use super::{By, Import, ruby};
use crate::repo::RepoPath;

/// Django's and Jinja's tags.
pub fn django(_path: &RepoPath, text: &str) -> Vec<Import> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"\{%-?\s*(?:(?:extends|include|import|from)\s+["']([^"'\n]+)["']|load\s+([\w ]+))"#,
        )
        .expect("a valid pattern")
    });
    let mut endings = Vec::new();
    for found in text
        .contains("{%")
        .then(|| TAG.captures_iter(text))
        .into_iter()
        .flatten()
    {
        endings.extend(
            found
                .get(1)
                .map(|template| format!("templates/{}", template.as_str())),
        );
        let libraries = found
            .get(2)
            .into_iter()
            .flat_map(|names| names.as_str().split_whitespace());
        endings.extend(libraries.map(|library| format!("templatetags/{library}.py")));
    }
    endings
        .iter()
        .map(|ending| Import::link(By::PathEnding, ending, &[]))
        .collect()
}

pub fn rails(path: &RepoPath, text: &str) -> Vec<Import> {
    ruby::rendered(path.folder(), text)
}
