//! What could not be checked says so. It is not missing, and no absence holds over it.

use serde_json::json;

use crate::shop::*;
use crate::world::{World, column};

const ALLOW_PATHS: [&str; 2] = ["-c", "protocol.file.allow=always"];

/// A shared shop with the submodule `lib`, a note on that, and an absence.
fn with_submodule() -> World {
    let world = shared_shop();
    let library = world.clone_as("library");
    library.git(&["rm", "-qr", ".coldstart"]);
    library.write("tax.py", "def vat(amount):\n    return amount // 5\n");
    library.commit();
    world.git(
        &[
            &ALLOW_PATHS[..],
            &["submodule", "add", "-q", "../library", "lib"],
        ]
        .concat(),
    );
    world.put(json!([
        facet_on("lib/tax.py", "vat", "Divides by 5."),
        absence()
    ]));
    world.commit();
    world
}

#[track_caller]
fn assert_unchecked(world: &World, reason: &str) {
    let checked = world.run("kb check --json").ok().json();
    assert_eq!(
        column(&checked["unchecked"], "state"),
        ["unverified", "unverified"]
    );
    let page = world.run("kb check").ok().lacks("holds").stdout;
    assert_eq!(page.matches(reason).count(), 2, "{page}");
    world.run("kb lint").ok().has("0 findings");
    world.run("kb prune").ok().has("0 notes");
}

#[test]
fn a_file_outside_a_sparse_checkout_is_not_checked() {
    let world = shared_shop();
    world.write("web/page.py", "def page():\n    pass\n");
    world.put(json!([
        facet_on("web/page.py", "page", "Empty."),
        absence()
    ]));
    world.commit();
    world.git(&["sparse-checkout", "set", "src", ".coldstart"]);
    assert_unchecked(&world, "outside the sparse checkout");
}

#[test]
fn a_file_in_an_absent_submodule_is_not_checked() {
    assert_unchecked(&with_submodule().clone_as("mate"), "submodule");
}

#[test]
fn a_check_since_a_commit_sees_a_submodule_bump() {
    let world = with_submodule();
    let library = world.at("lib");
    library.replace("tax.py", "5", "4");
    library.commit();
    world.commit();
    world
        .run("kb check --since HEAD~")
        .exits(1)
        .has("5 is gone");
    world.run("kb check --since HEAD").ok();
}

#[test]
fn a_file_that_cannot_be_decoded_is_never_missing_or_broken() {
    let world = shop();
    world.put(hub());
    world.write(BILLING, b"def charge_card(amount):\n    return '\xff'\n");
    assert_eq!(world.states(BILLING_ID), ["changed", "changed"]);
    world
        .run("kb check --fail-on broken")
        .ok()
        .has("not valid UTF-8");
    world
        .run(&format!("kb diff {BILLING_ID}"))
        .has("\n def charge_card(amount):\n");
}

#[test]
fn an_absence_does_not_hold_over_a_pointer_to_a_large_file() {
    let world = shop();
    world.write(
        "schema.sql",
        "version https://git-lfs.github.com/spec/v1\nsize 12345\n",
    );
    world.put(absence());
    world
        .run(&format!("kb show {ABSENCE_ID}"))
        .has("[absence not re-verified: not fetched from Git LFS: schema.sql]");
}
