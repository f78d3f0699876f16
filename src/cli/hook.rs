//! Runs a hook so that it can never be in the way: whatever happens, it ends soon, with nothing
//! printed but one whole reply.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::args::Place;
use super::output;
use crate::clients;

const PAYLOAD_PATIENCE: Duration = Duration::from_millis(700);
const WORK_PATIENCE: Duration = Duration::from_secs(5);
/// A payload holds a tool's whole result.
const MAX_PAYLOAD_BYTES: usize = 64 << 20;
const STACK_BYTES: usize = 8 << 20;

pub fn run(client: &str) {
    let (Some(client), Ok(host)) = (clients::named(client), Place::default().host()) else { return };
    let host = Arc::new(host);
    std::panic::set_hook(Box::new(|_| {}));
    let (report_payload, payload_arrived) = mpsc::channel();
    let (report_reply, reply) = mpsc::channel();
    // On a thread of its own, so that a panic or a stall there only ends the waiting here.
    let workers_host = host.clone();
    let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let payload = read_payload(io::stdin().lock())?;
        report_payload.send(()).ok()?;
        report_reply.send(clients::hook::respond(client, &payload, &workers_host)).ok()
    });
    let outcome = match payload_arrived.recv_timeout(PAYLOAD_PATIENCE).map(|()| reply.recv_timeout(WORK_PATIENCE)) {
        Err(_) => Err("standard input held no whole JSON object; check what runs this hook"),
        Ok(Err(RecvTimeoutError::Timeout)) => Err("the hook took too long and gave up; check whether the disk is slow"),
        Ok(Err(RecvTimeoutError::Disconnected)) => Err("the hook crashed; please report this"),
        Ok(Ok(reply)) => Ok(reply),
    };
    match outcome {
        Ok(reply) => reply.iter().for_each(|reply| drop(output::emit(&format!("{reply}\n")))),
        Err(failure) => clients::hook::report_failure(client, failure, &host),
    }
}

/// Returns as soon as the object is whole, since a client may never close the stream.
fn read_payload(mut input: impl Read) -> Option<Value> {
    let (mut bytes, mut chunk) = (Vec::new(), vec![0; 64 << 10]);
    while bytes.len() <= MAX_PAYLOAD_BYTES {
        let length = input.read(&mut chunk).ok().filter(|&length| length > 0)?;
        bytes.extend_from_slice(&chunk[..length]);
        if let Some(payload) = bytes.trim_ascii_end().ends_with(b"}").then(|| parse(&bytes)).flatten() {
            return Some(payload);
        }
    }
    None
}

/// Some clients send byte-order marks first.
fn parse(bytes: &[u8]) -> Option<Value> {
    crate::text::parse_emitted_json(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}')).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn odd_encodings_are_read() {
        for sent in [&b"\xef\xbb\xbf\xef\xbb\xbf{\"a\":\"\xff\"}\r\n"[..], br#"{"a":"\ud83d"}"#] {
            assert_eq!(read_payload(sent), Some(json!({"a": "\u{fffd}"})));
        }
        assert_eq!(read_payload(&br#"{"a":{}"#[..]), None);
    }
}
