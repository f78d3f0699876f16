//! What a page says of a note besides its freshness: that it is private or disputed, and whose
//! word it is.

use std::fmt;

use serde::Serialize;

use super::slot::Slot;
use super::{Note, Record, StatedBy};

/// Writes of one part that did not know of each other.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Dispute {
    pub part: String,
    /// The one that the note's own field holds comes first. If another branch withdrew the note,
    /// the last says so.
    pub texts: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Privacy {
    Wholly,
    Partly,
}

impl Privacy {
    pub(super) fn of(records: &[Record]) -> Option<Privacy> {
        match records.iter().filter(|it| it.is_private()).count() {
            0 => None,
            all if all == records.len() => Some(Privacy::Wholly),
            _ => Some(Privacy::Partly),
        }
    }
}

impl Note {
    /// The words that pages put after its name.
    pub fn marks(&self) -> Vec<&'static str> {
        let mut marks = Vec::new();
        match self.private {
            Some(Privacy::Wholly) => marks.push("private"),
            Some(Privacy::Partly) => marks.push("partly private"),
            None => {}
        }
        if self.is_disputed() {
            marks.push("disputed");
        }
        marks.extend(
            self.author()
                .filter(|_| self.is_active())
                .map(StatedBy::in_words),
        );
        marks
    }

    pub fn is_disputed(&self) -> bool {
        self.is_active() && !self.disputes.is_empty()
    }

    /// The versions of a part besides the one that its field holds.
    pub fn rivals(&self, part: impl fmt::Display) -> &[String] {
        if !self.is_disputed() {
            return &[];
        }
        let part = part.to_string();
        let dispute = self.disputes.iter().find(|it| it.part == part);
        dispute.map_or(&[], |dispute| &dispute.texts[1..])
    }

    /// The same for the summary and the body.
    pub fn rivals_of_text(&self) -> Vec<&str> {
        let rivals = self.rivals(Slot::Summary).iter();
        let rivals = rivals.chain(self.rivals(Slot::Body));
        rivals.map(String::as_str).collect()
    }
}
