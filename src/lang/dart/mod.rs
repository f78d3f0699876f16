//! Dart. An import brings in a whole library, and `package:` names are found through
//! `pubspec.yaml`.

mod words;

use std::cell::OnceCell;

use tree_sitter::Node;

use super::{Binds, Files, Grammar, Import, Module, Resolver, TokenRules, node_text, unquoted};
use crate::repo::RepoPath;

pub const DART: Grammar = Grammar {
    directives: &["@dart", "ignore:", "ignore_for_file:"],
    vocabulary: &words::VOCABULARY,
    body_kinds: &["initializers"],
    read_import,
    new_resolver: |files| {
        Box::new(DartResolver {
            files,
            names: OnceCell::new(),
        })
    },
    token_rules: TokenRules::literals(&["string_literal"]),
    implicit_self: true,
    declares_apart: true,
    has_cascades: true,
    ..Grammar::new(
        "dart",
        || tree_sitter_dart::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

fn read_import(directive: Node, text: &str) -> Vec<Import> {
    // A conditional import has several addresses, each of which may be the one.
    let parts: Vec<&str> = node_text(directive, text).split(['"', '\'']).collect();
    let words: Vec<&str> = parts[parts.len() - 1]
        .split([' ', '\n', ',', ';'])
        .filter(|word| !word.is_empty())
        .collect();
    let mut imports = Vec::new();
    let quoted = parts.iter().skip(1).step_by(2);
    for address in quoted.filter(|part| part.contains(['.', ':'])) {
        match words[..] {
            ["as", prefix, ..] | ["deferred", "as", prefix, ..] => {
                imports.push(Import::new(address, &[], Binds::Name(prefix.to_owned())));
            }
            ["show", ref names @ ..] => {
                for &name in names {
                    imports.push(Import::new(address, &[name], Binds::Name(name.to_owned())));
                }
            }
            _ => imports.push(Import::new(address, &[], Binds::Everything)),
        }
    }
    imports
}

struct DartResolver<'a> {
    files: &'a dyn Files,
    names: OnceCell<Vec<(String, &'a RepoPath)>>,
}

impl<'a> DartResolver<'a> {
    /// The name of each package, with its manifest.
    fn find_names(&self) -> Vec<(String, &'a RepoPath)> {
        let mut names = Vec::new();
        for manifest in self.files.named("pubspec.yaml") {
            let text = self.files.text(manifest).unwrap_or_default();
            let name = text
                .lines()
                .find_map(|line| line.strip_prefix("name:")?.split_whitespace().next());
            if let Some(name) = name {
                names.push((unquoted(name).to_owned(), manifest));
            }
        }
        names
    }
}

impl Resolver for DartResolver<'_> {
    fn module(&self, importer: &RepoPath, address: &str) -> Option<Module> {
        let Some((package, rest)) = address
            .strip_prefix("package:")
            .and_then(|it| it.split_once('/'))
        else {
            return self
                .files
                .existing(importer.folder(), address)
                .map(Module::File);
        };
        let names = self.names.get_or_init(|| self.find_names());
        let (_, manifest) = names
            .iter()
            .filter(|(name, _)| name == package)
            .max_by_key(|(_, it)| super::nearness(it, importer))?;
        self.files
            .existing(manifest.folder(), &format!("lib/{rest}"))
            .map(Module::File)
    }
}
