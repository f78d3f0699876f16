//! Names that no import spells out, because it takes everything from a module, a package or a type.

use std::collections::VecDeque;

use super::{LinkQuestion, Links, Target, Targets, merged};
use crate::index::{Field, FileId, keys};
use crate::lang::{Binds, Import};

impl Links<'_> {
    pub(super) fn through_wildcards(&self, file: FileId, scope: &str, name: &str) -> Targets {
        let facts = self.facts(file);
        if !facts.imports.iter().any(|it| is_wildcard_in(it, scope)) {
            return Vec::new();
        }
        self.answer(
            LinkQuestion::Wildcards(file, scope.into(), name.into()),
            || self.search_wildcards(file, scope, name),
        )
    }

    /// Searches the nearest wildcards first, and each file once, since they often form cycles.
    fn search_wildcards(&self, file: FileId, scope: &str, name: &str) -> Targets {
        if !self.is_indexed(Field::Symbols, name) && !self.is_indexed(Field::Imports, name) {
            return Vec::new();
        }
        let mut seen = self.wildcard_sources(file, scope);
        let mut pending: VecDeque<(usize, Target)> =
            seen.iter().map(|source| (0, source.clone())).collect();
        let mut found = Vec::new();
        let mut found_at = usize::MAX;
        while let Some((distance, source)) = pending.pop_front() {
            if distance > found_at {
                break;
            }
            found.extend(self.name_in_source(&source, name, file));
            let mut further = self.sources_passed_on_by(&source);
            further.retain(|it| !seen.contains(it));
            for source in further {
                seen.push(source.clone());
                pending.push_back((distance + 1, source));
            }
            if !found.is_empty() {
                found_at = distance;
            }
        }
        merged(found)
    }

    fn is_indexed(&self, field: Field, name: &str) -> bool {
        self.index.unordered_postings(field, name).next().is_some()
    }

    /// What the wildcards directly in `scope` take everything from.
    fn wildcard_sources(&self, file: FileId, scope: &str) -> Targets {
        let mut sources = Vec::new();
        for (number, import) in self.facts(file).imports.iter().enumerate() {
            if is_wildcard_in(import, scope) {
                sources.extend(self.imported(file, number));
            }
        }
        sources
    }

    fn name_in_source(&self, source: &Target, name: &str, asker: FileId) -> Targets {
        match source {
            Target::Module(module) => self.declared(*module, "", name),
            Target::Package(package, _) => self.package_symbols(package, name, asker),
            _ => self.members_in_repository(std::slice::from_ref(source), name),
        }
    }

    /// The wildcards of a source that also hold for those who take everything from it.
    fn sources_passed_on_by(&self, source: &Target) -> Targets {
        match source {
            Target::Module(module) => self.wildcard_sources(*module, ""),
            Target::Symbol(home, module)
                if self.has(*home, |grammar| grammar.macros_pass_on_imports) =>
            {
                let facts = self.facts(*home);
                let macros = facts
                    .symbols
                    .iter()
                    .filter(|it| it.kind.is_callable() && it.owner() == Some(module));
                merged(macros.flat_map(|it| self.wildcard_sources(*home, &it.qualified)))
            }
            _ => Vec::new(),
        }
    }

    /// Through C#'s `global using`, which holds for the project that its file is in.
    pub(super) fn imported_everywhere(&self, file: FileId, name: &str) -> Targets {
        let importers = self.files_with(Field::Members, keys::EVERYWHERE).collect();
        let mut sources = Vec::new();
        for importer in self.nearest(importers, file, |&it| Some(it)) {
            if !self.are_of_one_family(importer, file) {
                continue;
            }
            for (number, import) in self.facts(importer).imports.iter().enumerate() {
                if import.binds == Binds::Everywhere {
                    sources.extend(self.imported(importer, number));
                }
            }
        }
        self.members_in_repository(&sources, name)
    }

    fn members_in_repository(&self, owners: &[Target], name: &str) -> Targets {
        let mut found = self.members(owners, name);
        found.retain(|it| !it.is_foreign());
        found
    }
}

fn is_wildcard_in(import: &Import, scope: &str) -> bool {
    import.binds == Binds::Everything && import.scope == scope
}
