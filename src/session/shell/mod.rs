//! Works out from the text of a shell command which files it showed to the agent and which it
//! changed. It follows what can be known without running anything: `cd`, variables, loops, pipes
//! and redirects.

mod attempt;
mod dialect;
mod effect;
mod powershell;
mod programs;
mod scripts;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::digest::digest;
use super::event::{Access, Lines, Touch};
#[cfg(fuzzing)]
pub use super::patch::patched_files;
use crate::lang::{self, named_children};
use crate::repo::{native_path, without_dots};
pub use attempt::Attempt;
pub use dialect::Dialect;
use effect::{MAX_FILES_PER_PROGRAM, ShellEffect};
use words::ShellWord;

const MAX_COMMAND_BYTES: usize = 256 << 10;
const MAX_NAMED: usize = 200;
const MAX_ATTEMPTS: usize = 16;
const MAX_DEPTH: usize = 100;

#[derive(Debug, Default, PartialEq)]
pub struct Effects {
    /// With absolute paths, which may not exist.
    pub touches: Vec<Touch>,
    /// How many of those came before the first program that is likely to be the one that failed, if
    /// any did.
    pub touches_before_failure: Option<usize>,
    /// Where the shell stands afterwards; `None` if that cannot be known.
    pub end_dir: Option<PathBuf>,
    /// What programs of unknown effect were given. Most are no files, or were only read.
    pub named: Vec<PathBuf>,
    /// Some of the files of a program that had too many to count as read or edited.
    pub swept: Vec<PathBuf>,
    pub runs_unknown: bool,
    /// It fetches what the checkout lacks.
    pub completes_checkout: bool,
    pub runs_git: bool,
    pub runs_tests: bool,
    /// The programs that were run for what they do, in order.
    pub attempts: Vec<Attempt>,
    /// Another program runs after one of those, and may hide its exit code.
    pub hides_status: bool,
    pub shows_notes: bool,
    pub reviews: bool,
    pub searches: bool,
    /// What searches were given.
    pub searched: Vec<PathBuf>,
    /// What other searches looked for.
    pub patterns: Vec<String>,
    /// The arguments of each `coldstart find`.
    pub finds: Vec<String>,
}

/// The effects of a command that starts in `dir`.
pub fn effects(command: &str, dir: &Path) -> Effects {
    let mut shell = Shell {
        dir: Some(without_dots(dir)),
        variables: HashMap::new(),
        setup: BTreeSet::new(),
        effects: Effects::default(),
    };
    shell.script(command, StatementContext::default());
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
    if first.may_end_in(end_dir) {
        return first;
    }
    tried
        .find(|effects| effects.may_end_in(end_dir))
        .unwrap_or(first)
}

impl Effects {
    fn may_end_in(&self, dir: &Path) -> bool {
        self.end_dir.as_deref().is_none_or(|end| end == dir)
    }
}

struct Shell {
    dir: Option<PathBuf>,
    variables: HashMap<String, Vec<ShellWord>>,
    /// Digests of what the command has set and run so far.
    setup: BTreeSet<u64>,
    effects: Effects,
}

/// What the syntax around a statement means for it.
#[derive(Clone, Copy, Default)]
struct StatementContext<'a> {
    depth: usize,
    /// The output goes to a file, a variable or a filter, and so not before the agent.
    is_hidden: bool,
    /// The lines that a later stage of the pipe lets through.
    lines: Option<Lines>,
    here_document: Option<&'a str>,
    is_in_background: bool,
}

impl Shell {
    fn script(&mut self, text: &str, context: StatementContext) {
        if text.len() > MAX_COMMAND_BYTES {
            return;
        }
        if let Some(tree) = lang::parse(&tree_sitter_bash::LANGUAGE.into(), text) {
            self.node(tree.root_node(), text, context);
        }
    }

