//! Which definitions a name stands for, whether it is called or only read.

use super::{Links, Target, Targets};
use crate::index::FileId;
use crate::lang::{NameUse, Value};

impl Links<'_> {
    /// The symbols and the variables, each with its file and its qualified name. `scope` is the
    /// symbol in which the name stands.
    pub fn named_by(&self, file: FileId, scope: &str, used: &NameUse) -> Vec<(FileId, String)> {
        self.meant_by(file, scope, used.on.as_ref(), &used.name)
    }

    pub(super) fn meant_by(
        &self,
        file: FileId,
        scope: &str,
        on: Option<&Value>,
        name: &str,
    ) -> Vec<(FileId, String)> {
        let named = self.callable_from(file, self.targets_named(file, scope, on, name));
        named
            .iter()
            .filter_map(|it| self.definition_of(it))
            .collect()
    }

    pub(super) fn targets_named(
        &self,
        file: FileId,
        scope: &str,
        on: Option<&Value>,
        name: &str,
    ) -> Targets {
        match on {
            Some(on) => {
                let receivers = self.as_values(self.evaluate(file, scope, on));
                self.members(&receivers, name)
            }
            None => self.name_in_scope(file, scope, name),
        }
    }

    /// The file and the qualified name of a symbol or a variable.
    pub(super) fn definition_of(&self, target: &Target) -> Option<(FileId, String)> {
        match target {
            Target::Symbol(home, name) => Some((*home, name.to_string())),
            Target::Variable(home, number) => Some((
                *home,
                self.facts(*home).variables[*number].qualified.clone(),
            )),
            _ => None,
        }
    }
}
