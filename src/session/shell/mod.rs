//! Works out from the text of a shell command which files it showed to the agent and which it
//! changed. It follows what can be known without running anything: `cd`, variables, loops, pipes
//! and redirects.

mod programs;
mod scripts;
mod words;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::{Access, Lines, Touch};
use crate::lang::{self, named_children};
use crate::repo::without_dots;
use programs::ShellEffect;
pub use scripts::patched_files;
use words::Word;

const MAX_COMMAND_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 100;
/// A command that names more files than this is a sweep, from which the agent learned little about
/// any one.
const MAX_FILES_PER_PROGRAM: usize = 24;

#[derive(Debug, Default, PartialEq)]
pub struct Effects {
    /// With absolute paths, which may not exist.
    pub touches: Vec<Touch>,
    /// How many of those came before the first program that is likely to be the one that failed, if
    /// any did.
    pub touches_before_failure: Option<usize>,
    /// Where the shell stands afterwards; `None` if that cannot be known.
    pub end_dir: Option<PathBuf>,
    pub runs_tests: bool,
    pub searches: bool,
    /// The arguments of each `coldstart find`.
    pub finds: Vec<String>,
}

/// The effects of a command that starts in `dir`.
pub fn effects(command: &str, dir: &Path) -> Effects {
    let mut shell = Shell {
        dir: Some(without_dots(dir)),
        variables: HashMap::new(),
        effects: Effects::default(),
    };
    shell.script(command, Context::default());
    Effects {
        end_dir: shell.dir,
        ..shell.effects
    }
}

/// For a client that reports only where the shell stood afterwards. The start is the first likely
/// directory from which the command leads there.
pub fn effects_ending_in(command: &str, end_dir: &Path, likely_start: Option<&Path>) -> Effects {
    let mut tried = likely_start
        .into_iter()
        .chain(end_dir.ancestors().take(8))
        .map(|start| effects(command, start));
    let first = tried.next().unwrap_or_default();
    let arrives = |effects: &Effects| effects.end_dir.as_deref().is_none_or(|end| end == end_dir);
    if arrives(&first) {
        first
    } else {
        tried.find(arrives).unwrap_or(first)
    }
}

struct Shell {
    dir: Option<PathBuf>,
    variables: HashMap<String, Vec<Word>>,
    effects: Effects,
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    depth: usize,
    /// The output goes to a file, a variable or a filter, and so not before the agent.
    is_hidden: bool,
    /// The lines that a later stage of the pipe lets through.
    lines: Option<Lines>,
    here_document: Option<&'a str>,
}

impl Shell {
    fn script(&mut self, text: &str, context: Context) {
        let tree = (text.len() <= MAX_COMMAND_BYTES)
            .then(|| lang::parse(&tree_sitter_bash::LANGUAGE.into(), text));
        tree.flatten()
            .iter()
            .for_each(|tree| self.node(tree.root_node(), text, context));
    }

    fn node(&mut self, node: Node, text: &str, context: Context) {
        let context = Context {
            depth: context.depth + 1,
            ..context
        };
        match node.kind() {
            _ if context.depth > MAX_DEPTH => {}
            "command" => self.command(node, text, context),
            "redirected_statement" => self.redirected(node, text, context),
            "pipeline" => self.pipeline(&named_children(node), text, context),
            "subshell" => self.apart(|shell| shell.sequence(node, text, context)),
            "variable_assignment" => self.assign(node, "name", text),
            "for_statement" => {
                self.assign(node, "variable", text);
                node.child_by_field_name("body")
                    .into_iter()
                    .for_each(|body| self.node(body, text, context));
            }
            "function_definition"
            | "command_substitution"
            | "process_substitution"
            | "comment"
            | "test_command" => {}
            _ => self.sequence(node, text, context),
        }
    }

    /// The grammar hangs a redirect on a whole `a && b`, though it is only `b`'s.
    fn sequence(&mut self, node: Node, text: &str, context: Context) {
        let parts = named_children(node);
        let earlier = if node.kind() == "list" {
            Context {
                depth: context.depth,
                ..Context::default()
            }
        } else {
            context
        };
        let is_fallback = |part: Node| {
            part.prev_sibling()
                .is_some_and(|operator| operator.kind() == "||")
        };
        for (at, &part) in parts.iter().enumerate() {
            let context = if at + 1 == parts.len() {
                context
            } else {
                earlier
            };
            // What follows `||` seldom runs, so it must not move us.
            if is_fallback(part) {
                self.apart(|shell| shell.node(part, text, context))
            } else {
                self.node(part, text, context)
            }
        }
    }

    fn pipeline(&mut self, stages: &[Node], text: &str, context: Context) {
        for (at, &stage) in stages.iter().enumerate() {
            let is_filtered = stages[at + 1..]
                .iter()
                .take(MAX_DEPTH)
                .any(|&later| !programs::passes_text_on(&program_name(later, text)));
            let lines = stages
                .get(at + 1)
                .and_then(|&next| programs::lines_shown(&self.words_of(next, text)));
            let context = Context {
                is_hidden: context.is_hidden || is_filtered,
                lines,
                ..context
            };
            // The grammar also puts `cd a && b` before a pipe inside the pipeline.
            if matches!(stage.kind(), "list" | "redirected_statement") {
                self.node(stage, text, context)
            } else {
                self.apart(|shell| shell.node(stage, text, context))
            }
        }
    }

