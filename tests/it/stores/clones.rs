//! Three clones write, verify, branch, merge, rebase, revert, clean and compact at random, with no
//! merge driver. Nothing conflicts, no text is lost or leaked, and all end with the same notes.

use std::collections::BTreeSet;

use super::*;
use crate::dice::Dice;

const STEPS_TAKEN: usize = 70;
const FACETS: [&str; 2] = ["charge_card", "refund_card"];

type Step = fn(&mut Team, usize);

const STEPS: [(&str, Step); 15] = [
    ("write", |team, who| team.write(who, "")),
    ("write and commit", Team::write_and_commit),
    ("write and commit", Team::write_and_commit),
    ("write and commit", Team::write_and_commit),
    ("write privately", |team, who| team.write(who, "--private")),
    ("verify", Team::verify),
    ("edit and verify on main", Team::edit_on_main),
    ("clean", |team, who| {
        drop(team.clones[who].git(&["clean", "-xdfq"]))
    }),
    ("merge main", |team, who| {
        team.update(who, &["merge", "--no-edit"])
    }),
    ("rebase", |team, who| team.update(who, &["rebase"])),
    ("revert", Team::revert),
    ("land", |team, who| team.land(who, "--no-edit")),
    ("squash", |team, who| team.land(who, "--squash")),
    ("land and branch anew", Team::branch_anew),
    ("compact", Team::compact),
];

struct Team {
    /// Each is on its branch `work` between steps.
    clones: [World; 3],
    dice: Dice,
    texts: Vec<Text>,
    /// Each clone's last commit of a write, with the texts in it.
    revertible: [Option<(String, Vec<String>)>; 3],
    /// The texts that a later write of their part has seen, or that were reverted.
    replaced: BTreeSet<String>,
}

/// A word that one acknowledged write holds, and no other.
struct Text {
    word: String,
    author: usize,
    is_private: bool,
}

#[test]
fn a_first_team_converges() {
    run(0x9e37_79b9_7f4a_7c15);
}

#[test]
fn a_second_team_converges() {
    run(0x2545_f491_4f6c_dd1d);
}

fn run(seed: u64) {
    let mut team = Team::new(seed);
    for _ in 0..STEPS_TAKEN {
        let who = team.dice.below(3);
        let (name, step) = STEPS[team.dice.below(STEPS.len())];
        println!("seed {seed:#x}: clone {who}: {name}");
        step(&mut team, who);
    }
    for who in 0..3 {
        team.land(who, "--no-edit");
    }
    for who in 0..3 {
        team.update(who, &["merge", "--no-edit"]);
    }
    team.assert_nothing_lost_or_leaked();
    let shared = team
        .clones
        .each_ref()
        .map(|clone| clone.run("kb diff --since start --json").json());
    assert!(
        shared.iter().all(|notes| *notes == shared[0]),
        "{shared:#?}"
    );
}

/// The words of `Text`s in a page.
fn words_in(page: &str) -> Vec<String> {
    let words = page.split(|c: char| !c.is_alphanumeric());
    let ours = words.filter(|word| word.starts_with("word") && word.ends_with('x'));
    ours.map(str::to_owned).collect()
}

impl Team {
    fn new(seed: u64) -> Team {
        let origin = shared_shop();
        origin.git(&["tag", "start"]);
        origin.put(json!([hub(), trap()]));
        origin.commit();
        origin.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
        let clones = ["a", "b", "c"].map(|name| origin.clone_as(name).without_merge_drivers());
        for clone in &clones {
            clone.git(&["checkout", "-qb", "work"]);
        }
        Team {
            clones,
            dice: Dice(seed),
            texts: Vec::new(),
            revertible: Default::default(),
            replaced: BTreeSet::new(),
        }
    }

