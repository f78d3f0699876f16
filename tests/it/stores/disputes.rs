//! What a merge does to texts and stamps that two branches wrote without knowing of each other.

use super::*;

/// The shop with `base`, after merging a branch that did `first` into one that then did `second`.
fn merged(base: Value, first: impl Fn(&World), second: impl Fn(&World)) -> World {
    let world = shared_shop().without_merge_drivers();
    world.put(base);
    world.commit();
    world.on_branch("a", || first(&world));
    world.on_branch("b", || second(&world));
    world.merge("a");
    world
}

/// The same with each branch writing first, since no outcome may rest on a clock.
fn merged_both_ways(base: Value, one: impl Fn(&World), other: impl Fn(&World)) -> [World; 2] {
    [
        merged(base.clone(), &one, &other),
        merged(base, &other, &one),
    ]
}

fn writing(spec: Value) -> impl Fn(&World) {
    move |world| drop(world.try_put(spec.clone(), "--force").ok())
}

/// Edits the billing file, and verifies every note.
fn verifying(old: &'static str, new: &'static str) -> impl Fn(&World) {
    move |world| {
        world.replace(BILLING, old, new);
        for id in world.ids() {
            world.run(&format!("kb verify {id}")).ok();
        }
        world.run("kb check").ok();
    }
}

#[test]
fn two_rewrites_show_wherever_the_note_does_until_a_write_settles_them() {
    let rewrite = |text: &str| {
        let mut story = flow();
        story["id"] = json!(FLOW_ID);
        story["steps"][1]["role"] = json!(format!("step {text}"));
        let lesson = json!({"id": TRAP_ID, "body": format!("Lesson {text}.")});
        json!([single(&format!("Summary {text}.")), lesson, story])
    };
    let base = json!([single("Base."), trap(), flow()]);
    let world = merged(
        base,
        writing(rewrite("halfup")),
        writing(rewrite("halfeven")),
    );
    world.run("init --client claude").ok();
    world.run("kb view --no-open").ok();
    world.run("kb render").ok();
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": world.path(BILLING)}});
    let pages = [
        (world.lookup(BILLING), "Summary,Lesson,step"),
        (world.run("kb lint"), "Summary,Lesson,step"),
        (world.run("kb search halfup"), "Summary,Lesson,step"),
        (world.run(&format!("kb show {BILLING_ID}")), "Summary"),
        (world.run(&format!("kb show {FLOW_ID}")), "step"),
        (world.run(&format!("gs {BILLING}")), "Summary,Lesson,step"),
        (world.run("find charge_card"), "Summary"),
        (
            world.prompt("why does charge_card in billing.py round"),
            "Summary",
        ),
        (world.hook("PostToolUse", read), "Lesson"),
    ];
    for (mut page, parts) in pages {
        for part in parts.split(',') {
            page = page
                .has(&format!("{part} halfup"))
                .has(&format!("{part} halfeven"));
        }
        page.has("[disputed]");
    }
    for file in ["index.html".to_owned(), format!("notes/{BILLING_ID}.md")] {
        let text = world.read(&format!("{SHARED_STORE}/{file}"));
        assert!(
            text.contains("Disputed") && text.contains("Summary halfup"),
            "{file}"
        );
    }
    world.run("kb list").has("(file, disputed, id");
    world.run("kb status").has("3 disputed");
    world.run("kb check").ok();

    for id in world.ids() {
        world.run(&format!("kb verify {id}")).ok();
    }
    assert_eq!(world.lint("disputed").len(), 3);
    world.put(rewrite("halfup"));
    assert_eq!(world.lint("disputed"), [""; 0]);
    world
        .lookup(BILLING)
        .has("Summary halfup")
        .lacks("halfeven");
}

#[test]
fn what_is_only_said_again_or_verified_disputes_nothing() {
    let whole_hub = |at: usize, detail: &str| {
        let mut spec = hub();
        spec["facets"][at]["detail"] = json!(detail);
        writing(spec)
    };
    let world = merged(hub(), whole_hub(0, "Rounds."), whole_hub(1, "Negates."));
    world
        .lookup(BILLING)
        .has("Rounds.")
        .has("Negates.")
        .lacks("disputed");

    let world = merged(hub(), whole_hub(0, "Rounds."), whole_hub(0, "Rounds."));
    world.lookup(BILLING).has("[fresh] charge_card: Rounds.");

    let verify = |world: &World| {
        let line = format!("kb verify {BILLING_ID} --symbol charge_card");
        world.run(&line).ok();
    };
    for world in merged_both_ways(hub(), whole_hub(0, "Rounds."), verify) {
        world.lookup(BILLING).has("[fresh] charge_card: Rounds.");
    }
}

