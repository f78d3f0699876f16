//! The few notes that can be about a file: those written on it, and those whose code may have come
//! there; and those that an edit of it can put in doubt.

use std::collections::BTreeSet;

use foldhash::{HashSet, HashSetExt};

use super::card::ClaimLocator;
use super::{Catalog, Key};
use crate::notebook::address::WHOLE_REPOSITORY;
use crate::notebook::{Checker, FileVersion, Note, Notes};
use crate::repo::RepoPath;
use crate::text;

/// About so much source brings one word that it has not used before.
const BYTES_FOR_A_NEW_WORD: usize = 40;
/// A helper that more notes use than this is too common for its editor to review them all.
const MAX_USERS: usize = 20;

impl Catalog {
    /// All for which [`Checker::claims_on`] can find something.
    pub fn notes_on<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RepoPath>,
        checker: &Checker,
    ) -> Notes {
        self.load_all(self.numbers_on(paths, checker))
    }

    /// Those whose address takes in the file, in the order in which to show them.
    pub fn notes_applying_at(&self, path: &RepoPath) -> Vec<Note> {
        let text = path.as_str();
        let folders = text.match_indices('/').map(|(at, _)| &text[..at]);
        let mut notes = self.addressed_to(["", text].into_iter().chain(folders));
        notes.retain(|note| note.applies_at(path));
        notes
    }

    /// The same for the whole repository.
    pub fn notes_applying_everywhere(&self) -> Vec<Note> {
        let mut notes = self.addressed_to([WHOLE_REPOSITORY]);
        notes.retain(Note::applies_everywhere);
        notes
    }

    fn addressed_to<'p>(&self, fixed_parts: impl IntoIterator<Item = &'p str>) -> Vec<Note> {
        let holders = fixed_parts
            .into_iter()
            .flat_map(|it| self.holders(Key::Address, it));
        let mut notes = self.load_all(holders.map(|it| it.note).collect()).all;
        notes.sort_by(Note::by_authority);
        notes
    }

    /// Whether a claim was written on the file, or on code that uses it.
    pub fn has_claims_resting_on(&self, path: &RepoPath) -> bool {
        let has = |kind| !self.holders(kind, path.as_str()).is_empty();
        has(Key::Place) || has(Key::Used)
    }

    /// Those on the files, and the absences whose terms they hold.
    pub fn notes_at_stake_in(&self, paths: &[&RepoPath], checker: &Checker) -> Notes {
        self.load_all(self.numbers_at_stake_in(paths, checker))
    }

    /// The same, and those on code that uses the files.
    pub fn notes_resting_on(&self, paths: &[&RepoPath], checker: &Checker) -> Notes {
        let mut found = self.numbers_at_stake_in(paths, checker);
        for path in paths {
            let users = self.holders(Key::Used, path.as_str());
            found.extend(users.iter().take(MAX_USERS).map(|user| user.note));
        }
        self.load_all(found)
    }

    /// The noted files that are gone, and were at `path` or below it.
    pub fn gone_from_under(&self, path: &RepoPath) -> Vec<RepoPath> {
        let is_under = |gone: &&str| {
            let rest = gone.strip_prefix(path.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let gone = self.gone_paths().filter(is_under);
        gone.filter_map(RepoPath::new).collect()
    }

    fn numbers_at_stake_in(&self, paths: &[&RepoPath], checker: &Checker) -> BTreeSet<usize> {
        let mut found = self.numbers_on(paths.iter().copied(), checker);
        let terms = self.keys(Key::Sought, "", |_| true);
        if terms.is_empty() {
            return found;
        }
        for source in paths.iter().filter_map(|path| checker.source(path)) {
            let text = source.text().map_or("", |text| text);
            let text = format!("{}\n{text}", source.path.as_str()).to_lowercase();
            for term in terms.iter().filter(|&term| text.contains(term)) {
                found.extend(self.holders(Key::Sought, term).iter().map(|it| it.note));
            }
        }
        found
    }

    fn numbers_on<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RepoPath>,
        checker: &Checker,
    ) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        if self.len() == 0 {
            return found;
        }
        for path in paths {
            found.extend(self.written_on([path.as_str()]));
            if let Some(source) = checker.source(path) {
                found.extend(
                    self.orphans_like(&source)
                        .chain(self.with_symbols_now_in(&source)),
                );
            }
        }
        found
    }

    /// All among which [`Checker::file_note`] can choose. It reads no file unless a noted one is
    /// gone.
    pub fn file_notes_on(&self, path: &RepoPath, checker: &Checker) -> Notes {
        match self.gone_paths().next() {
            Some(_) => self.notes_on([path], checker),
            None => self.load_all(self.written_on([path.as_str()])),
        }
    }

    pub(super) fn written_on<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p str>,
    ) -> BTreeSet<usize> {
        let holders = paths
            .into_iter()
            .filter_map(RepoPath::new)
            .flat_map(|it| self.holders(Key::Place, it.as_str()));
        holders.map(|holder| holder.note).collect()
    }

    pub(super) fn load_all(&self, notes: BTreeSet<usize>) -> Notes {
        Notes {
            all: notes
                .into_iter()
                .filter_map(|note| self.load(note))
                .collect(),
            problems: Vec::new(),
        }
    }

    fn orphans_like(&self, source: &FileVersion) -> impl Iterator<Item = usize> {
        self.written_on(self.gone_paths())
            .into_iter()
            .filter(move |&note| {
                self.card(note)
                    .locators
                    .iter()
                    .any(|it| is_like(it, source))
            })
    }

    fn with_symbols_now_in(&self, source: &FileVersion) -> BTreeSet<usize> {
        let texts = [source.text().map_or("", |text| text), source.path.as_str()];
        // An operator has no word in its name.
        let mut words = HashSet::with_capacity(texts[0].len().min(1 << 20) / BYTES_FOR_A_NEW_WORD);
        words.extend(texts.into_iter().flat_map(text::words).chain([""]));
        let holders = words
            .iter()
            .flat_map(|word| self.holders(Key::ClaimLocator, word));
        let mut notes: BTreeSet<usize> = holders.map(|holder| holder.note).collect();
        notes.retain(|&note| {
            let locators = self.card(note).locators;
            locators
                .iter()
                .any(|it| self.may_have_come(it, source, &words))
        });
        notes
    }

    /// `words` are those of `source`. The tests go from cheap to dear, and the last parses it.
    fn may_have_come(
        &self,
        locator: &ClaimLocator,
        source: &FileVersion,
        words: &HashSet<&str>,
    ) -> bool {
        let mut mentioned = locator
            .symbols
            .iter()
            .filter(|name| text::words(name).all(|word| words.contains(word)))
            .peekable();
        if locator.path == source.path.as_str() || mentioned.peek().is_none() {
            return false;
        }
        // A file that still has its size has not lost a definition.
        if self.size_of(locator.path) == locator.evidence.map(|(bytes, _)| bytes.into()) {
            return false;
        }
        source
            .fingerprints()
            .is_some_and(|prints| mentioned.any(|name| prints.get(name).is_some()))
    }

    fn size_of(&self, path: &str) -> Option<u64> {
        let metadata = self.repo.absolute(&RepoPath::new(path)?).metadata().ok()?;
        Some(metadata.len())
    }
}

fn is_like(locator: &ClaimLocator, source: &FileVersion) -> bool {
    source.has_hash(locator.hash)
        || locator
            .evidence
            .is_some_and(|(_, lines)| source.has_most_of(lines))
}
