//! The duplicate gate: finds the notes that a new one would repeat. Words are weighed by how rare
//! they are in the notebook, so that sharing the project's everyday vocabulary counts for little.

use std::collections::{BTreeSet, HashMap};

use super::analysis::{bare_symbol, content_words};
use super::rarity::rarity;
use crate::notebook::{Facet, Note, NoteType, Notes};
use crate::text::Tokeniser;

const SAME_TITLE: f32 = 0.75;
/// Of the shorter text, since a repeat is often the briefer one.
const SAME_TEXT: f32 = 0.6;
/// Notes that rest on the same code need less text in common.
const SAME_CODE: f32 = 0.6;
const SAME_TEXT_ON_SAME_CODE: f32 = 0.3;
/// Fewer shared words than this are chance, however short the texts.
const MIN_SHARED_TERMS: usize = 3;
const MAX_CANDIDATES: usize = 5;
/// Two notes are compared only if they share a term that no more notes have than this.
const MAX_HOLDERS: usize = 12;

type TermSet = BTreeSet<String>;

/// The active notes that say what `new` says, likeliest first.
pub fn near_duplicates<'a>(new: &Note, notes: &'a Notes) -> Vec<&'a Note> {
    let mut tokeniser = Tokeniser::default();
    let own = Profile::of(new, &mut tokeniser);
    let others = comparable(new.note_type, notes, &mut tokeniser);
    let weights = TermWeights::among(&others);
    let mut alike = Vec::new();
    for other in &others {
        let likeness = own.likeness(other, &weights);
        if likeness >= 1.0 {
            alike.push((likeness, other.note));
        }
    }
    alike.sort_by(|(a, _), (b, _)| b.total_cmp(a));

    let mut found: Vec<&Note> = Vec::new();
    for (_, note) in alike {
        // A hub is here once for each facet that matches.
        if found.len() < MAX_CANDIDATES && found.iter().all(|earlier| earlier.id != note.id) {
            found.push(note);
        }
    }
    found
}

/// The pairs of flows or lessons that the gate would have held, had it seen both.
pub fn repeats(notes: &Notes) -> Vec<(&Note, &Note)> {
    let mut tokeniser = Tokeniser::default();
    let mut pairs = Vec::new();
    for note_type in [NoteType::Flow, NoteType::Lesson] {
        let of_type = notes.active().filter(|note| note.note_type == note_type);
        let profiles: Vec<Profile> = of_type.map(|it| Profile::of(it, &mut tokeniser)).collect();
        let weights = TermWeights::among(&profiles);
        let mut earlier: HashMap<&str, Vec<usize>> = HashMap::new();
        for (number, own) in profiles.iter().enumerate() {
            let mut others = BTreeSet::new();
            for term in &own.text {
                let holders = earlier.entry(term).or_default();
                if holders.len() <= MAX_HOLDERS {
                    others.extend(holders.iter().copied());
                }
                holders.push(number);
            }
            for other in others.into_iter().map(|at| &profiles[at]) {
                if own.likeness(other, &weights) >= 1.0 {
                    pairs.push((other.note, own.note));
                }
            }
        }
    }
    pairs
}

/// A note can repeat another of its type, and a lesson can also repeat one facet of a file note.
fn comparable<'a>(
    note_type: NoteType,
    notes: &'a Notes,
    tokeniser: &mut Tokeniser,
) -> Vec<Profile<'a>> {
    let mut profiles = Vec::new();
    for note in notes.active() {
        if note.note_type == note_type {
            profiles.push(Profile::of(note, tokeniser));
        } else if note_type == NoteType::Lesson {
            for facet in &note.facets {
                profiles.push(Profile::of_facet(note, facet, tokeniser));
            }
        }
    }
    profiles
}

/// A note, or one of its facets, as the sets that are compared.
struct Profile<'a> {
    note: &'a Note,
    /// The title first, then each lasting alias.
    names: Vec<TermSet>,
    text: TermSet,
    /// `path:symbol`, or the path alone; for an absence, its search terms.
    code: TermSet,
    files: TermSet,
}

