//! Runs a hook so that it can never be in the way: whatever happens, it ends soon, with nothing
//! printed but one whole reply.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::args::Place;
use super::output;
use crate::answers::Exit;
use crate::clients::{self, Client, Host};
use crate::text;

const PAYLOAD_PATIENCE: Duration = Duration::from_millis(700);
const WORK_PATIENCE: Duration = Duration::from_secs(5);
/// A payload holds a tool's whole result.
const MAX_PAYLOAD_BYTES: usize = 64 << 20;
const NO_PAYLOAD: &str = "standard input held no whole JSON object; check what runs this hook";

struct HookRun {
    client: &'static dyn Client,
    host: Host,
    has_payload: AtomicBool,
}

pub fn run(client: &str) {
    let Some(client) = clients::named(client) else {
        return;
    };
    let Ok(host) = Place::default().host() else {
        return;
    };
    panic::set_hook(Box::new(|_| {}));
    let run = Arc::new(HookRun {
        client,
        host,
        has_payload: AtomicBool::new(false),
    });
    let watched = run.clone();
    // The work stays on this thread, so that nothing waits for another to wake.
    if thread::Builder::new()
        .spawn(move || watched.end_if_stalled())
        .is_err()
    {
        return;
    }
    let Some(payload) = read_payload(io::stdin().lock()) else {
        run.fail(NO_PAYLOAD)
    };
    run.has_payload.store(true, Ordering::Relaxed);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        clients::hook::respond(client, &payload, &run.host)
    }));
    match outcome {
        Ok(Some(reply)) => {
            let _ = output::emit(&format!("{}\n", written_out(&reply)));
        }
        Ok(None) => {}
        Err(_) => run.fail("the hook crashed; please report this"),
    }
    output::end_now(Exit::Success)
}

impl HookRun {
    fn end_if_stalled(&self) {
        thread::sleep(PAYLOAD_PATIENCE);
        if !self.has_payload.load(Ordering::Relaxed) {
            self.fail(NO_PAYLOAD);
        }
        thread::sleep(WORK_PATIENCE - PAYLOAD_PATIENCE);
        self.fail("the hook took too long and gave up; check whether the disk is slow")
    }

    fn fail(&self, reason: &str) -> ! {
        // A reply is printed whole or not at all.
        let _no_reply = io::stdout().lock();
        clients::hook::report_failure(self.client, reason, &self.host);
        output::end_now(Exit::Success)
    }
}

/// Windows PowerShell may recode what passes through it, so there it is all ASCII.
fn written_out(reply: &Value) -> String {
    if !cfg!(windows) {
        return reply.to_string();
    }
    let mut ascii = String::new();
    for unit in reply.to_string().encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => ascii.push(byte.into()),
            None => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}

/// Returns as soon as the object is whole, since a client may never close the stream.
fn read_payload(mut input: impl Read) -> Option<Value> {
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 64 << 10];
    while bytes.len() <= MAX_PAYLOAD_BYTES {
        let length = input.read(&mut chunk).ok().filter(|&length| length > 0)?;
        bytes.extend_from_slice(&chunk[..length]);
        if bytes.trim_ascii_end().ends_with(b"}")
            && let Some(payload) = parse(&bytes)
        {
            return Some(payload);
        }
    }
    None
}

/// A Windows shell may put more than one byte-order mark before the object.
fn parse(bytes: &[u8]) -> Option<Value> {
    let sent = text::decode(bytes).text;
    text::parse_emitted_json(&sent[sent.find('{')?..]).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn odd_encodings_are_read() {
        for sent in [
            &b"\xef\xbb\xbf\xef\xbb\xbf{\"a\":\"\xff\"}\r\n"[..],
            br#"{"a":"\ud83d"}"#,
        ] {
            assert_eq!(read_payload(sent), Some(json!({"a": "\u{fffd}"})));
        }
        assert_eq!(read_payload(&br#"{"a":{}"#[..]), None);
    }
}
