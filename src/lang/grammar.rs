//! Everything that the engine and the index need to know about a language with a tree-sitter
//! grammar. They ask for a trait by its field here, and never which language it is.

use tree_sitter::Node;

use super::engine::{Gives, Syntax, Tokens};
use super::vocabulary::NO_WORDS;
use super::web::{NO_ROUTING, Routing};
use super::{Facts, Files, Import, Resolver, Symbol, TokenRules, Vocabulary};
use crate::repo::RepoPath;

#[derive(Clone, Copy)]
pub struct Grammar {
    /// Languages of one family import and call each other.
    pub family: &'static str,
    pub(super) parser: fn() -> tree_sitter::Language,
    pub(super) queries: &'static [&'static str],
    pub(super) is_too_tangled: fn(&str) -> bool,
    /// Blanks out what the grammar cannot read, leaving every byte in its place. Stored fingerprints
    /// depend on it, so what is to be blanked out besides belongs in `mask_for_facts`.
    pub(super) mask: fn(&str) -> Option<String>,
    pub(super) mask_for_facts: fn(&str) -> Option<String>,
    /// Another name under which a stored stamp may have one of the file's symbols.
    pub(super) stamped_name: fn(&Symbol, &[Symbol], &str) -> Option<String>,
    /// Turns a node captured as `@import` into what it brings into scope.
    pub(super) read_import: fn(Node, &str) -> Vec<Import>,
    /// Adds what follows from the file's path, or from text outside the grammar.
    pub(super) finish: fn(&RepoPath, &str, &mut Facts),
    pub new_resolver: for<'a> fn(&'a dyn Files) -> Box<dyn Resolver + 'a>,
    pub(super) token_rules: TokenRules,
    /// How the comments start that some tool obeys, after their marks.
    pub(super) directives: &'static [&'static str],
    /// A framework reads `@Name(..)` in a documentation comment.
    pub(super) annotates_in_comments: bool,
    /// How the statements start that set a mode for the whole file.
    pub(super) preambles: &'static [&'static str],
    /// The first words of the statements in a type's body that act on all its members.
    pub(super) mixins: &'static [&'static str],
    /// The word for a constant's place in its group, which one without a value repeats.
    pub(super) counter: Option<&'static str>,

    pub vocabulary: &'static Vocabulary,
    pub routing: &'static Routing,
    /// What a helper function gives, by its name and arguments, where no meaning in the vocabulary
    /// says it.
    pub(super) read_helper_call: fn(&Syntax, &str, Tokens) -> Option<Gives>,
    /// What a constructor is called where it does not repeat the name of its type.
    pub constructor_names: &'static [&'static str],
    /// The method that runs when an object is called.
    pub call_method: Option<&'static str>,
    /// The names under which a framework or a generator makes a member available too.
    pub other_names: fn(&str) -> Vec<String>,
    /// How a tag starts that may stand for a definition of this name.
    pub tag_name: fn(&str) -> Option<String>,
    /// The name of the member that a module stands for.
    pub default_export: Option<&'static str>,
    /// The stems of the files that stand for their folder.
    pub(super) entry_points: &'static [&'static str],
    /// The module in which a file keeps its own tests.
    pub test_module: Option<&'static str>,
    /// What encloses the documentation at the start of a function's body.
    pub docstring_quotes: Option<&'static str>,

    /// The marks between a value and its member.
    pub(super) separators: &'static [&'static str],
    /// Node kinds that are one name, although the grammar gives them parts.
    pub(super) whole_tokens: &'static [&'static str],
    /// How a method refers to its own object or type.
    pub(super) self_words: &'static [&'static str],
    /// How it refers to the type it extends.
    pub(super) super_word: Option<&'static str>,
    /// The name of a closure's parameter when none is written, and the closure's node kind.
    pub(super) implicit_parameter: Option<(&'static str, &'static str)>,
    /// The node kind of a tag's attribute, whose value is passed to the tag.
    pub(super) attribute_kind: Option<&'static str>,
    /// The node kind of `[receiver method]`.
    pub(super) message_kind: Option<&'static str>,
    /// Node kinds that end a definition's header, although they are not called a body or a block.
    pub(super) body_kinds: &'static [&'static str],
    /// Marks before the name of a variable or a field that are no part of it.
    pub(super) sigils: &'static [char],
    /// Calling a capitalised name looks the same whether it is a type or a function.
    pub(super) capitalises_functions: bool,
    /// `self::a` and `name::a` start from a module, never from a value.
    pub(super) paths_start_at_modules: bool,
    /// `value.(Type)` is of that type.
    pub(super) has_type_assertions: bool,
    /// A collection is written after its type, as in `[]Item{a, b}`.
    pub(super) types_lead_collections: bool,
    /// `value..member()` gives the value that it starts from.
    pub(super) has_cascades: bool,
    /// A string literal is not of the string type, so it picks no overload.
    pub(super) strings_are_pointers: bool,

    pub reach: Reach,
    /// Any file can add members to a type of its package.
    pub open_types: bool,
    /// Naming what another file defines counts as importing that file.
    pub imports_by_naming: bool,
    /// A plain name can be a member of the enclosing type.
    pub implicit_self: bool,
    /// Functions of one name differ by their parameters.
    pub overloads: bool,
    pub(super) labels_arguments: bool,
    /// A function may be declared without its body.
    pub(super) declares_apart: bool,
    /// `name()` calls the local variable of that name, if there is one.
    pub(super) calls_variables: bool,
    /// A function's plain name is a value, which can be passed and stored.
    pub(super) names_functions: bool,
    /// A closure can implement an interface of one method.
    pub(super) has_functional_interfaces: bool,
    pub(super) calls_without_brackets: bool,
    /// A second package clause continues the first.
    pub(super) chains_packages: bool,
    /// A type implements each interface whose methods it has.
    pub structural_interfaces: bool,
    /// A scope holds only what this file declares in it, not what others add under its name.
    pub scopes_are_local: bool,
    /// The body of `class A::B` does not see the members of `A`.
    pub owners_open_no_scope: bool,
    /// Importing a module also brings in what its macros import.
    pub macros_pass_on_imports: bool,
    /// A name in a framework's string means a registered service, never a class.
    pub injects_only_services: bool,
    /// An extension function is imported by its own name.
    pub imports_extensions: bool,
    /// Any file can be imported without its name, as `super` or `crate`.
    pub imports_by_position: bool,
}