impl<'a> Profile<'a> {
    fn of(note: &'a Note, tokeniser: &mut Tokeniser) -> Profile<'a> {
        let mut names = vec![terms([note.title.as_str()], tokeniser)];
        for alias in &note.identity_aliases {
            names.push(terms([alias.as_str()], tokeniser));
        }
        let mut code: TermSet = note.scope_terms().map(str::to_lowercase).collect();
        for claim in note.claims() {
            if claim.symbols.is_empty() {
                code.insert(claim.path.to_owned());
            }
            for symbol in &claim.symbols {
                code.insert(place(claim.path, symbol));
            }
        }
        Profile {
            note,
            names,
            text: terms(note.names().chain(note.prose()), tokeniser),
            code,
            files: note.paths().into_iter().map(str::to_owned).collect(),
        }
    }

    fn of_facet(note: &'a Note, facet: &Facet, tokeniser: &mut Tokeniser) -> Profile<'a> {
        let path = note.own_anchor().map_or("", |anchor| &anchor.path);
        Profile {
            note,
            names: Vec::new(),
            text: terms([facet.detail.as_str()], tokeniser),
            code: [place(path, &facet.symbol)].into(),
            files: TermSet::new(),
        }
    }

    /// At 1 or more, the two are near-duplicates.
    fn likeness(&self, other: &Profile, weights: &TermWeights) -> f32 {
        let has_addresses = !self.note.applies_to.is_empty() && !other.note.applies_to.is_empty();
        if has_addresses && !self.note.address().meets(&other.note.address()) {
            return 0.0;
        }
        let title_overlap = f32::max(
            self.title_overlap(other, weights),
            other.title_overlap(self, weights),
        );
        let enough_text = if self.rests_on_same_code(other) {
            SAME_TEXT_ON_SAME_CODE
        } else {
            SAME_TEXT
        };
        f32::max(
            title_overlap / SAME_TITLE,
            self.text_overlap(other, weights) / enough_text,
        )
    }

    /// With the most similar of the other's names.
    fn title_overlap(&self, other: &Profile, weights: &TermWeights) -> f32 {
        let Some(title) = self.names.first() else {
            return 0.0;
        };
        let names = other.names.iter();
        names
            .map(|name| overlap(title, name, |term| weights.of(term)))
            .fold(0.0, f32::max)
    }

    /// The weighted share of the shorter text that the longer one has too.
    fn text_overlap(&self, other: &Profile, weights: &TermWeights) -> f32 {
        let shared: Vec<&String> = self.text.intersection(&other.text).collect();
        if shared.len() < MIN_SHARED_TERMS {
            return 0.0;
        }
        let shorter = f32::min(weights.sum(&self.text), weights.sum(&other.text));
        weights.sum(shared) / shorter
    }

    fn rests_on_same_code(&self, other: &Profile) -> bool {
        overlap(&self.code, &other.code, |_| 1.0) >= SAME_CODE
            || (self.files.len() > 1 && overlap(&self.files, &other.files, |_| 1.0) >= SAME_CODE)
    }
}

fn place(path: &str, symbol: &str) -> String {
    format!("{path}:{}", bare_symbol(symbol))
}

pub(super) fn terms<'a>(
    texts: impl IntoIterator<Item = &'a str>,
    tokeniser: &mut Tokeniser,
) -> TermSet {
    let mut terms = TermSet::new();
    for text in texts {
        for word in content_words(text, tokeniser) {
            terms.extend(word.terms);
        }
    }
    terms
}

/// The weighted share that two sets have in common (Dice's coefficient).
fn overlap(a: &TermSet, b: &TermSet, weight: impl Fn(&str) -> f32) -> f32 {
    let shared: f32 = a.intersection(b).map(|term| weight(term)).sum();
    if shared == 0.0 {
        return 0.0;
    }
    let total: f32 = a.iter().chain(b).map(|term| weight(term)).sum();
    2.0 * shared / total
}

/// The rarity of each term among the notes that the new one is compared with.
struct TermWeights<'a> {
    holders: HashMap<&'a str, f32>,
    notes: f32,
}

