//! Private notes outlive whatever git does to a working tree, and never reach it unasked.

use super::*;

#[test]
fn a_notebook_is_private_without_any_set_up() {
    let world = shop();
    world.put(flow());
    world.run("find charge_card").ok();
    assert_eq!(world.git(&["status", "--porcelain", "-uall"]), "");
    world
        .run("kb commit")
        .exits(1)
        .complains("--commit-notebook");
    world.run("kb init").ok();
    assert_eq!(
        world.git(&["status", "--porcelain", "-uall", ".coldstart"]),
        ""
    );
}

#[test]
fn worktrees_share_a_private_notebook_and_judge_it_by_their_own_code() {
    let main = shop();
    main.put(single("Cents."));
    let side = main.worktree("side");
    side.put(flow());
    side.replace(BILLING, "100", "7");
    assert_eq!(
        [main.states(BILLING_ID), side.states(BILLING_ID)],
        [["fresh"], ["changed"]]
    );
    side.git(&["checkout", BILLING]);
    main.git(&["worktree", "remove", "../side"]);
    assert_eq!(main.ids(), [FLOW_ID, BILLING_ID]);
}

#[test]
fn they_outlive_a_clean_a_stash_and_a_sparse_checkout_and_hooks_go_on() {
    let world = shop();
    world.run("init --client claude").ok();
    world.commit();
    world.put(single("Converts to cents."));
    for command in [
        "clean -xdffq",
        "stash --all -q",
        "sparse-checkout set --no-cone /src/ /.claude/",
    ] {
        world.git(&command.split(' ').collect::<Vec<_>>());
        world.lookup(BILLING).has("[fresh] Converts to cents.");
        world
            .prompt("why does charge_card in billing.py round")
            .has("Converts to cents.");
    }
}

#[test]
fn a_project_in_a_subfolder_has_its_own_and_is_found_after_a_clean() {
    let world = shop();
    world.put(on_orders("Of the top."));
    let note = json!({"type": "file-single", "path": "billing.py", "summary": "Of the part."});
    world.try_put(note, "--root src").ok();
    world.git(&["clean", "-xdfq"]);
    world.at("src").lookup("billing.py").has("Of the part.");
    assert_eq!(world.at("src").ids().len(), 1);
    assert_eq!(world.ids().len(), 1);

    world.at("src").put(topic("Another", "Of the part too."));
    world.git(&["mv", "src", "lib"]);
    assert_eq!(world.at("lib").ids().len(), 2);
    world.at("lib").run("kb migrate").ok();
    world.git(&["clean", "-xdfq"]);
    assert_eq!(world.at("lib").ids().len(), 2);
}

#[test]
fn a_worktree_of_a_submodule_has_the_submodules_notes() {
    let library = shop();
    let outer = library.clone_as("outer");
    let source = library.path("").display().to_string();
    let add = ["submodule", "add", "-q", &source, "library"];
    outer.git(&[&["-c", "protocol.file.allow=always"][..], &add].concat());
    let inner = outer.at("library");
    inner.put(single("Cents."));
    inner.git(&["worktree", "add", "-q", "../../side"]);
    let side = outer.at("../side");
    side.put(flow());
    assert_eq!(side.ids(), [FLOW_ID, BILLING_ID]);
    assert_eq!(inner.ids(), [FLOW_ID, BILLING_ID]);
    outer.run("kb list").exits(2);
}

#[test]
fn no_pull_or_checkout_of_a_shared_notebook_loses_or_publishes_them() {
    let team = shop();
    let me = team.clone_as("me");
    me.put(json!([single("My own finding."), trap()]));
    me.run("kb view --no-open").ok();
    me.run("graph --no-open").ok();
    team.run("kb init --commit-notebook").ok();
    team.put(single("The team's finding."));
    team.run("kb commit").ok();

    me.git(&["fetch", "-q"]);
    me.git(&["checkout", "-q", "origin/main"]);
    me.git(&["checkout", "-q", "main"]);
    assert_eq!(me.dirty(), [""; 0]);
    me.lookup(BILLING).has("My own finding.").lacks("private");

    me.git(&["pull", "-q"]);
    me.lookup(BILLING)
        .has("(file, partly private, disputed, id")
        .has("My own finding.")
        .has("The team's finding.")
        .has("Refunds are negative (trap, private, id");
    me.run("kb commit").ok();
    assert!(!me.publishes("My own finding") && !me.publishes("negative"));
}

