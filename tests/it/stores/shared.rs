//! A shared write adds a file that a reviewer can read, and branches merge with no driver.

use super::*;
use crate::world::column;

/// The path and the text of the one file that git does not have yet.
#[track_caller]
fn new_file(world: &World) -> (String, String) {
    let dirty = world.dirty();
    let [status] = dirty.as_slice() else {
        panic!("{dirty:?}")
    };
    let path = status.strip_prefix("?? ").expect(status);
    (path.to_owned(), world.read(path))
}

fn is_generated(world: &World, path: &str) -> bool {
    let said = world.git(&["check-attr", "linguist-generated", path]);
    said.trim_end().ends_with("true")
}

#[test]
fn commit_publishes_the_notebook_and_nothing_else() {
    let world = shop();
    world.put(flow());
    world
        .run("kb init --commit-notebook")
        .ok()
        .has("The notebook is shared, with 1 note;");
    world.append(ORDERS, "# Staged.\n");
    world.git(&["add", ORDERS]);
    world
        .run("kb commit -m Notes")
        .ok()
        .prints(&["kb commit: committed the notebook, with 1 note changed"]);
    let shown = world.git(&["show", "--format=%s", "--name-only"]);
    let lines = shown.split_whitespace();
    assert_eq!(
        Vec::from_iter(lines.map(|line| line.split('_').next().unwrap())),
        [
            "Notes",
            ".coldstart/.gitignore",
            ".coldstart/notebook/.gitattributes",
            ".coldstart/notebook/.gitignore",
            ".coldstart/notebook/changes/.gitattributes",
            ".coldstart/notebook/changes/how-an-order-is-paid",
            ".coldstart/notebook/okf.yaml",
        ]
    );
    assert_eq!(
        world.git(&["status", "--porcelain", ".coldstart", "src"]),
        "M  src/orders.py\n"
    );
    world
        .run("kb commit")
        .ok()
        .prints(&["kb commit: nothing to commit"]);
}

#[test]
fn a_write_adds_one_file_with_its_sentence_first_and_a_restamp_is_generated() {
    let world = shared_shop();
    world.put(hub());
    world.run("kb compact").ok();
    world.commit();

    let mut both = hub();
    both["facets"][1]["detail"] = json!("Négatif, always.");
    world.try_put(both, "--force").ok();
    let (path, text) = new_file(&world);
    assert!(!is_generated(&world, &path));
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    assert_eq!(
        lines[1..4],
        [
            r#""facets": ["#,
            r#"{"symbol":"charge_card"},"#,
            r#"{"symbol":"refund_card","detail":"Négatif, always."}"#
        ]
    );
    assert_eq!(
        lines.iter().position(|it| it.contains("sha256")),
        Some(lines.len() - 2)
    );
    world.commit();

    for flags in ["", "--symbol refund_card"] {
        world.append(BILLING, "# Edited.\n");
        world.commit();
        world.run(&format!("kb verify {BILLING_ID} {flags}")).ok();
        let (path, text) = new_file(&world);
        assert!(
            is_generated(&world, &path) && !text.contains("always"),
            "{text}"
        );
        world.commit();
    }
    assert_eq!(world.states(BILLING_ID), ["intact", "fresh"]);
}

#[test]
fn a_reviewers_edit_to_a_change_file_is_read_and_searched() {
    let world = shared_shop();
    world.put(single("Mentions walrus."));
    let (path, _) = new_file(&world);
    world.run("kb search walrus").has(BILLING_ID);
    world.replace(&path, "walrus", "badger");
    world.run("kb search badger").has("Mentions badger.");
    world.write(&path, "{");
    assert!(world.lint("malformed")[0].contains("not valid JSON"));
}

#[test]
fn a_crlf_clone_reads_fresh_notes_and_stays_clean() {
    let world = shared_shop();
    world.put(json!([hub(), flow()]));
    world.run("kb commit").ok();
    world.git(&["clone", "-q", "-c", "core.autocrlf=true", ".", "../mate"]);
    let mate = world.at("../mate");
    assert!(mate.read(BILLING).contains('\r'));
    assert_eq!(
        column(&mate.run("kb list --json").json()["notes"], "state"),
        ["fresh"; 2]
    );
    mate.run("kb render").ok();
    mate.run("find charge_card").ok();
    assert_eq!(mate.git(&["status", "--porcelain", "-uall"]), "");
}

