//! Any text may arrive as a shell command, and a hook must classify it without a panic or a stall.
#![no_main]

use std::path::Path;

use coldstart::fuzzing::{effects, effects_ending_in, patched_files};

libfuzzer_sys::fuzz_target!(|command: &str| {
    if may_list_real_folders(command) {
        return;
    }
    let folder = Path::new("/no/such/project");
    let found = effects(command, folder);
    assert!(
        found.touches.iter().all(|touch| touch.path.is_absolute()),
        "{found:?}"
    );
    assert!(
        found
            .touches_before_failure
            .is_none_or(|count| count <= found.touches.len()),
        "{found:?}"
    );
    if let Some(end) = &found.end_dir {
        assert_eq!(effects_ending_in(command, end, Some(folder)), found);
    }
    assert!(patched_files(command).all(|path| command.contains(path)));
});

/// A glob is expanded on disk, so one that leaves the project would tie a run to the machine's
/// files.
fn may_list_real_folders(command: &str) -> bool {
    let starts_a_path =
        |(at, _)| !command[..at].ends_with(|c: char| c.is_alphanumeric() || c == '*');
    command.contains(['*', '?', '['])
        && (command.contains("..") || command.match_indices('/').any(starts_a_path))
}