#[test]
fn a_withdrawal_takes_back_only_what_its_writer_knew() {
    let target = json!({"kind": "facet", "key": "charge_card"});
    let part = json!({"op": "retract", "id": BILLING_ID, "target": target});
    let rewrite = || writing(facet("charge_card", "Rounds."));
    for world in merged_both_ways(hub(), rewrite(), writing(part)) {
        world.lookup(BILLING).has("Rounds.").has("Flips");
    }
    for world in merged_both_ways(hub(), rewrite(), writing(retraction(BILLING_ID))) {
        world
            .lookup(BILLING)
            .has("charge_card: [disputed] (1) Rounds. (or 2) Another branch retracted this note.")
            .lacks("Flips");
        world
            .try_put(facet("charge_card", "Rounds."), "--force")
            .ok();
        world.lookup(BILLING).has("[fresh] charge_card: Rounds.");
    }
    let verify = verifying("100", "100");
    for world in merged_both_ways(hub(), verify, writing(retraction(BILLING_ID))) {
        assert_eq!(world.ids(), [""; 0]);
    }

    let replace = json!({"op": "supersede", "id": TRAP_ID, "by": FLOW_ID});
    let correct = json!({"id": TRAP_ID, "body": "Learned meanwhile."});
    for world in merged_both_ways(json!([trap(), flow()]), writing(replace), writing(correct)) {
        assert!(world.lint("disputed")[0].contains("Learned meanwhile."));
        world.put(retraction(TRAP_ID));
        assert_eq!(world.lint("disputed"), [""; 0]);
    }
}

#[test]
fn a_correction_outlives_the_move_of_its_file_on_another_branch() {
    let rename = |world: &World| {
        world.git(&["mv", BILLING, "src/money.py"]);
        world.run(&format!("kb verify {BILLING_ID}")).ok();
    };
    for world in merged_both_ways(single("Original."), rename, writing(single("Corrected."))) {
        world
            .lookup("src/money.py")
            .has("[fresh] Original.")
            .has("(1) Corrected. (or 2) Another branch replaced this note by src-money-py");
        world.run("kb check").ok();
        world.put(retraction(BILLING_ID));
        assert_eq!(world.ids().len(), 1);
    }
}

#[test]
fn a_step_that_follows_its_code_merges_with_the_rewording_of_another() {
    let follow = |world: &World| {
        world.replace(ORDERS, "place", "submit");
        let mut steps = flow()["steps"].take();
        steps[0]["symbols"] = json!(["Order.submit"]);
        world.put(json!({"id": FLOW_ID, "steps": steps, "verified": [ORDERS]}));
    };
    let mut steps = flow()["steps"].take();
    steps[1]["role"] = json!("takes the money");
    let reword = writing(json!({"id": FLOW_ID, "steps": steps, "verified": [BILLING]}));
    for world in merged_both_ways(flow(), follow, reword) {
        world
            .run(&format!("kb show {FLOW_ID}"))
            .has("[fresh] step 1, src/orders.py Order.submit: sums the cart")
            .has("[fresh] step 2, src/billing.py charge_card: takes the money");
        world.run("kb check").ok();
    }
}

#[test]
fn two_branches_that_pass_the_check_pass_it_merged_until_the_code_changes_again() {
    let mut both = trap();
    both["anchors"][0]["symbols"] = json!(["charge_card", "refund_card"]);
    let mut summarised = hub();
    summarised["summary"] = json!("Money.");
    let world = merged(
        json!([summarised, both, flow()]),
        verifying("* 100", "* 100 + 0"),
        verifying("-amount", "0 - amount"),
    );
    world.run("kb check").ok();
    world.run("kb check --since main").ok();
    assert_eq!(world.states(BILLING_ID), ["unverified", "intact", "intact"]);
    assert_eq!(world.states(TRAP_ID), ["unverified"]);
    world
        .lookup(BILLING)
        .has("[not verified since a merge: src/billing.py]");

    world.append(BILLING, "# A comment.\n");
    world.run("kb check").ok();
    world.replace(BILLING, "+ 0", "+ 1");
    assert_eq!(world.states(BILLING_ID), ["changed", "changed", "intact"]);
    assert_eq!(world.states(TRAP_ID), ["changed"]);
}

