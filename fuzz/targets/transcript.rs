//! However a transcript grows, the tail yields each whole line once, and every client's reader
//! copes with it.
#![no_main]

use std::io::Write;
use std::time::{Duration, Instant};

use coldstart::fuzzing::{CLIENTS, Continuity, TranscriptPosition};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let mut position = TranscriptPosition::default();
    let mut read = Vec::new();
    let deadline = Instant::now() + Duration::from_secs(3600);
    for part in bytes.chunks(bytes.len() / 3 + 1) {
        file.write_all(part).unwrap();
        let continuity = position
            .advance(file.path(), deadline, |line| read.push(line.to_vec()))
            .unwrap();
        assert_eq!(continuity, Continuity::Continued);
    }
    let lines = bytes
        .split_inclusive(|&byte| byte == b'\n')
        .filter(|line| line.ends_with(b"\n"));
    assert!(
        lines
            .map(|line| line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
            .eq(&read)
    );

    for hooks in CLIENTS.iter().filter_map(|client| client.hooks()) {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            hooks.read_line(line);
        }
    }

    if !read.is_empty() {
        file.as_file().set_len(0).unwrap();
        let continuity = position
            .advance(file.path(), deadline, |_| {
                panic!("an empty file has no line")
            })
            .unwrap();
        assert_eq!(continuity, Continuity::Rewritten);
    }
});
