//! Divides a folder into about as many parts as a page can describe.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::index::{FileId, Index};

/// A large part is opened only while there would be no more than these with source in them.
const MAX_PARTS: usize = 40;
/// It must hold this share of the source, and this many files of it.
const LARGE_SHARE: f32 = 0.25;
const LARGE_FILES: usize = 12;
const FEW_FILES: usize = 2;

pub struct Part {
    /// That of a folder ends in `/`, and that of the files directly in one in `/*`.
    pub path: String,
    pub files: Vec<FileId>,
    pub source_files: usize,
}

/// Those with the most source first.
pub fn divide(index: &Index, prefix: &str, files: Vec<FileId>) -> Vec<Part> {
    let mut parts = children(index, prefix, &files);
    let all_source: usize = parts.iter().map(|it| it.source_files).sum();
    let large = LARGE_FILES.max((all_source as f32 * LARGE_SHARE) as usize);
    let mut closed = Vec::new();
    while let Some(at) = parts
        .iter()
        .position(|it| it.source_files >= large && it.path.ends_with('/'))
    {
        let part = parts.swap_remove(at);
        let inner = with_loose_files_as_one(index, &part);
        let has_folders = inner
            .iter()
            .any(|it| it.path.ends_with('/') && it.source_files > 0);
        let with_source = parts
            .iter()
            .chain(&closed)
            .chain(&inner)
            .filter(|it| it.source_files > 0);
        if has_folders && with_source.count() <= MAX_PARTS {
            parts.extend(inner);
        } else {
            closed.push(part);
        }
    }
    parts.extend(closed);
    parts.sort_by_cached_key(|part| {
        let bytes: u64 = part.files.iter().map(|&it| u64::from(index.size(it))).sum();
        let is_folder = part.path.ends_with('/');
        (
            Reverse((part.source_files, is_folder, bytes)),
            part.path.clone(),
        )
    });
    parts
}

fn with_loose_files_as_one(index: &Index, folder: &Part) -> Vec<Part> {
    let all = children(index, &folder.path, &folder.files).into_iter();
    let (loose, mut parts): (Vec<Part>, Vec<Part>) =
        all.partition(|it| !it.path[folder.path.len()..].contains('/'));
    if loose.len() <= FEW_FILES {
        parts.extend(loose);
        return parts;
    }
    parts.push(Part {
        path: format!("{}*", folder.path),
        source_files: loose.iter().map(|it| it.source_files).sum(),
        files: loose.into_iter().flat_map(|it| it.files).collect(),
    });
    parts
}

pub fn is_source(index: &Index, file: FileId) -> bool {
    let role = index.role(file);
    role.is_code && !role.is_secondary()
}

fn children(index: &Index, prefix: &str, files: &[FileId]) -> Vec<Part> {
    let mut by_name: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for &file in files {
        let rest = &index.path(file).as_str()[prefix.len()..];
        let name = rest.split_inclusive('/').next().unwrap_or(rest);
        by_name.entry(name).or_default().push(file);
    }
    let parts = by_name.into_values().map(|files| Part {
        path: common_start(index, &files).to_owned(),
        source_files: files.iter().filter(|&&it| is_source(index, it)).count(),
        files,
    });
    parts.collect()
}

/// The path of a single file, or else the deepest folder that holds them all.
fn common_start<'a>(index: &'a Index, files: &[FileId]) -> &'a str {
    let mut common = index.path(files[0]).as_str();
    for &file in &files[1..] {
        let path = index.path(file).as_str();
        while !(common.ends_with('/') && path.starts_with(common)) {
            let parent = common.trim_end_matches('/').rfind('/');
            common = &common[..parent.map_or(0, |at| at + 1)];
        }
    }
    common
}
