//! Tells which client sent a payload, since some run the hook files of others. Each is known by a
//! sign that it gives, so a key that a new release adds changes nothing.

use serde_json::Value;

use super::{Client, Host, UNSUPPORTED};

/// A client that borrows another's form of payload, and that we must not answer as if it were that
/// one.
pub struct UnsupportedClient {
    pub has_sent: fn(&Value, &Host) -> bool,
    /// Why its payloads get no answer, for the journal.
    pub reason: &'static str,
}

/// `entry` is the client whose hook file was run. The error says why the payload gets no answer.
pub fn of(
    payload: &Value,
    entry: &'static dyn Client,
    host: &Host,
) -> Result<&'static dyn Client, &'static str> {
    let sender = std::iter::once(entry)
        .chain(super::all())
        .find(|client| client.hooks().is_some_and(|hooks| hooks.speaks(payload)))
        .ok_or("it is in no form that this release knows")?;
    for client in UNSUPPORTED {
        if (client.has_sent)(payload, host) {
            return Err(client.reason);
        }
    }
    Ok(sender)
}
