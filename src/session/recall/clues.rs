//! Finds what a prompt has in common with each note, and what each such clue is worth.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::rc::Rc;

use super::vocabulary::Vocabulary;
use crate::notebook::catalog::{Holder, Key, file_stem};
use crate::notebook::search::Channel;
use crate::notebook::{Catalog, NoteType, Renames};
use crate::repo::ends_with_parts;
use crate::text;

/// What a clue of each kind is worth when only one note has it.
const PATH: f32 = 3.0;
const PATH_OF_A_STEP: f32 = 1.0;
const IDENTIFIER: f32 = 2.0;
const IDENTIFIER_IN_TEXT: f32 = 1.6;
const DECLARED_IDENTIFIER: f32 = 1.4;
const WORD_IN_NAME: f32 = 1.0;
const WORD_IN_ANCHOR: f32 = 0.6;
const WORD_IN_TEXT: f32 = 0.5;
const PHRASE: f32 = 0.4;
/// A word that a note repeats is more likely its subject.
const PER_LOG_REPEATS: f32 = 0.25;
const KNOWN_ELSEWHERE_SHARE: f32 = 0.4;
const CORRECTED_SHARE: f32 = 0.8;
const MAX_CORRECTIONS: usize = 100;

#[derive(Clone)]
pub struct Clue {
    pub text: Rc<str>,
    pub kind: Kind,
    pub worth: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Path,
    Identifier,
    Word,
    Phrase,
}

/// Clues by the number of the note that they point to.
pub type Clues = BTreeMap<usize, Vec<Clue>>;

/// A path in the prompt names a file if either is the end of the other. An id names its note.
pub fn paths(prompt: &str, catalog: &Catalog, renames: &Renames) -> Clues {
    let is_path_char =
        |c: char| (c.is_alphanumeric() && !text::is_unspaced(c)) || "._-/\\".contains(c);
    let spelled = prompt.split(|c| !is_path_char(c)).map(|it| {
        it.trim_end_matches('.')
            .trim_start_matches("./")
            .replace('\\', "/")
    });
    let mut typed: HashMap<String, HashSet<String>> = HashMap::new();
    let mut modules = HashSet::new();
    for path in spelled.filter(|it| it.contains(['.', '/', '-'])) {
        // Logs and imports name a file as `pkg.module`.
        modules.insert(path.replace('.', "/"));
        typed
            .entry(path.rsplit('/').next().unwrap_or_default().to_owned())
            .or_default()
            .insert(path);
    }
    let mut clues = Clues::new();
    let module_names = modules
        .iter()
        .filter_map(|module| module.rsplit('/').next());
    let stems = typed
        .keys()
        .map(|name| file_stem(name))
        .chain(module_names)
        .chain((!prompt.is_ascii()).then_some(""));
    let candidates: BTreeSet<usize> = stems
        .flat_map(|it| catalog.holders(Key::Stem, it))
        .map(|it| it.note)
        .collect();
    for number in candidates {
        let note = catalog.card(number);
        let worth = if note.note_type == NoteType::Flow {
            PATH_OF_A_STEP
        } else {
            PATH
        };
        let stored = note
            .paths
            .into_iter()
            .flat_map(|path| [Some(path), renames.get(path).map(|new| new.as_str())])
            .flatten();
        for (path, worth) in stored.map(|path| (path, worth)).chain([(note.id, PATH)]) {
            let path = &*text::nfc(path);
            let name = path.rsplit('/').next().unwrap_or_default();
            let spellings = typed.get(name).into_iter().flatten();
            let is_named = spellings
                .into_iter()
                .any(|it| ends_with_parts(it, path) || ends_with_parts(path, it))
                || (!path.is_ascii() && prompt.contains(if name.is_ascii() { path } else { name }))
                || path
                    .rsplit_once('.')
                    .is_some_and(|(module, _)| module.contains('/') && modules.contains(module));
            if is_named {
                clues.entry(number).or_default().push(Clue {
                    text: path.into(),
                    kind: Kind::Path,
                    worth,
                });
            }
        }
    }
    clues
}

pub fn sentences(prompt: &str) -> impl Iterator<Item = &str> {
    prompt
        .split(['\n', '。', '？', '！'])
        .flat_map(|line| line.split(". "))
        .flat_map(|part| part.split("? "))
        .flat_map(|part| part.split("! "))
}

