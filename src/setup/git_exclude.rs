//! Hides personal files from git in this clone only, through a block in `info/exclude`.

use std::collections::BTreeSet;
use std::fs;

use super::wiring::{MarkedBlock, Wire};
use crate::repo::Repo;

/// Hides `files`, along with those that an earlier `init` hid. `None` if there are none.
pub fn wire(repo: &Repo, files: &[String]) -> Option<Wire> {
    let git = repo.git()?;
    let prefix = git.prefix_of(repo.root());
    // Worktrees share the file, so each checkout marks a block of its own.
    let checkout = format!("{}/{prefix}", git.worktree_name().unwrap_or_default());
    let start = format!("# coldstart:start {checkout}");
    let end = format!("# coldstart:end {checkout}");

    let exclude_file = git.common.join("info/exclude");
    let current = fs::read_to_string(&exclude_file).unwrap_or_default();
    let earlier = between(&current, &start, &end).unwrap_or_default();
    let mut lines: BTreeSet<String> = earlier.lines().map(str::to_owned).collect();
    lines.extend(files.iter().map(|file| format!("/{prefix}{file}")));
    if lines.is_empty() {
        return None;
    }

    let path = match repo.relative(&exclude_file) {
        Some(path) => path.as_str().to_owned(),
        None => exclude_file.to_string_lossy().into_owned(),
    };
    let block = MarkedBlock {
        start,
        end,
        text: Vec::from_iter(lines).join("\n"),
        is_old: |_| false,
        old_heading: "",
    };
    Some(Wire::new(path, block))
}

fn between<'a>(text: &'a str, start_line: &str, end_line: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("{start_line}\n"))?;
    let (block, _) = rest.split_once(end_line)?;
    Some(block)
}
