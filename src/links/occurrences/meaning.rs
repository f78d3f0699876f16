//! What syntax says of one line that holds the name that is sought.

use super::Sought;
use crate::index::FileId;
use crate::lang::{Call, Read, Step, Value};
use crate::links::callees::Callees;
use crate::links::{Links, Targets, owner_of};

#[derive(PartialEq)]
pub enum Meaning {
    Ours,
    /// What is sought declares it, in a header.
    Declared,
    Other,
    Unknown,
}

impl Links<'_> {
    pub(super) fn meaning_of_read(&self, sought: &Sought, file: FileId, read: &Read) -> Meaning {
        let facts = self.facts(file);
        let scope = facts.scope(read.within);
        let mut meant = self.meant_by(file, scope, read.on.as_ref(), &read.name);
        // In `return { total }`, the name is first that of the member which it fills.
        if read.on.is_none()
            && meant
                .iter()
                .any(|(home, it)| *home == file && self.is_only_a_member(file, it))
        {
            meant.extend(self.meant_by(file, "", None, &read.name));
        }
        let is_plain = read.on.is_none() && read.name == sought.qualified;
        if is_ours(sought, file, is_plain, &meant) {
            Meaning::Ours
        } else if meant.is_empty() || self.may_stand_for(&meant, sought, true) {
            Meaning::Unknown
        } else {
            Meaning::Other
        }
    }

    /// A call that seems to reach a library may go through a facade or a proxy.
    pub(super) fn meaning_of_call(&self, sought: &Sought, file: FileId, call: &Call) -> Meaning {
        let callees = self.callees(file, call);
        if self.is_on_a_library_type(sought, file, call, &callees) {
            return Meaning::Other;
        }
        let callees = callees.symbols.into_iter();
        let name_of = |file, number| self.facts(file).symbol(number).qualified.clone();
        let meant: Vec<_> = callees
            .map(|id| (id.file, name_of(id.file, id.number)))
            .collect();
        let is_plain = call.on.is_none() && call.name == sought.qualified;
        if is_ours(sought, file, is_plain, &meant) {
            Meaning::Ours
        } else if self.is_declared_for(sought, &meant) {
            Meaning::Declared
        } else if meant.is_empty() || self.may_stand_for(&meant, sought, sought.shown.is_empty()) {
            Meaning::Unknown
        } else {
            Meaning::Other
        }
    }

    fn is_declared_for(&self, sought: &Sought, meant: &[(FileId, String)]) -> bool {
        meant.iter().any(|(_, name)| name == sought.qualified)
            && self.has(sought.file, |it| it.open_types)
            && self.is_abstract(sought.file, sought.qualified)
    }

    /// One that the file imports, and that what is sought cannot be a member of.
    fn is_on_a_library_type(
        &self,
        sought: &Sought,
        file: FileId,
        call: &Call,
        callees: &Callees,
    ) -> bool {
        let Some(Step::Name(name)) = call.on.as_ref().and_then(Value::last_step) else {
            return false;
        };
        let own = self.facts(sought.file);
        let has_bases = own
            .bases
            .iter()
            .any(|it| Some(&*it.of) == owner_of(sought.qualified));
        callees.symbols.is_empty()
            && !has_bases
            && self.are_of_one_family(file, sought.file)
            && self.has(file, |it| it.reach.has_packages() && it.implicit_self)
            && matches!(&callees.receivers[..], [only] if only.is_foreign())
            && self.imports_name(file, name)
    }

    fn is_only_a_member(&self, file: FileId, qualified: &str) -> bool {
        let facts = self.facts(file);
        let owner = owner_of(qualified).unwrap_or_default();
        !facts.defines(qualified) && facts.defining(owner).any(|(_, it)| !it.kind.is_type())
    }

    /// Whether a member that is meant may be what is sought at run time. With `is_wary`, any member of
    /// a related type may, since a receiver's type can be known too narrowly.
    fn may_stand_for(&self, meant: &[(FileId, String)], sought: &Sought, is_wary: bool) -> bool {
        let own = self.lineage(sought.file, sought.qualified);
        let Some(owner) = own.first() else {
            return false;
        };
        meant.iter().any(|(file, name)| {
            let theirs = self.lineage(*file, name);
            let implements_it =
                self.is_abstract(sought.file, sought.qualified) && theirs.contains(owner);
            let is_related = own.iter().any(|it| theirs.contains(it))
                || (!theirs.is_empty() && self.is_abstract(*file, name));
            implements_it || (is_wary && is_related)
        })
    }

    fn is_abstract(&self, file: FileId, qualified: &str) -> bool {
        let facts = self.facts(file);
        facts.defines(qualified) && facts.defining(qualified).all(|(_, it)| !it.has_body)
    }

    /// A member's owner, then those of its ancestors that the repository defines.
    fn lineage(&self, file: FileId, member: &str) -> Targets {
        let mut types = owner_of(member).map_or(Vec::new(), |it| self.own_type(file, it));
        let ancestors: Targets = types.iter().flat_map(|it| self.ancestors(it)).collect();
        types.extend(ancestors.into_iter().filter(|it| !it.is_foreign()));
        types
    }
}

/// In its own file, the plain name of a constant that holds an import means both.
fn is_ours(sought: &Sought, file: FileId, is_plain: bool, meant: &[(FileId, String)]) -> bool {
    let is_only_elsewhere = !meant.is_empty() && meant.iter().all(|(home, _)| *home != file);
    meant
        .iter()
        .any(|(home, name)| *home == sought.file && name == sought.qualified)
        || (is_plain && sought.is_value && file == sought.file && is_only_elsewhere)
}
