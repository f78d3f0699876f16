//! Which definitions a name stands for, whether it is called or only read.

use super::{Links, Target};
use crate::index::FileId;
use crate::lang::NameUse;

impl Links<'_> {
    /// The symbols and the variables, each with its file and its qualified name. `scope` is the
    /// symbol in which the name stands.
    pub fn named_by(&self, file: FileId, scope: &str, used: &NameUse) -> Vec<(FileId, String)> {
        let named = match &used.on {
            Some(on) => {
                let receivers = self.as_values(self.evaluate(file, scope, on));
                self.members(&receivers, &used.name)
            }
            None => self.name_in_scope(file, scope, &used.name),
        };
        let mut found = Vec::new();
        for target in self.callable_from(file, named) {
            match target {
                Target::Symbol(home, name) => found.push((home, name.to_string())),
                Target::Variable(home, number) => {
                    found.push((home, self.facts(home).variables[number].qualified.clone()));
                }
                _ => {}
            }
        }
        found
    }
}
