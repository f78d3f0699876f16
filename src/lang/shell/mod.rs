//! Shell scripts. A sourced path usually starts with a variable, so its written end has to identify
//! it.

mod words;

use tree_sitter::Node;

use super::{
    Binds, By, Facts, Files, Grammar, Import, Kind, Module, Reach, Resolver, TokenRules, node_text,
};
use crate::repo::RepoPath;

pub const SHELL: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    sigils: &['$'],
    read_import,
    finish,
    new_resolver: |files| Box::new(Scripts { files }),
    directives: &["shellcheck ", "SBATCH "],
    preambles: &["set -", "set +"],
    token_rules: TokenRules {
        statement_endings: &["command", "variable_assignment"],
        ..TokenRules::literals(&[
            "string",
            "raw_string",
            "ansi_c_string",
            "concatenation",
            "heredoc_body",
            "expansion",
            "file_redirect",
        ])
    },
    separators: &[],
    self_words: &[],
    super_word: None,
    reach: Reach::Loaded,
    names_functions: false,
    ..Grammar::new(
        "shell",
        || tree_sitter_bash::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

/// `shop::buy` is one word, and no member of anything.
fn finish(_path: &RepoPath, text: &str, facts: &mut Facts) {
    for function in facts
        .symbols
        .iter_mut()
        .filter(|symbol| symbol.kind == Kind::Method)
    {
        let word = function.qualified.replace('.', "::");
        if function.header_in(text).contains(&word) {
            function.qualified = word;
            function.kind = Kind::Function;
        }
    }
}

fn read_import(argument: Node, text: &str) -> Vec<Import> {
    let written = node_text(argument, text).replace(['"', '\''], "");
    let path = match written.rfind(['$', ')', '}', '`']) {
        Some(at) => written[at..].split_once('/').map(|(_, rest)| rest),
        None => Some(written.as_str()),
    };
    match path {
        None | Some("") => Vec::new(),
        // A script that is run shares no names.
        Some(path) if argument.kind() == "command_name" => {
            vec![Import::link(By::String, path, &[])]
        }
        Some(path) => vec![Import::new(path, &[], Binds::Everything)],
    }
}

struct Scripts<'a> {
    files: &'a dyn Files,
}

impl Resolver for Scripts<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        if name.starts_with(['/', '~']) {
            return None;
        }
        let spellings = [
            name.to_owned(),
            format!("{name}.bash"),
            format!("{name}.sh"),
        ];
        let near = spellings
            .iter()
            .flat_map(|spelling| self.files.upwards(importer, spelling))
            .next();
        near.or_else(|| {
            self.files
                .only_ending_with(importer, name.trim_start_matches("../"))
        })
        .map(Module::File)
    }
}
