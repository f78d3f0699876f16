//! The duplicate gate: finds the notes that a new one would repeat. Words are weighed by how rare
//! they are in the notebook, so that sharing the project's everyday vocabulary counts for little.

use std::collections::{BTreeSet, HashMap};

use crate::lang::Symbol;
use crate::notebook::{Note, NoteType, Notes};
use crate::text::{self, Tokeniser};

const SAME_TITLE: f32 = 0.75;
/// Of the shorter text, since a repeat is often the briefer one.
const SAME_TEXT: f32 = 0.6;
/// Notes that rest on the same code need less text in common.
const SAME_CODE: f32 = 0.6;
const SAME_TEXT_ON_SAME_CODE: f32 = 0.3;
/// Fewer shared words than this are chance, however short the texts.
const MIN_SHARED_TERMS: usize = 3;
const MAX_CANDIDATES: usize = 5;

type Terms = BTreeSet<String>;

/// The active notes that say what `new` says, likeliest first.
pub fn near_duplicates<'a>(new: &Note, notes: &'a Notes) -> Vec<&'a Note> {
    let mut tokeniser = Tokeniser::default();
    let own = Profile::of(new, &mut tokeniser);
    let mut others: Vec<(&Note, Profile)> = Vec::new();
    for note in notes.active() {
        if note.note_type == new.note_type {
            others.push((note, Profile::of(note, &mut tokeniser)));
        } else if new.note_type == NoteType::Lesson {
            others.extend(
                Profile::of_facets(note, &mut tokeniser)
                    .into_iter()
                    .map(|profile| (note, profile)),
            );
        }
    }
    let rarity = Rarity::among(others.iter().map(|(_, profile)| &profile.text));
    let mut found: Vec<(f32, &Note)> = others
        .iter()
        .map(|(note, other)| (own.likeness(other, &rarity), *note))
        .collect();
    found.retain(|&(likeness, _)| likeness >= 1.0);
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    // A hub is here once for each facet that matches.
    let mut seen = BTreeSet::new();
    found.retain(|&(_, note)| seen.insert(&note.id));
    found
        .into_iter()
        .take(MAX_CANDIDATES)
        .map(|(_, note)| note)
        .collect()
}

#[derive(Default)]
struct Profile {
    /// The title first, then each lasting alias.
    names: Vec<Terms>,
    text: Terms,
    /// `path:symbol`, or the path alone; for an absence, its search terms.
    code: Terms,
    files: Terms,
}

impl Profile {
    fn of(note: &Note, tokeniser: &mut Tokeniser) -> Profile {
        let names = [&note.title]
            .into_iter()
            .chain(&note.identity_aliases)
            .map(|name| terms([name.as_str()], tokeniser))
            .collect();
        let mut code: Terms = note
            .scope
            .iter()
            .flat_map(|scope| &scope.terms)
            .map(|term| term.to_lowercase())
            .collect();
        for claim in note.claims() {
            code.extend(claim.symbols.is_empty().then(|| claim.path.to_owned()));
            code.extend(claim.symbols.iter().map(|symbol| place(claim.path, symbol)));
        }
        Profile {
            names,
            text: terms(note.names().chain(note.prose()), tokeniser),
            code,
            files: note.paths().into_iter().map(str::to_owned).collect(),
        }
    }

    fn of_facets(note: &Note, tokeniser: &mut Tokeniser) -> Vec<Profile> {
        let path = note.own_anchor().map_or("", |anchor| &anchor.path);
        (note.facets.iter())
            .map(|facet| Profile {
                names: Vec::new(),
                text: terms([facet.detail.as_str()], tokeniser),
                files: Terms::new(),
                code: [place(path, &facet.symbol)].into(),
            })
            .collect()
    }

    /// At 1 or more, the two are near-duplicates.
    fn likeness(&self, other: &Profile, rarity: &Rarity) -> f32 {
        let title_against_names = |a: &Profile, b: &Profile| {
            let pairs = a
                .names
                .first()
                .into_iter()
                .flat_map(|title| b.names.iter().map(move |name| (title, name)));
            pairs
                .map(|(title, name)| overlap(title, name, |term| rarity.of(term)))
                .fold(0.0, f32::max)
        };
        let by_title =
            title_against_names(self, other).max(title_against_names(other, self)) / SAME_TITLE;
        let is_same = |a: &Terms, b: &Terms| overlap(a, b, |_| 1.0) >= SAME_CODE;
        let same_code = is_same(&self.code, &other.code)
            || (self.files.len() > 1 && is_same(&self.files, &other.files));
        let weight = |terms: &mut dyn Iterator<Item = &String>| {
            terms.map(|term| rarity.of(term)).sum::<f32>()
        };
        let shared: Vec<&String> = self.text.intersection(&other.text).collect();
        if shared.len() < MIN_SHARED_TERMS {
            return by_title;
        }
        let share = weight(&mut shared.into_iter())
            / weight(&mut self.text.iter()).min(weight(&mut other.text.iter()));
        let by_text = share
            / if same_code {
                SAME_TEXT_ON_SAME_CODE
            } else {
                SAME_TEXT
            };
        by_title.max(by_text)
    }
}

fn place(path: &str, symbol: &str) -> String {
    format!("{path}:{}", Symbol::last_name(&Symbol::dotted(symbol)))
}

fn terms<'a>(texts: impl IntoIterator<Item = &'a str>, tokeniser: &mut Tokeniser) -> Terms {
    let words = texts
        .into_iter()
        .flat_map(text::words)
        .filter(|word| !text::is_stop_word(word));
    words
        .flat_map(|word| tokeniser.terms_of_word(word))
        .collect()
}

/// The weighted share that two sets have in common (Dice's coefficient).
fn overlap(a: &Terms, b: &Terms, weight: impl Fn(&str) -> f32) -> f32 {
    let shared: f32 = a.intersection(b).map(|term| weight(term)).sum();
    if shared == 0.0 {
        0.0
    } else {
        2.0 * shared / a.iter().chain(b).map(|term| weight(term)).sum::<f32>()
    }
}

struct Rarity<'a>(HashMap<&'a str, f32>);

impl<'a> Rarity<'a> {
    fn among(texts: impl Iterator<Item = &'a Terms>) -> Rarity<'a> {
        let mut counts: HashMap<&str, f32> = HashMap::new();
        texts
            .flatten()
            .for_each(|term| *counts.entry(term).or_default() += 1.0);
        Rarity(counts)
    }

    /// A term of one note is as rare as an unseen one: that note may be the duplicate.
    fn of(&self, term: &str) -> f32 {
        self.0
            .get(term)
            .map_or(1.0, |notes| 1.0 / (1.0 + notes.ln()))
    }
}
