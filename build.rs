//! Gives the index cache a version that changes whenever the code that fills it does, so that a
//! cache written by any other build is rebuilt without anyone remembering to bump a number.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const INDEX_INPUTS: [&str; 8] = [
    "Cargo.lock",
    "src/history",
    "src/index",
    "src/lang",
    "src/notebook",
    "src/repo",
    "src/store",
    "src/text",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in INDEX_INPUTS
        .map(Path::new)
        .into_iter()
        .filter(|input| input.exists())
    {
        println!("cargo::rerun-if-changed={}", input.display());
        hash_tree(input, &mut hasher)?;
    }
    println!(
        "cargo::rustc-env=COLDSTART_INDEX_VERSION={:016x}",
        hasher.finish()
    );
    // The main thread parses too, and Windows gives it an eighth of the usual stack.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children = fs::read_dir(path)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    children.sort();
    for child in children {
        hash_tree(&child, hasher)?;
    }
    Ok(())
}
