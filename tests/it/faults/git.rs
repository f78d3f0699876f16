//! The tree is what git takes it to be, and asking git changes and fetches nothing.

use std::collections::BTreeSet;

use serde_json::json;

use super::project::*;
use crate::world::{BINARY, Output, World, column};

scenarios!(
    ignore_patterns_mean_what_they_mean_to_git,
    every_source_of_settings_is_followed_as_it_changes,
    a_repository_is_indexed_once_however_many_worktrees_are_in_it,
    a_refusal_by_git_is_said_and_not_kept,
    a_nested_repositorys_force_added_files_are_found,
);

const SOURCE: &str = "beacon = 1\n";

#[track_caller]
fn assert_as_git_lists(world: &World, after: &str) {
    let listed = world.git(&[
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
        "*.py",
    ]);
    let expected: BTreeSet<String> = listed.split_terminator('\0').map(str::to_owned).collect();
    let found = column(
        &world.run("find beacon --max 99 --json").ok().json()["ranked"],
        "path",
    );
    assert_eq!(BTreeSet::from_iter(found), expected, "after {after}");
}

fn ignore_patterns_mean_what_they_mean_to_git(world: &World) {
    let names = [
        "a.py",
        "b1.py",
        "{a,b}.py",
        "Build/c.py",
        "x/build/d.py",
        "x/y/e.py",
        "#f.py",
        "$g.py",
        "h [.py",
    ];
    for name in names {
        world.write(name, SOURCE);
    }
    let rules = [
        "*.{pyc,py}",
        "{a,b}.py",
        "*.py{}",
        "b[[:digit:]].py",
        "build/",
        "x/**/e.py",
        "x/*\n!x/y",
        "\\#f.py  ",
        "$g.py",
        "h [.py",
        "[!a]*.py",
        "**x/y",
        "/x/y/",
        "\u{feff}a.py\r\n",
    ];
    for rule in rules {
        world.write(".gitignore", rule);
        assert_as_git_lists(world, rule);
    }
    world.write("../linked", "*\n");
    std::os::unix::fs::symlink("../../linked", world.path("x/.gitignore")).unwrap();
    assert_as_git_lists(world, "a .gitignore that is a link");
}

fn every_source_of_settings_is_followed_as_it_changes(world: &World) {
    for name in ["a", "b", "c", "d", "e", "Build/f"] {
        world.write(&format!("{name}.py"), SOURCE);
        world
            .home()
            .write(&format!("{name}.rules"), format!("{name}.py\n"));
    }
    world.write(".gitignore", "build/\n");
    let excluding = |name: &str| format!("[core]\n\texcludesFile = \"~/{name}.rules\" ; mine\n");
    let global = world.home().read(".gitconfig");
    let steps = [
        ("../home/.config/git/ignore", "a.py\n".to_owned()),
        ("../home/.config/git/config", excluding("b")),
        (
            "../home/.gitconfig",
            global + "[include]\npath = more\n[includeIf \"onbranch:topic\"]\npath = topic\n",
        ),
        ("../home/more", excluding("c")),
        ("../home/topic", excluding("d")),
        (".git/HEAD", "ref: refs/heads/topic\n".to_owned()),
        (
            ".git/config",
            world.read(".git/config") + &excluding("e") + "\tignoreCase\n",
        ),
        ("../home/e.rules", "A.PY\n".to_owned()),
    ];
    for (file, text) in steps {
        world.settle();
        world.write(file, text);
        assert_as_git_lists(world, file);
    }
    assert_eq!(world.holders("beacon"), ["b.py", "c.py", "d.py", "e.py"]);
}

