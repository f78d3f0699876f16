//! What a plain name means at a place in a file: the scopes around it, then the file, then whatever
//! the language lets it reach.

use std::collections::VecDeque;

use super::{Links, Question, Target, Targets, foreign, merged};
use crate::index::{Field, FileId, keys};
use crate::lang::{Binds, Kind, Meaning, Reach, Symbol, is_type_parameter};

/// A dotted name, then each shorter one that it starts with.
pub(super) fn outwards(dotted: &str) -> impl Iterator<Item = &str> {
    let shorter = dotted.rmatch_indices('.').map(|(at, _)| &dotted[..at]);
    std::iter::once(dotted)
        .chain(shorter)
        .filter(|name| !name.is_empty())
}

impl Links<'_> {
    /// `scope` is the qualified name of the symbol in which `name` stands.
    pub(super) fn name_in_scope(&self, file: FileId, scope: &str, name: &str) -> Targets {
        self.answer(Question::Name(file, scope.into(), name.into()), || {
            let mut inner = outwards(scope)
                .map(|outer| self.name_directly_in(file, outer, outer == scope, name));
            inner
                .find(|found| !found.is_empty())
                .unwrap_or_else(|| self.name_in_file(file, name))
        })
    }

    fn name_directly_in(
        &self,
        file: FileId,
        scope: &str,
        is_innermost: bool,
        name: &str,
    ) -> Targets {
        let facts = self.facts(file);
        let kind = facts.defining(scope).next().map(|(_, symbol)| symbol.kind);
        let has_members = kind.is_none_or(|kind| kind.is_type() || kind == Kind::Module);
        let mut found = Vec::new();
        if self.has(file, |grammar| {
            grammar.scopes_are_local || (grammar.owners_open_no_scope && kind.is_none())
        }) {
            found = self.declared(file, scope, name);
        } else if has_members && self.has(file, |grammar| grammar.implicit_self) {
            found = self.members(&self.own_type(file, scope), name);
            found.retain(|target| {
                !target.is_foreign() && !self.is(target, |it| it.kind == Kind::Constructor)
            });
        } else if is_innermost || !has_members || matches!(kind, Some(Kind::Module | Kind::Service))
        {
            found = self.declared(file, scope, name);
            // In a class body, a method defined above is a plain name.
            found.retain(|target| {
                kind == Some(Kind::Class) || !self.is(target, |it| it.kind == Kind::Method)
            });
            found.retain(|target| {
                kind == Some(Kind::Class) || !matches!(target, Target::Variable(..))
            });
        }
        if found.is_empty() {
            self.through_wildcards(file, scope, name)
        } else {
            found
        }
    }

    fn name_in_file(&self, file: FileId, name: &str) -> Targets {
        let reach = self
            .grammar(file)
            .map_or(Reach::Nothing, |grammar| grammar.reach);
        let mut found = self.declared(file, "", name);
        found.retain(|target| {
            !self.is(target, |it| it.kind == Kind::Method && it.owner().is_none())
        });
        let overloads = self.has(file, |grammar| grammar.overloads);
        let is_settled = |target: &Target| {
            !self.is(target, |it| {
                !it.has_body || (overloads && it.arity.is_some()) || it.kind.is_type()
            })
        };
        if !reach.has_packages() || found.iter().any(is_settled) || self.imports_name(file, name) {
            if found.is_empty() {
                found = self.through_wildcards(file, "", name);
            }
            return if found.is_empty() && reach == Reach::Modules {
                self.module(file, name)
            } else {
                found
            };
        }
        // A prototype, an overload or a part of a type here does not rule out more of them
        // elsewhere.
        let packages = self.packages_in_scope(file, reach);
        let in_packages = packages
            .iter()
            .map(|package| self.package_symbols(package, name, file))
            .find(|it| !it.is_empty());
        let is_private = found
            .iter()
            .any(|target| self.is(target, |it| it.is_private));
        found.extend(in_packages.filter(|_| !is_private).into_iter().flatten());
        let further: [&dyn Fn() -> Targets; 4] = [
            &|| self.through_wildcards(file, "", name),
            &|| self.imported_everywhere(file, name),
            &|| self.package_symbols("", name, file),
            &|| {
                packages
                    .iter()
                    .chain([&String::new()])
                    .find_map(|it| self.subpackage(it, name, file))
                    .into_iter()
                    .collect()
            },
        ];
        let mut tries =
            std::iter::once(merged(found)).chain(further.into_iter().map(|look| look()));
        tries.find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn packages_in_scope(&self, file: FileId, reach: Reach) -> Vec<String> {
        let facts = self.facts(file);
        let depth = if reach == Reach::OuterPackages {
            usize::MAX
        } else {
            1
        };
        let mut packages: Vec<String> = facts
            .packages
            .iter()
            .rev()
            .flat_map(|package| outwards(package).take(depth))
            .map(str::to_owned)
            .collect();
        if packages.is_empty() {
            packages.push(String::new());
        }
        packages
    }

    fn imports_name(&self, file: FileId, name: &str) -> bool {
        self.facts(file)
            .imports
            .iter()
            .any(|import| import.binds.name() == Some(name))
    }

    /// What the file itself defines or imports under `name`, directly in `scope`.
    pub(super) fn declared(&self, file: FileId, scope: &str, name: &str) -> Targets {
        let (facts, qualified) = (self.facts(file), Symbol::join(scope, name));
        let imports = facts
            .imports
            .iter()
            .enumerate()
            .filter(|(_, it)| it.binds.name() == Some(name) && it.scope == scope);
        let mut found = merged(imports.flat_map(|(number, _)| self.imported(file, number)));
        // A value that holds an import, as in `const a = require("a")`, stands for what it holds.
        let is_own = |symbol: &Symbol| {
            (found.is_empty() || !symbol.kind.is_value()) && !symbol.kind.is_outline()
        };
        let (is_value, is_defined) =
            facts
                .defining(&qualified)
                .fold((false, false), |(is_value, is_defined), (_, it)| {
                    (is_value || it.kind.is_value(), is_defined || is_own(it))
                });
        if found.is_empty() && !is_value {
            found.extend(
                facts
                    .variable(&qualified)
                    .map(|number| Target::Variable(file, number)),
            );
        }
        if is_defined {
            found.push(Target::Symbol(file, qualified.into()));
        }
        merged(found)
    }

    /// What a module stands for when it is called or imported whole.
    pub(super) fn default_export(&self, module: FileId) -> Targets {
        match self
            .grammar(module)
            .and_then(|grammar| grammar.default_export)
        {
            Some(name) => self.declared(module, "", name),
            None => Vec::new(),
        }
    }

    /// Searches the nearest wildcards first, and each file once, since they often form cycles.
    pub(super) fn through_wildcards(&self, file: FileId, scope: &str, name: &str) -> Targets {
        let wildcards = |file: FileId, scope: &str| -> Targets {
            let facts = self.facts(file);
            let all = facts
                .imports
                .iter()
                .enumerate()
                .filter(|(_, it)| it.binds == Binds::Everything && it.scope == scope);
            all.flat_map(|(number, _)| self.imported(file, number))
                .collect()
        };
        if !self
            .facts(file)
            .imports
            .iter()
            .any(|it| it.binds == Binds::Everything && it.scope == scope)
        {
            return Vec::new();
        }
        self.answer(Question::Wildcards(file, scope.into(), name.into()), || {
            let is_anywhere = |field| self.index.unordered_postings(field, name).next().is_some();
            if !is_anywhere(Field::Symbols) && !is_anywhere(Field::Imports) {
                return Vec::new();
            }
            let mut seen = wildcards(file, scope);
            let mut pending: VecDeque<(usize, Target)> =
                seen.iter().cloned().map(|source| (0, source)).collect();
            let (mut found, mut found_at) = (Vec::new(), usize::MAX);
            while let Some((distance, source)) = pending
                .pop_front()
                .filter(|(distance, _)| *distance <= found_at)
            {
                let members = || {
                    self.members(std::slice::from_ref(&source), name)
                        .into_iter()
                        .filter(|it| !it.is_foreign())
                };
                let mut further = Vec::new();
                match &source {
                    Target::Module(module) => {
                        found.extend(self.declared(*module, "", name));
                        further = wildcards(*module, "");
                    }
                    Target::Package(package, _) => {
                        found.extend(self.package_symbols(package, name, file))
                    }
                    Target::Symbol(home, module)
                        if self.has(*home, |grammar| grammar.macros_pass_on_imports) =>
                    {
                        found.extend(members());
                        let facts = self.facts(*home);
                        let macros = facts
                            .symbols
                            .iter()
                            .filter(|it| it.kind.is_callable() && it.owner() == Some(module));
                        further = merged(macros.flat_map(|it| wildcards(*home, &it.qualified)));
                    }
                    _ => found.extend(members()),
                }
                further.retain(|it| !seen.contains(it));
                seen.extend(further.iter().cloned());
                pending.extend(further.into_iter().map(|source| (distance + 1, source)));
                if !found.is_empty() {
                    found_at = distance;
                }
            }
            merged(found)
        })
    }

    /// Through C#'s `global using`, which holds for the project that its file is in.
    fn imported_everywhere(&self, file: FileId, name: &str) -> Targets {
        let holders = self.files_with(Field::Members, keys::EVERYWHERE).collect();
        let mut holders = self.nearest(holders, file, |&holder| Some(holder));
        holders.retain(|&holder| self.are_of_one_family(holder, file));
        let sources = holders.into_iter().flat_map(|holder| {
            let facts = self.facts(holder);
            let numbers = (0..facts.imports.len())
                .filter(|&number| facts.imports[number].binds == Binds::Everywhere);
            numbers
                .flat_map(|number| self.imported(holder, number))
                .collect::<Targets>()
        });
        self.members(&sources.collect::<Targets>(), name)
            .into_iter()
            .filter(|it| !it.is_foreign())
            .collect()
    }

    /// What `self` means in the type of this qualified name, which may be defined in another file.
    pub(super) fn own_type(&self, file: FileId, qualified: &str) -> Targets {
        let here = vec![Target::Symbol(file, qualified.into())];
        if self.facts(file).defines(qualified) {
            return here;
        }
        let elsewhere = self.answer(Question::OwnType(file, qualified.into()), || {
            let (scope, name) = qualified.rsplit_once('.').unwrap_or(("", qualified));
            let mut found = self.name_in_scope(file, scope, name);
            found.retain(|target| {
                self.is(target, |it| !it.kind.is_callable()) || matches!(target, Target::Module(_))
            });
            found
        });
        if elsewhere.is_empty() {
            here
        } else {
            elsewhere
        }
    }

    /// A name that means nothing here is a library's if it looks like a type or a package.
    pub(super) fn name_or_foreign(&self, file: FileId, scope: &str, name: &str) -> Targets {
        let found = self.name_in_scope(file, scope, name);
        if !found.is_empty() {
            return found;
        }
        let is_a_type = name.starts_with(char::is_uppercase) && !is_type_parameter(name);
        if is_a_type || self.vocabulary(file).has(name, Meaning::Global) {
            foreign(name)
        } else {
            found
        }
    }
}
