//! Names one agent of a conversation. Each has a context of its own, and so a state of its own.

use serde::{Deserialize, Serialize};

/// The ids are the client's text.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Who {
    pub session: String,
    pub subagent: Option<String>,
}

impl Who {
    pub fn new(session: String, subagent: Option<String>) -> Who {
        Who { session, subagent }
    }

    pub(super) fn is_main_agent(&self) -> bool {
        self.subagent.is_none()
    }

    pub(super) fn is_subagent_of(&self, parent: &Who) -> bool {
        parent.is_main_agent() && !self.is_main_agent() && self.session == parent.session
    }

    pub(super) fn agent_name(&self) -> &str {
        self.subagent.as_deref().unwrap_or("main")
    }
}