impl<'a> TermWeights<'a> {
    fn among(others: &'a [Profile]) -> TermWeights<'a> {
        let mut holders: HashMap<&str, f32> = HashMap::new();
        for term in others.iter().flat_map(|other| &other.text) {
            *holders.entry(term).or_default() += 1.0;
        }
        TermWeights {
            holders,
            // The new note counts too, so that a term of all the others still weighs something.
            notes: others.len() as f32 + 1.0,
        }
    }

    /// A term of one note is as rare as an unseen one: that note may be the duplicate.
    fn of(&self, term: &str) -> f32 {
        let holders = self.holders.get(term).copied().unwrap_or_default();
        rarity(holders, self.notes)
    }

    fn sum<'t>(&self, terms: impl IntoIterator<Item = &'t String>) -> f32 {
        terms.into_iter().map(|term| self.of(term)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notebook::matching::testing::{anchor, file_note, lesson, notebook, retracted};

    const CENTS: &str = "The gateway rejects decimal amounts, so convert prices to cents.";

    fn cents() -> Note {
        lesson("cents", "Amounts are whole cents", CENTS)
    }

    #[track_caller]
    fn check(known: Vec<Note>, new: &Note, expected: &[&str]) {
        let notes = notebook(known);
        let found = near_duplicates(new, &notes);
        let ids: Vec<&str> = found.iter().map(|note| note.id.as_str()).collect();
        assert_eq!(ids, expected);
    }

    #[test]
    fn the_same_title_or_the_same_text_is_a_repeat() {
        let same_title = lesson("new", "An amount is in whole cents", "Seen on Friday.");
        check(vec![cents()], &same_title, &["cents"]);
        check(vec![cents()], &lesson("new", "Money", CENTS), &["cents"]);
    }

    #[test]
    fn another_subject_or_an_empty_notebook_is_no_repeat() {
        let other = lesson("new", "Sessions expire", "The gateway drops idle cookies.");
        check(vec![cents()], &other, &[]);
        check(Vec::new(), &other, &[]);
    }

    #[test]
    fn an_alias_counts_as_a_title() {
        let mut known = cents();
        known.identity_aliases = vec!["minor currency units".to_owned()];
        let new = lesson("new", "Minor currency units", "Seen on Friday.");
        check(vec![known], &new, &["cents"]);
    }

    #[test]
    fn withdrawn_notes_and_other_types_are_not_compared() {
        check(vec![retracted(cents())], &cents(), &[]);
        check(vec![file_note("pay.py", &[], CENTS)], &cents(), &[]);
    }

    #[test]
    fn notes_on_the_same_code_need_less_text_in_common() {
        let mut known = cents();
        known.anchors = vec![anchor("pay.py", &["Till.charge"])];
        let body = "Gateway rejects decimal strings unless quoted twice.";
        let mut new = lesson("new", "Payload encoding", body);
        new.anchors = vec![anchor("pay.py", &["refund"])];
        check(vec![known.clone()], &new, &[]);
        new.anchors = vec![anchor("pay.py", &["charge"])];
        check(vec![known], &new, &["cents"]);
    }

    #[test]
    fn a_hub_is_named_once_however_many_of_its_facets_a_lesson_repeats() {
        let mut hub = file_note("pay.py", &[], "Takes money.");
        for symbol in ["charge", "refund"] {
            hub.facets.push(Facet {
                symbol: symbol.to_owned(),
                detail: CENTS.to_owned(),
                ..Facet::default()
            });
        }
        check(vec![hub], &cents(), &["file_pay_py"]);
    }

    #[test]
    fn the_everyday_words_of_a_project_count_for_little() {
        let mut known = Vec::new();
        for topic in ["alpha", "beta", "gamma", "delta", "kappa", "sigma"] {
            known.push(lesson(topic, topic, "Spider request middleware."));
        }
        let new = lesson("new", "omega", "Spider request middleware.");
        check(known[..1].to_vec(), &new, &["alpha"]);
        check(known, &new, &[]);
    }

    #[test]
    fn only_a_few_of_many_copies_are_named() {
        let mut copies = Vec::new();
        for id in ["a", "b", "c", "d", "e", "f"] {
            copies.push(lesson(id, "Amounts are whole cents", CENTS));
        }
        check(copies, &cents(), &["a", "b", "c", "d", "e"]);
    }
}
