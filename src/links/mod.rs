//! Follows a name from one file to its definition in another, through imports, packages, members,
//! base types and the types of values. It works at query time from each file's own facts, so there
//! is no graph to keep.

mod budget;
mod callees;
mod callers;
mod file;
pub mod flow;
mod guesses;
mod importers;
mod imports;
mod members;
mod names;
mod occurrences;
mod overloads;
mod packages;
mod results;
pub mod routes;
mod uses;
mod values;
mod wildcards;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::index::{Field, FileId, Index};
use crate::lang::{Grammar, Kind, Reach, Resolver, Symbol, Vocabulary};
use crate::repo::FileText;
use budget::Budget;
pub use callers::{Basis, Caller, Callers};
pub use file::FileFacts;
pub use importers::Importers;
pub use imports::Imports;
pub use occurrences::{Sought, UseKind};

/// Bounds the recursion through chains of re-exports, base types and values.
const MAX_HOPS: usize = 64;

type SharedName = Rc<str>;
type Memo<K, V> = RefCell<HashMap<K, Rc<[V]>>>;

/// What a name or a value stands for. A type also stands for its values.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Target {
    Module(FileId),
    /// With the file that names it, which decides among duplicates.
    Package(SharedName, FileId),
    /// By qualified name. It may be a type that the file only adds members to.
    Symbol(FileId, SharedName),
    /// As an index into the file's variables.
    Variable(FileId, usize),
    BasesOf(FileId, SharedName),
    Many(Rc<[Target]>),
    /// Something from outside the repository, with its name if that is known.
    Foreign(SharedName),
}

/// One name can mean several things, such as a module and the function that it exports. None means
/// unknown.
type Targets = Vec<Target>;

/// One symbol of one file, by its index there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId {
    pub file: FileId,
    pub number: u32,
}

/// What is worked out once and remembered. Each new one is charged to the budget.
#[derive(Clone, PartialEq, Eq, Hash)]
enum LinkQuestion {
    Import(FileId, usize),
    Module(FileId, SharedName),
    Name(FileId, SharedName, SharedName),
    Wildcards(FileId, SharedName, SharedName),
    InPackage(SharedName, FileId),
    Member(Target, SharedName),
    Bases(FileId, SharedName),
    Ancestors(Target),
    OwnType(FileId, SharedName),
    Held(Target),
    Stated(Target),
    Results(Target),
}

pub struct Links<'a> {
    index: &'a Index,
    facts: RefCell<HashMap<FileId, Rc<FileFacts>>>,
    resolvers: RefCell<HashMap<&'static str, Rc<dyn Resolver + 'a>>>,
    answers: RefCell<HashMap<LinkQuestion, Targets>>,
    open_questions: RefCell<Vec<LinkQuestion>>,
    postings: Memo<(Field, CompactString), FileId>,
    route_table: OnceCell<routes::RouteTable>,
    texts: RefCell<HashMap<FileId, Rc<FileText>>>,
    pub budget: Budget,
}

impl Target {
    fn file(&self) -> Option<FileId> {
        match self {
            Target::Module(file) | Target::Symbol(file, _) | Target::Variable(file, _) => {
                Some(*file)
            }
            _ => None,
        }
    }

    fn is_foreign(&self) -> bool {
        matches!(self, Target::Foreign(_))
    }

    fn is_module(&self) -> bool {
        matches!(self, Target::Module(_))
    }

    fn is_variable(&self) -> bool {
        matches!(self, Target::Variable(..))
    }
}

fn foreign(name: &str) -> Targets {
    vec![Target::Foreign(name.into())]
}

fn or_foreign(found: Targets, name: &str) -> Targets {
    if found.is_empty() {
        foreign(name)
    } else {
        found
    }
}

/// A qualified name without its last part.
fn owner_of(qualified: &str) -> Option<&str> {
    qualified.rsplit_once('.').map(|(owner, _)| owner)
}

/// Each once, and nothing foreign beside something of our own.
fn merged(all: impl IntoIterator<Item = Target>) -> Targets {
    let mut distinct = Vec::new();
    for target in all {
        if !distinct.contains(&target) {
            distinct.push(target);
        }
    }
    if !distinct.iter().all(Target::is_foreign) {
        distinct.retain(|target| !target.is_foreign());
    }
    distinct
}

impl<'a> Links<'a> {
    pub fn new(index: &'a Index) -> Links<'a> {
        Links {
            index,
            facts: RefCell::default(),
            resolvers: RefCell::default(),
            answers: RefCell::default(),
            open_questions: RefCell::default(),
            postings: RefCell::default(),
            route_table: OnceCell::new(),
            texts: RefCell::default(),
            budget: Budget::default(),
        }
    }

    pub fn index(&self) -> &'a Index {
        self.index
    }