#[test]
fn branches_merge_to_the_same_notes_in_either_order_and_by_squash_or_rebase() {
    let world = shared_shop().without_merge_drivers();
    world.put(single("Base."));
    world.commit();
    for (branch, title) in [("a", "支付流程"), ("b", "订单导出")] {
        world.on_branch(branch, || {
            world.put(json!([
                {"id": BILLING_ID, "summary": branch, "identityAliases": [branch]},
                topic(title, branch),
            ]));
            world.run(&format!("kb verify {BILLING_ID}")).ok();
        });
    }
    let notes_after = |start: &str, command: &[&str]| -> Vec<Value> {
        world.git(&["checkout", "-qf", "--detach", start]);
        world.git(command);
        assert!(world.lint("malformed").is_empty());
        world.ids().iter().map(|id| world.note(id)).collect()
    };
    let merged = notes_after("a", &["merge", "--no-edit", "b"]);
    assert_eq!(merged, notes_after("b", &["merge", "--no-edit", "a"]));
    assert_eq!(merged, notes_after("a", &["rebase", "b"]));
    assert_eq!(merged, notes_after("b", &["merge", "--squash", "a"]));
    assert_eq!(merged.len(), 3);
    let note = world.note(BILLING_ID);
    assert_eq!(note["identityAliases"], json!(["card payments", "a", "b"]));
    assert_eq!(
        note["disputes"],
        json!([{"part": "summary", "texts": ["b", "a"]}])
    );
}

#[test]
fn a_revert_takes_back_one_write_and_disputes_nothing() {
    let world = shared_shop();
    for summary in ["First.", "Second.", "Third."] {
        world.put(single(summary));
        world.commit();
    }
    world.git(&["revert", "--no-edit", "HEAD~1"]);
    world
        .lookup(BILLING)
        .has("[fresh] Third.")
        .lacks("disputed");
    world.git(&["revert", "--no-edit", "HEAD~1"]);
    world.lookup(BILLING).has("[fresh] First.");
}

#[test]
fn a_stamp_of_a_reverted_note_is_no_note() {
    let world = shared_shop();
    world.put(trap());
    world.commit();
    world.run(&format!("kb verify {TRAP_ID}")).ok();
    world.commit();
    world.git(&["revert", "--no-edit", "HEAD~1"]);
    assert_eq!(world.ids(), [""; 0]);
}

#[test]
fn a_shared_notebook_goes_with_its_branch() {
    let main = shared_shop();
    let side = main.worktree("side");
    side.put(flow());
    side.run("kb commit").ok();
    assert!(main.ids().is_empty());
    main.git(&["merge", "-q", "side"]);
    assert_eq!(main.ids(), [format!("{FLOW_ID}-3557763f")]);
}

#[test]
fn unrelated_notes_with_one_title_on_two_branches_stay_two_notes() {
    let world = shared_shop();
    for (branch, summary) in [
        ("a", "Prices are cached for an hour."),
        ("b", "Templates compile once."),
    ] {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.put(topic("Cache gotcha", summary));
        world.commit();
    }
    world.git(&["merge", "-q", "--no-edit", "a"]);
    assert_eq!(world.ids().len(), 2);
}

#[test]
fn a_write_that_git_deletes_before_any_commit_is_kept_privately() {
    let world = shared_shop();
    world.on_branch("committed", || drop(world.put(flow())));
    world.git(&["checkout", "-q", "main"]);
    world.put(trap());
    world.git(&["stash", "-uq"]);
    world.put(single("Cleaned away."));
    world.git(&["clean", "-xdfq"]);
    let side = world.worktree("side");
    side.put(on_orders("Removed with its worktree."));
    assert_eq!(world.ids().len(), 1);
    world.git(&["worktree", "remove", "--force", "../side"]);

    world
        .lookup(ORDERS)
        .complains("kept as private")
        .has("Removed with its worktree.");
    world.lookup(BILLING).has("private").has("Cleaned away.");
    assert_eq!(world.ids().len(), 2);
    assert_eq!(world.dirty(), [""; 0]);
}

#[test]
fn a_recovered_rewrite_disputes_the_teams_text_until_any_write_settles_that() {
    let world = shared_shop();
    world.put(single("The team's."));
    world.run("kb compact").ok();
    world.commit();
    world.put(single("Discarded."));
    world.run("kb compact").ok();
    world.git(&["checkout", "."]);
    world
        .lookup(BILLING)
        .has("(1) Discarded. (or 2) The team's.");
    world.put(single("The team's.")).lacks("private");
    world.lookup(BILLING).lacks("Discarded.");
    assert!(!world.publishes("Discarded."));
}

