//! Parses every Java file in a folder on all cores and does nothing else. `bench/run scale` holds
//! the first index against this.

use std::path::PathBuf;

use anyhow::Context;
use rayon::prelude::*;

fn main() -> anyhow::Result<()> {
    let folder = std::env::args_os()
        .nth(1)
        .context("usage: parse_floor FOLDER")?;
    let entries = ignore::Walk::new(folder).map(|entry| Ok(entry?.into_path()));
    let mut files = entries.collect::<anyhow::Result<Vec<PathBuf>>>()?;
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "java")
    });
    let count_nodes = |parser: &mut tree_sitter::Parser, file: &PathBuf| -> anyhow::Result<usize> {
        parser.set_language(&tree_sitter_java::LANGUAGE.into())?;
        let tree = parser
            .parse(std::fs::read(file)?, None)
            .context("the parser gave up")?;
        Ok(tree.root_node().descendant_count())
    };
    let nodes: anyhow::Result<usize> = files
        .par_iter()
        .map_init(tree_sitter::Parser::new, count_nodes)
        .sum();
    println!("{} files, {} nodes", files.len(), nodes?);
    Ok(())
}
