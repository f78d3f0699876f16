//! The members of modules, packages and types: their own, those that other files add, and inherited
//! ones.

use super::{LinkQuestion, Links, Target, Targets, foreign, merged, or_foreign, owner_of};
use crate::index::{Field, FileId, keys};
use crate::lang::{Kind, Symbol};

impl Links<'_> {
    pub(super) fn members(&self, owners: &[Target], name: &str) -> Targets {
        merged(owners.iter().flat_map(|owner| self.member(owner, name)))
    }

    fn member(&self, owner: &Target, name: &str) -> Targets {
        let question = LinkQuestion::Member(owner.clone(), name.into());
        self.answer(question, || match owner {
            Target::Module(file) => self.module_member(*file, name),
            Target::Package(package, asker) => self.package_member(package, name, *asker),
            Target::Symbol(file, qualified) => self.symbol_member(*file, qualified, name),
            Target::Variable(..) => self.members(&self.held(owner), name),
            Target::BasesOf(file, qualified) => self.inherited(*file, qualified, name),
            Target::Many(_) => foreign(name),
            Target::Foreign(type_name) => or_foreign(self.attached(owner, type_name, name), name),
        })
    }

    fn package_member(&self, package: &str, name: &str, asker: FileId) -> Targets {
        let mut found = self.package_symbols(package, name, asker);
        if found.is_empty() {
            found.extend(self.subpackage(package, name, asker));
        }
        or_foreign(found, name)
    }

    fn module_member(&self, file: FileId, name: &str) -> Targets {
        let (private, public): (Targets, Targets) = self
            .declared(file, "", name)
            .into_iter()
            .partition(|target| self.is(target, |it| it.is_private));
        if !public.is_empty() {
            return public;
        }
        let re_exported = self.through_wildcards(file, "", name);
        if !re_exported.is_empty() {
            return re_exported;
        }
        if let Some(submodule) = self.submodule(file, name) {
            return vec![Target::Module(submodule)];
        }
        // `module.exports = shop` makes the members of `shop` the module's.
        if !self.has(file, |grammar| grammar.default_export == Some(name)) {
            let of_default = self.members(&self.default_export(file), name);
            if !of_default.is_empty() {
                return of_default;
            }
        }
        // It may have been put into what the module gives, under its own name.
        private
    }

    fn submodule(&self, file: FileId, name: &str) -> Option<FileId> {
        let resolver = self.resolver(file)?;
        let path = resolver.submodule(self.index.path(file), name)?;
        self.index.find(&path)
    }

    fn symbol_member(&self, file: FileId, qualified: &str, name: &str) -> Targets {
        let owner = Target::Symbol(file, qualified.into());
        let facts = self.facts(file);
        let mut found = self.declared(file, qualified, name);
        // Of what a function defines, only methods and what it returns can be reached from outside.
        if self.is_callable(&owner) && facts.variable(&Symbol::join(qualified, name)).is_none() {
            found.retain(|member| self.is(member, |it| it.kind == Kind::Method));
        }
        let is_open = self.has(file, |grammar| grammar.open_types);
        if is_open && (found.is_empty() || self.has(file, |grammar| grammar.overloads)) {
            found.extend(self.members_anywhere(&facts.full_name_of(qualified), name, file));
        }
        if !found.is_empty() {
            return merged(found);
        }
        let is_type = self.is(&owner, |it| !it.kind.is_value() && !it.kind.is_callable())
            || !facts.defines(qualified);
        if !is_type {
            return self.members(&self.held(&owner), name);
        }
        let attached = self.attached(&owner, Symbol::last_name(qualified), name);
        if !attached.is_empty() {
            return attached;
        }
        if is_open && let Some(inner) = self.subpackage(&facts.full_name_of(qualified), name, file)
        {
            return vec![inner];
        }
        self.inherited(file, qualified, name)
    }

    /// From the first base that has it. A library's base may have it, for all we know.
    fn inherited(&self, file: FileId, qualified: &str, name: &str) -> Targets {
        let mut unseen = Vec::new();
        for base in self.bases(file, qualified) {
            let found = self.member(&base, name);
            if !found.iter().all(Target::is_foreign) {
                return found;
            }
            unseen.extend(found);
        }
        merged(unseen)
    }

    /// Members that a file adds to a type defined elsewhere, as an `impl` block or an extension
    /// does.
    fn attached(&self, owner: &Target, owner_name: &str, name: &str) -> Targets {
        let key = keys::attached(owner_name, name);
        let mut found = Vec::new();
        for file in self.files_with(Field::Members, &key) {
            let facts = self.facts(file);
            let defined = facts.symbols.iter().map(|it| it.qualified.as_str());
            let imported = facts.imports.iter().filter_map(|it| it.binds.name());
            for member in defined.chain(imported) {
                if !Symbol::ends_with_name(member, &key) {
                    continue;
                }
                let type_name = &member[..member.len() - name.len() - 1];
                if self.means(file, type_name, owner) {
                    found.extend(self.declared(file, "", member));
                    break;
                }
            }
        }
        merged(found)
    }

    /// Whether the type that `file` calls `qualified` is `wanted`.
    fn means(&self, file: FileId, qualified: &str, wanted: &Target) -> bool {
        let meant = self.own_type(file, qualified);
        match wanted {
            Target::Symbol(home, name)
                if *home != file && self.has(file, |grammar| grammar.open_types) =>
            {
                let is_namesake = self.facts(file).full_name_of(qualified)
                    == self.facts(*home).full_name_of(name);
                meant.contains(wanted) || (is_namesake && self.are_of_one_family(file, *home))
            }
            Target::Foreign(_) => !meant.iter().any(|target| self.is_defined(target)),
            _ => meant.contains(wanted),
        }
    }

    /// The types that one extends or implements, as stated in any file.
    fn bases(&self, file: FileId, qualified: &str) -> Targets {
        self.answer(LinkQuestion::Bases(file, qualified.into()), || {
            self.find_bases(file, qualified)
        })
    }

    fn find_bases(&self, home: FileId, qualified: &str) -> Targets {
        let own = Target::Symbol(home, qualified.into());
        let name = Symbol::last_name(qualified);
        let others = self
            .files_with(Field::Members, &keys::given_bases(name))
            .filter(|&it| it != home);
        let mut found = Vec::new();
        for file in std::iter::once(home).chain(others) {
            for stated in &self.facts(file).bases {
                let is_its = if file == home {
                    stated.of == qualified
                } else {
                    Symbol::last_name(&stated.of) == name && self.means(file, &stated.of, &own)
                };
                if is_its {
                    let scope = owner_of(&stated.of).unwrap_or_default();
                    found.extend(or_foreign(self.evaluate(file, scope, &stated.base), ""));
                }
            }
        }
        found.retain(|base| *base != own);
        found
    }

    /// Its bases, their bases and so on.
    pub(super) fn ancestors(&self, of: &Target) -> Targets {
        let Target::Symbol(file, qualified) = of else {
            return Vec::new();
        };
        self.answer(LinkQuestion::Ancestors(of.clone()), || {
            let bases = self.bases(*file, qualified);
            let further = bases.iter().flat_map(|base| self.ancestors(base));
            merged(further.chain(bases.iter().cloned()))
        })
    }

    /// Whether a value of type `general` may in fact be of type `special`.
    pub(super) fn is_subtype(&self, special: &Target, general: &Target) -> bool {
        let Target::Symbol(file, _) = general else {
            return false;
        };
        if !self.has(*file, |grammar| grammar.structural_interfaces) {
            return self.ancestors(special).contains(general);
        }
        if !self.is(general, |it| it.kind == Kind::Interface)
            || !self.has_methods_of(special, general)
        {
            return false;
        }
        let embedded = self.ancestors(general);
        embedded.iter().all(|it| self.has_methods_of(special, it))
    }

    fn has_methods_of(&self, special: &Target, interface: &Target) -> bool {
        let Target::Symbol(file, qualified) = interface else {
            return true;
        };
        let facts = self.facts(*file);
        let mut methods = facts
            .symbols
            .iter()
            .filter(|symbol| symbol.owner() == Some(qualified));
        methods.all(|method| !self.member(special, method.name()).is_empty())
    }
}
