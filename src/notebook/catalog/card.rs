//! What the catalog keeps of one note: enough to decide whether to read its log.

use serde::{Deserialize, Serialize};

use crate::notebook::freshness::stamped_names;
use crate::notebook::{Claim, Note, NoteType};

#[derive(Default, Serialize, Deserialize)]
pub struct Card<'a> {
    pub id: &'a str,
    pub note_type: NoteType,
    pub paths: Vec<&'a str>,
    /// One for each stamped claim.
    pub(super) locators: Vec<ClaimLocator<'a>>,
    /// So that reading one note takes no listing of their folder.
    pub(super) change_files: Vec<&'a str>,
    /// A hash of the files that the note was read from.
    pub(super) source: u64,
}

/// How to recognise a claim's code in another file.
#[derive(Serialize, Deserialize)]
pub(super) struct ClaimLocator<'a> {
    pub path: &'a str,
    pub hash: &'a str,
    /// The file's size and its sampled lines. A stamp of the npm tool has neither.
    pub evidence: Option<(u32, &'a str)>,
    /// Qualified, as the file defined them.
    pub symbols: Vec<&'a str>,
}

impl<'a> Card<'a> {
    pub(super) fn of(note: &'a Note, source: u64) -> Card<'a> {
        Card {
            id: &note.id,
            note_type: note.note_type,
            paths: note.paths(),
            locators: note.claims().iter().filter_map(ClaimLocator::of).collect(),
            change_files: note.change_files.iter().map(String::as_str).collect(),
            source,
        }
    }
}

impl<'a> ClaimLocator<'a> {
    /// `None` if the claim has no stamp.
    fn of(claim: &Claim<'a>) -> Option<ClaimLocator<'a>> {
        let stamp = claim.stamp()?;
        let evidence = stamp.evidence.as_ref();
        let symbols = evidence.and_then(|it| stamped_names(&claim.symbols, it));
        Some(ClaimLocator {
            path: claim.path,
            hash: &stamp.hash,
            evidence: evidence.map(|it| (it.bytes, it.lines.as_str())),
            symbols: symbols.into_iter().flatten().collect(),
        })
    }
}
