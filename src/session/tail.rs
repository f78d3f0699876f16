//! Reads the lines that a transcript has gained, one at a time, and notices when it is no longer
//! the file that was read before.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::digest::digest;

/// Longer lines are passed over, which bounds the memory.
const MAX_LINE_BYTES: u64 = 32 << 20;
/// This much of the start, and of what precedes the offset, must be as it was.
const GUARD_BYTES: u64 = 4096;
const BUFFER_BYTES: usize = 128 << 10;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TranscriptPosition {
    /// Just past the last whole line that was read.
    offset: u64,
    guard: u64,
    inode: u64,
}

#[derive(Debug, PartialEq)]
pub enum Continuity {
    Continued,
    /// Earlier lines are gone, as they are from the agent's context.
    Rewritten,
}

impl TranscriptPosition {
    /// Calls `visit` with each new whole line. What `deadline` leaves unread waits for the next
    /// call.
    pub fn advance(
        &mut self,
        path: &Path,
        deadline: Instant,
        visit: impl FnMut(&[u8]),
    ) -> io::Result<Continuity> {
        // Opening a pipe would block.
        if !path.is_file() {
            return Ok(Continuity::Continued);
        }
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        let inode = inode_of(&file)?;
        let is_same_text = self.offset == 0
            || (self.offset <= length && guard_of(&mut file, self.offset)? == self.guard);
        if !is_same_text || inode != self.inode {
            *self = TranscriptPosition {
                inode,
                ..TranscriptPosition::default()
            };
        }
        if self.offset < length {
            self.read_lines(&file, deadline, visit)?;
            self.guard = guard_of(&mut file, self.offset)?;
        }
        Ok(if is_same_text {
            Continuity::Continued
        } else {
            Continuity::Rewritten
        })
    }

    fn read_lines(
        &mut self,
        mut file: &File,
        deadline: Instant,
        mut visit: impl FnMut(&[u8]),
    ) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.offset))?;
        let mut lines = BufReader::with_capacity(BUFFER_BYTES, file);
        let mut line = Vec::new();
        let mut next_look_at_clock = self.offset + BUFFER_BYTES as u64;
        while let Some(length) = next_line(&mut lines, &mut line)? {
            visit(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line));
            self.offset += length;
            if self.offset >= next_look_at_clock {
                next_look_at_clock = self.offset + BUFFER_BYTES as u64;
                if Instant::now() >= deadline {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// The length of the next line; `None` if it is still being written. An overlong line leaves `line`
/// empty.
fn next_line(lines: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Option<u64>> {
    let mut passed_over = 0;
    loop {
        line.clear();
        let length = lines
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', line)? as u64;
        if line.ends_with(b"\n") {
            if passed_over > 0 {
                line.clear();
            }
            return Ok(Some(passed_over + length));
        }
        if length < MAX_LINE_BYTES {
            return Ok(None);
        }
        passed_over += length;
    }
}

fn guard_of(file: &mut File, offset: u64) -> io::Result<u64> {
    let mut bytes = Vec::new();
    for start in [0, offset.saturating_sub(GUARD_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        file.by_ref()
            .take(offset.min(GUARD_BYTES))
            .read_to_end(&mut bytes)?;
    }
    Ok(digest(bytes))
}

#[cfg(unix)]
fn inode_of(file: &File) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::ino(&file.metadata()?))
}

#[cfg(not(unix))]
fn inode_of(file: &File) -> io::Result<u64> {
    Ok(digest(file.metadata()?.created().ok()))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    struct Tailed {
        file: tempfile::NamedTempFile,
        position: TranscriptPosition,
    }

    impl Tailed {
        fn new() -> Tailed {
            Tailed {
                file: tempfile::NamedTempFile::new().unwrap(),
                position: TranscriptPosition::default(),
            }
        }

        fn after(&mut self, text: &str) -> (String, Continuity) {
            std::fs::write(&self.file, text).unwrap();
            self.read(Duration::from_secs(3600))
        }

        fn read(&mut self, patience: Duration) -> (String, Continuity) {
            let mut seen = String::new();
            let continuity =
                self.position
                    .advance(self.file.path(), Instant::now() + patience, |line| {
                        seen += str::from_utf8(line).unwrap()
                    });
            (seen, continuity.unwrap())
        }
    }

    #[test]
    fn only_new_whole_lines_are_read() {
        let mut tailed = Tailed::new();
        assert_eq!(
            tailed.after("\u{feff}a\nb"),
            ("a\n".into(), Continuity::Continued)
        );
        assert_eq!(
            tailed.after("\u{feff}a\nbc\nd\n"),
            ("bc\nd\n".into(), Continuity::Continued)
        );
        assert_eq!(
            tailed.after("\u{feff}a\nbc\nd\n"),
            ("".into(), Continuity::Continued)
        );
    }

    #[test]
    fn a_shorter_or_regrown_transcript_is_read_again() {
        let mut tailed = Tailed::new();
        tailed.after("one\ntwo\n");
        assert_eq!(
            tailed.after("one\n"),
            ("one\n".into(), Continuity::Rewritten)
        );
        assert_eq!(
            tailed.after("six\nseven\n"),
            ("six\nseven\n".into(), Continuity::Rewritten)
        );
    }

    #[test]
    fn an_overlong_line_costs_only_itself() {
        let text = format!("a\n{}\nb\n", "x".repeat(MAX_LINE_BYTES as usize + 5));
        assert_eq!(Tailed::new().after(&text).0, "a\nb\n");
    }

    #[test]
    fn what_the_deadline_cuts_off_is_read_next_time() {
        let mut tailed = Tailed::new();
        let text = "line\n".repeat(BUFFER_BYTES);
        std::fs::write(&tailed.file, &text).unwrap();
        let first = tailed.read(Duration::ZERO).0;
        assert!(first.len() < text.len());
        assert_eq!(first + &tailed.read(Duration::from_secs(3600)).0, text);
    }
}