pub struct Matcher<'a> {
    vocabulary: Vocabulary<'a>,
    corrections: HashMap<String, Option<String>>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub score: f32,
    pub words: usize,
    /// The weight of those words.
    covered: f32,
}

#[derive(Clone)]
pub struct Token {
    word: Rc<str>,
    term: String,
    /// Less than 1 for a corrected word, or a part of one.
    share: f32,
}

impl Matcher<'_> {
    pub fn new(catalog: &Catalog) -> Matcher<'_> {
        Matcher {
            vocabulary: Vocabulary::of(catalog),
            corrections: HashMap::new(),
        }
    }

    pub fn identifiers(&mut self, prompt: &str) -> Clues {
        let (mut clues, mut seen) = (Clues::new(), HashSet::new());
        for word in text::words(prompt) {
            let start = word.as_ptr() as usize - prompt.as_ptr() as usize;
            let (before, after) = (&prompt[..start], &prompt[start + word.len()..]);
            let is_marked = (before.ends_with('`') && after.starts_with(['`', '(', '.']))
                || after.starts_with("()");
            let owner = before.strip_suffix('.').or(before.strip_suffix("::"));
            let owner = owner
                .and_then(|start| {
                    start
                        .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                        .next()
                })
                .filter(|owner| !owner.is_empty());
            if !(text::is_code_shaped(word) || is_marked || owner.is_some())
                || word.starts_with(text::is_unspaced)
            {
                continue;
            }
            let term = self.vocabulary.tokeniser.whole_term(word);
            if !seen.insert(term.clone()) {
                continue;
            }
            let mut holders: Vec<(usize, f32)> = Vec::new();
            let owner = owner
                .map(|owner| self.vocabulary.tokeniser.whole_term(owner))
                .filter(|_| !is_marked);
            let (text, is_code_shaped) = (Rc::<str>::from(word), text::is_code_shaped(word));
            let (naming, owning) = (
                self.vocabulary.notes_with(Key::Symbol, word),
                owner.map(|it| self.vocabulary.holders(&it)),
            );
            for &Holder { note, channel, .. } in self.vocabulary.holders(&term).iter() {
                let worth = if channel > Channel::Text {
                    IDENTIFIER
                } else {
                    IDENTIFIER_IN_TEXT
                };
                // In `output.json`, `json` is no member of anything that the note knows.
                let is_symbol = || {
                    naming.binary_search(&note).is_ok()
                        && owning
                            .as_ref()
                            .is_none_or(|all| all.binary_search_by_key(&note, |it| it.note).is_ok())
                };
                holders.extend((is_code_shaped || is_symbol()).then_some((note, worth)));
            }
            let mut only_declaring = self.vocabulary.notes_with(Key::Declared, &term);
            only_declaring.retain(|note| {
                holders
                    .binary_search_by_key(note, |&(held, _)| held)
                    .is_err()
            });
            let (rarity, declared_rarity) = (
                self.vocabulary.rarity(holders.len()),
                self.vocabulary.rarity(holders.len() + only_declaring.len()),
            );
            let worths = holders
                .into_iter()
                .map(|(note, worth)| (note, worth * rarity));
            for (note, worth) in worths.chain(
                only_declaring
                    .into_iter()
                    .map(|note| (note, DECLARED_IDENTIFIER * declared_rarity)),
            ) {
                clues.entry(note).or_default().push(Clue {
                    text: text.clone(),
                    kind: Kind::Identifier,
                    worth,
                });
            }
        }
        clues
    }

    pub fn tokens(&mut self, sentence: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for word in text::words(sentence).filter(|word| !text::is_stop_word(word)) {
            let terms = self.vocabulary.tokeniser.terms_of_word(word);
            if let [term] = terms.as_slice() {
                let corrected = self
                    .vocabulary
                    .holders(term)
                    .is_empty()
                    .then(|| self.correction(word))
                    .flatten();
                let share = if corrected.is_some() {
                    CORRECTED_SHARE
                } else {
                    1.0
                };
                tokens.push(Token {
                    word: word.into(),
                    term: corrected.unwrap_or(term.clone()),
                    share,
                });
            } else {
                // An identifier's parts, or the overlapping pairs of an unspaced script, share its
                // weight.
                let parts = terms
                    .iter()
                    .skip(usize::from(!word.starts_with(text::is_unspaced)));
                tokens.extend(parts.map(|term| Token {
                    word: term.as_str().into(),
                    term: term.clone(),
                    share: if term.is_ascii() { 0.5 } else { 0.7 },
                }));
            }
        }
        tokens.retain(|token| !self.vocabulary.is_steering(&token.term));
        tokens
    }

    fn correction(&mut self, word: &str) -> Option<String> {
        if self.corrections.len() < MAX_CORRECTIONS && !self.corrections.contains_key(word) {
            self.corrections
                .insert(word.to_owned(), self.vocabulary.corrected(word));
        }
        self.corrections.get(word).cloned().flatten()
    }

    /// Adds what one passage has in common with each note to its tally.
    pub fn tally(&self, tokens: &[Token], tallies: &mut [Tally]) {
        let (total, known) = self.weigh(tokens, |note, _, kind, worth, weight| {
            let tally = &mut tallies[note];
            (tally.score, tally.covered) = (tally.score + worth, tally.covered + weight);
            tally.words += usize::from(kind == Kind::Word);
        });
        for tally in tallies.iter_mut().filter(|tally| tally.score > 0.0) {
            // Words that other notes have show at least that the passage is about this project.
            let coverage = tally.covered + KNOWN_ELSEWHERE_SHARE * (known - tally.covered);
            tally.score *= (coverage / f32::max(total, f32::EPSILON)).sqrt();
        }
    }

    /// The same for one note, clue by clue.
    pub fn clues(&self, tokens: &[Token], wanted: usize) -> Vec<Clue> {
        let mut clues = Vec::new();
        self.weigh(tokens, |note, text, kind, worth, _| {
            clues.extend((note == wanted).then(|| Clue {
                text: text.clone(),
                kind,
                worth,
            }))
        });
        clues
    }

    /// Calls `visit` with each clue's note, text, kind and worth, and the weight of the words that
    /// it accounts for. Returns the weight of all the words, and of those that any note has.
    fn weigh(
        &self,
        tokens: &[Token],
        mut visit: impl FnMut(usize, &Rc<str>, Kind, f32, f32),
    ) -> (f32, f32) {
        let (mut total, mut known) = (0.0, 0.0);
        let mut seen = HashSet::new();
        for token in tokens
            .iter()
            .filter(|token| seen.insert((token.term.as_str(), "")))
            .collect::<Vec<_>>()
        {
            let holders = self.vocabulary.holders(&token.term);
            let weight = token.share * self.vocabulary.rarity(holders.len());
            total += weight;
            known += if holders.is_empty() { 0.0 } else { weight };
            // Many notes may mention a subject while only one is named for it.
            let named_for_it = holders
                .iter()
                .filter(|holder| holder.channel == Channel::Name)
                .count();
            let weight_as_name =
                (weight + token.share * self.vocabulary.rarity(named_for_it)) / 2.0;
            for &Holder {
                note,
                channel,
                times,
            } in holders.iter()
            {
                let worth = match channel {
                    Channel::Name => WORD_IN_NAME * weight_as_name,
                    Channel::Anchor => WORD_IN_ANCHOR * weight,
                    Channel::Text => WORD_IN_TEXT * weight,
                };
                visit(
                    note,
                    &token.word,
                    Kind::Word,
                    worth * (1.0 + PER_LOG_REPEATS * (times as f32).ln()),
                    weight,
                );
            }
        }
        for pair in tokens
            .windows(2)
            .filter(|pair| seen.insert((pair[0].term.as_str(), pair[1].term.as_str())))
        {
            let holders = self
                .vocabulary
                .notes_with(Key::Pair, &format!("{} {}", pair[0].term, pair[1].term));
            let worth =
                PHRASE * pair[0].share * pair[1].share * self.vocabulary.rarity(holders.len());
            let text = format!("{} {}", pair[0].word, pair[1].word).into();
            holders
                .into_iter()
                .for_each(|note| visit(note, &text, Kind::Phrase, worth, 0.0));
        }
        (total, known)
    }
}

impl fmt::Display for Clue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} `{}` {:.2}",
            format!("{:?}", self.kind).to_lowercase(),
            text::one_line(&self.text),
            self.worth
        )
    }
}
