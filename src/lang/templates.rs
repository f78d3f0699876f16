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
    if !text.contains("{%") {
        return Vec::new();
    }
    let mut endings = Vec::new();
    for found in TAG.captures_iter(text) {
        if let Some(template) = found.get(1) {
            endings.push(format!("templates/{}", template.as_str()));
        } else if let Some(libraries) = found.get(2) {
            for library in libraries.as_str().split_whitespace() {
                endings.push(format!("templatetags/{library}.py"));
            }
        }
    }
    endings
        .iter()
        .map(|ending| Import::link(By::PathEnding, ending, &[]))
        .collect()
}

pub fn rails(path: &RepoPath, text: &str) -> Vec<Import> {
    ruby::rendered(path.folder(), text)
}
