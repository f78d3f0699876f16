//! A value for each file of an index, for loops in which a map would be too slow.

use std::ops;

use super::{FileId, Index};

pub struct PerFile<T>(Vec<T>);

impl<T: Clone> PerFile<T> {
    pub fn filled(index: &Index, value: T) -> PerFile<T> {
        PerFile(vec![value; index.capacity()])
    }

    /// Files that are not searched are among them.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, &T)> {
        (0..).map(FileId).zip(&self.0)
    }
}

impl<T> ops::Index<FileId> for PerFile<T> {
    type Output = T;

    #[inline]
    fn index(&self, file: FileId) -> &T {
        &self.0[file.0 as usize]
    }
}

impl<T> ops::IndexMut<FileId> for PerFile<T> {
    #[inline]
    fn index_mut(&mut self, file: FileId) -> &mut T {
        &mut self.0[file.0 as usize]
    }
}
