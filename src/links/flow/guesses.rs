//! Where a call on something of unknown type may lead. A path is built on such a link, so it needs
//! more ground than a guess in a list of callers does.

use super::FlowGraph;
use crate::index::{Field, FileId};
use crate::lang::Call;
use crate::links::SymbolId;
use crate::links::guesses::receiver_is_named_after;
use crate::text;

/// A name that more source files define is no ground for a link.
const MAX_GUESSED_FILES: usize = 4;

impl FlowGraph<'_> {
    /// The one method that the name can mean, or those of the one type that the receiver is named
    /// after.
    pub(super) fn guesses(&self, file: FileId, call: &Call) -> Vec<SymbolId> {
        let mut namesakes = self.rare_namesakes(file, &call.name);
        let is_only = namesakes.len() == 1;
        namesakes.retain(|&id| self.is_meant(id, is_only, file, call));
        namesakes
    }

    /// The symbols of this name outside tests; none if too many files have one.
    fn rare_namesakes(&self, asker: FileId, name: &str) -> Vec<SymbolId> {
        let links = &self.links;
        let files: Vec<FileId> = links
            .index
            .files_with(Field::Symbols, name)
            .filter(|&it| !links.index.role(it).is_test && links.are_of_one_family(asker, it))
            .take(MAX_GUESSED_FILES + 1)
            .collect();
        if files.len() > MAX_GUESSED_FILES {
            return Vec::new();
        }
        let mut namesakes = Vec::new();
        for file in files {
            for (number, symbol) in links.facts(file).numbered() {
                if symbol.name() == name {
                    namesakes.push(SymbolId { file, number });
                }
            }
        }
        namesakes
    }

    fn is_meant(&self, id: SymbolId, is_only: bool, file: FileId, call: &Call) -> bool {
        let facts = self.links.facts(id.file);
        let symbol = facts.symbol(id.number);
        // A method that calls its own name on something else is a wrapper, not a recursion.
        let is_the_caller = id.file == file && call.within == Some(id.number);
        if is_the_caller || !symbol.has_body || !self.links.is_likely(id, 0, file, call, false) {
            return false;
        }
        if receiver_is_named_after(call, symbol.owner().unwrap_or_default()) {
            return true;
        }
        // A library may have the name too, so something must tie the caller to this definition.
        is_only
            && text::is_code_shaped(&call.name)
            && (id.file == file || self.links.uses(file, id.file))
    }
}