#[test]
fn so_do_edits_within_one_function_or_a_file_with_no_grammar() {
    let function = "def f():\n    a = 1\n    b = 2\n    c = 3\n    d = 4\n    e = 5\n";
    for (path, note) in [
        (
            "long.py",
            json!({"type": "file-hub", "facets": [{"symbol": "f", "detail": "Counts."}]}),
        ),
        (
            "long.txt",
            json!({"type": "file-single", "summary": "Counts."}),
        ),
    ] {
        let world = shared_shop().without_merge_drivers();
        world.write(path, function);
        let mut note = note;
        note["path"] = json!(path);
        world.put(note);
        world.commit();
        let verify = format!("kb verify {}", world.ids()[0]);
        for digit in ["1", "3", "5"] {
            world.on_branch(digit, || {
                world.replace(path, digit, &format!("{digit}0"));
                world.run(&verify).ok();
            });
        }
        for branch in ["1", "3"] {
            world.merge(branch);
            world.run("kb check").ok();
        }
        world.replace(path, "b = 2\n    c = 30", "c = 30\n    b = 2");
        world.run("kb check").exits(1);
    }
}

#[test]
fn a_stamp_vouches_for_no_text_that_its_writer_had_not_seen() {
    let rewrite = writing(facet("charge_card", "Multiplies by exactly 100."));
    for world in merged_both_ways(hub(), rewrite, verifying("* 100", "* 7")) {
        assert_eq!(world.states(BILLING_ID), ["unverified", "fresh"]);
    }
}

#[test]
fn stamps_add_up_for_one_text_only() {
    let world = shop();
    world.put(json!([single("Cents."), trap()]));
    verifying("-amount", "0 - amount")(&world);
    world.git(&["checkout", BILLING]);
    assert_eq!(world.states(BILLING_ID), ["fresh"]);

    world.replace(BILLING, "-amount", "0 - amount");
    world.put(json!([single("Subtracts."), {"id": TRAP_ID, "body": "It subtracts."}]));
    world.git(&["checkout", BILLING]);
    assert_eq!(world.states(BILLING_ID), ["changed"]);
    assert_eq!(world.states(TRAP_ID), ["changed"]);
}

#[test]
fn a_correction_keeps_the_symptoms_unless_it_gives_its_own() {
    let world = shop();
    let mut lesson = trap();
    lesson["incidentAliases"] = json!(["refund doubles"]);
    world.put(lesson);
    let symptoms_after = |mut spec: Value| {
        spec["id"] = json!(TRAP_ID);
        world.put(spec);
        world.note(TRAP_ID)["incidentAliases"].take()
    };
    assert_eq!(
        symptoms_after(json!({"body": "One."})),
        json!(["refund doubles"])
    );
    assert_eq!(
        symptoms_after(json!({"body": "One.", "incidentAliases": ["sign flips"]})),
        json!(["sign flips"])
    );
    assert_eq!(
        symptoms_after(json!({"body": "Two.", "incidentAliases": []})),
        json!([])
    );
}

#[test]
fn repair_shows_each_version_and_its_call_ends_the_dispute() {
    let rewrite = |text: &str| {
        let mut story = flow();
        story["id"] = json!(FLOW_ID);
        story["steps"][1]["role"] = json!(format!("step {text}"));
        let lesson = json!({"id": TRAP_ID, "body": format!("Lesson {text}.")});
        json!([
            facet("charge_card", &format!("Facet {text}.")),
            lesson,
            story
        ])
    };
    let base = json!([hub(), trap(), flow()]);
    let withdrawals = json!([
        retraction(BILLING_ID),
        retraction(TRAP_ID),
        retraction(FLOW_ID)
    ]);
    for other in [rewrite("two"), withdrawals] {
        let world = merged(base.clone(), writing(rewrite("one")), writing(other));
        let page = world.run("kb repair").ok().has("3 notes").stdout;
        for text in ["[disputed] (1)", "Lesson one.", "Facet one."] {
            assert!(page.contains(text), "{page}");
        }
        world.send_suggested(&page, "Agreed.").ok();
        assert_eq!(world.lint("disputed"), [""; 0]);
    }
}

#[test]
fn lint_reports_a_repeat_that_a_merge_brought_and_none_that_was_meant() {
    let mut again = trap();
    again["title"] = json!("A refund is negative");
    let putting = |spec: Value| move |world: &World| drop(world.put(spec.clone()));
    let world = merged(hub(), putting(trap()), putting(again.clone()));
    let [repeat] = world.lint("repeat").try_into().unwrap();
    world
        .send_suggested(&repeat.replace(": coldstart", "\ncoldstart"), "")
        .ok();
    assert_eq!(world.lint("repeat"), [""; 0]);

    let world = shared_shop();
    world.put(trap());
    world.try_put(again, "--new").ok();
    assert_eq!(world.lint("repeat"), [""; 0]);
}
