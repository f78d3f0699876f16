//! Groovy, and Gradle builds: their tasks, their blocks, and the scripts and projects that they
//! name.

mod mask;
mod words;

use std::sync::LazyLock;

use regex::Regex;

use super::{By, Facts, Grammar, Import, TokenRules, java};
use crate::repo::RepoPath;

pub const GROOVY: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    mask: mask::simplified,
    read_import: java::read_import,
    finish: link_gradle_files,
    token_rules: TokenRules::literals(&["string_literal"]),
    separators: &[".", "?.", "*.", "::", ".&"],
    implicit_parameter: Some(("it", "closure")),
    names_functions: false,
    has_functional_interfaces: true,
    ..java::on_the_jvm(
        || dekobon_tree_sitter_groovy::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

/// Also serves Gradle's Kotlin scripts.
pub fn link_gradle_files(path: &RepoPath, text: &str, facts: &mut Facts) {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r#"\bfrom\s*[:=]\s*(?:\w+\.file\()?["'](?:\$[{\w.}]+/)?"#,
            r#"([^"']+\.gradle[.\w]*)["']"#,
            r#"|\b(?:project|include)\b[( ]\s*["']:?([\w:.-]+)["']"#,
        ))
        .expect("a valid pattern")
    });
    if !path.name().contains(".gradle") {
        return;
    }
    for found in NAMED.captures_iter(text) {
        let ending = match (found.get(1), found.get(2)) {
            (Some(script), _) => script.as_str().trim_start_matches(['.', '/']).to_owned(),
            (_, Some(project)) => format!("{}/build.gradle", project.as_str().replace(':', "/")),
            _ => continue,
        };
        facts
            .imports
            .push(Import::link(By::PathEnding, &ending, &[]));
    }
}
