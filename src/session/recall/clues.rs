//! Finds what a prompt has in common with each note, and what each such clue is worth.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use super::vocabulary::{Holder, Vocabulary};
use crate::notebook::search::Channel;
use crate::notebook::{Note, NoteType, Renames};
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
    pub text: String,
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
pub fn paths(prompt: &str, notes: &[&Note], renames: &Renames) -> Clues {
    let is_path_char = |c: char| (c.is_alphanumeric() && !text::is_unspaced(c)) || "._-/\\".contains(c);
    let spelled = prompt
        .split(|c| !is_path_char(c))
        .map(|it| it.trim_end_matches('.').trim_start_matches("./").replace('\\', "/"));
    let mut typed: HashMap<String, HashSet<String>> = HashMap::new();
    let mut modules = HashSet::new();
    for path in spelled.filter(|it| it.contains(['.', '/', '-'])) {
        // Logs and imports name a file as `pkg.module`.
        modules.insert(path.replace('.', "/"));
        typed.entry(path.rsplit('/').next().unwrap_or_default().to_owned()).or_default().insert(path);
    }
    let mut clues = Clues::new();
    for (number, note) in notes.iter().enumerate() {
        let worth = if note.note_type == NoteType::Flow { PATH_OF_A_STEP } else { PATH };
        let stored =
            note.paths().into_iter().flat_map(|path| [Some(path), renames.get(path).map(|new| new.as_str())]).flatten();
        for (path, worth) in stored.map(|path| (path, worth)).chain([(note.id.as_str(), PATH)]) {
            let path = &*text::nfc(path);
            let name = path.rsplit('/').next().unwrap_or_default();
            let spellings = typed.get(name).into_iter().flatten();
            let is_named = spellings.into_iter().any(|it| ends_with_parts(it, path) || ends_with_parts(path, it))
                || (!path.is_ascii() && prompt.contains(if name.is_ascii() { path } else { name }))
                || path.rsplit_once('.').is_some_and(|(module, _)| module.contains('/') && modules.contains(module));
            if is_named {
                clues.entry(number).or_default().push(Clue { text: path.to_owned(), kind: Kind::Path, worth });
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

pub struct Matcher {
    vocabulary: Vocabulary,
    corrections: HashMap<String, Option<String>>,
}

#[derive(Clone)]
pub struct Token {
    word: String,
    term: String,
    /// Less than 1 for a corrected word, or a part of one.
    share: f32,
}

impl Matcher {
    pub fn new(notes: &[&Note], renames: &Renames) -> Matcher {
        Matcher { vocabulary: Vocabulary::of(notes, renames), corrections: HashMap::new() }
    }

    pub fn identifiers(&mut self, prompt: &str) -> Clues {
        let (mut clues, mut seen) = (Clues::new(), HashSet::new());
        for word in text::words(prompt) {
            let start = word.as_ptr() as usize - prompt.as_ptr() as usize;
            let (before, after) = (&prompt[..start], &prompt[start + word.len()..]);
            let is_marked = (before.ends_with('`') && after.starts_with(['`', '(', '.'])) || after.starts_with("()");
            let owner = before.strip_suffix('.').or(before.strip_suffix("::"));
            let owner = owner
                .and_then(|start| start.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next())
                .filter(|owner| !owner.is_empty());
            if !(text::is_code_shaped(word) || is_marked || owner.is_some()) || word.starts_with(text::is_unspaced) {
                continue;
            }
            let term = self.vocabulary.tokeniser.whole_term(word);
            if !seen.insert(term.clone()) {
                continue;
            }
            let mut holders: Vec<(usize, f32)> = Vec::new();
            let owner = owner.map(|owner| self.vocabulary.tokeniser.whole_term(owner)).filter(|_| !is_marked);
            for &Holder { note, channel, .. } in self.vocabulary.holders(&term) {
                let worth = if channel > Channel::Text { IDENTIFIER } else { IDENTIFIER_IN_TEXT };
                // In `output.json`, `json` is no member of anything that the note knows.
                let is_symbol = || {
                    self.vocabulary.has_symbol(note, word)
                        && owner.as_ref().is_none_or(|owner| self.vocabulary.holds(note, owner))
                };
                holders.extend((text::is_code_shaped(word) || is_symbol()).then_some((note, worth)));
            }
            let only_declaring: Vec<usize> = self
                .vocabulary
                .declarers(&term)
                .iter()
                .copied()
                .filter(|note| holders.iter().all(|(held, _)| held != note))
                .collect();
            let (rarity, declared_rarity) =
                (self.vocabulary.rarity(holders.len()), self.vocabulary.rarity(holders.len() + only_declaring.len()));
            let worths = holders.into_iter().map(|(note, worth)| (note, worth * rarity));
            for (note, worth) in
                worths.chain(only_declaring.into_iter().map(|note| (note, DECLARED_IDENTIFIER * declared_rarity)))
            {
                clues.entry(note).or_default().push(Clue { text: word.to_owned(), kind: Kind::Identifier, worth });
            }
        }
        clues
    }

    pub fn tokens(&mut self, sentence: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for word in text::words(sentence).filter(|word| !text::is_stop_word(word)) {
            let terms = self.vocabulary.tokeniser.terms_of_word(word);
            if let [term] = terms.as_slice() {
                let corrected = self.vocabulary.holders(term).is_empty().then(|| self.correction(word)).flatten();
                let share = if corrected.is_some() { CORRECTED_SHARE } else { 1.0 };
                tokens.push(Token { word: word.to_owned(), term: corrected.unwrap_or(term.clone()), share });
            } else {
                // An identifier's parts, or the overlapping pairs of an unspaced script, share its weight.
                let parts = terms.iter().skip(usize::from(!word.starts_with(text::is_unspaced)));
                tokens.extend(parts.map(|term| Token {
                    word: term.clone(),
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
            self.corrections.insert(word.to_owned(), self.vocabulary.corrected(word).map(str::to_owned));
        }
        self.corrections.get(word).cloned().flatten()
    }

    /// For each note, the score and the clues of one passage.
    pub fn passage(&self, tokens: &[Token]) -> BTreeMap<usize, (f32, Vec<Clue>)> {
        let (mut clues, mut covered) = (Clues::new(), HashMap::<usize, f32>::new());
        let (mut total, mut known) = (0.0, 0.0);
        let mut seen = HashSet::new();
        for token in tokens.iter().filter(|token| seen.insert((token.term.as_str(), ""))).collect::<Vec<_>>() {
            let holders = self.vocabulary.holders(&token.term);
            let weight = token.share * self.vocabulary.rarity(holders.len());
            total += weight;
            known += if holders.is_empty() { 0.0 } else { weight };
            // Many notes may mention a subject while only one is named for it.
            let named_for_it = holders.iter().filter(|holder| holder.channel == Channel::Name).count();
            let weight_as_name = (weight + token.share * self.vocabulary.rarity(named_for_it)) / 2.0;
            for &Holder { note, channel, times } in holders {
                let worth = match channel {
                    Channel::Name => WORD_IN_NAME * weight_as_name,
                    Channel::Anchor => WORD_IN_ANCHOR * weight,
                    Channel::Text => WORD_IN_TEXT * weight,
                };
                *covered.entry(note).or_default() += weight;
                let worth = worth * (1.0 + PER_LOG_REPEATS * (times as f32).ln());
                clues.entry(note).or_default().push(Clue { text: token.word.clone(), kind: Kind::Word, worth });
            }
        }
        for pair in tokens.windows(2).filter(|pair| seen.insert((pair[0].term.as_str(), pair[1].term.as_str()))) {
            let holders = self.vocabulary.holders_of_pair(&pair[0].term, &pair[1].term);
            let worth = PHRASE * pair[0].share * pair[1].share * self.vocabulary.rarity(holders.len());
            for note in holders {
                clues.entry(note).or_default().push(Clue {
                    text: format!("{} {}", pair[0].word, pair[1].word),
                    kind: Kind::Phrase,
                    worth,
                });
            }
        }
        let scored = |(note, clues): (usize, Vec<Clue>)| {
            // Words that other notes have show at least that the passage is about this project.
            let own = covered.get(&note).copied().unwrap_or_default();
            let coverage = (own + KNOWN_ELSEWHERE_SHARE * (known - own)) / f32::max(total, f32::EPSILON);
            (note, (clues.iter().map(|clue| clue.worth).sum::<f32>() * coverage.sqrt(), clues))
        };
        clues.into_iter().map(scored).collect()
    }
}

impl fmt::Display for Clue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}` {:.2}", format!("{:?}", self.kind).to_lowercase(), text::one_line(&self.text), self.worth)
    }
}
