//! `find` by the messages of commits.

use super::{BILLING, ORDERS, store};
use crate::dice::Dice;
use crate::world::{World, column};

fn ranked(world: &World, query: &str) -> Vec<String> {
    let found = world.run(&format!("find {query} --json")).ok().json();
    column(&found["ranked"], "path")
}

#[test]
fn a_file_is_found_by_its_messages_alone_under_its_present_name() {
    let world = store();
    world.change(BILLING, "100", "1000", "Stop the flickering total");
    world.git(&["mv", BILLING, "src/payments.py"]);
    world.change("src/payments.py", "-amount", "-abs(amount)", "Tidy");
    world.write(BILLING, "OTHER = 1\n");
    world.commit();
    assert_eq!(ranked(&world, "flickering"), ["src/payments.py"]);
    world
        .run("find flickering")
        .has("In no file as a whole word: flickering")
        .has(" Stop the flickering total\n");
    assert_eq!(ranked(&world, "flickering --path lib"), [""; 0]);
}

#[test]
fn messages_decide_between_files_that_match_alike_and_being_busy_does_not() {
    let world = store();
    for name in ["a", "b", "c"] {
        world.write(
            &format!("src/{name}.py"),
            "def send(invoice):\n    return 0\n",
        );
    }
    world.commit();
    for number in 0..4 {
        world.append("src/a.py", "\n");
        world.commit_as(&format!("Tidy, part {number}"));
    }
    world.append("src/c.py", "\n");
    world.commit_as("Send an invoice once");
    assert_eq!(
        ranked(&world, "send invoice"),
        ["src/c.py", "src/b.py", "src/a.py"]
    );
}

#[test]
fn only_what_head_reaches_counts() {
    let world = store();
    world.git(&["checkout", "-qb", "side"]);
    world.change(BILLING, "100", "1000", "Stop the flickering");
    assert_eq!(ranked(&world, "flickering"), [BILLING]);
    world.git(&["checkout", "-q", "main"]);
    assert_eq!(ranked(&world, "flickering"), [""; 0]);
}

#[test]
fn no_secret_name_or_address_is_kept_or_found() {
    let world = store();
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let message = format!(
        "Revert flickering {token}, thanks to Quilla Vantrop\n\n\
         It broke for zorb@example.invalid.\n\nSigned-off-by: Wexford Plinth <wp@example.invalid>"
    );
    world.change(BILLING, "100", "1000", &message);
    for page in ["find flickering", "why src/billing.py", "capture --seed"] {
        let mut output = world
            .run(page)
            .ok()
            .has("Revert flickering ghp_[redacted], thanks to …");
        for word in [
            token.as_str(),
            "Quilla",
            "zorb",
            "Wexford",
            "example.invalid",
        ] {
            output = output.lacks(word);
            assert_eq!(world.home().at(".cache").files_holding(word), [""; 0]);
        }
    }
    assert_eq!(ranked(&world, "Quilla zorb Wexford"), [""; 0]);
}

#[test]
fn a_clone_without_its_history_answers_by_the_text_and_fetches_nothing() {
    let world = store();
    world.git(&["mv", BILLING, "src/payments.py"]);
    world.change("src/payments.py", "100", "1000", "Move");
    world.change(ORDERS, "sum(", "max(", "Stop the flickering");
    for (option, found) in [
        ("--depth=1", 0),
        ("--filter=tree:0", 0),
        ("--filter=blob:none", 1),
    ] {
        let clone = world.clone_with(option);
        let objects = clone.at(".git/objects").snapshot();
        assert_eq!(ranked(&clone, "flickering").len(), found, "{option}");
        assert_eq!(ranked(&clone, "place_order"), [ORDERS]);
        clone
            .run("why orders.py place_order")
            .ok()
            .has("not searched");
        clone.run("capture --seed").ok().has("How to build");
        assert_eq!(clone.at(".git/objects").snapshot(), objects, "{option}");
    }
}

#[test]
fn an_answer_equals_a_first_build_s_after_any_series_of_git_commands() {
    const WORDS: [&str; 4] = ["flicker", "rounding", "timeout", "retry"];
    let world = store();
    let mut dice = Dice(21);
    world.git(&["branch", "side"]);
    let mut branches = ["main", "side"];
    for step in 0..30 {
        let message = format!("Mend {} {}", WORDS[dice.below(4)], WORDS[dice.below(4)]);
        // Each branch has files of its own, so that every merge is clean.
        let own = world.git(&["ls-files", branches[0]]);
        let own: Vec<&str> = own.lines().collect();
        let fresh = format!("{}/f{step}.py", branches[0]);
        match dice.below(7) {
            0 => {
                branches.swap(0, 1);
                world.git(&["checkout", "-q", branches[0]]);
            }
            1 => drop(world.git(&["merge", "-q", "--no-edit", branches[1]])),
            2 if !own.is_empty() => {
                world.git(&["mv", own[dice.below(own.len())], &fresh]);
                world.commit_as(&message);
            }
            3 => {
                world.commit();
                world.run("index").ok();
                world.write(&fresh, format!("retry_{step} = 1\n"));
                world.git(&["add", "-A"]);
                world.git(&["commit", "-q", "--amend", "-m", &message]);
            }
            4 if !own.is_empty() => {
                world.append(own[dice.below(own.len())], "x = 1\n");
                world.commit_as(&message);
            }
            _ => {
                world.write(&fresh, format!("retry_{step} = 1\n"));
                world.commit_as(&message);
            }
        }
        let query = "find flicker retry --json --via";
        let first_build = world
            .run(&format!("{query} --cache-dir ../cache{step}"))
            .ok();
        assert_eq!(
            world.run(query).ok().stdout,
            first_build.stdout,
            "step {step}"
        );
    }
}

#[test]
fn git_s_settings_for_logs_change_nothing() {
    let world = store();
    world.change(BILLING, "100", "1000", "Stop the flickering café");
    for (key, value) in [
        ("log.showRoot", "false"),
        ("color.ui", "always"),
        ("i18n.logOutputEncoding", "UTF-16"),
        ("diff.renames", "copies"),
        ("format.pretty", "oneline"),
    ] {
        world.git(&["config", key, value]);
    }
    assert_eq!(ranked(&world, "café"), [BILLING]);
    world.run("why src/billing.py").has("Start the store");
}
