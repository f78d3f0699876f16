//! PHP. Classes are found by the namespaces that files declare, and by Composer's PSR-4 map where
//! several files declare the same one.

mod docblocks;
mod laravel;
mod routing;
mod words;

use tree_sitter::Node;

use super::{Binds, Files, Grammar, Import, Module, Reach, Resolver, TokenRules, node_text};
use crate::repo::RepoPath;

pub const PHP: Grammar = Grammar {
    directives: &[
        "@phpstan-ignore",
        "@psalm-suppress",
        "phpcs:",
        "@dataProvider",
        "@test",
    ],
    annotates_in_comments: true,
    mixins: &["use"],
    preambles: &["declare"],
    other_names,
    vocabulary: &words::VOCABULARY,
    routing: &routing::ROUTING,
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
        return included_file(written).into_iter().collect();
    }
    let dotted = written.replace('\\', ".");
    let (prefix, clauses) = dotted.split_once('{').unwrap_or(("", &dotted));
    let prefix: String = without_keywords(prefix).collect();
    let mut imports = Vec::new();
    for clause in clauses.split([',', '}', ';']) {
        let mut words = without_keywords(clause);
        if let Some(name) = words.next() {
            let path = format!("{prefix}{name}");
            imports.push(Import::dotted(path.trim_start_matches('.'), words.nth(1)));
        }
    }
    imports
}

/// The file in the last string of a `require` or an `include`.
fn included_file(written: &str) -> Option<Import> {
    let path = written.rsplit(['"', '\'']).nth(1)?;
    if !path.ends_with(".php") {
        return None;
    }
    let relative = format!("./{}", path.trim_start_matches('/'));
    Some(Import::new(&relative, &[], Binds::Nothing))
}

fn without_keywords(clause: &str) -> impl Iterator<Item = &str> {
    clause
        .split_whitespace()
        .filter(|word| !matches!(*word, "use" | "function" | "const"))
}

struct Composer<'a> {
    files: &'a dyn Files,
}

impl Resolver for Composer<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let path = name.strip_prefix("./")?;
        self.files.nearest(importer, path).map(Module::File)
    }

    fn home(&self, user: &RepoPath, full_name: &str) -> Option<RepoPath> {
        let manifests = self.files.upwards(user, "composer.json");
        manifests
            .iter()
            .find_map(|manifest| self.autoloaded(manifest, full_name))
    }
}

impl Composer<'_> {
    /// The file of a class, by a manifest's PSR-4 maps from namespaces to folders.
    fn autoloaded(&self, manifest: &RepoPath, full_name: &str) -> Option<RepoPath> {
        let json = crate::text::parse_json(&self.files.text(manifest)?).ok()?;
        let maps = ["autoload", "autoload-dev"]
            .into_iter()
            .filter_map(|key| json.get(key)?.get("psr-4")?.as_object());
        for (namespace, folders) in maps.flatten() {
            let Some(rest) = full_name.strip_prefix(&namespace.replace('\\', ".")) else {
                continue;
            };
            let rest = rest.replace('.', "/");
            let folders = folders
                .as_array()
                .map_or(std::slice::from_ref(folders), Vec::as_slice);
            for folder in folders.iter().filter_map(|it| it.as_str()) {
                let path = format!("{folder}/{rest}.php");
                if let Some(file) = self.files.existing(manifest.folder(), &path) {
                    return Some(file);
                }
            }
        }
        None
    }
}

/// Eloquent offers `scopeActive` as `active`, and `getFullNameAttribute` as `full_name`.
fn other_names(method: &str) -> Vec<String> {
    let accessor = method.strip_prefix("get").or(method.strip_prefix("set"));
    let attribute = accessor.and_then(|it| it.strip_suffix("Attribute"));
    let Some(name) = attribute.or(method.strip_prefix("scope")) else {
        return Vec::new();
    };
    if !name.starts_with(|c: char| c.is_ascii_uppercase()) {
        return Vec::new();
    }
    let mut spelt = String::new();
    for (at, c) in name.char_indices() {
        let starts_a_word = c.is_ascii_uppercase() && (at == 0 || attribute.is_some());
        if starts_a_word && at > 0 {
            spelt.push('_');
        }
        spelt.push(if starts_a_word {
            c.to_ascii_lowercase()
        } else {
            c
        });
    }
    vec![spelt]
}
