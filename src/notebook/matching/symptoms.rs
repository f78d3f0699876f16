//! Finds the notes whose symptom a command's output holds. Paths, numbers and the order of words
//! differ from one occurrence to the next, so they do not count.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use crate::notebook::catalog::Key;
use crate::notebook::{Catalog, Note};
use crate::text::{self, Tokeniser};

/// An error may be wrapped, or have its cause on the next line.
const WINDOW_LINES: usize = 3;
const MAX_CANDIDATES: usize = 60;
/// A symptom with so many telling terms is known without one of them.
const TERMS_TO_SPARE_ONE: usize = 6;
/// Where an error has no other words, only the name of what is missing tells which one it is.
const NOT_FOUND: &str = "bash sh zsh such directory found find cannot resolve module errno enoent \
    filenotfounderror";
/// Words of any failure, which tell nothing of which one it is.
const ANY_FAILURE: &str = "test tests testing fail fails failed failing failure failures error \
    errors err exception traceback assert assertion expected actual received got warning fatal \
    run runs running build builds command exit exits code status line file files call recent last \
    pass passes passed work works wrong broken crash crashes problem issue result value \
    true false none null nil equal";

pub struct Symptom {
    /// The most telling first.
    terms: Vec<Term>,
}

struct Term {
    text: String,
    /// It is quoted, or is spelt as no ordinary word is.
    is_name: bool,
}

/// The terms of a line of output, in order.
type Line = Vec<String>;

impl Symptom {
    /// `None` if it says too little to tell one failure from another.
    pub fn of(written: &str, tokeniser: &mut Tokeniser) -> Option<Symptom> {
        let mut terms: Vec<Term> = Vec::new();
        let mut has_own_name = false;
        let mut only_says_not_found = true;
        for chunk in written.split_whitespace().filter(|it| !is_path(it)) {
            let is_quoted = is_quoted_word(chunk);
            for word in text::words(chunk) {
                if text::is_stop_word(word) || text::is_listed(&word.to_lowercase(), ANY_FAILURE) {
                    continue;
                }
                only_says_not_found &= word.starts_with(|c: char| c.is_ascii_digit())
                    || text::is_listed(&word.to_lowercase(), NOT_FOUND);
                let is_spelt_so = text::is_code_shaped(word) || is_error_code(word);
                has_own_name |= is_spelt_so && !is_kind_of_error(word);
                for text in terms_of(word, tokeniser) {
                    if terms.iter().all(|it| it.text != text) {
                        let is_name = is_quoted || is_spelt_so;
                        terms.push(Term { text, is_name });
                    }
                }
            }
        }
        if only_says_not_found && !terms.is_empty() {
            let last_path = written.split_whitespace().rfind(|it| is_path(it));
            let file = last_path.and_then(file_term);
            terms.extend(file.map(|text| Term {
                text,
                is_name: true,
            }));
        }
        terms.sort_by_key(|term| Reverse((term.is_name, term.text.len())));
        (terms.len() >= 2 || (has_own_name && !terms.is_empty())).then_some(Symptom { terms })
    }

    pub fn key(&self) -> &str {
        &self.terms[0].text
    }

    /// How many of its terms some neighbouring lines hold, if that is enough.
    fn strength_in(&self, lines: &[Line]) -> Option<usize> {
        // A few words meet by chance on neighbouring lines.
        let window = if self.terms.len() <= 2 {
            1
        } else {
            WINDOW_LINES
        };
        let spare = usize::from(self.terms.len() >= TERMS_TO_SPARE_ONE);
        let held: Vec<Vec<&Term>> = lines.iter().map(|line| self.terms_on(line)).collect();
        let strengths = held
            .windows(window.min(lines.len()).max(1))
            .filter_map(|near| {
                let mut lacking = self
                    .terms
                    .iter()
                    .filter(|term| near.iter().flatten().all(|it| it.text != term.text));
                let lacking: Vec<&Term> = lacking.by_ref().take(spare + 1).collect();
                let is_held = lacking.len() <= spare && lacking.iter().all(|it| !it.is_name);
                is_held.then(|| self.terms.len() - lacking.len())
            });
        strengths.max()
    }

