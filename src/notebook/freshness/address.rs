//! Checks that the place where a lesson applies is still there.

use super::report::{LiveCheck, Wording};
use super::{Checker, State};
use crate::notebook::Note;
use crate::notebook::address::{Address, WHOLE_REPOSITORY};
use crate::repo::RepoPath;
use crate::text;

pub const WORDING: Wording = Wording {
    key: "address",
    lint_name: "dead-address",
    lint_advice: "retract it, or give it a new `appliesTo`",
    verify_advice: "give it a new `appliesTo`, or retract it",
    needs_no_stamp: "Edits there never make it stale, so it needs no stamp.",
};

impl Checker<'_> {
    /// An address that has never matched a file is waiting for its first.
    pub(super) fn check_address(&self, note: &Note) -> LiveCheck {
        let places = note.applies_to.iter().map(|it| match it.as_str() {
            WHOLE_REPOSITORY => "the whole repository".to_owned(),
            pattern => text::clip(pattern, 100).into_owned(),
        });
        let places = text::list_some(places, 4);
        let matched = note.matched.as_deref().and_then(RepoPath::new);
        let matched =
            matched.filter(|path| !note.applies_everywhere() && !self.repo().is_file(path));
        let (state, label) = match matched.as_ref().map(|it| self.has_other_match(note, it)) {
            None | Some(Ok(true)) => (State::Fresh, format!("[applies to {places}]")),
            Some(Ok(false)) => (
                State::Missing,
                format!("[place missing: nothing is left of {places}]"),
            ),
            Some(Err(reason)) => (
                State::Unverified,
                format!("[applies to {places}; not checked: {reason}]"),
            ),
        };
        LiveCheck {
            wording: &WORDING,
            state,
            label: text::one_line(&label),
            broken_by: Vec::new(),
            is_broken: state == State::Missing,
        }
    }

    /// An error says why that is not known.
    fn has_other_match(&self, note: &Note, gone: &RepoPath) -> Result<bool, String> {
        if let Some(reason) = self.why_unread(gone) {
            return Err(reason);
        }
        let address = note.address();
        if self
            .opened
            .borrow()
            .iter()
            .any(|it| address.takes_in(it) && self.repo().is_file(it))
        {
            return Ok(true);
        }
        if !self.has_index() {
            return Err("the index is not ready".to_owned());
        }
        Ok(self.first_match(&address).is_some())
    }

    /// Among the files that git would track, since another clone has no others.
    pub(in crate::notebook) fn first_match(&self, address: &Address) -> Option<RepoPath> {
        self.first_match_in("", address)
    }

    pub fn applies_within(&self, note: &Note, folder: &RepoPath) -> bool {
        if note.applies_to.is_empty() {
            return false;
        }
        let address = note.address();
        let below = format!("{}/", folder.as_str());
        address.reaches_into(folder) || self.first_match_in(&below, &address).is_some()
    }

    fn first_match_in(&self, folder: &str, address: &Address) -> Option<RepoPath> {
        let index = self.index.get().ok()?;
        let files = index.files().chain(index.unread_files());
        let paths = files.map(|file| index.path(file));
        let mut paths = paths.filter(|path| path.as_str().starts_with(folder));
        paths
            .find(|path| address.takes_in(path) && !path.holds_secrets())
            .cloned()
    }
}

impl LiveCheck {
    pub fn is_address(&self) -> bool {
        self.wording.key == WORDING.key
    }
}
