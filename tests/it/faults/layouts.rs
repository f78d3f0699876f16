//! However the folders are arranged, each file is indexed or counted as skipped, and each project
//! is its own.

use std::fs;

use crate::shop::topic;
use crate::world::World;

scenarios!(
    submodules_and_nested_clones_are_searched_from_above_and_within,
    an_ignored_clone_is_named_as_skipped_and_searched_from_within,
    a_plain_folder_of_repositories_is_one_project,
    a_folder_without_git_is_searched_and_has_no_diff,
    a_worktree_within_the_checkout_answers_for_itself,
    folders_of_one_name_share_nothing,
    the_home_folder_and_the_top_of_the_disk_are_refused,
);

const SOURCE: &str = "def beacon():\n    return 1\n";

/// A repository at `dir` with `file` committed.
fn repository(world: &World, dir: &str, file: &str) -> World {
    let inner = world.at(dir);
    inner.write(file, SOURCE);
    inner.git(&["init", "-q"]);
    inner.commit();
    inner
}

fn submodules_and_nested_clones_are_searched_from_above_and_within(world: &World) {
    world.write("src/app.py", SOURCE);
    repository(world, "../library", "src/lib.py");
    world.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        "../library",
        "sub",
    ]);
    world.commit();
    let clone = repository(world, "clone", "src/tool.py");
    clone.write(".git/info/exclude", "made.py\n");
    clone.write("made.py", SOURCE);
    for dir in ["", "src"] {
        assert_eq!(
            world.at(dir).holders("beacon"),
            ["clone/src/tool.py", "src/app.py", "sub/src/lib.py"]
        );
    }
    assert_eq!(world.at("sub/src").holders("beacon"), ["src/lib.py"]);
    assert_eq!(world.at("clone/src").holders("beacon"), ["src/tool.py"]);
    world.git(&["submodule", "deinit", "-q", "sub"]);
    assert_eq!(world.holders("beacon"), ["clone/src/tool.py", "src/app.py"]);
    world
        .run("find zebra")
        .ok()
        .has("no file matches")
        .has("that git does not ignore");
}

fn an_ignored_clone_is_named_as_skipped_and_searched_from_within(world: &World) {
    world.write("src/app.py", "value = 1\n");
    world.write(".gitignore", "services/\n");
    let clone = repository(world, "services/billing", "src/tool.py");
    for dir in ["", "src"] {
        world
            .at(dir)
            .run("find beacon")
            .ok()
            .lacks("tool.py")
            .has("skipped ignored services");
    }
    assert_eq!(clone.at("src").holders("beacon"), ["src/tool.py"]);
}

fn a_plain_folder_of_repositories_is_one_project(world: &World) {
    let one = repository(world, "../all/one", "src/a.py");
    repository(world, "../all/two", "made/b.py");
    one.write(".gitignore", "made/\n");
    one.write("made/c.py", SOURCE);
    assert_eq!(
        world.at("../all").holders("beacon"),
        ["one/src/a.py", "two/made/b.py"]
    );
    assert_eq!(one.at("src").holders("beacon"), ["src/a.py"]);
}

fn a_folder_without_git_is_searched_and_has_no_diff(world: &World) {
    fs::remove_dir_all(world.path(".git")).unwrap();
    world.write("src/app.py", SOURCE);
    assert_eq!(world.holders("beacon"), ["src/app.py"]);
    world.run("gs app.py").ok().has("beacon");
    world
        .run("trace --diff")
        .exits(1)
        .complains("not in a git repository");
}

fn a_worktree_within_the_checkout_answers_for_itself(world: &World) {
    world.write("app.py", SOURCE);
    world.write(".gitignore", ".claude/worktrees/\n");
    world.commit();
    world.put(topic("First", "From the checkout."));
    world.run("index").ok();
    world.git(&["worktree", "add", "-q", ".claude/worktrees/x"]);
    let side = world.at(".claude/worktrees/x");
    side.replace("app.py", "beacon", "lantern");
    assert_eq!(
        [side.holders("lantern"), world.holders("beacon")],
        [["app.py"], ["app.py"]]
    );
    assert!(side.holders("beacon").is_empty() && world.holders("lantern").is_empty());
    assert_eq!(side.ids(), ["first"]);
    side.put(topic("Second", "Outlives its worktree."));
    world.git(&["worktree", "remove", "--force", ".claude/worktrees/x"]);
    assert_eq!(world.ids(), ["first", "second"]);
}

