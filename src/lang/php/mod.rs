//! PHP. Classes are found by the namespaces that files declare, and by Composer's PSR-4 map where
//! several files declare the same one.

mod docblocks;
mod laravel;
mod words;

use tree_sitter::Node;

use super::{Binds, Files, Grammar, Import, Module, Reach, Resolver, TokenRules, node_text};
use crate::repo::RepoPath;

pub const PHP: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    read_helper_call: laravel::read_container_call,
    constructor_names: &["__construct"],
    entry_points: &["index"],
    sigils: &['$'],
    read_import,
    finish: |path, text, facts| {
        laravel::finish(path, text, facts);
        docblocks::read(text, facts);
    },
    new_resolver: |files| Box::new(Composer { files }),
    token_rules: TokenRules::literals(&[
        "string",
        "encapsed_string",
        "heredoc",
        "nowdoc",
        "shell_command_expression",
    ]),
    separators: &["->", "?->", "::", "\\"],
    whole_tokens: &["variable_name"],
    self_words: &["$this", "self", "static"],
    super_word: Some("parent"),
    reach: Reach::Package,
    imports_by_naming: true,
    declares_apart: true,
    names_functions: false,
    ..Grammar::new(
        "php",
        || tree_sitter_php::LANGUAGE_PHP.into(),
        &[include_str!("facts.scm")],
    )
};

fn read_import(node: Node, text: &str) -> Vec<Import> {
    let written = node_text(node, text);
    if node.kind() != "namespace_use_declaration" {
        let path = written
            .rsplit(['"', '\''])
            .nth(1)
            .filter(|path| path.ends_with(".php"));
        return path
            .map(|path| {
                Import::new(
                    &format!("./{}", path.trim_start_matches('/')),
                    &[],
                    Binds::Nothing,
                )
            })
            .into_iter()
            .collect();
    }
    let dotted = written.replace('\\', ".");
    let (prefix, clauses) = dotted.split_once('{').unwrap_or(("", &dotted));
    let words = |part| {
        str::split_whitespace(part).filter(|word| !matches!(*word, "use" | "function" | "const"))
    };
    let prefix: String = words(prefix).collect();
    let import = |clause| {
        let mut words = words(clause);
        let path = format!("{prefix}{}", words.next()?);
        Some(Import::dotted(path.trim_start_matches('.'), words.nth(1)))
    };
    clauses.split([',', '}', ';']).filter_map(import).collect()
}

struct Composer<'a> {
    files: &'a dyn Files,
}

impl Resolver for Composer<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        self.files
            .upwards(importer, name.strip_prefix("./")?)
            .into_iter()
            .next()
            .map(Module::File)
    }

    fn home(&self, user: &RepoPath, full_name: &str) -> Option<RepoPath> {
        self.files
            .upwards(user, "composer.json")
            .iter()
            .find_map(|manifest| {
                let json = crate::text::parse_json(&self.files.text(manifest)?).ok()?;
                let maps = ["autoload", "autoload-dev"]
                    .into_iter()
                    .filter_map(|key| json.get(key)?.get("psr-4")?.as_object());
                maps.flatten().find_map(|(prefix, folders)| {
                    let rest = full_name
                        .strip_prefix(&prefix.replace('\\', "."))?
                        .replace('.', "/");
                    let folders = folders
                        .as_array()
                        .map_or(std::slice::from_ref(folders), Vec::as_slice);
                    folders.iter().find_map(|it| {
                        self.files
                            .existing(manifest.folder(), &format!("{}/{rest}.php", it.as_str()?))
                    })
                })
            })
    }
}
