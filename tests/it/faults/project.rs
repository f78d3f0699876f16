//! A small project whose files call each other, and the fresh build that its answers are held
//! against.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

pub use crate::dice::Dice;
use crate::world::{BINARY, Output, World, column};

pub const CORE: &str = "core.py";
pub const QUERIES: [&str; 3] = [
    "find settle ledger step_01 --max 100",
    "gs core.py",
    "trace settle",
];

/// Commits `core.py` and `modules` callers of it, with enough history for `gs` to report.
pub fn populate(world: &World, modules: usize) {
    world.write(CORE, "def settle(ledger):\n    return ledger\n");
    for number in 0..modules {
        world.write(&module_path(number), module(number));
    }
    world.commit();
    for _ in 0..3 {
        for path in [CORE, &module_path(0)].iter() {
            world.append(path, "# Revised.\n");
        }
        world.commit();
    }
}

pub fn module_path(number: usize) -> String {
    format!("pkg{}/mod{number:02}.py", number % 3)
}

pub fn module(number: usize) -> String {
    format!(
        "from core import settle\n\n\ndef step_{number:02}(ledger):\n    return settle(ledger)\n"
    )
}

/// Each of `QUERIES`, as `run` answers it.
#[track_caller]
pub fn answers(run: impl Fn(&str) -> Output) -> [Value; 3] {
    QUERIES.map(|query| run(&format!("{query} --json")).ok().json())
}

impl World {
    pub fn fresh_answers(&self) -> [Value; 3] {
        let empty = tempfile::tempdir_in(self.home().path("../tmp")).unwrap();
        answers(|query| {
            let mut command = self.command(BINARY);
            command
                .env("COLDSTART_NO_KEEPER", "1")
                .args(query.split(' '))
                .arg("--cache-dir")
                .arg(empty.path());
            Output::of(&mut command, "")
        })
    }

    #[track_caller]
    pub fn answers_as(&self, expected: &[Value; 3], after: &str) {
        assert_eq!(&answers(|query| self.run(query)), expected, "after {after}");
    }

    /// Where keepers run, waits until one lets queries skip the sweep.
    #[track_caller]
    pub fn settle(&self) {
        eventually("the keeper catches up", || {
            !self.keeps || {
                self.run("find settle").ok();
                self.run("status --json").ok().json()["keeper"]["current"] == true
            }
        });
    }

    /// The files that hold `word`, sorted.
    #[track_caller]
    pub fn holders(&self, word: &str) -> Vec<String> {
        let mut paths = column(
            &self.run(&format!("find {word} --json")).ok().json()["ranked"],
            "path",
        );
        paths.sort();
        paths
    }

    pub fn cache_folder(&self) -> PathBuf {
        self.run("status --json").ok().json()["cache"]
            .as_str()
            .unwrap()
            .into()
    }

    /// The index can be saved again: no lock is stranded and no half-written file is left.
    #[track_caller]
    pub fn recovers(&self) {
        self.append(CORE, "# Recovered.\n");
        self.run("index").ok();
        let names = files_in(&self.cache_folder());
        assert!(
            names
                .iter()
                .all(|file| !file.to_string_lossy().contains(".draft-")),
            "{names:?}"
        );
    }
}

/// The deadline only turns a hang into a failure.
#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(30));
    }
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.retain(|file| file.is_file());
    files.sort();
    files
}