    fn redirected(&mut self, node: Node, text: &str, context: Context) {
        let mut redirects: Vec<Node> = named_children(node)
            .into_iter()
            .filter(|child| child.kind().ends_with("_redirect"))
            .collect();
        let here = redirects
            .iter()
            .copied()
            .find(|redirect| redirect.kind() == "heredoc_redirect");
        // Whatever follows `<<EOF` on its line is parsed as part of the here-document.
        let after_marker = here.map(named_children).unwrap_or_default();
        redirects.extend(
            after_marker
                .iter()
                .filter(|child| child.kind() == "file_redirect"),
        );
        let targets: Vec<(String, Node)> = redirects
            .iter()
            .filter_map(|&redirect| redirect_target(redirect, text))
            .collect();

        let body = after_marker
            .iter()
            .find(|child| child.kind() == "heredoc_body");
        let is_hidden =
            context.is_hidden || targets.iter().any(|(operator, _)| writes_output(operator));
        let inner = Context {
            is_hidden,
            here_document: body.map(|body| &text[body.byte_range()]),
            ..context
        };
        let statement = node.child_by_field_name("body");
        statement
            .into_iter()
            .for_each(|statement| self.node(statement, text, inner));
        let shows_input = !is_hidden
            && statement.is_some_and(|it| programs::passes_text_on(&program_name(it, text)));
        for (operator, target) in targets {
            let access = if writes_output(&operator) {
                Some(Access::Edit)
            } else {
                (operator == "<" && shows_input).then_some(Access::Read(None))
            };
            let files = self.expand(target, text);
            access
                .into_iter()
                .for_each(|access| self.touch(&files, access));
        }
        here.and_then(|here| here.child_by_field_name("right"))
            .into_iter()
            .for_each(|next| self.node(next, text, context));
    }

    fn words_of(&self, command: Node, text: &str) -> Vec<Word> {
        let arguments: Vec<Node> = command
            .children_by_field_name("argument", &mut command.walk())
            .collect();
        command
            .child_by_field_name("name")
            .into_iter()
            .chain(arguments)
            .flat_map(|part| self.expand(part, text))
            .collect()
    }

    fn command(&mut self, node: Node, text: &str, context: Context) {
        for deed in programs::deeds(&self.words_of(node, text), context.here_document) {
            match deed {
                ShellEffect::Shows(..) if context.is_hidden => {}
                ShellEffect::Shows(files, lines) => {
                    self.touch(&files, Access::Read(lines.or(context.lines)))
                }
                ShellEffect::Finds(query) => self.effects.finds.push(query),
                ShellEffect::Searches => self.effects.searches = true,
                ShellEffect::RunsTests => self.effects.runs_tests = true,
                ShellEffect::MayFail => drop(
                    self.effects
                        .touches_before_failure
                        .get_or_insert(self.effects.touches.len()),
                ),
                ShellEffect::Changes(files) => self.touch(&files, Access::Edit),
                ShellEffect::Enters(folder) => {
                    self.dir = folder.and_then(|folder| self.locate(&folder))
                }
                ShellEffect::Runs(script) => self.apart(|shell| {
                    shell.script(
                        &script,
                        Context {
                            here_document: None,
                            ..context
                        },
                    )
                }),
            }
        }
    }

    fn assign(&mut self, node: Node, name_field: &str, text: &str) {
        let values: Vec<Node> = node
            .children_by_field_name("value", &mut node.walk())
            .collect();
        let words = values
            .into_iter()
            .flat_map(|value| self.expand(value, text))
            .collect();
        self.variables.extend(
            node.child_by_field_name(name_field)
                .map(|name| (text[name.byte_range()].to_owned(), words)),
        );
    }

    /// Runs `work` as a subshell would: where it goes does not move us.
    fn apart(&mut self, work: impl FnOnce(&mut Shell)) {
        let dir = self.dir.clone();
        work(self);
        self.dir = dir;
    }

    fn expand(&self, node: Node, text: &str) -> Vec<Word> {
        words::expand(node, text, &self.variables)
    }

    fn locate(&self, word: &Word) -> Option<PathBuf> {
        let path = Path::new(word.known()?);
        Some(without_dots(&if path.is_absolute() {
            path.to_owned()
        } else {
            self.dir.as_ref()?.join(path)
        }))
    }

    fn touch(&mut self, files: &[Word], access: Access) {
        let matches = |word: &Word| match self.locate(word) {
            Some(pattern) if word.is_glob && !pattern.exists() => words::files_matching(&pattern),
            path => path.into_iter().collect(),
        };
        let paths: Vec<PathBuf> = files
            .iter()
            .take(MAX_FILES_PER_PROGRAM + 1)
            .flat_map(matches)
            .collect();
        if paths.len() <= MAX_FILES_PER_PROGRAM {
            self.effects
                .touches
                .extend(paths.into_iter().map(|path| Touch { path, access }));
        }
    }
}

/// Of the last command in `statement`.
fn program_name<'tree>(statement: Node<'tree>, text: &str) -> String {
    let inner = |node: &Node<'tree>| match node.kind() {
        "redirected_statement" => node.child_by_field_name("body"),
        "list" | "pipeline" => named_children(*node).pop(),
        _ => None,
    };
    let name = std::iter::successors(Some(statement), inner)
        .last()
        .and_then(|command| command.child_by_field_name("name"));
    name.map_or(String::new(), |name| text[name.byte_range()].to_owned())
}

/// The operator, with any descriptor, and what it leads to.
fn redirect_target<'tree>(redirect: Node<'tree>, text: &str) -> Option<(String, Node<'tree>)> {
    let target = redirect.child_by_field_name("destination")?;
    Some((
        text[redirect.start_byte()..target.start_byte()]
            .trim()
            .to_owned(),
        target,
    ))
}

fn writes_output(operator: &str) -> bool {
    matches!(operator, ">" | ">>" | ">|" | "1>" | "1>>" | "&>" | "&>>")
}

#[cfg(test)]
mod tests;
