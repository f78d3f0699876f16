//! What a plain name means at a place in a file: the scopes around it, then the file, then whatever
//! the language lets it reach.

use super::{LinkQuestion, Links, Target, Targets, foreign, merged};
use crate::index::FileId;
use crate::lang::{Kind, Meaning, Reach, Symbol, is_type_parameter};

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
        self.answer(LinkQuestion::Name(file, scope.into(), name.into()), || {
            for outer in outwards(scope) {
                let mut found = self.name_directly_in(file, outer, outer == scope, name);
                if found.is_empty() {
                    found = self.through_wildcards(file, outer, name);
                }
                if !found.is_empty() {
                    return found;
                }
            }
            self.name_in_file(file, name)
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
        let is_plain_scope = self.has(file, |grammar| {
            grammar.scopes_are_local || (grammar.owners_open_no_scope && kind.is_none())
        });
        if is_plain_scope {
            return self.declared(file, scope, name);
        }
        let has_members = kind.is_none_or(|kind| kind.is_type() || kind == Kind::Module);
        if has_members && self.has(file, |grammar| grammar.implicit_self) {
            let mut found = self.members(&self.own_type(file, scope), name);
            found.retain(|target| {
                !target.is_foreign() && !self.is(target, |it| it.kind == Kind::Constructor)
            });
            return found;
        }
        let is_visible =
            is_innermost || !has_members || matches!(kind, Some(Kind::Module | Kind::Service));
        if !is_visible {
            return Vec::new();
        }
        let mut found = self.declared(file, scope, name);
        // Only in a class body is a method defined above a plain name.
        if kind != Some(Kind::Class) {
            found.retain(|target| {
                !target.is_variable() && !self.is(target, |it| it.kind == Kind::Method)
            });
        }
        found
    }

    fn name_in_file(&self, file: FileId, name: &str) -> Targets {
        let reach = self.reach(file);
        let mut found = self.declared(file, "", name);
        found.retain(|target| {
            !self.is(target, |it| it.kind == Kind::Method && it.owner().is_none())
        });
        let may_be_in_packages = reach.has_packages()
            && found.iter().all(|it| self.may_continue_elsewhere(file, it))
            && !self.imports_name(file, name);
        if may_be_in_packages {
            return self.name_in_packages(file, name, found);
        }
        if found.is_empty() {
            found = self.through_wildcards(file, "", name);
        }
        if found.is_empty() && reach == Reach::Modules {
            found = self.module(file, name);
        }
        found
    }

    /// A prototype, an overload or a part of a type in `file` does not rule out more of them.
    fn may_continue_elsewhere(&self, file: FileId, target: &Target) -> bool {
        let overloads = self.has(file, |grammar| grammar.overloads);
        self.is(target, |it| {
            !it.has_body || (overloads && it.arity.is_some()) || it.kind.is_type()
        })
    }

    /// `found` is what the file itself declares under the name.
    fn name_in_packages(&self, file: FileId, name: &str, mut found: Targets) -> Targets {
        let packages = self.packages_in_scope(file);
        let in_packages = packages
            .iter()
            .map(|package| self.package_symbols(package, name, file))
            .find(|it| !it.is_empty())
            .unwrap_or_default();
        let is_private = found.iter().any(|own| self.is(own, |it| it.is_private));
        if !is_private {
            found.extend(in_packages);
        }
        found = merged(found);
        if found.is_empty() {
            found = self.through_wildcards(file, "", name);
        }
        if found.is_empty() {
            found = self.imported_everywhere(file, name);
        }
        if found.is_empty() {
            found = self.package_symbols("", name, file);
        }
        if found.is_empty() {
            let mut parents = packages.iter().map(String::as_str).chain([""]);
            found.extend(parents.find_map(|parent| self.subpackage(parent, name, file)));
        }
        found
    }

    fn packages_in_scope(&self, file: FileId) -> Vec<String> {
        let depth = match self.reach(file) {
            Reach::OuterPackages => usize::MAX,
            _ => 1,
        };
        let mut packages = Vec::new();
        for package in self.facts(file).packages.iter().rev() {
            packages.extend(outwards(package).take(depth).map(str::to_owned));
        }
        if packages.is_empty() {
            packages.push(String::new());
        }
        packages
    }

    pub(super) fn imports_name(&self, file: FileId, name: &str) -> bool {
        let facts = self.facts(file);
        facts.imports.iter().any(|it| it.binds.name() == Some(name))
    }

    /// What the file itself defines or imports under `name`, directly in `scope`.
    pub(super) fn declared(&self, file: FileId, scope: &str, name: &str) -> Targets {
        let facts = self.facts(file);
        let qualified = Symbol::join(scope, name);
        let imports = facts
            .imports
            .iter()
            .enumerate()
            .filter(|(_, it)| it.binds.name() == Some(name) && it.scope == scope);
        let mut found = merged(imports.flat_map(|(number, _)| self.imported(file, number)));
        let is_imported = !found.is_empty();
        let mut is_value = false;
        let mut is_defined = false;
        for (_, symbol) in facts.defining(&qualified) {
            // A value that holds an import, as in `const a = require("a")`, stands for what it
            // holds.
            let holds_the_import = is_imported && symbol.kind.is_value();
            is_value |= symbol.kind.is_value();
            is_defined |= !holds_the_import && !symbol.kind.is_outline();
        }
        if !is_imported
            && !is_value
            && let Some(number) = facts.variable(&qualified)
        {
            found.push(Target::Variable(file, number));
        }
        if is_defined {
            found.push(Target::Symbol(file, qualified.into()));
        }
        merged(found)
    }

    /// What a module stands for when it is called or imported whole.
    pub(super) fn default_export(&self, module: FileId) -> Targets {
        match self.grammar(module).and_then(|it| it.default_export) {
            Some(name) => self.declared(module, "", name),
            None => Vec::new(),
        }
    }

    /// What `self` means in the type of this qualified name, which may be defined in another file.
    pub(super) fn own_type(&self, file: FileId, qualified: &str) -> Targets {
        let here = vec![Target::Symbol(file, qualified.into())];
        if self.facts(file).defines(qualified) {
            return here;
        }
        let elsewhere = self.answer(LinkQuestion::OwnType(file, qualified.into()), || {
            let (scope, name) = qualified.rsplit_once('.').unwrap_or(("", qualified));
            let mut found = self.name_in_scope(file, scope, name);
            found.retain(|target| {
                self.is(target, |it| !it.kind.is_callable()) || target.is_module()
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