#[test]
fn a_branch_from_before_the_sharing_writes_privately() {
    let world = shop();
    world.git(&["branch", "old"]);
    world.run("kb init --commit-notebook").ok();
    world.put(hub());
    world.commit();
    world.git(&["checkout", "-q", "old"]);
    world.put(facet("audit", "Written on the old branch."));
    assert_eq!(world.dirty(), [""; 0]);
    world.git(&["checkout", "-q", "main"]);
    world
        .lookup(BILLING)
        .has("[private] audit: Written on the old branch.")
        .has("[fresh] charge_card: Multiplies by 100.");
}

#[test]
fn without_git_they_stay_in_the_folder_until_there_is_a_repository() {
    let world = shop();
    std::fs::remove_dir_all(world.path(".git")).unwrap();
    world.put(single("Cents."));
    assert!(world.path(&shared_log_of(BILLING_ID)).is_file());
    world.git(&["init", "-q"]);
    world.put(flow());
    assert!(world.path(&log_of(BILLING_ID)).is_file());
    assert!(!world.publishes("Cents."));
}

/// Runs as in a sandbox that may change the working tree but not git's folder.
#[cfg(target_os = "linux")]
fn in_sandbox(main: &World, checkout: &World, line: &str, input: Value) {
    use std::os::unix::fs::MetadataExt;

    let chmod = |mode: &str| Output::of(main.command("chmod").args(["-R", mode, ".git"]), "").ok();
    // Permissions bind root only once it gives up the right to override them.
    let is_root = main.path(BILLING).metadata().unwrap().uid() == 0;
    let mut writer = checkout.command(if is_root { "setpriv" } else { "env" });
    if is_root {
        writer.args(["--bounding-set=-dac_override", "--inh-caps=-dac_override"]);
    }
    writer.arg(crate::world::BINARY).args(line.split(' '));
    chmod("a-w");
    let written = Output::of(&mut writer, input.to_string());
    chmod("u+w");
    written.ok();
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandbox_writes_to_the_outbox_and_the_next_hook_carries_that_over() {
    let main = shop();
    main.run("init --client claude").ok();
    main.commit();
    main.put(single("Cents."));
    let side = main.worktree("side");
    let specs = json!([flow(), single("Whole cents.")]);
    in_sandbox(&main, &side, "kb write -", specs);
    in_sandbox(&main, &side, "kb view --no-open", Value::Null);
    assert_eq!(side.ids(), [FLOW_ID, BILLING_ID]);
    assert_eq!(side.dirty(), [""; 0]);
    assert_eq!(main.ids(), [BILLING_ID]);

    side.prompt("carry on");
    side.remove(".coldstart/.gitignore");
    assert_eq!(side.dirty(), [""; 0]);
    main.git(&["worktree", "remove", "../side"]);
    assert_eq!(main.ids(), [FLOW_ID, BILLING_ID]);
    main.lookup(BILLING).has("Whole cents.").lacks("disputed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandbox_writes_both_shared_and_private_notes() {
    let world = shared_shop();
    in_sandbox(&world, &world, "kb write -", single("For all."));
    in_sandbox(&world, &world, "kb write - --private", on_orders("For me."));
    world.lookup(ORDERS).has("private");
    assert!(world.publishes("For all.") && !world.publishes("For me."));
}

#[test]
fn only_the_main_checkout_purges_them() {
    let main = shop();
    main.put(single("Cents."));
    let side = main.worktree("side");
    side.run("unwire --purge").ok().has("All worktrees use");
    assert_eq!(main.ids(), [BILLING_ID]);
    main.run("unwire --purge").ok().has("with 1 note");
    assert!(!main.path(".git/coldstart").exists());
}
