//! A temporary home and repository in which the real binary runs, with nothing inherited but
//! `PATH` and what Windows needs to run a program.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::{env, fmt, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_coldstart");
const GIT_CONFIG: &str = "[user]\nname = Dev\nemail = dev@example.invalid\n[init]\n\
    defaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
/// Without these, programs on Windows find neither the system's libraries nor each other.
const WINDOWS_VARIABLES: [&str; 6] = [
    "ComSpec",
    "PATHEXT",
    "ProgramFiles",
    "SystemDrive",
    "SystemRoot",
    "windir",
];

/// A working directory inside a sealed world, which lasts as long as any view of it.
pub struct World {
    top: Arc<TempDir>,
    dir: PathBuf,
    /// Whether a query starts a keeper, however small the tree.
    pub keeps: bool,
}

impl World {
    /// An empty git repository, in a folder called `repo`.
    pub fn new() -> World {
        // The binary prints real paths. The temporary folder is behind a link on macOS, and may
        // have a short name such as `RUNNER~1` on Windows.
        let parent = dunce::canonicalize(env::temp_dir()).unwrap();
        let top = Arc::new(tempfile::tempdir_in(parent).unwrap());
        let world = World {
            dir: top.path().join("repo"),
            top,
            keeps: false,
        };
        for folder in ["repo", "home", "tmp"] {
            fs::create_dir(world.top.path().join(folder)).unwrap();
        }
        world.home().write(".gitconfig", GIT_CONFIG);
        world.git(&["init", "-q"]);
        world
    }

    /// Its keepers end when its folders go.
    #[cfg(target_os = "linux")]
    pub fn with_keepers() -> World {
        World {
            keeps: true,
            ..World::new()
        }
    }

    /// The same world from another directory: `src`, or `../clone`.
    pub fn at(&self, dir: &str) -> World {
        World {
            top: self.top.clone(),
            dir: self.path(dir),
            keeps: self.keeps,
        }
    }

    pub fn home(&self) -> World {
        World {
            top: self.top.clone(),
            dir: self.top.path().join("home"),
            keeps: self.keeps,
        }
    }

    /// Each file is a path and its text.
    pub fn with(files: &[(&str, &str)]) -> World {
        let world = World::new();
        for (path, text) in files {
            world.write(path, text);
        }
        world
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir.join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).expect(path)
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}");
        self.write(path, text.replace(old, new));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Runs coldstart with the words of `line` as its arguments.
    pub fn run(&self, line: &str) -> Output {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, stdin: impl AsRef<[u8]>) -> Output {
        Output::of(self.command(BINARY).args(line.split_whitespace()), stdin)
    }

    /// Any program, sealed. Use it for arguments with spaces or more variables, with `Output::of`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let top = self.top.path();
        let inherited = env::var_os("PATH").unwrap_or_default();
        let search = [Path::new(BINARY).parent().unwrap().to_owned()]
            .into_iter()
            .chain(env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .current_dir(&self.dir)
            .env_clear()
            .env("PATH", env::join_paths(search).unwrap());
        self.set_folders(&mut command);
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", top);
        command.envs(self.keeps.then_some(("COLDSTART_KEEPER_MIN_FILES", "0")));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Puts the home, temporary and cache folders in the same places on every system.
    fn set_folders(&self, command: &mut Command) {
        let home = self.top.path().join("home");
        let temporary = self.top.path().join("tmp");
        command.env("HOME", &home).env("TMPDIR", &temporary);
        if !cfg!(target_os = "linux") {
            command.env("COLDSTART_HOME", home.join(".cache").join("coldstart"));
        }
        if cfg!(windows) {
            command
                .env("USERPROFILE", &home)
                .env("APPDATA", home.join("AppData").join("Roaming"))
                .env("LOCALAPPDATA", home.join("AppData").join("Local"))
                .env("TEMP", &temporary)
                .env("TMP", &temporary);
            for name in WINDOWS_VARIABLES {
                command.envs(env::var_os(name).map(|value| (name, value)));
            }
        }
    }

    /// What git printed. It must succeed.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Output::of(self.command("git").args(args), "").ok().stdout
    }

    pub fn commit(&self) {
        self.commit_as("Work");
    }

    pub fn commit_as(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// A clone beside this repository.
    pub fn clone_as(&self, name: &str) -> World {
        let dir = format!("../{name}");
        self.git(&["clone", "-q", ".", &dir]);
        self.at(&dir)
    }

    /// Every path below this directory, `.git` included, with its permissions and a hash of its
    /// content. Names are joined by `/` on every system. Git's index is left out, since any
    /// `git status` may rewrite it.
    pub fn snapshot(&self) -> BTreeMap<String, String> {
        let mut listing = BTreeMap::new();
        let mut folders = vec![self.dir.clone()];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                let metadata = path.symlink_metadata().unwrap();
                let mut hash = DefaultHasher::new();
                (fs::read_link(&path).ok(), fs::read(&path).ok()).hash(&mut hash);
                let name = path
                    .strip_prefix(&self.dir)
                    .unwrap()
                    .to_string_lossy()
                    .replace(MAIN_SEPARATOR, "/");
                listing.insert(
                    name,
                    format!("{:?} {:x}", metadata.permissions(), hash.finish()),
                );
                if metadata.is_dir() {
                    folders.push(path);
                }
            }
        }
        listing.retain(|name, _| !name.ends_with(".git/index"));
        listing
    }

    /// The files below this directory that hold `text`.
    pub fn files_holding(&self, text: &str) -> Vec<String> {
        let holds = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(text);
        self.snapshot()
            .into_keys()
            .filter(|name| fs::read(self.path(name)).is_ok_and(holds))
            .collect()
    }
}

/// A finished run. Its checks chain, and show the whole run when they fail.
pub struct Output {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command, stdin: impl AsRef<[u8]>) -> Output {
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let bytes = stdin.as_ref();
        thread::scope(|scope| {
            // A program may exit without reading its input.
            scope.spawn(move || pipe.write_all(bytes).ok());
            Output::wait_for(child)
        })
    }

    pub fn wait_for(child: Child) -> Output {
        let done = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Output {
            code: done.status.code().unwrap_or(-1),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Output {
        assert_eq!(self.code, code, "{self}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Output {
        self.exits(0)
    }

    /// The standard output is exactly these lines.
    #[track_caller]
    pub fn prints(self, lines: &[&str]) -> Output {
        assert_eq!(self.stdout.lines().collect::<Vec<_>>(), lines, "{self}");
        self
    }

    /// The standard output holds `text`.
    #[track_caller]
    pub fn has(self, text: &str) -> Output {
        assert!(
            self.stdout.contains(text),
            "expected {text:?} on stdout: {self}"
        );
        self
    }

    /// The standard error holds `text`.
    #[track_caller]
    pub fn complains(self, text: &str) -> Output {
        assert!(
            self.stderr.contains(text),
            "expected {text:?} on stderr: {self}"
        );
        self
    }

    /// Neither stream holds `text`.
    #[track_caller]
    pub fn lacks(self, text: &str) -> Output {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "unexpected {text:?}: {self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let parsed = serde_json::from_str(&self.stdout);
        assert!(parsed.is_ok(), "expected JSON: {self}");
        parsed.unwrap()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "exit {}\n--- stdout\n{}--- stderr\n{}",
            self.code, self.stdout, self.stderr
        )
    }
}

/// One text field of each object in a JSON list.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |item: &Value| {
        item[field]
            .as_str()
            .unwrap_or_else(|| panic!("no {field} in {item}"))
            .to_owned()
    };
    list.as_array().expect("a list").iter().map(text).collect()
}