    /// A name alone on a line is chance, as in a quoted line of code, unless it starts the line.
    fn terms_on(&self, line: &Line) -> Vec<&Term> {
        let held = self.terms.iter().filter(|it| line.contains(&it.text));
        let mut held: Vec<&Term> = held.collect();
        if held.len() == 1 && self.terms.len() > 1 {
            held.retain(|it| !it.is_name || line.first() == Some(&it.text));
        }
        held
    }
}

/// The best match first.
pub fn notes_for(output: &str, catalog: &Catalog) -> Vec<Note> {
    let mut tokeniser = Tokeniser::default();
    let mut lines = Vec::new();
    for line in output.lines().filter(|line| !line.trim().is_empty()) {
        let mut terms = Line::new();
        for chunk in line.split_whitespace() {
            if is_path(chunk) {
                terms.extend(file_term(chunk));
                continue;
            }
            for word in text::words(chunk) {
                terms.extend(terms_of(word, &mut tokeniser));
            }
        }
        lines.push(terms);
    }
    let terms: HashSet<&String> = lines.iter().flatten().collect();
    let holders = terms
        .iter()
        .flat_map(|term| catalog.holders(Key::Symptom, term));
    let candidates: BTreeSet<usize> = holders.map(|holder| holder.note).collect();
    let mut found = Vec::new();
    for note in candidates
        .into_iter()
        .take(MAX_CANDIDATES)
        .filter_map(|it| catalog.load(it))
    {
        let symptoms = note
            .incident_aliases
            .iter()
            .filter_map(|it| Symptom::of(it, &mut tokeniser));
        if let Some(strength) = symptoms.filter_map(|it| it.strength_in(&lines)).max() {
            found.push((strength, note));
        }
    }
    found.sort_by_key(|&(strength, _)| Reverse(strength));
    found.into_iter().map(|(_, note)| note).collect()
}

/// None for a number or a hash. A version or a count in a word is left out.
fn terms_of(word: &str, tokeniser: &mut Tokeniser) -> Vec<String> {
    if word.starts_with(text::is_unspaced) {
        return tokeniser.terms_of_word(word);
    }
    if is_error_code(word) {
        return vec![word.to_lowercase()];
    }
    let has_digits = word.contains(|c: char| c.is_ascii_digit());
    let is_hash = has_digits && word.chars().all(|c| c.is_ascii_hexdigit());
    let letters = word.replace(|c: char| c.is_ascii_digit(), "");
    if is_hash || word.starts_with(|c: char| c.is_ascii_digit()) || letters.len() < 2 {
        return Vec::new();
    }
    vec![tokeniser.whole_term(&letters)]
}

/// Such as `E0432` and `TS2307`.
fn is_error_code(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_in_capitals = !letters.is_empty() && letters.chars().all(|c| c.is_ascii_uppercase());
    is_in_capitals && word.len() - letters.len() >= 3
}

/// Such as `TypeError`, of which there is every sort.
fn is_kind_of_error(word: &str) -> bool {
    ["Error", "Exception", "Warning"]
        .iter()
        .any(|it| word.ends_with(it))
        || is_error_code(word)
}

/// The letters of a path's last part, marked so that only a path has it.
fn file_term(path: &str) -> Option<String> {
    let name = path
        .rsplit(['/', '\\'])
        .find(|it| it.contains(char::is_alphabetic))?;
    let letters = name.chars().filter(|c| c.is_alphabetic());
    Some(format!("/{}", String::from_iter(letters).to_lowercase()))
}

fn is_quoted_word(chunk: &str) -> bool {
    !is_path(chunk) && (chunk.contains(['`', '"']) || chunk.starts_with('\''))
}

fn is_path(chunk: &str) -> bool {
    chunk.contains(['/', '\\'])
}
