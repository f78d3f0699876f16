//! After every step of a random series of changes, the kept index answers as a fresh build does.

use std::fs::{self, File};

use super::project::*;
use crate::world::World;

scenarios!(
    a_first_series_is_never_stale,
    a_second_series_is_never_stale
);

type Step = fn(&World, &mut Dice);

const STEPS: [(&str, Step); 12] = [
    ("insert lines", insert_lines),
    ("edit unseen", edit_keeping_size_and_time),
    ("add", add),
    ("delete", |world, dice| {
        world.remove(&any_module(world, dice))
    }),
    ("rename", rename),
    ("swap", swap),
    ("move a folder", move_folder),
    ("ignore", |world, dice| ignore(world, dice, ".gitignore")),
    ("exclude", |world, dice| {
        ignore(world, dice, ".git/info/exclude")
    }),
    ("ignore within", ignore_within),
    ("track or untrack", track_or_untrack),
    ("check out", check_out),
];

fn a_first_series_is_never_stale(world: &World) {
    series(world, 0x9e37_79b9_7f4a_7c15);
}

fn a_second_series_is_never_stale(world: &World) {
    series(world, 0x2545_f491_4f6c_dd1d);
}

/// Takes each kind of step twice, in a random order.
fn series(world: &World, seed: u64) {
    populate(world, 12);
    world.git(&["branch", "other", "HEAD~2"]);
    world.run("index").ok();
    let mut dice = Dice(seed);
    let mut deck = [STEPS, STEPS].concat();
    let mut taken = Vec::new();
    while !deck.is_empty() {
        let (name, step) = deck.swap_remove(dice.below(deck.len()));
        world.settle();
        step(world, &mut dice);
        taken.push(name);
        // Asked before the fresh build, which would give a late update time to land.
        let kept = answers(|query| world.run(query));
        assert_eq!(
            kept,
            world.fresh_answers(),
            "seed {seed:#x}, after {taken:?}"
        );
        if world.keeps {
            world.settle();
            world.answers_as(&kept, &format!("{taken:?}, on the keeper's word"));
        }
    }
}

/// Ignored ones too, since a change to them must show once they no longer are.
fn any_module(world: &World, dice: &mut Dice) -> String {
    let listing = world.git(&["ls-files", "--cached", "--others", "*/*.py"]);
    let mut paths: Vec<&str> = listing
        .lines()
        .filter(|path| world.path(path).exists())
        .collect();
    paths.sort();
    paths[dice.below(paths.len())].to_owned()
}

fn any_folder(world: &World, dice: &mut Dice) -> String {
    any_module(world, dice)
        .rsplit_once('/')
        .unwrap()
        .0
        .to_owned()
}

fn insert_lines(world: &World, dice: &mut Dice) {
    for path in [CORE, &any_module(world, dice)] {
        world.write(path, "# A ledger.\n".repeat(40) + &world.read(path));
    }
}

fn edit_keeping_size_and_time(world: &World, dice: &mut Dice) {
    let path = any_module(world, dice);
    let modified = world.path(&path).metadata().unwrap().modified().unwrap();
    let (old, new) = if world.read(&path).contains("settle(") {
        ("settle(", "rattle(")
    } else {
        ("rattle(", "settle(")
    };
    world.replace(&path, old, new);
    // A stamp on Windows has only the time that is put back here.
    if cfg!(windows) {
        return;
    }
    File::options()
        .write(true)
        .open(world.path(&path))
        .unwrap()
        .set_modified(modified)
        .unwrap();
}

fn add(world: &World, dice: &mut Dice) {
    let number = dice.below(100);
    world.write(
        &format!("{}/new{number}/mod{number:02}.py", any_folder(world, dice)),
        module(number),
    );
}

fn rename(world: &World, dice: &mut Dice) {
    let to = format!(
        "{}/mod{}.py",
        any_folder(world, dice),
        100 + dice.below(900)
    );
    fs::rename(world.path(&any_module(world, dice)), world.path(&to)).unwrap();
}

/// Both names stay, with files of one size and age behind them.
fn swap(world: &World, dice: &mut Dice) {
    let one = any_module(world, dice);
    let other = any_module(world, dice);
    if one != other {
        for (from, to) in [(&*one, "aside"), (&other, &one), ("aside", &other)] {
            fs::rename(world.path(from), world.path(to)).unwrap();
        }
    }
}

fn move_folder(world: &World, dice: &mut Dice) {
    let to = format!("pkg{}", 100 + dice.below(900));
    fs::rename(world.path(&any_folder(world, dice)), world.path(&to)).unwrap();
}

/// Replaces the rules, so that what they hid comes back.
fn ignore(world: &World, dice: &mut Dice, rules: &str) {
    world.write(
        rules,
        format!(
            "/{}/\n/{}\n",
            any_folder(world, dice),
            any_module(world, dice)
        ),
    );
}

fn ignore_within(world: &World, dice: &mut Dice) {
    let kept = any_module(world, dice);
    let (folder, name) = kept.rsplit_once('/').unwrap();
    world.write(&format!("{folder}/.gitignore"), format!("*.py\n!{name}\n"));
}

/// Changes only git's index, which decides whether a file that a rule matches is searched.
fn track_or_untrack(world: &World, dice: &mut Dice) {
    let folder = any_folder(world, dice);
    match dice.below(3) {
        0 => world.git(&["add", "--force", &folder]),
        _ => world.git(&["rm", "-rqf", "--cached", "--ignore-unmatch", &folder]),
    };
}

fn check_out(world: &World, _: &mut Dice) {
    world.commit();
    let branch = if world.git(&["branch", "--show-current"]).trim() == "main" {
        "other"
    } else {
        "main"
    };
    world.git(&["checkout", "-qf", branch]);
}
