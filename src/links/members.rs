//! The members of modules, packages and types: their own, those that other files add, and inherited
//! ones.

use super::{Links, Question, Target, Targets, foreign, merged};
use crate::index::{Field, FileId, keys};
use crate::lang::{Kind, Symbol};

impl Links<'_> {
    pub(super) fn members(&self, owners: &[Target], name: &str) -> Targets {
        merged(owners.iter().flat_map(|owner| self.member(owner, name)))
    }

    fn member(&self, owner: &Target, name: &str) -> Targets {
        self.answer(Question::Member(owner.clone(), name.into()), || {
            let or_foreign = |found: Targets| {
                if found.is_empty() {
                    foreign(name)
                } else {
                    found
                }
            };
            match owner {
                Target::Module(file) => self.module_member(*file, name),
                Target::Package(package, asker) => {
                    let found = self.package_symbols(package, name, *asker);
                    or_foreign(if found.is_empty() {
                        self.subpackage(package, name, *asker).into_iter().collect()
                    } else {
                        found
                    })
                }
                Target::Symbol(file, qualified) => self.symbol_member(*file, qualified, name),
                Target::Variable(..) => self.members(&self.held(owner), name),
                Target::BasesOf(file, qualified) => self.inherited(*file, qualified, name),
                Target::Many(_) => foreign(name),
                Target::Foreign(type_name) => or_foreign(self.attached(owner, type_name, name)),
            }
        })
    }

    fn module_member(&self, file: FileId, name: &str) -> Targets {
        let submodule = || {
            let path = self
                .resolver(file)?
                .submodule(self.index.path(file), name)?;
            self.index.find(&path).map(Target::Module)
        };
        // `module.exports = shop` makes the members of `shop` the module's.
        let is_default = self.has(file, |grammar| grammar.default_export == Some(name));
        let of_default = || {
            if is_default {
                Vec::new()
            } else {
                self.members(&self.default_export(file), name)
            }
        };
        let (private, public): (Targets, Targets) = self
            .declared(file, "", name)
            .into_iter()
            .partition(|target| self.is(target, |it| it.is_private));
        let tries: [&dyn Fn() -> Targets; 5] = [
            &|| public.clone(),
            &|| self.through_wildcards(file, "", name),
            &|| submodule().into_iter().collect(),
            &of_default,
            // It may have been put into what the module gives, under its own name.
            &|| private.clone(),
        ];
        tries
            .into_iter()
            .map(|look| look())
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    fn symbol_member(&self, file: FileId, qualified: &str, name: &str) -> Targets {
        let (owner, facts) = (Target::Symbol(file, qualified.into()), self.facts(file));
        let mut found = self.declared(file, qualified, name);
        // Of what a function defines, only methods and what it returns can be reached from outside.
        if self.is(&owner, |it| it.kind.is_callable())
            && facts.variable(&Symbol::join(qualified, name)).is_none()
        {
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
        let tries: [&dyn Fn() -> Targets; 3] = [
            &|| self.attached(&owner, Symbol::last_name(qualified), name),
            &|| {
                is_open
                    .then(|| self.subpackage(&facts.full_name_of(qualified), name, file))
                    .flatten()
                    .into_iter()
                    .collect()
            },
            &|| self.inherited(file, qualified, name),
        ];
        tries
            .into_iter()
            .map(|look| look())
            .find(|found| !found.is_empty())
            .unwrap_or_default()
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
        let in_file = |file: FileId| {
            let facts = self.facts(file);
            let defined = facts.symbols.iter().map(|symbol| symbol.qualified.as_str());
            let names = defined.chain(
                facts
                    .imports
                    .iter()
                    .filter_map(|import| import.binds.name()),
            );
            let mut fitting = names.filter(|qualified| Symbol::ends_with_name(qualified, &key));
            let member = fitting
                .find(|member| self.means(file, &member[..member.len() - name.len() - 1], owner))?;
            Some(self.declared(file, "", member))
        };
        merged(
            self.files_with(Field::Members, &key)
                .filter_map(in_file)
                .flatten(),
        )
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
            Target::Foreign(_) => !meant.iter().any(|target| self.is(target, |_| true)),
            _ => meant.contains(wanted),
        }
    }

    /// The types that one extends or implements, as stated in any file.
    pub(super) fn bases(&self, file: FileId, qualified: &str) -> Targets {
        self.answer(Question::Bases(file, qualified.into()), || {
            let (own, name) = (
                Target::Symbol(file, qualified.into()),
                Symbol::last_name(qualified),
            );
            let others = self
                .files_with(Field::Members, &keys::given_bases(name))
                .filter(|&it| it != file);
            let mut found = Vec::new();
            for holder in std::iter::once(file).chain(others) {
                for stated in &self.facts(holder).bases {
                    let is_its = (holder == file && stated.of == qualified)
                        || (holder != file
                            && Symbol::last_name(&stated.of) == name
                            && self.means(holder, &stated.of, &own));
                    if is_its {
                        let scope = stated.of.rsplit_once('.').map_or("", |(scope, _)| scope);
                        let named = self.evaluate(holder, scope, &stated.base);
                        found.extend(if named.is_empty() { foreign("") } else { named });
                    }
                }
            }
            found.retain(|base| *base != own);
            found
        })
    }

    /// Its bases, their bases and so on.
    pub(super) fn ancestors(&self, of: &Target) -> Targets {
        let Target::Symbol(file, qualified) = of else {
            return Vec::new();
        };
        self.answer(Question::Ancestors(of.clone()), || {
            let bases = self.bases(*file, qualified);
            merged(
                bases
                    .iter()
                    .flat_map(|base| self.ancestors(base))
                    .chain(bases.iter().cloned()),
            )
        })
    }

    /// Whether a value of type `general` may in fact be of type `special`.
    pub(super) fn is_subtype(&self, special: &Target, general: &Target) -> bool {
        let Target::Symbol(file, qualified) = general else {
            return false;
        };
        if !self.has(*file, |grammar| grammar.structural_interfaces) {
            return self.ancestors(special).contains(general);
        }
        let has_methods_of = |interface: &Target| {
            let Target::Symbol(file, qualified) = interface else {
                return true;
            };
            let facts = self.facts(*file);
            let mut methods = facts
                .symbols
                .iter()
                .filter(|symbol| symbol.owner() == Some(qualified));
            methods.all(|method| !self.member(special, method.name()).is_empty())
        };
        self.facts(*file)
            .defining(qualified)
            .any(|(_, it)| it.kind == Kind::Interface)
            && has_methods_of(general)
            && self.ancestors(general).iter().all(has_methods_of)
    }
}
