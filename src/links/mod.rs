//! Follows a name from one file to its definition in another, through imports, packages, members,
//! base types and the types of values. It works at query time from each file's own facts, so there
//! is no graph to keep.

mod budget;
mod callees;
mod callers;
mod file;
pub mod flow;
mod importers;
mod imports;
mod members;
mod names;
mod packages;
mod values;

use std::cell::RefCell;
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::index::{Field, FileId, Index};
use crate::lang::{Grammar, Resolver, Symbol, Vocabulary};
use budget::Budget;
pub use callers::{Basis, Caller, Callers};
pub use file::FileFacts;
pub use importers::Importers;
pub use imports::Imports;

/// Bounds the recursion through chains of re-exports, base types and values.
const MAX_HOPS: usize = 64;

type Name = Rc<str>;
type Memo<Question, Item> = RefCell<HashMap<Question, Rc<[Item]>>>;

/// What a name or a value stands for. A type also stands for its values.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Target {
    Module(FileId),
    /// With the file that names it, which decides among duplicates.
    Package(Name, FileId),
    /// By qualified name. It may be a type that the file only adds members to.
    Symbol(FileId, Name),
    /// As an index into the file's variables.
    Variable(FileId, usize),
    BasesOf(FileId, Name),
    Many(Rc<[Target]>),
    /// Something from outside the repository, with its name if that is known.
    Foreign(Name),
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

#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Import(FileId, usize),
    Module(FileId, Name),
    Name(FileId, Name, Name),
    Wildcards(FileId, Name, Name),
    InPackage(Name, FileId),
    Member(Target, Name),
    Bases(FileId, Name),
    Ancestors(Target),
    OwnType(FileId, Name),
    Held(Target),
    Stated(Target),
    Results(Target),
}

pub struct Links<'a> {
    index: &'a Index,
    facts: RefCell<HashMap<FileId, Rc<FileFacts>>>,
    resolvers: RefCell<HashMap<&'static str, Rc<dyn Resolver + 'a>>>,
    answers: RefCell<HashMap<Question, Targets>>,
    open_questions: RefCell<Vec<Question>>,
    holders: Memo<(Field, CompactString), FileId>,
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
}

fn foreign(name: &str) -> Targets {
    vec![Target::Foreign(name.into())]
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
        let (facts, resolvers, answers, open_questions, holders, budget) = Default::default();
        Links {
            index,
            facts,
            resolvers,
            answers,
            open_questions,
            holders,
            budget,
        }
    }

    pub fn facts(&self, file: FileId) -> Rc<FileFacts> {
        let open = || {
            self.budget.note_file(self.index.size(file));
            Rc::new(FileFacts::new(self.index, file))
        };
        self.facts
            .borrow_mut()
            .entry(file)
            .or_insert_with(open)
            .clone()
    }

    /// As the index gives them. File after file asks for the same few keys.
    fn files_with(&self, field: Field, key: &str) -> impl Iterator<Item = FileId> + use<> {
        let look_up = || self.index.files_with(field, key).collect();
        let files = self
            .holders
            .borrow_mut()
            .entry((field, key.into()))
            .or_insert_with(look_up)
            .clone();
        (0..files.len()).map(move |at| files[at])
    }

    /// Whether any definition that `target` stands for passes the test.
    fn is(&self, target: &Target, test: impl Fn(&Symbol) -> bool) -> bool {
        matches!(target, Target::Symbol(file, name) if self.facts(*file).defining(name).any(|(_, it)| test(it)))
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
        Some(
            resolvers
                .entry(grammar.family)
                .or_insert_with(|| (grammar.new_resolver)(self.index).into())
                .clone(),
        )
    }

    /// Works an answer out once. A question that leads back to itself has no answer along that way.
    fn answer(&self, question: Question, work: impl FnOnce() -> Targets) -> Targets {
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
        let asked = self.open_questions.borrow_mut().pop();
        self.answers
            .borrow_mut()
            .extend(asked.map(|question| (question, found.clone())));
        found
    }
}

#[cfg(test)]
mod tests;