fn folders_of_one_name_share_nothing(world: &World) {
    let a = repository(world, "../a/app", "a.py");
    let b = repository(world, "../b/app", "b.py");
    a.put(topic("First", "Of a."));
    b.put(topic("Second", "Of b."));
    assert_eq!(
        [a.holders("beacon"), b.holders("beacon")],
        [["a.py"], ["b.py"]]
    );
    assert_eq!([a.ids(), b.ids()], [["first"], ["second"]]);
    assert_ne!(a.cache_folder(), b.cache_folder());
}

fn the_home_folder_and_the_top_of_the_disk_are_refused(world: &World) {
    const REASON: &str = "holds far more than one project";
    let home = world.home();
    let before = world.home().snapshot();
    for line in [
        "find beacon",
        "gs a.py",
        "trace beacon",
        "index",
        "init --client claude --experience cli",
    ] {
        home.run(line).exits(1).complains(REASON);
    }
    home.try_put(topic("First", "Lost."), "")
        .exits(1)
        .complains(REASON);
    world.run("index --root ../home").exits(1).complains(REASON);
    assert_eq!(home.snapshot(), before);
    // `status` builds nothing, should the refusal ever fail.
    world.at("/").run("status").ok().has(REASON);
    world.run("status --root /").exits(1).complains(REASON);
}

/// Other systems refuse some of these names.
#[cfg(target_os = "linux")]
mod odd_entries {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::world::Output;

    scenarios!(
        are_counted_and_never_opened,
        may_replace_a_tracked_file_or_folder
    );

    fn pipe(world: &World, path: &str) {
        Output::of(world.command("mkfifo").arg(path), "").ok();
    }

    fn are_counted_and_never_opened(world: &World) {
        world.write("good.py", SOURCE);
        world.write("../outside/secret.py", SOURCE);
        pipe(world, "a.ts");
        let links = [
            ("loop", "loop"),
            (".", "here"),
            ("../outside", "out"),
            ("../outside/secret.py", "out.py"),
        ];
        for (target, link) in links.iter() {
            symlink(target, world.path(link)).unwrap();
        }
        let odd = |name: &[u8]| world.path("").join(OsStr::from_bytes(name));
        fs::write(odd(b"caf\xe9.py"), SOURCE).unwrap();
        fs::create_dir(odd(b"\xff"))
            .and_then(|()| fs::write(odd(b"\xff/in.py"), SOURCE))
            .unwrap();
        world.commit();

        assert_eq!(world.holders("beacon"), ["good.py"]);
        let skipped = world.run("index --json").ok().json()["index"]["skipped"].take();
        assert_eq!(
            skipped,
            serde_json::json!({
                "binary": 0,
                "tooLarge": 0,
                "fenced": 0,
                "other": 7,
                "notUtf8": 0,
                "notUtf8Files": [],
                "gitRefused": false,
                "ignoredFolders": [],
            })
        );
        world.run("find zebra").ok().has("skipped 7");
        for path in ["a.ts", "loop", "out.py", "out/secret.py"] {
            assert_ne!(
                world.run(&format!("gs {path}")).lacks("beacon").code,
                0,
                "{path}"
            );
        }
    }

    fn may_replace_a_tracked_file_or_folder(world: &World) {
        for path in [
            "good.py",
            "piped.py",
            "linked.py",
            "lib/secret.py",
            "made/secret.py",
            "../outside/secret.py",
        ] {
            world.write(path, SOURCE);
        }
        world.commit();
        world.write(".gitignore", "made\n");
        assert_eq!(world.holders("beacon").len(), 5);
        for path in ["piped.py", "linked.py"].iter() {
            world.remove(path);
        }
        pipe(world, "piped.py");
        symlink("../outside/secret.py", world.path("linked.py")).unwrap();
        for folder in ["lib", "made"] {
            fs::remove_dir_all(world.path(folder))
                .and_then(|()| symlink("../outside", world.path(folder)))
                .unwrap();
        }
        assert_eq!(world.holders("beacon"), ["good.py"]);
        world.run("trace --diff").ok();
    }
}
