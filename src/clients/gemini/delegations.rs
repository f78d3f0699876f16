//! A subagent's tool events look like its parent's. They are known by falling between the two events
//! of the call that started it.

use serde_json::Value;

use crate::repo::Repo;
use crate::session::{Event, Moment};

/// The call has no id, but both of its events carry its input.
pub fn id_of(input: &Value) -> String {
    short_hash(&format!("{}{}", input["agent_name"], input["prompt"]))
}

/// Subagents that run side by side cannot be told apart, and count as one of them.
pub fn follow(event: &mut Event, repo: &Repo) {
    let open = repo
        .local_dir()
        .join("delegations")
        .join(short_hash(&event.session));
    // If a mark cannot be kept, the subagent's work counts as its parent's.
    match (&event.moment, &event.agent) {
        (Moment::SubagentStart, Some(agent)) if repo.is_wired() => {
            let _ = open
                .create_dir_all()
                .and_then(|()| open.join(agent).create_new());
        }
        (Moment::SubagentEnd, Some(agent)) => {
            let _ = open.join(agent).remove_file();
        }
        (Moment::ToolUsed(_), _) => event.agent = open.list().unwrap_or_default().into_iter().min(),
        // A call that was refused or interrupted has no second event.
        _ => drop(open.remove_all()),
    }
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}
