//! What the writer of a record knew of the note. Clocks cannot tell a correction from a write on
//! another branch, and this can.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Record;
use crate::notebook::id;

/// The key that holds it, which the npm tool neither shows nor complains of.
const KEY: &str = "target";

/// Where a record was found. One that is in several places counts as being in the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    SharedLog,
    /// A shared write that has not been compacted, and that the npm tool therefore cannot read.
    ChangeFile,
    Private,
}

/// Names a record among those of its note. It follows from the time alone, so that it outlasts a
/// reviewer's edit to the text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordTag(String);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lineage {
    /// The earlier records that wrote or stamped the parts which this one touches.
    pub seen: Vec<RecordTag>,
    /// The put vouches for the summary and body without saying them again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_text: bool,
    /// It was asked to be private, so that only `kb share` publishes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub personal: bool,
    /// It was shared, and is private only because its file was deleted before any commit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recovered: bool,
    /// In a note's first record: the tags of the titles of the notes that it resembles, and that its
    /// writer said it does not repeat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlike: Vec<String>,
}

impl Lineage {
    /// In `unlike`: it was not compared with the others.
    pub const ANY_NOTE: &str = "*";

    pub fn tag_of_title(title: &str) -> String {
        id::with_hash("", title)
    }
}

/// A record as the fold remembers it.
#[derive(Debug, PartialEq)]
pub struct Revision {
    /// In fold order.
    pub position: usize,
    pub tag: RecordTag,
    pub origin: Origin,
    /// `None` in a record of the npm tool or of release 3.0.0.
    pub lineage: Option<Lineage>,
}

impl Revision {
    pub fn of(record: &Record, position: usize) -> Revision {
        Revision {
            position,
            tag: record.tag(),
            origin: record.origin,
            lineage: record.lineage(),
        }
    }

    /// A writer that does not say is taken to have read its own log.
    pub fn knew(&self, other: &Revision) -> bool {
        if other.position >= self.position {
            return other.position == self.position;
        }
        match &self.lineage {
            Some(lineage) => lineage.seen.contains(&other.tag),
            None => self.origin == other.origin,
        }
    }

    pub fn is_private(&self) -> bool {
        self.origin == Origin::Private
    }
}

impl Record {
    pub fn tag(&self) -> RecordTag {
        RecordTag(id::with_hash("", &self.time))
    }

    pub fn is_private(&self) -> bool {
        self.origin == Origin::Private
    }

    pub fn lineage(&self) -> Option<Lineage> {
        Lineage::deserialize(self.fields.get(KEY)?).ok()
    }

    pub fn set_lineage(&mut self, lineage: &Lineage) {
        let mut target = match self.fields.get(KEY) {
            Some(Value::Object(target)) => target.clone(),
            _ => Default::default(),
        };
        if let Value::Object(added) = json!(lineage) {
            target.extend(added);
        }
        self.fields.insert(KEY.to_owned(), target.into());
    }
}