fn a_repository_is_indexed_once_however_many_worktrees_are_in_it(world: &World) {
    world.write("app.py", SOURCE);
    world.commit();
    let nested = world.at("nested");
    nested.write("tool.py", SOURCE);
    nested.git(&["init", "-q"]);
    nested.commit();
    world.settle();
    world.git(&["worktree", "add", "-q", ".claude/worktrees/one"]);
    world.git(&["worktree", "add", "-q", "pruned"]);
    std::fs::remove_dir_all(world.path(".git/worktrees/pruned")).unwrap();
    nested.git(&["worktree", "add", "-q", "../nested-copy"]);
    assert_eq!(world.holders("beacon"), ["app.py", "nested/tool.py"]);
    world
        .run("find zebra")
        .ok()
        .has("ignored nested-copy/, pruned/, .claude/worktrees/one/");
    assert_eq!(
        world.at(".claude/worktrees/one").holders("beacon"),
        ["app.py"]
    );
    world.run("trace --diff").ok().lacks("worktrees");
}

fn a_refusal_by_git_is_said_and_not_kept(world: &World) {
    world.write(".gitignore", "*.py\n");
    world.write("made.py", SOURCE);
    world.git(&["add", "-f", "made.py"]);
    for _ in 0..2 {
        let mut refused = world.command(BINARY);
        refused
            .args(["find", "beacon"])
            .env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
            .env("COLDSTART_NO_KEEPER", "1");
        Output::of(&mut refused, "")
            .ok()
            .has("`git ls-files` fails here");
    }
    assert_eq!(world.holders("beacon"), ["made.py"]);
    world.run("find zebra").ok().lacks("fails here");
}

fn a_nested_repositorys_force_added_files_are_found(world: &World) {
    let nested = world.at("nested");
    nested.write(".gitignore", "made/\n");
    nested.write("made/tool.py", SOURCE);
    nested.git(&["init", "-q"]);
    world.settle();
    assert!(world.holders("beacon").is_empty());
    nested.git(&["add", "-f", "made/tool.py"]);
    assert_eq!(world.holders("beacon"), ["nested/made/tool.py"]);
}

#[test]
fn a_dotfiles_repository_neither_hides_nor_owns_a_project_below_it() {
    let home = World::new().home();
    home.git(&["init", "-q"]);
    home.write(".gitignore", "*\n");
    let project = home.at("project");
    project.write("app.py", SOURCE);
    let before = home.at(".git").snapshot();
    project.run("init --client claude").ok();
    assert_eq!(project.holders("beacon"), ["app.py"]);
    home.run("find beacon --root project").ok().has("app.py");
    project.run("kb init --commit-notebook").ok();
    project
        .run("kb commit")
        .exits(1)
        .complains("not in a git repository");
    assert_eq!(home.at(".git").snapshot(), before);
}

#[test]
fn a_partial_clone_fetches_nothing_and_says_what_it_lacks() {
    let origin = World::new();
    populate(&origin, 1);
    origin.run("kb init --commit-notebook").ok();
    origin.put(json!({"type": "file-single", "path": CORE, "summary": "Settles."}));
    origin.commit();
    origin.replace(CORE, "return ledger", "return ledger + 1");
    origin.commit();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.path("").display());
    for (name, filter) in [
        ("../treeless", "--filter=tree:0"),
        ("../blobless", "--filter=blob:none"),
    ] {
        origin.git(&["clone", "-q", filter, &url, name]);
        let clone = origin.at(name);
        let before = clone.at(".git/objects").snapshot();
        for command in ["index", "gs core.py", "kb status", "graph --no-open"] {
            clone.run(command).ok();
        }
        clone
            .run(&format!("kb diff {}", clone.ids()[0]))
            .ok()
            .has("neither kept here nor in git");
        let refused = clone
            .run("trace --diff HEAD~1")
            .exits(1)
            .complains("partial clone");
        assert_eq!(clone.at(".git/objects").snapshot(), before, "{filter}");

        let remedy: Vec<&str> = refused
            .stderr
            .split('`')
            .nth(1)
            .unwrap()
            .split(' ')
            .skip(1)
            .collect();
        clone.git(&remedy);
        clone
            .run("trace --diff HEAD~1")
            .ok()
            .has("settle core.py")
            .lacks("(new)");
    }
}
