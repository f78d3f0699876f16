//! The files that `kb view` and `graph` write. `tests/browser` looks at them in a browser.

use serde_json::json;

use crate::shop::*;

const VIEWER: &str = ".coldstart/notebook/index.html";
const GRAPH: &str = ".coldstart/graph.html";

#[test]
fn the_viewer_is_written_only_on_request_and_then_follows_the_notes() {
    let world = shop();
    world
        .run("kb view --no-open")
        .exits(2)
        .complains("has no notebook yet");
    world.put(single("Cents."));
    assert!(!world.path(VIEWER).exists());
    world
        .run("kb view --no-open")
        .ok()
        .has("1 note in")
        .has(VIEWER);
    world.put(trap());
    assert!(
        world
            .read(VIEWER)
            .contains("Callers must not negate again.")
    );

    world.replace(&log_of(TRAP_ID), "negate again", "flip it twice");
    world.run("kb list").ok();
    assert!(
        world
            .read(VIEWER)
            .contains("Callers must not flip it twice.")
    );
}

#[test]
fn any_kb_command_catches_both_pages_up_with_the_code() {
    for verb in ["list", "search cents", "search cents --no-index", "status"] {
        let world = shop();
        world.put(single("Cents."));
        for line in [
            "graph --no-open",
            "kb view --no-open",
            &format!("kb {verb}"),
        ] {
            if line.ends_with(verb) {
                world.replace(BILLING, "100", "7");
            }
            let mut command = world.command(crate::world::BINARY);
            command
                .args(line.split(' '))
                .env("COLDSTART_NO_KEEPER", "1");
            crate::world::Output::of(&mut command, "").ok();
        }
        for page in [VIEWER, GRAPH] {
            assert!(
                world.read(page).contains(r#""state":"changed""#),
                "{verb}: {page}"
            );
        }
    }
}

#[test]
fn a_page_that_came_with_a_clone_gets_no_private_note() {
    let world = shop();
    let foreign = "<script>alert(1)</script>";
    for page in [VIEWER, GRAPH] {
        world.write(page, foreign);
        world.git(&["add", "-f", page]);
    }
    world.commit();
    world
        .pipe("kb write --private -", single("Cents.").to_string())
        .ok();
    for line in ["kb view --no-open", "graph --no-open"] {
        world.run(line).exits(1).complains("git rm --cached");
    }
    assert_eq!([world.read(VIEWER), world.read(GRAPH)], [foreign; 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_keeper_rewrites_the_viewer_after_a_pull_or_an_edit() {
    use crate::faults::eventually;

    let world = shared_shop();
    world.put(single("Cents."));
    world.commit();
    let clone = world.clone_as("clone");
    clone.run("kb view --no-open").ok();
    world.put(trap());
    world.commit();
    clone.git(&["pull", "-q"]);
    eventually("the pulled note is shown", || {
        clone.read(VIEWER).contains("Refunds are negative")
    });
    clone.replace(BILLING, "100", "7");
    eventually("the change is shown", || {
        clone.read(VIEWER).contains("+    return amount * 7")
    });
    clone.run("stop").ok().has("Stopped 1 keeper");
}

#[test]
fn git_sees_neither_page() {
    for (world, has_notes) in [(shop(), false), (shop(), true), (shared_shop(), true)] {
        if has_notes {
            world.put(single("Cents."));
            world.run("kb view --no-open").ok();
        }
        world
            .run("graph --no-open")
            .ok()
            .has(".coldstart/graph.html");
        world.commit();
        assert!(!world.git(&["ls-files"]).contains(".html"));
    }
}

#[test]
fn a_copy_of_the_graph_reaches_git_only_without_private_notes() {
    let world = shared_shop();
    world.put(single("Cents."));
    world
        .run("graph --no-open --out docs/team.html")
        .ok()
        .lacks("private");
    world.commit();
    world.pipe("kb write --private -", trap().to_string()).ok();
    world
        .run("graph --no-open --out docs/[mine].html")
        .ok()
        .has("quotes private notes");
    world
        .run("graph --no-open --out docs/team.html")
        .exits(1)
        .complains("git tracks it");
    assert_eq!(world.git(&["status", "--porcelain", "-uall"]), "");
    assert_eq!(world.git(&["ls-files", "docs"]).trim(), "docs/team.html");
}

#[test]
fn the_graph_counts_its_links_as_the_npm_tool_does() {
    let world = shop();
    world.write("tools/lonely.py", "x = 1\n");
    for file in [BILLING, ORDERS] {
        world.append(file, "# Again.\n");
    }
    world.commit();
    world.put(flow());
    let drawn = world
        .at("tools")
        .run("graph --json --out ../out/a.html")
        .ok()
        .json();
    let path = world.at("tools").path("../out/a.html");
    let counts = json!({
        "path": path,
        "files": 3,
        "clusters": 2,
        "edges": 4,
        "byKind": [1, 1, 1, 1],
        "isolated": 1,
        "notes": 1,
    });
    assert_eq!(drawn, counts);
    assert!(world.read("out/a.html").contains("How an order is paid"));
    world
        .run("graph --out src")
        .exits(1)
        .complains("is a folder");
}

#[cfg(target_os = "linux")]
#[test]
fn a_browser_is_opened_unless_that_is_declined() {
    use std::os::unix::fs::PermissionsExt;

    use crate::faults::eventually;
    use crate::world::{BINARY, Output, World};

    let world = World::new();
    world.write(
        "../bin/xdg-open",
        "#!/bin/sh\necho \"$1\" >> \"$HOME/opened\"\n",
    );
    std::fs::set_permissions(
        world.path("../bin/xdg-open"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let run = |line: &str, path: &str| {
        Output::of(
            world
                .command(BINARY)
                .args(line.split(' '))
                .env("PATH", world.path(path)),
            "",
        )
    };
    for line in [
        "graph --out a.html --no-open",
        "graph --out b.html --json",
        "graph --out c.html",
    ] {
        run(line, "../bin").ok();
    }
    let opened = || std::fs::read_to_string(world.home().path("opened")).unwrap_or_default();
    eventually("a page is opened", || opened().ends_with("c.html\n"));
    assert_eq!(opened().lines().count(), 1);
    run("graph", "../nothing")
        .ok()
        .complains("open the file yourself");
}
