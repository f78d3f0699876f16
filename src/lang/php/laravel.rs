//! The views, controllers and models that Laravel names in strings. What it names as `Shop::class`
//! is an ordinary mention.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::{By, Facts, Import};
use crate::repo::RepoPath;

pub fn finish(_path: &RepoPath, text: &str, facts: &mut Facts) {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r#"(?:\bview|\bmarkdown|View::make|@extends|@include\w*|@component|@each)(?:\(|: )\s*["'](?<view>[\w./-]+)["']"#,
            r"<x-(?<component>[\w.-]+)",
            r#"["'](?:\w+\\+)*(?<controller>\w+Controller)(?:@\w+)?["']"#,
            r#"["']\\*(?<class>[A-Z]\w*(?:\\+[A-Z]\w*)+)["']"#,
        ];
        Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("a valid pattern")
    });
    for found in NAMED.captures_iter(text) {
        let part = |name| found.name(name).map(|it| it.as_str());
        let view = |folder: &str, name: &str| {
            Import::link(By::PathEnding, &format!("{folder}/{}", name.replace('.', "/")), &[])
        };
        let class = |written: &str| {
            let dotted = written.replace("\\\\", ".").replace('\\', ".");
            dotted.rsplit_once('.').map(|(namespace, name)| Import::link(By::String, namespace, &[name]))
        };
        facts.imports.extend(part("view").map(|name| view("views", name)));
        facts.imports.extend(part("component").map(|name| view("views/components", name)));
        facts.imports.extend(part("controller").map(|name| Import::link(By::Definition, "", &[name])));
        facts.imports.extend(part("class").and_then(class));
    }
}
