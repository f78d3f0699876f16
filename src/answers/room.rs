//! What is left of a page's budget, for parts that are shown whole or not at all.

use std::fmt::Display;

pub struct Room {
    bytes: usize,
}

impl Room {
    pub fn new(bytes: usize) -> Room {
        Room { bytes }
    }

    /// Sets aside what the part needs, if that much is left, and says whether it was.
    pub fn take(&mut self, part: &impl Display) -> bool {
        let Some(left) = self.bytes.checked_sub(part.to_string().len()) else {
            return false;
        };
        self.bytes = left;
        true
    }
}
