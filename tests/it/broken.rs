//! A change that contradicts a note's own words is told from one that only touches its code.

use serde_json::json;

use crate::shop::*;
use crate::world::{World, column};

const FETCH: &str = "def fetch(url):\n    check_host(url)\n    return get(url, 30, 'X-Token')\n";

fn fetching(detail: &str) -> World {
    let world = World::new();
    world.write("net.py", FETCH);
    world.put(facet_on("net.py", "fetch", detail));
    world.commit();
    world
}

#[test]
fn the_label_says_which_of_the_notes_words_has_left_or_come() {
    let detail = "Calls check_host, waits 30s and sends X-Token. It never calls log_call.";
    for (old, new, breach) in [
        ("    check_host(url)\n", "", "check_host is gone"),
        (
            "check_host(url)",
            "pass  # check_host(url)",
            "check_host is gone",
        ),
        ("30", "300", "30 is gone"),
        ("X-Token", "X-Key", "X-Token is gone"),
        (
            "    return",
            "    log_call(url)\n    return",
            "log_call is there now",
        ),
        ("def fetch", "def load", "fetch is gone"),
    ] {
        let world = fetching(detail);
        world.replace("net.py", old, new);
        let label = world.label_on("net.py");
        let is_named = label.starts_with(&format!("[broken: {breach}]"))
            || label == format!("[anchor missing: net.py] ({breach})");
        assert!(is_named, "{label}");
        world
            .run("kb check --fail-on broken")
            .exits(1)
            .has("1 broken");
    }
}

#[test]
fn a_change_that_leaves_its_words_standing_is_only_changed() {
    for (old, new) in [
        ("    return", "    note(url)\n    return"),
        ("check_host", "checkHost"),
        ("    check_host(url)\n", "    vet(url)\n"),
    ] {
        let world = fetching("Calls check_host first. It is slow for IPv6, unlike load_page.");
        world.replace("net.py", old, new);
        world.append("net.py", "def vet(url):\n    check_host(url)\n");
        let label = world.label_on("net.py");
        assert!(label.starts_with("[evidence changed: net.py]"), "{label}");
        world.run("kb check").exits(1);
        world.run("kb check --fail-on broken").ok();
    }
}

#[test]
fn a_name_is_not_kept_by_another_spelling_that_was_there_all_along() {
    let world = fetching("A claim.");
    world.replace("net.py", "30", "URL");
    world.put(json!({"op": "settle", "id": world.ids()[0], "text": {"fetch": "Sends URL."}}));
    world.replace("net.py", "URL", "HOST");
    assert!(
        world
            .label_on("net.py")
            .starts_with("[broken: URL is gone]")
    );
}

#[test]
fn every_json_says_that_a_note_is_broken() {
    let world = shop();
    world.put(hub());
    let pointers = [
        (format!("kb show {BILLING_ID}"), "/broken"),
        (format!("kb diff {BILLING_ID}"), "/broken"),
        ("kb list".to_owned(), "/notes/0/broken"),
        ("kb search multiplies".to_owned(), "/hits/0/broken"),
        (format!("kb lookup {BILLING}"), "/fileNote/broken"),
        (
            format!("kb status --paths {BILLING}"),
            "/paths/0/notes/0/broken",
        ),
        ("kb check --fail-on never".to_owned(), "/stale/0/broken"),
        ("kb repair".to_owned(), "/unsettled/0/broken"),
    ];
    for (new, is_broken) in [("100 + 0", false), ("7", true)] {
        world.replace(BILLING, "100", new);
        for (command, pointer) in &pointers {
            let answer = world.run(&format!("{command} --json")).ok().json();
            assert_eq!(
                answer.pointer(pointer) == Some(&json!(true)),
                is_broken,
                "{command}"
            );
        }
    }
}

#[test]
fn a_branch_fails_for_what_it_breaks_even_in_a_note_that_was_stale() {
    let world = fetching("Waits 30 seconds.");
    world.replace("net.py", "check_host", "vet");
    world.commit();
    world.replace("net.py", "30", "5");
    world.run("kb check --since HEAD --fail-on broken").exits(1);
    world.commit();
    world.replace("net.py", "vet", "test");
    world.run("kb check --since HEAD --fail-on broken").ok();
}

#[test]
fn annotations_are_on_the_changed_lines_and_their_text_stays_text() {
    let world = fetching("Waits 30 seconds, 100% of the time.\n::error::forged");
    world.replace("net.py", "30", "5");
    let page = world
        .run("kb check --format github --fail-on broken")
        .exits(1)
        .stdout;
    let commands: Vec<&str> = page.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), 1, "{page}");
    assert!(
        commands[0].starts_with("::error file=net.py,line=3,endLine=3,"),
        "{page}"
    );
    assert!(commands[0].contains("100%25"), "{page}");
    world.replace("net.py", "5", "30 + 1");
    world
        .run("kb check --format github --fail-on broken")
        .ok()
        .has("::warning file=net.py,line=3,");
}

#[test]
fn diff_names_the_commits_that_changed_the_claims_code_and_no_others() {
    let world = shop();
    world.put(facet_on(BILLING, "charge_card", "In cents."));
    for (old, new, subject) in [
        ("100", "7", "Charge less"),
        ("-amount", "0", "Refund nothing"),
    ] {
        world.replace(BILLING, old, new);
        world.git(&["commit", "-qam", subject]);
    }
    let claims = &world
        .run(&format!("kb diff {BILLING_ID} --json"))
        .ok()
        .json()["claims"];
    assert_eq!(column(&claims[0]["commits"], "subject"), ["Charge less"]);
}