#[test]
fn a_sparse_checkout_adds_its_writes_and_replaces_nothing() {
    let team = shared_shop();
    team.put(single("The team's."));
    team.run("kb compact").ok();
    team.commit();
    for (name, index) in [("full", "--no-sparse-index"), ("sparse", "--sparse-index")] {
        let me = team.clone_as(name);
        me.git(&["sparse-checkout", "set", index, "src"]);
        me.run("kb list").exits(2).complains("sparse-checkout add");
        me.put(single("Mine.")).has("sparse-checkout add");
        me.run("kb compact").exits(1);
        me.run("kb commit").ok();
        me.git(&["sparse-checkout", "add", ".coldstart"]);
        assert_eq!(me.dirty(), [""; 0]);
        let changed = me.git(&["show", "--format=", "--name-status"]);
        assert!(
            changed.starts_with("A\t") && changed.lines().count() == 1,
            "{changed}"
        );
        me.lookup(BILLING).has("Mine.").has("The team's.");
    }
}

#[test]
fn a_write_that_git_would_ignore_stays_private_and_says_why() {
    let world = shared_shop();
    world.write(".git/info/exclude", ".coldstart/**\n");
    world
        .put(single("Cents."))
        .has("git ignores the shared notebook by");
    world.git(&["clean", "-xdfq"]);
    assert_eq!(world.ids(), [BILLING_ID]);
}

#[test]
fn no_name_is_one_that_windows_or_a_case_blind_disk_refuses() {
    let world = shop();
    world.put(topic("Nul", "A title."));
    world.run("kb init --commit-notebook").ok();
    for id in ["aux", "com1"] {
        let mut named = topic(id, id);
        named["id"] = json!(id);
        world.put(named);
        world.put(json!({"id": id, "summary": "Again."}));
    }
    let names = || world.at(SHARED_STORE).snapshot().into_keys();
    let before: Vec<String> = names().collect();
    world.run("kb compact").ok();
    for path in before.into_iter().chain(names()) {
        let stem = path.rsplit('/').next().unwrap().split('.').next().unwrap();
        assert!(!["nul", "aux", "com1"].contains(&stem), "{path}");
        assert!(path == path.to_lowercase() && !path.contains(':'), "{path}");
    }
    assert_eq!(world.ids().len(), 3);
}

#[test]
fn diff_since_tells_a_branchs_changes_in_the_notes_own_words() {
    let world = shared_shop();
    world.put(json!([hub(), flow(), trap()]));
    world.run("kb compact").ok();
    world.commit();
    world.on_branch("work", || {
        world
            .try_put(facet("charge_card", "Rounds."), "--force")
            .ok();
        world.put(retraction(TRAP_ID));
        world.run(&format!("kb verify {FLOW_ID}")).ok();
    });
    world.put(on_orders("Not committed."));
    world.put_privately(topic("Mine", "Not the team's."));
    let page = world.run("kb diff --since main").ok().stdout;
    insta::assert_snapshot!(page, @r"
    kb diff: 3 shared notes changed since main
    Refunds are negative (trap, id refunds-are-negative-908af985): withdrawn
      + status: retracted
      - title: Refunds are negative
      - body: Callers must not negate again.
      - kind: trap
      - anchor: src/billing.py refund_card
    src/billing.py (file, id src-billing-py-004a1f78): changed
      - facet charge_card: Multiplies by 100.
      + facet charge_card: Rounds.
    src/orders.py (file, id src-orders-py-5b0cbed4): new
      + summary: Not committed.
      + anchor: src/orders.py
    Only verified again: how-an-order-is-paid-3557763f
    ");
    let one = world.run(&format!("kb diff {BILLING_ID} --since main --json"));
    assert_eq!(column(&one.json()["notes"], "id"), [BILLING_ID]);

    world.commit();
    world.run("kb compact").ok();
    world
        .run("kb diff --since HEAD")
        .prints(&["kb diff: 0 shared notes changed since HEAD"]);
    world
        .run("kb diff --since nowhere")
        .exits(1)
        .complains("nowhere");
}

#[test]
fn log_names_each_records_author_even_after_someone_else_compacts() {
    let world = shared_shop();
    for author in ["Ann", "Bo"] {
        world.put(single(&format!("By {author}.")));
        world.git(&["add", "-A"]);
        let author = format!("--author={author} <a@example.invalid>");
        world.git(&["commit", "-qm", "Note", &author]);
    }
    world.run("kb compact").ok();
    world.commit();
    world.put(single("Unsaved."));
    world.put_privately(single("Mine."));
    let log = format!("kb log {BILLING_ID}");
    world
        .run(&log)
        .has("by Ann, in ")
        .has("not committed yet")
        .has(") private");
    let mut sources = world.run(&format!("{log} --json")).json()["sources"].take();
    let authors = sources.as_array_mut().unwrap().iter_mut();
    assert_eq!(
        Value::from_iter(authors.map(|it| it["author"].take())),
        json!(["Ann", "Bo", null, null])
    );

    let url = format!("file://{}", world.path("").display());
    world.git(&["clone", "-q", "--depth=1", &url, "../shallow"]);
    world
        .at("../shallow")
        .run(&log)
        .has("in or before")
        .lacks("by Dev");
}
