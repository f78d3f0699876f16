//! The `*** Begin Patch` format, in which agents send edits to a tool or to the shell.

const HEADERS: [&str; 4] = [
    "*** Update File:",
    "*** Add File:",
    "*** Delete File:",
    "*** Move to:",
];

/// The files that a patch changes or deletes.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(file_in_header)
}

fn file_in_header(line: &str) -> Option<&str> {
    let file = HEADERS.iter().find_map(|start| line.strip_prefix(start))?;
    Some(file.trim())
}
