//! Reading and locking that hold up under races and odd files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use bytes::Bytes;

use super::{ConfinedPath, FileStamp};

/// Reads a regular file of at most `max_bytes`. Opening a pipe would block, so the kind is checked
/// first.
pub fn read_limited(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let length = length_within(&fs::metadata(path)?, max_bytes)?;
    read_whole(File::open(path)?, length, max_bytes)
}

pub(super) fn read_opened(file: File, max_bytes: u64) -> io::Result<Vec<u8>> {
    let length = length_within(&file.metadata()?, max_bytes)?;
    read_whole(file, length, max_bytes)
}

fn length_within(metadata: &fs::Metadata, max_bytes: u64) -> io::Result<usize> {
    if !metadata.is_file() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "not a regular file",
        ));
    }
    if metadata.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    Ok(metadata.len() as usize)
}

fn read_whole(mut file: File, length: usize, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    // One call nearly always gets it all, where `read_to_end` would start small.
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    file.take(max_bytes - length as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a stream to its end, giving up as soon as it passes `max_bytes`.
pub fn read_stream_limited(stream: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        Err(too_large(max_bytes))
    } else {
        Ok(bytes)
    }
}

/// Windows refuses to replace a file for as long as a scanner or a reader has it open.
pub(super) fn patiently(rename: impl Fn() -> io::Result<()>) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    let pauses: &[u64] = if cfg!(windows) {
        &[5, 20, 75, 200, 400]
    } else {
        &[]
    };
    for &pause in pauses {
        match rename() {
            Err(error)
                if error.kind() == io::ErrorKind::PermissionDenied
                    || error.raw_os_error() == Some(SHARING_VIOLATION) =>
            {
                std::thread::sleep(Duration::from_millis(pause));
            }
            outcome => return outcome,
        }
    }
    rename()
}

fn too_large(max_bytes: u64) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("larger than the limit of {} MiB", max_bytes >> 20),
    )
}

/// A file that is replaced and never changed in place, with its stamp.
pub fn map_stamped(path: &ConfinedPath) -> io::Result<(FileStamp, Bytes)> {
    let (stamp, file) = open_stamped(path)?;
    // SAFETY: The bytes can change under the map only if someone writes into the file, and neither
    // we nor git do.
    let map = unsafe { memmap2::Mmap::map(&file)? };
    Ok((stamp, Bytes::from_owner(map)))
}

/// The same, for a file that is replaced while others read it, which Windows refuses for a mapped
/// one.
pub fn load_stamped(path: &ConfinedPath) -> io::Result<(FileStamp, Bytes)> {
    if !cfg!(windows) {
        return map_stamped(path);
    }
    let (stamp, mut file) = open_stamped(path)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok((stamp, bytes.into()))
}

fn open_stamped(path: &ConfinedPath) -> io::Result<(FileStamp, File)> {
    let now = SystemTime::now();
    let file = path.open()?;
    Ok((FileStamp::of_file(&file, now), file))
}

/// Turns "no such file" into `None`.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// An exclusive lock that the system releases when its holder ends, however it ends.
#[derive(Debug)]
pub struct Lock {
    _held: File,
}

impl Lock {
    pub fn wait(path: &ConfinedPath) -> io::Result<Lock> {
        let file = path.open_to_write()?;
        file.lock()?;
        Ok(Lock { _held: file })
    }

    pub fn wait_at_most(path: &ConfinedPath, patience: Duration) -> io::Result<Lock> {
        let file = path.open_to_write()?;
        let deadline = Instant::now() + patience;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock { _held: file }),
                Err(fs::TryLockError::Error(error)) => return Err(error),
                Err(fs::TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(io::Error::new(
                        io::ErrorKind::TimedOut,
                        "another process holds the lock",
                    ));
                }
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}
