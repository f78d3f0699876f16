//! Any file of the cache may be cut short, garbled, lost or unusable, and no answer shows it.

use std::fs::{self, File};
use std::path::Path;

use super::project::*;
use crate::shop::topic;
use crate::world::World;

scenarios!(
    damage_to_any_one_file_changes_no_answer,
    failing_locks_stop_notes_but_no_query
);

type Damage = fn(&mut Vec<u8>, &mut Dice);

const DAMAGE: [(&str, Damage); 4] = [
    ("emptying", |bytes, _| bytes.clear()),
    ("truncating", |bytes, dice| {
        bytes.truncate(dice.below(bytes.len()))
    }),
    ("flipping a bit of", |bytes, dice| {
        let at = dice.below(bytes.len());
        bytes[at] ^= 1;
    }),
    // What a power cut leaves of a file whose length reached the disk first.
    ("zeroing the end of", |bytes, _| {
        let kept = bytes.len() * 7 / 8;
        bytes[kept..].fill(0);
    }),
];

fn damage_to_any_one_file_changes_no_answer(world: &World) {
    populate(world, 4);
    let expected = world.fresh_answers();
    let mut dice = Dice(0x5851_f42d_4c95_7f2d);
    assert_ne!(expected[1]["editedTogether"], serde_json::json!([]));
    world.run("index").ok();
    let cache = world.cache_folder();
    // A rebuilt file may have a new name, so each is picked by its place in the listing.
    let filled = || {
        files_in(&cache)
            .into_iter()
            .filter(|file| file.metadata().unwrap().len() > 2)
            .collect::<Vec<_>>()
    };
    for place in 0..filled().len() {
        let pick = || filled().into_iter().cycle().nth(place).unwrap();
        for (name, damage) in DAMAGE {
            world.settle();
            let file = pick();
            spoil(&file, |bytes| damage(bytes, &mut dice));
            world.answers_as(&expected, &format!("{name} {}", file.display()));
        }
        let file = pick();
        fs::remove_file(&file).unwrap();
        world.answers_as(&expected, &format!("deleting {}", file.display()));
    }
    world.recovers();
}

/// In place and with the time put back, so that little but the content tells.
fn spoil(file: &Path, damage: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    damage(&mut bytes);
    fs::write(file, bytes).unwrap();
    // A stamp on Windows has only the time that is put back here.
    if cfg!(windows) {
        return;
    }
    File::options()
        .write(true)
        .open(file)
        .unwrap()
        .set_modified(modified)
        .unwrap();
}

/// A folder in a lock file's place fails as a network drive without locks does.
fn failing_locks_stop_notes_but_no_query(world: &World) {
    populate(world, 4);
    world.put(topic("First", "Kept."));
    world.run("index").ok();
    let mut locks = files_in(&world.cache_folder());
    locks.extend(world.snapshot().into_keys().map(|name| world.path(&name)));
    locks.retain(|file| file.extension().is_some_and(|ending| ending == "lock"));
    for lock in &locks {
        fs::remove_file(lock)
            .and_then(|()| fs::create_dir(lock))
            .unwrap();
    }
    world.remove(&module_path(1));
    world.write(&module_path(5), module(5));
    world.answers_as(&world.fresh_answers(), "breaking the locks");
    world
        .run("index")
        .exits(1)
        .complains("cannot save the index");
    world
        .try_put(topic("Second", "Lost."), "")
        .exits(1)
        .complains("cannot write to");
    assert_eq!(world.ids(), ["first"]);

    for lock in locks.iter() {
        fs::remove_dir(lock).unwrap();
    }
    world.recovers();
}
