//! File operations that hold up under crashes, races and odd files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use bytes::Bytes;

use super::Stamp;

/// Reads a regular file of at most `max_bytes`. Opening a pipe would block, so the kind is checked first.
pub fn read_limited(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    if metadata.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    let (mut file, mut bytes) = (File::open(path)?, vec![0; metadata.len() as usize]);
    // One call nearly always gets it all, where `read_to_end` would start small.
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    file.take(max_bytes - length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a stream to its end, giving up as soon as it passes `max_bytes`.
pub fn read_stream_limited(stream: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes { Err(too_large(max_bytes)) } else { Ok(bytes) }
}

fn too_large(max_bytes: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than the limit of {} MiB", max_bytes >> 20))
}

/// One of our own files, which are replaced and never changed in place, with its stamp.
pub fn map_stamped(path: &Path) -> io::Result<(Stamp, Bytes)> {
    let (stamp, file) = open_stamped(path)?;
    // SAFETY: The bytes can change under the map only if someone writes into the file, and we never do.
    Ok((stamp, Bytes::from_owner(unsafe { memmap2::Mmap::map(&file)? })))
}

/// The same, for a file that is replaced while others read it, which Windows refuses for a mapped one.
pub fn load_stamped(path: &Path) -> io::Result<(Stamp, Bytes)> {
    if !cfg!(windows) {
        return map_stamped(path);
    }
    let ((stamp, mut file), mut bytes) = (open_stamped(path)?, Vec::new());
    file.read_to_end(&mut bytes)?;
    Ok((stamp, bytes.into()))
}

fn open_stamped(path: &Path) -> io::Result<(Stamp, File)> {
    let (now, file) = (SystemTime::now(), File::open(path)?);
    Ok((Stamp::of_file(&file, now), file))
}

/// Turns "no such file" into `None`.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Replaces a file in one step and waits for the disk. The file keeps its mode.
pub fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = draft_beside(path, bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Replaces a file in one step, without waiting for the disk: for what can be made again.
pub fn write_disposable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    draft_beside(path, bytes)?.persist(path)?;
    Ok(())
}

/// The same at less cost, for a file whose reader copes with finding it empty after a power cut.
pub fn write_perishable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = draft_beside(path, bytes)?;
    // ext4 starts writing a file out when it is renamed over another, but not when the two swap names.
    #[cfg(target_os = "linux")]
    if path.is_file() {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, draft.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    draft.persist(path)?;
    Ok(())
}

/// How the name of a file that is still being written begins.
pub const DRAFT_PREFIX: &str = ".draft-";

fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    // Opened by hand so that a new file gets the user's usual mode, not a temporary file's private one.
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(path.parent().unwrap_or(Path::new(".")), |draft| File::create_new(draft))?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    Ok(draft)
}

/// Creates a folder whose content git ignores, without an edit to any ignore file of the user's.
pub fn create_ignored_folder(folder: &Path) -> io::Result<()> {
    let rules = folder.join(".gitignore");
    if !rules.exists() {
        fs::create_dir_all(folder)?;
        write_disposable(&rules, b"*\n")?;
    }
    Ok(())
}

/// An exclusive lock that the system releases when its holder ends, however it ends.
#[derive(Debug)]
pub struct Lock {
    _held: File,
}

impl Lock {
    pub fn wait(path: &Path) -> io::Result<Lock> {
        let file = open_lock_file(path)?;
        file.lock()?;
        Ok(Lock { _held: file })
    }

    pub fn wait_at_most(path: &Path, patience: Duration) -> io::Result<Lock> {
        let file = open_lock_file(path)?;
        let deadline = Instant::now() + patience;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock { _held: file }),
                Err(fs::TryLockError::Error(error)) => return Err(error),
                Err(fs::TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(io::Error::new(io::ErrorKind::TimedOut, "another process holds the lock"));
                }
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

pub fn open_lock_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).truncate(false).write(true).open(path)
}
