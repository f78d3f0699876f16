//! Follows a name from one file to its definition in another, through imports, re-exports, members
//! and base types. It works at query time from each file's own facts, so there is no graph to keep.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::{Field, FileId, Index};
use crate::lang::{Binds, Call, Facts, Import, Kind, Language, Receiver, Resolver, Symbol};

/// Bounds the recursion through chains of re-exports and base types.
const MAX_HOPS: usize = 48;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Target {
    Module(FileId),
    /// By qualified name.
    Symbol(FileId, String),
}

/// One name can mean several things, such as a module and the function that it exports.
type Targets = Vec<Target>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Import(FileId, usize),
    Wildcards(FileId, String),
    Inherited(Target, String),
}

pub struct Links<'a> {
    pub(super) index: &'a Index,
    facts: RefCell<HashMap<FileId, Rc<Facts>>>,
    resolvers: RefCell<HashMap<&'static str, Rc<dyn Resolver + 'a>>>,
    answers: RefCell<HashMap<Question, Targets>>,
    open_questions: RefCell<Vec<Question>>,
}

impl Target {
    pub fn file(&self) -> FileId {
        match self {
            Target::Module(file) | Target::Symbol(file, _) => *file,
        }
    }
}

impl<'a> Links<'a> {
    pub fn new(index: &'a Index) -> Links<'a> {
        let (facts, resolvers, answers, open_questions) = Default::default();
        Links { index, facts, resolvers, answers, open_questions }
    }

    pub fn facts(&self, file: FileId) -> Rc<Facts> {
        self.facts.borrow_mut().entry(file).or_insert_with(|| Rc::new(self.index.facts(file))).clone()
    }

    /// What a call in `file` is known to reach.
    pub(super) fn callees(&self, file: FileId, call: &Call) -> Targets {
        let facts = self.facts(file);
        let scope = call.within.map_or("", |index| &facts.symbols[index as usize].qualified);
        let found = match &call.receiver {
            Receiver::Scope => self.path_in_scope(file, scope, &call.name),
            Receiver::Path(path) => self.members(&self.path_in_scope(file, scope, path), &call.name),
            Receiver::BasesOf(owner) => self.members(&self.bases(file, owner), &call.name),
            Receiver::Unknown => Vec::new(),
        };
        let callable = |target| match target {
            Target::Module(module) => self.top_level(module, "default"),
            symbol => vec![symbol],
        };
        found.into_iter().flat_map(callable).collect()
    }

    /// What a dotted path means inside the symbol `scope`.
    pub(super) fn path_in_scope(&self, file: FileId, scope: &str, path: &str) -> Targets {
        // `import a.b` binds the whole of `a.b`, so the longest bound prefix counts.
        let splits = std::iter::once(path.len()).chain(path.rmatch_indices('.').map(|(at, _)| at));
        let mut starts = splits.map(|at| (self.name_in_scope(file, scope, &path[..at]), &path[at..]));
        let Some((start, rest)) = starts.find(|(start, _)| !start.is_empty()) else { return Vec::new() };
        rest.split('.').skip(1).fold(start, |owners, name| self.members(&owners, name))
    }

    fn name_in_scope(&self, file: FileId, scope: &str, name: &str) -> Targets {
        let facts = self.facts(file);
        let enclosing = std::iter::once(scope).chain(scope.rmatch_indices('.').map(|(at, _)| &scope[..at]));
        for outer in enclosing.filter(|outer| !outer.is_empty()) {
            let is_nested = |symbol: &&Symbol| {
                symbol.kind != Kind::Method && symbol.owner() == Some(outer) && symbol.name() == name
            };
            if let Some(symbol) = facts.symbols.iter().find(is_nested) {
                return vec![Target::Symbol(file, symbol.qualified.clone())];
            }
        }
        let found = self.top_level(file, name);
        if found.is_empty() && self.shares_scope_with_modules(file) { self.module(file, name) } else { found }
    }

    fn top_level(&self, file: FileId, name: &str) -> Targets {
        let facts = self.facts(file);
        let imports = || facts.imports.iter().enumerate();
        let mut found: Targets = imports()
            .filter(|(_, import)| matches!(&import.binds, Binds::Name(bound) if bound == name))
            .flat_map(|(number, _)| self.imported(file, number))
            .collect();
        // A value that holds an import, as in `const a = require("a")`, stands for what it holds.
        let is_own = |symbol: &Symbol| symbol.qualified == name && (found.is_empty() || !symbol.kind.is_value());
        if facts.symbols.iter().any(is_own) {
            found.push(Target::Symbol(file, name.to_owned()));
        }
        if !found.is_empty() || facts.imports.iter().any(|import| import.binds == Binds::Name(name.to_owned())) {
            return found;
        }
        self.answer(Question::Wildcards(file, name.to_owned()), || {
            let wildcards = imports().filter(|(_, import)| import.binds == Binds::Everything);
            wildcards.flat_map(|(number, _)| self.members(&self.imported(file, number), name)).collect()
        })
    }

    /// What the import of this number brings in.
    pub(super) fn imported(&self, file: FileId, number: usize) -> Targets {
        self.answer(Question::Import(file, number), || {
            let import = &self.facts(file).imports[number];
            import.members.iter().fold(self.import_start(file, import), |owners, name| self.members(&owners, name))
        })
    }

    pub(super) fn import_start(&self, file: FileId, import: &Import) -> Targets {
        match import.module.as_str() {
            "" => vec![Target::Module(file)],
            name if self.shares_scope_with_modules(file) => self.name_in_scope(file, "", name),
            name => self.module(file, name),
        }
    }

    pub(super) fn members(&self, owners: &[Target], name: &str) -> Targets {
        let mut found = Vec::new();
        for member in owners.iter().flat_map(|owner| self.member(owner, name)) {
            if !found.contains(&member) {
                found.push(member);
            }
        }
        found
    }

    fn member(&self, owner: &Target, name: &str) -> Targets {
        match owner {
            Target::Module(file) => {
                let found = self.top_level(*file, name);
                let submodule = || self.resolver(*file)?.submodule(self.index.path(*file), name);
                if found.is_empty() { self.as_modules(submodule()) } else { found }
            }
            Target::Symbol(file, qualified) => {
                let facts = self.facts(*file);
                match facts.symbols.iter().find(|it| it.owner() == Some(qualified) && it.name() == name) {
                    Some(symbol) => vec![Target::Symbol(*file, symbol.qualified.clone())],
                    None => self.answer(Question::Inherited(owner.clone(), name.to_owned()), || {
                        let inherited = self
                            .bases(*file, qualified)
                            .iter()
                            .map(|base| self.member(base, name))
                            .find(|it| !it.is_empty());
                        inherited.unwrap_or_else(|| self.attached_elsewhere(owner, qualified, name))
                    }),
                }
            }
        }
    }

    /// Members that another file adds to a type, as an `impl` block does.
    fn attached_elsewhere(&self, owner: &Target, qualified: &str, name: &str) -> Targets {
        let owner_name = Symbol::last_name(qualified);
        let member = format!("{owner_name}.{name}");
        (self.index.files_with(Field::Symbols, &member))
            .filter(|&file| self.top_level(file, owner_name).contains(owner))
            .map(|file| Target::Symbol(file, member.clone()))
            .collect()
    }

    fn bases(&self, file: FileId, qualified: &str) -> Targets {
        let facts = self.facts(file);
        let own = Target::Symbol(file, qualified.to_owned());
        (facts.symbols.iter().filter(|symbol| symbol.qualified == qualified))
            .flat_map(|symbol| {
                symbol.bases.iter().flat_map(|base| self.path_in_scope(file, symbol.owner().unwrap_or_default(), base))
            })
            .filter(|base| *base != own)
            .collect()
    }

    fn module(&self, importer: FileId, name: &str) -> Targets {
        self.as_modules(self.resolver(importer).and_then(|resolver| resolver.module(self.index.path(importer), name)))
    }

    fn as_modules(&self, path: Option<crate::repo::RepoPath>) -> Targets {
        path.and_then(|path| self.index.find(&path)).map(Target::Module).into_iter().collect()
    }

    fn shares_scope_with_modules(&self, file: FileId) -> bool {
        self.resolver(file).is_some_and(|resolver| resolver.shares_scope_with_modules())
    }

    fn resolver(&self, file: FileId) -> Option<Rc<dyn Resolver + 'a>> {
        let language = Language::of(self.index.path(file))?;
        let mut resolvers = self.resolvers.borrow_mut();
        Some(resolvers.entry(language.family).or_insert_with(|| (language.new_resolver)(self.index).into()).clone())
    }

    /// Works an answer out once. A question that leads back to itself has no answer along that way.
    fn answer(&self, question: Question, work: impl FnOnce() -> Targets) -> Targets {
        if let Some(known) = self.answers.borrow().get(&question) {
            return known.clone();
        }
        if self.open_questions.borrow().contains(&question) || self.open_questions.borrow().len() == MAX_HOPS {
            return Vec::new();
        }
        self.open_questions.borrow_mut().push(question.clone());
        let found = work();
        self.open_questions.borrow_mut().pop();
        self.answers.borrow_mut().insert(question, found.clone());
        found
    }
}
