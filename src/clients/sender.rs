//! Tells which client sent a payload, since some run the hook files of others. Each is known by a
//! sign that it gives, so a key that a new release adds changes nothing.

use serde_json::Value;

use super::{Client, Hooks, Host};

/// `entry` is the client whose hook file was run.
pub fn of(payload: &Value, entry: &'static dyn Client, host: &Host) -> Option<&'static dyn Client> {
    let first = |test: &dyn Fn(&dyn Hooks) -> bool| {
        let mut clients = std::iter::once(entry).chain(super::all());
        clients.find(|client| client.hooks().is_some_and(test))
    };
    first(&|hooks| hooks.has_borrowed(entry.name(), payload, host))
        .or_else(|| first(&|hooks| hooks.speaks(payload)))
}
