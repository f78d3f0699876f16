//! Parses every Java file in a folder on all cores and does nothing else. `bench/run scale` holds
//! the first index against this.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rayon::prelude::*;
use tree_sitter::Parser;

// The floor is fair only with the allocator that the index parses with.
#[path = "../src/lang/engine/allocator.rs"]
mod allocator;

fn main() -> anyhow::Result<()> {
    let folder = std::env::args_os()
        .nth(1)
        .context("usage: parse_floor FOLDER")?;
    let files = java_files(Path::new(&folder))?;
    let nodes: anyhow::Result<usize> = files
        .par_iter()
        .map_init(allocator::new_parser, |parser, file| {
            count_nodes(parser, file)
        })
        .sum();
    println!("{} files, {} nodes", files.len(), nodes?);
    Ok(())
}

fn java_files(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in ignore::Walk::new(folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "java") {
            files.push(path);
        }
    }
    Ok(files)
}

fn count_nodes(parser: &mut Parser, file: &Path) -> anyhow::Result<usize> {
    parser.set_language(&tree_sitter_java::LANGUAGE.into())?;
    let source = std::fs::read(file)?;
    let tree = parser.parse(source, None).context("the parser gave up")?;
    Ok(tree.root_node().descendant_count())
}
