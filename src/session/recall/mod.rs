//! Hands the agent the notes that it needs: at the start, with a prompt, with a file that it has
//! just opened, and with a failure. Each such moment has a file here.

mod applying;
mod arrivals;
mod claims;
mod entry;
mod explain;
mod failure;
mod judge;
mod near_miss;
mod preamble;
mod prompt;
mod rehearse;
mod shown;
mod start;
mod task;
mod touch;
mod warning;

use serde::{Deserialize, Serialize};

use arrivals::Arrivals;
pub use explain::explain;
pub use failure::for_failure;
pub use prompt::{MAX_RECALLED, for_prompt, for_repeated_rule, note_search};
pub use rehearse::rehearse;
pub use shown::{ClaimKey, Shown};
pub use start::for_start;
use task::Task;
pub use touch::for_touches;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecallState {
    pub shown: Shown,
    /// These two outlast a compaction, as the task does.
    task: Task,
    pub arrivals: Arrivals,
}

impl RecallState {
    /// Returns whether it had the id.
    pub fn forget_note(&mut self, id: &str) -> bool {
        let was_near = self.task.forget_note(id);
        self.shown.forget_note(id) || was_near
    }
}
