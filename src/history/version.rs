//! A file as some commit had it, and what one of its symbols is called in another version.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::lang::{Fingerprints, Language, Symbol};
use crate::repo::{FileText, Repo, RepoPath};
use crate::text;

/// The share of their words that two definitions must have in common to be one.
const MIN_LIKENESS: f32 = 0.75;

pub struct Version {
    pub path: RepoPath,
    pub text: FileText,
    prints: OnceCell<Option<Fingerprints>>,
}

impl Version {
    /// `None` for a file that is binary or fenced off.
    pub fn new(repo: &Repo, path: &RepoPath, bytes: &[u8]) -> Option<Version> {
        Some(Version::of_text(path, repo.text_from(path, bytes)?))
    }

    pub fn of_text(path: &RepoPath, text: FileText) -> Version {
        Version {
            path: path.clone(),
            text,
            prints: OnceCell::new(),
        }
    }

    pub fn prints(&self) -> Option<&Fingerprints> {
        let parse = || Language::of(&self.path, &self.text)?.fingerprints(&self.path, &self.text);
        self.prints.get_or_init(parse).as_ref()
    }

    /// Whether the two differ in layout and comments at most.
    pub fn has_code_of(&self, other: &Version) -> bool {
        if *self.text == *other.text {
            return true;
        }
        match (self.print_of_file(), other.print_of_file()) {
            (Some(own), Some(theirs)) => own == theirs,
            _ => self
                .text
                .split_whitespace()
                .eq(other.text.split_whitespace()),
        }
    }

    /// In order of their text. A formatter may sort imports or modifiers, and adds no word.
    pub fn sorted_words(&self) -> Vec<&str> {
        let code = self.prints().map_or(&*self.text, |it| it.code());
        let mut words: Vec<&str> = text::words(code).collect();
        words.sort_unstable();
        words
    }

    fn print_of_file(&self) -> Option<&String> {
        self.prints()?.file.as_ref()
    }

    /// The symbol that only `other` has and that is most like `name`, which only this one has.
    pub fn counterpart<'o>(&self, name: &str, other: &'o Version) -> Option<&'o str> {
        let own_prints = self.prints()?;
        let their_prints = other.prints()?;
        let own = own_prints.get(name)?.definitions.first()?;
        let own_words = words_of(own, own_prints);
        let mut best = None;
        let mut most = MIN_LIKENESS;
        for candidate in their_prints
            .names()
            .filter(|it| own_prints.get(it).is_none())
        {
            let theirs = their_prints.get(candidate)?.definitions.first()?;
            if theirs.kind.is_callable() != own.kind.is_callable() {
                continue;
            }
            let likeness = likeness(&own_words, &words_of(theirs, their_prints));
            if likeness > most {
                most = likeness;
                best = Some(candidate);
            }
        }
        best
    }

    /// Whether `name` here and `their_name` in `other` differ in those names at most.
    pub fn has_body_of(&self, name: &str, other: &Version, their_name: &str) -> bool {
        let own = self.squeezed_body(name);
        own.is_some() && own == other.squeezed_body(their_name)
    }

    fn squeezed_body(&self, name: &str) -> Option<String> {
        let prints = self.prints()?;
        let symbol = prints.get(name)?.definitions.first()?;
        let code = prints.code().get(symbol.span())?.replace(symbol.name(), "");
        Some(code.split_whitespace().collect())
    }
}

/// Without its own name.
fn words_of<'p>(symbol: &Symbol, prints: &'p Fingerprints) -> Vec<&'p str> {
    let code = prints.code().get(symbol.span()).unwrap_or_default();
    text::words(code)
        .filter(|&word| word != symbol.name())
        .collect()
}

fn likeness(own: &[&str], theirs: &[&str]) -> f32 {
    let mut unmatched: HashMap<&str, usize> = HashMap::default();
    for word in own {
        *unmatched.entry(word).or_default() += 1;
    }
    let mut shared = 0;
    for word in theirs {
        if let Some(count @ 1..) = unmatched.get_mut(word) {
            *count -= 1;
            shared += 2;
        }
    }
    shared as f32 / (own.len() + theirs.len()).max(1) as f32
}