/// What a file can name without importing it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    Nothing,
    /// Whatever happens to be loaded when it runs, which allows only a guess.
    Loaded,
    /// Modules, by name.
    Modules,
    /// What its own package holds, and other packages by their full names.
    Package,
    /// The same, and what the packages around its own hold.
    OuterPackages,
}

impl Reach {
    pub fn has_packages(self) -> bool {
        matches!(self, Reach::Package | Reach::OuterPackages)
    }
}

/// For languages whose imports name declared packages, which the index finds itself.
struct NoFiles;

impl Resolver for NoFiles {
    fn module(&self, _importer: &RepoPath, _name: &str) -> Option<super::Module> {
        None
    }
}

impl Grammar {
    /// What most languages have, for each to override.
    pub(super) const fn new(
        family: &'static str,
        parser: fn() -> tree_sitter::Language,
        queries: &'static [&'static str],
    ) -> Grammar {
        Grammar {
            family,
            parser,
            queries,
            is_too_tangled: |_| false,
            mask: |_| None,
            mask_for_facts: |_| None,
            stamped_name: |_, _, _| None,
            read_import: |_, _| Vec::new(),
            finish: |_, _, _| {},
            new_resolver: |_| Box::new(NoFiles),
            token_rules: TokenRules::literals(&[]),
            directives: &[],
            annotates_in_comments: false,
            preambles: &[],
            mixins: &[],
            counter: None,
            vocabulary: &NO_WORDS,
            routing: &NO_ROUTING,
            read_helper_call: |_, _, _| None,
            constructor_names: &[],
            call_method: None,
            other_names: |_| Vec::new(),
            tag_name: |_| None,
            default_export: None,
            entry_points: &[],
            test_module: None,
            docstring_quotes: None,
            separators: &[".", "?."],
            whole_tokens: &[],
            self_words: &["this"],
            super_word: Some("super"),
            implicit_parameter: None,
            attribute_kind: None,
            message_kind: None,
            body_kinds: &[],
            sigils: &[],
            capitalises_functions: false,
            paths_start_at_modules: false,
            has_type_assertions: false,
            types_lead_collections: false,
            has_cascades: false,
            strings_are_pointers: false,
            reach: Reach::Nothing,
            open_types: false,
            imports_by_naming: false,
            implicit_self: false,
            overloads: false,
            labels_arguments: false,
            declares_apart: false,
            calls_variables: true,
            names_functions: true,
            has_functional_interfaces: false,
            calls_without_brackets: false,
            chains_packages: false,
            structural_interfaces: false,
            scopes_are_local: false,
            owners_open_no_scope: false,
            macros_pass_on_imports: false,
            injects_only_services: false,
            imports_extensions: false,
            imports_by_position: false,
        }
    }

    /// The same for a language of classes in packages, as Java and its relatives are.
    pub(super) const fn with_classes(
        family: &'static str,
        parser: fn() -> tree_sitter::Language,
        queries: &'static [&'static str],
    ) -> Grammar {
        Grammar {
            reach: Reach::Package,
            imports_by_naming: true,
            implicit_self: true,
            overloads: true,
            declares_apart: true,
            ..Grammar::new(family, parser, queries)
        }
    }
}

/// `text` with the given byte ranges turned into blanks. Line breaks stay.
pub(super) fn blanked(
    text: &str,
    ranges: impl IntoIterator<Item = std::ops::Range<usize>>,
) -> Option<String> {
    let mut ranges = ranges.into_iter().peekable();
    ranges.peek()?;
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        for byte in &mut bytes[range] {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
    }
    String::from_utf8(bytes).ok()
}
