//! A lesson's `appliesTo`: how it is written, when it is stale, and which pages show it.

use serde_json::json;

use crate::shop::*;
use crate::world::column;

const ID: &str = "whole-cents";

#[test]
fn places_are_stored_from_the_root_and_an_anchor_on_one_means_the_same() {
    let world = shop();
    let mut lesson = rule(
        "Whole cents",
        &["billing.py", "../src", "/src/", "*.sql", "!src/orders.py"],
    );
    lesson["anchors"] = json!([{"path": "db/**"}, {"path": "."}, {"path": ORDERS}]);
    world.at("src").put(lesson);
    let note = world.note(ID);
    let places = [BILLING, "src/", "*.sql", "!src/orders.py", "db/**", "."];
    assert_eq!(note["appliesTo"], json!(places));
    assert_eq!(column(&note["anchors"], "path"), [ORDERS]);
    world
        .put(json!({"id": ID, "appliesTo": ["lang"]}))
        .has("matches no file yet");
    world.put(json!({"id": ID, "anchors": [{"path": "src"}]}));
    assert_eq!(world.note(ID)["appliesTo"], json!(["lang", "src/"]));
}

#[test]
fn a_bad_address_is_refused_with_its_cause() {
    let world = shop();
    for (places, complaint) in [
        (&[][..], "or give `appliesTo`"),
        (&["../elsewhere"], "is not a file inside"),
        (&["src/[a"], "not a usable glob"),
        (&["all the tests"], "is no file or folder"),
        (&["!src"], "has only exceptions"),
        (&[".git/hooks"], "not part of the project"),
    ] {
        world
            .try_put(rule("Whole cents", places), "")
            .exits(1)
            .has(complaint);
    }
    let mut story = flow();
    story["appliesTo"] = json!(["src"]);
    world
        .try_put(story, "")
        .exits(1)
        .has("write a lesson instead");
}

#[test]
fn it_is_stale_only_when_all_that_it_matched_is_gone() {
    let world = shared_shop();
    world.put(json!([
        rule("Whole cents", &["src/"]),
        rule("Named columns", &["*.sql"])
    ]));
    world.commit();
    world.remove(BILLING);
    world.append(ORDERS, "x = 1\n");
    world.commit();
    world.run("kb check").ok();
    world.remove(ORDERS);
    world.write("src/.gitignore", "*\n");
    let page = "kb check: 1 of 2 notes made stale since HEAD, 1 broken";
    world
        .run("kb check --since HEAD")
        .exits(1)
        .has(page)
        .has("[place missing: nothing is left of src/]");
    world.commit();
    world.run("kb check --since HEAD").ok();
    world.run("kb prune").ok().has("1 note whose");
    world.write("lib/pay.py", CHARGE);
    world
        .send_suggested(&world.run("kb repair").stdout, "lib")
        .ok();
    world.run("kb check").ok();
}

#[test]
fn every_page_shows_it_with_whose_word_it_is() {
    let world = shop();
    let mut stated = rule("Whole cents", &["src/"]);
    stated["statedBy"] = json!("user");
    world.put(json!([stated, rule("Use pnpm", &["."])]));
    for command in [
        "kb lookup src",
        "kb lookup src/billing.py",
        "kb lookup src/unborn.py",
        "gs src/billing.py",
        "kb search cents",
        "kb show whole-cents",
        "kb list",
        "find whole cents",
    ] {
        world
            .run(command)
            .has("Whole cents")
            .has("[applies to src/]")
            .has("stated by the user");
        world
            .run(&format!("{command} --json"))
            .has("\"statedBy\"")
            .has("\"appliesTo\"");
    }
    world
        .run("kb lookup src")
        .has("+1 note on the whole repository");
    world
        .run("kb lookup .")
        .ok()
        .has("Use pnpm, always.")
        .has("inferred by an agent")
        .lacks("cents");
    world.run("kb lookup docs").exits(2);
}

#[test]
fn sharing_keeps_its_kind_and_its_address() {
    let world = shop();
    world.put(rule("Whole cents", &["lang/"]));
    world.put(json!({"id": ID, "appliesTo": ["src/"], "statedBy": "user"}));
    world.run("kb init --commit-notebook").ok();
    world.commit();
    let note = world.clone_as("mate").note(ID);
    assert_eq!(
        [&note["kind"], &note["appliesTo"][0], &note["statedBy"]],
        ["rule", "src/", "user"]
    );
    assert_eq!(world.at(SHARED_STORE).files_holding("lang/"), [""; 0]);
}

#[test]
fn what_the_user_states_is_held_only_by_what_the_user_stated() {
    let world = shop();
    world.put(rule("Whole cents", &["src/"]));
    let mut stated = rule("Whole cents", &["."]);
    world.try_put(stated.clone(), "").exits(3);
    stated["statedBy"] = json!("user");
    world.put(stated.clone()).has("it resembles whole-cents");
    world.try_put(stated, "").exits(3);
}

#[test]
fn plain_lines_write_the_same_however_they_were_saved() {
    let text = "flow: How it's paid\nstep: src/billing.py charge_card: takes `$100`\nIt says \"ok\".\n\n\
        rule: Целые центы\napplies to: src\nБез дробей.\n";
    let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for input in [text, &saved_on_windows] {
        let world = shop();
        world.pipe("kb write -", input).ok();
        let note = world.note("how-it-s-paid");
        assert_eq!(
            [&note["summary"], &note["state"]],
            ["It says \"ok\".", "fresh"]
        );
        assert_eq!(note["steps"][0]["role"], "takes `$100`");
        world.run("kb lookup src").has("Без дробей.");
    }
}

#[test]
fn new_words_are_the_users_only_if_their_writer_says_so() {
    let world = shop();
    let mut stated = rule("Whole cents", &["src/"]);
    stated["statedBy"] = json!("user");
    world.put(stated);
    world.put(json!({"id": ID, "appliesTo": ["*.sql"]}));
    world.put(json!({"id": ID, "body": "No floats.", "statedBy": "user"}));
    assert_eq!(world.note(ID)["statedBy"], "user");
    world
        .put(json!({"id": ID, "body": "Floats may do."}))
        .has("inferred by an agent");
    assert_eq!(world.note(ID)["statedBy"], "agent");
    world.run("kb lookup src").exits(2);
}

#[test]
fn a_merge_keeps_the_places_of_both_branches_until_one_is_written_again() {
    let world = shop();
    world.put(rule("Whole cents", &["src/"]));
    world.run("kb init --commit-notebook").ok();
    world.commit();
    let mate = world.clone_as("mate");
    for (clone, place) in [(&mate, "db/"), (&world, "web/")] {
        clone.put(json!({"id": ID, "appliesTo": ["src/", place]}));
        clone.commit();
    }
    world.git(&["pull", "-q", "--no-rebase", "--no-edit", "../mate"]);
    assert_eq!(world.note(ID)["appliesTo"], json!(["src/", "db/", "web/"]));
    world.put(json!({"id": ID, "appliesTo": ["web/"]}));
    assert_eq!(world.note(ID)["appliesTo"], json!(["web/"]));
}