    fn node(&mut self, node: Node, text: &str, context: StatementContext) {
        let context = StatementContext {
            depth: context.depth + 1,
            ..context
        };
        match node.kind() {
            _ if context.depth > MAX_DEPTH => {}
            "command" => self.command(node, text, context),
            "redirected_statement" => self.redirected(node, text, context),
            "pipeline" => self.pipeline(&named_children(node), text, context),
            "subshell" => self.apart(|shell| shell.sequence(node, text, context)),
            "variable_assignment" => {
                self.setup.insert(digest(&text[node.byte_range()]));
                self.assign(node, "name", text);
            }
            "for_statement" => {
                self.assign(node, "variable", text);
                if let Some(body) = node.child_by_field_name("body") {
                    self.node(body, text, context);
                }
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
    fn sequence(&mut self, node: Node, text: &str, context: StatementContext) {
        let parts = named_children(node);
        let earlier = if node.kind() == "list" {
            StatementContext {
                depth: context.depth,
                is_in_background: context.is_in_background,
                ..StatementContext::default()
            }
        } else {
            context
        };
        for (at, &part) in parts.iter().enumerate() {
            let mut context = if at + 1 == parts.len() {
                context
            } else {
                earlier
            };
            context.is_in_background |= part.next_sibling().is_some_and(|it| it.kind() == "&");
            let is_fallback = part
                .prev_sibling()
                .is_some_and(|operator| operator.kind() == "||");
            // What follows `||` seldom runs, so it must not move us.
            if is_fallback {
                self.apart(|shell| shell.node(part, text, context))
            } else {
                self.node(part, text, context)
            }
        }
    }

    fn pipeline(&mut self, stages: &[Node], text: &str, context: StatementContext) {
        for (at, &stage) in stages.iter().enumerate() {
            let is_filtered = stages[at + 1..]
                .iter()
                .take(MAX_DEPTH)
                .any(|&later| !programs::passes_text_on(program_name(later, text)));
            let lines = stages
                .get(at + 1)
                .and_then(|&next| programs::lines_shown(&self.words_of(next, text)));
            let context = StatementContext {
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

    fn redirected(&mut self, node: Node, text: &str, context: StatementContext) {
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
        let redirects: Vec<FileRedirect> = redirects
            .into_iter()
            .filter_map(|redirect| FileRedirect::of(redirect, text))
            .collect();

        let body = after_marker
            .iter()
            .find(|child| child.kind() == "heredoc_body");
        let is_hidden = context.is_hidden || redirects.iter().any(FileRedirect::writes_output);
        let inner = StatementContext {
            is_hidden,
            here_document: body.map(|body| &text[body.byte_range()]),
            ..context
        };
        let statement = node.child_by_field_name("body");
        if let Some(statement) = statement {
            self.node(statement, text, inner);
        }
        let shows_input = !is_hidden
            && statement.is_some_and(|it| programs::passes_text_on(program_name(it, text)));
        for redirect in redirects {
            if redirect.writes_output() {
                self.touch(&self.expand(redirect.target, text), Access::Edit);
            } else if redirect.operator == "<" && shows_input {
                self.touch(&self.expand(redirect.target, text), Access::Read(None));
            }
        }
        if let Some(next) = here.and_then(|here| here.child_by_field_name("right")) {
            self.node(next, text, context);
        }
    }

    fn words_of(&self, command: Node, text: &str) -> Vec<ShellWord> {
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

    fn command(&mut self, node: Node, text: &str, context: StatementContext) {
        let words = self.words_of(node, text);
        let effects = programs::effects_of(&words, context.here_document);
        self.note_attempt(node, text, &words, &effects, context);
        for effect in effects {
            match effect {
                ShellEffect::RunsTests if context.is_in_background => {}
                ShellEffect::ShowsNotes => self.effects.shows_notes = true,
                ShellEffect::Shows(..) if context.is_hidden => {}
                ShellEffect::Shows(files, lines) => {
                    self.touch(&files, Access::Read(lines.or(context.lines)))
                }
                ShellEffect::Finds(query) => self.effects.finds.push(query),
                ShellEffect::Seeks(pattern) => self.effects.patterns.push(pattern),
                ShellEffect::Searches(words) => {
                    self.effects.searches = true;
                    let room = MAX_NAMED.saturating_sub(self.effects.searched.len());
                    self.effects.searched.extend(self.locate_some(&words, room));
                }
                ShellEffect::RunsTests => self.effects.runs_tests = true,
                ShellEffect::Reviews => self.effects.reviews = true,
                ShellEffect::CompletesCheckout => self.effects.completes_checkout = true,
                ShellEffect::RunsGit => self.effects.runs_git = true,
                ShellEffect::Unknown(words) => {
                    self.effects.runs_unknown = true;
                    let room = MAX_NAMED.saturating_sub(self.effects.named.len());
                    self.effects.named.extend(self.locate_some(&words, room));
                }
                ShellEffect::MayFail => {
                    let so_far = self.effects.touches.len();
                    self.effects.touches_before_failure.get_or_insert(so_far);
                }
                ShellEffect::Changes(files) => self.touch(&files, Access::Edit),
                ShellEffect::Enters(folder) => {
                    self.dir = folder.and_then(|folder| self.locate(&folder))
                }
                ShellEffect::Runs(script) => {
                    let inner = StatementContext {
                        here_document: None,
                        ..context
                    };
                    self.apart(|shell| shell.script(&script, inner));
                }
            }
        }
    }

    fn note_attempt(
        &mut self,
        command: Node,
        text: &str,
        words: &[ShellWord],
        effects: &[ShellEffect],
        context: StatementContext,
    ) {
        let is_test = effects
            .iter()
            .any(|it| matches!(it, ShellEffect::RunsTests));
        let is_unknown = effects
            .iter()
            .any(|it| matches!(it, ShellEffect::Unknown(_)));
        let own_words = programs::without_wrappers(words);
        let mut setup = self.setup.clone();
        let parts = named_children(command).into_iter();
        let variables = parts.filter(|it| it.kind() == "variable_assignment");
        setup.extend(variables.map(|it| digest(&text[it.byte_range()])));
        let of_wrappers = words[..words.len() - own_words.len()].iter();
        setup.extend(
            of_wrappers
                .filter(|it| it.text.contains('='))
                .map(|it| digest(&it.text)),
        );
        setup.insert(digest(&self.dir));
        let attempt = Attempt::of(own_words, is_test, &setup).filter(|_| is_test || is_unknown);
        if attempt.is_some() || attempt::is_setter(own_words) {
            self.setup.insert(digest(&text[command.byte_range()]));
        }
        let has_tried = !self.effects.attempts.is_empty() || self.effects.runs_unknown;
        self.effects.hides_status |= has_tried;
        if !context.is_in_background && self.effects.attempts.len() < MAX_ATTEMPTS {
            self.effects.attempts.extend(attempt);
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
        if let Some(name) = node.child_by_field_name(name_field) {
            self.variables
                .insert(text[name.byte_range()].to_owned(), words);
        }
    }

    /// Runs `work` as a subshell would: where it goes does not move us.
    fn apart(&mut self, work: impl FnOnce(&mut Shell)) {
        let dir = self.dir.clone();
        work(self);
        self.dir = dir;
    }

    fn expand(&self, node: Node, text: &str) -> Vec<ShellWord> {
        words::expand(node, text, &self.variables)
    }

    fn locate(&self, word: &ShellWord) -> Option<PathBuf> {
        let path = native_path(word.known()?);
        if path.is_absolute() {
            return Some(without_dots(&path));
        }
        Some(without_dots(&self.dir.as_ref()?.join(path)))
    }

    fn locate_some(&self, words: &[ShellWord], max: usize) -> Vec<PathBuf> {
        words
            .iter()
            .take(max)
            .filter_map(|word| self.locate(word))
            .collect()
    }

    fn paths_of(&self, word: &ShellWord) -> Vec<PathBuf> {
        match self.locate(word) {
            Some(pattern) if word.is_glob && !pattern.exists() => words::files_matching(&pattern),
            Some(path) => vec![path],
            None => Vec::new(),
        }
    }

    fn touch(&mut self, files: &[ShellWord], access: Access) {
        let paths: Vec<PathBuf> = files
            .iter()
            .take(MAX_FILES_PER_PROGRAM + 1)
            .flat_map(|word| self.paths_of(word))
            .collect();
        if paths.len() <= MAX_FILES_PER_PROGRAM {
            self.effects
                .touches
                .extend(paths.into_iter().map(|path| Touch { path, access }));
        } else if self.effects.swept.len() < MAX_NAMED {
            self.effects
                .swept
                .extend(paths.into_iter().take(MAX_FILES_PER_PROGRAM));
        }
    }
}

/// Of the last command in `statement`.
fn program_name<'a>(statement: Node, text: &'a str) -> &'a str {
    let mut command = statement;
    while let Some(inner) = last_statement_in(command) {
        command = inner;
    }
    let name = command.child_by_field_name("name");
    name.map_or("", |name| &text[name.byte_range()])
}

fn last_statement_in(statement: Node) -> Option<Node> {
    match statement.kind() {
        "redirected_statement" => statement.child_by_field_name("body"),
        "list" | "pipeline" => named_children(statement).pop(),
        _ => None,
    }
}

struct FileRedirect<'a> {
    /// With any descriptor.
    operator: &'a str,
    target: Node<'a>,
}

impl<'a> FileRedirect<'a> {
    fn of(redirect: Node<'a>, text: &'a str) -> Option<FileRedirect<'a>> {
        let target = redirect.child_by_field_name("destination")?;
        let operator = text[redirect.start_byte()..target.start_byte()].trim();
        Some(FileRedirect { operator, target })
    }

    fn writes_output(&self) -> bool {
        matches!(
            self.operator,
            ">" | ">>" | ">|" | "1>" | "1>>" | "&>" | "&>>"
        )
    }
}

#[cfg(test)]
mod tests;