    fn write(&mut self, who: usize, flags: &str) {
        let word = format!("word{}x", self.texts.len());
        let symbol = FACETS[self.dice.below(2)];
        let clone = &self.clones[who];
        let shown = |id: &str| clone.run(&format!("kb show {id}")).stdout;
        let (spec, replaced) = match self.dice.below(5) {
            0 => (on_orders(&word), clone.lookup(ORDERS).stdout),
            1 => (json!({"id": TRAP_ID, "body": word}), shown(TRAP_ID)),
            2 => (
                topic(&format!("Topic {}", self.texts.len()), &word),
                String::new(),
            ),
            _ => {
                let page = shown(BILLING_ID);
                let line = page.lines().find(|it| it.contains(&format!(" {symbol}: ")));
                (facet(symbol, &word), line.unwrap().to_owned())
            }
        };
        self.replaced.extend(words_in(&replaced));
        let written = clone
            .try_put(spec, &format!("--force --json {flags}"))
            .ok()
            .json();
        self.texts.push(Text {
            word,
            author: who,
            is_private: written["results"][0]["private"] == true,
        });
    }

    fn write_and_commit(&mut self, who: usize) {
        self.write(who, "");
        let clone = &self.clones[who];
        clone.commit();
        let commit = clone.git(&["rev-parse", "HEAD"]).trim().to_owned();
        self.revertible[who] = Some((commit, words_in(&clone.git(&["show"]))));
    }

    fn revert(&mut self, who: usize) {
        let Some((commit, words)) = self.revertible[who].take() else {
            return;
        };
        let clone = &self.clones[who];
        clone.commit();
        clone.git(&["revert", "--no-commit", &commit]);
        clone.commit();
        self.replaced.extend(words);
    }

    fn verify(&mut self, who: usize) {
        let symbol = FACETS[self.dice.below(2)];
        let targets = [
            TRAP_ID,
            BILLING_ID,
            &format!("{BILLING_ID} --symbol {symbol}"),
        ];
        let target = targets[self.dice.below(targets.len())];
        self.clones[who].run(&format!("kb verify {target}")).ok();
    }

    fn update(&mut self, who: usize, command: &[&str]) {
        let clone = &self.clones[who];
        clone.commit();
        clone.git(&["fetch", "-q"]);
        clone.git(&[command, &["origin/main"]].concat());
    }

    fn on_main(&self, who: usize, work: impl FnOnce(&World)) {
        let clone = &self.clones[who];
        clone.commit();
        clone.git(&["fetch", "-q"]);
        clone.git(&["checkout", "-qB", "main", "origin/main"]);
        work(clone);
        clone.commit();
        clone.git(&["push", "-q", "origin", "main"]);
        clone.git(&["checkout", "-q", "work"]);
    }

    fn edit_on_main(&mut self, who: usize) {
        self.on_main(who, |clone| {
            clone.replace(BILLING, "return ", "return 0 + ");
            clone.run(&format!("kb verify {BILLING_ID}")).ok();
        });
    }

    fn land(&mut self, who: usize, how: &str) {
        self.on_main(who, |clone| drop(clone.git(&["merge", how, "work"])));
    }

    fn branch_anew(&mut self, who: usize) {
        self.land(who, "--squash");
        self.clones[who].git(&["checkout", "-qB", "work", "main"]);
    }

    fn compact(&mut self, who: usize) {
        self.on_main(who, |clone| drop(clone.run("kb compact").ok()));
    }

    fn assert_nothing_lost_or_leaked(&self) {
        let shown = self.clones.each_ref().map(|clone| {
            assert_eq!(clone.lint("malformed"), [""; 0]);
            let notes = clone.ids().into_iter().map(|id| clone.note(&id));
            words_in(&Value::from_iter(notes).to_string())
        });
        let committed = self
            .clones
            .each_ref()
            .map(|clone| clone.git(&["log", "--all", "--reflog", "-p"]));
        for Text {
            word,
            author,
            is_private,
        } in &self.texts
        {
            let is_kept = shown[*author].contains(word) || self.replaced.contains(word);
            assert!(is_kept, "{word} is lost");
            let is_committed = committed.iter().any(|log| log.contains(word));
            assert!(!(*is_private && is_committed), "{word} is published");
        }
    }
}
