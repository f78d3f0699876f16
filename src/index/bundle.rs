//! Packs the files of a tantivy index into one, so that a segment is written, checked and mapped in one step.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{Directory, FileHandle, OwnedBytes, WatchCallback, WatchHandle, WritePtr};

pub fn pack(directory: &dyn Directory, names: impl IntoIterator<Item = PathBuf>) -> anyhow::Result<Vec<u8>> {
    let mut files = Vec::new();
    for name in names {
        if directory.exists(&name)? {
            files.push((directory.open_read(&name)?.read_bytes()?, name));
        }
    }
    let table: Vec<(&Path, usize)> = files.iter().map(|(bytes, name)| (name.as_path(), bytes.len())).collect();
    let mut packed = postcard::to_stdvec(&table)?;
    files.iter().for_each(|(bytes, _)| packed.extend_from_slice(bytes));
    Ok(packed)
}

/// Packed files as a read-only tantivy directory.
#[derive(Debug, Clone)]
pub struct Bundle(Arc<HashMap<PathBuf, OwnedBytes>>);

impl Bundle {
    pub fn unpack(packed: &OwnedBytes) -> Option<Bundle> {
        let (table, rest): (Vec<(PathBuf, usize)>, _) = postcard::take_from_bytes(packed).ok()?;
        let mut start = packed.len() - rest.len();
        let mut files = HashMap::new();
        for (name, length) in table {
            let end = start.checked_add(length).filter(|&end| end <= packed.len())?;
            files.insert(name, packed.slice(start..end));
            start = end;
        }
        Some(Bundle(Arc::new(files)))
    }

    fn file(&self, path: &Path) -> Result<&OwnedBytes, OpenReadError> {
        self.0.get(path).ok_or_else(|| OpenReadError::FileDoesNotExist(path.to_owned()))
    }
}

impl Directory for Bundle {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.file(path)?.clone()))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        Ok(self.file(path)?.to_vec())
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.contains_key(path))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::IoError { io_error: Arc::new(read_only()), filepath: path.to_owned() })
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(read_only(), path.to_owned()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(read_only())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}

fn read_only() -> io::Error {
    io::ErrorKind::ReadOnlyFilesystem.into()
}