    /// The first call for a file is charged to the budget, so one that is not needed can change
    /// where a limited search stops.
    pub fn facts(&self, file: FileId) -> Rc<FileFacts> {
        let mut opened = self.facts.borrow_mut();
        let facts = opened.entry(file).or_insert_with(|| {
            self.budget.note_file(self.index.size(file));
            Rc::new(FileFacts::new(self.index, file))
        });
        facts.clone()
    }

    /// As the index gives them. File after file asks for the same few keys.
    fn files_with(&self, field: Field, key: &str) -> impl Iterator<Item = FileId> + use<> {
        let mut postings = self.postings.borrow_mut();
        let files = postings
            .entry((field, key.into()))
            .or_insert_with(|| self.index.files_with(field, key).collect())
            .clone();
        (0..files.len()).map(move |at| files[at])
    }

    /// Whether any definition that `target` stands for passes the test.
    fn is(&self, target: &Target, test: impl Fn(&Symbol) -> bool) -> bool {
        let Target::Symbol(file, name) = target else {
            return false;
        };
        let facts = self.facts(*file);
        facts.defining(name).any(|(_, symbol)| test(symbol))
    }

    /// Whether it has a definition, as a type that its file only adds members to has not.
    fn is_defined(&self, target: &Target) -> bool {
        self.is(target, |_| true)
    }

    fn is_callable(&self, target: &Target) -> bool {
        self.is(target, |it| it.kind.is_callable())
    }

    fn symbol_is(&self, id: SymbolId, test: impl Fn(&Symbol) -> bool) -> bool {
        test(self.facts(id.file).symbol(id.number))
    }

    fn constructor_names(&self, file: FileId) -> &'static [&'static str] {
        self.grammar(file)
            .map_or(&[], |grammar| grammar.constructor_names)
    }

    pub fn is_constructor(&self, file: FileId, symbol: &Symbol) -> bool {
        symbol.kind == Kind::Constructor
            || (symbol.kind == Kind::Method
                && self.constructor_names(file).contains(&symbol.name()))
    }

    /// Whether its owner has a base that the repository does not define.
    pub fn inherits_from_a_library(&self, file: FileId, member: &Symbol) -> bool {
        let owners = member
            .owner()
            .map_or(Vec::new(), |it| self.own_type(file, it));
        owners
            .iter()
            .any(|it| self.ancestors(it).iter().any(Target::is_foreign))
    }

    fn reach(&self, file: FileId) -> Reach {
        self.grammar(file)
            .map_or(Reach::Nothing, |grammar| grammar.reach)
    }

    fn grammar(&self, file: FileId) -> Option<&'static Grammar> {
        self.index.language(file)?.grammar()
    }

    fn vocabulary(&self, file: FileId) -> &'static Vocabulary {
        Vocabulary::of(self.grammar(file))
    }

    /// Whether the file's language has this trait.
    fn has(&self, file: FileId, test: impl Fn(&Grammar) -> bool) -> bool {
        self.grammar(file).is_some_and(test)
    }

    fn are_of_one_family(&self, a: FileId, b: FileId) -> bool {
        self.grammar(a)
            .zip(self.grammar(b))
            .is_some_and(|(a, b)| a.family == b.family)
    }

    fn resolver(&self, file: FileId) -> Option<Rc<dyn Resolver + 'a>> {
        let grammar = self.grammar(file)?;
        let mut resolvers = self.resolvers.borrow_mut();
        let resolver = resolvers
            .entry(grammar.family)
            .or_insert_with(|| (grammar.new_resolver)(self.index).into());
        Some(resolver.clone())
    }

    /// Works an answer out once. A question that leads back to itself has no answer along that way.
    fn answer(&self, question: LinkQuestion, work: impl FnOnce() -> Targets) -> Targets {
        if let Some(known) = self.answers.borrow().get(&question) {
            return known.clone();
        }
        if self.open_questions.borrow().contains(&question)
            || self.open_questions.borrow().len() == MAX_HOPS
        {
            return Vec::new();
        }
        self.budget.note_question();
        self.open_questions.borrow_mut().push(question);
        let found = work();
        if let Some(question) = self.open_questions.borrow_mut().pop() {
            self.answers.borrow_mut().insert(question, found.clone());
        }
        found
    }
}

#[cfg(test)]
mod tests;
