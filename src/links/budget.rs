//! A measure of the time spent on resolving that is the same on every machine, so that an answer
//! which stops at a limit is too. Its unit is about a microsecond.

use std::cell::Cell;

const OF_A_QUESTION: usize = 2;
const OF_A_FILE: usize = 15;
const SOURCE_BYTES_A_UNIT: usize = 600;

#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
    limit: Cell<Option<usize>>,
}

impl Budget {
    /// From now on. With `None`, there is no limit.
    pub fn allow(&self, units: Option<usize>) {
        self.limit.set(units.map(|units| self.spent.get() + units));
    }

    pub(super) fn is_limited(&self) -> bool {
        self.limit.get().is_some()
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.limit
            .get()
            .is_some_and(|limit| self.spent.get() > limit)
    }

    pub(super) fn note_question(&self) {
        self.spent.update(|spent| spent + OF_A_QUESTION);
    }

    pub(super) fn note_file(&self, bytes: u32) {
        self.spent
            .update(|spent| spent + OF_A_FILE + bytes as usize / SOURCE_BYTES_A_UNIT);
    }
}
