//! One module for each coding client: how to read its events, how to answer, and what to install for it.

mod claude;
pub mod hook;
pub mod setup;

use serde_json::Value;

use crate::session::Event;
use crate::wiring::Wire;

pub static CLIENTS: [&dyn Client; 1] = [&claude::Claude];

pub trait Client: Sync {
    /// As given to `--client` and to `coldstart hook`.
    fn name(&self) -> &'static str;

    /// Other spellings that `--client` accepts.
    fn aliases(&self) -> &'static [&'static str];

    /// `None` for an event that means nothing to us.
    fn event(&self, payload: &Value) -> Option<Event>;

    /// The output that puts `text` before the model in answer to `payload`.
    fn reply(&self, payload: &Value, text: &str) -> Value;

    fn wires(&self) -> Vec<Wire>;

    /// The file that registers the hooks.
    fn hooks_file(&self) -> &'static str;
}

pub fn named(name: &str) -> Option<&'static dyn Client> {
    let name = name.trim().to_lowercase();
    CLIENTS.into_iter().find(|client| client.name() == name || client.aliases().contains(&name.as_str()))
}

/// The same on every machine and in every release. It adds the usual install folders, because editors
/// start with a bare `PATH`, and it is silent and succeeds when the program is missing or is the npm one.
fn hook_command(client: &str) -> String {
    let path = r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin""#;
    format!("{path} coldstart hook {client} 2>/dev/null || true")
}
